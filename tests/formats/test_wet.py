import gzip
import json
import random

import pytest
from compressions import COMPRESSIONS
from corpora import wet_record
from launch import RANK_COUNTS, failure, output, report, same_output, write

INFO = wet_record("Software-Info: a crawler\r\n", kind="warcinfo", language="")


def texts_in(printed):
    return [json.loads(line)["text"] for line in printed.split("\n")[:-1]]


def test_it_is_a_table_and_a_corpus():
    write("in", INFO + wet_record("404", 1) + wet_record('é "b"\r\n\r\nb\n', 2, language="eng,deu")
          + wet_record("", 3, language=""))
    assert list(map(json.loads, same_output("filter", "in").split("\n")[:-1])) == [
        {"id": f"<urn:uuid:{n}>", "url": f"https://example.org/{n}", "date": "2024-02-20T21:14:07Z",
         "language": language, "text": text} for n, language, text in (
             (1, "eng", "404"), (2, "eng,deu", 'é "b"\r\n\r\nb\n'), (3, None, None))]
    assert output("sql", "SELECT year(date) AS y, max(length(text)) AS n FROM 'in' GROUP BY y") == (
        "y\tn\n2024\t11\n")
    for options in ([], ["--format", "wet"]):
        assert output("wordcount", "in", *options) == '"b"\t1\n404\t1\nb\t1\né\t1\n'
        assert output("count", "in", "--field", "Language", *options) == "eng\t1\neng,deu\t1\n"
    assert "its fields are id, url, date" in failure("count", "in", "--field", "lang")
    assert report("filter", "in")["formats"] == ["wet"]


def test_headers_as_other_writers_have_them():
    write("in", b"WARC/1.1\ncontent-length:2\nWARC-TYPE: conversion \nNote: a\n b\n"
          b"WARC-Target-URI: <http://a/>\n\nhi")
    assert output("extract", "in", "--fields", "url,text") == "url,text\r\nhttp://a/,hi\r\n"


def tricky_texts():
    """Some quote records, whose lengths reach over the true ones that follow."""
    draw = random.Random(1)
    return [draw.choice([f"text {n}\n" * draw.randrange(1, 90), "WARC/1.0\r\n", "x" * 9000,
                         "\r\n\r\n" + wet_record("quoted").decode() * 30,
                         "\r\n\r\n" + wet_record("", length=draw.randrange(5000)).decode()])
            for n in range(600)]


@pytest.mark.parametrize("compression", [None, "records", "gz", "bz2", "many.zst"])
def test_only_lengths_tell_where_records_end(compression):
    texts = tricky_texts()
    parts = [INFO, *(wet_record(text, n) for n, text in enumerate(texts))]
    pack = COMPRESSIONS.get(compression, bytes)
    write("in", pack(b"".join(map(gzip.compress if compression == "records" else bytes, parts))))
    for size in ("700", "20K"):
        assert texts_in(same_output("filter", "in", "--shard-bytes", size)) == texts
    assert texts_in(output("filter", "-", stdin=b"".join(parts), ranks=3)) == texts


@pytest.mark.parametrize("bad, words, is_last", [
    (wet_record("abcdef")[:-7],
     "is cut off: its Content-Length is 6, and the file ends after 3", 1),
    (wet_record("abcdef")[:40], "is cut off within its header", 1), (b"WAR", "cut off", 1),
    (wet_record("abcdef", length=4), "does not end where its Content-Length of 4 says", 0),
    (wet_record("abcdef", length=""), "no valid Content-Length", 0),
    (wet_record("abcdef", length=-1), "no valid Content-Length", 0),
    (wet_record("abcdef", length=10**30), "no valid Content-Length", 0),
    (b"WARC/1.0\r\nno colon\r\n\r\n" * 50, "has no WARC header", 0),
    (wet_record(b"\xff"), "is not valid UTF-8", 0)])
def test_a_bad_record_is_named_with_its_offset(bad, words, is_last):
    good = b"".join(wet_record(f"text {n}", n) for n in range(50))
    content = good + bad + good * (not is_last)
    for name in (write("in.wet", content), write("in.wet.gz", gzip.compress(content))):
        for ranks in RANK_COUNTS[::2]:
            job = ["filter", name, "--shard-bytes", 300, "-o", "out", "--overwrite"]
            message = failure(*job, ranks=ranks)
            assert f" {name}:" in message and f"at byte {len(good)} " in message
            assert words in message
            counters = report(*job, "--skip-bad", ranks=ranks)["counters"]
            assert (counters["bad_records"], counters["lines_written"]) == (1, 100 - 50 * is_last)


def test_a_crawls_other_files_are_refused():
    write("in.warc", INFO + wet_record("HTTP/1.1 200 OK\r\n\r\n<html>", kind="response"))
    assert "WET files" in failure("wordcount", "in.warc")
    assert "at byte 0 has no WARC header" in failure("filter", write("t", "a\n"), "--format", "wet")
