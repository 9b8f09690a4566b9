import os
import random
import re
import shutil
import signal
import subprocess
from pathlib import Path

import h5py
import numpy
import pytest
from graphs import skewed_edges
from launch import (INPUTS, ROOT, command, environment, failure, on_small_disk, only_message,
                    output, ranks_of, report, start, succeed, table, wait_for, wait_for_io, write)

SAVING = ["pagerank", "in", "--checkpoint", "saved"]


@pytest.fixture(autouse=True)
def edges(in_empty_directory):
    draw = random.Random(5).randrange
    write("in", table((draw(5000), draw(6000)) for _ in range(30000)))


def unbroken(iterations):
    return output("pagerank", "in", "--iterations", iterations)


def states():
    return sorted(Path("saved").glob("state-*.h5"))


def test_more_iterations_carry_on_without_the_input():
    succeed(*SAVING, "--iterations", 5, "--checkpoint-every", 2, "--top", 1, ranks=3)
    assert sorted(os.listdir("saved")) == ["graph.h5", "state-000004.h5", "state-000005.h5"]
    counters = report(*SAVING, "--iterations", 9, "-o", "out", ranks=2)["counters"]
    assert (counters["resumed_from"], counters["iterations"], counters["bytes_read"]) == (5, 9, 0)
    assert Path("out").read_text() == unbroken(9)
    assert output(*SAVING, ranks=5) == output(*SAVING) == output("pagerank", "in")


def test_other_runs_are_refused_and_nothing_is_replaced():
    succeed(*SAVING, ranks=2)
    before = {path: path.read_bytes() for path in Path("saved").iterdir()}
    for options, difference in (
            (["--damping", 0.5, "--top", 1], '--damping was "0.85", and is now "0.5"'),
            (["--undirected"], "--undirected was off, and is now on"),
            (["--formula", "classic"], '--formula was "normalized", and is now "classic"'),
            (["--vertices", "in"], f'--vertices "{os.getcwd()}/in" is new')):
        assert f"another run: {difference}." in failure(*SAVING, *options, ranks=2)
    assert "the job was pagerank, and is now components" in failure("components", *SAVING[1:])
    assert "past" in failure(*SAVING, "--iterations", 2)
    assert "past" in failure(*SAVING, "--tolerance", 0.01)
    assert "pipe" in failure("pagerank", "-", *SAVING[2:], status=2)
    os.utime("in", (1, 1))
    assert re.search(r'the input ".*/in" was .* and is now .* from 1970', failure(*SAVING))
    assert {path: path.read_bytes() for path in Path("saved").iterdir()} == before


