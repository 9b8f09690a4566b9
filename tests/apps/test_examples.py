"""The programs in apps/examples, each against a reference that works another way."""

import gzip
import math
import random
from collections import Counter, defaultdict

import h5py
import numpy as np
import pytest
from launch import BUILD, RANK_COUNTS, ROOT, failure, output, rows, succeed, table, write

EXAMPLES = BUILD / "examples"


def test_each_is_short():
    sources = list(ROOT.glob("apps/examples/*.cpp"))
    assert len(sources) == 5
    assert all(len(path.read_text().splitlines()) < 50 for path in sources)


def test_terasort_and_its_generator():
    made = {succeed("--records", 20011, program=EXAMPLES / "teragen", ranks=ranks).stdout
            for ranks in RANK_COUNTS}
    data, = made
    records = [data[at:at + 100] for at in range(0, len(data), 100)]
    assert [int(record[10:30]) for record in records] == list(range(20011))
    assert len({record[:10] for record in records}) == 20011
    # Ties, and a start that looks like gzip.
    records = [b"\x1f\x8b\x08" + bytes(97)] + records + [r[:10] + bytes(90) for r in records[:99]]
    write("in.bin", b"".join(records))
    expected = b"".join(sorted(records, key=lambda record: record[:10]))
    for ranks in RANK_COUNTS:
        assert succeed("in.bin", program=EXAMPLES / "terasort", ranks=ranks).stdout == expected
    write("cut.bin", data[:250])
    message = failure("cut.bin", program=EXAMPLES / "terasort", ranks=2)
    assert "cut.bin" in message and "ends within a record of 100 bytes" in message


@pytest.mark.parametrize("storage", [{}, {"chunks": (700, 2), "compression": "gzip"}])
def test_kmeans(storage):
    draw = np.random.default_rng(1)
    points = draw.normal(size=(5000, 3)) + 4 * draw.integers(0, 3, size=(5000, 1))
    with h5py.File("points.h5", "w") as file:
        file.create_dataset("points", data=points, **storage)
    centres = points[:4]
    for _ in range(6):
        nearest = ((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
        centres = np.array([[math.fsum(axis) / len(axis) for axis in points[nearest == centre].T]
                            for centre in range(4)])
    for ranks in RANK_COUNTS:
        found = output("points.h5", "-k", 4, "--rounds", 6, program=EXAMPLES / "kmeans",
                       ranks=ranks)
        assert [list(map(float, row[1:])) for row in rows(found)] == centres.tolist()


def test_kmers():
    draw = random.Random(1)
    reads = ["".join(draw.choices("ACGTacgtN", k=draw.randrange(60))) for _ in range(9000)]
    # Qualities that look like a record's first or third line.
    text = "".join(f"@r\n{read}\n+\n{''.join(draw.choices('@+', k=len(read)))}\n" for read in reads)
    counts = Counter(read[at:at + 5] for read in map(str.upper, reads)
                     for at in range(len(read) - 4))
    expected = table(sorted(item for item in counts.items() if "N" not in item[0]))
    files = [("a.fastq", text, ranks) for ranks in RANK_COUNTS]
    files += [("crlf.fq", text.replace("\n", "\r\n") + "\r\n", 3), ("unended.fq", text[:-1], 3),
              ("a.fq.gz", gzip.compress(text.encode()), 3)]
    for name, content, ranks in files:
        found = output(write(name, content), "-k", 5, program=EXAMPLES / "kmers", ranks=ranks)
        assert found == expected
    write("bad.fq", text + "@r\nACGT\n+\n!!\n" + text)
    assert "bad.fq:36001: a FASTQ record has four lines" in failure(
        "bad.fq", program=EXAMPLES / "kmers", ranks=3)


def test_embedding():
    masses = defaultdict(list)
    for number in range(100000):
        masses[number % 101 * (number % 7)].append(1 / (1 + number))
    expected = sorted(((cell, math.fsum(terms)) for cell, terms in masses.items()),
                      key=lambda item: -item[1])[:3]
    for ranks in RANK_COUNTS:
        found = rows(output(program=EXAMPLES / "embed", ranks=ranks))
        assert [(int(cell), float.fromhex(mass)) for cell, mass in found] == expected
