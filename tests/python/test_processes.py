"""A user's script: what it leaves behind when it or its job ends early, and how it may start."""
import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from launch import RANKFOLD, environment, wait_for, write
from resuming import descendants

SLOW = """
import os, time
import rankfold as rf
def slow(line):
    open(f"started/{os.getpid()}", "w").close()
    time.sleep(600)
try:
    rf.lines("in").map_reduce(slow, rf.sum).write("out", ranks=2)
except (KeyboardInterrupt, rf.Error) as error:
    print(type(error).__name__, *rf.sql("SELECT 1").rows())
"""


def start_script(text, launcher=()):
    Path("temporary").mkdir()
    return subprocess.Popen([*launcher, sys.executable, "-c", text], stdin=subprocess.DEVNULL,
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                            env=environment(TMPDIR=str(Path.cwd() / "temporary")),
                            start_new_session=True)


def is_alive(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.fixture
def slow_script():
    """With both ranks in a long call, which they reach only if rank 0 serves during its own."""
    write("in", "a line\n" * 100_000)
    Path("started").mkdir()
    script = start_script(SLOW)
    wait_for(lambda: len(os.listdir("started")) == 2)
    processes = descendants(script.pid)
    yield script
    wait_for(lambda: not any(map(is_alive, processes)), seconds=20)
    assert sorted(os.listdir()) == ["in", "started", "temporary"]


def our_files():
    return list(Path("temporary").glob("*rankfold*"))


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_ctrl_c_leaves_the_interpreter_and_nothing_else(slow_script, send):
    directory, = our_files()
    assert stat.S_IMODE(directory.stat().st_mode) == 0o700
    send(slow_script.pid, signal.SIGINT)
    assert slow_script.communicate(timeout=60)[0] == "KeyboardInterrupt (1,)\n"
    assert our_files() == []


def test_a_rank_that_crashes_is_an_error(slow_script):
    worker = os.listdir("started")[0]
    rank = int(Path(f"/proc/{worker}/stat").read_text().rpartition(")")[2].split()[1])
    assert Path(f"/proc/{rank}/exe").resolve() == RANKFOLD.resolve()
    os.kill(rank, signal.SIGKILL)
    assert slow_script.communicate(timeout=60)[0] == "Error (1,)\n"
    assert our_files() == []


def test_a_single_rank_that_is_killed_is_named():
    write("in", "a line\n")
    script = start_script("import os, rankfold as rf\n"
                          "kill = lambda line: os.kill(os.getppid(), 9) or []\n"
                          "rf.lines('in').map_reduce(kill, rf.sum).write('out', ranks=1)")
    assert "a rank died, or its launcher did: Killed, as when memory" in script.communicate()[1]


def test_long_work_shows_progress_and_ends_with_its_script(slow_script):
    assert "after 2 s" in slow_script.stderr.readline()
    slow_script.kill()
    slow_script.wait()


def test_rows_that_are_left_unread_end_the_job():
    write("in", "a line\n" * 3_000_000)
    script = start_script("import os, rankfold as rf\n"
                          "rows = rf.lines('in').rows(ranks=2)\n"
                          "print(next(rows), 'libmpi' in open('/proc/self/maps').read())\n"
                          "del rows\n"
                          "print(open(f'/proc/self/task/{os.getpid()}/children').read())\n"
                          "next(kept := rf.lines('in').rows(ranks=2))")
    assert script.communicate(timeout=60) == ("('a line',) False\n\n", "")
    assert our_files() == []


def test_one_of_several_tasks_is_refused():
    query = "import rankfold as rf; rf.sql('SELECT 1').write('out', ranks=2)"
    script = start_script(query, ["mpirun", "-n", "2"])
    assert "without mpirun or srun" in script.communicate(timeout=60)[1]
    assert script.returncode != 0 and not os.path.exists("out")
