"""Parquet, against pyarrow and DuckDB as its writers and readers."""

import datetime
import gzip
import json
import random
import re
import uuid
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest
from launch import (HAS_PARQUET, INPUTS, RANK_COUNTS, assert_within, failure, needs_parquet, output,
                    public, report, rows, same_output, succeed, table, write)
from resuming import step_by_step

pytestmark = needs_parquet
if HAS_PARQUET:
    import duckdb
    import pyarrow as pa
    import pyarrow.parquet as pq

UTC = datetime.timezone.utc


def store(name, columns, **options):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), name, **options)
    return name


def counted(values):
    return table(sorted(Counter(str(value) for value in values if value is not None).items()))


def records(*job, **options):
    return [json.loads(line) for line in
            output(*job, "--output-format", "jsonl", **options).splitlines()]


def random_columns(count, seed=1):
    draw = random.Random(seed)

    def some(make):
        return [None if draw.random() < 0.1 else make() for _ in range(count)]

    return {
        "word": some(lambda: f"w{draw.randrange(300)}"), "n": some(lambda: draw.randrange(-50, 50)),
        "user": some(lambda: {"id": draw.randrange(9), "home": {"city": f"c{draw.randrange(7)}"}})
    }


@pytest.mark.parametrize("options", [
    {}, {"compression": "zstd", "use_dictionary": False, "data_page_version": "2.0"},
    {"compression": "gzip", "dictionary_pagesize_limit": 500, "data_page_size": 700}])
def test_row_groups_are_shared_among_the_ranks(options):
    columns = random_columns(30_000)
    store("t.parquet", columns, row_group_size=1700, **options)
    assert same_output("count", "t.parquet", "--field", "word") == counted(columns["word"])
    assert output("count", "t.parquet", "--field", "2", "--shard-bytes", "999", ranks=3) == counted(
        columns["n"])
    assert output("count", "t.parquet", "--field", "User.home.city", ranks=2) == counted(
        user and user["home"]["city"] for user in columns["user"])
    counters = report("count", "t.parquet", "--field", "n", ranks=2)["counters"]
    assert (counters["records_read"], counters["empty cells"]) == (30_000, columns["n"].count(None))
    assert records("extract", "t.parquet", "--fields", "word,n,user", ranks=3) == pa.table(
        columns).to_pylist()


def test_every_type_keeps_its_value_from_parquet_to_parquet():
    moment = datetime.datetime(1969, 12, 31, 23, 59, 58, 250000)
    columns = {
        "i": pa.array([-2**63, 7, None]),
        "u": pa.array([2**64 - 1, 0, None], pa.uint64()),
        "d": [0.1, -1e300, None],
        "f": pa.array([0.1, float("inf"), None], pa.float32()),
        "m": pa.array([Decimal("-0.050"), Decimal("12.000"), None], pa.decimal128(18, 3)),
        "b": [True, False, None],
        "s": ["=é\n", "", None],
        "raw": [b"\xff\0", b"", None],
        "day": [datetime.date(1, 1, 1), datetime.date(9999, 12, 31), None],
        "clock": [moment.time(), datetime.time(0), None],
        "local": [moment, datetime.datetime.max, None],
        "utc": pa.array([1, -10**18, None], pa.timestamp("ns", "UTC")),
        "none": pa.array([None] * 3, pa.float64()),
    }
    store("t.parquet", columns)
    succeed("extract", "t.parquet", "--fields", ",".join(columns), "-o", "out.parquet", ranks=2)
    assert pq.read_table("out.parquet").equals(pa.table(columns))
    assert output("extract", "t.parquet", "--fields", "m,f,b,day,local,utc").splitlines()[1:] == [
        "-0.050,0.1,true,0001-01-01,1969-12-31 23:59:58.250,1970-01-01T00:00:00.000000001Z",
        "12.000,inf,false,9999-12-31,9999-12-31 23:59:59.999999,1938-04-24T22:13:20Z", ",,,,,"]


