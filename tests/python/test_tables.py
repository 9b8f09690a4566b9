"""Queries and jobs from Python, and values on their way in and out."""
import datetime as dt
import inspect
import math
import os
import random
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rankfold as rf
from launch import INPUTS, RANK_COUNTS, needs_parquet, output, rows, write

UTC = dt.timezone.utc
VALUES = {
    "boolean": [True, False], "integer": [-2 ** 63, 2 ** 63 - 1], "float": [-0.1, math.inf],
    "text": ["", "é\0\n\"😀"], "bytes": [b"", b"\xff\0"],
    "decimal(38, 0)": [10 ** 38 - 1, -1], "decimal(32, 30)": [Decimal("1e-30"), Decimal("-12.5")],
    "date": [dt.date.min, dt.date.max], "timestamp": [dt.datetime.min, dt.datetime.max],
    "timestamptz": [dt.datetime(1969, 1, 2, 3, 4, 5, 6, UTC)] * 2,
    "time": [dt.time.min, dt.time.max], "interval": [dt.timedelta(-1, 2, 3), dt.timedelta(9999)],
    "list(list(text))": [[["a", None], [], None], []],
    "map(integer, text)": [{1: "a", 2: None}, {}],
    "struct(a float, b list(integer))": [{"a": 1.5, "b": [1]}, {"a": None, "b": None}],
    "struct(1 text, 2 date)": [("a", dt.date(2024, 2, 29)), (None, None)], "null": [None, None]}
COLUMNS = {f"c{n}": [values[0], None, values[1]] * 3000 for n, values in enumerate(VALUES.values())}


@pytest.fixture(autouse=True)
def on_two_ranks():
    rf.configure(ranks=2)


def test_every_type_comes_back_on_any_ranks():
    table = rf.from_arrow(COLUMNS)
    assert list(table.schema.values()) == list(VALUES)
    for ranks in RANK_COUNTS:
        assert list(table.rows(ranks=ranks)) == list(zip(*COLUMNS.values()))
    assert list(table.map_batches(rf.Batch.to_dict).rows()) == list(zip(*COLUMNS.values()))
    assert list(rf.from_arrow(table.limit(3)).rows()) == list(zip(*COLUMNS.values()))[:3]


def test_a_frame_comes_back_with_its_missing_values():
    frame = pd.DataFrame({
        "n": pd.array([1, None, 2 ** 62 + 1], "Int64"), "x": [0.5, np.nan, 2.0], "whole": [1, 2, 3],
        "truth": pd.array([True, None, False], "boolean"), "word": ["a", None, ""],
        "time": pd.to_datetime(["2024-01-01 10:00:00.000000001", None, "1999-12-31 23:59:59.5"]),
        "lasts": pd.to_timedelta([1, None, 3], unit="ns")})
    frame["instant"] = frame.time.dt.tz_localize("UTC")
    pd.testing.assert_frame_equal(rf.sql("FROM frame", frame=frame).to_pandas(), frame)
    same = rf.from_arrow(frame).map_batches(lambda batch: batch.to_pandas())
    pd.testing.assert_frame_equal(same.to_pandas(), frame)
    others = pd.DataFrame({"kind": pd.Categorical(["b", None]), "small": np.int8([-1, 2]),
                           "text": pd.array(["x", None], "string")},
                          pd.Index([7, 8], name="id"))
    assert list(rf.from_arrow(others[::-1]).rows()) == [(8, None, 2, None), (7, "b", -1, "x")]
    arrays = {"vector": np.arange(4, dtype=">f4").reshape(2, 2),
              "day": np.array([1, "NaT"], "M8[D]"),
              "masked": np.ma.masked_array([1, 2], [True, False]), "name": np.array(["a", "bc"])}
    assert list(rf.from_arrow(arrays).rows()) == [([0, 1], dt.date(1970, 1, 2), None, "a"),
                                                  ([2, 3], None, 2, "bc")]


