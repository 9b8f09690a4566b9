"""Types to and from Parquet, against pyarrow and DuckDB."""

import csv
import datetime
import io
import json
from decimal import Decimal
from pathlib import Path

import pytest
from launch import HAS_PARQUET, RANK_COUNTS, failure, needs_parquet, output, succeed, write

pytestmark = needs_parquet
if HAS_PARQUET:
    import duckdb
    import pyarrow as pa
    import pyarrow.parquet as pq


def from_sql(name, query, options=""):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    duckdb.sql(f"copy ({query}) to '{name}' (format parquet {options})")
    return name


def flat_types():
    moment = datetime.datetime(1969, 7, 20, 20, 17, 40, 125000)
    return pa.table({
        "id": [3, 1, 2],
        "large": [-2**63, 2**63 - 1, None],
        "flag": [True, False, None],
        "price": pa.array([Decimal("-0.05"), Decimal("1200.50"), None], pa.decimal128(18, 2)),
        "fine": pa.array([Decimal("1." + "0" * 24 + "1"), Decimal(-7), None],
                         pa.decimal128(38, 25)),
        "real": [1e-300, -2.5e17, None],
        "text": ['é, "x"\ny', "=1", None],
        "padded": ["007", "012", None],
        "day": [datetime.date(1900, 2, 28), datetime.date(2024, 2, 29), None],
        "local": [moment, datetime.datetime(2024, 1, 1), None],
        "utc": pa.array([-1, 1700000000 * 10**9, None], pa.timestamp("ns", "UTC")),
    })


def all_types():
    table = flat_types()
    for name, column in {
        "small": pa.array([-128, 127, None], pa.int8()),
        "single": pa.array([0.1, float("-inf"), None], pa.float32()),
        "bytes": [b"\xff\0", b"", None],
        "clock": [datetime.time(23, 59, 59, 1), datetime.time(0), None],
        "span": [datetime.timedelta(days=-3, microseconds=5), datetime.timedelta(0), None],
        "berlin": pa.array([1, 2, None], pa.timestamp("ms", "Europe/Berlin")),
        "list": [[[1, None], [], None], [], None],
        "record": [{"a": Decimal("1.5"), "b": {"c": ["x", ""]}}, {"a": None, "b": None}, None],
        "map": pa.array([[("k", 1.5), ("l", None)], [], None], pa.map_(pa.string(), pa.float64())),
    }.items():
        table = table.append_column(name, [column])
    return table


@pytest.mark.parametrize("job, rows", [
    (["filter"], [0, 1, 2]),
    (["filter", "--where", "id > 3"], []),
    (["sort", "--by", "id"], [1, 2, 0]),
    (["distinct"], [0, 1, 2]),
    (["sample", "--size", 3], [0, 1, 2]),
    (["join", "t.parquet", "--on", "id", "--kind", "semi"], [0, 1, 2]),
    (["dedup", "--text-field", "text"], [0, 1, 2]),
])
def test_parquet_to_parquet_keeps_the_schema_and_every_value(job, rows):
    pq.write_table(all_types(), "t.parquet", row_group_size=2)
    succeed(job[0], "t.parquet", *job[1:], "-o", "out.parquet", ranks=2)
    written, expected = pq.read_table("out.parquet"), pq.read_table("t.parquet")
    assert written.schema == expected.schema
    assert written.equals(expected.take(pa.array(rows, pa.int32())))


@pytest.mark.parametrize("extension", ["csv", "tsv", "jsonl"])
def test_every_flat_type_comes_back_from_text(extension):
    table = flat_types()
    if extension == "tsv":  # which cannot hold a line end
        table = table.drop_columns("text")
    pq.write_table(table, "t.parquet")
    succeed("filter", "t.parquet", "-o", f"t.{extension}")
    succeed("filter", f"t.{extension}", "-o", "back.parquet", ranks=2)
    back = pq.read_table("back.parquet")
    if extension == "jsonl":  # whose strings stay strings
        back = back.cast(table.schema)
    assert back.schema == table.schema and back.equals(table)


def test_nested_values_are_json_in_text():
    pq.write_table(all_types().select(["id", "list", "record"]), "t.parquet")
    expected = {"id": 3, "list": [[1, None], [], None], "record": {"a": 1.5, "b": {"c": ["x", ""]}}}
    lines = output("filter", "t.parquet", "--output-format", "jsonl").splitlines()
    assert json.loads(lines[0]) == expected
    first = next(csv.DictReader(io.StringIO(output("filter", "t.parquet"))))
    assert {name: json.loads(cell) for name, cell in first.items()} == expected


def test_text_files_reach_parquet_with_their_types():
    write("t.csv", "zip;amount;day;n\n01234;1.250,50;31.12.2024;NA\n98765;0,25;;7\n")
    succeed("filter", "t.csv", "-o", "t.parquet")
    assert pq.read_table("t.parquet").to_pydict() == {
        "zip": ["01234", "98765"], "amount": [Decimal("1250.50"), Decimal("0.25")],
        "day": [datetime.date(2024, 12, 31), None], "n": [None, 7]}
    write("t.jsonl", '{"id":1,"home":{"town":"Alby"}}\n')
    succeed("filter", "t.jsonl", "-o", "j.parquet")
    assert output("group", "j.parquet", "--by", "home.town") == "home.town\tcount\nAlby\t1\n"


