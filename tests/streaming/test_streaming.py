import bz2
import gzip
import io
import os
import random
import shutil
import signal
import subprocess
import tarfile
import zlib
from collections import Counter
from pathlib import Path

import pytest
from launch import (INPUTS, RANK_COUNTS, RANKFOLD, assert_within, failure, output, public,
                    random_words, report, rows, start, succeed, summary, wait_for, write)
from streams import JOB, SEQUENCE, defines, parts, stream

SCRIPTS = INPUTS / "streaming"


@pytest.mark.parametrize("ranks", RANK_COUNTS)
def test_python_word_count_gives_hadoops_parts(ranks):
    options = {1: ["-mapper", "words.py"], 2: ["-mapper", "python3 words_combined.py"],
               3: ["-mapper", "./words.py", "-combiner", "sum.py", "-D", "mapred.map.tasks=4"],
               5: ["-mapper", "words.py", "-jobconf", "mapred.max.split.size=70000"]}[ranks]
    stream(public("wordcount/pg20417.txt").read_bytes(), *options, "-reducer", "sum.py",
           "-numReduceTasks", 3, "-file", *SCRIPTS.glob("*.py"), ranks=ranks)
    assert parts() == [public(f"wordcount/part-0000{n}").read_bytes() for n in range(3)]


def test_values_arrive_in_input_order_across_tasks():
    assert stream("p\t3\np\t1\nq\t9\np\t2\n", "-mapper", "cat", "-reducer", "cat",
                  *defines(mapreduce_job_maps=4), ranks=3) == ["p\t3\np\t1\np\t2\nq\t9\n"]


def test_line_protocol():
    text = "\ufeffb\tb\tc\r\na\rc\t\n\n\0\1\tx"
    assert stream(text, "-mapper", "cat") == ["\t\n\0\1\tx\na\t\nb\tb\tc\nc\t\n"]
    assert stream(text, "-mapper", "cat", "-reducer", "NONE") == [
        "b\tb\tc\na\t\nc\t\n\t\n\0\1\tx\n"]
    assert stream("a\nb\n", "-mapper", "cat", "-reducer", "wc -l", "-numReduceTasks", 3) == [
        "1\t\n", "", "1\t\n"]
    assert stream("a\n", "-mapper", "cat", "-numReduceTasks", 300, "-lazyOutput") == ["a\t\n"]
    assert stream("a.b.c\n", "-mapper", "cat", "-reducer", "tr -d b", *defines(
        stream_map_output_field_separator=".", stream_num_map_output_key_fields=2,
        mapred_textoutputformat_separator="=")) == ["a.=c\n"]
    assert stream("a:b\n", "-mapper", "awk -F':' '{print $2, \"|\"}'") == ["b |\t\n"]


def test_input_formats_and_identity():
    lines = "".join(f"{n},x\n" for n in range(4))
    assert stream(lines) == ["0\t0,x\n4\t1,x\n8\t2,x\n12\t3,x\n"]
    assert stream("b,1\na\n", "-inputformat", "KeyValueTextInputFormat",
                  *defines(key_value_separator_in_input_line=",")) == ["a\t\nb\t1\n"]
    assert stream(lines, "-inputformat", "org.apache.hadoop.mapred.lib.NLineInputFormat",
                  "-mapper", "cat", "-numReduceTasks", 0,
                  *defines(mapred_line_input_format_linespermap=3)) == [
        "0\t0,x\n4\t1,x\n8\t2,x\n", "12\t3,x\n"]


