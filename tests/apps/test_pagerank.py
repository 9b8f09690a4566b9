import gzip
import random
from fractions import Fraction as F

import numpy
import pytest
from launch import failure, output, public, rows, same_output, table, write


def scores(text):
    return {name: float(score) for name, score in rows(text)}


def published(name):
    data = public(f"graphs/{name}").read_bytes()
    text = (gzip.decompress(data) if name.endswith(".gz") else data).decode()
    return {line.split()[0]: float(line.split()[1]) for line in text.splitlines()}


@pytest.mark.parametrize("edges, expected", [
    ("0 1\n0 2\n1 2\n3 2\n", {"0": F(800, 5529), "3": F(800, 5529), "1": F(20, 97),
                              "2": F(2789, 5529)}),
    ("0 0\n0 1\n1 0\n", {"0": F(37, 57), "1": F(20, 57)}),
    ("0 1\n0 1\n0 2\n1 0\n2 0\n", {"0": F(18, 37), "1": F(19, 74), "2": F(19, 74)}),
    ("7 900\n900 5000000000\n5000000000 7\n", dict.fromkeys(["7", "900", "5000000000"], F(1, 3))),
    ("7 007\n007 7\n", {"7": 0.5, "007": 0.5}),
    ("0 1\n", {"0": F(20, 57), "1": F(37, 57)})])
def test_exact_answers(edges, expected):
    text = output("pagerank", write("in", edges), "--checkpoint", "saved", ranks=5)
    assert scores(text) == pytest.approx({k: float(v) for k, v in expected.items()}, abs=1e-8)
    assert rows(text) == sorted(rows(text), key=lambda row: (-float(row[1]), row[0]))


@pytest.mark.parametrize("formula", ["normalized", "classic"])
def test_agrees_with_solving_the_linear_system(formula):
    draw = random.Random(1)
    edges = {(draw.randrange(250), int(300 * draw.random() ** 2)) for _ in range(3000)}
    names = sorted({vertex for edge in edges for vertex in edge})
    count = len(names)
    matrix = numpy.zeros((count, count))
    for source, target in edges:
        matrix[names.index(target), names.index(source)] = 1
    if formula == "normalized":
        matrix[:, matrix.sum(0) == 0] = 1
    matrix /= numpy.maximum(matrix.sum(0), 1)
    base = numpy.full(count, 0.3 if formula == "classic" else 0.3 / count)
    expected = dict(zip(map(str, names), numpy.linalg.solve(numpy.eye(count) - 0.7 * matrix, base)))
    text = same_output("pagerank", write("in", table(edges)), "--formula", formula,
                       "--damping", 0.7, "--tolerance", 1e-13, "--round-bytes", 500)
    assert scores(text) == pytest.approx(expected, rel=1e-10)


ADJACENCY = ["--format", "adjacency", "--iterations"]


@pytest.mark.parametrize("graph, answer, options, tolerance", [
    ("graphalytics/pr/dir-input", "graphalytics/pr/dir-output", [*ADJACENCY, 14], {}),
    ("graphalytics/pr/undir-input", "graphalytics/pr/undir-output", [*ADJACENCY, 26], {}),
    ("graphalytics/example/example-directed.e", "graphalytics/example/example-directed-PR",
     ["--iterations", 2], {}),
    ("graphalytics/example/example-undirected.e", "graphalytics/example/example-undirected-PR",
     ["--iterations", 2, "--undirected"], {}),
    ("p2p-31/p2p-31.e.gz", "p2p-31/p2p-31-PR.gz", ["--iterations", 10, "--undirected"], {}),
    ("snap/p2p-Gnutella04.txt.gz", "snap/p2p-Gnutella04-PR-top10.txt",
     ["--iterations", 20, "--damping", 0.8, "--top", 10], {}),
    ("matrixmarket/karate.mtx", "matrixmarket/karate-PR.txt", [], {"abs": 1e-4}),
    ("matrixmarket/west0067.mtx", "matrixmarket/west0067-PR.txt", [], {"abs": 1e-4})])
def test_published_answers(graph, answer, options, tolerance):
    text = same_output("pagerank", public(f"graphs/{graph}"), *options)
    assert scores(text) == pytest.approx(published(answer), **(tolerance or {"rel": 1e-4}))


def test_wikispeedia():
    links = public("graphs/wikispeedia/links.tsv.gz")
    assert scores(output("pagerank", links, "--iterations", 50, "--top", 5, ranks=3)) == (
        pytest.approx({"United_States": 0.00956484, "France": 0.00644454, "Europe": 0.00635168,
                       "United_Kingdom": 0.00624722, "English_language": 0.00487521}, rel=1e-5))
    articles = public("graphs/wikispeedia/articles.tsv.gz")
    assert len(rows(output("pagerank", links, "--vertices", articles, ranks=2))) == 4604


def test_min_score_and_convergence():
    write("in", "a b\nb a\nc a\n")
    assert list(scores(output("pagerank", "in", "--min-score", 0.4, ranks=2))) == ["a", "b"]
    message = failure("pagerank", "in", "--min-score", 0.5, ranks=2)
    assert "--formula classic" in message and "0.486" in message
    assert "did not converge" in failure("pagerank", "in", "--max-iterations", 3, ranks=2)
    assert "--damping" in failure("pagerank", "in", "--damping", 85, status=2)
    assert output("pagerank", write("empty", ""), ranks=2) == ""