@pytest.mark.parametrize("left, right", [
    ("7::integer", "7::decimal(9, 2)"),
    ("2.5::decimal(4, 1)", "2.5::decimal(30, 12)"),
    ("0.1::double", "0.1::decimal(3, 2)"),
    ("'-0.0'::double", "0::bigint"),
    ("date '2025-03-04'", "timestamp '2025-03-04 00:00'"),
    ("timestamp_ms '2025-03-04 05:06:07.5'", "timestamptz '2025-03-04 06:06:07.5+01'"),
])
def test_equal_values_of_other_types_join_and_are_one_group(left, right):
    from_sql("t/a.parquet", f"select {left} k, 1 n")
    from_sql("t/b.parquet", f"select {right} k, 2 n")
    assert output("join", "t/a.parquet", "t/b.parquet", "--on", "k").split()[-1].endswith(",1,2")
    assert output("group", "t", "--by", "k").endswith("\t2\n")


@pytest.mark.parametrize("kind, ascending", [
    ("timestamptz", ["2025-01-01 00:00:00+00", "2025-01-01 00:00:00.25+00",
                     "2025-01-01 00:00:01+00"]),
    ("decimal(38, 20)", ["5.00000000000000000001", "5.00000000000000000002", "10"]),
    ("double", ["-inf", "-0.5", "1e300"]),
    ("varchar", ["", "10", "NA"]),
])
def test_order_and_conditions_go_by_the_type(kind, ascending):
    values = ", ".join(f"({n}, '{ascending[n]}'::{kind})" for n in (2, 0, 1))
    from_sql("t.parquet", f"from (values (3, null), {values}) t(n, v)")
    lines = output("sort", "t.parquet", "--by", "v").splitlines()
    assert [line[0] for line in lines] == list("n0123")
    for condition, kept in ((f"v > '{ascending[0]}'", "21"), (f"v = '{ascending[0]}'", "0"),
                            ("v is null", "3")):
        found = output("filter", "t.parquet", "--where", condition, "--fields", "n")
        assert found.split() == ["n", *kept]


@pytest.mark.parametrize("text", ["t.csv", "t.jsonl"])
@pytest.mark.parametrize("parquet_first", [True, False])
def test_the_key_of_an_outer_join_with_text_keeps_its_type(text, parquet_first):
    from_sql("t.parquet", "from (values (9, 'p'), (100, 'q')) t(k, a)")
    write("t.csv", "k,b\n20,r\nNA,s\n9,t\n")
    write("t.jsonl", '{"k":20,"b":"r"}\n{"b":"s"}\n{"k":9,"b":"t"}\n')
    sides = ["t.parquet", text] if parquet_first else [text, "t.parquet"]
    job = ["join", *sides, "--on", "k", "--kind", "outer"]
    succeed(*job, "-o", "out.parquet")
    assert set(pq.read_table("out.parquet")["k"].to_pylist()) == {9, 20, 100, None}
    kept = output(*job, "--where", "k > '10'", "--output-format", "jsonl").split()
    assert sorted(json.loads(line)["k"] for line in kept) == [20, 100]


def test_a_column_that_older_files_lack_is_null_there():
    from_sql("t/1.parquet", "select 1 n")
    from_sql("t/2.parquet", "select 'x' added, 2 n")
    assert output("filter", "t").split() == ["n,added", "1,", "2,x"]
    assert "other" in failure("group", "t", "--sum", "other")


def test_duckdbs_intervals():
    from_sql("t.parquet", "select 1 n, interval 50 hour span")
    assert output("filter", "t.parquet").split() == ["n,span", "1,50:00:00"]
    succeed("filter", "t.parquet", "-o", "out.parquet")
    assert duckdb.sql("select span from 'out.parquet'").fetchone() == (
        datetime.timedelta(hours=50),)


def test_folders_give_typed_columns_below_the_input_alone():
    from_sql("run=1/t", "from (values (1, '0150', 5), (2, '7034', 6)) t(_day, zip, n)",
             ", partition_by (_day, zip)")
    assert output("filter", "run=1/t", "--output-format", "jsonl").split() == [
        '{"n":5,"_day":1,"zip":"0150"}', '{"n":6,"_day":2,"zip":"7034"}']


@pytest.mark.parametrize("ranks", RANK_COUNTS)
def test_duckdb_reads_partitions_and_parts(ranks):
    rows = [(n, f"{n}.50", [None, "a b", "c/d"][n % 7 % 3]) for n in range(9000)]
    write("in.csv",
          "n,price,kind\n" + "".join(f"{n},{price},{kind or ''}\n" for n, price, kind in rows))
    succeed("filter", "in.csv", "-o", "out/", "--output-format", "parquet",
            "--partition-by", "kind", "--part-bytes", "20K", "--shard-bytes", "9K", ranks=ranks)
    assert len(list(Path("out/kind=c%2Fd").glob("part-*.parquet"))) > 1
    query = "select n, price::text, kind from 'out/*/*.parquet' order by n"
    assert duckdb.sql(query).fetchall() == rows
