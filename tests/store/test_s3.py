"""Objects as inputs, side files and outputs, on a real server."""

import bz2
import gzip
import io
import json
import os
import random
import tarfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import manual
import private_s3
import pytest
from corpora import as_json, web_pages, wet_record
from launch import (BUILD, INPUTS, RANK_COUNTS, ROOT, assert_within, environment, failure,
                    needs_parquet, output, random_words, report, run, same_output, succeed, table,
                    write)
from s3_proxy import proxy

pytestmark = pytest.mark.launched
WORDS = random_words(300_000, 5000).encode()


def counts(*texts):
    return table(sorted(Counter(b" ".join(texts).decode().split()).items()))


def joined(contents, prefix):
    return b"".join(data for key, data in contents.items() if key.startswith(prefix + "part-"))


def test_an_object_reads_as_a_file_does(s3):
    name = s3.put("words.txt", WORDS)
    assert same_output("wordcount", name) == counts(WORDS)
    for scheme in ("s3a", "s3n", "S3"):
        assert output("wordcount", scheme + name[2:], "--shard-bytes", "70001") == counts(WORDS)
    local = write("more.txt", "one more")
    assert output("wordcount", local, name, ranks=2) == counts(WORDS, b"one more")


@pytest.mark.parametrize("name, pack", [
    ("w.gz", gzip.compress), ("w.bz2", lambda data: bz2.compress(data, 1)),
    ("members.gz", lambda data: b"".join(gzip.compress(data[at:at + 50_000])
                                         for at in range(0, len(data), 50_000)))])
def test_compressed_objects(s3, name, pack):
    stored = s3.put(name, pack(WORDS))
    for ranks in (1, 3):
        assert output("wordcount", stored, "--shard-bytes", "60000", ranks=ranks) == counts(WORDS)


def test_a_table_with_quoted_line_ends_and_a_bad_row(s3):
    draw = random.Random(1)
    cells = [f"a\n{draw.randrange(9)}" for _ in range(60_000)]
    text = "id,note\n" + "".join(f'{i},"{cell}"\n' for i, cell in enumerate(cells))
    expected = table((k.replace("\n", "\\n"), n) for k, n in sorted(Counter(cells).items()))
    assert output("count", s3.put("t.csv", text.encode()), "--field", "note", ranks=3) == expected
    bad = s3.put("bad.csv", (text + "x,y\n").encode())
    assert f"{bad}:120002" in failure("topk", bad, "--field", "id", ranks=3)


def test_a_crawl_is_cleaned_as_its_files_are(s3):
    pages = web_pages(300)
    files = {f"crawl/{part}.warc.wet.gz": b"".join(
        gzip.compress(wet_record(pages[n], n)) for n in range(part, 300, 2)) for part in (0, 1)}
    for name, content in {**files, "tests.jsonl": as_json(pages[::10]).encode()}.items():
        write(name, content)
        s3.put(name, content)
    for place, ranks in ((str, 1), (s3.__truediv__, 3)):
        succeed("clean", place("crawl/"), "--against", place("tests.jsonl"), "--dedup", "near",
                "--shuffle", "-o", place("out.jsonl"), "--removed", place("why.tsv"),
                "--checkpoint", "saved", ranks=ranks)
    assert s3.get("out.jsonl") == Path("out.jsonl").read_bytes() != b""
    assert s3.get("why.tsv") == Path("why.tsv").read_bytes() and b"against" in s3.get("why.tsv")


def test_prefixes_and_globs_follow_the_rules_for_files(s3):
    keys = ["d/a.txt", "d/b.log", "d/sub/c.txt", "d/_SUCCESS", "d/.crc", "d/_tmp/x.txt", "d2/e.txt",
            "d/y=1/f.txt", "d/y=2/f.txt", "[odd].txt"]
    for key in keys:
        s3.put(key, key.encode() + b"\n")
        write(f"local/{key}", key + "\n")
    s3.put("d/sub_$folder$", b"")
    for name in ("d", "d/", "d*", "d/*.txt", "d/*", "*/*.txt", "d/y=?/f.txt", "d/y=[2-3]", "d/*/",
                 "d/{a.txt,sub,y={1,7}}", "d/_S*", "d/_SUCCESS", "[odd].txt"):
        assert output("wordcount", s3 / name) == output("wordcount", f"local/{name}"), name
    assert "no object matches" in failure("wordcount", s3 / "d/*.csv")
    assert "has . or .. in its key" in failure("wordcount", s3 / "d/sub/../a.txt")
    assert "no such object or prefix" in failure("wordcount", s3 / "d/a")


