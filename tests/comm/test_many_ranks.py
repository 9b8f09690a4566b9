import csv
import io
import json
import random
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import pytest
import scale
from launch import BUILD, SANITIZED, output, random_words, report, rows, table, write

THREADS = BUILD / "bench/many_ranks"
with_threads = pytest.mark.skipif(SANITIZED, reason="the sanitizers have their own allocator")


@pytest.mark.parametrize("job", [["wordcount"], ["pagerank", "--iterations", 5]])
def test_32_ranks_give_the_same_bytes_and_share_the_sending(job):
    draw = random.Random(1).randrange
    write("in", random_words(300000, 100000) if job == ["wordcount"]
          else table((draw(30000), draw(30000)) for _ in range(200000)))
    sent = [rank["bytes_sent"] for rank in report(*job, "in", "-o", "out", ranks=32)["per_rank"]]
    assert Path("out").read_text() == output(*job, "in")
    assert max(sent) < 2 * sum(sent) / 32


@pytest.mark.parametrize("job", [["wordcount"], ["pagerank", "--iterations", 5], ["components"]])
@pytest.mark.parametrize("ranks, width", [(4, 2), (5, 2), (8, 3)])
def test_two_steps_give_the_same_bytes(job, ranks, width):
    draw = random.Random(1).randrange
    write("in", table((draw(30000), draw(30000)) for _ in range(20000)))
    assert output(*job, "in", "--grid-width", width, "--round-bytes", 9000,
                  ranks=ranks) == output(*job, "in")


def reference(name, *arguments):
    if not name.endswith("-lines"):
        return output(name, *arguments)
    left, *right = (sorted(rows(Path(path).read_text()), key=lambda row: row[0])
                    for path in arguments)
    if not right:
        return table(left)
    partners = defaultdict(list)
    for key, value in right[0]:
        partners[key].append(value)
    return table((key, value, other) for key, value in left for other in partners[key])


@with_threads
def test_256_ranks_are_balanced_and_talk_to_few():
    for name, arguments in scale.make_inputs(Path.cwd(), 256 * 400).items():
        figures = scale.measure(THREADS, 256, 32, arguments, Path.cwd())
        assert Path("out").read_text() == reference(*arguments), name
        assert figures["fullest"] <= 1.5 and figures["peers"] == 31, name
        assert figures["heap MB"] < 2 and figures["rank 0 heap MB"] < 3, name


@with_threads
def test_a_hot_key_is_joined_on_many_ranks_of_uneven_nodes():
    arguments = ["join-lines", write("left", table((n % 5 and "hot", n) for n in range(40000))),
                 write("right", table([("hot", "a"), ("hot", "b"), (0, "c"), ("none", "d")]))]
    figures = scale.measure(THREADS, 150, 16, arguments, Path.cwd())
    assert Path("out").read_text() == reference(*arguments)
    assert figures["fullest"] <= 1.5 and figures["peers"] <= 16 + 6


@with_threads
def test_a_query_spreads_a_zipf_key_with_no_more_collectives_on_more_ranks():
    arguments = scale.zipf_join(Path.cwd(), 100000)
    few, many = (scale.measure(THREADS, ranks, 16, arguments, Path.cwd()) for ranks in (128, 256))
    assert Path("out").read_text() == output(*arguments)
    assert many["fullest"] <= 1.5 and many["collectives"] <= few["collectives"]


def counts_of(*arguments, status=0):
    result = subprocess.run([THREADS, *map(str, arguments)], capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout), delimiter="\t"))


@with_threads
@pytest.mark.parametrize("ranks, on_node, most", [(16, 16, 3), (128, 16, 5)])
def test_the_collectives_of_a_round(ranks, on_node, most):
    write("in", random_words(400000, 400000))
    runs = []
    for size in (1000, 1000000):
        counts = counts_of(ranks, on_node, "wordcount", "in", "-o", "out", "--overwrite",
                           "--report", "report", "--round-bytes", size)
        rounds = json.loads(Path("report").read_text())["counters"]["rounds"] // ranks
        runs.append(Counter(collectives=int(counts[0]["collectives"]), rounds=rounds))
    more = runs[0] - runs[1]
    assert more["rounds"] > 20 and more["collectives"] <= most * more["rounds"]


@with_threads
def test_a_slow_failure_takes_few_messages():
    counts = counts_of(256, 32, "all-fail", "-", status=1)
    assert 0 < sum(int(rank["point_to_point"]) for rank in counts) <= 256 * 8 * 4
