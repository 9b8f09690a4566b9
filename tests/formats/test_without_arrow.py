"""A build that has no Arrow."""

import pytest
from launch import HAS_PARQUET, failure, output, write

pytestmark = pytest.mark.skipif(HAS_PARQUET, reason="this build has Parquet")


@pytest.mark.parametrize("job", [("count", "t", "--field", "a"), ("wordcount", "t"),
                                 ("pagerank", "t"), ("wordcount", "text", "-o", "out.parquet"),
                                 ("wordcount", "text", "--output-format", "parquet")])
def test_parquet_is_refused_by_name_with_the_command_that_has_it(job):
    write("t", b"PAR1\x15\x04\x15\x00 and so on PAR1")
    write("text", "a")
    message = failure(*job, status=2, ranks=2)
    assert "has no Parquet" in message and "./dev conda build" in message


def test_text_may_start_as_parquet_does():
    assert output("count", write("t", "PAR1\t2\nPAR1\t3\n"), "--field", "1") == "PAR1\t2\n"