def test_secondary_sort_against_a_reference():
    draw = random.Random(1)
    keys = [(draw.choice(["hello", "é", "c"]), draw.randrange(-999, 999) / 4) for _ in range(300)]
    found = stream("".join(f"{a}.{b}\n".replace(".", ";", 1) for a, b in keys), "-mapper", "cat",
                   "-numReduceTasks", 4, "-partitioner", "KeyFieldBasedPartitioner", *defines(
                       map_output_key_field_separator=";", num_key_fields_for_partition=1,
                       mapred_output_key_comparator_class="KeyFieldBasedComparator",
                       mapred_text_key_comparator_options="-k1,1 -k2,2nr", mapred_map_tasks=5))
    hashes = {"hello": 99162322, "é": (31 * -61 - 87) & 0x7fffffff, "c": 99}
    keys.sort(key=lambda key: (key[0].encode(), -key[1]))
    assert found == ["".join(f"{a};{b}\t\n" for a, b in keys if hashes[a] % 4 == part)
                     for part in range(4)]


def test_all_aggregators():
    pairs = {"LongValueSum:a": ["+5", "-7"], "longvaluemax:b": [3, 10], "LongValueMin:c": [3, -1],
             "DoubleValueSum:d": [1e7, 0.0], "StringValueMax:e": ["\uff5e", "𝄞"],
             "StringValueMin:f": ["b", "a"], "UniqValueCount:g": list("abab"),
             "ValueHistogram:h": ["z", "x", "z\t2", "y"], "DoubleValueSum:i": [0.0001, 0.00005]}
    text = "".join(f"{key}\t{value}\n" for key, values in pairs.items() for value in values)
    for maps in (1, 7):
        assert stream(text, "-mapper", "cat", "-reducer", "aggregate",
                      *defines(mapred_map_tasks=maps)) == [
            "d\t1.0E7\ni\t1.5000000000000001E-4\nc\t-1\na\t-2\ne\t\uff5e\nf\ta\ng\t2\n"
            "h\t3\t1\t1\t3\t1.6666666666666667\t0.9428090415820634\nb\t10\n"]
    shutil.rmtree("out")
    for bad, named in (("Sum:a\t1", "aggregator"), ("LongValueSum:a\t1.5", "1.5")):
        write("in", bad)
        assert named in failure(*JOB, "-mapper", "cat", "-reducer", "aggregate", ranks=2)


@pytest.mark.parametrize("codec, extension, decompress", [
    ("DefaultCodec", "deflate", zlib.decompress), ("GzipCodec", "gz", gzip.decompress),
    ("BZip2Codec", "bz2", bz2.decompress), ("SnappyCodec", "snappy", None),
    ("Lz4Codec", "lz4", None), ("ZStandardCodec", "zst", None)])
def test_compressed_parts_read_back(codec, extension, decompress):
    text = random_words(40000, 900)
    stream(gzip.compress(text.encode()), "-mapper", "cat", "-reducer", "NONE", *defines(
        mapred_output_compress="true",
        mapred_output_compression_codec=f"org.apache.hadoop.io.compress.{codec}"))
    counts = rows(output("wordcount", f"out/part-00000.{extension}"))
    assert {word: int(count) for word, count in counts} == Counter(text.split())
    assert decompress is None or decompress(parts()[0]).decode() == text.replace("\n", "\t\n")


def test_the_environment_and_the_reporter():
    write("env.sh", "env; grep Cpus_allowed_list /proc/self/status | tr '\\t' =; ls /proc/self/fd\n"
          "echo reporter:counter:g,n,-2 >&2; echo reporter:status:nearly done >&2; echo note >&2")
    result = succeed(*JOB[:2], write("in", "a"), *JOB[3:], "-mapper", "env.sh", "-file", "env.sh",
                     "-cmdenv", "K=v w", "-Dmy.x-y=1=2", "--report", "r.json", ranks=2,
                     env={"OMPI_MCA_hwloc_base_binding_policy": "core:overload-allowed"})
    lines = [row[0] for row in rows(parts()[0].decode())]
    seen = dict(line.split("=", 1) for line in lines if "=" in line)
    assert seen["map_input_file"] == seen["mapreduce_map_input_file"] == f"file:{os.getcwd()}/in"
    assert (seen["K"], seen["my_x_y"], seen["mapred_task_partition"]) == ("v", "1=2", "0")
    assert not [name for name in seen if name.startswith(("OMPI_", "PMIX_"))]
    assert f"Cpus_allowed_list:\t{seen['Cpus_allowed_list:']}\n" in open("/proc/self/status").read()
    assert [line for line in lines if line.isdigit()] == ["0", "1", "2", "3"]
    assert all(text in result.stderr for text in (b"g.n: -2", b"nearly done", b"note\n", b"idle"))
    assert '"g.n": -2' in Path("r.json").read_text()


