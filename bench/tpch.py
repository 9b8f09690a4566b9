"""Benchmarks derived from TPC-H: its 22 queries, with their texts unchanged."""
import json
import math
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import inputs
from bench import MISSING, PEERS, Bench, can_race_on_parquet, fast_peers, spark_tools
from harness import Contender, digest, kill_with_descendants

TABLES = "customer lineitem nation orders part partsupp region supplier".split()
QUERIES = range(1, 23)


def is_same_cell(a: str, b: str) -> bool:
    try:
        return math.isclose(float(a), float(b), rel_tol=1e-9)
    except ValueError:
        return a.strip() == b.strip()


@dataclass
class Answer:
    """Rows in their order, with numbers to nine digits and texts without their padding."""
    rows: list[list[str]]

    def __eq__(self, other: object) -> bool:
        return (isinstance(other, Answer) and [*map(len, self.rows)] == [*map(len, other.rows)]
                and all(map(is_same_cell, cells_of(self), cells_of(other))))


def cells_of(answer: Answer) -> list[str]:
    return [cell for row in answer.rows for cell in row]


def answer_in(text: str, separator: str = "\t") -> Answer:
    return Answer([line.split(separator) for line in text.splitlines()[1:]])


def written_answer(directory: Path) -> Answer:
    return answer_in((directory / "out").read_text())


def generated(scale: float, *formats: str) -> Path:
    folder = inputs.CACHE / "inputs" / f"tpch-{scale:g}-{'-'.join(formats)}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        python = (inputs.conda("tpch", "python-duckdb=1.1.3") or MISSING) / "python"
        subprocess.run([python, PEERS.parent / "generate_tpch.py", str(scale), folder, *formats],
                       check=True)
    return folder


def in_parquet(scale: float) -> Path:
    """As the DuckDB that is raced writes it. The generator's has no dictionaries of numbers."""
    folder = inputs.CACHE / "inputs" / f"tpch-{scale:g}-rewritten"
    if not folder.exists():
        made = folder.with_suffix(".partial")
        shutil.copytree(generated(scale, "parquet"), made, dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns("*.parquet"))
        for table in generated(scale, "parquet").glob("*.parquet"):
            subprocess.run([fast_peers() / "duckdb", "-c",
                            f"COPY (FROM '{table}') TO '{made / table.name}'"], check=True)
        made.rename(folder)
    return folder


def arguments(folder: Path, form: str, number: int) -> list[str]:
    return ["sql", "-f", f"{folder}/{number}.sql",
            *(word for table in TABLES for word in ("--table", f"{table}={folder}/{table}.{form}"))]


def ours_and_duckdb(bench: Bench, folder: Path, form: str, number: int) -> list[Contender]:
    query = (folder / f"{number}.sql").read_text().strip().rstrip(";")
    # A view looks at its file, so there are only those that the query names.
    views = "".join(f"CREATE VIEW {table} AS FROM '{folder}/{table}.{form}'; "
                    for table in TABLES if table in query.replace(",", " ").split())
    script = (f"SET threads={bench.ranks}; {views}"
              f"COPY ({query}) TO 'out' (FORMAT csv, DELIMITER '\t', QUOTE '')")
    both = [bench.rankfold(f"Rankfold, query {number}", *arguments(folder, form, number)),
            Contender("DuckDB", [fast_peers() / "duckdb", "-c", script])]
    for one in both:
        one.result = written_answer
    return both


def race(bench: Bench, folder: Path, form: str) -> list[tuple[float, float]]:
    """Each query's seconds, and DuckDB's."""
    seconds = []
    compared = []
    for number in QUERIES:
        ours, duckdb = ours_and_duckdb(bench, folder, form, number)
        bench.compare(ours, duckdb)
        seconds.append((ours.median(), duckdb.median()))
        compared += bench.compared
    bench.compared = compared
    return seconds


def tpch(bench: Bench) -> None:
    """The 22 queries from CSV at scale 3"""
    gains = [theirs / ours for ours, theirs in race(bench, generated(3, "csv"), "csv")]
    bench.target("geometric mean over DuckDB", statistics.geometric_mean(gains), 2)


def tpch_parquet(bench: Bench) -> None:
    """The same from Parquet at scale 10"""
    if not can_race_on_parquet():
        return
    folder = in_parquet(10)
    seconds = race(bench, folder, "parquet")
    gains = [theirs / ours for ours, theirs in seconds]
    bench.target("geometric mean over DuckDB", statistics.geometric_mean(gains), 1)
    bench.target("the least over DuckDB", min(gains), 0.4)
    if not bench.slow:
        return
    tools, variables = spark_tools()
    with tempfile.TemporaryDirectory(prefix="rankfold-bench-", dir="/var/tmp") as name:
        of_spark = json.loads(subprocess.check_output(
            [tools / "python", PEERS / "spark_tpch.py", folder, str(bench.ranks)], cwd=name,
            env={**os.environ, **variables}))
    print("  Spark, without its start:", *(f"{one:.1f}" for one in of_spark))
    bench.target("geometric mean over Spark", statistics.geometric_mean(
        theirs / ours for (ours, _), theirs in zip(seconds, of_spark)), 5)


def after_kills(job: Contender, draw: random.Random) -> object:
    """The result of a run that is killed three times, and goes on with other ranks each time."""
    with tempfile.TemporaryDirectory(prefix="rankfold-bench-", dir="/var/tmp") as name:
        for ranks in (2, 3, 1, 5):
            command = ["mpirun", "-n", str(ranks), *map(str, job.command[3:]), "--overwrite",
                       "--checkpoint", "saved", "--checkpoint-every", "8"]
            with subprocess.Popen(command, cwd=name, stderr=subprocess.DEVNULL) as launcher:
                time.sleep(draw.uniform(0.2, 1) * job.median())
                if ranks != 5 and launcher.poll() is None:
                    kill_with_descendants(launcher.pid)
        return digest(Path(name))


def tpch_memory(bench: Bench) -> None:
    """The 22 queries at scale 10 with --memory 256M, from Parquet if the build has it"""
    form = "parquet" if can_race_on_parquet() else "csv"
    folder = in_parquet(10) if form == "parquet" else generated(10, form)
    free, tight = [], []
    for number in QUERIES:
        words = arguments(folder, form, number)
        free.append(bench.rankfold(f"Rankfold, query {number}", *words))
        tight.append(bench.rankfold("at 256M", *words, "--memory", "256M"))
        bench.compare(free[-1], tight[-1])
        if number in (9, 18, 21) and after_kills(tight[-1], random.Random()) != free[-1].run():
            raise SystemExit("the resumed run gives another result")
    bench.compared = free + tight
    bench.target("MiB of the fullest rank",
                 max(max(one.figures["rank_mb"]) for one in tight) / 1.048576, most=256 + 64)
    bench.target("times the time with free memory",
                 sum(one.median() for one in tight) / sum(one.median() for one in free), most=3)
