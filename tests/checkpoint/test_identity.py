"""With any other option or input, a checkpoint is refused or still leads to the right result."""

import contextlib
import gzip
import os
import re
import shutil
from pathlib import Path

import pytest
from launch import failure, output, random_words, run, write
from resuming import SAVING, content, one_step

TEXT, TABLE, EDGES = "documents.csv", "table.csv", "edges.csv --weight w"
JOBS = {
    "wordcount": TEXT, "search": f"w1 {TEXT}", "dedup": f"{TEXT} --near 0.5", "tdm": TEXT,
    "cooccur": TEXT, "contexts": f"{TEXT} --word w1", "compare": "counts counts",
    "authors": "dblp", "describe": TABLE, "group": f"{TABLE} --by k", "filter": TABLE,
    "sort": f"{TABLE} --by v", "join": f"{TABLE} {TABLE} --on v", "distinct": TABLE,
    "sample": f"{TABLE} --size 9", "count": f"{TABLE} --field k", "histogram": f"{TABLE} --field v",
    "topk": f"{TABLE} --field v", "traffic": f"{TABLE} --field at", "dot": f"{TABLE} --fields v,w",
    "extract": f"{TABLE} --fields k,v", "pagerank": f"{EDGES} --iterations 4",
    "clean": f"{TEXT} --rules none --dedup near --shuffle",
    "paths": f"{EDGES} --from 1", "graph": EDGES, "sql": "-f query",
    **dict.fromkeys(["components", "communities", "cores", "betweenness", "triangles", "degrees"],
                    "edges.csv")}
# By an option's name, or else by that of its value.
VALUES = {"N": "3", "X": "0.01", "T": "0.9", "D": "0.5", "W": "2", "F": "2", "FILE": "list",
          "SIZE": "30M", "NAME": "2", "F,...": "2", "--encoding": "latin1", "--where": "w > 2",
          "--zone": "Asia/Tokyo", "--type": "text", "--separator": ";", "--plot": "plot.svg",
          "--time-format": "%Y-%m-%dT%H:%M%z", "--timeline": "timeline.svg", "--report": "report",
          "--clusters": "clusters", "--scratch": ".", "--output": "out.jsonl"}


@pytest.fixture(autouse=True)
def inputs(in_empty_directory):
    rows = range(40)
    write("in/documents.csv", "id;text\n" + "".join(
        f"d{n};=W{n % 3} running w1, é {random_words(6, 9, n % 9)}\n" for n in rows))
    write("in/table.csv", "k;v;w;at\n" + "".join(
        f"@{n % 3};{n % 7},500;{n % 5};2025-01-0{1 + n % 3}T20:00Z\n" for n in rows))
    write("in/edges.csv", "source;target;w\n" + "".join(
        f"{n % 9};{n * n % 11};{n % 4},500\n" for n in rows))
    write("in/query", "SELECT k, hour(at) AS h, sum(v) AS v FROM '../in/table.csv' GROUP BY ALL")
    write("in/dblp", "".join(f"p{n}:::a{n % 3}::b:::Title w{n % 5}\n" for n in rows))
    write("in/counts", "".join(f"w{n}\t{n + 1}\n" for n in range(99)))
    write("in/list", "2\nw1\n")


def options_of(job):
    """Each with a value, and one that has choices with its last two."""
    line_of_option = r"(?m)^ {2,12}(?:-\w, *)?(--?[\w-]+)(?: (\S+))?"
    for name, value in re.findall(line_of_option, output(job, "--help")):
        if name in ("--help", "--checkpoint", "--checkpoint-every", "-n"):
            continue
        if not value:
            yield [name]
        elif name in VALUES:
            yield [name, VALUES[name]]
        else:
            for choice in ["gzip"] if name == "--compress" else value.split("|")[-2:]:
                yield [name, VALUES.get(choice, choice if choice.islower() else "2")]


def outcome(words, folder, copy_of, runner=run):
    shutil.copytree(copy_of, folder, symlinks=True)
    with contextlib.chdir(folder):
        result = runner(*words)
    outputs = {path.name: content(path) for path in Path(folder).glob("out*")}
    printed = gzip.decompress(result.stdout) if "gzip" in words else result.stdout
    return result.returncode, printed, outputs, result.stderr.decode()


def test_the_jobs_are_all_here():
    assert set(re.findall(r"^  (\w+)  ", output("--help"), re.M)) == {*JOBS, "streaming"}


@pytest.mark.parametrize("job", JOBS)
def test_every_option(job):
    def absolute(word):
        return os.path.abspath(f"in/{word}") if Path("in", word).is_file() else word

    def check(numbered):
        number, option = numbered
        kept = [word for at, word in enumerate(base) if option[0] not in base[at - 1:at + 1]]
        words = [*kept, *map(absolute, option)]
        status, *resumed, message = outcome([*words, *SAVING], f"resumed {number}", "stopped")
        if status != 0:
            return "checkpoint" in message
        *fresh, message = outcome(words, f"fresh {number}", "empty")
        assert fresh == [0, *resumed], (option, message)

    base = [job, *map(absolute, JOBS[job].split()), "--shard-bytes", "300"]
    base += ["-o", "out"] * (job == "tdm")
    os.mkdir("empty")
    stopped = outcome(base, "stopped", "empty", one_step)
    assert stopped[0] == 75, stopped
    refusals = list(map(check, enumerate(options_of(job))))
    assert refusals.count(True) > 3 and refusals.count(None) > 3


@pytest.mark.parametrize("job", ["wordcount", "pagerank"])
@pytest.mark.parametrize("size", [40, 20 << 20])
def test_other_bytes_with_the_same_size_and_time(job, size):
    text = "1 2\n" * (size // 4)
    os.utime(write("edges", text), (1, 1))
    words = [job, "edges", "--shard-bytes", size // 2]
    assert one_step(*words).returncode == 75
    middle = size // 8 * 4
    changed = min(size // 16, 1 << 16)
    write("edges", text[:middle] + "1 3\n" * changed + text[middle + 4 * changed:])
    os.utime("edges", (1, 1))
    assert "a sample of the bytes" in failure(*words, *SAVING, ranks=2)
