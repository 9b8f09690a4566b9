"""The benchmarks of the graph jobs."""

import subprocess
from pathlib import Path

import inputs
from bench import PEERS, Bench, fast_peers
from harness import Contender


def top_scores(directory: Path) -> object:
    path = directory / "out" if (directory / "out").exists() else directory / "stdout"
    return [(name, f"{float(score):.5g}") for name, score in map(str.split, path.open())]


def pagerank(bench: Bench) -> None:
    """PageRank on R-MAT scale 22, 20 iterations, to the top 10"""
    edges = inputs.rmat()
    stored = edges.with_suffix(".h5")
    build = bench.mpi("rankfold", "graph", edges, "-q", "--overwrite", "-o", stored)
    subprocess.run(list(map(str, build)), check=True)
    job = ["pagerank", "--iterations", 20, "--top", 10]
    ours = bench.rankfold("Rankfold", *job, edges)
    ready = bench.rankfold("Rankfold from HDF5", *job, stored)
    saving = bench.rankfold("Rankfold with checkpoints", *job, edges, "--checkpoint", "saved")
    baseline = Contender("the OpenMP baseline", ["pagerank_baseline", edges, 20])
    everyone = [ours, ready, saving, baseline]
    if bench.slow:
        everyone.append(Contender(
            "NetworKit", [fast_peers() / "python", PEERS / "networkit_pagerank.py", edges, 20],
            once=True))
    else:
        print("  NetworKit is skipped without --slow")
    for one in everyone:
        one.result = top_scores
        one.environment = {"OMP_NUM_THREADS": str(bench.ranks)}
    bench.race(*everyone)
    for one in bench.raced:
        print(f"  {one.name:<34} {one.median('supersteps') / 20:7.3f} s an iteration")
    bench.faster(ours, baseline, 1.5, "supersteps")
    bench.faster(ours, baseline, 1.5)
    bench.target("loading HDF5 over loading text", ready.median("load") / ours.median("load"),
                 most=0.2)
    bench.target("bytes an edge", 1e6 * ours.median("peak_mb") / ours.median("edges"), most=24)
    bench.target("share of the run in saving state",
                 saving.median("checkpoint") / saving.median("total"), most=0.05)
