import csv
import gzip
import io
import json
import math
import os
import random
import re
import zipfile
from collections import Counter
from datetime import datetime, timedelta
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest
from launch import (INPUTS, failure, output, rows, same_output, succeed, summary, table, write)


def test_count_and_histogram_of_zipped_citations():
    with zipfile.ZipFile("in.zip", "w") as archive:
        archive.write(INPUTS / "citations.csv", "cite.txt")
    cited = Counter(row["CITED"] for row in csv.DictReader(open(INPUTS / "citations.csv")))
    write("counts", same_output("count", "in.zip", "--field", "cited"))
    assert Path("counts").read_text() == table(sorted(cited.items()))
    histogram = same_output("histogram", INPUTS / "citations.csv", "--field", 2)
    assert histogram == table(sorted(Counter(cited.values()).items()))
    assert rows(output("count", "counts", "--field", 2)) == sorted(rows(histogram))


def test_each_file_has_its_own_header():
    write("a", "\ufefftown,n\nAlby,2\nAlby,3\n")
    write("b", "Survey\n\nN;Town\n1;Alby\n;\n2;\n".encode("utf-16"))
    assert output("count", "a", "a", "--field", "town", ranks=3) == "Alby\t4\n"
    assert output("count", "a", "b", write("c", ""), "--field", "town", ranks=2) == "Alby\t3\n"
    assert re.search("empty cells: 1; empty rows: 1", summary("count", "b", "--field", "town"))
    assert output("count", write("in", 'k,size\na,5" disk\nb,x\n'), "--field", "k") == (
        "a\t1\nb\t1\n")


@pytest.mark.parametrize("field", ["price", 2])
@pytest.mark.parametrize("text", [
    "k,price\na,1234.5\nb,7\n", "k;Price\r\na;1.234,5\r\nb;7\r\n", "sep=|\nk|price\na|1234,5\nb|7",
    'Price,\n,\n"k" , "PRICE"\n a , "1,234.50"\n\nb,7.0\n', "k\tprice\tx\na\t1234.5\nb\t7\ty\n",
    '"k"\t"price"\n"a"\t1234.5\n"b"\t"7"\n', "# By us\n#\n# a,b\nk,price\na,1234.5\nb,7\n",
    '"k"\t"price"\nNA\t1234.5\n"b"\t7\n', '{"k":-Infinity,"price":1234.5}\n{"k":NaN,"price":7}\n',
    'Report of May\nby us\nk,price,\na,$1234.5,\nb,+7,\n',
    '{"k":"a","Price":1234.5}\n\n{"k":"b","price":{"$numberInt":"7"}}\n'])
def test_tables_as_people_save_them(text, field):
    assert output("topk", write("in", text), "--field", field, ranks=2) == "1234.5\n7\n"


def test_the_header_rule_for_numbered_fields():
    write("in", "k,n\na,1\n")
    assert "read as a header" in summary("count", "in", "--field", 1)
    assert output("count", "in", "--field", 1, "--no-header") == "a\t1\nk\t1\n"
    write("in", "k,n\na,b\n")
    assert "--header or --no-header" in failure("count", "in", "--field", 1)
    assert "read as data" in summary("count", write("in2", "k,n\na,n\n"), "--field", 1)
    assert output("count", "in", "--field", 1, "--header") == "a\t1\n"
    assert output("topk", write("in", "price\n1,5\n2,25\n"), "--field", 1) == "2.25\n1.5\n"


@pytest.mark.parametrize("job, text, named", [
    ("count", "a,b\n1,2\n", '"a", "b"'), ("count", '{"a":{"b":1}}', '"a.b"'),
    ("count", "v,b\n1,2\n3\n", "in:3: a short row"), ("count", "v,b\n1,2\n3,4,5\n", "in:3: a long"),
    ("count", 'v,b\n1,2\n3,"4\n5,6\n', "in:3: a quote"), ("count", '{"v":1}\n{"v":\n', "in:2"),
    ("count", 'v,b\n1,"2\n3,"4"\n', "in:2: a quote"), ("count", "v,v\n1,2\n", "several"),
    ("topk", 'v,b\n1,"x\ny"\nten,2\n', "in:4"), ("topk", 'v,b\n"1,234",2\n', "--decimal"),
    ("topk", "v;b\n1.234;2\n", "--decimal"), ("topk", "v;b\n1,5;2\n2.5;3\n", "--decimal"),
    ("traffic", "v\n142\n217\n", 'in:2: "142" is not a time'),
    ("traffic", "v\n03/04/2006\n", "--time-format"), ("traffic", "v\n2006-01-01\nsoon\n", "in:3")])
