"""Lists of plain numbers are read in a quicker way, which must not show."""

import random

import pytest
from launch import RANK_COUNTS, failure, output, report, rows, write

ODD_NAMES = ["007", "00", "123456789", "4294967297", "99999999", "-1", "1.5", "1e3"]


def edges_with_odd_names(seed):
    draw = random.Random(seed)

    def name():
        if draw.random() < 1e-4:
            return draw.choice(ODD_NAMES)
        return str(draw.randrange(10 ** draw.randint(1, 6)))

    return [(name(), name()) for _ in range(60000)]


@pytest.mark.parametrize("separator, end, header", [
    ("\t", "\n", ""), (" ", "\n", "# a graph\n"), (",", "\r\n", "from,to\r\n"), (";", "\n", ""),
    ("\t", "\r", "")])
def test_odd_rows_among_plain_ones(separator, end, header):
    edges = edges_with_odd_names(len(header))
    lines = [separator.join(edge) for edge in edges]
    for at in (20000, 30001, 50000):
        lines[at] = f"{end}{lines[at]} {end}{header}".rstrip(end)
    write("in", header + end.join(lines))
    for ranks in RANK_COUNTS:
        lists = rows(output("graph", "in", "--shard-bytes", 100003, ranks=ranks))
        assert {(source, to) for source, *targets in lists for to in targets} == set(edges)
    assert report("graph", "in", "-o", "out", ranks=2)["counters"]["records_read"] == len(edges)


@pytest.mark.parametrize("bad", ["5", "5\t6\t7", "5\t", "\t5", "5\t6\t7\t8", "5\n6"])
def test_a_bad_row_among_plain_ones_is_named(bad):
    plain = "".join(f"{n}\t{n // 2}\n" for n in range(100000))
    assert "in:100001" in failure("graph", write("in", f"{plain}{bad}\n{plain}"), ranks=2)