def test_nested_and_extended_types_as_text():
    some = uuid.UUID(int=0x0123456789abcdef << 60)
    store("t.parquet", {
        "map": pa.array([[("k", 1.5), ("n", float("nan"))]], pa.map_(pa.string(), pa.float64())),
        "lists": [[[1, None], []]], "id": pa.array([some.bytes], pa.uuid()),
        "kind": pa.array(["a"]).dictionary_encode(), "long": pa.array(["b"], pa.large_string())})
    assert records("extract", "t.parquet", "--fields", "map,lists,id,kind,long") == [
        {"map": {"k": 1.5, "n": None}, "lists": [[1, None], []], "id": str(some), "kind": "a",
         "long": "b"}]


def test_options_about_formats_leave_typed_cells_alone():
    at = datetime.datetime(2024, 5, 29, 23, 30, tzinfo=UTC)
    store("t.parquet", {"at": [at, at], "x": [1.234, 20.0], "name": ["a", "b"]})
    assert output("topk", "t.parquet", "--field", "x", "--decimal", "comma") == "20\n1.234\n"
    assert output("traffic", "t.parquet", "--zone", "+02:00", "--time-format",
                  "%d/%m/%Y") == "2024-05-30 01:00\t2\n"
    assert records("topk", "t.parquet", "--field", "x", "--rows", "-k", "1") == [
        {"at": "2024-05-29T23:30:00Z", "x": 20, "name": "b"}]
    assert "t.parquet, row 1: " in failure("topk", "t.parquet", "--field", "name")
    assert re.search("at.*x.*name", failure("count", "t.parquet", "--field", "y"))


def test_documents_and_lists_of_strings():
    store("d.parquet", {"id": [7, 8, 9], "text": ["fig plum", None, "fig"],
                        "parts": [["a b", None, "c"], None, ["a"]]}, row_group_size=2)
    assert same_output("wordcount", "d.parquet") == "fig\t2\nplum\t1\n"
    assert output("wordcount", "d.parquet", "--text-field", "parts") == "a\t2\nb\t1\nc\t1\n"
    assert output("search", "fig", "d.parquet", ranks=2) == "d.parquet:1\t1\nd.parquet:3\t1\n"
    assert output("search", "fig", "d.parquet", "--id-field", "id") == "7\t1\n9\t1\n"
    assert "--text-field" in failure("wordcount", store("e.parquet", {"body": ["fig"]}))


def test_duplicates_are_removed_and_the_rest_keep_their_types():
    texts = [None if n % 50 == 0 else f"text {n % 700}" for n in range(3000)]
    store("d.parquet", {"n": range(3000), "text": texts, "tags": [[n] for n in range(3000)]},
          row_group_size=400)
    kept = pq.read_table("d.parquet").take([n for n in range(3000) if n < 700 or n % 50 == 0])
    for options, ranks in (([], 2), (["--near", 0.8], 3)):
        succeed("dedup", "d.parquet", *options, "-o", "kept.parquet", "--overwrite", ranks=ranks)
        found = pq.read_table("kept.parquet")
        assert found.equals(kept)


def test_edges():
    draw = random.Random(2).randrange
    edges = [(draw(500), draw(500)) for _ in range(5000)]
    expected = output("pagerank", write("e.tsv", table(edges)))
    a, b = zip(*edges)
    assert same_output("pagerank", store("e.parquet", {"dst": b, "w": a, "src": a},
                                         row_group_size=300)) == expected
    assert output("pagerank", store("f.parquet", {"a": a, "b": b, "w": [0.5] * 5000})) == expected
    assert "--source" in failure("pagerank", store("g.parquet", {"n": b, "a": a, "b": b}))
    assert output("pagerank", "g.parquet", "--source", "a", "--target", "b") == expected
    assert "row 2" in failure("pagerank", store("h.parquet", {"a": [1, 2], "b": [2, None]}))
    succeed("graph", "e.tsv", "-o", "graph.parquet", ranks=2)
    assert output("pagerank", "graph.parquet") == expected
    weights = [n % 7 for n in range(5000)]
    weighted = output("pagerank", write("w.tsv", table(zip(a, b, weights))), "--weight", 3)
    for columns in ({"w": weights, "dst": b, "src": a}, {"a": a, "b": b, "w": weights}):
        assert output("pagerank", store("w.parquet", columns), "--weight", "w") == weighted
    store("n.parquet", {"a": [1, 2], "b": [2, 1], "w": [1.5, None]})
    assert "row 2" in failure("pagerank", "n.parquet", "--weight", "w")
    write("p.tsv", table([(a[0], 1), (b[1], 3)]))
    store("p.parquet", {"vertex": [a[0], b[1]], "score": [0.5, 1.5]})
    job = ["pagerank", "e.tsv", "--personalize-from"]
    assert output(*job, "p.parquet") == output(*job, "p.tsv")


