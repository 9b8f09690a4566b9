"""Ranks on hosts that share only TCP and the working directory."""

import os
import random
import signal
import subprocess
from pathlib import Path

import pytest
from launch import RANKFOLD, output, random_words, table, wait_for, write

pytestmark = pytest.mark.launched
SUBNET = "10.213.0"  # exists only inside the namespaces
NAMES = {n: f"rankfold{os.getpid()}h{n}" for n in (1, 2, 3)}
HUB = f"rankfold{os.getpid()}hub"

# Stands in for ssh. A host has its own network, name, shared memory and scratch space.
AGENT = f"""#!/bin/sh
host=rankfold{os.getpid()}h${{1##*.}}
shift
exec ip netns exec "$host" unshare --uts --ipc sh -c "hostname $host &&
  mount -t tmpfs none /dev/shm && mount --bind $PWD/$host $PWD/scratch && $*"
"""


def ip(*words):
    return subprocess.run(["ip", *words], check=True, capture_output=True, text=True).stdout


@pytest.fixture
def hosts(in_empty_directory):
    try:
        ip("netns", "add", HUB)
        ip("-n", HUB, "link", "add", "name", "hub", "up", "type", "bridge")
        ip("-n", HUB, "addr", "add", f"{SUBNET}.254/24", "dev", "hub")
        ip("-n", HUB, "link", "set", "lo", "up")
        for number, name in NAMES.items():
            os.mkdir(name)
            ip("netns", "add", name)
            ip("-n", HUB, "link", "add", f"port{number}", "up", "master", "hub", "type", "veth",
               "peer", "name", "eth0", "netns", name)
            ip("-n", name, "addr", "add", f"{SUBNET}.{number}/24", "dev", "eth0")
            for device in ("lo", "eth0"):
                ip("-n", name, "link", "set", device, "up")
        os.mkdir("scratch")
        os.chmod(write("agent", AGENT), 0o755)
        yield
    finally:
        for name in (HUB, *NAMES.values()):
            subprocess.run(["ip", "netns", "delete", name], capture_output=True)


def start(numbers, *arguments):
    settings = {"plm_rsh_agent": f"{os.getcwd()}/agent", "plm_rsh_no_tree_spawn": "1", "pml": "ob1",
                "btl": "tcp,self", "btl_tcp_if_include": f"{SUBNET}.0/24",
                "oob_tcp_if_include": f"{SUBNET}.0/24", "mpi_yield_when_idle": "1"}
    return subprocess.Popen(
        ["ip", "netns", "exec", HUB, "mpirun", "--allow-run-as-root", "--bind-to", "none",
         *(word for name, value in settings.items() for word in ("--mca", name, value)),
         "--host", ",".join(f"{SUBNET}.{number}" for number in numbers), RANKFOLD,
         *map(str, arguments), "--scratch", "scratch"], stdin=subprocess.DEVNULL)


def test_word_count_spills_on_each_host(hosts):
    write("in", random_words(4000000, 10**8))
    assert start(NAMES, "wordcount", "in", "-o", "out", "--memory", "32M").wait(200) == 0
    assert Path("out").read_text() == output("wordcount", "in")
    assert not any(os.listdir(name) for name in NAMES.values())


def test_a_host_dies_and_a_rerun_resumes(hosts):
    draw = random.Random(1).randrange
    write("in", table((draw(2000), draw(2000)) for _ in range(10000)))
    saving = ["pagerank", "in", "-o", "out", "--checkpoint", "saved", "--checkpoint-every", 100]
    job = start(NAMES, *saving, "--iterations", 10**9)
    wait_for(lambda: list(Path("saved").glob("state-*")))
    for process in ip("netns", "pids", NAMES[3]).split():
        os.kill(int(process), signal.SIGKILL)
    assert job.wait(60) != 0 and not Path("out").exists()
    wait_for(lambda: not any(ip("netns", "pids", name) for name in NAMES.values()))
    more = int(max(Path("saved").glob("state-*")).stem[6:]) + 3
    assert start([1, 2], *saving, "--iterations", more, "--report", "report").wait(200) == 0
    assert f'"resumed_from": {more - 3}' in Path("report").read_text()
    assert Path("out").read_text() == output("pagerank", "in", "--iterations", more)
