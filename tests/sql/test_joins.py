"""Joins that are too large to broadcast, against plain loops. random_queries.py has the small."""
import random
import statistics
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from launch import assert_within, failure, output, report, rows, same_output, succeed, write
from resuming import content, step_by_step

TABLES = ["--table", "a=a.csv", "--table", "b=b.csv"]
TIGHT = [*TABLES, "-o", "out", "--overwrite", "--memory", "25M"]


def make_table(name, count, key_of, padding=0):
    draw = random.Random(name)
    lines = [(n, key_of(draw), draw.randrange(100)) for n in range(count)]
    write(f"{name}.csv", "id,k,v,note\n" + "".join(
        f"{n},{'' if k is None else k},{v},{'w' * padding}{n % 7}\n" for n, k, v in lines))
    return lines


def mostly_different(draw):
    return None if draw.random() < 0.02 else draw.randrange(300_000)


def by_key(lines):
    groups = defaultdict(list)
    for line in lines:
        if line[1] is not None:
            groups[line[1]].append(line)
    return groups


def pairs_of(kind, left, right):
    """The ids, for a.k = b.k AND a.v <= b.v."""
    partners = by_key(right)
    pairs = []
    for n, k, v in left:
        found = [(n, other) for other, _, w in partners.get(k, []) if v <= w]
        if kind in ("SEMI", "ANTI"):
            pairs += [(n, None)] * (bool(found) == (kind == "SEMI"))
        else:
            pairs += found or [(n, None)] * (kind in ("LEFT", "FULL"))
    met = {other for _, other in pairs}
    return pairs + [(None, n) for n, _, _ in right if n not in met and kind in ("RIGHT", "FULL")]


def written():
    return [tuple(int(cell) if cell else None for cell in line)
            for line in rows(Path("out").read_text())[1:]]


@pytest.mark.parametrize("kind, ranks", zip("INNER LEFT RIGHT FULL SEMI ANTI".split(),
                                            [1, 2, 3, 5, 2, 3]))
def test_both_sides_exceed_the_budget(kind, ranks):
    pairs = pairs_of(kind, *(make_table(name, 250_000, mostly_different) for name in "ab"))
    join = f"FROM a {kind} JOIN b ON a.k = b.k AND a.v <= b.v"
    other = "NULL::INT" if kind in ("SEMI", "ANTI") else "b.id"
    figures = report("sql", f"SELECT a.id, {other} {join}", *TIGHT, ranks=ranks)
    assert written() == pairs
    assert figures["counters"]["bytes_joined"] > 0
    assert_within(figures, 25)
    succeed("sql", f"SELECT count(*), sum(a.id * coalesce({other}, 1)) {join}", *TIGHT, ranks=ranks)
    assert written() == [(len(pairs), sum((n or 0) * (1 if m is None else m) for n, m in pairs))]


def test_a_key_whose_rows_do_not_fit_is_joined_in_steps():
    write("a.csv", "id,k,v\n1,0,-1\n2,0,3\n3,0,119999\n4,0,120000\n5,,1\n")
    make_table("b", 120_000, lambda draw: 0, padding=80)
    condition = "a.k = b.k AND b.id = a.v + 0 * b.v AND length(b.note) > a.id"
    for query, answer in [
            (f"SELECT count(*), sum(b.id) FROM a LEFT JOIN b ON {condition}", [(5, 120002)]),
            (f"SELECT sum(id) FROM a WHERE NOT EXISTS (FROM b WHERE {condition})", [(10,)])]:
        figures = report("sql", query, *TIGHT, ranks=2)
        assert written() == answer and figures["counters"]["bytes_joined"] > 0
    assert "several rows" in failure(
        "sql", "SELECT sum((SELECT b.id FROM b WHERE a.k = b.k AND length(b.note) > a.id AND "
        "b.id IN (a.id, 119000))) FROM a WHERE id = 1", *TIGHT)


@pytest.mark.parametrize("kind", ["INNER", "LEFT"])
def test_a_key_that_is_hot_on_both_sides_is_spread(kind):
    left = make_table("a", 250_000, lambda draw: 7 if draw.random() < 0.3 else draw.getrandbits(18))
    right = make_table("b", 200_000,
                       lambda draw: 7 if draw.random() < 0.0002 else draw.getrandbits(18))
    figures = report("sql", f"SELECT count(*) FROM a {kind} JOIN b USING (k)", *TIGHT, ranks=5)
    counts = Counter(line[1] for line in right)
    assert written() == [(sum(max(counts[k], kind == "LEFT") for _, k, _ in left),)]
    shares = [rank["bytes_joined"] for rank in figures["per_rank"]]
    assert 0 < max(shares) < 1.25 * statistics.mean(shares)


