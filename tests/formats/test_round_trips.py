"""Seeded random tables, as other programs write them and as Rankfold does."""

import csv
import io
import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest
from launch import RANK_COUNTS, RANKFOLD, assert_within, output, report, run, succeed, write

NAMES = ["k", "note", "z"]


def random_table(draw, alphabet):
    """The second row has what sets a dialect apart, where the alphabet allows it."""
    def cell():
        return "".join(draw.choices(alphabet, k=draw.randrange(6)))
    table = [[f"k{n}{cell()}x", cell(), cell()] for n in range(draw.randrange(2, 40))]
    table[1][1] = "".join(c for c in 'a "b"\t,\nc' if c in alphabet + "bc")
    return table


def with_csv_module(**dialect):
    def text_of(table):
        text = io.StringIO()
        csv.writer(text, **dialect).writerows([NAMES, *table])
        return text.getvalue()
    return text_of


def with_backslashes(separator):
    return lambda table: "".join(separator.join(
        '"' + re.sub(r'(["\\])', r"\\\1", cell) + '"' for cell in row) + "\n"
        for row in [NAMES, *table])


def records(table):
    return [dict(zip(NAMES, row)) for row in table]


ANY = 'a é",;|\t\n\\#{]'
DIALECTS = {
    "comma": (with_csv_module(quoting=csv.QUOTE_ALL), ANY),
    "semicolon": (with_csv_module(delimiter=";"), 'aé",;|\n\\#'),
    "bar": (with_csv_module(delimiter="|", quoting=csv.QUOTE_ALL, lineterminator="\n"), ANY),
    "quoted tabs": (with_csv_module(delimiter="\t"), 'aé",;|\n\\#'),
    "plain tabs": (lambda table: "".join("\t".join(row) + "\n" for row in [NAMES, *table]),
                   "a,;|#"),
    "backslashes": (with_backslashes(","), ANY),
    "spaces": (with_backslashes(" "), 'a é",;|\\#'),
    "json lines": (lambda table: "".join(json.dumps(one) + "\n" for one in records(table)), ANY),
    "json array": (lambda table: json.dumps(records(table)), ANY),
    "pretty array": (lambda table: json.dumps(records(table), indent=2), ANY),
    "pretty records": (lambda table: "\n".join(json.dumps(one, indent="\t")
                                               for one in records(table)), ANY)}


def read_back(path, names, *options, ranks):
    text = output("extract", path, "--fields", ",".join(names), "--output-format", "jsonl",
                  *options, ranks=ranks)
    return [list(json.loads(line).values()) for line in text.split("\n")[:-1]]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_tables_read_back_at_any_shard_size(dialect):
    text_of, alphabet = DIALECTS[dialect]
    for seed, ranks in enumerate(RANK_COUNTS + (1,) * 6):
        draw = random.Random(seed)
        table = random_table(draw, alphabet)
        sizes = ["--shard-bytes", 1 + draw.randrange(40), "--buffer-bytes", 1 + draw.randrange(99)]
        assert read_back(write("in", text_of(table)), NAMES, *sizes, ranks=ranks) == table, seed


@pytest.mark.parametrize("form", ["csv", "jsonl"])
@pytest.mark.parametrize("ranks", RANK_COUNTS)
def test_outputs_read_back_exactly(form, ranks):
    table = random_table(random.Random(ranks), ANY + "'=+-@1\r\ufeff")
    table = [row[::-1] for row in table]
    write("in", "".join(json.dumps(one) + "\n" for one in records(table)))
    job = ["extract", "in", "--fields", ",".join(NAMES), "-o"]
    succeed(*job, "parts/", "--output-format", form, ranks=ranks)
    assert read_back("parts", NAMES, ranks=6 - ranks) == table
    succeed(*job, f"raw.{form}", "--raw", ranks=ranks)
    with open(f"raw.{form}", newline="" if form == "csv" else "\n") as file:
        assert list(csv.DictReader(file) if form == "csv" else map(json.loads, file)) == (
            records(table))


@pytest.mark.parametrize("form", ["tsv", "csv", "jsonl"])
@pytest.mark.parametrize("ranks", RANK_COUNTS)
def test_a_directory_of_counts_reads_back(form, ranks):
    draw = random.Random(ranks)
    counts = Counter("".join(draw.choices("12a\"#,;'=", k=draw.randrange(1, 5)))
                     for _ in range(900))
    succeed("wordcount", write("in", "x " + " ".join(counts.elements())), "-o", "parts/",
            "--output-format", form, ranks=ranks)
    assert read_back("parts", ["1", "2"], ranks=2) == [
        [word, count if form == "jsonl" else str(count)]
        for word, count in sorted((counts + Counter("x")).items())]


@pytest.mark.parametrize("last, options, message", [
    ("a\tten\n", ["--skip-bad"], "in:600002: "), ("a\tten\n", [], "in:600002: "),
    ("a\t1,234\nb\t2.5\n", [], "read 600,002 records")])
def test_no_rank_reads_much_more_than_its_share(last, options, message):
    write("in", "k\tv\n" + "some-rather-long-name-of-a-thing\t12345\n" * 600000 + last)
    write("counting", '#!/bin/sh\n"$@"; cat /proc/$$/io > io.$$\n')
    Path("counting").chmod(0o755)
    # One shard for each, since a rank that is quicker would rightly claim more.
    shards = ["--shard-bytes", Path("in").stat().st_size // 5 + 1]
    result = run(RANKFOLD, "topk", "in", "--field", "v", *options, *shards, program="./counting",
                 ranks=5)
    assert message in result.stderr.decode()
    read = [int(path.read_text().split()[1]) for path in Path().glob("io.*")]
    assert len(read) == 5 and max(read) < 2.5 * Path("in").stat().st_size / 5


def test_a_json_array_stays_within_the_budget():
    write("in", "[" + ",".join(['{"a":"x","pad":"' + "p" * 200 + '"}'] * 600000) + "]")
    job = ["count", "in", "--field", "a", "--memory", "32M", "-o", "out"]
    assert_within(report(*job, ranks=2), 32)
    assert Path("out").read_text() == "x\t600000\n"