@pytest.mark.parametrize("name", ["state-000006.h5", "graph.h5"])
@pytest.mark.parametrize("damage", ["cut", "data", "metadata"])
def test_damage_is_noticed_and_survived(name, damage):
    succeed(*SAVING, "--iterations", 6, "--checkpoint-every", 1)
    data = bytearray(Path("saved", name).read_bytes())
    data[70 if damage == "metadata" else -100] ^= 1
    write(f"saved/{name}", data[:len(data) // 2] if damage == "cut" else data)
    result = succeed(*SAVING, "--iterations", 8, ranks=3)
    assert result.stdout.decode() == unbroken(8)
    assert f"{name} is damaged".encode() in result.stderr
    assert f"resumed from iteration {6 if name == 'graph.h5' else 5}".encode() in result.stderr


def test_sigkill_at_random_moments():
    draw = random.Random(6)
    job_words = [*SAVING, "--iterations", 300, "--checkpoint-every", 1]
    caught_writing = 0
    for attempt in range(16):
        earlier = set(Path("saved").glob(".*.tmp"))
        job = start(*job_words, "-o", "out", "--overwrite", ranks=draw.choice([1, 2, 3]))
        wait_for(lambda: set(Path("saved").glob(".*.tmp")) - earlier or job.poll() is not None)
        wait_for_io(job, draw.randrange(200) * (attempt % 2))
        subprocess.run(["kill", "-KILL", *map(str, ranks_of(job))], capture_output=True)
        assert b"damaged" not in job.communicate(timeout=60)[1]
        caught_writing += bool(list(Path("saved").glob(".*.tmp")))
    assert caught_writing > 0 and states()
    assert output(*job_words[:-2], ranks=5) == unbroken(300)
    assert not list(Path("saved").glob(".*"))


@pytest.mark.parametrize("own, ranks", [([], 1), ([], 3), (["-n", 3], 1)])
def test_sigusr1_saves_and_exits_75(own, ranks):
    job = start(*SAVING, "--iterations", 10**9, "--checkpoint-every", 50, "-o", "out", *own,
                ranks=ranks)
    wait_for(states)
    job.send_signal(signal.SIGUSR1)
    assert job.wait(60) == 75 and "carry on" in only_message(job.stderr.read())
    assert not Path("out").exists()
    more = int(states()[-1].stem[6:]) + 2
    assert output(*SAVING, "--iterations", more, ranks=2) == unbroken(more)


def test_sigusr1_without_a_checkpoint_is_ignored():
    os.mkfifo("pipe")
    job = start("pagerank", "pipe", "--iterations", 4, stdout=subprocess.PIPE)
    with open("pipe", "w") as pipe:
        job.send_signal(signal.SIGUSR1)
        pipe.write(Path("in").read_text())
    assert job.communicate(timeout=60)[0].decode() == unbroken(4)


def test_components_resume_too():
    expected = output("components", *SAVING[1:], "--checkpoint-every", 1, ranks=2)
    os.remove(states()[-1])
    assert output("components", *SAVING[1:], ranks=3) == expected == output("components", "in")


def test_components_carry_on_from_trees_that_are_not_yet_joined():
    """Release 0.1.0 saved such states."""
    expected = output("components", *SAVING[1:], "--checkpoint-every", 1)
    with h5py.File(states()[-1], "r+") as file:
        file.attrs.modify("change", 100.0)
        parents = [min(v, int(root) + v % 2 * v) for v, root in enumerate(file["state"][:])]
        file["state"][:] = parents
        file["state"].attrs.modify("checksum", checksum(parents))
    assert report("components", *SAVING[1:], "-o", "out", ranks=2)["counters"]["resumed_from"] == 1
    assert Path("out").read_text() == expected


def checksum(numbers):
    products = ((x ^ (i + 1) * 0x9e3779b97f4a7c15 % 2**64) * 0xd6e8feb86659fd93
                for i, x in enumerate(numbers))
    return numpy.uint64(sum(product >> 64 ^ product % 2**64 for product in products) % 2**64)


def contents(path):
    with h5py.File(path) as file:
        return {name: file[name][:].tobytes() for name in ("state", "frontier") if name in file}


@pytest.mark.parametrize("job", [
    ["paths", "--from", 1], ["paths", "--from", 1, "--weight", 3], ["communities"],
    ["communities", "--weight", 3], ["communities", "--method", "labels"], ["cores"],
    ["components", "--strong"], ["betweenness"], ["paths", "--from", 1, "--to", 2],
    ["pagerank", "--weight", 3, "--personalize", "1,2", "--iterations", 9]])
def test_every_state_is_the_same_on_any_ranks_and_resumes(job):
    write("in", table(skewed_edges(7, 5000, 12000)) + "x\ty\t1\ny\tx\t1\n")
    saving = [*job, "in", "--checkpoint", "saved", "--checkpoint-every",
              1 if "--strong" in job else 4]
    expected = output(*saving, ranks=3)
    assert expected == output(*job, "in")
    saved = {path: contents(path) for path in states()}
    earlier = int(states()[0].stem[6:])
    os.remove(states()[1])
    assert report(*saving, "-o", "out", ranks=2)["counters"]["resumed_from"] == earlier
    assert Path("out").read_text() == expected
    assert {path: contents(path) for path in states()} == saved
    shutil.rmtree("saved")
    succeed(*saving)
    assert {path: contents(path) for path in states()} == saved


def test_what_changes_the_new_jobs_results_identifies_their_runs():
    write("in", "1 2 3 4\n2 3 1 1\n")
    job = ["paths", "in", "--checkpoint", "saved", "--from"]
    succeed(*job, 1, "--weight", 3)
    assert '--from was "1", and is now "2"' in failure(*job, 2, "--weight", 3)
    assert '--weight was "3", and is now "4"' in failure(*job, 1, "--weight", 4)
    job = ["pagerank", "in", "--checkpoint", "ranks", "--personalize-from", "liked"]
    write("liked", "1\t2\n")
    succeed(*job)
    write("liked", "2\t2\n")
    assert "another run" in failure(*job)


def test_a_full_disk_publishes_no_checkpoint():
    os.mkdir("saved")
    mount = on_small_disk("saved", "128k")
    result = subprocess.run(mount + command(*SAVING, ranks=2), capture_output=True, timeout=120,
                            env=environment())
    assert (result.returncode, result.stdout) == (1, b"")
    assert "cannot write saved/graph.h5: No space left" in only_message(result.stderr)


def test_a_graph_that_is_the_input_is_used_and_never_touched():
    succeed("graph", "in", "-o", "graph.h5")
    before = os.stat("graph.h5")
    job = ["pagerank", "graph.h5", "--checkpoint", "."]
    succeed(*job, "--iterations", 2, ranks=2)
    assert report(*job, "--iterations", 4, "-o", "out", ranks=3)["counters"]["resumed_from"] == 2
    assert Path("out").read_text() == unbroken(4)
    assert "--damping was" in failure(*job, "--damping", 0.5)
    assert "graph.h5 is not a checkpoint" in failure("pagerank", "in", "--checkpoint", ".")
    assert os.stat("graph.h5").st_mtime_ns == before.st_mtime_ns
    write("saved/graph.h5", "my notes")
    assert "is not a checkpoint" in failure(*SAVING)
    assert Path("saved/graph.h5").read_text() == "my notes"


@pytest.mark.parametrize("inputs, directory", [("data", "data/saved"), ("data", "data"),
                                               ("data/*", "data/saved")])
def test_a_checkpoint_among_the_inputs_resumes(inputs, directory):
    write("data/edges", Path("in").read_text())
    job = ["pagerank", inputs, "--checkpoint", directory, "--report", "data/report"]
    succeed(*job, "--iterations", 2)
    result = succeed(*job, "--iterations", 4, ranks=2)
    assert b"resumed from iteration 2" in result.stderr and result.stdout.decode() == unbroken(4)


def test_a_directory_that_is_in_use_is_refused():
    first = start(*SAVING, "--iterations", 10**9, "--checkpoint-every", 1000)
    wait_for(states)
    try:
        assert "saved is in use" in failure(*SAVING, ranks=2)
    finally:
        first.send_signal(signal.SIGUSR1)
    assert first.wait(60) == 75


def test_sigterm_to_one_rank_while_checkpoints_are_written():
    draw = random.Random(7)
    for _ in range(12):
        job = start(*SAVING, "--iterations", 10**9, "--checkpoint-every", 1, "-n", 3)
        before = states()
        wait_for(lambda: states() != before)
        wait_for_io(job, draw.randrange(60))
        os.kill(draw.choice(ranks_of(job)), signal.SIGTERM)
        assert "stopped by SIGTERM" in only_message(job.communicate(timeout=30)[1])
        assert job.returncode == 1 and not list(Path("saved").glob(".*.tmp"))


def put_in_place(stored, *names):
    """A run is tied to its input's path and time, so only that part of the identity is new."""
    with h5py.File("saved/graph.h5") as file:
        inputs = file.attrs["run"].partition(b" input=")[1:]
    for path in states():
        os.remove(path)
    for name in names:
        copy = shutil.copy(ROOT / "tests" / "stored" / stored / name, "saved")
        with h5py.File(copy, "r+") as file:
            file.attrs.modify("run", file.attrs["run"].partition(b" input=")[0] + b"".join(inputs))


def test_files_of_format_version_1_still_open():
    stored = ROOT / "tests" / "stored" / "version-1"
    assert output("graph", stored / "graph.h5", ranks=2) == output("graph", INPUTS / "links.tsv")
    shutil.copy(INPUTS / "links.tsv", "in")
    succeed(*SAVING, "--iterations", 0)
    put_in_place("version-1", "graph.h5", "state-000003.h5")
    assert report(*SAVING, "--iterations", 6, "-o", "out", ranks=2)["counters"]["resumed_from"] == 3
    assert Path("out").read_text() == unbroken(6)


def test_a_state_of_format_version_2_still_resumes():
    shutil.copy(INPUTS / "roads.csv", "in")
    job = ["paths", *SAVING[1:], "--from", "Harbour", "--weight", "km", "--undirected"]
    expected = output(*job)
    put_in_place("version-2", "graph.h5", "state-000004.h5")
    assert report(*job, "-o", "out", ranks=2)["counters"]["resumed_from"] == 4
    assert Path("out").read_text() == expected