@pytest.mark.parametrize("script", ["exec > >(sleep 1.5; sort); cat",
                                    "exec 3<&0; (sleep 1.5; sort <&3) &"])
def test_output_that_comes_after_the_child_has_exited(script):
    write("late.sh", script)
    assert stream("b\na\n" * 400000, "-mapper", "cat", "-reducer", "bash late.sh") == [
        "a\t\n" * 400000 + "b\t\n" * 400000]


def test_a_daemon_or_a_failed_child_is_not_waited_for():
    assert stream("a\n", "-mapper", "sh -c 'sleep 500 >/dev/null & cat'") == ["a\t\n"]
    shutil.rmtree("out")
    assert "status 3" in failure(*JOB, "-mapper", "sh -c 'sleep 500 & exit 3'")


def test_children_stay_on_the_cores_of_the_ranks():
    core = min(os.sched_getaffinity(0))
    succeed("-c", core, RANKFOLD, *JOB[:2], write("in", "a"), *JOB[3:], "-mapper", "nproc",
            program="taskset", ranks=2)
    assert parts() == [b"1\t\n"]


def test_children_that_misbehave():
    many = "line\n" * 200000
    for text in (many, many * 10):  # the second is more than a pipe holds
        assert stream(text, "-mapper", "head -n 1") == ["line\t\n"]
        assert stream(text, "-mapper", "cat", "-reducer", "head -n 1") == ["line\t\n"]
    noisy = "sh -c 'head -c 1048576 /dev/zero >&2; cat'"
    assert stream(many, "-mapper", noisy, "--quiet") == ["line\t\n" * 200000]
    assert stream("a\n", "-mapper", "false", "-D", "stream.non.zero.exit.is.failure=false") == [""]
    shutil.rmtree("out")
    message = failure(*JOB, "-mapper", "sh -c 'echo no licence >&2; exit 3'", ranks=3)
    assert all(text in message for text in ("sh -c", "status 3", "on in", "no licence"))


@pytest.mark.parametrize("script, options, named, status", [
    ("#!/bin/sh\r\ncat\r\n", ["-file", "m", "-mapper", "m"], "Windows line ends", 1),
    ("#!/usr/bin/env python9\n", ["-file", "m", "-reducer", "m"], "python9", 1),
    ("#!/no/ruby\n", ["-file", "m", "-mapper", "m"], "/no/ruby", 1),
    ("", ["-mapper", "python3 gone.py"], "gone.py", 1), ("", ["-file", "gone"], "gone", 1),
    ("", ["-mapper", "com.example.WordMapper"], "com.example.WordMapper", 2),
    ("", ["-D", "mapred.output.value.groupfn.class=a.B"], "group.comparator", 2),
    ("", ["-D", "mapreduce.job.partitioner.class=a.B"], "partitioner.class", 2),
    ("", ["-D", "mapred.mapper.class=com.example.WordMapper"], "WordMapper", 2),
    ("", ["-io", "typedbytes"], "typedbytes", 2),
    ("", ["-inputreader", "StreamXmlRecordReader"], "begin=", 2),
    ("", ["-D", "a=${b}", "-D", "b=${a}", "-mapper", "cat"], "circle", 2),
    ("import sys\n", ["-file", "m", "-mapper", "m"], "#!/usr/bin/env python3", 1),
    ("\n#!/bin/python3\nfrom os import sep\n", ["-files", "m#r.py", "-reducer", "r.py"], "#!", 1),
    ("", ["-mapper", "cut -f1 | sort"], "sh -c", 1), ("", ["-mapper", "cat|sort"], "sh -c", 1),
    ("", ["-mapper", "cut", "f1"], "stray", 2)])
