"""Each failure is really caused. An earlier output must survive it, and no spill file may."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from launch import (PROBE, RANKFOLD, command, environment, failure, only_message, output,
                    random_words, run, start, wait_for, write)

OPTIONS = ["in", "-o", "out", "--overwrite", "--scratch", "scratch", "--memory", "32M"]


@pytest.fixture(autouse=True)
def earlier_output(in_empty_directory):
    write("in", random_words(20000, 5000))
    write("out", "earlier")
    os.mkdir("scratch")
    yield
    assert Path("out").read_text() == "earlier"
    assert os.listdir("scratch") == []


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("fault, message", [
    ("throw", "the mapper gave up"), ("throw-int", "threw"), ("shrink", "shrank"),
    ("throw-in-exchange", "the combiner gave up"), ("short-write", "cannot write out"),
    ("throw-after-write", "the job gave up"), ("throw-beside-stuck", "the mapper gave up")])
def test_an_error_on_one_rank_stops_all(fault, message, ranks):
    assert message in failure("fault", *OPTIONS, "--fault", fault, program=PROBE, ranks=ranks)


@pytest.mark.parametrize("fault", ["kill-in-map", "kill-in-exchange", "kill-in-write"])
def test_a_killed_rank(fault):
    assert run("fault", *OPTIONS, "--fault", fault, program=PROBE, ranks=3).returncode != 0
    assert sorted(n for n in os.listdir() if not n.startswith(".")) == ["in", "out", "scratch"]


def test_a_missing_input():
    assert "cannot read gone: No such file" in failure("wordcount", "gone", *OPTIONS, ranks=3)


def test_an_input_that_only_one_rank_sees():
    job = [str(RANKFOLD), "wordcount", "in"]
    result = subprocess.run(["mpirun", "-n", "1", *job, ":", "-n", "1", "-wdir", "scratch", *job],
                            capture_output=True, timeout=60, env=environment())
    assert result.returncode == 1 and "in on rank 1" in only_message(result.stderr)


def spilling_job(ranks, **options):
    """A job that has a spill file open and waits for more input."""
    job = start("wordcount", "-", *OPTIONS, ranks=ranks, stdin=subprocess.PIPE, **options)
    text = random_words(500000, 10**9).encode()
    for _ in range(12):
        job.stdin.write(text)
    job.stdin.flush()
    return job


@pytest.mark.parametrize("number, ranks", [(signal.SIGINT, 1), (signal.SIGTERM, 1),
                                           (signal.SIGINT, 2), (signal.SIGTERM, 2)])
def test_signals(number, ranks):
    job = spilling_job(ranks, env=environment(OMPI_MCA_odls_base_sigkill_timeout="1"))
    job.send_signal(number)
    assert job.wait(30) != 0
    if ranks == 1:
        assert number.name in only_message(job.stderr.read())
    assert sorted(os.listdir()) == ["in", "out", "scratch"]


def test_no_spill_outlives_sigkill():
    job = spilling_job(1)
    wait_for(lambda: any(f"{os.getcwd()}/scratch/" in os.path.realpath(link)
                         for link in Path(f"/proc/{job.pid}/fd").iterdir()))
    job.kill()
    assert job.wait(30) == -signal.SIGKILL


@pytest.mark.parametrize("where, named", [(["--scratch", "small"], "--scratch"),
                                          (["-o", "small/out"], "small/out")])
def test_a_full_disk(where, named):
    os.mkdir("small")
    mount = ["unshare", "-rm", "sh", "-c", "mount -t tmpfs -o size=64k none small || exit 99\n"
             '"$@"; status=$?; ls -A small; exit $status', "sh"]
    if subprocess.run([*mount, "true"], capture_output=True).returncode != 0:
        pytest.skip("this user cannot mount a small disk")
    write("in", random_words(3000000, 10**9))
    job = command("wordcount", "in", "--memory", "32M", *where, ranks=2)
    result = subprocess.run(mount + job, capture_output=True, timeout=120, env=environment())
    assert (result.returncode, result.stdout) == (1, b"")
    assert named in only_message(result.stderr) and b"No space" in result.stderr


def test_slurm_tasks_that_mpi_did_not_join():
    assert "srun --mpi=pmix" in failure("wordcount", "in", env={"SLURM_STEP_NUM_TASKS": "4"})
    assert "mpirun of the MPI" in failure("wordcount", "in", env={"PMI_SIZE": "4"})
    assert output("wordcount", "in", env={"SLURM_NTASKS": "4"}) != ""
