import gzip
import random
from pathlib import Path

import networkx as nx
import pytest
from graphs import in_order, skewed_edges
from launch import (assert_within, failure, output, public, report, same_output, summary, table,
                    write)
from sklearn.metrics import normalized_mutual_info_score


def communities_in(text, graph):
    """Each is connected, and has its first name as its label."""
    members = {}
    for vertex, label in in_order(text).items():
        members.setdefault(label, []).append(vertex)
    assert all(label == group[0] and nx.is_connected(graph.subgraph(group))
               for label, group in members.items())
    return list(members.values())


@pytest.mark.parametrize("seed, options", [(1, []), (2, ["--weight", 3]), (3, ["--seed", 7]),
                                           (4, ["--weight", 3, "--resolution", 3])])
def test_modularity_as_networkx_has_it(seed, options):
    edges, graph = skewed_edges(seed, 2000, 5000), nx.Graph()
    for source, target, weight in edges:
        earlier = graph.get_edge_data(source, target, {"weight": 0})["weight"]
        graph.add_edge(source, target, weight=earlier + weight if "--weight" in options else 1)
    graph.add_node("alone")
    job = ["communities", write("in", table(edges)), "--vertices", write("more", "alone\n"),
           *options]
    found = communities_in(same_output(*job), graph)
    resolution = 3 if "--resolution" in options else 1
    quality = nx.community.modularity(graph, found, resolution=resolution)
    counters = report(*job, ranks=2)["counters"]
    assert counters["modularity"] == pytest.approx(quality, abs=1e-9)
    assert counters["communities"] == len(found)
    assert f"{len(found)} communities with a modularity of {quality:.4f}" in summary(*job)
    by_louvain = nx.community.louvain_communities(graph, resolution=resolution, seed=1)
    assert quality > nx.community.modularity(graph, by_louvain, resolution=resolution)
    assert output(*job, "--undirected") == output(*job) or "--weight" in options
    assert output(*job[:4], "--seed", 1) != output(*job[:4])


# The mean of ten runs of leidenalg 0.12.
@pytest.mark.parametrize("name, mean", [
    ("matrixmarket/karate.mtx", 0.4197), ("matrixmarket/west0067.mtx", 0.3459),
    ("snap/ca-GrQc.txt.gz", 0.8655), ("snap/p2p-Gnutella04.txt.gz", 0.3934),
    ("wikispeedia/links.tsv.gz", 0.3758), ("p2p-31/p2p-31.e.gz", 0.5101),
    ("graphalytics/example/example-directed.e", 0.2644),
    ("graphalytics/example/example-undirected.e", 0.3194)])
def test_public_graphs(name, mean):
    path = public(f"graphs/{name}")
    lines = (gzip.open if name.endswith(".gz") else open)(path, "rt").read().splitlines()
    is_matrix = name.endswith(".mtx")
    lines = [line for line in lines if line and line[0] != "#%"[is_matrix]][is_matrix:]
    graph = nx.Graph(line.split()[:2] for line in lines)
    found = communities_in(output("communities", path, ranks=3), graph)
    assert nx.community.modularity(graph, found) >= 0.99 * mean


# As well as leidenalg does, on average.
@pytest.mark.parametrize("share_outside, least", [(0.3, 0.9999), (0.55, 0.953), (0.65, 0.370)])
def test_planted_communities_are_found(share_outside, least):
    draw = random.Random(1)
    edges = [(v, draw.randrange(5000) if draw.random() < share_outside
              else v // 100 * 100 + draw.randrange(100)) for v in range(5000) for _ in range(8)]
    labels = in_order(output("communities", write("in", table(edges)), ranks=2))
    assert normalized_mutual_info_score([int(v) // 100 for v in labels],
                                        list(labels.values())) >= least


@pytest.mark.parametrize("edges, expected, options", [
    ("a b\nc d\ne e\n", "aacce", []), ("a b\nb c\nc a\n", "abc", ["--resolution", 100]),
    ("a b\nb c\nc d\ne f\n", "aaaaee", ["--resolution", 0]),
    ("a b 0\nb c 0\n", "abc", ["--weight", 3]),
    ("a b 1e-300\nb c 1e-303\nc d 1e-300\n", "aacc", ["--weight", 3])])
def test_small_graphs(edges, expected, options):
    found = same_output("communities", write("in", edges), "--no-header", *options)
    assert "".join(in_order(found).values()) == expected


def test_a_stored_graph_gives_the_same():
    job = [write("in", table(skewed_edges(5, 300, 900))), "--weight", 3]
    for options in ([], ["--undirected"]):
        output("graph", *job, *options, "-o", "in.h5", "--overwrite")
        assert output("communities", "in.h5", *job[1:], ranks=3) == output("communities", *job,
                                                                           *options)


def test_the_budget_that_it_advises_is_enough():
    draw = random.Random(1).randrange
    write("in", table((draw(150000), draw(150000)) for _ in range(500000)))
    message = failure("communities", "in", "--memory", "25M", ranks=2)
    budget = int(message.split("--memory ")[1].split("M")[0])
    figures = report("communities", "in", "--memory", f"{budget}M", "-o", "out", ranks=2)
    assert_within(figures, budget)
    assert Path("out").read_text() == output("communities", "in", ranks=3)


def test_options_of_the_other_method():
    write("in", "a b 1\n")
    assert "labels" in failure("communities", "in", "--method", "leiden", "--iterations", 3,
                               status=2)
    for option in ("--resolution", "--seed", "--weight"):
        assert "leiden" in failure("communities", "in", "--iterations", 3, option, 3, status=2)
