import gzip
import resource
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from launch import (MIB, PROBE, assert_within, failure, output, random_words, report, start,
                    table, write)

pytestmark = pytest.mark.launched


def test_many_keys_spill_to_the_same_bytes():
    text = random_words(4000000, 10**7)
    expected = table(sorted(Counter(text.split()).items()))
    write("in", text)
    for ranks in (1, 2):
        figures = report("wordcount", "in", "-o", ranks, "--memory", "32M", ranks=ranks)
        assert Path(str(ranks)).read_text() == expected
        assert figures["counters"]["bytes_spilled"] > 0
        assert_within(figures, 32)


def test_scratch_space_follows_the_different_keys_and_not_the_input():
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100 * MIB, 100 * MIB))

    words = sorted(f"w{n}" for n in range(300000))
    write("in", (" ".join(words) + "\n") * 80)
    job = start("wordcount", "in", "-o", "out", "--memory", "32M", preexec_fn=limit_files)
    assert job.wait() == 0, job.stderr.read()
    assert Path("out").read_text() == table((word, 80) for word in words)


def test_the_smallest_budget():
    write("in", " ".join(f"k{n}" for n in range(1000) for _ in range(3)))
    expected = table(sorted((f"k{n}", 3) for n in range(1000)))
    assert output("wordcount", "in", "--memory", "25M", ranks=5) == expected


@pytest.mark.parametrize("line_bytes, budget", [(100, 32), (15 * MIB, 256)])
def test_held_results_and_one_key_past_the_budget(line_bytes, budget):
    count = (130 + budget) * MIB // line_bytes
    write("in", b"".join(b"%0*d\n" % (line_bytes - 1, n * 7919 % count) for n in range(count)))
    figures = report("crowd", "in", "-o", "out", "--memory", f"{budget}M", program=PROBE, ranks=2)
    assert Path("out").read_text() == f"{count}\n{count}\n0\t{count * line_bytes}\n"
    assert_within(figures, budget)


def test_a_corpus_on_one_line():
    write("in", b"fig plum " * 25_000_000)
    assert_within(report("wordcount", "in", "-o", "out", "--memory", "32M", ranks=2), 32)
    assert Path("out").read_text() == "fig\t25000000\nplum\t25000000\n"


def test_a_record_past_the_limit_is_refused_at_once():
    write("in.gz", gzip.compress(b"a\nb\n") + gzip.compress(b"x" * 50 * MIB) * 400)
    message = failure("wordcount", "in.gz", "--memory", "32M")
    assert "in.gz:3: a record at byte 4 is longer than the limit of 2.0 MiB" in message


ROWS = {"cells": lambda count: "a,b\n1,2\n1," + "," * count + "\n",
        "quoted cells": lambda count: "a,b\n1,2\n1" + ',""""' * count + "\n",
        "JSON values": lambda count: '{"a":1}\n\n{"a":1,"b":[' + "0," * count + "0]}\n"}


@pytest.mark.parametrize("kind", ROWS)
def test_a_record_of_very_many_values(kind):
    job = ["count", "in", "--field", "a", "--memory", "256M", "--skip-bad"]
    write("in", ROWS[kind](2_000_000))
    assert_within(report(*job), 256)
    write("in", ROWS[kind](3_000_000))
    assert f"in:3: a record has more than 2,097,152 {kind.split('quoted ')[-1]}" in failure(*job)


def test_json_nested_to_the_limit():
    def nested(levels):
        return write("in", '{"a":1,"b":' + "[" * (levels - 1) + "0" + "]" * (levels - 1) + "}\n")

    assert output("count", nested(1023), "--field", "a") == "1\t1\n"
    assert "in:1: JSON is nested deeper than" in failure("count", nested(1024), "--field", "a")


def test_a_zip_of_very_many_members():
    with zipfile.ZipFile("in.zip", "w") as archive:
        for number in range(140000):
            archive.writestr(str(number), "fig")
    assert "more than 131,072 members" in failure("wordcount", "in.zip", "--memory", "32M")
    assert_within(report("wordcount", "in.zip", "--memory", "48M", "-o", "out"), 48)
    assert Path("out").read_text() == "fig\t140000\n"


def test_very_many_streaming_counters():
    def job(count):
        write("in", "".join(f"reporter:counter:g,{number},1\n" for number in range(count)))
        return ["streaming", "-input", "in", "-output", count, "-mapper", "sh -c 'cat >&2'", "-D",
                "mapred.map.tasks=4"]

    assert sum(name.startswith("g.") for name in report(*job(10000))["counters"]) == 10000
    for ranks in (1, 3):
        assert "counters than the limit of 10,000" in failure(*job(10001), ranks=ranks)
