import random
import re
from pathlib import Path

import h5py
import pytest
from launch import (INPUTS, assert_within, failure, output, report, same_output, succeed, summary,
                    table, write)

CLEAN = "1\t2\t3\n2\t3\n3\n"


@pytest.mark.parametrize("text", [
    "1 2\n1 3\n2 3", "# c\n% c\n\n 1   2\n1\t3\n# c\n2 3 \n\n", "1,2\r\n1, 3\r\n,\r\n2,3\r\n",
    '"a","b"\n"1","2"\n"1","3"\n"2","3"\n', "sep=;\nFrom;To;w\n1;2;0,5\n1;3;1\n2;3;\n",
    "My graph\n\nid,Target,Source\n7,2,1\n8,3,1\n9,3,2\n", "1 2 0,5\n1 3 1,5\n2 3 1,0\n",
    "\ufeffsrc\tdst\n1\t2\t\n1\t3\n2\t3\n1\t2\n", "Links of 2020\nsource target\n1 2\n1 3\n2 3\n",
    "%%MatrixMarket matrix coordinate real general\n%c\n3 3 3\n1 2 .5\n1 3 1\n2 3 -1\n"])
def test_edge_lists_as_people_save_them(text):
    assert output("graph", write("in", text), ranks=3) == CLEAN


def test_names_come_out_as_they_went_in():
    assert output("graph", write("in", "New York\tParis, TX\n%C3\tNew York\n")) == (
        "%C3\tNew York\nNew York\tParis, TX\nParis, TX\n")
    assert output("graph", write("in", 'a,"b\nb"\n"c,d",a\n'), "--shard-bytes", 2, ranks=2) == (
        "a\tb\\nb\nb\\nb\nc,d\ta\n")


def test_options():
    write("in", "a b\n1 2\n")
    assert output("graph", "in") == "1\t2\n2\n"
    assert output("graph", "in", "--no-header", "--undirected") == "1\t2\n2\t1\na\tb\nb\ta\n"
    assert output("graph", "in", "--vertices", write("v", "1\nLone one\n")) == "1\t2\n2\nLone one\n"
    assert "ignored" in summary("graph", write("in", "1 2 0.5\n"))
    assert same_output("graph", write("in", CLEAN), "--format", "adjacency") == CLEAN


@pytest.mark.parametrize("text, message", [
    (CLEAN, "--format adjacency"), ("1 2\n2 3 4\n", "--format adjacency"),
    (b"0 1\n\x00\x01 \x02\n", "in:2: binary"), ("1,2\n3,\n", "in:2"),
    ("%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n", "fewer entries"),
    ("%%MatrixMarket matrix coordinate pattern general\n3 3 1\n1 4\n", "in:3"),
    ("%%MatrixMarket matrix coordinate pattern general\n3 4 0\n", "square")])
def test_bad_graphs(text, message):
    assert message in failure("graph", write("in", text), ranks=2)


def test_listed_vertices_are_in_the_column_id():
    write("listed", "label,id\nseven,7\n")
    assert output("graph", write("in", "1 2\n"), "--vertices", "listed") == "1\t2\n2\n7\n"


def test_wex():
    articles = INPUTS / "articles.wex"
    assert same_output("graph", articles) == "Harbour\tSea\nMoon\nSea\tTide\nTide\tMoon\tSea\n"
    assert "2 of 6 links (33.3%)" in summary("graph", articles, ranks=2)
    write("redirects", "8\tTides\tEbb\n9\tEbb\ttide\n")
    assert output("graph", articles, "--redirects", "redirects", "--missing-links", "keep",
                  ranks=3) == (
        "Current\nHarbour\tSea\tTide\nMoon\nSea\tCurrent\tTide\nTide\tMoon\tSea\n")


def test_wex_titles_and_broken_rows():
    targets = ["école__x ", ":category: a#b", "A<space/>&amp;ndash;\\nb", "#top"]
    links = "".join(f"<link><target>{target}</target></link>" for target in targets)
    write("in", f'1\tA\t\\N\t{links}<link synthetic="true"><target>Made</target></link><link><tar\n'
                "\\N\t\\N\t\\N\t\\N\t\\N\n2\tB\tt\t\\N\n")
    assert output("graph", "in", "--missing-links", "keep").startswith(
        "A\tA – b\tCategory:A\tMade\tÉcole x\n")


def test_the_hdf5_file_is_the_same_graph_on_any_ranks():
    succeed("graph", INPUTS / "links.tsv", "-o", "g.h5", ranks=3)
    assert same_output("pagerank", "g.h5") == output("pagerank", INPUTS / "links.tsv")
    assert output("graph", "g.h5", ranks=2) == output("graph", INPUTS / "links.tsv")
    with h5py.File("g.h5") as file:
        text, at = file["names"][:].tobytes(), file["name_offsets"][:]
        names = [text[start:end].decode() for start, end in zip(at, at[1:])]
        start, end = file["edge_offsets"][names.index("Tide"):][:2]
        assert [names[i] for i in file["sources"][start:end]] == ["Harbour", "Moon", "Sea"]
    assert "finished graph" in failure("pagerank", "g.h5", "--undirected", status=2)
    with h5py.File("g.h5", "r+") as file:
        file["sources"][0] += 1
    assert "g.h5 is damaged" in failure("pagerank", "g.h5", ranks=2)
    with h5py.File("g.h5", "r+") as file:
        file.attrs["format_version"] = 3
    assert "upgrade" in failure("pagerank", "g.h5")


def test_a_large_graph_is_refused_with_advice_that_works():
    draw = random.Random(4).randrange
    write("in", table((draw(700000), f"a-rather-long-name-{draw(300000)}") for _ in range(1500000)))
    job = ["pagerank", "in", "--iterations", 3, "--overwrite", "-o"]
    budget = int(re.search(r"--memory (\d+)M", failure(*job, "no", "--memory", "32M", ranks=2))[1])
    assert_within(report(*job, "tight", "--memory", f"{budget}M", ranks=2), budget)
    edges = [rank["edges"] + 4 * rank["vertices"]
             for rank in report(*job, "ample", ranks=3)["per_rank"]]
    assert max(edges) < 1.02 * min(edges)
    assert Path("tight").read_bytes() == Path("ample").read_bytes()
