"""Each benchmark names its contenders, Rankfold first, and states its targets."""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from shutil import which

import inputs
from bench import MISSING, PEERS, Bench, spark_tools
from corpora import clean, dedup, search
from graphs import graphs, kernels_planted, kernels_rmat, kernels_roads, pagerank
from harness import Contender, digest, kill_with_descendants
from hosts import private_network
from interfaces import interfaces
from orders import orders, orders_parquet
from queries import sql, sql_parquet
from scripts import python_batches, python_results, python_words
from stores import parquet, s3
from tables import group, join, sort, tables_scale
from tpch import tpch, tpch_memory, tpch_parquet


def java_peers(bench: Bench, text: Path) -> list[Contender]:
    tools, variables = spark_tools()
    jars = next(tools.parent.glob("lib/python3.*/site-packages/pyspark/jars"), MISSING)
    classes = inputs.CACHE / "classes"
    if tools != MISSING:
        subprocess.run([tools / "javac", "-proc:none", "-cp", f"{jars}/*", "-d", classes,
                        PEERS / "HadoopWordCount.java"], check=True)
    arguments = [text, "out", bench.ranks]
    return [Contender("Spark", [tools / "python", PEERS / "spark_wordcount.py", *arguments],
                      environment=variables),
            Contender("Hadoop local", [tools / "java", "-Xmx8g", "-XX:+UseParallelGC", "-cp",
                                       f"{classes}:{jars}/*", "HadoopWordCount", *arguments])]


def race_word_counts(bench: Bench, text: Path, floors: tuple[float, float, float],
                     *others: Contender) -> Contender:
    ours = bench.rankfold("Rankfold", "wordcount", text)
    duckdb = bench.duckdb(
        "SELECT word, count(*) FROM (SELECT unnest(string_split(replace(line, chr(9), ' '), ' ')) "
        f"AS word FROM read_csv('{text}', columns={{'line': 'VARCHAR'}}, delim=E'\\x01', quote='', "
        "escape='', header=false, auto_detect=false)) WHERE word <> '' GROUP BY word ORDER BY word")
    clickhouse = bench.clickhouse(
        "SELECT arrayJoin(splitByWhitespace(line)) w, count() "
        f"FROM file('{text}', LineAsString) GROUP BY w ORDER BY w")
    peers = [clickhouse, duckdb, bench.polars("polars_count.py", text)]
    bench.compare(ours, *peers, *others,
                  Contender("launch and read only", bench.mpi("read_only", text), group="limit"))
    for peer, least in zip(peers, floors):
        bench.faster(ours, peer, least)
    return ours


def wordcount(bench: Bench) -> None:
    """Word count on 1 GB of English"""
    text = inputs.english()
    others = [bench.rankfold("Rankfold --combine none", "wordcount", text, "--combine", "none")]
    if bench.slow:
        others += [Contender("MR-MPI", bench.mpi("mrmpi_wordcount", text, "out", ".")),
                   *java_peers(bench, text)]
        for slow in others[1:]:
            slow.once = True
    else:
        print("  MR-MPI, Spark and Hadoop are skipped without --slow")
    ours = race_word_counts(bench, text, (4.5, 4, 3.5), *others)
    bench.target("MB a rank", ours.median("rank_mb"), most=400)


def keys(bench: Bench) -> None:
    """Word count on 60 million words drawn from 10 million"""
    race_word_counts(bench, inputs.many_keys(), (2.5, 2.5, 2.5))


def json_count(bench: Bench) -> None:
    """Counting one field's values in 850 MB of JSON Lines"""
    events = inputs.events()
    ours = bench.rankfold("Rankfold", "count", events, "--field", "country")
    query = "SELECT country, count(*) FROM {} GROUP BY country ORDER BY country"
    peers = [bench.duckdb(query.format(f"read_ndjson('{events}')")),
             bench.clickhouse(query.format(f"file('{events}', JSONEachRow)")),
             bench.polars("polars_count.py", events, "country")]
    bench.compare(ours, *peers)
    for peer in peers:
        bench.faster(ours, peer, 1.5)


def tiny(bench: Bench) -> None:
    """A word count of one line"""
    job = ["wordcount", inputs.cached("line.txt", lambda file: file.write(b"to be or not to be\n"))]
    plain = Contender("mpirun", bench.mpi("rankfold", *job))
    tuned = Contender("mpirun with ob1", plain.command, environment={"OMPI_MCA_pml": "ob1"})
    own = Contender("-n", ["rankfold", *job, "-n", bench.ranks])
    alone = Contender("no launcher", ["rankfold", *job])
    bench.compare(plain, tuned, own, alone,
                  Contender("--help", ["rankfold", "--help"], group="help"))
    bench.target("plain mpirun over ob1", plain.median() / tuned.median(), most=1.2)
    bench.target("-n over no launcher", own.median() / alone.median(), most=2.5)


