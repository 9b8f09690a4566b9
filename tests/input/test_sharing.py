"""Ranks request tasks as they go, and share a compressed file."""

import bz2
import gzip
import json
import os
import random
import zipfile
from collections import Counter

import pytest
from launch import (PROBE, RANK_COUNTS, failure, output, random_words, report, rows, summary, table,
                    write)
from compressions import COMPRESSIONS, in_members


def shares(*arguments, **options):
    """The lines that each rank mapped."""
    found = output("who", *arguments, program=PROBE, **options)
    return {int(rank): int(lines) for rank, lines in rows(found)}


@pytest.mark.parametrize("name", COMPRESSIONS)
def test_no_line_is_lost_or_doubled_at_any_size(name):
    draw = random.Random(name)
    lines = [" ".join(f"w{draw.randrange(9999)}" for _ in range(draw.choice([1, 3, 9, 900])))
             for _ in range(250)]
    text = "\ufeff" + "".join(line + draw.choice(["\n", "\r\n", "\r"]) for line in lines)
    path = write(f"in.{name}", COMPRESSIONS[name](text.encode()))
    expected = table(sorted(Counter(" ".join(lines).split()).items()))
    for ranks, size in zip(RANK_COUNTS, (5000, 77, 1500, 30011)):
        figures = report("wordcount", path, "--shard-bytes", size, "-o", "out", "--overwrite",
                         ranks=ranks)["counters"]
        assert open("out").read() == expected
        assert (figures["records_read"], figures["bytes_unpacked"]) == (250, len(text.encode()))
    mapped = shares(path, "--microseconds", 1000, ranks=2)
    assert sum(mapped.values()) == 250 and len(mapped) == 2
    assert "decompressed" in summary("wordcount", path, ranks=2)


def documents():
    draw = random.Random(2)
    bits = ["fig ", "]}\n", '"', "\\", "x" * 40]
    return [{"id": f"d{n}", "text": "".join(draw.choices(bits, k=40))} for n in range(500)]


@pytest.mark.parametrize("name", ["bz2", "many.gz", "gz"])
@pytest.mark.parametrize("form", ["csv", "json", "jsonl", "gigaword", "one line"])
def test_formats_give_what_the_plain_file_gives(name, form):
    text = {
        "csv": "A title\n\nid,text\n" + "".join(
            '{},"{}"\n'.format(one["id"], one["text"].replace('"', '""')) for one in documents()),
        "json": json.dumps(documents()),
        "jsonl": "".join(json.dumps(one) + "\n" for one in documents()),
        "gigaword": "".join(f"<DOCID={one['id']}>\n{one['text']}" for one in documents()),
        "one line": "fig plum " * 700000}[form]
    job = ["wordcount"] if form == "one line" else ["search", "fig"]
    job += ["--memory", "25M"] + (["--text-field", "text"] if form[0] in "cj" else [])
    expected = output(*job, write("in", text))
    path = write(f"in.{name}", COMPRESSIONS[name](text.encode()))
    for ranks, more in ((2, []), (3, ["--shard-bytes", 999])):
        assert sorted(output(*job, path, *more, ranks=ranks).replace(path, "in").splitlines()) == (
            sorted(expected.splitlines()))


def test_what_looks_like_a_member_may_be_none():
    inner = gzip.compress(b"ghost\n" * 50, mtime=0)
    lines = b"".join(b"%d " % n + inner + b"\n" for n in range(3000))
    path = write("in.gz", in_members(lambda data: gzip.compress(data, 0), 20000)(lines))
    job = ["wordcount", "--format", "text"]
    assert output(*job, path, "--shard-bytes", 3000, ranks=3) == output(*job, write("in", lines))


@pytest.mark.parametrize("name", COMPRESSIONS)
def test_damage_fails_wherever_it_is(name):
    compressed = COMPRESSIONS[name](random_words(90000, 50000).encode())
    flipped = [compressed[:at] + bytes([compressed[at] ^ 0x10]) + compressed[at + 1:]
               for at in (len(compressed) // 3, len(compressed) // 3 * 2)]
    for damaged in (*flipped, compressed[:len(compressed) // 2 | 1]):
        path = write(f"in.{name}", damaged)
        assert "damaged" in failure("wordcount", path, "--shard-bytes", 20000, "-o", "o", ranks=3)


def test_the_checksum_of_a_whole_bzip2_stream_counts():
    compressed = bytearray(bz2.compress(random_words(90000, 50000).encode(), 1))
    compressed[-2] ^= 1
    assert "damaged" in failure("wordcount", write("in.bz2", compressed), "-o", "o", ranks=2)


def test_a_pipe_and_an_archive_of_small_files_keep_both_ranks_busy():
    text = b"a line of fifty bytes or so, to fill up the blocks\n" * 2000
    with zipfile.ZipFile("in.zip", "w") as archive:
        for n in range(40):
            archive.writestr(f"{n}.txt", text[:len(text) // 40])
    for mapped in (shares("-", "-n", 2, "--microseconds", 200, stdin=text),
                   shares("in.zip", "--microseconds", 200, ranks=2)):
        assert sum(mapped.values()) == 2000 and min(mapped[0], mapped[1]) > 200


@pytest.mark.parametrize("slow", [0, 1])
def test_a_slow_rank_takes_less(slow):
    write("in", ("x" * 999 + "\n") * 8000)
    mapped = shares("in", "--slow", slow, "--microseconds", 500, "--shard-bytes", 400000, ranks=2)
    assert sum(mapped.values()) == 8000 and mapped[slow] < mapped[1 - slow]


def test_streaming_requests_its_tasks():
    # The fifth task lasts until all others have ended, which the other rank must so take.
    write("in", "000\n" * 4 + "011\n" + "000\n" * 7)
    write("m.sh", f'ended={os.getcwd()}/ended; wanted=$(cut -f2)\nfor _ in $(seq 600); do\n'
                  '[ "$(wc -l <$ended)" -ge "$wanted" ] || { sleep 0.1; continue; }\n'
                  'echo >>$ended; echo $PPID; exit\ndone; exit 1')
    for how in (["-inputformat", "NLineInputFormat"], ["-D", "mapred.max.split.size=4"]):
        write("ended", "")
        summary("streaming", "-input", "in", "-output", "out", "--overwrite", "-mapper", "sh m.sh",
                *how, ranks=2)
        assert max(Counter(open("out/part-00000").read().split()).values()) > 6


@pytest.mark.parametrize("name", ["txt", "many.gz", "gz"])
@pytest.mark.parametrize("ranks", [2, 5])
def test_the_first_bad_record_is_named(name, ranks):
    lines = [f"{'!' * (n >= 900)}{n} {'x' * 90}\n" for n in range(2000)]
    path = write(f"in.{name}", COMPRESSIONS.get(name, bytes)("".join(lines).encode()))
    assert f"{path}:901: " in failure("who", path, "--microseconds", 300, "-o", "o", program=PROBE,
                                      ranks=ranks)


def test_the_first_bad_record_is_waited_for_past_the_usual_timeout():
    write("in", "".join(f"{'!' * (n >= 1400)}{'x' * 999}\n" for n in range(3000)))
    assert "in:1401: " in failure("who", "in", "--slow", 0, "--microseconds", 2500, "-o", "o",
                                  "--shard-bytes", 1500000, program=PROBE, ranks=2)
