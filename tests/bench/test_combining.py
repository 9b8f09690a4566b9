import csv
import os
import subprocess
import sys
from pathlib import Path

from launch import BUILD, INPUTS, ROOT, environment, random_words, write


def study(*arguments):
    return subprocess.run([sys.executable, ROOT / "bench" / "combining.py", "--quick", *arguments],
                          env=environment(PATH=f"{BUILD}:{os.environ['PATH']}"),
                          capture_output=True, text=True)


def runs():
    return list(csv.DictReader(open("combining/combining.csv")))


def test_the_quick_study():
    result = study(write("in", random_words(3000, 30)))
    assert result.returncode == 0, result.stderr
    assert len(runs()) == 18
    for naive, combined in zip(runs()[::2], runs()[1::2]):
        assert int(naive["pairs_shuffled"]) > 5 * int(combined["pairs_shuffled"])
    assert Path("combining/cooccur.png").read_bytes().startswith(b"\x89PNG")


def test_subsets_end_at_whole_records():
    news = INPUTS / "news.gigaword"
    assert study(news, "--studies", "wordcount", "--sizes", "40").returncode == 0
    assert int(runs()[0]["input_bytes"]) == news.read_text().rindex("<DOCID=")
    write("in", 'text,n\n"a\nb",1\nc,2\n')
    assert study("in", "--format", "csv", "--studies", "wordcount", "--sizes", "9",
                 "--overwrite").returncode == 0
    assert runs()[0]["input_bytes"] == "15"


def test_methods_that_disagree_stop_the_study():
    result = study(write("in", "a b\n"), "--naive-mapper", "cat", "--reducer", "cat")
    assert result.returncode == 1 and "outputs differ" in result.stderr
