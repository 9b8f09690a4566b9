"""Each failure is really caused. An earlier output must survive it, and no spill file may."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from launch import (OPEN_MPI, PROBE, RANKFOLD, command, environment, failure, on_small_disk,
                    only_message, output, random_words, ranks_of, run, start, wait_for, write)

pytestmark = pytest.mark.launched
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
    ("throw-after-write", "the job gave up")])
def test_an_error_on_one_rank_stops_all(fault, message, ranks):
    assert message in failure("fault", *OPTIONS, "--fault", fault, program=PROBE, ranks=ranks)


@pytest.mark.parametrize("fault, message", [("throw-beside-stuck", "the mapper gave up"),
                                            ("collective-in-destructor", "a destructor")])
def test_ranks_that_cannot_agree_abort(fault, message):
    job = ["fault", *OPTIONS, "--fault", fault]
    assert message in failure(*job, "-n", 3, program=PROBE)
    result = run(*job, program=PROBE, ranks=3)
    # MPICH's launcher mixes in the signal with which it kills the other ranks.
    assert result.returncode in ((1,) if OPEN_MPI else (1, 9))
    assert message in only_message(result.stderr)


def test_a_stuck_rank_ends_after_a_signal_to_it_alone():
    job = start("fault", *OPTIONS, "--fault", "stuck", "-n", 2, program=PROBE)
    wait_for(lambda: Path("paused").exists() and Path("paused").read_text())
    os.kill(int(Path("paused").read_text()), signal.SIGTERM)
    assert b"stopped by SIGTERM" in job.communicate(timeout=30)[1] and job.returncode == 1


@pytest.mark.parametrize("fault", ["kill-in-map", "kill-in-exchange", "kill-in-write"])
def test_a_killed_rank(fault):
    job = ["fault", *OPTIONS, "--fault", fault]
    launched = run(*job, program=PROBE, ranks=3)
    assert launched.returncode == (137 if OPEN_MPI else 9)
    assert b"signal 9" in launched.stderr + launched.stdout
    own = run(*job, "-n", 3, program=PROBE)
    assert own.returncode == 1 and b"a rank died" in own.stderr and b"signal 9" in own.stderr
    assert sorted(n for n in os.listdir() if not n.startswith(".")) == ["in", "out", "scratch"]


def test_a_missing_input():
    assert "cannot read gone: No such file" in failure("wordcount", "gone", *OPTIONS, ranks=3)


def test_an_input_that_only_one_rank_sees():
    job = [str(RANKFOLD), "wordcount", "in"]
    result = subprocess.run(["mpirun", "-n", "1", *job, ":", "-n", "1", "-wdir", "scratch", *job],
                            capture_output=True, timeout=60, env=environment())
    assert result.returncode == 1 and "in on rank 1" in only_message(result.stderr)


def spilling_job(*more, **options):
    """A job that has a spill file open and waits for more input."""
    job = start("wordcount", "-", *OPTIONS, *more, stdin=subprocess.PIPE, **options)
    text = random_words(500000, 10**9).encode()
    for _ in range(12):
        job.stdin.write(text)
    job.stdin.flush()
    return job


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("ranks", [1, 2])
def test_signals(number, ranks):
    job = spilling_job("-n", ranks)
    job.send_signal(number)
    assert job.wait(30) == 1 and number.name in only_message(job.stderr.read())
    assert sorted(os.listdir()) == ["in", "out", "scratch"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("waits_for", ["its input", "its last moment"])
def test_a_signal_to_mpirun(number, waits_for):
    """Open MPI lets the ranks go on for a second, and meanwhile ends their standard input."""
    words = ["-", *OPTIONS] if waits_for == "its input" else OPTIONS
    fault = "pause" if waits_for == "its input" else "pause-after-write"
    job = start("fault", *words, "--fault", fault, program=PROBE, ranks=2, stdin=subprocess.PIPE,
                env=environment(OMPI_MCA_odls_base_sigkill_timeout="1"))
    wait_for(Path("paused").exists)
    ranks = ranks_of(job)
    job.send_signal(number)
    wait_for(lambda: Path("paused").read_text().endswith("signalled"))
    os.remove("paused")
    assert job.wait(30) == 1
    wait_for(lambda: not any(Path(f"/proc/{rank}/exe").exists() for rank in ranks))
    assert sorted(os.listdir()) == ["in", "out", "scratch"]


def test_an_output_that_cannot_be_published_takes_the_others_with_it():
    job = start("fault", *OPTIONS, "--report", "report", "--fault", "pause-after-write",
                program=PROBE, ranks=2)
    wait_for(Path("paused").exists)
    write("report/mine", "")
    os.remove("paused")
    assert "report is a directory" in only_message(job.communicate(timeout=30)[1])
    assert job.returncode == 1 and sorted(os.listdir()) == ["in", "out", "report", "scratch"]


def test_no_spill_outlives_sigkill():
    job = spilling_job()
    wait_for(lambda: any(f"{os.getcwd()}/scratch/" in os.path.realpath(link)
                         for link in Path(f"/proc/{job.pid}/fd").iterdir()))
    job.kill()
    assert job.wait(30) == -signal.SIGKILL


@pytest.mark.parametrize("where, named", [(["--scratch", "small"], "--scratch"),
                                          (["-o", "small/out"], "small/out")])
def test_a_full_disk(where, named):
    os.mkdir("small")
    mount = on_small_disk("small", "64k")
    write("in", random_words(3000000, 10**9))
    job = command("wordcount", "in", "--memory", "32M", *where, ranks=2)
    result = subprocess.run(mount + job, capture_output=True, timeout=120, env=environment())
    assert (result.returncode, result.stdout) == (1, b"")
    assert named in only_message(result.stderr) and b"No space" in result.stderr


def test_spills_never_go_to_memory_unasked():
    on_small_disk("scratch", "4k")
    write("in", random_words(3000000, 10**9))
    # Keeps what lies under /tmp within reach, through the working directory and an open file.
    script = ('exec 9<"$0"; mount -t tmpfs none /tmp && mount -t tmpfs none /var/tmp && '
              'TMPDIR=/tmp exec /proc/self/fd/9 wordcount in --memory 32M --top 1 "$@"')
    diskless = ["unshare", "-rm", "sh", "-c", script, RANKFOLD]
    refused = subprocess.run(diskless, capture_output=True, timeout=120, env=environment())
    assert refused.returncode == 1 and "name one with --scratch" in only_message(refused.stderr)
    chosen = subprocess.run([*diskless, "--scratch", "/tmp"], capture_output=True, timeout=120,
                            env=environment())
    assert chosen.returncode == 0 and b"spilled" in chosen.stderr


def test_a_default_budget_stays_within_the_allocation():
    assert "Slurm's allocation leaves a rank 50 MiB" in failure(
        "wordcount", "in", ranks=2, env={"SLURM_MEM_PER_NODE": "100"})


def test_slurm_tasks_that_mpi_did_not_join():
    plugin = "pmix" if OPEN_MPI else "pmi2"
    assert output("--slurm-plugin") == f"{plugin}\n"
    assert f"srun --mpi={plugin}," in failure("wordcount", "in", env={"SLURM_STEP_NUM_TASKS": "4"})
    assert "mpirun of the MPI" in failure("wordcount", "in", env={"PMI_SIZE": "4"})
    assert output("wordcount", "in", env={"SLURM_NTASKS": "4"}) != ""
