import gzip
import os
import select
import subprocess
from pathlib import Path

import pytest
from launch import (OPEN_MPI, PROBE, RANK_COUNTS, failure, only_message, output, random_words,
                    report, start, succeed, wait_for, write)

pytestmark = pytest.mark.launched
MORE_THAN_A_PIPE_HOLDS = random_words(400000, 10**7)  # a job enlarges its pipe to 1 MiB


def unzstd(data):
    return subprocess.run(["zstd", "-dc"], input=data, capture_output=True, check=True).stdout


@pytest.mark.parametrize("ranks", RANK_COUNTS)
def test_every_kind_of_output_has_the_same_content(ranks):
    write("in", random_words(30000, 20000))
    expected = succeed("wordcount", "in").stdout
    assert succeed("wordcount", "in", "--round-bytes", 999, ranks=ranks).stdout == expected
    for name, decompress in (("o", bytes), ("o.gz", gzip.decompress), ("o.zst", unzstd)):
        succeed("wordcount", "in", "-o", name, ranks=ranks)
        assert decompress(Path(name).read_bytes()) == expected
    succeed("wordcount", "in", "-o", "d/", "--compress", "gzip", ranks=ranks)
    names = [f"part-{n:05}.gz" for n in range(ranks)]
    assert sorted(os.listdir("d")) == ["_SUCCESS", *names]
    assert b"".join(gzip.decompress(Path("d", name).read_bytes()) for name in names) == expected
    assert sorted(os.listdir()) == ["d", "in", "o", "o.gz", "o.zst"]


def test_an_empty_result_is_a_valid_file():
    succeed("wordcount", write("in", ""), "-o", "o.zst", ranks=2)
    assert Path("o.zst").stat().st_size > 0 and unzstd(Path("o.zst").read_bytes()) == b""


@pytest.mark.parametrize("name, content", [("o", "o"), ("d/", "d/part-00000")])
def test_replacing_needs_overwrite_and_keeps_permissions(name, content):
    succeed("wordcount", write("in", "old"), "-o", name)
    os.chmod(name, 0o700)
    assert "--overwrite" in failure("wordcount", write("in", "new"), "-o", name, ranks=2)
    assert Path(content).read_text() == "old\t1\n"
    succeed("wordcount", "in", "-o", name, "--overwrite", ranks=2)
    assert Path(content).read_text() == "new\t1\n"
    assert os.stat(name).st_mode & 0o777 == 0o700
    assert len(os.listdir()) == 2


def test_inputs_and_other_directories_are_never_replaced():
    succeed("wordcount", write("in", "a"), "-o", "d/")
    os.symlink("in", "link")
    for arguments in (["in", "-o", "in"], ["in", "-o", "link"], [".", "-o", "in"],
                      ["d", "-o", "d/"], ["in", "--report", "in"]):
        assert "replace the input" in failure("wordcount", *arguments, "--overwrite", ranks=2)
    write("d/thesis.tex", "mine")
    assert "not a job's output" in failure("wordcount", "in", "-o", "d/", "--overwrite")
    assert "is a directory" in failure("wordcount", "in", "-o", "d", "--overwrite")
    assert "no/such" in failure("wordcount", "in", "-o", "no/such")
    assert Path("in").read_text() == "a"


def test_a_report_replaces_only_a_report():
    write("data/in", "fig")
    for content in ("my notes", '{"job": "mine", "counters": {}}', "[" * 100000):
        write("notes", content)
        assert "notes already exists" in failure("wordcount", "data", "--report", "notes")
        assert Path("notes").read_text() == content
    write("report.json", "")  # as mktemp leaves it
    for ranks in (1, 2):
        assert report("wordcount", "data", ranks=ranks)["ranks"] == ranks
    for ranks in (1, 2):
        assert output("wordcount", "data", "--report", "data/r.gz", ranks=ranks) == "fig\t1\n"


