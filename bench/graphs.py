"""The benchmarks of the graph jobs."""

import subprocess
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import inputs
from bench import MISSING, PEERS, Bench, fast_peers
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
    bench.compare(*everyone)
    for one in bench.compared:
        print(f"  {one.name:<34} {one.median('supersteps') / 20:7.3f} s an iteration")
    bench.faster(ours, baseline, 1.5, "supersteps")
    bench.faster(ours, baseline, 2)
    bench.target("loading HDF5 over loading text", ready.median("load") / ours.median("load"),
                 most=0.2)
    bench.target("bytes an edge", 1e6 * ours.median("peak_mb") / ours.median("edges"), most=24)
    bench.target("share of the run in saving state",
                 saving.median("checkpoint") / saving.median("total"), most=0.05)


def rows_of(directory: Path) -> Iterator[list[str]]:
    path = directory / "out" if (directory / "out").exists() else directory / "stdout"
    return map(str.split, path.open())


def in_any_order(directory: Path) -> object:
    return sum(hash(tuple(row)) for row in rows_of(directory))


def sizes_of_groups(directory: Path) -> object:
    return Counter(Counter(label for _, label in rows_of(directory)).values())


def clustering(directory: Path) -> object:
    return sum(hash((row[0], f"{float(row[-1]):.9g}")) for row in rows_of(directory)
               if float(row[-1]) > 0)


def graphs(bench: Bench) -> None:
    """The other graph jobs on R-MAT scale 22, and triangles on scale 20"""
    edges, weighted, small = inputs.rmat(), inputs.weighted_rmat(), inputs.rmat(20)
    with open(edges) as lines:
        origin = lines.readline().split()[0]
    jobs: dict[str, tuple[list[object], Callable[[Path], object]]] = {
        "hops": (["paths", edges, "--from", origin], in_any_order),
        "distances": (["paths", weighted, "--from", origin, "--weight", 3], in_any_order),
        "components": (["components", edges], sizes_of_groups),
        "degrees": (["degrees", edges], in_any_order),
        "triangles": (["triangles", small, "--undirected"], clustering),
        # NetworKit's labels move in another order, and so end elsewhere.
        "communities": (["communities", edges, "--undirected", "--method", "labels"],
                        lambda _: None)}
    ranking = ["--iterations", 20, "--top", 10]
    unit = bench.rankfold("pagerank", "pagerank", edges, *ranking)
    by_weight = bench.rankfold("weighted pagerank", "pagerank", weighted, "--weight", 3, *ranking,
                               group="weighted")
    ours, peers = {}, {}
    for name, (words, result) in jobs.items():
        ours[name] = bench.rankfold(name, *words, group=name)
        ours[name].result = result
        if bench.slow:
            peers[name] = Contender(
                f"NetworKit's {name}",
                [fast_peers() / "python", PEERS / "networkit_graphs.py", name, words[1], origin],
                result, name, once=True, environment={"OMP_NUM_THREADS": str(bench.ranks)})
    if not bench.slow:
        print("  NetworKit is skipped without --slow")
    bench.compare(unit, by_weight, *ours.values(), *peers.values())
    for one in bench.compared:
        if "supersteps" in one.figures:
            print(f"  {one.name:<34} {one.median('supersteps'):7.3f} s without loading")
    for name, most in (("hops", 4), ("components", 8), ("distances", 30)):
        bench.target(f"{name}, in iterations of PageRank",
                     20 * ours[name].median("supersteps") / unit.median("supersteps"), most=most)
    for name, peer in peers.items():
        bench.faster(ours[name], peer, 5)
    if bench.slow:
        bench.faster(ours["triangles"], peers["triangles"], 1.5, "supersteps")


def count_of_rows(directory: Path) -> object:
    return sum(1 for _ in rows_of(directory))


def compare_kernels(bench: Bench, edges: Path) -> None:
    samples = 32
    jobs: dict[str, tuple[list[object], Callable[[Path], object]]] = {
        "leiden": (["communities"], count_of_rows), "cores": (["cores"], in_any_order),
        "strong": (["components", "--strong"], sizes_of_groups),
        "betweenness": (["betweenness", "--samples", samples], count_of_rows)}
    tools = inputs.conda("graph-peers", "python-igraph", "leidenalg", "networkit") or MISSING
    ours, peers = {}, {}
    for job, (words, result) in jobs.items():
        ours[job] = bench.rankfold(job, *words, edges, group=job)
        ours[job].result = result
        peers[job] = [
            Contender(f"{peer}'s {job}",
                      [tools / "python", PEERS / "graph_kernels.py", peer, job, edges, samples],
                      result, job, once=True, environment={"OMP_NUM_THREADS": str(bench.ranks)})
            for peer in ("NetworKit", "leidenalg" if job == "leiden" else "igraph")
            if peer != "leidenalg" or bench.slow]
    bench.compare(*ours.values(), *(peer for of_job in peers.values() for peer in of_job))
    for one in bench.compared:
        quality = f", modularity {one.median('modularity'):.4f}" if one.group == "leiden" else ""
        print(f"  {one.name:<34} {one.median('supersteps'):7.3f} s without loading{quality}")
    for job, of_job in peers.items():
        for peer in of_job:
            bench.faster(ours[job], peer, 10 if "leidenalg" in peer.name else 2, "supersteps")
    if (rival := peers["leiden"][0]).figures:
        bench.target("modularity over NetworKit's",
                     ours["leiden"].median("modularity") / rival.median("modularity"), least=1)


def kernels_rmat(bench: Bench) -> None:
    """Leiden, cores, strong components and betweenness on R-MAT scale 20"""
    compare_kernels(bench, inputs.rmat(20))


def kernels_planted(bench: Bench) -> None:
    """The same on a million vertices in planted communities"""
    compare_kernels(bench, inputs.planted())


def kernels_roads(bench: Bench) -> None:
    """The same on two million vertices that are joined like roads"""
    compare_kernels(bench, inputs.generated("roads.txt", "roads", 1400, 70))
