import gzip
import random
from collections import Counter

import pytest
from launch import output, public, report, rows, same_output, table, write


def groups(pairs):
    members = {}
    for vertex, label in pairs:
        members.setdefault(label, set()).add(vertex)
    return {frozenset(group) for group in members.values()}


def test_agrees_with_union_find():
    draw = random.Random(2)
    edges = [(f"v{draw.randrange(3000)}", f"v{draw.randrange(3000)}") for _ in range(1600)]
    parent = {vertex: vertex for edge in edges for vertex in edge}

    def root(vertex):
        return vertex if parent[vertex] == vertex else root(parent[vertex])

    for edge in edges:
        first, second = sorted(map(root, edge))
        parent[second] = first
    expected = table((vertex, root(vertex)) for vertex in sorted(parent))
    assert same_output("components", write("in", table(edges))) == expected


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_long_path_takes_few_supersteps(shuffled):
    path = [f"{n:06}" for n in range(200000)]
    if shuffled:
        random.Random(3).shuffle(path)
    figures = report("components", write("in", table(zip(path, path[1:]))), "-o", "out", ranks=3)
    assert figures["counters"]["iterations"] < 40
    assert {label for _, label in rows(open("out").read())} == {"000000"}


@pytest.mark.parametrize("graph, answer, options", [
    ("graphalytics/wcc/dir-input", "graphalytics/wcc/dir-output", ["--format", "adjacency"]),
    ("graphalytics/wcc/undir-input", "graphalytics/wcc/undir-output", ["--format", "adjacency"]),
    ("graphalytics/example/example-directed.e", "graphalytics/example/example-directed-WCC", []),
    ("graphalytics/example/example-undirected.e", "graphalytics/example/example-undirected-WCC",
     []),
    ("p2p-31/p2p-31.e.gz", "p2p-31/p2p-31-WCC.gz", [])])
def test_published_answers(graph, answer, options):
    data = public(f"graphs/{answer}").read_bytes()
    lines = (gzip.decompress(data) if answer.endswith(".gz") else data).decode().splitlines()
    found = rows(output("components", public(f"graphs/{graph}"), *options, ranks=3))
    assert groups(found) == groups(map(str.split, lines))


@pytest.mark.parametrize("graph, count, largest", [
    ("snap/p2p-Gnutella04.txt.gz", 1, 10876), ("snap/ca-GrQc.txt.gz", 355, 4158),
    ("wikispeedia/links.tsv.gz", 2, 4589), ("matrixmarket/karate.mtx", 1, 34)])
def test_published_sizes(graph, count, largest):
    found = rows(output("components", public(f"graphs/{graph}"), ranks=2))
    sizes = Counter(label for _, label in found)
    assert (len(sizes), max(sizes.values())) == (count, largest)
