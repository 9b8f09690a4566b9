"""Queries as data. In the files of answers, each query ends in a line `----`, and its TSV follows.

DuckDB gives the same rows for those in shared.sql. own.sql has what only Rankfold does or promises.
"""
import json
import os
from pathlib import Path

import pytest

from launch import INPUTS, ROOT, failure, output, same_output, succeed
from oracle import connect, first_difference, rows_in

CASES = Path(__file__).parent / "cases"


def answers_in(name):
    blocks = (CASES / name).read_text().split("\n====\n")
    return [pytest.param(*block.split("\n----\n"), id=f"{name} {number}")
            for number, block in enumerate(blocks[:-1], 1)]


@pytest.fixture(autouse=True)
def tables(in_empty_directory):
    for path in [*CASES.iterdir(), INPUTS]:
        os.symlink(path, path.name)


@pytest.mark.parametrize("query, answer", answers_in("shared.sql") + answers_in("own.sql"))
def test_the_answer_on_any_ranks(query, answer):
    assert same_output("sql", query, "--shard-bytes", 100) == answer + "\n"


@pytest.mark.parametrize("query, answer", answers_in("shared.sql"))
def test_duckdb_agrees(query, answer):
    pytest.importorskip("duckdb", reason="this Python has no DuckDB")
    ours = rows_in(succeed("sql", query, "--output-format", "jsonl").stdout)
    assert len(ours) == answer.count("\n")
    assert first_difference(ours, connect().execute(query).fetchall(), True) is None


@pytest.mark.parametrize("line", (CASES / "refused.sql").read_text().splitlines()[1:])
def test_a_refusal(line):
    marked, reason = line.split("  -- ")
    query = marked.replace("«", "")
    message = failure("sql", query, "-o", "out", status=2 if "«" in marked else 1, ranks=2)
    assert reason in message
    assert "«" not in marked or f"\n  {query}\n  {' ' * marked.index('«')}^" in message


def test_the_manual_lists_the_functions():
    manual = (ROOT / "docs/sql-functions.md").read_text()
    assert manual.endswith("\n\n" + output("sql", "--functions"))


def test_the_parts_of_texts_of_any_length():
    sizes = (4095, 4096, 4097, 8192, 30000)  # around the scanner's chunks
    texts = [None, "", ",", "a", "é,,b,", *(("ab," * size)[:size] for size in sizes)]
    Path("in.jsonl").write_text("".join(json.dumps({"n": n, "t": text}) + "\n"
                                        for n, text in enumerate(texts)))
    printed = same_output("sql", "SELECT n, unnest(split(t, ',')) AS part FROM 'in.jsonl'",
                          "--output-format", "jsonl", "--shard-bytes", 5000)
    assert list(map(json.loads, printed.splitlines())) == [
        {"n": n, "part": part} for n, text in enumerate(texts) if text is not None
        for part in text.split(",")]
