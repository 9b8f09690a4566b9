"""The benchmarks of `rankfold sql`. Each peer gets the same query, and may give any order."""
import statistics
import subprocess
from pathlib import Path

import inputs
from bench import Bench, can_race_on_parquet, fast_peers
from harness import Contender

# The db-benchmark's questions.
GROUPINGS = {
    "q1": "SELECT id1, sum(v1) FROM t GROUP BY id1",
    "q2": "SELECT id1, id2, sum(v1) FROM t GROUP BY id1, id2",
    "q3": "SELECT id3, sum(v1), avg(v3) FROM t GROUP BY id3",
    "q4": "SELECT id4, avg(v1), avg(v2), avg(v3) FROM t GROUP BY id4",
    "q5": "SELECT id6, sum(v1), sum(v2), sum(v3) FROM t GROUP BY id6",
    "q6": "SELECT id4, id5, median(v3), stddev(v3) FROM t GROUP BY id4, id5",
    "q7": "SELECT id3, max(v1) - min(v2) FROM t GROUP BY id3",
    "q8": "SELECT id6, v3 FROM t WHERE v3 IS NOT NULL "
          "QUALIFY row_number() OVER (PARTITION BY id6 ORDER BY v3 DESC) <= 2",
    "q9": "SELECT id2, id4, power(corr(v1, v2), 2) FROM t GROUP BY id2, id4",
    "q10": "SELECT id1, id2, id3, id4, id5, id6, sum(v3), count(*) FROM t GROUP BY ALL"}
ON_LOGS = {
    "error rate": "SELECT date_trunc('hour', time), count(*), avg((status >= 500)::INTEGER) "
                  "FROM t GROUP BY 1",
    "sections": "SELECT split_part(path, '/', 2), lower(method), sum(bytes) FROM t GROUP BY 1, 2",
    "robots": "SELECT status, count(*) FROM t WHERE lower(agent) LIKE '%bot%' "
              "AND NOT starts_with(path, '/static') GROUP BY status",
    "referrers": "SELECT regexp_extract(referer, '^https?://(?:www\\.)?([^/]+)', 1), count(*) "
                 "FROM t WHERE referer IS NOT NULL GROUP BY 1",
    "routes": "SELECT regexp_replace(path, '[0-9]+', 'N', 'g'), count(*), max(millis) "
              "FROM t GROUP BY 1",
    "visitors": "SELECT time::DATE, count(DISTINCT ip), count(DISTINCT path) FROM t GROUP BY 1",
    "percentiles": "SELECT status, hour(time), quantile_cont(millis, 0.5), "
                   "quantile_cont(millis, 0.95), quantile_cont(millis, 0.99) FROM t GROUP BY 1, 2",
    "top of day": "SELECT time::DATE AS day, path, count(*) AS hits FROM t WHERE status = 200 "
                  "GROUP BY day, path "
                  "QUALIFY row_number() OVER (PARTITION BY day ORDER BY hits DESC, path) <= 3",
    "visits": "SELECT ip, count(*) FILTER (WHERE gap IS NULL OR gap > INTERVAL 30 MINUTE) FROM "
              "(SELECT ip, time - lag(time) OVER (PARTITION BY ip ORDER BY time) AS gap FROM t) "
              "GROUP BY ip",
    "bursts": "SELECT ip, max(recent) FROM (SELECT ip, sum(bytes) OVER (PARTITION BY ip "
              "ORDER BY id ROWS 9 PRECEDING) AS recent FROM t) GROUP BY ip",
    "slowest": "SELECT id, path, millis / 1000 FROM t WHERE method = 'GET' "
               "ORDER BY millis DESC, id LIMIT 100",
    "last page": "SELECT ip, arg_max(path, id), strftime(max(time), '%d %b') FROM t GROUP BY ip"}
TABLE_JOBS = {"q2": "group --by id1,id2 --sum v1", "q5": "group --by id6 --sum v1,v2,v3",
              "q6": "group --by id4,id5 --median v3 --sd v3"}


def summary(directory: Path) -> object:
    """Of rows in any order: each column's texts exactly, and its numbers to nine digits."""
    weight = "(1 + hash(#1) % 7)"
    number = "try_cast(COLUMNS(*) AS DOUBLE)"
    query = (f"SELECT count(*), sum(if({number} IS NULL, hash(COLUMNS(*), #1), 0)), "
             f"format('{{:.9g}}', fsum({number} * {weight})) "
             "FROM read_csv('out', delim = '\t', quote = '', header = true, all_varchar = true)")
    return subprocess.check_output([fast_peers() / "duckdb", "-csv", "-noheader", "-c", query],
                                   cwd=directory)


def as_parquet(table: Path) -> Path:
    return inputs.cached(table.stem + ".parquet", lambda file: subprocess.run(
        [fast_peers() / "duckdb", "-c", f"COPY (FROM '{table}') TO '/dev/stdout' (FORMAT parquet)"],
        stdout=file, check=True))


def race(bench: Bench, from_parquet: bool) -> list[tuple[float, float]]:
    """For each query, how many times as fast as DuckDB, and as the faster peer."""
    gains = []
    compared = []
    requests = inputs.generated("requests.csv", "requests", 5_000_000, 200_000)
    for text, queries in ((inputs.groups(), GROUPINGS), (requests, ON_LOGS)):
        table = as_parquet(text) if from_parquet else text
        for name, query in queries.items():
            ours = bench.rankfold(f"Rankfold, {name}", "sql", query, "--table", f"t={table}")
            script = (f"SET threads={bench.ranks}; "
                      f"COPY (WITH t AS (FROM '{table}') {query}) "
                      "TO 'out' (FORMAT csv, DELIMITER '\t', QUOTE '')")
            duckdb = Contender("DuckDB", [fast_peers() / "duckdb", "-c", script])
            peers = [duckdb] + [bench.polars("polars_queries.py", table, name)] * (not from_parquet)
            job = TABLE_JOBS.get(name, "").split()
            twins = [bench.rankfold("the table job", job[0], table, *job[1:], "--output-format",
                                    "tsv")] if job else []
            for one in (ours, *peers, *twins):
                one.result = summary
            bench.compare(ours, *peers, *twins)
            for twin in twins:
                bench.target("time over the table job", ours.median() / twin.median(), most=1.1)
            fastest = min(peer.median() for peer in peers if peer.figures)
            gains.append((duckdb.median() / ours.median(), fastest / ours.median()))
            compared += bench.compared
    bench.compared = compared
    return gains


def sql(bench: Bench) -> None:
    """The db-benchmark's ten groupings, and twelve queries on a web log, from CSV"""
    over_duckdb, over_fastest = zip(*race(bench, False))
    bench.target("geometric mean over the faster peer", statistics.geometric_mean(over_fastest), 2)
    bench.target("the least over DuckDB", min(over_duckdb), 1)


def sql_parquet(bench: Bench) -> None:
    """The same from Parquet"""
    if can_race_on_parquet():
        gains = [gain for gain, _ in race(bench, True)]
        bench.target("geometric mean over DuckDB", statistics.geometric_mean(gains), 1)
