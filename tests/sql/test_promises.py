"""The budget, the share of each rank, resuming, and all inputs and outputs."""
import gzip
import itertools
import json
import os
import pty
import random
import re
import statistics
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from launch import (INPUTS, PROBE, assert_within, command, environment, failure, needs_parquet,
                    output, report, rows, same_output, start, succeed, write)
from resuming import content, killed_on_the_way, step_by_step


def numbers(count, padding=0):
    draw = random.Random(count).randrange
    lines = [(n, draw(3), draw(count // 2), draw(1000)) for n in range(count)]
    write("t.csv", "id,k,x,y,note\n" + "".join(
        f"{n},{k},{x},{y},{'w' * padding}{x}\n" for n, k, x, y in lines))
    return lines


def integers(text):
    return [[int(cell) if cell else None for cell in line] for line in rows(text)[1:]]


def test_frames_that_reach_across_blocks_and_ranks():
    lines = sorted(numbers(40_000), key=lambda line: line[2])
    ys = [line[3] for line in lines]
    sums = [0, *itertools.accumulate(ys)]
    ends = {x: place + 1 for place, (_, _, x, _) in enumerate(lines)}
    until = list(itertools.accumulate((ends.get(x, 0) for x in range(30_000)), max))
    ranks = {x: rank for rank, x in enumerate(ends, 1)}
    later_most = list(itertools.accumulate(ys[::-1], max))[::-1]
    found = integers(same_output(
        "sql", "SELECT id, sum(y) OVER w, sum(y) OVER (w ROWS BETWEEN 19000 PRECEDING AND 9000 "
        "PRECEDING), sum(y) OVER (w RANGE BETWEEN 7000 PRECEDING AND 3 FOLLOWING), "
        "max(y) OVER (w ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING), lead(id, 25000) OVER w, "
        "dense_rank() OVER w, count(*) OVER () FROM 't.csv' WINDOW w AS (ORDER BY x)"))
    assert found == [[
        n, sums[ends[x]], sums[i - 8999] - sums[max(i - 19000, 0)] if i >= 9000 else None,
        sums[until[x + 3]] - sums[until[x - 7001] if x > 7000 else 0], later_most[i],
        lines[i + 25000][0] if i + 25000 < len(lines) else None, ranks[x], len(lines)
    ] for i, (n, _, x, _) in enumerate(lines)]


def test_ties_go_by_the_input():
    lines = numbers(20_000)
    by_k = [[line for line in lines if line[1] == k] for k in range(3)]
    assert integers(same_output(
        "sql", "SELECT first(id), last(id), arg_max(id, y), mode(y), list(id)[9] FROM 't.csv' "
        "GROUP BY k", "--shard-bytes", "20K")) == [[
            own[0][0], own[-1][0], max(own, key=lambda line: line[3])[0],
            statistics.mode(line[3] for line in own), own[8][0]] for own in by_k]
    assert integers(same_output(
        "sql", "SELECT id FROM 't.csv' QUALIFY row_number() OVER (PARTITION BY k ORDER BY y) <= 9",
        "--shard-bytes", "20K")) == [
            [line[0]] for own in by_k for line in sorted(own, key=lambda line: line[3])[:9]]


def assert_spread(figures):
    shares = [rank["bytes_sorted"] for rank in figures["per_rank"]]
    assert max(shares) < 1.5 * statistics.mean(shares)
    assert figures["counters"]["bytes_spilled"] > 0
    assert_within(figures, 25)


def test_what_exceeds_the_budget_spills_and_is_spread():
    lines = numbers(1_500_000)
    tight = ["-o", "out", "--overwrite", "--memory", "25M"]
    assert_spread(report("sql", "SELECT sum(total), max(note) FROM (SELECT note, sum(y) OVER "
                         "(ORDER BY id DESC) AS total FROM 't.csv')", *tight, ranks=3))
    assert int(rows(Path("out").read_text())[1][0]) == sum((n + 1) * y for n, _, _, y in lines)

    assert_spread(report("sql", "SELECT median(x), quantile_disc(x, 0.9), quantile_disc(id, 1), "
                         "count(DISTINCT x), count(DISTINCT note), count(DISTINCT id) FROM 't.csv'",
                         *tight, ranks=3))
    xs = sorted(line[2] for line in lines)
    assert list(map(float, rows(Path("out").read_text())[1])) == [
        statistics.median(xs), xs[1_349_999], 1_499_999, len(set(xs)), len(set(xs)), len(lines)]


def test_remembered_results_belong_to_their_text_and_call():
    draw = random.Random(1).randrange
    texts = [f"{'p' * draw(2) * draw(130)}{draw(50_000)}/x" for _ in range(150_000)]
    write("t.csv", "path,pattern\n" + "".join(
        f"{text},[{n % 3}-5]\n" for n, text in enumerate(texts)))
    found = output("sql", "SELECT regexp_replace(path, '[0-4]', '#'), regexp_replace(path, '[0-4]',"
                   " '#', 'g'), regexp_replace(path, pattern, '') FROM 't.csv'")
    assert rows(found)[1:] == [
        [re.sub("[0-4]", "#", text, count=1), re.sub("[0-4]", "#", text),
         re.sub(f"[{n % 3}-5]", "", text, count=1)] for n, text in enumerate(texts)]


def test_long_results_of_functions_stay_within_the_budget():
    numbers(3000)
    figures = report("sql", "SELECT sum(length(lpad(note, 100000, 'ab'))) FROM 't.csv' WHERE "
                     "rpad(note, 100000, 'b') <> ''", "-o", "out", "--memory", "32M")
    assert integers(Path("out").read_text()) == [[300_000_000]]
    assert_within(figures, 32)
    assert "--memory" in failure("sql", "SELECT list(lpad(note, 1000, 'a')) FROM 't.csv'",
                                 "--memory", "32M", "-o", "list")


RESUMED = {
    "windows": "SELECT id, rank() OVER (PARTITION BY k ORDER BY y), lag(note) OVER (ORDER BY y), "
               "random(1) FROM t",
    "aggregates": "SELECT y % 7, first(note), mode(k), count(DISTINCT x), median(x), list(k)[3] "
                  "FROM t GROUP BY ROLLUP (1)",
    "sets": "(SELECT x FROM t WHERE y = 1 LIMIT 2) UNION SELECT y FROM t "
            "ORDER BY 1 LIMIT 50 OFFSET 1"}


@pytest.mark.parametrize("name", RESUMED)
def test_a_query_resumes_on_other_ranks(name):
    numbers(2500)
    table = "t.csv" if name != "aggregates" else write("t.gz",
                                                       gzip.compress(Path("t.csv").read_bytes()))
    job = ["sql", RESUMED[name], "--table", f"t={table}", "--shard-bytes", "8K", "-o"]
    succeed(*job, "whole")
    assert step_by_step(random.Random(name), *job, "stopped")[0] >= 3
    assert content("stopped") == content("whole")
    if name == "windows":
        killed_on_the_way(random.Random(name), *job, "killed")
        assert content("killed") == content("whole")


def test_a_limit_reads_only_the_start():
    numbers(30_000)
    with open("t.csv", "ab") as file:
        file.truncate(100 << 30)
    assert integers(same_output("sql", "SELECT id FROM 't.csv' WHERE id % 9000 = 1 LIMIT 3")) == [
        [1], [9001], [18001]]
    counters = report("sql", "FROM 't.csv' LIMIT 5", "-o", "out", ranks=2)["counters"]
    assert counters["records_read"] == 5 and counters["bytes_read"] < 8 << 20


def test_a_limit_needs_no_later_row():
    write("t.csv", "a\n" + "1\n" * 9 + "x\n")
    assert same_output("sql", "SELECT a + 1 AS b FROM 't.csv' LIMIT 9") == "b\n" + "2\n" * 9
    assert "t.csv:11: " in failure("sql", "SELECT a + 1 FROM 't.csv' LIMIT 10", "-o", "out")
    write("t.csv", "a\n" + "1\n" * 1_200_000 + "2.5\n3\n")
    assert output("sql", "SELECT a // 2 AS b FROM 't.csv' WHERE a > 1 LIMIT 1",
                  ranks=2) == "b\n1.25\n"
    with subprocess.Popen(["yes", "1,2"], stdout=subprocess.PIPE) as endless:
        job = start("sql", "SELECT \"2\" AS b FROM '-' LIMIT 2", stdin=endless.stdout,
                    stdout=subprocess.PIPE)
        assert job.communicate(timeout=60)[0] == b"b\n2\n2\n"
        endless.kill()


@pytest.mark.parametrize("late, query, answer", [
    ("2.5", "SELECT a // 2 FROM 't.csv' WHERE id < 2", ["0.5", "0.5"]),
    ("1.0", "SELECT count(*) FROM 't.csv' GROUP BY a", ["150001"]),
    ("X", "SELECT DISTINCT count(*) OVER (PARTITION BY a) FROM 't.csv'", ["150000", "1"])])
def test_a_late_cell_changes_the_type_of_all(late, query, answer):
    write("t.csv", "id,a\n" + "".join(f"{n},1\n" for n in range(150_000)) + f"150000,{late}\n")
    assert output("sql", query, ranks=3).split("\n")[1:-1] == answer


def test_a_column_whose_first_value_comes_late_is_not_taken_for_empty():
    write("t.csv", "id,a\n" + "".join(f"{n},\n" for n in range(150_000)) + "150000,7\n")
    for query in ("SELECT sum(a) + max(a + 1) FROM 't.csv'",
                  "SELECT a + 8 FROM 't.csv' WHERE a * 2 > 1 LIMIT 1"):
        assert integers(output("sql", query, ranks=3)) == [[15]]


def test_a_name_in_the_query_shows_that_a_doubtful_row_is_a_header():
    write("t.csv", "path,pattern\n12/x,[1-5]\npp33/x,[2-5]\n")
    assert output("sql", "FROM 't.csv' WHERE path > 'a'") == "path\tpattern\npp33/x\t[2-5]\n"
    for query in ("FROM 't.csv'", "SELECT count(*) FROM 't.csv'", "SELECT column1 FROM 't.csv'"):
        assert "--header" in failure("sql", query)


def test_parameters_are_values():
    write("t.csv", "name,n\nann,1\nx' OR '1'='1,2\nbob,3\n")
    write("q.sql", "SELECT n * $factor AS n FROM $path\n"
                   "WHERE name = $who OR n >= $least LIMIT $most")
    job = ["sql", "-f", "q.sql", *"--param path=t.csv --param factor=1.5 --param least=3".split()]
    assert output(*job, "--param", "who=x' OR '1'='1", "--param", "most=5") == "n\n3\n4.5\n"
    assert "line 2: " in failure(*job, "--param", "who=", "--param", "most=1; --", status=2)


def test_limits_of_size():
    for query, limit in [("SELECT " + "abs(" * 201 + "1" + ")" * 201, "200 deep"),
                         ("SELECT 1" + " + 1" * 500, "500 operations"),
                         ("FROM (" * 101 + "SELECT 1" + ")" * 101, "100 deep"),
                         ("SELECT 1" + " " * (1 << 20), "1 MiB"),
                         ("SELECT 1 AS a0" + "".join(
                             f", a{n} + a{n} AS a{n + 1}" for n in range(60))
                          .replace("a0 + a0", "random(1)"), "50,000 parts"),
                         ("WITH t0 AS (SELECT 1)" + "".join(
                             f", t{n + 1} AS (FROM t{n} UNION FROM t{n})" for n in range(40))
                          + " FROM t40", "2,000 SELECTs")]:
        assert limit in failure("sql", "-f", write("q.sql", query), status=2)
    write("t.csv", "a\n7\n")
    many = ", ".join(map(str, range(50_000)))
    deep = f"SELECT {'abs(' * 199}a{')' * 199}{' + 1' * 290} AS b FROM 't.csv' WHERE a IN ({many})"
    assert output("sql", "-f", write("q.sql", deep)) == "b\n297\n"


def test_the_plan_and_the_report():
    numbers(100)
    query = ("SELECT k, x FROM (SELECT *, y + 1 AS z FROM 't.csv') WHERE y > 500 "
             "QUALIFY row_number() OVER (PARTITION BY k ORDER BY x) <= 2 ORDER BY x LIMIT 4")
    plan = output("sql", query, "--explain", "-o", "out.parquet").splitlines()
    assert not Path("out.parquet").exists()
    assert "top 4 [exchange" in plan[0] and any("top 2 by" in line for line in plan)
    assert " where >(parse(y#" in plan[-1] and "note" not in plan[-1]
    operators = report("sql", query, "-o", "out", ranks=3)["operators"]
    assert [one["rows"] for one in operators][:3] == [4, 6, 6]
    assert operators[-1]["operator"].startswith("scan") and operators[-1]["seconds"] > 0


def test_inputs_and_outputs():
    write("logs/day=2024-05-01/a.csv.gz", gzip.compress(b"n,s\n1,=x\n2,\n"))
    write("logs/day=2024-05-02/b.csv", 'n,s\n3,"a,b"\n')
    query = ("SELECT day + n AS later, s || '' AS s, n > 1 AS big, right(filename, 5) AS file "
             "FROM 'logs/'")
    succeed("sql", query, "-o", "out.csv", ranks=2)
    assert Path("out.csv").read_text() == ("later,s,big,file\n2024-05-02,'=x,false,sv.gz\n"
                                           '2024-05-03,,true,sv.gz\n2024-05-05,"a,b",true,b.csv\n')
    succeed("sql", query, "-o", "parts/", "--partition-by", "big", "--output-format", "jsonl")
    assert output("sql", "SELECT big, count(s) AS n FROM 'parts/' GROUP BY big") == (
        "big\tn\nfalse\t1\ntrue\t1\n")
    assert output("sql", "SELECT max(a) AS a FROM '-' UNION ALL SELECT min(a) FROM '-'",
                  stdin=b"a\n2\n10\n", ranks=2) == "a\n10\n2\n"
    assert output("sql", "SELECT count(*) AS n, max(a) AS a FROM '-'") == "n\ta\n0\t\n"
    assert output("sql", "SELECT hour(time) AS h FROM log LIMIT 1", "--zone", "Asia/Tokyo",
                  "--table", f"log={INPUTS}/access.log") == "h\n23\n"
    write("bad.csv", "a\n1\nx\n3\n4\n")
    assert output("sql", "SELECT a * 2 AS b FROM 'bad.csv'", "--skip-bad") == "b\n2\n6\n8\n"


@needs_parquet
def test_results_keep_their_types_in_parquet():
    import pyarrow.parquet as pq
    write("t.csv", "k,n,price,at\na,1,1.50,2024-05-01T10:00:00Z\na,2,0.125,2024-05-02T10:00:00Z\n")
    succeed("sql", "SELECT k, sum(n) AS n, sum(n * price) AS total, avg(n) AS mean, list(price) AS "
            "prices, min(\"at\") AS first, max(\"at\")::DATE AS day, max(\"at\") - min(\"at\") AS "
            "span, count(*) > 1 AS many, sum(n::INT) AS ints FROM 't.csv' GROUP BY k",
            "-o", "out.parquet", ranks=2)
    assert [str(field.type) for field in pq.read_schema("out.parquet")] == [
        "string", "int64", "decimal128(18, 3)", "double", "list<element: double>",
        "timestamp[us, tz=UTC]", "date32[day]", "duration[us]", "bool", "int64"]
    assert rows(output("sql", "SELECT total * n, unnest(prices), span FROM 'out.parquet' LIMIT 1"))[
        1:] == [["5.250", "1.5", "1-00:00:00"]]


@needs_parquet
def test_a_limit_reads_only_the_start_of_parquet():
    import pyarrow as pa
    import pyarrow.parquet as pq
    pq.write_table(pa.table({"n": range(3_000_000)}), "t.parquet", row_group_size=50_000)
    figures = report("sql", "SELECT n + 1 FROM 't.parquet' WHERE n % 2 = 1 LIMIT 3", "-o", "out",
                     ranks=2)
    assert integers(Path("out").read_text()) == [[2], [4], [6]]
    assert figures["operators"][-1]["rows"] < 50_000


def test_a_terminal_gets_an_aligned_table():
    write("t.csv", "name,n\nÅsa,1000\nb\x1b[2J,\nc,-1.5\n")
    ours, theirs = pty.openpty()
    subprocess.run(command("sql", "FROM 't.csv'", "-q", "-n", 2), stdout=theirs, check=True,
                   env=environment())
    assert os.read(ours, 1000).decode().splitlines() == [
        "name      n", "-----  ----", "Åsa    1000", "b?[2J", "c      -1.5"]


def test_a_query_in_a_job_of_ones_own():
    lines = numbers(500)
    totals = defaultdict(Counter)
    for _, k, _, y in lines:
        totals[k].update(rows=1, y=y)
    printed = output("query", "t.csv", "--output-format", "jsonl", program=PROBE,
                     ranks=2).splitlines()
    assert list(map(json.loads, printed)) == [
        {"k": k, "n": own["rows"], "y": 2 * own["y"], "even": own["rows"] % 2 == 0}
        for k, own in sorted(totals.items()) if k > 0]


def test_a_condition_has_the_same_expressions():
    write("t.csv", "case,end,interval,A::id,path\n1,5,2,7,/a/b\n2,9,4,8,/c\n")
    for condition in ["case = 2", "end - case > 4 and interval > 2", "A::id::double / 2 = 4",
                      "case when case = 1 then false else end > 1 end", "$2 % 5 = 4",
                      "split_part(path, '/', 2) = 'c' and upper(path) ~ 'C'", "-case < -1"]:
        assert output("filter", "t.csv", "--where", condition, "--fields", "path") == "path\n/c\n"
