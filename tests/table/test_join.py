import hashlib
import random
from collections import defaultdict
from pathlib import Path

import pytest
from launch import INPUTS, assert_within, failure, output, report, write
from tables import NAMES, as_csv, on_all_ranks, random_rows, store

KINDS = ("inner", "left", "outer", "semi", "anti")


def reference(left, right, kind, keys):
    """`keys` are the same columns on both sides."""
    def key_of(line):
        return tuple(line[i] for i in keys) if all(line[i] for i in keys) else None

    def rest_of(line):
        return [cell for i, cell in enumerate(line) if i not in keys]

    partners = defaultdict(list)
    for line in right:
        partners[key_of(line)].append(rest_of(line))
    partners[None] = []
    if kind in ("semi", "anti"):
        return [line for line in left if bool(partners[key_of(line)]) == (kind == "semi")]
    blank = [] if kind == "inner" else [[""] * len(rest_of(right[0]))]
    lines = [line + partner for line in left for partner in partners[key_of(line)] or blank]
    matched = set(map(key_of, left)) - {None}
    return lines + [[cell * (i in keys) for i, cell in enumerate(line)] + rest_of(line)
                    for line in right if kind == "outer" and key_of(line) not in matched]


@pytest.mark.parametrize("kind", KINDS)
def test_against_nested_loops(kind):
    left, right = random_rows(300, 1), random_rows(250, 2)
    job = ("--on", "note,n", "--kind", kind)
    header, *found = on_all_ranks("join", store("a.csv", left), store("b.jsonl", right), *job)
    assert found == reference(left, right, kind, (2, 4))
    assert header == NAMES + ["id_2", "kind_2", "amount_2", "mixed_2"] * (kind in KINDS[:3])
    assert as_csv("join", store("few.jsonl", left[:12]), "b.jsonl", *job, ranks=3)[1:] == reference(
        left[:12], right, kind, (2, 4))


@pytest.mark.parametrize("kind, ranks", zip(KINDS, (5, 3, 2, 1, 3)))
def test_sides_that_do_not_fit_are_partitioned_to_the_same_result(kind, ranks):
    draw = random.Random(3)
    left, right = ([[draw.choice(["", *[str(draw.randrange(150_000))] * 20]), f"{side}{i:030}"]
                    for i in range(130_000)] for side in "ab")
    figures = report("join", store("a.csv", left, ["k", "a"]), store("b.csv", right, ["k", "b"]),
                     "--on", "k", "--kind", kind, "--memory", "25M", "-o", "out.csv", ranks=ranks)
    assert Path("out.csv").read_text().splitlines()[1:] == list(
        map(",".join, reference(left, right, kind, (0,))))
    assert figures["counters"].get("bytes_joined", 0) > 0 or kind in ("semi", "anti")
    assert_within(figures, 25)


@pytest.mark.parametrize("cold_keys", (0, 300_000))
def test_one_hot_key_on_both_sides(cold_keys):
    write("a.csv", "k,a\n" + "".join(f"hot,{i}\n" for i in range(1500))
          + "".join(f"a{i},x\n" for i in range(cold_keys)))
    write("b.csv", "k,b\n" + "".join(f"hot,{i}\n" for i in range(2000))
          + "".join(f"b{i},x\n" for i in range(cold_keys)))
    assert_within(report("join", "a.csv", "b.csv", "--on", "k", "--memory", "25M", "-o", "out.csv",
                         ranks=3), 25)
    expected = "k,a,b\n" + "".join(f"hot,{a},{b}\n" for a in range(1500) for b in range(2000))
    assert hashlib.md5(Path("out.csv").read_bytes()).digest() == hashlib.md5(
        expected.encode()).digest()


def test_a_small_side_is_not_partitioned():
    write("large.csv", "k,a\n" + "".join(f"{i},{'x' * 30}\n" for i in range(300_000)))
    write("small.csv", "k,b\n7,y\n")
    for sides in (("large.csv", "small.csv"), ("small.csv", "large.csv")):
        figures = report("join", *sides, "--on", "k", "--memory", "25M", ranks=2)
        assert figures["counters"].get("bytes_joined", 0) == 0
        assert figures["counters"]["lines_written"] == 2


def test_cells_keep_their_bytes_and_a_condition_sees_both_sides():
    write("a.csv", 'src,"note"\n007,=x\n7,"y"\n')
    write("b.csv", 'name,id,note\n"Alby",007,\'@z\n')
    job = ("join", "a.csv", "b.csv", "--on", "src=id", "--kind", "left")
    head, matched = "src,note,name,note_2\n", '007,=x,"Alby",\'@z\n'
    assert output(*job) == head + matched + '7,"y",,\n'
    assert output(*job, "--where", "name like 'A%' and src = 7", ranks=2) == head + matched
    assert '"name", "id", "note"' in failure("join", "a.csv", "b.csv", "--on", "src")
    assert output("join", write("none", ""), "a.csv", "--on", "src") == "src,note\n"
    for sides, kind in ((("none", "a.csv"), "outer"), (("a.csv", "none"), "left")):
        assert "none, is empty" in failure("join", *sides, "--on", "src", "--kind", kind)
    assert "two tables" in failure("join", "a.csv", "--on", "src", status=2)


def test_other_formats():
    write("hosts.tsv", "host\towner\n192.0.2.8\t=Mei\n")
    log = INPUTS / "access.log"
    assert as_csv("join", log, "hosts.tsv", "--on", "host")[1][-2:] == ["/ferry", "'=Mei"]
    assert output("join", log, "hosts.tsv", "--on", "host", "--kind", "semi") == (
        log.read_text().splitlines(True)[1])
    write("a.jsonl", '{"host": "192.0.2.8", "n": 1.50}\n{"host": "other"}\n')
    assert output("join", "a.jsonl", "hosts.tsv", "--on", "host", "--kind", "left") == (
        '{"host":"192.0.2.8","n":1.50,"owner":"=Mei"}\n{"host":"other","n":null,"owner":null}\n')
