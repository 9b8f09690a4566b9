"""Usage: networkit_graphs.py JOB EDGES [ORIGIN]. Writes what Rankfold's job does, in any order."""

import sys
import time
from collections.abc import Iterable
from typing import Any

import networkit

job, path = sys.argv[1:3]
is_directed = job not in ("triangles", "communities")
# The reader drops repeated edges itself.
graph = networkit.graphio.EdgeListReader(" ", 0, continuous=True, directed=is_directed).read(path)


def timed(kernel: Any) -> Any:
    start = time.perf_counter()
    kernel.run()
    print("loop seconds", time.perf_counter() - start, file=sys.stderr)
    return kernel


def write(values: Iterable[object]) -> None:
    """The reader makes a vertex of every number up to the largest, and most have no edge."""
    sys.stdout.writelines(f"{vertex}\t{value}\n" for vertex, value in enumerate(values)
                          if value is not None and not graph.isIsolated(vertex))


if job in ("hops", "distances"):
    search = networkit.distance.BFS if job == "hops" else networkit.distance.Dijkstra
    found = timed(search(graph, int(sys.argv[3]), storePaths=False)).getDistances()
    write(int(distance) if distance < 1e300 else None for distance in found)
elif job == "components":
    write(timed(networkit.components.WeaklyConnectedComponents(graph)).getPartition().getVector())
elif job == "degrees":
    write(f"{graph.degreeIn(vertex)}\t{graph.degreeOut(vertex)}" for vertex in graph.iterNodes())
elif job == "triangles":
    graph.removeSelfLoops()
    write(timed(networkit.centrality.LocalClusteringCoefficient(graph, turbo=True)).scores())
else:
    write(timed(networkit.community.PLP(graph, maxIterations=10)).getPartition().getVector())
