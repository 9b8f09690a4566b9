"""Jobs under seeded faults. Status 0 must mean the right result, and any other the earlier one.

`./dev faults COUNT SEED` runs more of them.
"""

import bz2
import gzip
import lzma
import os
import random
import shutil
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from launch import (command, environment, on_small_disk, only_message, random_words, ranks_of,
                    start, succeed, table, wait_for, wait_for_io, write)

pytestmark = pytest.mark.launched
COUNT = int(os.environ.get("RANKFOLD_FAULTS", 48))
SEED = int(os.environ.get("RANKFOLD_FAULT_SEED", 1))

SAVING = ["pagerank", "../edges", "--iterations", 12, "--checkpoint-every", 1, "--checkpoint"]
JOBS = [["wordcount", "../text", "-o", "out"], ["wordcount", "../text", "-o", "out/"],
        ["wordcount", "../text", "--compress", "gzip", "-o", "out"],
        ["tdm", "../text", "--document", "line", "--matrix", "h5", "-o", "out"],
        ["streaming", "-input", "../text", "-mapper", "cat", "-reducer", "uniq",
         "-numReduceTasks", 3, "-output", "out"],
        [*SAVING, "saved", "-o", "out"],
        ["communities", "../edges", "--checkpoint-every", 1, "--checkpoint", "saved", "-o", "out"],
        ["sql", "SELECT a.text, count(*) FROM t a JOIN t b ON left(a.text, 5) = left(b.text, 5) "
         "GROUP BY 1", "--table", "t=../text", "-o", "out"],
        ["clean", "../text", "--rules", "none", "--dedup", "near", "--shuffle", "-o", "out"],
        ["../words.py", "../text"]]
SCRIPT = """import sys, rankfold as rf
try:
    counts = rf.lines(sys.argv[1]).map_reduce(lambda line: [(w, 1) for w in line.split()], rf.sum)
    counts.write("out", overwrite=True, report="report", ranks=int(sys.argv[-1]))
except rf.Error as error:
    sys.exit(f"rankfold: {error}")
"""
EARLIER = {"part": b"earlier"}


def content():
    """Of the output, in a form that does not depend on the ranks."""
    joined = {}
    for path in sorted(Path("out").iterdir()) if Path("out").is_dir() else [Path("out")]:
        data = path.read_bytes()
        name = "part" if path.name.startswith(("part", "out")) else path.name
        joined[name] = joined.get(name, b"") + (
            gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)
    assert not Path("out").is_dir() or joined.pop("_SUCCESS") == b""
    return joined


def program_for(words):
    return {"program": sys.executable} if words[0].endswith(".py") else {}


