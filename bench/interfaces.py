"""Every job through each interface, on a small and a large input that no other benchmark uses for
it, against its fastest peer."""

import json
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Optional

import inputs
from bench import MISSING, PEERS, Bench, fast_peers
from harness import Contender
from orders import converted

INTERFACES = ("Command", "SQL", "Python", "C++")
CALL = ("import json, sys, rankfold as rf; job, paths, options = json.loads(sys.argv[1]); "
        "getattr(rf, job)(*paths, **options).write('out', ranks=int(sys.argv[2]))")
TRIPS = """SELECT n AS id,
    TIMESTAMP '2025-01-01' + to_seconds((n * 3 + hash(n, 1) % 900)::BIGINT) AS start,
    'Zone ' || md5((hash(n, 2) % (1 + hash(n, 3) % 3000))::TEXT)[:7] AS zone,
    (hash(n, 4) % ({rows} // 12))::INT AS driver, (hash(n, 5) % 4000 / 100)::DECIMAL(6, 2) AS km,
    (hash(n, 6) % 20000 / 100)::DECIMAL(6, 2) AS fare,
    ['card', 'cash', 'card', 'app', NULL][1 + (hash(n, 7) % 5)::INT] AS payment
    FROM range({rows}) t(n)"""
DRIVERS = """SELECT n AS driver, 'Fleet ' || hash(n) % 70 AS fleet FROM range({rows} // 12) t(n)"""


@dataclass
class Comparison:
    job: str  # its arguments, inputs first
    query: str = ""  # that means the same, for Rankfold and DuckDB
    in_duckdb: str = ""  # where that differs
    has_own_job: bool = False
    peers: list[Contender] = field(default_factory=list)


def headers(megabytes: int) -> Path:
    """The system's C and C++ headers, as documents of 100 lines with single spaces."""
    def make(file: BinaryIO) -> None:
        paths = sorted(path for path in Path("/usr/include").rglob("*") if path.is_file())
        for number in range(sys.maxsize):
            lines = paths[number % len(paths)].read_text("ascii", "ignore").split("\n")
            for start in range(0, len(lines), 100):
                if words := " ".join(lines[start:start + 100]).split():
                    file.write(f"{' '.join(words)}\n".encode())
            if file.tell() > megabytes * 10**6:
                return
    return inputs.cached(f"headers-{megabytes}.txt", make)


def text_jobs(bench: Bench, is_large: bool) -> Iterator[Comparison]:
    text, less = headers(600 if is_large else 1), headers(100 if is_large else 1)

    def lines(path: Path) -> str:
        return (f"read_csv('{path}', columns={{'text': 'TEXT'}}, delim='\t', quote='', escape='', "
                "header=false, auto_detect=false, max_line_size=20000000)")

    counting = ("SELECT word, count(*) FROM (SELECT unnest(string_split(text, ' ')) AS word "
                "FROM {}) GROUP BY word ORDER BY word")
    yield Comparison(
        f"wordcount {text}", counting.format(f"'{text}'"), counting.format(lines(text)), True,
        [bench.clickhouse("SELECT arrayJoin(splitByChar(' ', line)) w, count() "
                          f"FROM file('{text}', LineAsString) GROUP BY w ORDER BY w")])
    yield Comparison(f"search unsigned {text}",
                     peers=[Contender("ripgrep", ["rg", "--count-matches", "unsigned", text])])
    yield Comparison(
        f"cooccur {less} --window 1",
        in_duckdb=f"WITH t AS (SELECT unnest(w[:-2]) AS a, unnest(w[2:]) AS b FROM (SELECT "
        f"string_split(text, ' ') AS w FROM {lines(less)})), u AS (SELECT a, b, count(*) AS n "
        "FROM t GROUP BY ALL) SELECT a, b, sum(n) FROM (FROM u UNION ALL SELECT b, a, n FROM u) "
        "GROUP BY ALL ORDER BY ALL")
    yield Comparison(f"dedup {text}", in_duckdb=f"SELECT text FROM {lines(text)} WITH ORDINALITY "
                     "GROUP BY text ORDER BY min(ordinality)")


def table_jobs(bench: Bench, is_large: bool) -> Iterator[Comparison]:
    rows = 12_000_000 if is_large else 12_000
    t = converted(f"trips-{rows}.csv", TRIPS.format(rows=rows), "csv")
    drivers = converted(f"drivers-{rows}.csv", DRIVERS.format(rows=rows), "csv")
    records = converted(f"trips-{rows}.jsonl", f"FROM '{t}' LIMIT {rows // 2}", "json")
    counting = "SELECT zone, count(*) FROM '{}' GROUP BY zone ORDER BY zone"
    yield Comparison(f"count {t} --field zone", counting.format(t), has_own_job=True)
    yield Comparison(f"count {records} --field zone", counting.format(records), has_own_job=True)
    yield Comparison(f"histogram {t} --field driver", "SELECT n, count(*) FROM (SELECT count(*) "
                     f"AS n FROM '{t}' GROUP BY driver) GROUP BY n ORDER BY n", has_own_job=True)
    yield Comparison(f"group {t} --by driver --sum fare", f"SELECT driver, sum(fare) FROM '{t}' "
                     "GROUP BY driver ORDER BY driver", has_own_job=True)
    yield Comparison(f"filter {t} --where \"km > 30 and payment = 'card'\"",
                     f"FROM '{t}' WHERE km > 30 AND payment = 'card'")
    yield Comparison(f"sort {t} --by zone,start", f"FROM '{t}' ORDER BY zone, start")
    yield Comparison(f"join {t} {drivers} --on driver",
                     f"FROM '{t}' JOIN '{drivers}' USING (driver)")
    yield Comparison(f"distinct {t} --by driver", f"SELECT DISTINCT ON (driver) * FROM '{t}'")
    yield Comparison(f"sample {t} --size 1000", f"FROM '{t}' ORDER BY random(1) LIMIT 1000",
                     f"FROM '{t}' USING SAMPLE 1000")
    yield Comparison(f"topk {t} --field fare",
                     f"SELECT DISTINCT fare FROM '{t}' ORDER BY fare DESC LIMIT 10")
    yield Comparison(f"traffic {t} --field start", "SELECT date_trunc('hour', start) AS hour, "
                     f"count(*) FROM '{t}' GROUP BY 1 ORDER BY 1")
    yield Comparison(f"dot {t} --fields km,fare", f"SELECT sum(km * fare) FROM '{t}'")
    yield Comparison(f"extract {records} --fields start,zone,fare",
                     f"SELECT start, zone, fare FROM '{records}'")
    yield Comparison(
        f"describe {t}", in_duckdb="SELECT unnest([7, 6, 5, 4, 3, 2, 1]), * FROM (SELECT "
        "count(COLUMNS(*)), min(COLUMNS(*)), max(COLUMNS(*)), approx_count_distinct(COLUMNS(*)), "
        f"avg(COLUMNS('id|driver|km|fare')) FROM '{t}')")