def test_a_graph_keeps_its_isolated_vertices():
    job = ["graph", write("e.csv", "source,target\na,b\n"), "--vertices", write("v", "alone\n")]
    succeed(*job, "-o", "g.parquet")
    assert output("graph", "g.parquet") == "a\tb\nalone\nb\n"


def test_duckdbs_files_and_hives_folders():
    duckdb.sql("""COPY (SELECT i % 3 + 2020 AS year, CASE WHEN i % 2 = 0 THEN 'a b/é' END AS place,
                  i, 'v' || i % 5 AS v, (i / 4)::DECIMAL(9, 2) AS price FROM range(9000) t(i))
                  TO 'hive' (FORMAT parquet, PARTITION_BY (year, place))""")
    write("hive/_SUCCESS", "")
    found = records("extract", "hive", "--fields", "i,year,place,v,price", ranks=3)
    assert sorted(found, key=lambda row: row["i"]) == [
        {"i": i, "year": i % 3 + 2020, "place": None if i % 2 else "a b/é", "v": f"v{i % 5}",
         "price": i / 4} for i in range(9000)]


def test_parts_may_order_their_columns_differently():
    store("d/part-0.parquet", {"a": ["x"], "b": [1]})
    store("d/part-1.parquet", {"b": pa.array([], pa.int64()), "a": pa.array([], pa.string())})
    store("d/part-2.parquet", {"b": [2.5], "a": ["y"]})
    succeed("extract", "d", "--fields", "a,b", "-o", "out.parquet", ranks=2)
    assert pq.read_table("out.parquet").to_pydict() == {"a": ["x", "y"], "b": [1.0, 2.5]}


def test_public_files():
    def cells(name, field):
        return [row[field] for row in records("extract", public(f"parquet/{name}.parquet"),
                                              "--fields", field)]

    assert sum(cells("alltypes_plain.snappy", "id")) == 13
    assert cells("alltypes_plain.snappy", "timestamp_col")[0] == "2009-04-01 00:00:00"
    assert sum(cells("fixed_length_decimal", "value")) == 300
    assert cells("int96_from_spark", "a")[:3] == [
        "2024-01-01 20:34:56.123456", "2024-01-01 01:00:00", "9999-12-31 03:00:00"]
    for name, field in (("list_columns", "utf8_list"), ("nested_structs.rust", "roll_num")):
        assert cells(name,
                     field) == pq.read_table(public(f"parquet/{name}.parquet"))[field].to_pylist()


def test_results_have_the_same_typed_values_on_any_ranks():
    draw = random.Random(4).randrange
    write("words.txt", "".join(f"word-{draw(10**9)}-{'x' * draw(40)}\n" for _ in range(120_000)))
    expected = [{"word": word, "count": int(n)}
                for word, n in rows(output("wordcount", "words.txt"))]
    for ranks in RANK_COUNTS:
        job = ("wordcount", "words.txt", "--memory", "32M", "--overwrite")
        succeed(*job, "-o", "one.parquet", ranks=ranks)
        succeed(*job, "-o", "parts/", "--output-format", "parquet", ranks=ranks)
        assert pq.read_table("one.parquet", page_checksum_verification=True).to_pylist() == expected
        parts = sorted(Path("parts").glob("part-*.parquet"))
        assert len(parts) == ranks
        assert [row for part in parts for row in pq.read_table(part).to_pylist()] == expected
    metadata = pq.read_metadata("one.parquet")
    assert metadata.num_row_groups >= 5 and metadata.row_group(4).column(0).compression == "ZSTD"
    assert metadata.schema.to_arrow_schema().types == [pa.string(), pa.int64()]
    # A reader that trusts the statistics passes over the other groups.
    sought = expected[100_000]["word"]
    for name in ("one.parquet", "parts/*.parquet"):
        assert duckdb.sql(f"SELECT count FROM '{name}' WHERE word = '{sought}'").fetchall() == [
            (1, )
        ]
    assert output("compare", "one.parquet", "parts") == output(
        "compare", *[write("counts.tsv", output("wordcount", "words.txt"))] * 2)


