from collections import Counter
from pathlib import Path

import pytest
from launch import (INPUTS, RANK_COUNTS, failure, output, public, random_words, report, run,
                    same_output, summary, table, write)


@pytest.mark.parametrize("ranks", RANK_COUNTS)
def test_equals_hadoops_parts(ranks):
    parts = [line for n in range(3)
             for line in public(f"wordcount/part-0000{n}").read_text().splitlines(keepends=True)]
    expected = "".join(sorted(parts, key=lambda line: line.split("\t")[0].encode()))
    assert output("wordcount", public("wordcount/pg20417.txt"), ranks=ranks) == expected


def test_top_is_by_count_then_word():
    counts = Counter((INPUTS / "harbour.txt").read_text().split())
    expected = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:12]
    assert same_output("wordcount", INPUTS / "harbour.txt", "--top", 12) == table(expected)


def test_more_ranks_than_words_and_no_final_newline():
    assert output("wordcount", write("in", "fig plum\nfig"), ranks=8) == "fig\t2\nplum\t1\n"


def test_byte_order_in_any_locale():
    write("in", "pear Pear pear _p é Zoo Pear")
    assert output("wordcount", "in", env={"LC_ALL": "en_US.UTF-8"}) == table(
        [("Pear", 2), ("Zoo", 1), ("_p", 1), ("pear", 2), ("é", 1)])


def test_without_combining_every_word_is_shuffled():
    write("in", random_words(5000, 20))
    naive = report("wordcount", "in", "--combine", "none", "-o", "naive", ranks=2)
    combined = report("wordcount", "in", "-o", "combined", ranks=2)
    assert Path("naive").read_text() == Path("combined").read_text()
    assert 5000 <= naive["counters"]["pairs_shuffled"] <= 5020
    assert combined["counters"]["pairs_shuffled"] <= 60
    assert combined["counters"]["pairs_emitted"] == 5000
    assert combined["counters"]["records_read"] == 500
    assert (combined["job"], combined["ranks"], len(combined["per_rank"])) == ("wordcount", 2, 2)


def test_help_version_and_summary_appear_once():
    assert output("--version", ranks=3).count("rankfold") == 1
    assert "wordcount" in output("--help")
    assert output("wordcount", "--help", ranks=2).count("Examples:") == 1
    assert summary("wordcount", write("in", "a"), ranks=3).count("\n") == 1
    assert summary("wordcount", "in", "-q") == ""
    assert run().returncode == 2


@pytest.mark.parametrize("arguments, named", [
    (["nosuchjob"], "nosuchjob"), (["wordcount"], "input"), (["wordcount", "in", "--no"], "--no"),
    (["wordcount", "in", "--top", "-1"], "--top"), (["wordcount", "in", "--memory", "1M"], "least"),
    (["wordcount", "in", "--memory", "lots"], "256M"), (["wordcount", "hdfs://n/x"], "copy"),
    (["wordcount", "in", "--encoding", "klingon"], "--encoding")])
def test_wrong_usage(arguments, named):
    write("in", "a")
    assert named in failure(*arguments, status=2, ranks=2)
