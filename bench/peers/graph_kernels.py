"""Usage: graph_kernels.py PEER JOB EDGES [SAMPLES]. Times one kernel without loading, and writes a
value for each vertex."""

import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy

peer, job, path = sys.argv[1:4]
is_directed = job in ("strong", "betweenness")
ends = numpy.fromfile(path, dtype=numpy.int64, sep=" ")
is_used = numpy.bincount(ends) > 0
names = numpy.flatnonzero(is_used)
edges = (numpy.cumsum(is_used) - 1)[ends].reshape(-1, 2)
if not is_directed:
    edges.sort()
if job != "leiden":
    edges = edges[edges[:, 0] != edges[:, 1]]
keys = numpy.sort(edges[:, 0] * len(names) + edges[:, 1])
sources, targets = numpy.divmod(keys[numpy.diff(keys, prepend=-1) != 0], len(names))


def timed(kernel: Callable[[], Any]) -> Any:
    start = time.perf_counter()
    result = kernel()
    print("loop seconds", time.perf_counter() - start, file=sys.stderr)
    return result


def by_networkit() -> Sequence[object]:
    import networkit
    graph = networkit.Graph(len(names), directed=is_directed)
    graph.addEdges((sources.astype(numpy.uint64), targets.astype(numpy.uint64)))
    values: Sequence[object]
    if job == "leiden":
        found = timed(networkit.community.ParallelLeiden(graph).run).getPartition()
        print("modularity", networkit.community.Modularity().getQuality(found, graph),
              file=sys.stderr)
        values = found.getVector()
    elif job == "strong":
        found = timed(networkit.components.StronglyConnectedComponents(graph).run)
        values = found.getPartition().getVector()
    elif job == "cores":
        values = list(map(int, timed(networkit.centrality.CoreDecomposition(graph).run).scores()))
    else:
        values = timed(networkit.centrality.EstimateBetweenness(
            graph, int(sys.argv[4]), normalized=True, parallel=True).run).scores()
    return values


def by_igraph() -> Sequence[object]:
    import igraph
    graph = igraph.Graph(len(names), numpy.column_stack([sources, targets]), directed=is_directed)
    values: Sequence[object]
    if job == "leiden":
        import leidenalg
        found = timed(lambda: leidenalg.find_partition(graph, leidenalg.ModularityVertexPartition))
        print("modularity", found.modularity, file=sys.stderr)
        values = found.membership
    elif job == "strong":
        values = timed(graph.connected_components).membership
    elif job == "cores":
        values = timed(graph.coreness)
    else:
        chosen = numpy.random.default_rng(0).choice(len(names), int(sys.argv[4]), replace=False)
        values = timed(lambda: graph.betweenness(sources=chosen.tolist()))
    return values


sys.stdout.writelines(f"{name}\t{value}\n" for name, value in
                      zip(names.tolist(), by_networkit() if peer == "NetworKit" else by_igraph()))