def test_bad_and_ambiguous_tables(job, text, named):
    assert named in failure(job, write("in", text), "--field", "v", "--shard-bytes", 4, ranks=2)


def test_an_ambiguity_is_resolved_by_a_row_far_below_or_by_an_option():
    text = "t;v\n" + "03/04/2006 10:00;1,234\n" * 30000 + "04/13/2006 10:00;0,5\n"
    for name in (write("in", text), write("in.gz", gzip.compress(text.encode()))):
        assert output("traffic", name, "--field", "t", "--per", "day", ranks=3) == (
            "2006-03-04\t30000\n2006-04-13\t1\n")
        assert output("topk", name, "--field", "v", ranks=3) == "1.234\n0.5\n"
    assert "--separator" in failure("topk", write("in", "1,234\n"), "--field", 1, "--skip-bad")
    assert output("topk", "in", "--field", 1, "--decimal", "point") == "1234\n"
    assert output("traffic", write("in", "03/04/2006\n"), "--field", 1,
                  "--time-format", "%d/%m/%Y") == "2006-04-03 00:00\t1\n"


def test_topk():
    patents = INPUTS / "patents.csv"
    assert same_output("topk", patents, "--field", "claims", "-k", 4) == "1305\n48\n31\n12\n"
    found = rows(same_output("topk", patents, "--field", "claims", "-k", 3, "--rows"))
    assert [row[0] for row in found] == ["7006", "7003", "7005"]
    write("in", "9007199254740992\n9007199254740993\n-1\n")
    assert output("topk", "in", "--field", 1, "-k", 2) == "9007199254740993\n9007199254740992\n"


def test_traffic_against_datetime():
    draw = random.Random(1).randrange
    times = [datetime(1969, 12, 30) + timedelta(seconds=draw(400000)) for _ in range(2000)]
    write("in", table((n, 'say "hi', time) for n, time in enumerate(times)))
    assert same_output("traffic", "in", "--field", 3, "--zone", "Asia/Tokyo") == table(
        sorted(Counter(f"{time:%Y-%m-%d %H}:00" for time in times).items()))


def test_access_logs():
    log = INPUTS / "access.log"
    assert same_output("traffic", log) == "2006-05-29 14:00\t3\n2006-05-29 17:00\t1\n"
    assert output("traffic", log, "--zone", "Asia/Tokyo", "--per", "day") == (
        "2006-05-29\t3\n2006-05-30\t1\n")
    assert output("count", log, "--field", "path", "--top", 1) == "/tides\t2\n"
    assert "--field" in failure("traffic", INPUTS / "queries.tsv", status=2)


@pytest.mark.parametrize("text, expected", [
    ("1,2\n3,4\n0,0\n5,6\n", "44"), ("1e16,1\n1,1\n-1e16,1\n", "1"), ("x;y\n1,5;3\n", "4.5"),
    ("9007199254740993,3000000001\n", str(9007199254740993 * 3000000001)), ("", "0")])
def test_dot(text, expected):
    assert output("dot", write("in", text), ranks=3) == expected + "\n"


def test_dot_of_sparse_vectors_is_rounded_once():
    draw = random.Random(2)
    vectors = []
    for name in ("a", "b"):
        entries = [(draw.randrange(300), draw.gauss(0, 1) * 10 ** draw.randrange(12))
                   for _ in range(500)]
        write(name, table([("value", "index")] + [entry[::-1] for entry in entries]))
        vectors.append([sum(Fraction(v) for i, v in entries if i == n) for n in range(300)])
    exact = sum(a * b for a, b in zip(*vectors))
    assert float(same_output("dot", "--left", "a", "--right", "b")) == float(exact)
    assert "overflow" in failure("dot", write("in", f"{10**20},{10**20}\n"), ranks=2)
    assert "--fields" in failure("dot", write("in", "1,2,3\n"))
    assert output("dot", write("in", "id,Y,X\n9,2,3\n")) == "6\n"
    for first_row in ("inf,inf", "about 1,2"):
        assert "in:1: " in failure("dot", write("in", f"{first_row}\n3,4\n"))


