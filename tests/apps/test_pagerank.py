import random
from fractions import Fraction as F

import networkx
import numpy
import pytest
from graphs import published, skewed_edges
from launch import failure, output, public, rows, same_output, table, write


def scores(text):
    return {name: float(score) for name, score in rows(text)}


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


def by_networkx(edges, kind=networkx.MultiDiGraph, **options):
    graph = kind()
    graph.add_weighted_edges_from(edges)
    return pytest.approx(networkx.pagerank(graph, tol=1e-15, max_iter=1000, **options), abs=1e-12)


@pytest.mark.parametrize("undirected", [False, True])
def test_weights_agree_with_networkx(undirected):
    edges = skewed_edges(1, 300, 2500)
    text = same_output("pagerank", write("in", table(edges)), "--weight", 3, "--tolerance", 1e-13,
                       *["--undirected"] * undirected)
    assert scores(text) == by_networkx(
        edges, networkx.MultiGraph if undirected else networkx.MultiDiGraph)


def test_personalization_agrees_with_networkx():
    edges = skewed_edges(2, 300, 900)
    job = ["pagerank", write("in", table(edges)), "--tolerance", 1e-13]
    assert scores(same_output(*job, "--personalize", "0, 17,4,17")) == by_networkx(
        edges, networkx.DiGraph, weight=None, personalization={"0": 1, "17": 1, "4": 1})
    write("liked", table([(4, 0.1), (17, 3), (4, 0.7), (0, 0), (4, 1e-3)]))
    assert scores(same_output(*job, "--personalize-from", "liked", "--weight", 3)) == by_networkx(
        edges, personalization={"4": 0.801, "17": 3})


NAMED = "from,to\nAda,Bo\nBo,Apollo 11\nApollo 11,Apollo\nApollo,Ada\nAda,Cy\n"


@pytest.mark.parametrize("listed, weights", [
    ("Ada\nBo\n", {"Ada": 1, "Bo": 1}),
    ("name\r\nAda\r\n\r\nBo\r\n", {"Ada": 1, "Bo": 1}),
    ("Apollo 11\n", {"Apollo 11": 1}),
    ("Apollo 11\t2\nBo\t0.5\n", {"Apollo 11": 2, "Bo": 0.5}),
    ("Apollo 11 2\nBo 0.5\n", {"Apollo 11": 2, "Bo": 0.5}),
    ("Ada 2\nBo 0.5\n", {"Ada": 2, "Bo": 0.5}),
    ("name weight\nAda 2\nBo 0.5\n", {"Ada": 2, "Bo": 0.5}),
    ("Ada,2\nBo,0.5\n", {"Ada": 2, "Bo": 0.5}),
    ("Person;Liking\nAda;2\nBo;0,5\n", {"Ada": 2, "Bo": 0.5}),
    ("kind,ID,Weight\nx,Ada,2\ny,Bo,0.5\n", {"Ada": 2, "Bo": 0.5}),
    ("weight,name\n2,Ada\n0.5,Bo\n", {"Ada": 2, "Bo": 0.5}),
    (",vertex,score\n0,Ada,2\n1,Bo,0.5\n", {"Ada": 2, "Bo": 0.5}),
    ("id,label\nAda,first\nBo,second\n", {"Ada": 1, "Bo": 1}),
    ('{"vertex": "Ada", "score": 2}\n{"vertex": "Bo", "score": 0.5}\n', {"Ada": 2, "Bo": 0.5})])
def test_personalization_as_people_save_it(listed, weights):
    edges = [(*line.split(","), 1) for line in NAMED.splitlines()[1:]]
    text = output("pagerank", write("in", NAMED), "--personalize-from", write("liked", listed),
                  "--tolerance", 1e-14)
    assert scores(text) == by_networkx(edges, personalization=weights)


def test_classic_personalization_keeps_its_scale():
    text = output("pagerank", write("in", "1 2\n2 1\n"), "--personalize", 1, "--damping", 0.5,
                  "--formula", "classic")
    assert scores(text) == pytest.approx({"1": 4 / 3, "2": 2 / 3})


@pytest.mark.parametrize("listed, message", [
    ("Ada\nada\n", 'no vertex "ada"; near names are "Ada"'),
    ("Ada,1\nBo,-2\n", "liked:2: the weight"),
    ("name,weight\nAda,1\nBo,\n", "liked:3"),
    ("Ada,1\nBo,much\n", "liked:2"),
    ("Ada,1\nBo,\n", "liked:2"),
    ("Ada,0\n", "above 0"),
    ("", "above 0")])
def test_bad_personalization(listed, message):
    assert message in failure("pagerank", write("in", NAMED), "--personalize-from",
                              write("liked", listed), ranks=2)


def test_weights_of_any_scale():
    edges = [(1, 2, 1), (1, 3, 3), (2, 1, 1), (3, 1, 2), (3, 2, 1e-30)]
    expected = scores(output("pagerank", write("in", table(edges)), "--weight", 3))
    for scale in (1e-270, 1e280):
        write("in", table((a, b, weight * scale) for a, b, weight in edges))
        assert scores(output("pagerank", "in", "--weight", 3)) == pytest.approx(expected, rel=1e-12)
    for text in ("1 2 1e308\n1 3 1e308\n", "1 2 1e-320\n"):
        assert "scale them" in failure("pagerank", write("in", text), "--weight", 3)
    assert "overflow" in failure("pagerank", write("in", "1 2 1e308\n" * 2), "--weight", 3)
