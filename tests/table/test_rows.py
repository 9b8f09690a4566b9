"""filter, sort, distinct and sample, which pass rows on."""

import gzip
import json
import random
import sqlite3
from collections import Counter

import pytest
from launch import (INPUTS, failure, needs_parquet, output, report, same_output, succeed, table,
                    write)
from tables import MISSING, NAMES, as_csv, csv_text, on_all_ranks, order_of, random_rows, store


def random_condition(draw, depth=0):
    if depth < 3 and draw.random() < 0.6:
        first, second = random_condition(draw, depth + 1), random_condition(draw, depth + 1)
        return draw.choice([f"{first} and {second}", f"({first} OR {second})", f"not ({first})",
                            f"{first} or not {second}"])
    sign = draw.choice(["=", "!=", "<>", "<", "<=", ">", ">="])
    return draw.choice([
        f"amount {sign} {draw.randrange(-10, 90) / 2}", f"{draw.randrange(40)} {sign} n",
        f"kind {sign} 'b'", f"n {sign} amount", "n in (1, 2, 30)", "kind not in ('a', 'c')",
        "note like 'a_b'", "note not like '%i%'", "kind is null", '"note" is not null',
        "n between 5 and 20", "note = 'é ü'"])


def test_conditions_agree_with_sqlite():
    lines = random_rows(300, 1)
    store("t.csv", lines)
    database = sqlite3.connect(":memory:")
    database.executescript("PRAGMA case_sensitive_like = ON; CREATE TABLE t "
                           "(id INT, kind TEXT, note TEXT, amount REAL, n INT, mixed TEXT)")
    database.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?)", [[
        None if cell == "" or (i == 3 and cell in MISSING) else cell for i, cell in enumerate(line)
    ] for line in lines])
    draw = random.Random(2)
    for trial in range(30):
        condition = random_condition(draw)
        expected = [lines[i] for i, in database.execute(f"SELECT id FROM t WHERE {condition}")]
        run = on_all_ranks if trial == 0 else as_csv
        assert run("filter", "t.csv", "--where", condition) == [NAMES, *expected], condition


def test_expressions_times_and_numbered_fields():
    def hosts(condition):
        return output("count", INPUTS / "access.log", "--field", "host", "--where", condition)

    assert hosts("path ~ '^/(fer+y|login)'") == "192.0.2.7\t1\n192.0.2.8\t1\n"
    assert hosts("time >= timestamp '2006-05-29 15:00' and time < date '2006-05-30'") == (
        "192.0.2.9\t1\n")
    assert hosts("time:hour = '2006-05-29 14:00' and $6 = 302") == "192.0.2.7\t1\n"
    write("t.csv", "a,b\n" + "x" * 5000 + ",1\n")
    assert output("filter", "t.csv", "--where", "a ~ '(x+x+)+y'") == "a,b\n"
    assert "t.csv:2: " in failure("extract", "t.csv", "--fields", "b", "--where", "a > 1")
    assert '"a", "b"' in failure("topk", "t.csv", "--field", "b", "--where", "c > 1")


@pytest.mark.parametrize("condition", [
    "a >^", "a = 1 ^b = 2", "é = ^'x", "(a = 1^", "a ^5", "a ~ ^'('", "a > date ^'soon'",
    "a > ^2024-05-29", "a = ^null", "^1 = 2", "a in (1, ^)", "a is ^1", "(" * 200 + "^(a = 1"])
def test_a_mistake_in_a_condition_is_shown_at_its_place(condition):
    text = condition.replace("^", "")
    message = failure("filter", "absent.csv", "--where", text, status=2)
    assert f"\n  {text}\n  {' ' * condition.index('^')}^" in message


def descending(lines, column):
    """Words follow the numbers in both directions."""
    largest_first = sorted(lines, key=lambda line: order_of(line[column]), reverse=True)
    return sorted(largest_first, key=lambda line: order_of(line[column])[0])


@pytest.mark.parametrize("name", ("t.csv", "t.jsonl"))
def test_sort(name):
    lines = random_rows(600, 3)
    store(name, lines)
    assert on_all_ranks("sort", name, "--by", "mixed")[1:] == sorted(
        lines, key=lambda line: order_of(line[5]))
    by_two = sorted(descending(lines, 5), key=lambda line: order_of(line[1]))
    assert on_all_ranks("sort", name, "--by", "kind,mixed:desc") == [NAMES, *by_two]
    assert on_all_ranks("sort", name, "--by", "n:desc", "--top", 25)[1:] == descending(lines,
                                                                                       4)[:25]


def test_distinct():
    lines = [line[1:3] + line[4:5] for line in random_rows(900, 4)]
    store("t.csv", lines, ["a", "b", "c"])
    assert on_all_ranks("distinct", "t.csv")[1:] == list(map(list, dict.fromkeys(map(tuple,
                                                                                     lines))))
    firsts = {}
    for line in lines:
        firsts.setdefault((line[1], line[0]), line)
    assert on_all_ranks("distinct", "t.csv", "--by", "b,a")[1:] == list(firsts.values())