def test_extract():
    job = ["extract", INPUTS / "users.jsonl", "--fields"]
    text = same_output(*job, "user.name,user.town,joined,visits,tags")
    assert list(csv.reader(io.StringIO(text))) == [
        ["user.name", "user.town", "joined", "visits", "tags"],
        ["Ines Amsel", "Alby", "2006-05-29T14:00:00Z", "12", '["tides","nets"]'],
        ["Okafor, Tunde", "", "2006-05-29T14:00:00.500Z", "3", "[]"], ["'=Mei", "", "", "-1", ""]]
    assert output(*job, "user.name", "--raw").endswith("\r\n=Mei\r\n")
    assert output(*job, "user.town") == 'user.town\r\nAlby\r\n""\r\n""\r\n'
    assert "user.name" in failure(*job, "_id,user.nmae", ranks=2)


def test_json_numbers_as_python_writes_them():
    records = [{"s": 'NaN \\" NaN', "n": n} for n in (math.nan, -math.inf, 2**70, -2**70, 5)]
    write("in", "".join(json.dumps(record) + "\n" for record in records))
    found = csv.reader(io.StringIO(output("extract", "in", "--fields", "s,n", "--raw")))
    assert list(found)[1:] == [
        ['NaN \\" NaN', text] for text in ("", "-Infinity", str(2**70), str(-2**70), "5")]


@pytest.mark.parametrize("job, labels", [
    (["histogram", INPUTS / "citations.csv", "--field", "cited"],
     ["Occurrences of one value of cited (rows)", "Different values of cited"]),
    (["histogram", INPUTS / "readings.tsv", "--field", 2, "--bin-width", 10],
     ["field 2", "Rows per bin of width 10"]),
    (["traffic", INPUTS / "access.log", "--zone", "Europe/Berlin"],
     ["Europe/Berlin", "Requests per hour"])])
def test_plots_have_a_title_and_name_their_axes(job, labels):
    title = "a_b^c `touch x` 'd' \"e\" <f>"
    succeed(*job, "--plot", "plot.svg", "--title", title)
    text = "".join(ElementTree.parse("plot.svg").getroot().itertext())
    assert all(label in text for label in (title, *labels)) and os.listdir() == ["plot.svg"]
    assert "--title needs --plot" in failure(*job, "--title", title, status=2)


def test_plots_take_names_as_text():
    name = "a'\"; system 'touch x'; `touch x` <b>&_1 é@x"
    write("in", f"{name}\tz\na\t1\na\t1\nb\t1\n")
    succeed("histogram", "in", "--field", name, "--plot", "|touch x;'.svg", ranks=2)
    text = "".join(ElementTree.parse("|touch x;'.svg").getroot().itertext())
    assert f"Different values of {name}" in text
    succeed("traffic", INPUTS / "queries.tsv", "--field", 3, "--plot", "t.png")
    succeed("traffic", write("in", ""), "--field", 3, "--plot", "empty.svg")
    assert Path("t.png").read_bytes().startswith(b"\x89PNG")
    assert len(os.listdir()) == 4
    assert "--overwrite" in failure("traffic", "in", "--plot", "t.png")


def test_a_missing_gnuplot_is_reported_first():
    assert "gnuplot" in failure("histogram", "gone", "--field", 1, "--plot", "h.svg",
                                env={"PATH": os.getcwd(), "OMPI_MCA_plm": "isolated"})


def test_the_plot_shows_empty_hours_as_zero():
    write("bin/gnuplot", "#!/bin/sh\ncat\n")
    os.chmod("bin/gnuplot", 0o755)
    write("in", "3600\n14400\n")
    succeed("traffic", "in", "--field", 1, "--time-format", "%s", "--plot", "t.svg",
            env={"PATH": f"{os.getcwd()}/bin:{os.environ['PATH']}"})
    assert "7200 1\n7200 0\n14400 0\n14400 1\n" in Path("t.svg").read_text()