def test_other_libraries_take_and_give_tables():
    pa = pytest.importorskip("pyarrow", reason="this Python has no Arrow")
    import duckdb
    import polars as pl
    table = rf.from_arrow(COLUMNS)
    theirs = pa.table(table)
    theirs.validate(full=True)
    assert theirs["c6"].to_pylist() == COLUMNS["c6"] and theirs["c14"].to_pylist() == COLUMNS["c14"]
    some = rf.from_arrow(theirs.slice(4001, 7))
    assert list(some.rows()) == list(zip(*COLUMNS.values()))[4001:4008]
    texts = table.select("c1", "c3", "c12")
    assert duckdb.sql("FROM texts").fetchall() == pl.DataFrame(texts).rows() == list(texts.rows())
    longer = texts.map_batches(
        lambda batch: pl.DataFrame(batch).select(pl.col("c3") + "x" * 20)[1:])
    assert list(longer.limit(2).rows()) == [(None,), (VALUES["text"][1] + "x" * 20,)]
    layouts = pa.table({
        "coded": pa.array(["a", None, "b"]).dictionary_encode(),
        "short": pa.array([1, 2, None], "u2"),
        "pairs": pa.array([[1, 2], [3, 4], None], pa.list_(pa.int8(), 2)),
        "day": pa.array([0, 0, -86400000], pa.date64()), "at": pa.array([0, 1, 2], pa.time32("s")),
        "price": pa.array([None, Decimal("-1.5"), None], pa.decimal64(5, 1)),
        "view": pa.array([[], ["x"], None], pa.large_list_view(pa.large_string()))}).slice(1)
    expected = [tuple(row.values()) for row in layouts.to_pylist()]
    assert list(rf.from_arrow(layouts).rows()) == expected
    with pytest.raises(OSError, match="there is no column|overflows"):
        write("late.csv", "n\n" + "1\n" * 2_000_000 + f"{2 ** 62}\n")
        pa.table(rf.sql("SELECT n::BIGINT * 4 FROM l",
                        l=rf.read("late.csv").map_batches(lambda b: b)))


def test_operations_and_queries_compose():
    draw = random.Random(1)
    lines = [(n, draw.choice("abc"), draw.randrange(100)) for n in range(5000)]
    write("it's.csv", "id;kind;v\n" + "".join(f"{n};{kind};{v}\n" for n, kind, v in lines))
    top = (rf.read(Path("it's.csv"), separator=";").where("v > 10 -- not the small")
           .with_column("V", "v * 2").with_column("odd", "id % 2 = 1").sort_by("v DESC", "kind")
           .limit(50).select("id", "v", "odd"))
    expected = [(n, 2 * v, n % 2 == 1)
                for n, _, v in sorted(lines, key=lambda line: (-line[2], line[1]))[:50]]
    assert list(top.rows()) == expected
    both = rf.sql("SELECT count(*) FROM top JOIN whole USING (id) JOIN top t USING (id) "
                  "WHERE kind = $kind", top=top, whole="it's.csv", params={"kind": "a"})
    assert list(both.rows()) == [(sum(lines[n][1] == "a" for n, _, _ in expected),)]
    top.write("top.csv")
    assert Path("top.csv").read_text().splitlines()[1] == "{},{},{}".format(*expected[0]).lower()
    top.write("parts/", format="jsonl", partition_by=["odd"])
    assert sorted(os.listdir("parts")) == ["_SUCCESS", "odd=false", "odd=true"]
    with pytest.raises(rf.Error, match="top.csv") as failure:
        top.write("top.csv")
    assert failure.value.status == 1


def test_each_file_has_its_own_encoding_and_json_keeps_its_lists():
    write("old.csv", "name,n\nAndré,1\n".encode("latin1"))
    write("new.jsonl", '{"name": "André", "tags": ["a"], "user": {"id": 1}}\n{"name": "B"}\n')
    joined = rf.sql("FROM old JOIN 'new.jsonl' USING (name)",
                    old=rf.read("old.csv", encoding="latin1"))
    assert list(joined.rows()) == [("André", 1, ["a"], {"id": 1})]
    assert list(rf.lines("old.csv", encoding="latin1").rows()) == [("name,n",), ("André,1",)]
    with pytest.raises(rf.Error, match="old.csv:2: it is not UTF-8"):
        list(rf.lines("old.csv").rows())


