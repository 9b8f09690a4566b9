"""Compares Rankfold with its peers on as many threads as it has ranks."""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import inputs
from bench import Bench
from benchmarks import BENCHMARKS


def versions() -> dict[str, str]:
    found = {}
    for program in ("rankfold", "mpirun", "g++", "sort", "rg"):
        shown = subprocess.run(f"{program} --version", shell=True, capture_output=True, text=True)
        found[program] = shown.stdout.partition("\n")[0]
    for record in sorted(inputs.CACHE.glob("*/conda-meta/*.json")):
        name, version, _ = record.stem.rsplit("-", 2)
        if name in ("datasketch", "duckdb-cli", "networkit", "polars", "pyspark", "openjdk"):
            found[name] = version
    found.update((d.name, d.version) for d in metadata.distributions() if d.name == "scikit-learn")
    return found


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
            f"{memory:.0f} GiB, Linux {platform.release()}")


def draw(results: dict[str, dict[str, dict[str, list[float]]]], path: str) -> None:
    from statistics import median

    from matplotlib.figure import Figure

    times = {name: median(one["wall"]) for name, one in results["wordcount"].items()}
    names = sorted(times, key=lambda name: -times[name])
    figure = Figure(figsize=(7, 0.9 + 0.36 * len(names)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(names, [times[name] for name in names],
                     color=["#1f5fa8" if name == "Rankfold" else "#aab4bf" for name in names])
    axes.bar_label(bars, fmt="%.1f s", padding=3)
    axes.set(title=BENCHMARKS["wordcount"].__doc__, xlabel="Seconds for the whole process (median)")
    axes.margins(x=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main() -> int:
    listing = "\n".join(f"  {name:<16}{one.__doc__}" for name, one in BENCHMARKS.items())
    parser = argparse.ArgumentParser(
        prog="./dev bench", description=__doc__, epilog=f"benchmarks:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--slow", action="store_true",
                        help="add one run each of MR-MPI, Spark, Hadoop, NetworKit and datasketch")
    parser.add_argument("--json", default=inputs.CACHE / "results.json", help="every figure")
    parser.add_argument("--plot", help="draw the word count benchmark to this file")
    options = parser.parse_args()
    if unknown := set(options.names) - set(BENCHMARKS):
        parser.error(f"no benchmark {', '.join(unknown)}")

    bench = Bench(options.ranks, options.repeats, options.slow)
    results = {}
    print(f"{hardware()}; {options.ranks} ranks; medians of {options.repeats}")
    for name in options.names or BENCHMARKS:
        print(f"\n{BENCHMARKS[name].__doc__}", flush=True)
        BENCHMARKS[name](bench)
        results[name] = {one.name: one.figures for one in bench.compared}
    record = {"hardware": hardware(), "versions": versions(), "results": results}
    Path(options.json).write_text(json.dumps(record, indent=1))
    print(f"\n{record['versions']}\nEvery figure is in {options.json}")
    if options.plot and "wordcount" in results:
        draw(results, options.plot)
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