def test_a_listing_of_several_pages_with_awkward_keys_and_empty_objects(s3):
    odd = [
        "a b.txt", "a+b.txt", "k=v/é ü.txt", "100%.txt", "a%2Fb", "q?&x#.txt", "<&>'\".txt",
        "~!(),;"
    ]
    contents = {f"many/{i:04}": f"n{i}\n".encode() * (i % 3) for i in range(1100)}
    contents.update({f"many/{key}": f"odd{i}\n".encode() for i, key in enumerate(odd)})
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(s3.put, contents, contents.values()))
    figures = report("wordcount", s3 / "many/", "-o", "out.tsv", ranks=2)
    assert figures["inputs"][0]["files"] == len(contents)
    assert Path("out.tsv").read_text() == counts(*contents.values())
    with proxy() as strict:
        names = [s3 / f"many/{key}" for key in odd]
        succeed("wordcount", *names, s3 / "many/0000", s3 / "many/k=v/", "-o", s3 / "é +=&/",
                env=strict.env)
    expected = counts(*(contents[f"many/{key}"] for key in odd), b"odd2")
    assert s3.get("é +=&/part-00000").decode() == expected


def test_side_files_graphs_and_arrays(s3):
    stop = s3.put("stop.txt", b"the\nof\n")
    job = ("wordcount", INPUTS / "harbour.txt", "--stopwords")
    assert output(*job, stop, ranks=2) == output(*job, write("stop.txt", "the\nof\n"))
    draw = random.Random(2).randrange
    edges = table((draw(50_000), draw(50_000)) for _ in range(400_000))
    succeed("graph", write("edges.tsv", edges), "-o", "graph.h5")
    succeed("graph", s3.put("edges.tsv", edges.encode()), "-o", s3 / "graph.h5", ranks=3)
    assert s3.get("graph.h5") == Path("graph.h5").read_bytes()
    assert same_output("pagerank", s3 / "graph.h5") == output("pagerank", "edges.tsv")
    cut = s3.put("cut.h5", s3.get("graph.h5")[:-100_000])
    assert "damaged" in failure("pagerank", cut, ranks=2)


def test_outputs_are_the_bytes_of_local_ones(s3):
    """Large enough for several parts of an upload, which no rank holds alone."""
    draw = random.Random(3)
    write("wide.txt", "".join(f"{draw.getrandbits(400):0100x}\n" for _ in range(200_000)))
    expected = output("wordcount", "wide.txt").encode()
    with proxy() as strict:
        for ranks in RANK_COUNTS:
            succeed("wordcount", "wide.txt", "-o", s3 / "one.tsv", "--overwrite", "--memory", "32M",
                    ranks=ranks, env=strict.env)
            assert s3.get("one.tsv") == expected
        assert max(map(len, strict.part_sizes.values())) == 3
        succeed("wordcount", "wide.txt", "-o", s3 / "parts/", ranks=3, env=strict.env)
        assert strict.seen[-1].path.endswith("/parts/_SUCCESS")
    contents = s3.contents()
    assert joined(contents, "parts/") == expected and len(contents) == 5
    assert not s3.open_uploads()


def test_every_kind_of_output(s3):
    text = INPUTS / "harbour.txt"
    succeed("wordcount", text, "-o", s3 / "w.csv.gz", "--report", s3 / "report.json", "--timeline",
            s3 / "timeline.svg", ranks=2)
    assert gzip.decompress(s3.get("w.csv.gz")).decode() == output(
        "wordcount", text, "--output-format", "csv")
    assert "upload" in json.loads(s3.get("report.json"))["seconds"]
    assert b"<svg" in s3.get("timeline.svg")
    succeed("wordcount", write("empty.txt", ""), "-o", s3 / "empty.tsv", "--report",
            s3 / "report.json", ranks=2)
    assert s3.get("empty.tsv") == b""
    succeed("tdm", INPUTS / "news.gigaword", "-o", "tdm/", ranks=2)
    succeed("tdm", INPUTS / "news.gigaword", "-o", s3 / "tdm/", ranks=2)
    assert {k[4:]: v for k, v in s3.contents().items() if k.startswith("tdm/")} == {
        path.name: path.read_bytes() for path in Path("tdm").iterdir()}


def test_an_existing_output_is_protected(s3):
    words = s3.put("in/words.txt", WORDS)
    succeed("wordcount", words, "-o", s3 / "out/", ranks=3)
    succeed("wordcount", words, "-o", s3 / "out.tsv")
    before = s3.contents()
    for name, more, message in [("out/", (), "already exists"), ("out.tsv", (), "already exists"),
                                ("out", ("--overwrite", ), "is a prefix"),
                                ("out.tsv/", ("--overwrite", ), "is an object"),
                                ("in/", ("--overwrite", ), "not a job's output"),
                                ("in/words.txt", ("--overwrite", ), "would replace the input"),
                                ("out/", ("--overwrite", "s3n" + (s3 / "out/part-00001")[2:]),
                                 "would replace the input"),
                                ("out/", ("--overwrite", write("cut.gz", b"\x1f\x8b")), "cut.gz")]:
        assert message in failure("wordcount", words, *more, "-o", s3 / name, ranks=2)
    assert s3.contents() == before and not s3.open_uploads()
    succeed("wordcount", write("new.txt", "new"), "-o", s3 / "out/", "--overwrite")
    assert {k: v for k, v in s3.contents().items() if k.startswith("out/")} == {
        "out/_SUCCESS": b"", "out/part-00000": b"new\t1\n"}


def test_memory_stays_within_the_budget(s3):
    name = s3.put("large.txt", WORDS * 60)
    assert_within(report("wordcount", name, "-o", s3 / "out/", "--memory", "25M", ranks=2), 25)


