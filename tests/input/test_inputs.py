import bz2
import gzip
import io
import lzma
import os
import subprocess
import tarfile
import threading
import zipfile
from pathlib import Path

import pytest
from launch import (PROBE, failure, only_message, output, public, random_words, rows, same_output,
                    start, summary, wait_for, write)

FIGS = "fig\t2\nplum\t1\n"


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


CODECS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd}


def tar_of(members):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return data.getvalue()


def zip_of(members, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at:][1:]


def test_empty_files():
    write("empty", "")
    write("empty.gz", gzip.compress(b""))
    assert same_output("wordcount", "empty") == ""
    assert output("wordcount", "empty", write("in", "fig plum fig"), "empty.gz", ranks=2) == FIGS


def test_directories_globs_and_urls():
    for name, text in {"d/a": "fig", "d/sub/b": "plum", "d/sub/c[1]": "fig", "d/_SUCCESS": "no",
                       "d/.crc": "no", "d/_logs/x": "no"}.items():
        write(name, text)
    os.symlink("..", "d/sub/loop")
    assert same_output("wordcount", "d") == FIGS
    assert output("wordcount", "d/sub/c[1]", "d/{a,sub/b}") == FIGS
    assert output("wordcount", f"file://{os.getcwd()}/d/") == FIGS
    os.remove("d/sub/loop")
    assert output("wordcount", "d/*") == FIGS
    write("e/sub/figs", "fig")
    write("e/_temporary/plums", "plum")
    assert output("wordcount", "e/*/") == "fig\t1\n"
    assert "d/*.txt" in failure("wordcount", "d/*.txt")


@pytest.mark.parametrize("ranks", [1, 3])
def test_standard_input_and_named_pipes(ranks):
    assert output("wordcount", "-", stdin=gzip.compress(b"fig plum fig"), ranks=ranks) == FIGS
    os.mkfifo("pipe")
    threading.Timer(0.3, write, ["pipe", "fig plum"]).start()
    assert output("wordcount", write("in", "fig"), "pipe", ranks=ranks) == FIGS


@pytest.mark.parametrize("codec", CODECS)
def test_members_join_and_damage_fails_by_name(codec):
    pack = CODECS[codec]
    assert output("wordcount", write("in", pack(b"fig pl") + pack(b"um\nfig\n")), ranks=2) == FIGS
    text = random_words(60000, 50000).encode()
    whole = pack(text)
    assert output("wordcount", write("in", whole * 2), "--buffer-bytes", 1001) == output(
        "wordcount", write("plain", text * 2))
    for data in (whole[:len(whole) // 2], whole[:-4], flipped(whole, -6 if codec == "gz" else -3),
                 whole + b"junk", flipped(whole, 1)):
        name = write(f"bad.{codec}", data)
        assert f"{name} is damaged" in failure("wordcount", "plain", name, "-o", "out", ranks=2)


def test_a_block_that_decodes_to_noise_is_named_as_damage():
    data = bytearray(bz2.compress(random_words(60000, 20000).encode()))
    data[15343] ^= 8  # found by trial: the text then starts with zeros
    assert "bad.bz2 is damaged" in failure("wordcount", write("bad.bz2", data))
    assert "binary data" in failure("wordcount", write("good.bz2", bz2.compress(b"fig\0" * 99)))


def test_a_file_cut_within_its_signature_is_not_text():
    members = {"a": b"fig"}
    wholes = {**{name: pack(b"fig") for name, pack in CODECS.items()}, "zip": zip_of(members),
              "tar": tar_of(members), "tar.gz": gzip.compress(tar_of(members))}
    for extension, whole in wholes.items():
        for length in (0, 1, 3, 6, 9):
            name = write(f"cut.{extension}", whole[:length])
            assert f"{name} is damaged" in failure("wordcount", name), length
    assert "cut is damaged" in failure("wordcount", write("cut", wholes["bz2"][:6]))
    assert "cut.h5 is damaged" in failure("pagerank", write("cut.h5", ""))
    assert output("wordcount", write("plain.gz", "fig"), write("short", "BZh")) == (
        "BZh\t1\nfig\t1\n")


def append():
    with open("in", "a") as file:
        file.write("pear\n")


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("change, harmless", [
    (append, True),
    (lambda: os.replace(write("new", "fig plum\n" * 2000), "in"), False),
    (lambda: write("in", "pear kiwi\n" * 2000), False),
    (lambda: write("in", "fig plum\n" * 500 + "fog plum\n" + "fig plum\n" * 499), False)])
def test_an_input_that_changes_after_the_listing(change, harmless, ranks):
    os.utime(write("in", "fig plum\n" * 1000), (1, 1))
    job = start("fault", "in", "--fault", "pause", program=PROBE, ranks=ranks,
                stdout=subprocess.PIPE)
    wait_for(Path("paused").exists)
    change()
    os.remove("paused")
    shown, errors = job.communicate(timeout=60)
    assert (job.returncode, shown) == ((0, b"fig\t1000\nplum\t1000\n") if harmless else (1, b""))
    assert harmless or "in was replaced" in only_message(errors)


def test_archives():
    members = {"./é.txt": b"fig", "d/b.gz": gzip.compress(b"plum fig"), "__MACOSX/._a": b"no"}
    for data in (tar_of(members), zip_of(members), lzma.compress(tar_of(members))):
        assert output("wordcount", write("in", data), ranks=2) == FIGS
        assert output("wordcount", "-", stdin=data) == FIGS
    assert "2 of 3 ranks were idle" in summary("streaming", "-input", "in", "-output", "o", ranks=3)


def test_damaged_archives():
    members = {"a": b"fig " * 100, "b": b"plum"}
    for data in (flipped(gzip.compress(tar_of(members)), -6), tar_of(members)[:700],
                 tar_of(members)[:1024], zip_of(members)[:60],
                 flipped(zip_of(members, zipfile.ZIP_STORED), 50)):
        assert "bad is damaged" in failure("wordcount", write("bad", data))
    assert "CSV" in failure("wordcount", write("a.xlsx", zip_of({"[Content_Types].xml": b""})))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_byte_order_marks(encoding):
    write("in", ("\ufeff" + "é 𝄞\r\n" * 40000).encode(encoding))
    assert output("wordcount", "in", "--encoding", "latin1", ranks=3) == "é\t40000\n𝄞\t40000\n"


def test_encodings():
    write("in", b"ok\ncaf\xe9\n")
    assert output("wordcount", "in", "--encoding", "windows-1252") == "café\t1\nok\t1\n"
    assert output("wordcount", "in") == "caf\udce9\t1\nok\t1\n"
    assert "in:2: not valid ascii" in failure("wordcount", "in", "--encoding", "ascii")


@pytest.mark.parametrize("name, options, words, distinct", [
    ("kafka-verwandlung.latin1.txt", [], 22303, 6069),
    ("kafka-verwandlung.latin1.txt", ["--encoding", "latin1"], 22303, 6069),
    ("gogol-viy.utf8.txt", [], 11978, 5459)])
def test_public_texts(name, options, words, distinct):
    counts = rows(output("wordcount", public(f"text/{name}"), *options, ranks=3))
    assert (sum(int(count) for _, count in counts), len(counts)) == (words, distinct)


def test_many_small_files():
    for n in range(3000):
        write(f"d/{n % 30}/{n}", "fig plum fig")
    assert output("wordcount", Path("d"), ranks=3) == "fig\t6000\nplum\t3000\n"