def test_refusals(script, options, named, status):
    write("in", "a\n")
    write("m", script)
    assert named in failure(*JOB, *options, status=status, ranks=2)


def write_archive(*members):
    with tarfile.open("a.tgz", "w:gz") as archive:
        for name, link in members:
            info = tarfile.TarInfo(name)
            info.type, info.linkname = (tarfile.SYMTYPE, link) if link else (tarfile.REGTYPE, "")
            info.size = 0 if link else 4
            archive.addfile(info, io.BytesIO(b"fig\n"))


def test_shipped_files_and_archives():
    write("m.sh", "#!/bin/sh\ncat d/sub/x other; ls; touch mine")
    write_archive(("sub/x", None))
    found = stream("a\nb\n", "-mapper", "m.sh", "-files", "m.sh,in#other", "-reducer", "NONE",
                   "-archives", "a.tgz#d", *defines(mapred_map_tasks=2), ranks=1)
    assert found == ["fig\t\na\t\nb\t\nd\t\nm.sh\t\nother\t\n"] * 2
    assert not os.access("m.sh", os.X_OK)
    shutil.rmtree("out")
    for members in ([("../../../x", None)], [(f"{os.getcwd()}/x", None)],
                    [("up", os.getcwd()), ("up/x", None)]):
        write_archive(*members)
        assert "outside" in failure(*JOB, "-archives", "a.tgz", "--scratch", ".")


def test_a_node_unpacks_an_archive_once():
    write_archive(("x", None))
    found = stream("a\nb\nc\n", "-mapper", "readlink d", "-archives", "a.tgz#d",
                   *defines(mapred_map_tasks=3), ranks=3)[0].splitlines()
    assert len(found) == 3 and len(set(found)) == 1


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_child_or_directory_outlives_the_job(number):
    write("in", "a\n")
    os.mkdir("scratch")
    write("m.sh", f"sleep 300 & echo $! >{os.getcwd()}/new; mv {os.getcwd()}/{{new,pid}}; wait")
    job = start(*JOB, "-mapper", "bash m.sh", "--scratch", "scratch")
    wait_for(Path("pid").exists)
    job.send_signal(number)
    assert job.wait(30) == (1 if number == signal.SIGTERM else -number)
    assert number == signal.SIGKILL or b"stopped by SIGTERM" in job.stderr.read()
    command_line = ["cat", f"/proc/{int(Path('pid').read_text())}/cmdline"]
    wait_for(lambda: not subprocess.run(command_line, capture_output=True).stdout)
    wait_for(lambda: not os.listdir("scratch"))
    assert not Path("out").exists()


def test_the_sort_obeys_the_budget():
    lines = [b"%09d\t%090d\n" % (n * 7919 % 1000003, n) for n in range(1000000)]
    write("in", b"".join(lines))
    figures = report(*JOB, "-mapper", "cat", "-combiner", "cat", "--memory", "32M", ranks=2)
    assert_within(figures, 32)
    assert parts() == [b"".join(sorted(lines))]


@pytest.mark.parametrize("name", ["uncompressed"] + [
    f"{layout}_compressed_{codec}" for layout in ("record", "block")
    for codec in ("gzip", "zlib", "bzip2", "snappy", "zstd")])
def test_sequence_files(name):
    data = public(f"sequencefile/{name}.sequencefile").read_bytes()
    expected = "".join(f"{key.hex(' ')}\t{value.hex(' ')}\n"
                       for key, value in ((b"Alice", b"Practice"), (b"Bob", b"Hope")))
    assert stream(data, *SEQUENCE, "-mapper", "cat", *defines(mapred_map_tasks=9), ranks=1) == [
        expected]
    assert "as sequencefile" in summary("wordcount", "in")
