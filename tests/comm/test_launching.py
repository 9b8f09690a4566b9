"""Starting MPI: beside other runs, under a site's settings, and in Slurm's shells."""

import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from launch import (MIB, MPI_VERSION, OPEN_MPI, RANKFOLD, output, ranks_of, report, start, wait_for,
                    write)

pytestmark = pytest.mark.launched
PLAIN = {name: value for name, value in os.environ.items() if not name.startswith("OMPI_MCA_")}


def count_words(*options, **variables):
    return subprocess.run([RANKFOLD, "wordcount", "in", "-q", *options], capture_output=True,
                          env={**PLAIN, **variables}, stdin=subprocess.DEVNULL, timeout=120)


@pytest.mark.parametrize("options, runs", [([], 600), (["-n", "2"], 40)])
def test_runs_side_by_side_all_succeed_and_leave_nothing(options, runs):
    write("in", "fig")
    os.mkdir("temporary")
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda _: count_words(*options, TMPDIR=os.path.abspath("temporary")),
                           range(runs if OPEN_MPI else 8))
    assert {(one.returncode, one.stdout, one.stderr) for one in results} == {(0, b"fig\t1\n", b"")}
    left = list(Path("temporary").rglob("*"))
    if b"(Open MPI) 5" in MPI_VERSION and not options:  # a single rank of it leaves empty folders
        left = [path for path in left if path.is_file() or "ompi." not in str(path)]
    assert left == []


@pytest.mark.parametrize("options", [[], ["-n", "2"]])
@pytest.mark.parametrize("choice, is_left", [("pml = ^ucx\nbtl = ^openib,ofi # old\n", False),
                                             ("pml = ob1,ucx\n", True), ("btl = self,tcp\n", True),
                                             ("pml_ucx_priority = 99\n", True)])
def test_no_choice_of_a_site_is_overridden(options, choice, is_left):
    write("in", "fig")
    write("site/openmpi-mca-params.conf", choice)
    result = count_words(*options, OPAL_SYSCONFDIR=os.path.abspath("site"), HOME=os.getcwd(),
                         OMPI_MCA_pml_base_verbose="10", OMPI_MCA_btl_tcp_if_include="lo")
    assert (result.returncode, result.stdout) == (0, b"fig\t1\n"), result.stderr
    if OPEN_MPI and not is_left:
        assert b"component cm" not in result.stderr and b"component ob1" in result.stderr
    elif OPEN_MPI and "pml =" not in choice:
        assert b"component cm" in result.stderr


def test_a_rank_that_is_paused_again_and_again_still_commits():
    job = start("wordcount", "-", "-o", "out", ranks=2, stdin=subprocess.PIPE)
    wait_for(lambda: len(ranks_of(job)) == 2)
    ranks = ranks_of(job)
    job.stdin.write(b"fig\n")
    job.stdin.close()
    deadline = time.monotonic() + 60
    while job.poll() is None:
        assert time.monotonic() < deadline
        for number in (signal.SIGSTOP, signal.SIGCONT):
            for rank in ranks:
                with suppress(ProcessLookupError):
                    os.kill(rank, number)
            time.sleep(0.02)
    assert job.returncode == 0 and open("out").read() == "fig\t1\n"


def test_own_ranks_share_the_memory_of_all_cpus_of_the_allocation():
    slurm = {"SLURM_MEM_PER_CPU": "100", "SLURM_CPUS_ON_NODE": "8"}
    figures = report("wordcount", write("in", "fig"), "-n", 2, env=slurm)
    assert figures["counters"]["memory_budget_bytes"] == (400 - 64) * MIB // 10 * 7


def test_own_ranks_in_the_shell_of_a_step():
    step = {"SLURM_STEP_NUM_TASKS": "3", "SLURM_PROCID": "0", "SLURM_PTY_PORT": "40000",
            "SLURM_TASK_PID": str(os.getpid()), "PMI_RANK": "0", "PMI_SIZE": "3"}
    assert output("wordcount", write("in", "fig"), "-n", 2, env=step) == "fig\t1\n"


@pytest.mark.parametrize("options", [[], ["-n", "2"]])
@pytest.mark.parametrize("own", [{}, {"HWLOC_COMPONENTS": "-gl"}])
def test_children_get_only_the_users_own_choice_of_hwlocs_components(options, own):
    subprocess.run([RANKFOLD, "streaming", "-input", write("in", "fig"), "-output", "out", *options,
                    "-mapper", "printenv", "-numReduceTasks", "0"],
                   env={**PLAIN, **own}, check=True)
    seen = [line.strip() for line in open("out/part-00000") if line.startswith("HWLOC_COMP")]
    assert seen == [f"{name}={value}" for name, value in own.items()]
