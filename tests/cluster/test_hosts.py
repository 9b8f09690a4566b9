"""Ranks on hosts that share only the working directory, and TCP with a delay of 1 ms."""

import os
import random
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hosts import SUBNET, ip, name_of, private_network
from launch import RANKFOLD, output, random_words, table, wait_for, write

pytestmark = pytest.mark.launched
NAMES = {host: name_of(host) for host in (1, 2, 3)}


@pytest.fixture
def start(in_empty_directory):
    with private_network(Path.cwd(), NAMES, delay=0.001) as network:
        yield lambda hosts, *arguments: subprocess.Popen(
            network.mpirun(hosts, RANKFOLD, *arguments), stdin=subprocess.DEVNULL)


def test_no_answer_comes_before_the_delay_has_passed_both_ways(start):
    refused = ("import socket, time; start = time.monotonic(); "
               f"socket.socket().connect_ex(('{SUBNET}.2', 9)); print(time.monotonic() - start)")
    assert float(ip("netns", "exec", NAMES[1], sys.executable, "-c", refused)) >= 0.002


def test_a_join_across_the_hosts(start):
    write("in.csv", "k,v\n" + "".join(f"{n},{n % 7}\n" for n in range(600_000)))
    job = ["join", "in.csv", "in.csv", "--on", "k"]
    assert start(NAMES, *job, "-o", "out.csv", "--memory", "32M").wait(200) == 0
    assert Path("out.csv").read_text() == output(*job)


def test_word_count_spills_on_each_host(start):
    write("in", random_words(4000000, 10**8))
    assert start(NAMES, "wordcount", "in", "-o", "out", "--memory", "32M").wait(200) == 0
    assert Path("out").read_text() == output("wordcount", "in")
    assert not any(os.listdir(name) for name in NAMES.values())


def test_a_host_dies_and_a_rerun_resumes(start):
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
