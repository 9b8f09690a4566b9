"""-n starts ranks that use the caller's own streams."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from launch import (PROBE, RANKFOLD, failure, only_message, output, random_words, ranks_of, report,
                    start, wait_for, write)

pytestmark = pytest.mark.launched
FIGS = "fig\t2\nplum\t1\n"


def shell(script):
    """As a newcomer would, without any setting for MPI."""
    variables = {name: value for name, value in os.environ.items()
                 if not name.startswith(("OMPI_", "PRTE_")) or "tmpdir" in name}
    return subprocess.run(["bash", "-o", "pipefail", "-c", script, RANKFOLD], env=variables,
                          stdin=subprocess.DEVNULL, capture_output=True, timeout=120)


def test_any_number_of_ranks():
    write("in", "fig plum fig")
    for given, ranks in ((1, 1), (5, 5), ("all", len(os.sched_getaffinity(0)))):
        assert report("wordcount", "in", "-n", given, "-o", given)["ranks"] == ranks
        assert Path(str(given)).read_text() == FIGS
    assert report("streaming", "-n", 3, "-input", "in", "-output", "out")["ranks"] == 3


def test_pipes_and_words_that_mpirun_would_take_for_its_own():
    write("--mca", "fig:1\n")
    result = shell('yes plum:1 | head -n 3000000 | "$0" count -n 3 --separator : --field 1 -o '
                   '>(cat) -- - <(echo pear:1) --mca; test "${PIPESTATUS[2]}" = 0')
    assert (result.returncode, result.stdout) == (0, b"fig\t1\npear\t1\nplum\t3000000\n")


def test_a_reader_that_has_enough():
    write("in", "w0 " + random_words(400000, 10**7))  # its counts are more than a pipe holds
    result = shell('"$0" wordcount -n 2 in --report report | head -n 1')
    assert (result.returncode, result.stdout[:3], result.stderr) == (0, b"w0\t", b"")
    assert Path("report").exists()


@pytest.mark.parametrize("redirection, cause", [(">/dev/full", "No space left"),
                                                (">&-", "Bad file descriptor")])
@pytest.mark.parametrize("ranks", [1, 2])
def test_standard_output_that_cannot_be_written(redirection, cause, ranks):
    result = shell(f'"$0" wordcount -n {ranks} {write("in", "fig")} {redirection}')
    assert result.returncode == 1 and result.stderr.count(b"\n") == 1
    assert f"cannot write standard output: {cause}" in only_message(result.stderr)


@pytest.mark.parametrize("words, typed", [(["wordcount"], b"fig plum fig\n"),
                                          (["count", "--field", "k"], b"k\nfig\nplum\nfig\n")])
def test_typing_at_a_terminal(words, typed):
    keyboard, terminal = os.openpty()
    job = subprocess.Popen(["setsid", "--ctty", "--wait", RANKFOLD, *words, "-n", "2", "-"],
                           stdin=terminal, stdout=subprocess.PIPE)
    os.write(keyboard, typed + b"\x04")
    assert job.communicate(timeout=60)[0].decode() == FIGS and job.returncode == 0


def test_the_ranks_end_with_their_starter():
    job = start("fault", write("in", "a"), "-n", 2, "--fault", "pause-after-write", "-o", "out",
                program=PROBE)
    wait_for(Path("paused").exists)
    ranks = ranks_of(job)
    assert len(ranks) == 2
    job.kill()
    assert job.wait(30) == -signal.SIGKILL
    wait_for(lambda: not any(Path(f"/proc/{rank}/exe").exists() for rank in ranks))
    assert sorted(os.listdir()) == ["in", "paused"]


def test_wrong_usage():
    write("in", "fig")
    assert "leave it out" in failure("wordcount", "in", "-n", 2, ranks=2, status=2)
    assert "from 1 to" in failure("wordcount", "in", "-n", 0, status=2)
    assert "on 3 ranks" in failure("wordcount", "in", "-n", 3, "--memory", "1M", status=2)


def test_a_job_keeps_its_own_n():
    assert output("own-n", "in", "-n", 7, program=PROBE, ranks=2) == "7 on 2\n"


@pytest.mark.parametrize("option", ["--raw", "--output-format", "--source"])
def test_a_job_keeps_its_own_option_of_a_shared_name(option):
    assert output("own-n", "-", option, 7, program=PROBE) == "7 on 1\n"
