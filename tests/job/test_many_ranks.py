import random
from pathlib import Path

import pytest
from launch import output, random_words, report, table, write


@pytest.mark.parametrize("job", [["wordcount"], ["pagerank", "--iterations", 5]])
def test_32_ranks_give_the_same_bytes_and_share_the_sending(job):
    draw = random.Random(1).randrange
    write("in", random_words(300000, 100000) if job == ["wordcount"]
          else table((draw(30000), draw(30000)) for _ in range(200000)))
    sent = [rank["bytes_sent"] for rank in report(*job, "in", "-o", "out", ranks=32)["per_rank"]]
    assert Path("out").read_text() == output(*job, "in")
    assert max(sent) < 2 * sum(sent) / 32
