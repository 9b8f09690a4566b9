"""Slurm on this machine's own kernel, so without cgroups. guest/ has a cluster with them."""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import manual
import pytest
from launch import (BUILD, INPUTS, MIB, OPEN_MPI, ROOT, output, random_words, succeed, table,
                    wait_for, write)
from private_slurm import private_slurm

pytestmark = pytest.mark.launched
PLUGIN = "pmix" if OPEN_MPI else "pmi2"


@pytest.fixture(scope="module")
def slurm():
    with private_slurm("ProctrackType=proctrack/linuxproc\nTaskPlugin=task/none") as cluster:
        yield cluster


def test_word_count_takes_its_budget_from_the_allocation(slurm):
    write("my text", random_words(50000, 9000))
    slurm.complete("job.sbatch", "wordcount", "my text", "-o", "my counts", "--report", "report",
                   settings=["--mem=600M"])
    assert Path("my counts").read_text() == output("wordcount", "my text")
    figures = json.loads(Path("report").read_text())
    assert figures["ranks"] == 4
    assert 100 * MIB < figures["counters"]["memory_budget_bytes"] < 236 * MIB


def test_a_query_joins_across_the_nodes(slurm):
    write("a.csv", "k,v\n" + "".join(f"{n},{n % 7}\n" for n in range(1_000_000)))
    write("q.sql", "SELECT count(*) AS n FROM 'a.csv' a JOIN 'a.csv' b ON a.k = b.k + 1 "
                   "WHERE a.v > (SELECT avg(v) FROM 'a.csv')")
    slurm.complete("job.sbatch", "sql", "-f", "q.sql", "-o", "out", "--report", "report",
                   "--memory", "32M")  # too little to broadcast a side
    assert Path("out").read_text() == f"n\n{sum(n % 7 >= 3 for n in range(1, 1_000_000))}\n"
    assert json.loads(Path("report").read_text())["counters"]["bytes_joined"] > 0


SCRIPT = """
import os, rankfold as rf
def places(line):
    print("seen") if line == "0" else None
    return [((os.environ["SLURMD_NODENAME"], int(line) % 2), 1)]
counts = rf.lines("in").map_reduce(places, rf.sum).to_pandas(report="report")
rf.sql("SELECT count(DISTINCT key['1']) AS nodes, sum(value) AS lines FROM counts",
       counts=counts).write("out")
assert [n for n, in rf.read("in").rows()] == list(range(400_000))
try:
    rf.lines("in").map_batches(lambda batch: 1 / 0).write("never")
except rf.Error as error:
    print(str(error).splitlines()[-1])
"""


def test_a_python_script_starts_a_rank_for_each_task(slurm):
    write("in", "".join(f"{n}\n" for n in range(400_000)))
    slurm.complete("python.sbatch", write("script.py", SCRIPT))
    assert Path("out").read_text() == "nodes\tlines\n2\t400000\n"
    assert json.loads(Path("report").read_text())["ranks"] == 4
    assert {"seen", "ZeroDivisionError: division by zero"} <= {*Path("log").read_text().split("\n")}
    assert sorted(os.listdir()) == ["in", "log", "out", "report", "script.py"]


@pytest.mark.parametrize("tasks", [1, 4])
def test_a_python_script_runs_as_one_task_but_not_as_several(slurm, tasks):
    script = "import rankfold as rf; print(*rf.sql('SELECT 42').rows(ranks=2))"
    step = slurm.call("srun", f"--mpi={PLUGIN}", "-n", tasks, sys.executable, "-c", script)
    assert step.stdout == ("(42,)\n" if tasks == 1 else "")
    assert ("without mpirun or srun" in step.stderr) == (tasks > 1)


def test_streaming(slurm):
    job = ["streaming", "-input", write("in", random_words(5000, 900)), "-D", "mapred.map.tasks=5",
           "-mapper", "python3 words.py", "-reducer", "sum.py", "-numReduceTasks", 3,
           "-file", *(INPUTS / "streaming").glob("*.py"), "-output"]
    slurm.complete("job.sbatch", *job, "many")
    succeed(*job, "one")
    assert subprocess.run(["diff", "-r", "one", "many"]).returncode == 0