def memory(bench: Bench) -> None:
    """The same under --memory 64M, and on ten times the words"""
    ample = bench.rankfold("no limit", "wordcount", inputs.many_keys())
    tight = bench.rankfold("64M", "wordcount", inputs.many_keys(), "--memory", "64M")
    large = bench.rankfold("64M, ten times the words", "wordcount", inputs.many_keys(10),
                           "--memory", "64M", group="large")
    large.once = True
    bench.compare(ample, tight, large)
    bench.target("time at 64M over time without a limit", tight.median() / ample.median(), most=2)
    bench.target("time for ten times the words", large.median() / tight.median(), most=12)
    peak = max(tight.figures["rank_mb"] + large.figures["rank_mb"])
    bench.target("MiB a rank at 64M", peak * 1e6 / 2**20, most=128)


def streaming(bench: Bench) -> None:
    """An awk word count on 200 MB of English"""
    def sorted_lines(directory: Path) -> object:
        paths = list(directory.glob("out/part-*")) or [directory / "stdout"]
        return hash(tuple(sorted(line for path in paths for line in path.open("rb"))))

    text = inputs.english(5)
    mapper, reducer = (f"mawk -f '{PEERS / name}'" for name in ("words.awk", "sum.awk"))
    ours = bench.rankfold("Rankfold", "streaming", "-input", text, "-mapper", mapper,
                          "-reducer", reducer, "-numReduceTasks", bench.ranks)
    pipeline = f"{mapper} '{text}' | LC_ALL=C sort --parallel={bench.ranks} -S2G | {reducer}"
    peer = Contender("the sort pipeline", ["sh", "-c", pipeline], sorted_lines)
    ours.result = sorted_lines
    bench.compare(ours, peer)
    bench.faster(ours, peer, 3)


def analysis(bench: Bench) -> None:
    """Word count with Unicode words, lower case and stemming"""
    plain = bench.rankfold("plain", "wordcount", inputs.english())
    stemmed = bench.rankfold("stemmed", "wordcount", inputs.english(), "--tokens", "words",
                             "--lowercase", "--stem", "porter", group="stems")
    bench.compare(plain, stemmed)
    bench.target("time over plain", stemmed.median() / plain.median(), most=3)


def tdm(bench: Bench) -> None:
    """A term-document matrix of 200 MB of documents"""
    job = ["tdm", inputs.documents(), "--format", "tsv", "--id-field", 1, "--text-field", 2]
    ours = bench.rankfold("Rankfold", *job, "--tokens", "alphanumeric", "--keep-numbers",
                          "--stem", "none", "--matrix", "h5")
    usual = bench.rankfold("Rankfold with its defaults", *job, group="stems")
    peer = Contender("scikit-learn",
                     [sys.executable, PEERS / "sklearn_tdm.py", inputs.documents(), "out"])
    for one in (ours, usual, peer):
        one.result = lambda directory: (directory / "out" / "terms.tsv").read_bytes()
    bench.compare(ours, usual, peer)
    bench.faster(ours, peer, 10)


def histogram(bench: Bench) -> None:
    """The histogram of 60 million citations"""
    table = inputs.generated("citations.csv", "citations", 60_000_000, 4_000_000)
    ours = bench.rankfold("Rankfold", "histogram", table, "--field", "cited")
    peer = bench.duckdb("SELECT times, count(*) FROM (SELECT count(*) AS times FROM "
                        f"read_csv('{table}') GROUP BY cited) GROUP BY times ORDER BY times")
    bench.compare(ours, peer)
    bench.faster(ours, peer, 1)


def traffic(bench: Bench) -> None:
    """Hourly traffic in a 1 GB log"""
    log = inputs.generated("log.tsv", "log", 14_500_000, 90)
    ours = bench.rankfold("Rankfold", "traffic", log, "--field", 3)
    peer = bench.duckdb(
        "SELECT strftime(hour, '%Y-%m-%d %H:%M'), count FROM (SELECT date_trunc('hour', QueryTime) "
        f"AS hour, count(*) AS count FROM read_csv('{log}', delim='\t', quote='') GROUP BY hour) "
        "ORDER BY hour")
    bench.compare(ours, peer)
    bench.faster(ours, peer, 1)


def kmeans(bench: Bench) -> None:
    """Ten rounds of k-means on 10 million points, with exact sums"""
    def centres(directory: Path) -> object:
        return [f"{float(number):.3f}" for number in (directory / "stdout").read_text().split()]

    ours = Contender("Rankfold", bench.mpi("kmeans", inputs.points(), "-k", 8), centres)
    peer = Contender("sums of 8 bytes", bench.mpi("kmeans_fixed_point", inputs.points()), centres)
    bench.compare(ours, peer)
    bench.target("time over sums of 8 bytes", ours.median() / peer.median(), most=2)


