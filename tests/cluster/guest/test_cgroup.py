"""Slurm with its default process tracker, and each node on an NFS client of its own."""

import random
import subprocess
from pathlib import Path

import pytest
from launch import output, table, write
from private_slurm import private_slurm

pytestmark = pytest.mark.launched
ONE_ON_EACH = ["--ntasks-per-node=1"]
# Slurm's name lookups want an address besides 127.0.0.1.
SET_UP = """
ip addr add 10.213.9.1/32 dev lo
mount -t tmpfs cgroups /sys/fs/cgroup
for controller in freezer cpuset memory cpuacct devices; do
  mkdir /sys/fs/cgroup/$controller
  mount -t cgroup -o $controller none /sys/fs/cgroup/$controller
done
"""


@pytest.fixture(scope="module")
def slurm(nfs):
    subprocess.run(["sh", "-ec", SET_UP], check=True)
    with private_slurm("ProctrackType=proctrack/cgroup\nTaskPlugin=task/affinity",
                       {"cgroup.conf": "CgroupPlugin=cgroup/v1\n"},
                       lambda number: ["env", f"NODE={number}", "on-node"]) as cluster:
        yield cluster


def test_pagerank_saves_before_its_time_limit_and_requeues(slurm):
    draw = random.Random(1).randrange
    write("in", table((draw(2000), draw(2000)) for _ in range(10000)))
    options = ["in", "--iterations", 3000, "--damping", 0.999]
    job = slurm.submit("pagerank.sbatch", "scores/", *options, "--checkpoint-every", 200,
                       settings=ONE_ON_EACH)
    slurm.signal_once_it_saves(job, "scores.checkpoint")
    slurm.release_once_requeued(job)
    assert slurm.ending(job) == "0:0", Path("log").read_text()
    assert "resumed from iteration" in Path("log").read_text()
    parts = sorted(Path("scores").glob("part-*"))
    assert "".join(part.read_text() for part in parts) == output("pagerank", *options)


def test_children_stay_on_the_allocated_core(slurm):
    slurm.complete("job.sbatch", "streaming", "-input", write("in", "a\n"), "-output", "out",
                   "-mapper", "nproc", settings=["--nodes=1", *ONE_ON_EACH])
    assert Path("out/part-00000").read_text() == "1\t\n"