def test_hadoop_jar_takes_the_whole_allocation(slurm):
    write("hdfs/in", "b\na\n")
    script = (f"export RANKFOLD_HDFS=hdfs; {BUILD}/share/rankfold/hadoop/bin/hadoop jar "
              "hadoop-streaming.jar -input /in -output /out -mapper cat")
    batch = slurm.call("sbatch", "--wait", "--nodes=2", "--ntasks=4", "--output=log", "--wrap",
                       script)
    assert batch.returncode == 0 and "on 4 ranks" in Path("log").read_text()
    assert Path("hdfs/out/part-00000").read_text() == "a\t\nb\t\n"


@pytest.mark.parametrize("script, arguments, settings, named, status", [
    ("job.sbatch", ["wordcount", "gone", "-o", "o"], [], "cannot read gone", 1),
    ("job.sbatch", ["wordcount", "gone"], [], "output path", 2),
    ("job.sbatch", ["wordcount", "gone", "-o", "o"], ["--mem=150M"], "Slurm's allocation", 1),
    ("pagerank.sbatch", ["o", "gone"], [], "cannot read gone", 1)])
def test_failures_fail_in_slurm(slurm, script, arguments, settings, named, status):
    job = slurm.submit(script, *arguments, settings=settings)
    # With --kill-on-bad-exit, Slurm may kill a task that is ending, and then reports that.
    assert slurm.ending(job) in (f"{status}:0", *["137:0", "9:0"] * (script == "job.sbatch"))
    assert Path("log").read_text().count(named) == 1


def test_the_refusal_names_a_plugin_that_works(slurm):
    job = ["-n2", "rankfold", "wordcount", write("in", "fig")]
    refused = slurm.call("srun", *job)
    assert refused.returncode == 1 and f"srun --mpi={PLUGIN}," in refused.stderr
    assert slurm.call("srun", f"--mpi={PLUGIN}", *job).stdout == "fig\t1\n"


def test_standard_input_that_srun_gives_to_all_tasks(slurm):
    result = slurm.call("srun", f"--mpi={PLUGIN}", "-n2", "rankfold", "wordcount", "-",
                        stdin="fig plum\n" * 1000000)
    assert (result.returncode, result.stdout) == (0, "fig\t1000000\nplum\t1000000\n")


def test_own_ranks_stay_on_their_node_and_are_refused_under_srun(slurm):
    job = f"rankfold wordcount {write('in', 'fig')} -n 3 -o out"
    refused = slurm.call("srun", f"--mpi={PLUGIN}", "-n1", *job.split())
    assert refused.returncode == 2 and "leave it out" in refused.stderr
    batch = slurm.call("sbatch", "--wait", "--nodes=2", "--output=log", "--wrap", job)
    assert batch.returncode == 0
    assert Path("out").read_text() == "fig\t1\n" and "on 3 ranks" in Path("log").read_text()


def test_pagerank_is_signalled_requeued_and_carries_on(slurm):
    draw = random.Random(1).randrange
    write("in", table((draw(2000), draw(2000)) for _ in range(10000)))
    options = ["in", "--iterations", 4000, "--damping", 0.999]
    first = slurm.submit("pagerank.sbatch", "my scores", *options, "--checkpoint-every", 50,
                         RANKFOLD_REQUEUES="0")
    slurm.signal_once_it_saves(first, "my scores.checkpoint")
    assert slurm.ending(first) == "75:0"

    job = slurm.submit("pagerank.sbatch", "my scores", *options, "--checkpoint-every", 200)
    slurm.signal_once_it_saves(job, "my scores.checkpoint")
    slurm.release_once_requeued(job)
    assert slurm.ending(job) == "0:0", Path("log").read_text()
    assert "resumed from iteration" in Path("log").read_text()
    assert Path("my scores").read_text() == output("pagerank", *options)


