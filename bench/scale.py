"""Runs real jobs on thousands of ranks that are threads, and prints what the ranks needed.

The counts are measured. The seconds on a network are a model: the most CPU time of any rank, plus
the most messages times the latency, plus the most bytes that leave a node over its bandwidth.
"""

import argparse
import csv
import io
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from statistics import mean

import tpch

LATENCY = 2e-6
NODE_BYTES_A_SECOND = 12.5e9
MOST_IMBALANCE = 1.5


def make_inputs(directory: Path, records: int) -> dict[str, list[str]]:
    """Returns each job's arguments."""
    draw = random.Random(1)

    def write(name: str, lines: Iterable[str]) -> str:
        with open(directory / name, "w") as file:
            file.writelines(lines)
        return str(directory / name)

    def keyed(name: str, prefix: str, keys: int, count: int = records) -> str:
        return write(name, (f"{prefix}{draw.randrange(keys):x}\t{n}\n" for n in range(count)))

    words = write("words", (f"w{int(records ** draw.random())}" + " \n"[n % 10 == 9]
                            for n in range(8 * records)))
    # Each vertex links to an earlier one, so all are one component and the first are hubs.
    edges = write("edges", (f"{n // 4 + 1}\t{int((n // 4 + 1) * draw.random() ** 3)}\n"
                            for n in range(2 * records)))
    return {
        "word count": ["wordcount", words],
        "sort": ["sort-lines", keyed("keys", "", 1 << 40)],
        "sort, a prefix of 300 bytes": ["sort-lines",
                                        keyed("long", "p" * 300, 1 << 40, records // 2)],
        "sort, one key": ["sort-lines", keyed("same", "", 1)],
        "join": ["join-lines", keyed("left", "", records), keyed("right", "", records)],
        "PageRank, 5 iterations": ["pagerank", edges, "--iterations", "5"],
        "components": ["components", edges]}


def zipf_join(directory: Path, records: int) -> list[str]:
    """A join whose keys are drawn by Zipf's law on the left, and repeat on the right."""
    draw = random.Random(1)
    keys = records // 2
    (directory / "clicks.csv").write_text("page,n\n" + "".join(
        f"{int(keys ** draw.random())},{n}\n" for n in range(records)))
    (directory / "tags.csv").write_text("page,m\n" + "".join(
        f"{n % keys},{n}\n" for n in range(records)))
    return ["sql", f"SELECT count(*), sum(n * m) FROM '{directory}/clicks.csv' "
                   f"JOIN '{directory}/tags.csv' USING (page)"]


def queries(directory: Path, records: int) -> dict[str, list[str]]:
    folder = tpch.generated(3, "csv")
    return {"SQL, a join by a Zipf key": zipf_join(directory, 4 * records),
            **{f"SQL, TPC-H {n} at scale 3": tpch.arguments(folder, "csv", n) for n in (3, 9, 18)}}


def measure(program: str, ranks: int, on_node: int, arguments: list[str],
            directory: Path) -> dict[str, float]:
    """Leaves the job's result in `directory` as `out`."""
    table = subprocess.run(
        [program, str(ranks), str(on_node), *arguments, "-q", "--overwrite",
         "-o", directory / "out", "--report", directory / "report"],
        stdout=subprocess.PIPE, text=True, check=True).stdout
    rows = list(csv.DictReader(io.StringIO(table), delimiter="\t"))
    counts = {name: [float(row[name]) for row in rows] for name in rows[0]}
    report = json.loads((directory / "report").read_text())
    held = [rank.get("bytes_sorted", 0) + rank.get("bytes_joined", 0)
            for rank in report["per_rank"]]
    from_node = max(sum(counts["bytes_between_nodes"][first:first + on_node])
                    for first in range(0, ranks, on_node))
    return {
        "fullest": max(held) / mean(held),
        "rounds": report["counters"]["rounds"] / ranks,
        "collectives": max(counts["collectives"]),
        "messages": max(counts["messages"]),
        "peers": max(counts["most_peers"]),
        "MB in": max(counts["bytes_in"][1:]) / 1e6,
        "rank 0 MB in": counts["bytes_in"][0] / 1e6,
        "heap MB": max(counts["peak_heap_bytes"][1:]) / 1e6,
        "rank 0 heap MB": counts["peak_heap_bytes"][0] / 1e6,
        "model s": (max(counts["cpu_seconds"]) + LATENCY * max(counts["messages"])
                    + from_node / NODE_BYTES_A_SECOND)}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench scale", description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="RANKS/ON_A_NODE",
                        default=["1024/32", "4096/128"])
    parser.add_argument("--records", type=int, default=500, help="for each rank")
    parser.add_argument("--job", default="", help="only those whose name starts so")
    options = parser.parse_args()
    missed = False
    for shape in options.shapes:
        ranks, on_node = map(int, shape.split("/"))
        print(f"\n{ranks} ranks, {on_node} on a node. Figures are the most of any rank.")
        with tempfile.TemporaryDirectory(prefix="rankfold-scale-") as name:
            jobs = make_inputs(Path(name), options.records * ranks)
            jobs |= queries(Path(name), options.records * ranks)
            for place, job in enumerate(job for job in jobs if job.startswith(options.job)):
                figures = measure("many_ranks", ranks, on_node, jobs[job], Path(name))
                if place == 0:
                    print(" " * 28 + "".join(f"  {title:>7}" for title in figures))
                cells = (f"  {value:>{max(7, len(title))}.{4 if value > 99 else 3}g}"
                         for title, value in figures.items())
                print(f"{job:<28}" + "".join(cells), flush=True)
                missed |= figures["fullest"] > MOST_IMBALANCE
    print(f"\nThe fullest rank sorts and joins at most {MOST_IMBALANCE} times the mean: "
          f"{'MISSED' if missed else 'met'}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