def test_a_named_pipe_whose_reader_goes_is_a_failure():
    os.mkfifo("pipe")
    job = start("wordcount", write("in", MORE_THAN_A_PIPE_HOLDS), "-o", "pipe")
    open("pipe").close()
    assert "cannot write pipe: Broken pipe" in only_message(job.stderr.read()) and job.wait() == 1


def test_hdf5_under_a_long_path_with_a_colon(monkeypatch):
    directory = Path("d" * 200, "ufs:" + "e" * 200)
    directory.mkdir(parents=True)
    monkeypatch.chdir(directory)
    succeed("graph", write("in", "a b\n"), "--no-header", "-o", "x:y.h5", ranks=2)
    assert output("components", "x:y.h5", "--checkpoint", "c:d", ranks=2) == "a\ta\nb\ta\n"


def test_a_device_is_written_and_not_replaced():
    assert output("wordcount", write("in", "a"), "-o", "/dev/null", ranks=2) == ""
    assert "No space" in failure("wordcount", "in", "-o", "/dev/full", ranks=2)


def test_a_closed_pipe_ends_the_job_quietly():
    job = start("wordcount", write("in", MORE_THAN_A_PIPE_HOLDS), stdout=subprocess.PIPE)
    job.stdout.readline()
    job.stdout.close()
    assert (job.stderr.read(), job.wait(30)) == (b"", 0)


def test_the_summary_takes_nothing_from_standard_output():
    expected = output("wordcount", write("in", random_words(3000, 10**6)))
    for _ in range(20):  # Open MPI 5's launcher lost the race one time in eight
        assert output("wordcount", "in", "--round-bytes", 500, ranks=2) == expected


@pytest.mark.parametrize("own_ranks", [True] + [False] * OPEN_MPI)  # MPICH hides the terminal
def test_the_bar_on_a_terminal_stays_out_of_standard_output(own_ranks):
    screen, terminal = os.openpty()
    job = start("wordcount", "-", *["-n", 2] * own_ranks, ranks=1 if own_ranks else 2,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=terminal)
    shown = b""
    while b"\033[K" not in shown:
        assert select.select([screen], [], [], 60)[0], shown
        shown += os.read(screen, 4096)
    assert job.communicate(b"fig plum fig")[0] == b"fig\t2\nplum\t1\n"


def test_a_full_standard_output_fails():
    with open("/dev/full", "w") as full:
        job = start("wordcount", write("in", "a"), stdout=full)
    assert "No space" in only_message(job.stderr.read()) and job.wait(30) == 1


@pytest.mark.parametrize("name, content", [("o", "o"), ("d/", "d/part-00000")])
def test_of_two_runs_aimed_at_one_output_the_slower_fails(name, content):
    slow = start("fault", write("a", "slow"), "--fault", "pause", "-o", name, program=PROBE)
    wait_for(Path("paused").exists)
    succeed("wordcount", write("b", "quick"), "-o", name)
    os.remove("paused")
    assert "already exists" in only_message(slow.stderr.read()) and slow.wait(30) == 1
    assert Path(content).read_text() == "quick\t1\n"
    assert len(os.listdir()) == 3


@pytest.mark.parametrize("name, start", [("t.svg", b"<?xml"), ("t.png", b"\x89PNG")])
def test_the_timeline(name, start):
    succeed("wordcount", write("in", random_words(900000, 9000)), "--timeline", name, ranks=3)
    picture = Path(name).read_bytes()
    assert picture.startswith(start)
    assert name != "t.svg" or all(text in picture for text in (b">map<", b"worked longest"))
    assert "--timeline" in failure("wordcount", name, "--timeline", "t.pdf", status=2)


def test_the_report_records_the_run_without_its_secrets():
    job = ["streaming", "-input", write("in", "fig\n"), "-output", "out", "-D"]
    figures = report(*job, "fs.s3a.secret.key=sesame", ranks=2)
    assert figures["command_line"][1:8] == [*job, "fs.s3a.secret.key=(hidden)"]
    assert figures["inputs"] == [{"names": ["in"], "files": 1, "bytes": 4}]
    assert figures["hosts"] == {os.uname().nodename: 2}
    assert output("--version") == f"rankfold {figures['version']}\n"