def test_any_job_is_warned_of_its_time_limit_requeued_and_carries_on(slurm):
    job = ["streaming", "-input", write("in", table((n,) for n in range(400))),
           "-numReduceTasks", 3, "-inputformat", "NLineInputFormat", "-mapper"]
    succeed(*job, "cat", "-output", "whole")
    Path("wait").touch()
    slow = f"sh -c 'test ! -e {Path('wait').resolve()} || sleep 1; cat'"
    # Slurm itself sends the signal, when it next looks at its time limits.
    number = slurm.submit("job.sbatch", *job, slow, "-output", "out", "--checkpoint", "saved",
                          settings=["--time=2", "--signal=USR1@115"])
    wait_for(lambda: slurm.field(number, "Restarts") == "1"
             or slurm.field(number, "JobState") in ("FAILED", "TIMEOUT"), 200)
    assert slurm.field(number, "Restarts") == "1", Path("log").read_text()
    Path("wait").unlink()
    slurm.release_once_requeued(number)
    assert slurm.ending(number) == "0:0", Path("log").read_text()
    assert Path("log").read_text().count("stopped at a checkpoint") == 1
    assert subprocess.run(["diff", "-r", "whole", "out"]).returncode == 0


def test_the_scaling_sweep_and_its_plot(slurm):
    slurm.complete("scaling.sbatch", "sweep", "wordcount", INPUTS / "harbour.txt")
    reports = Path("sweep").glob("*.json")
    shown = subprocess.run([sys.executable, ROOT / "bench/scaling.py", *reports],
                           capture_output=True, text=True, check=True).stdout
    assert [line.split("\t")[0] for line in shown.splitlines()] == ["Ranks", "2", "4"]
    assert Path("scaling.png").exists()


def test_the_check_for_a_cluster(slurm):
    slurm.complete("check.sbatch", "my check/", 1)
    page = Path("my check/check.md").read_text()
    rows = re.findall(r"^\| (\d) \| (\d) \| [\d.]+ \| ([\d.]+) \| \w[\w ]*, [\d.]+ s", page, re.M)
    assert [row[:2] for row in rows] == [("1", "2"), ("2", "4")] * 3
    one, two = (json.loads(Path(f"my check/join/nodes-{n}.json").read_text()) for n in (1, 2))
    assert rows[3][2] == f"{one['seconds']['total'] / two['seconds']['total']:.2f}"
    assert page.count("the same bytes") == 4 and not Path("my check/data").exists()
    assert slurm.ending(slurm.submit("check.sbatch", "my check", 1)) == "2:0"


def test_the_check_fails_where_the_bytes_differ(slurm):
    os.chmod(write("faulty", """#!/bin/sh
[ "$1 $SLURM_STEP_NUM_NODES" != "wordcount 2" ] || exec rankfold "$@" --top 1
[ "$1" != pagerank ] && exec rankfold "$@"
"""), 0o755)
    job = slurm.submit("check.sbatch", "check", 1, RANKFOLD=Path("faulty").resolve())
    assert slurm.ending(job) == "1:0"
    sections = Path("check/check.md").read_text().split("## ")[1:]
    assert ["FAILED" in section for section in sections] == [True, False, True, True]


def test_the_combining_study(slurm):
    slurm.complete("combining.sbatch", "study", INPUTS / "harbour.txt", "--quick", "--sizes", "1K",
                   "--studies", "wordcount")
    assert len(Path("study/combining.csv").read_text().splitlines()) == 3


@pytest.mark.parametrize("page", manual.ON_SLURM)
def test_the_manual_shows_what_happens(slurm, page):
    manual.assert_true_to_life(page, ROOT, slurm.variables)


@pytest.mark.parametrize("plugin", [PLUGIN, "none"])
def test_commands_typed_into_the_shell_of_several_tasks(slurm, plugin):
    write("in", "fig")
    keyboard, terminal = os.openpty()
    shell = subprocess.Popen(
        ["setsid", "--ctty", "--wait", "srun", f"--mpi={plugin}", "-n", "4", "--pty", "bash",
         "--norc"], env=slurm.variables, stdin=terminal, stdout=terminal, stderr=terminal)
    os.write(keyboard, b"rankfold --help > help; rankfold wordcount in > one 2>&1; "
                       b"rankfold wordcount in -n 3 > three 2>&1; exit\n")
    assert shell.wait(120) == 0
    assert "Usage" in Path("help").read_text()
    for name, ranks in (("one", "1 rank"), ("three", "3 ranks")):
        assert Path(name).read_text().startswith("fig\t1\n") and ranks in Path(name).read_text()
