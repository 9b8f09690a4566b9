#!/usr/bin/env python3
"""Tabulates and plots the reports of one job on several numbers of ranks."""

import argparse
import json
from pathlib import Path

from matplotlib.figure import Figure

COLUMNS = ("Seconds", "Largest rank's peak memory (MB)", "Most that a rank sent (MB)")


def figures_of(path: Path) -> tuple[int, tuple[float, ...]]:
    report = json.loads(path.read_text())
    largest = (max(rank[name] for rank in report["per_rank"]) / 1e6
               for name in ("peak_rss_bytes", "bytes_sent"))
    return report["ranks"], (report["seconds"]["total"], *largest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path, help="written by --report")
    parser.add_argument("-o", "--output", default="scaling.png")
    options = parser.parse_args()
    runs = sorted(map(figures_of, options.reports))
    ranks = [count for count, _ in runs]
    print("Ranks", *COLUMNS, sep="\t")
    for count, figures in runs:
        print(count, *(f"{value:.2f}" for value in figures), sep="\t")

    figure = Figure(figsize=(11, 3.5), layout="constrained")
    for column, axes in enumerate(figure.subplots(1, len(COLUMNS))):
        axes.plot(ranks, [figures[column] for _, figures in runs], "o-", label="measured")
        if column == 0:
            ideal = [runs[0][1][0] * ranks[0] / count for count in ranks]
            axes.plot(ranks, ideal, ":", color="grey", label="ideal")
            axes.legend()
        axes.set(xscale="log", xlabel="Ranks", title=COLUMNS[column], ylim=(0, None))
        axes.set_xticks(ranks, map(str, ranks))
        axes.minorticks_off()
    figure.savefig(options.output, dpi=110)


if __name__ == "__main__":
    main()