def slow_rank(bench: Bench) -> None:
    """Word count on 1 GB of English, with one rank at a quarter of its speed"""
    usual = bench.rankfold("both at full speed", "wordcount", inputs.english())
    # mpirun binds each of two ranks to a core, which three busy loops then share.
    beside_loops = ('for _ in 1 2 3; do taskset -c "$0" sh -c "while :; do :; done" & '
                    'loops="$loops $!"; done; "$@"; status=$?; kill $loops; exit $status')
    slowed = [Contender(f"rank {rank} slow", ["sh", "-c", beside_loops, core, *usual.command])
              for rank, core in enumerate(sorted(os.sched_getaffinity(0))[:2])]
    bench.compare(usual, *slowed)
    for one in slowed:
        bench.target(f"time with {one.name}", one.median() / usual.median(), most=2)


def packed(bench: Bench) -> None:
    """Word count on one compressed file of 200 MB of English"""
    pairs = {}
    for name, packer in (("bz2", "bzip2"), ("xz", "xz -T2 -3"), ("gz", "gzip"), ("zst", "zstd")):
        job = ["rankfold", "wordcount", inputs.packed(name, packer), "-o", "out", "-n"]
        pairs[name] = [Contender(f".{name} on {ranks}", [*job, ranks])
                       for ranks in (1, bench.ranks)]
    bench.compare(*(one for pair in pairs.values() for one in pair))
    one, several = pairs["bz2"]
    bench.target("times as fast for .bz2", one.median() / several.median(), least=1.7)


def checkpoints(bench: Bench) -> None:
    """Word counts of over two minutes with and without --checkpoint, and a rerun after SIGKILL"""
    for name, text, most in (("English", inputs.english(), 1.1),
                             ("many keys", inputs.many_keys(), 1.3)):
        trial = bench.rankfold("trial", "wordcount", *[text] * 8)
        trial.run()
        job = ["wordcount", *[text] * math.ceil(8 * 160 / trial.median("map"))]
        plain = bench.rankfold(name, *job)
        saving = bench.rankfold(f"{name}, saving", *job, "--checkpoint", "saved")
        plain.once = saving.once = True
        bench.compare(plain, saving)
        bench.target(f"time with checkpoints, {name}", saving.median() / plain.median(), most=most)
    bench.target("share of the input that a rerun reads", share_read_again(bench), most=1 / 3)


def share_read_again(bench: Bench) -> float:
    """After SIGKILL at four fifths of a word count of 30 GB."""
    job = bench.rankfold("", "wordcount", *[inputs.english()] * 30, "--checkpoint", "saved")
    expected = job.run()
    command = list(map(str, job.command))
    with tempfile.TemporaryDirectory(prefix="rankfold-bench-", dir="/var/tmp") as name:
        with subprocess.Popen(command, cwd=name, stderr=subprocess.DEVNULL) as launcher:
            time.sleep(0.8 * job.median())
            kill_with_descendants(launcher.pid)
        subprocess.run(command, cwd=name, stderr=subprocess.DEVNULL, check=True)
        if digest(Path(name)) != expected:
            raise SystemExit("the rerun gives another result")
        counters = json.loads(Path(name, "report.json").read_text())["counters"]
    return float(counters["bytes_read"] / (counters["bytes_read"] + counters["bytes_resumed"]))


def delay(bench: Bench) -> None:
    """Three jobs on two hosts, without and with 1 ms between them; as root"""
    if os.geteuid() != 0:
        print("  skipped: this needs root")
        return
    rows = 10_000_000
    jobs: list[list[object]] = [
        ["wordcount", inputs.english()], ["pagerank", inputs.rmat(), "--iterations", 20],
        ["join", inputs.groups(many=rows), inputs.keyed(rows), "--on", "id6=id"]]
    compared = []
    with tempfile.TemporaryDirectory(dir="/var/tmp") as home:
        with private_network(Path(home), (1, 2), 0) as network:
            for job in jobs:
                command = network.mpirun((1, 2), which("rankfold"), *job, "-o", "out",
                                         "--report", "report.json")
                bench.compare(*(Contender(f"{job[0]}, {seconds * 1000:g} ms", command,
                                          prepare=partial(setattr, network, "delay", seconds))
                                for seconds in (0, 0.001)))
                compared += bench.compared
    bench.compared = compared


BENCHMARKS: dict[str, Callable[[Bench], None]] = {
    one.__name__: one for one in (
        wordcount, keys, json_count, tiny, memory, pagerank, graphs, kernels_rmat, kernels_planted,
        kernels_roads, streaming, analysis, search,
        dedup, clean, tdm, histogram, traffic, kmeans, slow_rank, delay, packed, checkpoints, group,
        sort, join, tables_scale, orders, orders_parquet, parquet, s3, sql, sql_parquet, tpch,
        tpch_parquet, tpch_memory, python_words, python_batches, python_results, interfaces)}
