import random

import networkx
import pytest
from graphs import GRAPHALYTICS, graphalytics, in_order, skewed_edges
from launch import INPUTS, failure, output, report, same_output, table, write


def distances(text):
    return {name: float(distance) for name, distance in in_order(text).items()}


@pytest.mark.parametrize("undirected", [False, True])
def test_agrees_with_networkx(undirected):
    edges = skewed_edges(3, 3000, 9000)
    graph = networkx.MultiGraph() if undirected else networkx.MultiDiGraph()
    graph.add_weighted_edges_from(edges)
    job = ["paths", write("in", table(edges)), "--from", 5, "--round-bytes", 2000,
           *["--undirected"] * undirected]
    assert distances(same_output(*job)) == networkx.single_source_shortest_path_length(graph, "5")
    assert (distances(same_output(*job, "--weight", 3))
            == networkx.single_source_dijkstra_path_length(graph, "5"))


@pytest.mark.parametrize("name", GRAPHALYTICS)
def test_published_answers(name):
    words, answer = graphalytics(name)
    job = ["paths", *words, "--from", {"directed": 1, "undirected": 2, "p2p-31": 6}[name]]
    for kernel, options in (("BFS", []), ("SSSP", ["--weight", 3])):
        expected = {vertex: value for vertex, value in answer(kernel).items() if value < 1e18}
        assert distances(output(*job, *options, ranks=3)) == pytest.approx(expected, rel=1e-14)


@pytest.mark.parametrize("options, length, ranks",
                         [([], 1_000_000, 1), (["--weight", 3], 20000, 2)])
def test_a_long_path_meets_no_limit(options, length, ranks):
    path = list(range(length))
    random.Random(1).shuffle(path)
    write("in", table((a, b, 1) for a, b in zip(path, path[1:])))
    found = distances(output("paths", "in", "--from", path[0], *options, ranks=ranks))
    assert found == {str(vertex): place for place, vertex in enumerate(path)}


def test_poor_shortcuts_do_not_make_the_work_quadratic():
    """Each step along the chain improves on the shortcuts to all later vertices."""
    length = 20000
    write("in", table([(n, n + 1, 1) for n in range(length)]
                      + [(0, n, 2 * n) for n in range(2, length)]))
    job = ["paths", "in", "--from", 0, "--weight", 3, "-o", "out", "--overwrite"]
    hops = report(*job[:4], *job[6:])["counters"]["pairs_shuffled"]
    assert report(*job)["counters"]["pairs_shuffled"] - hops < 400 * length
    assert distances(open("out").read()) == {str(n): n for n in range(length + 1)}


def test_an_unknown_name_fails_with_near_ones():
    job = ["paths", INPUTS / "links.tsv", "--from"]
    assert failure(*job, "harbor", ranks=3).startswith(
        'rankfold: the graph has no vertex "harbor"; near names are "Harbour"\n')
    assert '"Fish market"' in failure(*job, "market")
    assert "near" not in failure(*job, "Zanzibar")
    assert "no vertex" in failure("paths", write("empty", ""), "--from", "a", ranks=2)
    assert "--from" in failure(*job[:2], status=2)


def test_the_origin_alone_and_distances_past_a_double():
    assert output("paths", write("in", "1 2 5\n"), "--from", 2, "--weight", 3, ranks=3) == "2\t0\n"
    write("in", "1 2 1e308\n2 3 1e308\n3 4 1\n")
    assert 'overflow: the distance to "3"' in failure("paths", "in", "--from", 1, "--weight", 3)
