"""Usage: networkit_pagerank.py EDGES ITERATIONS. Prints the top ten."""

import sys
import time

import networkit

path, iterations = sys.argv[1], int(sys.argv[2])
graph = networkit.graphio.EdgeListReader(" ", 0, continuous=True, directed=True).read(path)
for vertex in [vertex for vertex in graph.iterNodes() if graph.isIsolated(vertex)]:
    graph.removeNode(vertex)
ranks = networkit.centrality.PageRank(
    graph, damp=0.85, tol=0, distributeSinks=networkit.centrality.SinkHandling.DistributeSinks)
ranks.maxIterations = iterations
start = time.perf_counter()
ranks.run()
print("loop seconds", time.perf_counter() - start, file=sys.stderr)
for vertex, score in ranks.ranking()[:10]:
    print(vertex, score, sep="\t")
