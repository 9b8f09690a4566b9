"""The benchmarks of the table jobs."""

import hashlib
import math
import statistics
from collections.abc import Callable
from pathlib import Path

import inputs
from bench import Bench, fast_peers
from harness import Contender

# The keys, and then Rankfold's options for the aggregates.
QUERIES = ["id1 --sum v1", "id1,id2 --sum v1", "id3 --sum v1 --mean v3", "id4 --mean v1,v2,v3",
           "id6 --sum v1,v2,v3", "id4,id5 --median v3 --sd v3",
           "id1,id2,id3,id4,id5,id6 --sum v3 --count"]


def rounded(keys: int) -> Callable[[Path], object]:
    """The keys exactly, and sums over each aggregate, since peers add up in floating point."""
    def result(directory: Path) -> object:
        names = hashlib.sha256()
        totals: dict[int, float] = {}
        with open(directory / "out") as lines:
            next(lines)
            for number, line in enumerate(lines):
                cells = line.split("\t")
                names.update(" ".join(cells[:keys]).encode())
                for column in range(keys, len(cells)):
                    totals[column] = totals.get(column, 0) + float(cells[column]) * (1 + number % 7)
        return names.hexdigest(), [f"{total:.8g}" for total in totals.values()]
    return result


def in_duckdb(bench: Bench, query: str, separator: str) -> Contender:
    script = (f"SET threads={bench.ranks}; "
              f"COPY ({query}) TO 'out' (FORMAT csv, DELIMITER '{separator}')")
    return Contender("DuckDB", [fast_peers() / "duckdb", "-c", script])


def race_with_budget(bench: Bench, job: list[object], peers: list[Contender],
                     result: Callable[[Path], object]) -> Contender:
    ours = bench.rankfold("Rankfold", *job)
    tight = bench.rankfold("Rankfold at 64M", *job, "--memory", "64M")
    for one in (ours, tight, *peers):
        one.result = result
    bench.compare(ours, tight, *peers)
    bench.target("time at 64M over time without a limit", tight.median() / ours.median(), most=2)
    return ours


def group(bench: Bench) -> None:
    """Seven groupings of 10 million rows of CSV, shaped like the db-benchmark's"""
    table = inputs.groups()
    gains: dict[str, list[float]] = {"DuckDB": [], "Polars": []}
    compared = []
    for query in QUERIES:
        print(f" --by {query}")
        keys, *options = query.split()
        asked = [(option[2:], field) for option, fields in zip(options[::2], [*options[1::2], "*"])
                 for field in fields.split(",")]
        columns = ", ".join(f"{kind.replace('sd', 'stddev')}({field})" for kind, field in asked)
        duckdb = in_duckdb(bench,
                           f"SELECT {keys}, {columns} FROM '{table}' GROUP BY ALL ORDER BY {keys}",
                           "\t")
        polars = bench.polars("polars_group.py", table, keys, *map(":".join, asked))
        ours = race_with_budget(bench, ["group", table, "--by", keys, *options], [duckdb, polars],
                                rounded(keys.count(",") + 1))
        bench.faster(ours, duckdb, 1)
        for peer in (duckdb, polars):
            gains[peer.name] += [peer.median() / ours.median()] if peer.figures else []
        for one in bench.compared:
            one.name += f", by {keys}"
        compared += bench.compared
    bench.compared = compared
    for (name, ratios), least in zip(gains.items(), (1.5, 1)):
        if ratios:
            bench.target(f"geometric mean over {name}", statistics.geometric_mean(ratios), least)


def unless_spelled_otherwise(directory: Path) -> object:
    """DuckDB writes the number 5 as 5.0."""
    return hashlib.sha256((directory / "out").read_bytes().replace(b".0\n", b"\n").replace(
        b".0,", b",").partition(b"\n")[2]).hexdigest()


def sort(bench: Bench) -> None:
    """The same rows, sorted by a decimal"""
    table = inputs.groups()
    duckdb = in_duckdb(
        bench, f"SELECT * EXCLUDE ordinality FROM read_csv('{table}') WITH ORDINALITY "
        "ORDER BY v3, ordinality", ",")
    gnu = Contender(
        "GNU sort",
        ["sort", "-t,", "-k9,9n", "-s", "-S50%", f"--parallel={bench.ranks}", "-o", "out", table],
        environment={"LC_ALL": "C"})
    ours = race_with_budget(bench, ["sort", table, "--by", "v3"], [duckdb, gnu],
                            unless_spelled_otherwise)
    fastest = min((peer.median() for peer in (duckdb, gnu) if peer.figures), default=math.inf)
    bench.target("times as fast as the faster peer", fastest / ours.median(), least=1.5)


def in_any_order(directory: Path) -> object:
    """DuckDB is spared putting its rows in order."""
    with open(directory / "out", "rb") as lines:
        next(lines)
        return sum(hash(line.replace(b".0,", b",")) for line in lines)


def join(bench: Bench) -> None:
    """The same rows, joined with 100,000 and with 10 million"""
    compared = []
    for rows in (100_000, 10_000_000):
        table = inputs.groups(many=rows)
        other = inputs.keyed(rows)
        duckdb = in_duckdb(bench,
                           f"SELECT a.*, label, v4 FROM '{table}' a JOIN '{other}' b ON id6 = id",
                           ",")
        ours = race_with_budget(bench, ["join", table, other, "--on", "id6=id"], [duckdb],
                                in_any_order)
        bench.faster(ours, duckdb, 1)
        for one in bench.compared:
            one.name += f", {rows} rows"
        compared += bench.compared
    bench.compared = compared


def tables_scale(bench: Bench) -> None:
    """Table jobs at --memory 64M, on 10 million rows and on ten times that, once each"""
    compared = []
    other = inputs.keyed(100_000)
    jobs = [["group", "--by", *query.split()] for query in QUERIES] + [
        ["sort", "--by", "v3"], ["join", str(other), "--on", "id6=id"]]
    for name, *options in jobs:
        pair = [bench.rankfold(f"{name} {options[1]}, {times}0 million", name, inputs.groups(times),
                               *options, "--memory", "64M") for times in (1, 10)]
        for one in pair:
            one.once, one.result = True, lambda directory: None
        bench.compare(*pair)
        bench.target("time for ten times the rows", pair[1].median() / pair[0].median(), most=12)
        compared += bench.compared
    bench.compared = compared
