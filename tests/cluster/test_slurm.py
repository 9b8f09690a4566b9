import json
import random
import subprocess
import sys
import time
from pathlib import Path

from launch import INPUTS, MIB, ROOT, output, random_words, succeed, table, wait_for, write

SCRIPTS = ROOT / "slurm"
BOTH_NODES = ["--nodes=2", "--ntasks-per-node=2", "--output=log"]


def submit(slurm, script, *arguments, settings=(), **variables):
    result = slurm("sbatch", "--parsable", *BOTH_NODES, *settings, SCRIPTS / script, *arguments,
                   **variables)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def field(slurm, job, name):
    time.sleep(0.1)
    words = slurm("scontrol", "show", "job", job).stdout.split()
    return dict(word.split("=", 1) for word in words if "=" in word)[name]


def ending(slurm, job):
    wait_for(lambda: field(slurm, job, "JobState") in ("COMPLETED", "FAILED"), 200)
    return field(slurm, job, "JobState")


def complete(slurm, *arguments, **options):
    job = submit(slurm, *arguments, **options)
    assert ending(slurm, job) == "COMPLETED", Path("log").read_text()


def test_word_count_takes_its_budget_from_the_allocation(slurm):
    write("my text", random_words(50000, 9000))
    complete(slurm, "job.sbatch", "wordcount", "my text", "-o", "my counts", "--report", "report",
             settings=["--mem=600M"])
    assert Path("my counts").read_text() == output("wordcount", "my text")
    figures = json.loads(Path("report").read_text())
    assert figures["ranks"] == 4
    assert 100 * MIB < figures["counters"]["memory_budget_bytes"] < 236 * MIB


def test_streaming(slurm):
    job = ["streaming", "-input", write("in", random_words(5000, 900)), "-D", "mapred.map.tasks=5",
           "-mapper", "python3 words.py", "-reducer", "sum.py", "-numReduceTasks", 3,
           "-file", *(INPUTS / "streaming").glob("*.py"), "-output"]
    complete(slurm, "job.sbatch", *job, "many")
    succeed(*job, "one")
    assert subprocess.run(["diff", "-r", "one", "many"]).returncode == 0


def test_failures_fail_in_slurm(slurm):
    for script, arguments, named in (("job.sbatch", ["wordcount", "gone", "-o", "o"], "read gone"),
                                     ("job.sbatch", ["wordcount", "gone"], "output path"),
                                     ("pagerank.sbatch", ["o", "gone"], "read gone")):
        Path("log").unlink(missing_ok=True)
        assert ending(slurm, submit(slurm, script, *arguments)) == "FAILED"
        assert Path("log").read_text().count(named) == 1


def test_pagerank_is_signalled_requeued_and_carries_on(slurm):
    draw = random.Random(1).randrange
    write("in", table((draw(2000), draw(2000)) for _ in range(10000)))
    options = ["in", "--iterations", 4000, "--damping", 0.999]

    def saved():
        return sorted(Path("my scores.checkpoint").glob("state-*"))

    def signal_once_it_saves(job):
        before = saved()
        wait_for(lambda: saved() != before, 200)
        slurm("scancel", "--signal=USR1", job)

    first = submit(slurm, "pagerank.sbatch", "my scores", *options, "--checkpoint-every", 50,
                   RANKFOLD_REQUEUES="0")
    signal_once_it_saves(first)
    assert ending(slurm, first) == "FAILED" and field(slurm, first, "ExitCode") == "75:0"

    job = submit(slurm, "pagerank.sbatch", "my scores", *options, "--checkpoint-every", 200)
    signal_once_it_saves(job)
    wait_for(lambda: field(slurm, job, "Restarts") == "1"
             and field(slurm, job, "JobState") == "PENDING")
    # Cuts Slurm's two-minute wait, but not to nothing: a node refuses to start a job in the second
    # in which it revoked that job's credential.
    slurm("scontrol", "update", f"job={job}", "StartTime=now+3")
    assert ending(slurm, job) == "COMPLETED", Path("log").read_text()
    assert "resumed from iteration" in Path("log").read_text()
    assert Path("my scores").read_text() == output("pagerank", *options)


def test_the_scaling_sweep_and_its_plot(slurm):
    complete(slurm, "scaling.sbatch", "sweep", "wordcount", INPUTS / "harbour.txt")
    reports = Path("sweep").glob("*.json")
    shown = subprocess.run([sys.executable, ROOT / "bench/scaling.py", *reports],
                           capture_output=True, text=True, check=True).stdout
    assert [line.split("\t")[0] for line in shown.splitlines()] == ["Ranks", "2", "4"]
    assert Path("scaling.png").exists()


def test_the_combining_study(slurm):
    complete(slurm, "combining.sbatch", "study", INPUTS / "harbour.txt", "--quick", "--sizes", "1K",
             "--studies", "wordcount")
    assert len(Path("study/combining.csv").read_text().splitlines()) == 3