def graph_jobs(bench: Bench, is_large: bool) -> Iterator[Comparison]:
    """bench/graphs.py has the others."""
    edges = inputs.planted(20 if is_large else 12)
    threads = {"OMP_NUM_THREADS": str(bench.ranks)}

    def networkit(job: str) -> list[Contender]:
        command = [fast_peers() / "python", PEERS / "networkit_graphs.py", job, edges, 1]
        return [Contender("NetworKit", command, once=True, environment=threads)]

    yield Comparison(f"pagerank {edges} --iterations 20 --top 10", peers=[Contender(
        "OpenMP", ["pagerank_baseline", edges, 20], environment=threads)])
    yield Comparison(f"paths {edges} --from 1", peers=networkit("hops"))
    yield Comparison(f"components {edges}", peers=networkit("components"))
    yield Comparison(f"triangles {edges} --undirected", peers=networkit("triangles"))
    yield Comparison(
        f"degrees {edges}", in_duckdb=f"WITH e AS (SELECT DISTINCT * FROM read_csv('{edges}', "
        "delim=' ', names=['a', 'b'])) SELECT v, sum(i), sum(1 - i) FROM (SELECT b AS v, 1 AS i "
        "FROM e UNION ALL SELECT a, 0 FROM e) GROUP BY v ORDER BY v")


def contenders(bench: Bench, work: Comparison) -> dict[str, Contender]:
    job, *words = shlex.split(work.job)
    first = next((at for at, word in enumerate(words) if word.startswith("--")), len(words))
    options = {word[2:] + "_" * (word == "--from"): True if value.startswith("--") else value
               for word, value in zip(words[first:], [*words[first + 1:], "--"])
               if word.startswith("--")}
    common = ["-n", bench.ranks, "-o", "out"]
    commands: dict[str, Optional[list[object]]] = {
        "Command": ["rankfold", job, *words, *common],
        "SQL": ["rankfold", "sql", work.query, *common] if work.query else None,
        "Python": [sys.executable, "-c", CALL, json.dumps([job, words[:first], options]),
                   bench.ranks],
        "C++": ["own_jobs", job, words[0], *common] if work.has_own_job else None}
    return {name: Contender(f"{job}, {name}", command)
            for name, command in commands.items() if command}


def rows_written(directory: Path) -> int:
    path = directory / "out" if (directory / "out").exists() else directory / "stdout"
    with open(path, "rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b""))


def ratios(bench: Bench, work: Comparison) -> tuple[str, dict[str, float]]:
    """The fastest peer, and how many times as fast as it each interface is."""
    ours, peers = contenders(bench, work), list(work.peers)
    if query := work.in_duckdb or work.query:
        peers.append(bench.duckdb(query))
    rows: list[int] = []
    for one in (*ours.values(), *peers):
        one.result = lambda directory: rows.append(rows_written(directory))
    bench.compare(*ours.values(), *peers)
    if max(rows) - min(rows) > 1:  # a header
        raise SystemExit(f"{work.job}: the results have {rows} rows")
    best = min((peer for peer in peers if peer.figures), key=Contender.median, default=None)
    return ("", {}) if best is None else (
        best.name, {name: best.median() / one.median() for name, one in ours.items()})


def interfaces(bench: Bench) -> None:
    """Each job as a command, in SQL, in Python and as a job of one's own; small and large"""
    if fast_peers() == MISSING:
        print("  skipped: this needs DuckDB")
        return
    table = ["| Job | Peer | " + " | ".join(INTERFACES) + " |", "|---" * 6 + "|"]
    compared = []
    for jobs in (text_jobs, table_jobs, graph_jobs):
        for small, large in zip(jobs(bench, False), jobs(bench, True)):
            name = f"`{large.job.split()[0]}`" + ", JSON" * (".jsonl" in large.job)
            of_small = ratios(bench, small)[1]
            peer, of_large = ratios(bench, large)
            compared += bench.compared
            if of_large:
                bench.target(f"{name}: the slowest interface", min(of_large.values()), least=1.5)
                cells = (f"{of_large[one]:.1f} ({of_small[one]:.2f})" if one in of_large else ""
                         for one in INTERFACES)
                table.append(f"| {name} | {peer} | {' | '.join(cells)} |")
    bench.compared = compared
    print("\nTimes as fast as the peer, on the large input (and the small one)", *table, sep="\n")