class Trial:
    """One run in a directory of its own, with an earlier output and report."""

    def __init__(self, draw, job, right):
        self.draw, self.right, self.program = draw, right, program_for(job)
        self.words = [*job, "--overwrite", "--report", "report", "-n", draw.choice([1, 2, 3])]
        if job[-1] == "out/" or job[0] in ("tdm", "streaming"):
            write("out/part-00000", "earlier")
            write("out/_SUCCESS", "")
        else:
            write("out", "earlier")
        write("report", "")

    def judge(self, status, errors, cause, killed=False):
        if status == 0:
            assert content() == self.right and Path("report").read_text()
        elif killed:  # it may have been publishing
            assert status in (1, -signal.SIGKILL) and content() in (EARLIER, self.right)
            assert status != 1 or b"a rank died" in errors
        else:
            assert status == 1 and cause in only_message(errors)
            assert content() == EARLIER and not Path("report").read_text()
        assert killed or not list(Path().rglob(".*.tmp"))
        if status != 0 and Path("saved").exists():
            succeed(*self.words)
            assert content() == self.right
        return "done" if status == 0 else "failed"

    def signal(self):
        number = self.draw.choice([signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
        to_one_rank, which, delay = self.draw.random() < 0.5, self.draw.random(), self.draw.random()
        job = start(*self.words, **self.program)
        wait_for(lambda: job.poll() is not None or all_listen(job, self.words[-1]))
        wait_for_io(job, int(500 ** delay) - 1)
        ranks = ranks_of(job)
        # Signals to a user's own Python are the matter of tests/python.
        if ranks and (to_one_rank or number == signal.SIGKILL or self.program):
            subprocess.run(["kill", f"-{number}", str(ranks[int(which * len(ranks))])],
                           capture_output=True)
        elif not self.program:
            job.send_signal(number)
        errors = job.communicate(timeout=60)[1]
        return self.judge(job.returncode, errors, number.name, killed=number == signal.SIGKILL)

    def full_disk(self):
        os.mkdir("../small")
        mount = on_small_disk("../small", f"{int(16 * 40 ** self.draw.random())}k")
        there = ('here=$PWD; cp -a . ../small && cd ../small && "$@"; status=$?; '
                 'rm -rf "$here/out"; cp -a . "$here"; exit $status')
        result = subprocess.run(
            [*mount, "sh", "-c", there, "sh", *command(*self.words, **self.program)],
            capture_output=True, timeout=60, env=environment())
        os.rmdir("../small")
        return self.judge(result.returncode, result.stderr, "No space left")

    def damaged_file(self):
        if "saved" in self.words:
            first = [*SAVING[:3], 6, *SAVING[4:], "saved"]
            succeed(*(first if self.words[0] == "pagerank" else self.words[:6]))
            path = self.draw.choice(sorted(Path("saved").iterdir()))
        else:
            name, pack = self.draw.choice(
                [("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress)])
            path = Path(write(f"text.{name}", pack(Path("../text").read_bytes())))
            if self.words[0] == "tdm":  # it would name its documents after this file
                self.right = None
            self.words = [str(word).replace("../text", str(path)) for word in self.words]
        data = bytearray(path.read_bytes())
        at = self.draw.randrange(self.draw.choice([12, 2000, len(data)]))
        if self.right is None or self.draw.random() < 0.5:
            del data[at:]
        else:
            data[at] ^= 1 << self.draw.randrange(8)
        path.write_bytes(data)
        job = start(*self.words, **self.program)
        errors = job.communicate(timeout=60)[1]
        return self.judge(job.returncode, errors, f"{path} is damaged")


def all_listen(job, count):
    """Whether all ranks have started MPI, and take signals."""
    def listens(rank):
        try:
            lines = dict(line.split(":") for line in Path(f"/proc/{rank}/status").open())
        except OSError:
            return True
        caught, blocked = (int(lines[name], 16) >> (signal.SIGTERM - 1) & 1
                           for name in ("SigCgt", "SigBlk"))
        return caught and not blocked

    ranks = ranks_of(job)
    return len(ranks) == count and all(map(listens, ranks))


def in_new_directory(home):
    os.chdir(home)
    shutil.rmtree("run", ignore_errors=True)
    os.mkdir("run")
    os.chdir("run")


def test_seeded_faults(capsys):
    home = Path.cwd()
    write("text", random_words(60000, 20000))
    write("words.py", SCRIPT)
    edge = random.Random(1).randrange
    write("edges", table((edge(5000), edge(5000)) for _ in range(20000)))
    unbroken = []
    for job in JOBS:
        in_new_directory(home)
        succeed(*job, "-n", 1, **program_for(job))
        unbroken.append((job, content()))

    outcomes = Counter()
    for number in range(COUNT):
        draw = random.Random(f"{SEED} {number}")
        in_new_directory(home)
        trial = Trial(draw, *draw.choice(unbroken))
        fault = draw.choice([trial.signal, trial.signal, trial.full_disk, trial.damaged_file])
        print(number, fault.__name__, *trial.words)
        outcomes[fault.__name__, fault()] += 1
    with capsys.disabled():
        print(f"\n{COUNT} faults:", ", ".join(
            f"{kind} {outcome} {count}" for (kind, outcome), count in sorted(outcomes.items())))
    assert all(outcomes[kind, "failed"] for kind in ("signal", "full_disk", "damaged_file"))
