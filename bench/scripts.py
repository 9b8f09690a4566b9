"""Python scripts, from their start to their end, against the same in other libraries."""

import subprocess
import sys
from pathlib import Path

import inputs
from bench import MISSING, PEERS, Bench, can_race_on_parquet, fast_peers, spark_tools
from harness import Contender

SCRIPTS = PEERS / "python_scripts.py"


def script(bench: Bench, name: str, function: str, path: Path, python: object = sys.executable,
           **variables: str) -> Contender:
    return Contender(name, [python, SCRIPTS, function, path, bench.ranks], environment=variables)


def dask_python() -> Path:
    return (inputs.conda("dask", "dask-core", "pandas", "pyarrow") or MISSING) / "python"


def python_words(bench: Bench) -> None:
    """Word count on 1 GB of English, with a mapper in Python"""
    text = inputs.english()
    ours = script(bench, "Rankfold", "rankfold_words", text)
    summed = script(bench, "Rankfold with rf.sum", "rankfold_summed_words", text)
    loop = script(bench, "a loop over a Counter", "counter_words", text)
    update = script(bench, "Counter.update", "updated_words", text)
    peers = []
    if bench.slow:
        tools, variables = spark_tools()
        peers = [script(bench, "PySpark", "spark_words", text, tools / "python",
                        PYSPARK_PYTHON=str(tools / "python"), **variables),
                 script(bench, "Dask", "dask_words", text, dask_python())]
    for one in (loop, update, *peers):
        one.once = True
    bench.compare(ours, summed, loop, update, *peers)
    bench.faster(summed, loop, 2)
    for peer in peers:
        bench.faster(ours, peer, 3)


def points(rows: int, form: str) -> Path:
    path = inputs.CACHE / "inputs" / f"points-{rows}.{form}"
    if not path.exists():
        subprocess.run([fast_peers() / "duckdb", "-c",
                        "COPY (SELECT n AS id, 'kind' || hash(n) % 100 AS kind, "
                        "hash(n, 1) % 100000 / 1000 AS x, hash(n, 2) % 100000 / 1000 AS y "
                        f"FROM range({rows}) t(n)) TO '{path}'"], check=True)
    return path


def forms() -> list[str]:
    return ["csv", "parquet"] if can_race_on_parquet() else ["csv"]


def python_batches(bench: Bench) -> None:
    """A NumPy function on 50 million rows"""
    for form in forms():
        table = points(50_000_000, form)
        ours = script(bench, f"Rankfold, from {form}", "rankfold_batches", table)
        peer = script(bench, "Dask", "dask_batches", table, dask_python())
        bench.compare(ours, peer)
        bench.faster(ours, peer, 2)


def python_results(bench: Bench) -> None:
    """A small query against the command, and 10 million rows to pandas"""
    table = points(1000, "csv")
    ours = script(bench, "Rankfold", "rankfold_query", table)
    command = Contender("the command", ["rankfold", "sql", "-n", bench.ranks,
                                        f"SELECT count(*) FROM '{table}' WHERE x > y", "-o", "out"])
    bench.compare(ours, command)
    bench.target("seconds more than the command", ours.median() - command.median(), most=0.15)
    for form in forms():
        table = points(10_000_000, form)
        ours = script(bench, f"Rankfold, from {form}", "rankfold_frame", table)
        has_duckdb = subprocess.run([sys.executable, "-c", "import duckdb"], capture_output=True)
        peer = script(bench, "DuckDB", "duckdb_frame", table,
                      sys.executable if has_duckdb.returncode == 0 else MISSING)
        bench.compare(ours, peer)
        bench.faster(ours, peer, 1)
