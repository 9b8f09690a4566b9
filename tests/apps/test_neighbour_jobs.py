"""degrees, triangles and communities."""

import itertools
import re
from collections import Counter, defaultdict

import pytest
from graphs import GRAPHALYTICS, graphalytics, in_order, skewed_edges
from launch import (assert_within, failure, output, public, report, same_output, summary, table,
                    write)


def some_edges(undirected=False):
    edges = [(a, b) for a, b, _ in skewed_edges(4, 400, 2500)]
    write("in", table(edges))
    write("alone", "id\nalone\n")
    words = ["in", "--vertices", "alone", "--round-bytes", 2000, *["--undirected"] * undirected]
    names = sorted({"alone"}.union(*edges))
    return words, names, set(edges) | {(b, a) for a, b in edges if undirected}


def test_degrees():
    words, names, edges = some_edges()
    leaving, reaching = map(Counter, zip(*edges))
    assert same_output("degrees", *words) == table((v, reaching[v], leaving[v]) for v in names)


@pytest.mark.parametrize("undirected", [False, True])
def test_triangles_agree_with_trying_all_pairs(undirected):
    words, names, edges = some_edges(undirected)
    expected = {}
    for vertex in names:
        near = {a if b == vertex else b for a, b in edges if vertex in (a, b)} - {vertex}
        links = [((a, b) in edges) + ((b, a) in edges) for a, b in itertools.combinations(near, 2)]
        expected[vertex] = (sum(map(bool, links)), sum(links) / (2 * len(links) or 1))
    found = in_order(same_output("triangles", *words))
    assert {v: (int(count), float(share)) for v, (count, share) in found.items()} == expected
    total = sum(count for count, _ in expected.values()) // 3
    assert f"{total:,} triangles" in summary("triangles", *words, "--grid-width", 2, ranks=5)


@pytest.mark.parametrize("undirected, rounds", [(False, 1), (False, 10), (True, 3)])
def test_communities_agree_with_counting_labels(undirected, rounds):
    words, names, edges = some_edges(undirected)
    labels = {name: name for name in names}
    for _ in range(rounds):
        seen = defaultdict(Counter)
        for a, b in edges:
            seen[a][labels[b]] += 1
            seen[b][labels[a]] += 1
        for vertex, counts in seen.items():
            labels[vertex] = min(counts, key=lambda label: (-counts[label], int(label)))
    options = ["--iterations", rounds] if rounds != 10 else ["--method", "labels"]
    assert same_output("communities", *words, *options) == table(labels.items())


def test_among_tied_labels_the_shorter_name_wins():
    write("in", "from,to\nv,b\nv,aa\nv,c\n")
    assert in_order(output("communities", "in", "--iterations", 1))["v"] == "b"


@pytest.mark.parametrize("name", GRAPHALYTICS)
def test_published_answers(name):
    words, answer = graphalytics(name)
    rounds = 10 if name == "p2p-31" else 2
    assert (in_order(output("communities", *words, "--iterations", rounds, ranks=3))
            == answer("CDLP", str))
    found = in_order(output("triangles", *words, ranks=3))
    assert {v: float(share) for v, (_, share) in found.items()} == pytest.approx(answer("LCC"))


def test_the_triangles_of_the_karate_club():
    assert "45 triangles" in summary("triangles", public("graphs/matrixmarket/karate.mtx"))


@pytest.mark.parametrize("inward", [False, True])
def test_triangles_around_a_hub_need_no_more_than_the_other_ranks_do(inward):
    """A wheel: its rim is a path, and each of those vertices is joined to the hub."""
    rim = 450_000
    write("in", "".join(f"{n} 0\n{n} {n + 1}\n" if inward else f"0 {n}\n{n} {n + 1}\n"
                        for n in range(1, rim + 1)))
    assert_within(report("triangles", "in", "-o", "out", "--memory", "48M", ranks=5), 48)
    assert open("out").readline().split()[:2] == ["0", str(rim - 1)]


def test_edges_that_all_leave_a_few_vertices_are_shared_out():
    write("in", table((f"a{n % 40}", f"b{n // 7}") for n in range(200000)))
    figures = report("communities", "in", "-o", "out", "--iterations", 1, ranks=3)
    # Each rank sends and receives a value for each neighbour, so none may hold all the a's edges.
    sent = [rank["bytes_sent"] for rank in figures["per_rank"]]
    assert max(sent) < 2 * min(sent)


@pytest.mark.parametrize("job", [["triangles"], ["communities", "--iterations", 1],
                                 ["paths", "--from", 0, "--weight", 3], ["components"]])
def test_a_large_graph_is_refused_with_advice_that_works(job):
    write("in", "".join(f"{n * n % 500009} {n * 7919 % 499979} 1\n" for n in range(900_000)))
    job = [*job, "in", "-o", "out", "--memory"]
    budget = int(re.search(r"--memory (\d+)M", failure(*job, "25M", ranks=2))[1])
    assert_within(report(*job, f"{budget}M", ranks=2), budget)


def test_more_ranks_are_not_advised_for_one_hub():
    write("in", "".join(f"{n} 0\n" for n in range(800_000)))
    assert "More ranks cannot help" in failure("communities", "in", "--method", "labels",
                                               "--memory", "25M", ranks=5)