def test_a_late_cell_still_widens_its_column():
    write("late.csv", "n\n" + "1\n" * 1_500_000 + "2.5\n")
    assert rf.read("late.csv").to_pandas().n.sum() == 1_500_002.5
    totals = rf.read("late.csv").map_batches(lambda batch: {"n": [batch.to_numpy()["n"].sum()]})
    assert totals.to_pandas().n.sum() == 1_500_002.5


def test_a_table_without_rows_keeps_its_columns():
    frame = rf.read(INPUTS / "roads.csv").where("km > 999").to_pandas()
    assert list(frame.columns) == ["from", "to", "km"] and frame.km.dtype == float and frame.empty


@needs_parquet
def test_parquet_keeps_the_types():
    rf.from_arrow(COLUMNS).select("* EXCLUDE (c16)").write("all.parquet")
    assert list(rf.read("all.parquet").rows()) == [row[:-1] for row in zip(*COLUMNS.values())]


def test_each_job_of_the_command_is_a_function():
    listed = {line.split()[0] for line in output("--help").splitlines() if line.startswith("  ")}
    assert listed - set(dir(rf)) == {"rankfold", "srun", "streaming"} & listed
    assert "damping=" in inspect.getdoc(rf.pagerank)
    links = INPUTS / "links.tsv"
    expected = [(name, float(score)) for name, score in rows(output("pagerank", links, "--top", 4))]
    assert list(rf.pagerank(links, top=4).rows()) == expected
    edges = rf.read(links).to_pandas()
    assert list(rf.pagerank(edges).sort_by("score DESC").limit(4).rows()) == expected
    write("-a.txt", "-x y -x\n")
    assert list(rf.search("-x", ["-a.txt"], ignore_case=True, regex=False).rows())[0][1] == 2
    grouped = rf.group(INPUTS / "patents.csv", by=["COUNTRY"], count=True, type={"GYEAR": "text"})
    assert rf.sql("SELECT sum(count) FROM grouped", grouped=grouped).to_pandas().iat[0, 0] == len(
        (INPUTS / "patents.csv").read_text().splitlines()) - 1
    texts = rf.from_arrow({"id": [1, 2, 3], "text": ["a b", "c", "a b"]})
    assert list(texts.dedup().rows()) == [(1, "a b"), (2, "c")]
    cleaned = texts.clean(rules="gopher", dedup="exact", removed="why", set={
        "gopher_short_doc": 2, "gopher_below_avg_threshold": 0, "gopher_enough_stop_words": 0})
    assert list(rf.sql("FROM a UNION ALL FROM a", a=cleaned).rows()) == [(1, "a b")] * 2
    assert Path("why").read_text() == "2\tgopher_short_doc\n3\tduplicate\n"
    assert "dedup" in texts.dedup(near=0.8, text_field="id").explain()
    rf.graph(links).write("links.h5")
    assert list(rf.pagerank("links.h5", top=4).rows()) == expected
    with pytest.raises(TypeError, match="no option tpo; the nearest is top"):
        rf.pagerank(links, tpo=1)


def test_looking_at_a_table():
    table = rf.from_arrow({"<b>": ["<script>"] * 20})
    shown = table._repr_html_()
    assert shown.count("&lt;script&gt;") == 10 and "<script" not in shown and "<b>" not in shown
    plan = rf.lines(INPUTS / "harbour.txt").map_batches(lambda batch: 1 / 0).limit(3).explain()
    assert "map_batches" in plan and "scan lines" in plan and "limit" in plan


@pytest.mark.parametrize("table, message", [
    ({"a": [1, "x"]}, "of int and of str"), ({"a": [1], "b": []}, "differ in length"),
    ({"a": [object()]}, "type object"), ({"a": "text"}, "list or an array"), ([1], "is a list"),
    ({"a": [(1,), (1, 2)]}, "one length"), ({"a": [10 ** 38]}, "38 digits")])
def test_what_is_no_table_is_refused(table, message):
    with pytest.raises((TypeError, ValueError, OverflowError), match=message):
        rf.from_arrow(table)