def test_samples_are_uniform_and_depend_on_the_rows_alone():
    text = "n,square\n" + "".join(f"{i},{i * i}\n" for i in range(20_000))
    write("t.csv", text)
    drawn = [int(n) for n, _ in on_all_ranks("sample", "t.csv", "--size", 2000)[1:]]
    assert drawn == sorted(set(drawn)) and len(drawn) == 2000
    assert all(150 < count < 250 for count in Counter(n // 2000 for n in drawn).values())
    part = same_output("sample", "t.csv", "--fraction", 0.1, "--seed", 5)
    assert 1850 < part.count("\n") < 2150 and part != output("sample", "t.csv", "--fraction", 0.1)
    write("t.gz", gzip.compress(text.encode()))
    for name in ("t.gz", "-"):
        assert output("sample", name, "-n", 3, "--fraction", 0.1, "--seed", 5,
                      stdin=text.encode()) == part
    assert output("sample", "t.csv", "--size", 10**12) == text
    assert "either" in failure("sample", "t.csv", status=2)


def test_cells_keep_their_bytes():
    head = "id;\"a name\";x\r\n"
    first, second = '007; "=1+1" ;\'@x\r\n', '2;"a;""b""";1,50\r\n'
    write("t.csv", head + first + second)
    assert output("sort", "t.csv", "--by", "id") == head + second + first
    assert output("filter", "t.csv", "--fields", "x,2") == (
        'x;a name\r\n\'@x; "=1+1" \r\n1,50;"a;""b"""\r\n')
    write("t.tsv", "a\tb\n=1\t007\n")
    assert output("filter", "t.tsv", "--output-format", "csv") == "a,b\n'=1,007\n"
    assert output("filter", "t.tsv", "--output-format", "jsonl") == '{"a":"=1","b":"007"}\n'


def test_json_keeps_its_records_and_gives_all_its_members_as_columns():
    first, second = '{"n": 1.50, "u": {"name": "\\u00e9"}}', '{"late": [1, 2], "n": 1e0}'
    write("t.jsonl", (first + "\n") * 20_000 + second + "\n")
    assert output("distinct", "t.jsonl", ranks=2) == f"{first}\n{second}\n"
    assert output("sort", "t.jsonl", "--by", "n", "--top", 2, "--output-format", "csv",
                  ranks=3) == ('n,u,late\r\n1,,"[1,2]"\r\n1.5,"{""name"":""é""}",\r\n')
    assert output("filter", "t.jsonl", "--fields", "u.name,n").startswith(
        '{"u.name":"\\u00e9","n":1.50}\n')
    counters = report("filter", write("bad.jsonl", '{"n": 1}\n{"n": "x"}\n{\n'), "--where", "n > 0",
                      "--output-format", "csv", "--skip-bad")["counters"]
    assert (counters["records_read"], counters["bad_records"]) == (1, 2)
    succeed("filter", "-", "-o", "out.csv", stdin=open("t.jsonl", "rb").read())
    assert open("out.csv", newline="").read() == output("filter", "t.jsonl",
                                                        "--output-format", "csv")
    write("pretty.json", json.dumps([{"a": [1], "b": "x y"}, {"a": 0}], indent=2))
    assert output("filter", "pretty.json") == '{"a": [1],"b": "x y"}\n{"a": 0}\n'


def test_a_log_keeps_its_lines_until_columns_are_chosen():
    lines = (INPUTS / "access.log").read_text().splitlines(True)
    job = ("filter", INPUTS / "access.log", "--where", "status > 300")
    assert output(*job, ranks=2) == lines[1] + lines[2]
    assert output(*job, "--fields", "path,status") == "path,status\r\n/ferry,304\r\n/login,302\r\n"


def test_files_are_one_table_if_they_have_the_same_columns():
    write("a.csv", "k,x\na,1\n")
    write("b.csv", 'X;k\n"2";"b,c"\n')
    write("c.csv", "k,y\nd,3\n")
    write("empty.csv", "")
    assert same_output("filter", "empty.csv", "a.csv", "b.csv") == 'k,x\na,1\n"b,c",2\n'
    assert "not one table" in failure("sort", "a.csv", "c.csv", "--by", "k", ranks=2)
    assert output("filter", "a.csv", "c.csv", "--fields", "k") == "k\na\nd\n"
    assert output("group", "a.csv", "c.csv", "--by", "k") == "k\tcount\na\t1\nd\t1\n"
    assert output("sort", "empty.csv", "--by", "k") == ""
    assert output("sort", write("bare", "b\t1\t9\na\t2\n"), "--by", 1) == "a\t2\nb\t1\t9\n"


def test_a_pipe_is_sorted_under_its_header():
    lines = random_rows(9000, 5)
    piped = csv_text([NAMES, *lines]).encode()
    assert as_csv("sort", "-n", 3, "-", "--by", "id:desc", stdin=piped) == [NAMES, *lines[::-1]]


@needs_parquet
def test_parquet_keeps_its_types():
    import pyarrow as pa
    import pyarrow.parquet as pq

    given = pa.table(
        {"k": [2, 1, None, 1], "s": ["=a", "", None, "7"], "x": [0.5, 0.25, None, 1.0]})
    pq.write_table(given, "t.parquet", row_group_size=2)
    succeed("sort", "t.parquet", "--by", "k", "-o", "sorted", ranks=2)
    assert pq.read_table("sorted").equals(given.take([1, 3, 0, 2]))
    assert output("filter", "t.parquet", "--where", "x = 0.5") == "k,s,x\r\n2,'=a,0.5\r\n"
    succeed("group", "t.parquet", "--by", "k", "--sum", "x", "--count", "-o", "groups.parquet",
            ranks=2)
    assert pq.read_table("groups.parquet").equals(
        pa.table({"k": [1, 2, None], "sum_x": [1.25, 0.5, None], "count": [2, 1, 1]}))
    write("names.tsv", table([("k", "name"), (1, "one")]))
    succeed("join", "t.parquet", "names.tsv", "--on", "k", "--kind", "left", "-o", "joined.parquet")
    assert pq.read_table("joined.parquet").equals(
        given.append_column("name", [[None, "one", None, "one"]]))