def test_other_results():
    succeed("wordcount", write("empty.txt", ""), "-o", "empty.parquet", ranks=2)
    assert pq.read_table("empty.parquet").schema.types == [pa.string(), pa.int64()]
    assert output("count", "empty.parquet", "--field", "word") == ""
    piped = succeed("pagerank", INPUTS / "links.tsv", "--output-format", "parquet").stdout
    assert pq.read_table(pa.BufferReader(piped)).to_pylist() == records(
        "pagerank", INPUTS / "links.tsv")
    succeed("traffic", INPUTS / "access.log", "-o", "traffic.parquet")
    assert [f"{row['time']:%F %H:%M}" for row in pq.read_table("traffic.parquet").to_pylist()] == [
        time for time, _ in rows(output("traffic", INPUTS / "access.log"))]
    assert "--encoding" in failure("wordcount", write("latin.txt", b"caf\xe9"), "-o", "out.parquet")
    assert "compressed within" in failure("wordcount", "empty.txt", "-o", "a.parquet.gz", status=2)


def test_a_row_group_that_cannot_fit_names_a_budget_that_does():
    texts = [f"{i} " + "word " * 200 for i in range(60_000)]
    store("pages.parquet", {"text": texts})
    assert_within(report("wordcount", "pages.parquet", "--memory", "25M", "-o", "out.parquet"), 25)
    store("one_page.parquet", {"text": texts}, use_dictionary=False, data_page_size=1 << 30,
          max_rows_per_page=1 << 30)
    message = failure("wordcount", "one_page.parquet", "--memory", "25M", ranks=2)
    budget = re.search(r"row group 1 .* --memory (\d+M)", message).group(1)
    assert output("wordcount", "one_page.parquet", "--memory", budget) == output(
        "wordcount", "pages.parquet")


def test_long_lists_are_read_a_few_rows_at_a_time():
    store("t.parquet", {"text": [["fig " * 10_000]] * 1500})
    assert_within(report("wordcount", "t.parquet", "--memory", "25M", "-o", "out.tsv"), 25)
    assert Path("out.tsv").read_text() == "fig\t15000000\n"


def test_damaged_compressed_and_encrypted_files():
    whole = Path(store("t.parquet", random_columns(5000), write_page_checksum=True)).read_bytes()
    job = ("extract", "bad.parquet", "--fields", "word,n,user")
    for bad in (b"", whole[:3], whole[:len(whole) // 2], whole[:-9] + whole[-8:],
                whole[:900] + b"\0" * 8 + whole[908:], whole[:-8] + b"\xff\xff\xff\x7fPAR1"):
        write("bad.parquet", bad)
        assert "bad.parquet is damaged" in failure(*job)
    assert "not compressed" in failure("wordcount", write("t.gz", gzip.compress(whole)), ranks=2)
    assert "not compressed" in failure("count", "-", "--field", "n", stdin=whole)

    encryption = pytest.importorskip("pyarrow.parquet.encryption")

    class Keys(encryption.KmsClient):
        def wrap_key(self, key, _):
            return key.hex()

    for plain_footer in (False, True):
        properties = encryption.CryptoFactory(lambda _: Keys()).file_encryption_properties(
            encryption.KmsConnectionConfig(), encryption.EncryptionConfiguration(
                footer_key="f", column_keys={"k": ["word"]}, plaintext_footer=plain_footer))
        store("secret", {"word": ["a"]}, encryption_properties=properties)
        assert "is encrypted" in failure("count", "secret", "--field", "word")


def test_a_job_on_parquet_resumes():
    columns = random_columns(20_000)
    store("t.parquet", columns, row_group_size=4000)
    stops, _ = step_by_step(random.Random(1), "extract", "t.parquet", "--fields", "word,n,user.id",
                            "-o", "out.parquet", "--shard-bytes", 10_000)
    assert stops >= 3
    assert pq.read_table("out.parquet").to_pydict() == {
        "word": columns["word"], "n": columns["n"],
        "user.id": [user and user["id"] for user in columns["user"]]}
