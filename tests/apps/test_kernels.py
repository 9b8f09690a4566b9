"""Strong components, cores, betweenness, routes, and --where on edges."""

import json
import math
import random
import re
from collections import Counter
from pathlib import Path

import networkx as nx
import pytest
from graphs import in_order, skewed_edges
from launch import (BUILD, INPUTS, assert_within, failure, output, report, rows, same_output,
                    summary, table, write)

SIZES = [(1, 30, 40), (2, 400, 600), (3, 300, 3000)]


def graph_of(edges, kind=nx.DiGraph):
    write("in", table(edge[:2] for edge in edges))
    return kind(edge[:2] for edge in edges if edge[0] != edge[1] or kind is nx.DiGraph)


def strong_labels(graph):
    return {v: first for group in nx.strongly_connected_components(graph)
            for first in [min(group)] for v in group}


@pytest.mark.parametrize("size", SIZES)
def test_strong_components(size):
    expected = strong_labels(graph_of(skewed_edges(*size)))
    assert in_order(same_output("components", "in", "--strong")) == expected
    sizes = Counter(expected.values())
    counters = report("components", "in", "--strong", ranks=2)["counters"]
    assert (counters["components"], counters["largest_component"]) == (len(sizes),
                                                                       max(sizes.values()))
    assert output("components", "in", "--strong", "--undirected") == output("components", "in")


def test_the_summary_of_components():
    assert "2 components, and the largest has 3 vertices" in summary(
        "components", write("in", "a b\nb c\nd e\n"))


@pytest.mark.parametrize("size", SIZES)
def test_cores(size):
    edges = skewed_edges(*size)
    graph = graph_of(edges, nx.Graph)
    graph.add_nodes_from(edge[0] for edge in edges)
    expected = {v: str(core) for v, core in nx.core_number(graph).items()}
    assert in_order(same_output("cores", "in")) == expected
    assert in_order(output("cores", "in", "--undirected", ranks=2)) == expected


@pytest.mark.parametrize("is_ring", [False, True])
def test_a_ring_or_chain_takes_few_exchanges(is_ring):
    names = [f"{n:06}" for n in range(200000)]
    random.Random(1).shuffle(names)
    write("in", table(zip(names, names[1:] + names[:is_ring])))
    for job, expected in ((["cores"], {"1" if not is_ring else "2"}),
                          (["components", "--strong"], {"000000"} if is_ring else set(names))):
        assert report(*job, "in", "-o", "out", "--overwrite", ranks=2)["counters"]["rounds"] < 15000
        assert {value for _, value in rows(Path("out").read_text())} == expected


def without_copies(kernel, *options, ranks):
    return output("in", "--name", kernel, "--memory", "2G", *options, ranks=ranks,
                  program=BUILD / "tests/without_copies")


@pytest.mark.parametrize("ranks", [1, 2, 3, 5])
def test_strong_components_by_colouring(ranks):
    """Many small cycles, with edges from later ones to earlier ones, beside a random graph."""
    draw = random.Random(ranks).randrange
    edges = [(f"c{v}", f"c{v // 4 * 4 + (v + 1) % 4}") for v in range(2000)]
    edges += [(f"c{v}", f"c{draw(v + 1)}") for v in range(2000)]
    expected = strong_labels(graph_of(edges + skewed_edges(ranks, 400, 600)))
    assert in_order(without_copies("strong", "--report", "report", ranks=ranks)) == expected
    assert json.loads(Path("report").read_text())["counters"]["iterations"] > 3


@pytest.mark.parametrize("options", [[], ["--undirected"]])
def test_betweenness_has_the_same_bytes_without_copies(options):
    graph_of(skewed_edges(7, 60, 150))
    expected = output("betweenness", "in", *options)
    for ranks in (2, 3):
        assert without_copies("betweenness", *options, ranks=ranks) == expected


def test_a_chain_is_peeled_without_a_copy():
    names = [f"{n:05}" for n in range(20000)]
    random.Random(1).shuffle(names)
    write("in", table(zip(names, names[1:])))
    found = without_copies("cores", "--report", "report", ranks=2)
    assert in_order(found) == dict.fromkeys(names, "1")
    assert json.loads(Path("report").read_text())["counters"]["rounds"] > 4000


@pytest.mark.parametrize("job", [["components", "--strong"], ["cores"],
                                 ["betweenness", "--samples", 3]])
def test_the_least_budget_that_is_advised_holds(job):
    draw = random.Random(1).randrange
    write("in", table((v, draw(160000)) for v in range(160000) for _ in range(14)))
    message = failure(*job, "in", "--memory", "25M", ranks=2)
    budget = int(re.search(r"needs --memory (\d+)M", message)[1])
    assert_within(report(*job, "in", "--memory", f"{budget}M", "-o", "out", ranks=2), budget)
    assert Path("out").read_text() == output(*job, "in", ranks=3)


def scores_in(text):
    lines = [(name, float(score)) for name, score in rows(text)]
    assert lines == sorted(lines, key=lambda line: (-line[1], line[0]))
    return dict(lines)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("options", [[], ["--undirected"]])
