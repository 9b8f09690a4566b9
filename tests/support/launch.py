"""Runs the built command. Tests start in an empty directory.

Most tests are about a job's logic, so run() gives the job to ranks that are alive already. It
launches new processes for a test that is marked `launched`, and where the job needs its own.
"""

import json
import math
import os
import random
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from in_process import RANKS, JobServer

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RANKFOLD_BUILD", ROOT / "build"))
RANKFOLD = BUILD / "rankfold"
PROBE = BUILD / "tests" / "probe_jobs"
UNIT_TESTS = BUILD / "tests" / "unit_tests"
INPUTS = ROOT / "inputs"
RANK_COUNTS = (1, 2, 3, 5)
SANITIZED = "RANKFOLD_SANITIZED" in os.environ
HAS_PARQUET = "RANKFOLD_HAS_PARQUET" in os.environ
MIB = 1 << 20
MPI_VERSION = subprocess.run(["mpirun", "--version"], capture_output=True).stdout
OPEN_MPI = b"Open MPI" in MPI_VERSION
needs_parquet = pytest.mark.skipif(not HAS_PARQUET, reason="this build has no Parquet")


def public(name):
    path = Path(os.environ.get("RANKFOLD_TEST_DATA", "/nonexistent")) / name
    if not path.exists():
        pytest.skip(f"the public file {name} is absent")
    return path


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def command(*arguments, ranks=1, program=RANKFOLD):
    """One rank runs without a launcher."""
    launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
    return launcher + [str(word) for word in (program, *arguments)]


def call(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def environment(**more):
    # Skips a helper daemon, and mpirun's pauses between the signals that end a failed job.
    quick = {"OMPI_MCA_ess_singleton_isolated": "1", "OMPI_MCA_odls_base_sigkill_timeout": "0"}
    return {**os.environ, **quick, **more}


class InProcess:
    is_allowed = True
    server = None

    @classmethod
    def takes(cls, words, ranks):
        measures_memory = "--memory" in words and "--report" in words
        return (cls.is_allowed and words[0] == str(RANKFOLD) and ranks <= RANKS
                and not {"-n", "hadoop-fs"} & set(words) and not measures_memory)

    @classmethod
    def run(cls, *request):
        if not cls.server or not cls.server.is_alive():
            cls.sessions = tempfile.TemporaryDirectory()
            cls.server = JobServer(BUILD / "tests/job_server",
                                   environment(OMPI_MCA_orte_tmpdir_base=cls.sessions.name))
        return cls.server.run(*request)


def run(*arguments, ranks=1, program=RANKFOLD, stdin=b"", env=None, first_signal=0):
    """`first_signal` is pending when the job starts."""
    def hold_signal():
        signal.pthread_sigmask(signal.SIG_BLOCK, [first_signal])
        os.kill(os.getpid(), first_signal)

    words, variables = command(*arguments, program=program), environment(**(env or {}))
    if InProcess.takes(words, ranks):
        return InProcess.run(words, ranks, stdin, variables, first_signal)
    # mpirun would not pass that signal on, as -n does.
    words = [*words, "-n", str(ranks)] if first_signal else command(*arguments, ranks=ranks,
                                                                    program=program)
    return subprocess.run(words, input=stdin, capture_output=True, timeout=300, env=variables,
                          preexec_fn=hold_signal if first_signal else None)


def start(*arguments, ranks=1, program=RANKFOLD, **popen):
    popen = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, "env": environment(), **popen}
    return subprocess.Popen(command(*arguments, ranks=ranks, program=program), **popen)


def succeed(*arguments, **options):
    result = run(*arguments, **options)
    assert result.returncode == 0, result.stderr.decode(errors="replace")
    return result


def output(*arguments, **options):
    return succeed(*arguments, **options).stdout.decode(errors="surrogateescape")


def summary(*arguments, **options):
    return succeed(*arguments, **options).stderr.decode(errors="replace")


def same_output(*arguments):
    """The output, which must not depend on the number of ranks."""
    first, *others = (output(*arguments, ranks=ranks) for ranks in RANK_COUNTS)
    assert all(other == first for other in others)
    return first


def report(*arguments, **options):
    succeed(*arguments, "--report", "report.json", **options)
    return json.loads(Path("report.json").read_text())


def assert_within(figures, budget_mib):
    if not SANITIZED:
        assert max(r["peak_rss_bytes"] for r in figures["per_rank"]) <= (budget_mib + 64) * MIB


def only_message(stderr):
    text = stderr.decode(errors="replace")
    assert text.count("rankfold: ") == 1, text
    assert "Process received signal" not in text and "terminate called" not in text, text
    return text[text.index("rankfold: "):]


def failure(*arguments, status=1, **options):
    """The one message of a run that must fail and leave nothing behind."""
    before = set(os.listdir())
    result = run(*arguments, **options)
    assert result.returncode == status, result.stderr.decode(errors="replace")
    assert result.stdout == b""
    assert set(os.listdir()) == before
    return only_message(result.stderr)


def children_of(process):
    return [int(child) for task in Path(f"/proc/{process}/task").glob("*/children")
            for child in task.read_text().split()]


def ranks_of(job):
    """The ids of the processes that are a running job's ranks, through any launcher."""
    def is_ours(process):
        return Path(os.readlink(f"/proc/{process}/exe")) in (RANKFOLD.resolve(), PROBE.resolve())

    def below(process):
        # Until a rank's child has started its command, it looks like a rank itself.
        lower = [rank for child in children_of(process)
                 if not (is_ours(process) and is_ours(child)) for rank in below(child)]
        return lower or [process] * is_ours(process)

    try:
        return below(job.pid)
    except OSError:  # it is ending
        return []


def on_small_disk(directory, size):
    """Words that run a command with a new disk at `directory`, and then list what it holds."""
    words = ["unshare", "-rm", "sh", "-c",
             f"mount -t tmpfs -o size={size} none {directory} || exit 99\n"
             f'"$@"; status=$?; ls -A {directory}; exit $status', "sh"]
    if subprocess.run([*words, "true"], capture_output=True).returncode != 0:
        pytest.skip("this user cannot mount a small disk")
    return words


def wait_for_io(job, calls):
    """Until the job's ranks have made so many more reads and writes, or have ended. Unlike a sleep,
    this hits the same part of the job on a slow machine as on a fast one."""
    def made():
        try:
            return sum(int(line.split()[1]) for rank in ranks
                       for line in Path(f"/proc/{rank}/io").read_text().splitlines()[2:4])
        except OSError:
            return math.inf

    ranks = ranks_of(job)
    wanted = made() + calls
    wait_for(lambda: made() >= wanted or job.poll() is not None, pause=0.0002)


def wait_for(condition, seconds=60, pause=0.002):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(pause)


def rows(text):
    return [line.split("\t") for line in text.split("\n")[:-1]]


def table(lines):
    return "".join("\t".join(map(str, line)) + "\n" for line in lines)


def random_words(count, distinct, seed=1):
    draw = random.Random(seed).randrange
    return "".join(f"w{draw(distinct)}{' ' if i % 10 else chr(10)}" for i in range(1, count + 1))
