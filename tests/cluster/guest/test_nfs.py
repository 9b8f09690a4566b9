"""Each rank sees the working directory through an NFS client of its own."""

import gzip
import json
import os
import random
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from launch import (PROBE, RANKFOLD, failure, only_message, output, random_words, start, succeed,
                    table, wait_for, write)
from resuming import PROGRESS, SAVING, content, descendants, kill, saves

pytestmark = pytest.mark.launched
ON_NODES = {"program": "on-node", "ranks": 2}
TEXT = random_words(20000, 9000)
COUNTS = table(sorted(Counter(TEXT.split()).items()))


def on_nodes(*arguments):
    return succeed(RANKFOLD, *arguments, **ON_NODES)


def look_from_both_nodes(*paths):
    """Fills their caches with what is there now, or is not."""
    for client in Path("/mnt").glob("client*"):
        for path in paths:
            os.path.exists(client / Path.cwd().name / path)


def joined(directory):
    assert Path(directory, "_SUCCESS").exists()
    return "".join(path.read_text() for path in sorted(Path(directory).glob("part-*")))


def write_edges():
    draw = random.Random(1).randrange
    return write("in", table((draw(2000), draw(2000)) for _ in range(10000)))


def test_a_directory_is_published_and_replaced():
    on_nodes("wordcount", write("old", "fig plum"), "-o", "out/")
    assert joined("out") == "fig\t1\nplum\t1\n"
    on_nodes("wordcount", write("in", TEXT), "-o", "out/", "--overwrite")
    assert joined("out") == COUNTS
    assert sorted(os.listdir()) == ["in", "old", "out"]


def test_a_file_is_published_and_replaced():
    on_nodes("wordcount", write("in", TEXT), "-o", "out", "--report", "report")
    assert Path("out").read_text() == COUNTS
    write("out.gz", "earlier")
    on_nodes("wordcount", "in", "-o", "out.gz", "--overwrite", "--report", "report")
    assert gzip.decompress(Path("out.gz").read_bytes()).decode() == COUNTS
    assert json.loads(Path("report").read_text())["ranks"] == 2
    assert sorted(os.listdir()) == ["in", "out", "out.gz", "report"]


def test_streaming_into_a_directory_that_the_nodes_know_to_be_missing():
    look_from_both_nodes("new")
    on_nodes("streaming", "-input", write("in", TEXT), "-output", "new/out", "-numReduceTasks", 3,
             "-mapper", "tr ' ' '\\n'", "-reducer", "uniq -c")
    words = [line.split() for line in joined("new/out").splitlines()]
    assert table(sorted((word, count) for count, word in words)) == COUNTS
    assert os.listdir("new") == ["out"]


def test_hdf5_files_equal_those_from_one_disk():
    on_nodes("graph", write_edges(), "-o", "a:b.h5")
    succeed("graph", "in", "-o", "local.h5")
    assert Path("a:b.h5").read_bytes() == Path("local.h5").read_bytes()
    job = ["tdm", write("text", TEXT), "--document", "line", "--matrix", "h5", "-o"]
    on_nodes(*job, "matrix")
    succeed(*job, "local")
    assert subprocess.run(["diff", "-r", "matrix", "local"]).returncode == 0


def test_a_checkpoint_is_guarded_and_resumed():
    saving = ["pagerank", write_edges(), "--checkpoint", "saved", "--checkpoint-every", 20]
    look_from_both_nodes("saved")
    first = start(RANKFOLD, *saving, "--iterations", 10**9, **ON_NODES)
    wait_for(lambda: list(Path("saved").glob("state-*")) or first.poll() is not None, 200)
    assert "in use" in failure(RANKFOLD, *saving, program="on-node", env={"NODE": "1"})
    first.terminate()
    assert first.wait(60) == 1

    last = int(max(Path("saved").glob("state-*")).stem[6:])
    resumed = on_nodes(*saving, "--iterations", last + 3)
    assert f"resumed from iteration {last}".encode() in resumed.stderr
    assert resumed.stdout.decode() == output("pagerank", "in", "--iterations", last + 3)


@pytest.mark.parametrize("job", [
    ["wordcount", "in", "--shard-bytes", "20K", "-o"],
    ["streaming", "-input", "in", "-mapper", "cat", "-D", "mapred.map.tasks=9", "-numReduceTasks",
     0, "-output"]])
def test_stages_are_killed_and_resumed(job):
    write("in", random_words(30000, 3000))
    succeed(*job, "whole")
    saving = [*job, "out", *SAVING, "--checkpoint-every", 2]
    for _ in range(2):
        look_from_both_nodes("saved", PROGRESS)
        earlier = saves()
        running = start(RANKFOLD, *saving, **ON_NODES)
        wait_for(lambda: saves() - earlier, 200)
        for process in [*descendants(running.pid), running.pid]:
            kill(process)
        running.wait(60)
    assert b"by earlier runs" in on_nodes(*saving).stderr
    assert content("out") == content("whole")
    assert os.listdir("saved") == []


def test_a_query_with_joins():
    write("a.csv", "k,v\n" + "".join(f"{n},{n % 7}\n" for n in range(3000)))
    on_nodes("sql", "SELECT a.k FROM 'a.csv' a JOIN 'a.csv' b ON a.v = b.k WHERE b.v IN (SELECT "
             "max(v) FROM 'a.csv')", "--shard-bytes", "4K", "-o", "out", *SAVING)
    assert Path("out").read_text() == "k\n" + "".join(f"{n}\n" for n in range(6, 3000, 7))


def test_inputs_are_read_as_they_are_now_and_not_as_cached():
    write("grown", "fig\n")
    write("moved/a", "old\n" * 1000)
    look_from_both_nodes("grown", "moved/a", "new")
    write("grown", "fig\nfig\n")
    os.rename("moved", "aside")
    write("moved/a", "plum\n" * 1000)
    write("new", "pear\n")
    assert on_nodes("wordcount", "grown", "moved/a", "new").stdout == (
        b"fig\t2\npear\t1\nplum\t1000\n")


def test_a_failure_leaves_the_earlier_output_and_nothing_else():
    write("in", TEXT)
    write("out/part-00000", "earlier")
    write("out/_SUCCESS", "")
    assert "the job gave up" in failure(PROBE, "fault", "in", "-o", "out/", "--overwrite",
                                        "--fault", "throw-after-write", **ON_NODES)
    assert joined("out") == "earlier"


@pytest.mark.parametrize("job", [["graph", "-o", "out.h5"], ["wordcount", "-o", "out"]])
def test_a_full_server_is_named_as_the_cause(job):
    write_edges()
    with pytest.raises(OSError), open("filler", "wb") as filler:
        os.posix_fallocate(filler.fileno(), 0, 1 << 30)  # keeps what it got
    try:
        result = start(RANKFOLD, *job, "in", **ON_NODES)
        message = only_message(result.communicate(timeout=200)[1])
    finally:
        os.remove("filler")
    assert result.returncode == 1 and f"cannot write {job[-1]}: No space left" in message
    assert os.listdir() == ["in"]
