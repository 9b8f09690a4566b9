"""Weights on their way from a file to a graph."""

import random

import h5py
import pytest
from graphs import skewed_edges
from launch import INPUTS, ROOT, failure, output, same_output, succeed, table, write

EDGES = "1\t2\t0.5\n1\t3\t1250\n2\t3\t2\n"
MATRIX = "%%MatrixMarket matrix coordinate "


@pytest.mark.parametrize("text, options", [
    ("1 2 .5\n1 3 1.25e3\n2 3 +2\n", ["3"]),
    ("# roads\n1 2 0.25\n1 3 1250\n2 3 2\n1 2 0.25\n", ["3"]),
    ("\ufeffFrom,To,KM\r\n1,2,0.5\r\n\r\n1,3,\"1,250.0\"\r\n2,3,2\r\n", ["km"]),
    ("Roads\n\nkm;dst;note;src\n0,5;2;a;1\n1.250,0;3;b;1\n2;3;c;2\n", ["km"]),
    ("km,dst,src\n0.5,2,1\n1250,3,1\n2,3,2\n", ["1"]),
    ("km,a,b\n0.5,1,2\n1250,1,3\n2,2,3\n", ["km"]),
    (",a,b,km\n0,1,2,0.5\n1,1,3,1250\n2,2,3,2\n", ["km"]),
    ("a,km,b\n1,0.5,2\n1,1250,3\n2,2,3\n", ["km", "--source", "a", "--target", "b"]),
    ("1 2 {'weight': 0.5}\n1 3 {'lanes': 2, 'weight': 1250}\n2 3 {'weight': 2, 'to': 'x y'}\n",
     ["weight"]),
    ('{"from":1,"to":2,"km":0.5}\n{"from":1,"to":3,"km":1250}\n{"km":2,"to":3,"from":2}\n', ["km"]),
    (MATRIX + "real general\n3 3 3\n1 2 .5\n1 3 1.25E+03\n2 3 2.\n", ["value"])])
def test_weights_as_people_save_them(text, options):
    assert output("graph", write("in", text), "--weight", *options) == EDGES


@pytest.mark.parametrize("text, options", [
    ("1 1 3\n2 1 4\n", ["--undirected"]), ("% sym weighted\n1 1 3\n2 1 4\n", []),
    (MATRIX + "integer symmetric\n2 2 2\n1 1 3\n2 1 4\n", [])])
def test_a_self_loop_does_not_weigh_double(text, options):
    assert (output("graph", write("in", text), "--weight", 3, *options)
            == "1\t1\t3\n1\t2\t4\n2\t1\t4\n")


@pytest.mark.parametrize("cell, reason", [
    ("", "no weight"), ("NA", "no weight"), ("nan", "no weight"), ("-1", "negative"),
    ("(3)", "negative"), ("far", "not a number"), ("inf", "inf"), ("1e999", "1e999")])
def test_a_bad_weight_stops_with_its_line(cell, reason):
    write("in", "from,to,km\n" + "1,2,3\n" * 5000 + f"2,3,{cell}\n1,4,1\n")
    job = ["paths", "in", "--from", 1, "--weight", "km", "--shard-bytes", "4K"]
    message = failure(*job, ranks=2)
    assert "in:5002" in message and reason in message
    assert output(*job, "--skip-bad") == "1\t0\n2\t3\n4\t1\n"


@pytest.mark.parametrize("text, options, status, message", [
    ("1 2 3\n2 3\n", [3], 1, "in:2"),
    ("1 2\n2 3\n", [3], 1, "in:1"),
    ("1 2 {'weight': 1}\n2 3 {}\n", ["weight"], 1, "in:2"),
    ("from,to,km\n1,2,3\n", ["miles"], 1, 'no field "miles" for --weight'),
    ("from,to,km\n1,2,3\n", ["to"], 2, "--source and --target"),
    ('{"from":1,"to":2,"km":1}\n{"from":1,"to":3}\n', ["km"], 1, "in:2"),
    ("1 2 3\n", [3, "--format", "adjacency"], 2, "no column"),
    (MATRIX + "pattern general\n2 2 1\n1 2\n", ["value"], 1, "leave out --weight"),
    (MATRIX + "real general\n2 2 1\n1 2 -.5\n", ["value"], 1, "in:3"),
    (MATRIX + "real general\n2 2 1\n1 2 5\n", ["km"], 2, "--weight value")])
def test_weights_that_are_not_there(text, options, status, message):
    assert message in failure("pagerank", write("in", text), "--weight", *options, status=status)


def test_jobs_and_files_without_weights_refuse_the_option():
    assert "--weight" in failure("components", write("in", EDGES), "--weight", 3, status=2)
    assert "no column" in failure("pagerank", INPUTS / "articles.wex", "--weight", 3, status=2)
    succeed("graph", "in", "-o", "plain.h5")
    assert "has no weights" in failure("pagerank", "plain.h5", "--weight", "value", ranks=2)


def test_the_hdf5_file_gives_what_the_text_does():
    write("in", table(skewed_edges(5, 200, 3000)))
    succeed("graph", "in", "--weight", 3, "-o", "g.h5", ranks=3)
    for job in (["pagerank"], ["paths", "--from", 0], ["graph"]):
        assert same_output(*job, "g.h5", "--weight", "value") == output(*job, "in", "--weight", 3)
        assert output(*job, "g.h5", ranks=2) == output(*job, "in")
    with h5py.File("g.h5", "r+") as file:
        assert file.attrs["format_version"] == 2
        file["least_weights"][7] += 1
    assert "g.h5 is damaged" in failure("paths", "g.h5", "--from", 0, "--weight", "value", ranks=2)


def test_repeats_past_the_budget_add_up_to_the_same_bytes():
    """One edge has more weights than can be sorted at once, and another more equal ones."""
    draw = random.Random(6).random
    write("in", "".join(f"1 2 {draw():.6f}\n3 2 0.1\n" for _ in range(600_000)) + "2 1 7\n")
    expected = output("graph", "in", "--weight", 3)
    assert output("graph", "in", "--weight", 3, "--memory", "25M", ranks=3) == expected
    assert float(expected.splitlines()[2].split()[2]) == pytest.approx(60000)
    assert output("graph", "in", "--memory", "25M") == "1\t2\n2\t1\n3\t2\n"


def test_a_graph_of_format_version_2_still_opens():
    stored = ROOT / "tests" / "stored" / "version-2" / "graph.h5"
    text = [INPUTS / "roads.csv", "--weight", "km", "--undirected"]
    for job in (["graph"], ["paths", "--from", "Harbour"]):
        assert output(*job, stored, "--weight", "value", ranks=2) == output(*job, *text)