def test_rows_that_are_on_the_rank_of_their_key_are_not_sent_again():
    make_table("a", 250_000, lambda draw: draw.getrandbits(18), padding=60)
    write("b.csv", "k,other\n" + "".join(f"{n},{n}\n" for n in range(1 << 18)))

    def sent(joins):
        query = f"SELECT max(note) FROM a JOIN b USING (k) {joins}"
        return report("sql", query, *TIGHT, ranks=3)["counters"]["bytes_sent"]

    once, by_same_key = sent(""), sent("LEFT JOIN b c ON c.k = a.k")
    assert by_same_key < 1.3 * once < sent("LEFT JOIN b c ON c.k = a.id")


def test_the_keys_of_one_side_filter_the_scan_of_the_other():
    left = make_table("a", 100_000, lambda draw: draw.randrange(50_000))
    write("b.csv", "k,name\n5,w5x\n49999,w49999x\n")
    count = sum(k in (5, 49999) for _, k, _ in left)
    for query in ["SELECT count(*) FROM a, b WHERE a.k = b.k",
                  "SELECT count(*) FROM b, a WHERE 'w' || a.k || 'x' = name",
                  "SELECT sum((SELECT count(*) FROM a WHERE a.k = b.k)) FROM b"]:
        figures = report("sql", query, *TIGHT, ranks=2)
        assert written() == [(count,)]
        scan = next(one for one in figures["operators"] if "among the keys" in one["operator"])
        assert count <= scan["rows"] < 1000


def test_the_planner_finds_and_orders_the_joins():
    make_table("a", 50_000, lambda draw: draw.randrange(1000))
    make_table("b", 1000, lambda draw: draw.randrange(10))
    query = ("SELECT count(*) FROM b x, b y, a WHERE y.id = a.v AND (a.k = x.id AND x.v = 1 OR "
             "x.id = a.k AND x.v = 2 AND a.v > 5)")
    plan = output("sql", query, *TABLES, "--explain").splitlines()
    joins = [line for line in plan if " inner join " in line]
    assert len(joins) == 2 and all(" on " in line and ", about " in line for line in joins)
    scans = [line for line in plan if "scan table" in line]
    # The few rows of x meet a first, and what is left of both is the hash table for y.
    assert [line.split()[2] for line in scans] == ["2:", "3:", "1:"]
    assert all("among the keys" in line for line in scans[:2]) and " where or(" in scans[2]
    assert not any("sort" in line or "number" in line for line in plan)


def test_a_table_of_with_is_computed_once():
    make_table("a", 1000, lambda draw: draw.randrange(10))
    figures = report("sql", "WITH t AS (SELECT k, sum(v) AS s FROM a GROUP BY k) SELECT count(*) "
                     "FROM t, t u WHERE t.s <= u.s AND t.s = (SELECT min(s) FROM t)", *TIGHT)
    assert written() == [(10,)] and figures["counters"]["records_read"] == 1000


@pytest.mark.parametrize("query", [
    "SELECT sum(b.v) FROM a JOIN b USING (k)",
    "SELECT count(*) FROM a LEFT JOIN b ON a.k = b.k AND a.v < b.v + 1",
    "WITH t AS (FROM b WHERE k > 0) SELECT sum(t.v) FROM a, t, t u WHERE a.k = t.k AND a.k = u.k",
    "SELECT sum((SELECT v FROM b WHERE b.k = a.k)) FROM a"])
def test_a_bad_cell_is_named_if_a_joined_row_needs_it(query):
    write("b.csv", "k,v\n1,5\n2,6\n3,oops\n4,7\n")
    write("a.csv", "k,v\n1,1\n2,1\n")
    assert rows(same_output("sql", query, *TABLES))[1] in (["11"], ["2"])
    write("a.csv", "k,v\n1,1\n3,1\n")
    assert "b.csv:4: " in failure("sql", query, *TABLES, "-o", "out", ranks=2)


def test_a_late_word_among_keys_meets_the_same_word():
    write("a.csv", "k\n" + "1\n" * 200_000 + "X\n2.0\n")
    write("b.csv", "k\n" + "3\n" * 150_000 + "X\n2\nY\nNA\n")
    assert same_output("sql", "FROM a JOIN b USING (k)", *TABLES) == "k\nX\n2.0\n"


def test_joins_and_subqueries_resume_on_other_ranks():
    for name in "ab":
        make_table(name, 1500, lambda draw: draw.randrange(900))
    job = ["sql", "WITH t AS (FROM b WHERE v > 9) SELECT a.id, t.id, (SELECT max(v) FROM t u WHERE "
           "u.k = a.v) FROM a RIGHT JOIN t USING (k) "
           "WHERE t.v NOT IN (SELECT k FROM a WHERE v < 9)",
           *TABLES, "--shard-bytes", "8K", "-o"]
    succeed(*job, "whole")
    assert step_by_step(random.Random(1), *job, "stopped")[0] >= 8
    assert content("stopped") == content("whole")


def test_a_pipe_is_joined():
    write("b.csv", "k,name\n1,one\n2,two\n")
    for query in ("FROM '-' JOIN b USING (k)", "FROM '-' x WHERE k IN (SELECT k FROM b)"):
        found = rows(output("sql", query, *TABLES, stdin=b"k\n2\n3\n1\n", ranks=2))
        assert [line[0] for line in found] == ["k", "2", "1"]
