import re

import pytest
from launch import INPUTS, failure, output


def test_jobs_are_listed_by_kind():
    kinds = re.findall(r"^(\w+) jobs:\n((?:  .*\n)+)", output("--help"), re.MULTILINE)
    assert [(kind, jobs.split()[0]) for kind, jobs in kinds] == [
        ("Text", "wordcount"), ("Table", "sql"), ("Graph", "pagerank"), ("Hadoop", "streaming")]


@pytest.mark.parametrize("job", ["pagerank", "sql", "streaming"])
def test_help_takes_a_job(job):
    assert output("help", job) == output(job, "--help") != output("help")
    assert 'there is no job "pagerang"' in failure("help", "pagerang", status=2)


def test_a_jobs_own_options_come_first():
    shown = output("pagerank", "--help")
    assert shown.index("--damping") < shown.index("Options of all jobs") < shown.index("--memory")


@pytest.mark.parametrize("arguments, message", [
    (["wordcount", "--top", 1, "--top", 2], "--top is given more than once"),
    (["wordcount", "-o", "a", "--output", "b"], "--output is given more than once"),
    (["wordcount", "--top"], "--top needs a value"),
    (["wordcount", "--lowercse"], 'there is no option "--lowercse"; the nearest is --lowercase'),
    (["wordcount", "--zebra=1"], 'there is no option "--zebra"'),
    (["count"], "--field is required")])
def test_mistakes_are_explained_in_the_users_terms(arguments, message):
    job, *options = arguments
    shown = failure(job, INPUTS / "harbour.txt", *options, status=2)
    assert f"{message}; see `rankfold {job} --help`" in shown
