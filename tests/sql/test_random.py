"""Random queries, against DuckDB. RANKFOLD_QUERIES and RANKFOLD_QUERY_SEED choose others."""
import csv
import json
import os
import random
import re
from collections import Counter

import pytest

from launch import HAS_PARQUET, RANK_COUNTS, run, write
from oracle import connect, first_difference, rows_in
from random_queries import TYPES, QueryMaker, random_table

QUERIES = int(os.environ.get("RANKFOLD_QUERIES", 400))
SEED = int(os.environ.get("RANKFOLD_QUERY_SEED", 1))
WITH_JOINS = float(os.environ.get("RANKFOLD_QUERIES_WITH_JOINS", 0.4))  # their share


def as_text(cell):
    return None if cell is None else str(cell).lower() if isinstance(cell, bool) else str(cell)


def store(database, rows, form):
    """Gives the file, and what must stand before a query to make it the table t."""
    if form == "csv":  # where these are null, or lose their padding
        rows = [[None if as_text(cell) in ("", " ", "aB ", "nan") else cell for cell in row]
                for row in rows]
    records = "".join(json.dumps(dict(zip(TYPES, map(as_text, row)))) + "\n" for row in rows)
    database.execute(f"CREATE OR REPLACE TABLE t AS FROM read_json('{write('t.jsonl', records)}', "
                     f"columns = {TYPES}, format = 'newline_delimited')")
    if form == "parquet":
        database.execute("COPY t TO 't.parquet'")
        return "t=t.parquet", ""
    if form == "jsonl":
        casts = ", ".join(f"{name}::VARCHAR::{kind} AS {name}" for name, kind in TYPES.items())
        return "raw=t.jsonl", f"WITH t AS (SELECT {casts} FROM raw) "
    with open("t.csv", "w", newline="") as file:
        csv.writer(file).writerows([TYPES, *(map(as_text, row) for row in rows)])
    return "raw=t.csv", "WITH t AS (SELECT * EXCLUDE (f), f::DOUBLE AS f FROM raw) "


def test_random_queries_give_the_rows_that_duckdb_gives():
    duckdb = pytest.importorskip("duckdb", reason="this Python has no DuckDB")
    # It drops a TRY_CAST from some comparisons, and chooses a substring() that differs.
    database = connect().execute("PRAGMA disable_optimizer")
    outcomes = Counter()
    differences = []
    for number in range(QUERIES):
        draw = random.Random(f"{SEED} {number}")
        if number % 20 == 0:
            form = ["csv", "jsonl", "parquet"][number // 20 % (3 if HAS_PARQUET else 2)]
            rows = draw.choice([40, 90] if form == "csv" else [0, 1, 5, 40, 40, 90])
            table, before = store(database, random_table(draw, rows), form)
        query, is_ordered = QueryMaker(draw, WITH_JOINS).query()
        text = before + (", " + query[5:] if before and query.startswith("WITH") else query)
        turn, rest = divmod(number, 1 + QUERIES // 4000)  # in a long run, most are on one rank
        ranks = 1 if rest else RANK_COUNTS[turn % 4]
        ours = run("sql", text, "--table", table, "--output-format", "jsonl", "-q",
                   "--shard-bytes", "2K", ranks=ranks)
        try:
            theirs = database.execute(query).fetchall()
        except duckdb.Error:
            outcomes["refused by DuckDB"] += 1
            continue
        # DuckDB has wider types for some operations.
        if ours.returncode == 1 and re.search(b"overflows", ours.stderr):
            outcomes["overflows here alone"] += 1
            continue
        outcomes["compared"] += 1
        difference = (ours.stderr.decode() if ours.returncode != 0
                      else first_difference(rows_in(ours.stdout), theirs, is_ordered))
        if difference:
            differences.append(f"{number}, {form}, {ranks} ranks: {query}\n  => {difference}")
    print(dict(outcomes), len(differences), *sorted(differences, key=len)[:25], sep="\n")
    assert len(differences) == 0
    assert outcomes["compared"] > 0.85 * QUERIES > 50 * outcomes["overflows here alone"]