def test_streaming_reads_ships_and_writes_objects(s3):
    s3.put("in/a.txt", WORDS)
    s3.put("code/words.py", (INPUTS / "streaming/words.py").read_bytes())
    s3.put("code/sum.py", (INPUTS / "streaming/sum.py").read_bytes())
    s3n = "s3n" + (s3 / "")[2:]
    job = ("streaming", "-input", s3n + "in", "-mapper", s3n + "code/words.py", "-reducer",
           "sum.py", "-files", s3n + "code/sum.py", "-numReduceTasks", "4")
    succeed(*job, "-output", "local")
    expected = {path.name: path.read_bytes() for path in Path("local").iterdir()}
    assert sorted(b"".join(expected.values()).decode().splitlines(True)) == counts(
        WORDS).splitlines(True)
    for name, more in (("plain", ()), ("saved", ("--checkpoint", "ck", "--checkpoint-every", "1"))):
        succeed(*job, "-output", s3n + name, *more, ranks=3)
        assert {k[6:]: v for k, v in s3.contents().items() if k.startswith(name)} == expected


def test_streaming_tasks_see_side_files_and_add_their_own(s3):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        tar.add(write("compressed.txt", "compressed\n"))
    s3.put("lib/__init__.py", b"hidden\n")
    script = write("map.sh", '#!/bin/sh\ncat >/dev/null; cat env/compressed.txt lib/__init__.py\n'
                   'echo "$mapreduce_map_input_file" >"${mapreduce_task_output_dir#file:}/side"\n')
    name = s3.put("in.txt", b"x\n")
    job = ("streaming", "-input", name, "-output", s3 / "out", "-mapper", script, "-file", script,
           "-numReduceTasks", "0", "-cacheArchive", s3.put("env.tgz", archive.getvalue()) + "#env",
           "-cacheFile", s3 / "lib")
    message = failure(*job, "-D", "fs.s3n.awsAccessKeyId=AKIAANOTHER", status=2)
    assert "AWS_ACCESS_KEY_ID" in message and "AKIAANOTHER" not in message
    succeed(*job, "-D", f"fs.s3a.endpoint=127.0.0.1:{private_s3.PORT}", ranks=2)
    assert s3.get("out/part-00000") == b"compressed\t\nhidden\t\n"
    assert s3.get("out/side").decode() == name + "\n"


def test_checkpoints_stay_on_a_file_system_and_know_their_objects(s3):
    name = s3.put("words.txt", WORDS)
    for job in ("wordcount", "pagerank"):
        assert "stay on a file system" in failure(job, name, "--checkpoint", s3 / "ck", status=2)
    job = ("pagerank", s3.put("edges.tsv", b"a\tb\nb\tc\n"), "--checkpoint", "ck",
           "--checkpoint-every", "1")
    first = output(*job)
    os.mkdir("elsewhere")
    os.rename("ck", "elsewhere/ck")
    os.chdir("elsewhere")
    assert output(*job, ranks=2) == first
    assert not any(private_s3.SECRET.encode() in path.read_bytes() for path in Path("ck").iterdir())
    s3.put("edges.tsv", b"a\tb\nb\ta\n")
    changed = run(*job)
    assert changed.returncode == 1 and b"ETag" in changed.stderr


@needs_parquet
def test_parquet_in_and_out_fetches_only_the_columns_that_it_needs(s3):
    draw = random.Random(5)
    lines = [(f"k{draw.randrange(50)}", f"{draw.getrandbits(400):x}") for _ in range(100_000)]
    succeed("extract", write("t.tsv", table([("key", "blob"), *lines])), "--fields", "key,blob",
            "-o", s3 / "year=2024/t.parquet", ranks=3)
    with proxy() as server:
        assert output("count", s3 / "", "--field", "key", env=server.env, ranks=2) == table(
            sorted(Counter(key for key, _ in lines).items()))
    ranges = [it.headers["range"][6:].split("-") for it in server.seen if it.reads]
    assert sum(int(last) - int(first) for first, last in ranges) < len(
        s3.get("year=2024/t.parquet")) / 2
    assert output("count", s3 / "", "--field", "year") == "2024\t100000\n"


@pytest.mark.parametrize("page", manual.ON_S3)
def test_the_manual_shows_what_happens(s3, page):
    manual.assert_true_to_life(page, ROOT, environment(PATH=f"{BUILD}:{os.environ['PATH']}"))


def test_tables_with_a_log_and_prefixes_without_a_file_are_refused(s3):
    for key in ("delta/day=1/a", "delta/day=1/b", "delta/_delta_log/0.json", "ice/data/a",
                "ice/metadata/v1.metadata.json", "none/_notes"):
        s3.put(key, b"x")
    for name, words in (("delta/", "Delta"), ("delta/day=1/", "Delta"), ("delta/*/*", "Delta"),
                        ("ice", "Iceberg"), ("ice/data", "Iceberg"), ("none/", "has no file")):
        assert words in failure("wordcount", s3 / name)
    assert output("wordcount", s3 / "delta/day=1/a") == "x\t1\n"