def test_exact_betweenness(size, options):
    graph = graph_of(skewed_edges(*size))
    expected = nx.betweenness_centrality(graph.to_undirected() if options else graph)
    found = same_output("betweenness", "in", *options)
    assert scores_in(found) == pytest.approx(expected, rel=1e-12, abs=1e-18)
    assert output("betweenness", "in", *options, "--top", 3) == table(rows(found)[:3])


def test_sampled_betweenness_is_near_the_exact():
    graph_of(skewed_edges(4, 2000, 8000))
    exact = scores_in(output("betweenness", "in", "--samples", 10**6, ranks=2))
    first = same_output("betweenness", "in")
    assert first != output("betweenness", "in", "--seed", 1)
    assert "estimated from 1,000 sources" in summary("betweenness", "in")
    sampled = scores_in(first)
    assert sum(sampled.values()) == pytest.approx(sum(exact.values()), rel=0.05)
    assert all(sampled[v] == pytest.approx(exact[v], rel=0.2) for v in list(exact)[:5])
    assert "at least 1" in failure("betweenness", "in", "--samples", 0, status=2)


def test_more_paths_than_a_double_holds():
    """A row of 1,100 diamonds has 2^1100 paths, and half of them pass each side of one."""
    write("in", table(edge for n in range(1100) for side in "ab"
                      for edge in ((n, f"{side}{n}"), (f"{side}{n}", n + 1))))
    found = scores_in(output("betweenness", "in", "--samples", 9999, ranks=2))
    pairs = 3300 * 3299
    for n in (1, 500, 1099):
        assert math.isclose(found[str(n)] * pairs, 3 * n * 3 * (1100 - n))
        assert math.isclose(found[f"a{n}"] * pairs, (3 * n + 1) * (3 * (1100 - n) - 2) / 2)


@pytest.mark.parametrize("weights", [[], ["--weight", 3]])
def test_routes(weights):
    edges, graph = skewed_edges(5, 300, 700), nx.DiGraph()
    for source, target, weight in sorted(edges, key=lambda edge: -edge[2]):
        graph.add_edge(source, target, weight=weight if weights else 1)
    distances = nx.single_source_dijkstra_path_length(graph, "1")
    job = ["paths", write("in", table(edges)), "--from", 1, *weights, "--to"]
    for target in ["1", *list(distances)[::-40]]:
        route = rows(same_output(*job, target))
        assert (route[0], route[-1][0]) == (["1", "0"], target)
        assert all(float(distance) == distances[name] for name, distance in route)
        assert all(distances[a] + graph[a][b]["weight"] == distances[b]
                   for (a, _), (b, _) in zip(route, route[1:]))
    assert "no path leads" in failure(*job, min(set(graph) - set(distances)), ranks=2)
    assert "nowhere" in failure(*job, "nowhere")


@pytest.mark.parametrize("name", ["in.csv", "in.jsonl", "in.txt"])
def test_where_is_as_if_the_other_rows_were_gone(name):
    edges = [(*edge, 2000 + n % 30) for n, edge in enumerate(skewed_edges(6, 200, 900))]
    write("kept", table(edge[:3] for edge in edges if edge[3] >= 2020))
    names = ["from", "to", "km", "year"]
    write(name, {"in.csv": "year;km;To;From\n" + table(e[::-1] for e in edges).replace("\t", ";"),
                 "in.jsonl": "".join(json.dumps(dict(zip(names, edge))) + "\n" for edge in edges),
                 "in.txt": "# edges\n" + table(edges).replace("\t", " ")}[name])
    weight, year = (3, '"4"') if name == "in.txt" else ("km", "year")
    where = ["--where", f"{year} >= 2020", "--shard-bytes", "2K"]
    assert same_output("pagerank", name, *where, "--weight", weight) == output(
        "pagerank", "kept", "--weight", 3)
    for job in ("graph", "communities", "cores"):
        assert output(job, name, *where, ranks=2) == output(job, "kept")
    assert "--where" in failure("cores", name, "--where", "yaer > 1")


def test_where_keeps_what_a_file_says_of_direction():
    write("gephi.csv", "Source,Target,Type,n\na,b,Undirected,1\nb,c,Directed,1\nc,d,Directed,0\n")
    assert output("graph", "gephi.csv", "--where", "n > 0") == "a\tb\nb\ta\tc\nc\n"
    write("konect", "% sym unweighted\n1 2 1\n2 3 0\n")
    assert output("graph", "konect", "--where", '"3" > 0') == "1\t2\n2\t1\n"
    assert "bad.csv:3: an edge needs two names" in failure(
        "graph", write("bad.csv", "from,to,n\na,b,1\n,b,1\n"), "--where", "n > 0")
    output("graph", "konect", "-o", "in.h5")
    for other in ("in.h5", INPUTS / "wiki.xml"):
        assert "--where" in failure("cores", other, "--where", "n > 0", status=2)
