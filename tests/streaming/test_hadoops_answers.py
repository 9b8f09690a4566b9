"""Hadoop 3.4.2 wrote each cases/*/expected, except task-* and failures-*, which follow its source.

The other tests are of the same kinds.
"""

import os
import random
import re
import shutil
import struct
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from launch import BUILD, RANK_COUNTS, environment, failure, output, succeed, summary, write
from streams import JOB, defines, parts, stream

CASES = Path(__file__).parent / "cases"
COMPARATOR = ["-D", "mapred.output.key.comparator.class=KeyFieldBasedComparator", "-mapper", "cat"]


@pytest.mark.parametrize("name", sorted(path.name for path in CASES.iterdir()))
def test_case(name):
    shutil.copytree(CASES / name, "case")
    result = subprocess.run(["bash", "-ec", ". ./command; diff -r expected out"], cwd="case",
                            capture_output=True, stdin=subprocess.DEVNULL, timeout=120,
                            env=environment(PATH=f"{BUILD}:{os.environ['PATH']}"))
    assert result.returncode == 0, (result.stdout + result.stderr).decode()


def sequence_file(key_type, value_type, pairs):
    def text(name):
        return bytes([21 + len(name)]) + b"org.apache.hadoop.io." + name.encode()

    return b"SEQ\6" + text(key_type) + text(value_type) + bytes(6) + b"s" * 16 + b"".join(
        struct.pack(">ii", len(key + value), len(key)) + key + value for key, value in pairs)


@pytest.mark.parametrize("flags", ["n", "nr"])
def test_a_numeric_sort_keeps_every_key_together(flags):
    # In the order of Hadoop's comparator, where that tells them apart.
    keys = ["-12", "-1.5", "é", "", "*", "0", "Al", "Ann", "B", "0.5", "01", "1", "1.0", "9 kg",
            "9", "9a", "9b", "10.0.0.12", "10.0.0.5", "2024-05-01", "2024-05-02"]
    lines = [f"{key}\t{n}\n" for n in range(2) for key in random.Random(n).sample(keys, len(keys))]
    found = stream("".join(lines), *COMPARATOR, *defines(
        mapred_text_key_comparator_options=f"-k1,1{flags}", mapred_map_tasks=3))
    keys.remove("")  # a key without the field comes first
    order = ["", *keys] if flags == "n" else [*keys[::-1], ""]
    assert found == ["".join(f"{key}\t{n}\n" for key in order for n in range(2))]


def test_addresses_are_different_numbers():
    assert stream("10.1.1\t3\n10.10.1\t2\n10.1.2\t2\n10.1.1\t1\n", *COMPARATOR, *defines(
        stream_num_map_output_key_fields=2, mapred_text_key_comparator_options="-k1,1n -k2,2")) == [
        "10.1.1\t1\t\n10.1.1\t3\t\n10.1.2\t2\t\n10.10.1\t2\t\n"]


def test_a_range_to_the_end_of_the_key_leaves_ties_to_the_next():
    assert stream("1\t9\n1\t10\n", *COMPARATOR, *defines(
        stream_num_map_output_key_fields=2, mapred_text_key_comparator_options="-k1n -k2,2nr")) == [
        "1\t10\t\n1\t9\t\n"]


@pytest.mark.parametrize("ranks", RANK_COUNTS)
def test_a_secondary_sort_holds_across_combined_tasks(ranks):
    draw = random.Random(ranks)
    pairs = [(draw.choice("abc"), draw.randrange(1000)) for _ in range(200)]
    found = stream("".join(f"{a}\t{b}\tv\n" for a, b in pairs), *COMPARATOR, "-combiner", "cat",
                   *defines(stream_num_map_output_key_fields=2, mapred_map_tasks=7,
                            mapred_text_key_comparator_options="-k1,1 -k2,2nr"), ranks=ranks)
    pairs.sort(key=lambda pair: (pair[0], -pair[1]))
    assert found == ["".join(f"{a}\t{b}\tv\n" for a, b in pairs)]


def test_a_combiner_that_drops_the_second_field_keeps_its_order():
    assert stream("u\t2\tapple\nu\t1\tpear\n", "-mapper", "cat", "-combiner", "cut -f1,3",
                  *defines(stream_num_map_output_key_fields=2)) == ["u\tpear\nu\tapple\n"]


@pytest.mark.parametrize("delimiter", [";", "\n\n", "aba", "</r>"])
def test_delimited_records_at_any_split_size(delimiter):
    draw = random.Random(delimiter)
    text = "".join(draw.choice([delimiter, delimiter[:-1], delimiter[1:], "x"]) for _ in range(150))
    records = text.split(delimiter)
    if records[-1] == "":
        records.pop()
    offsets = [sum(len(r) + len(delimiter) for r in records[:n]) for n in range(len(records))]
    for size in (1, 2, 7, 1000):
        found = stream(text, "-numReduceTasks", 0, "-lazyOutput", "--buffer-bytes", 3, *defines(
            textinputformat_record_delimiter=delimiter, mapred_max_split_size=size))
        assert "".join(found) == "".join(f"{at}\t{text}\n" for at, text in zip(offsets, records))


def test_marked_records_at_any_split_size():
    text = "<all>" + "".join(f"<<p>{'x' * n}<</p> " for n in range(30)) + "</all>"
    reader = ["-inputreader", "StreamXmlRecordReader,begin=<p>,end=</p>", "-numReduceTasks", 0]
    for size in (2, 50, 5000):
        found = stream(text, *reader, "-lazyOutput", *defines(mapred_max_split_size=size))
        assert "".join(found) == "".join(f"{p}\t\n" for p in re.findall("<p>.*?</p>", text))
    shutil.rmtree("out")
    write("in", "<p>a</p>\n<p>cut")
    assert "in:2" in failure(*JOB, *reader)


@pytest.mark.parametrize("ranks", [1, 3])
def test_combined_input_gives_one_child_several_files(ranks):
    for n in range(6):
        write(f"in/{n}", "line\n")
    combine = [*JOB, "--overwrite", "-inputformat", "CombineTextInputFormat", "-mapper", "wc -l"]
    succeed(*combine, ranks=ranks)
    assert parts() == [b"6\t\n"]
    succeed(*combine, "-reducer", "NONE", *defines(mapred_max_split_size=20), ranks=ranks)
    assert parts() == [b"4\t\n", b"2\t\n"]


def test_keys_alone():
    key_only = ["-inputformat", "KeyValueTextInputFormat", "-io", "keyonlytext", "-mapper"]
    assert stream("b\t1\na\t2\n", *key_only, "sed s/$/\\tx/") == ["a\tx\nb\tx\n"]
    assert stream("b\t1\na\t2\n", *key_only, "cat", "-reducer", "NONE") == ["b\na\n"]
    assert stream("a\tb\n", "-mapper", "cat", "-reducer", "cat",
                  *defines(stream_map_output="keyOnlyText")) == ["a\tb\t(null)\n"]


def test_writables_keep_their_types():
    typed = ["-inputformat", "SequenceFileInputFormat"]
    numbers = sequence_file("IntWritable", "Text", [(struct.pack(">i", n), b"\1v")
                                                    for n in (10, -3, 9, 2)])
    assert stream(numbers, *typed, "-numReduceTasks", 2) == ["2\tv\n10\tv\n", "-3\tv\n9\tv\n"]
    assert stream(numbers, "-inputformat", "SequenceFileAsTextInputFormat") == [
        "-3\tv\n10\tv\n2\tv\n9\tv\n"]
    blobs = sequence_file("NullWritable", "BytesWritable", [(b"", b"\0\0\0\2hi")])
    assert stream(blobs, *typed, "-reducer", "NONE") == ["68 69\n"]
    assert stream(blobs, "-inputformat", "AutoInputFormat", "-mapper", "cat") == ["(null)\thi\n"]
    shutil.rmtree("out")
    assert "NullWritable" in failure(*JOB, *typed)


def test_other_jobs_also_read_map_files_and_overlapping_globs_once():
    shutil.copytree(CASES / "mapfile-index-read-as-data/in", "in")
    assert output("wordcount", "in") == "one\t1\ntwo\t1\n"
    write("a1", "word")
    assert output("wordcount", "{a*,*1}") == "word\t1\n"


def variables(*options, **keywords):
    lines = stream("a\n", "-mapper", "env", *options, **keywords)[0].split("\t\n")
    return dict(line.split("=", 1) for line in lines if "=" in line)


def test_properties_as_a_task_sees_them():
    write("site.xml", "<configuration><property name='kept' value='1' final='true'/>"
          "<property><name> old </name><value>1</value></property></configuration>")
    write("job.xml", "<configuration><property name='kept' value='2'/><configuration>"
          "<property name='old' value='2'/></configuration></configuration>")
    seen = variables("-jobconf", "late=2", "-conf", "site.xml", "-conf", "job.xml", *defines(
        late=1, gone="", mapred_job_name="x", a="${mapred.job.name}-${env.NO_SUCH:-y}-${none}",
        own="${own}z", mapred_map_tasks="0x1"), "-cmdenv", "A=${a} skipped B=2", "-mapper", "false")
    assert {name: seen.get(name) for name in ("kept", "old", "late", "gone", "own", "A", "B")} == {
        "kept": "1", "old": "2", "late": "2", "gone": None, "own": "${own}z", "A": "x-y-${none}",
        "B": "2"}


def test_task_environments():
    seen = variables("-D", "mapreduce.map.env.LIST=a,b", *defines(
        mapred_child_env="A=1,PATH=$PWD/bin:${PATH}", mapreduce_reduce_env="R=1"))
    assert (seen["A"], seen["LIST"], seen.get("R")) == ("1", "a,b", None)
    assert seen["PATH"] == f"{seen['PWD']}/bin:{os.environ['PATH']}"
    assert "A" not in variables(*defines(mapred_child_env="A=1", mapred_map_child_env="B=1"))


def test_properties_that_stand_for_options():
    write("more", "b\n")
    write("side", "c\n")
    assert stream("a\n", "-mapper", "cat - s", *defines(
        mapred_input_dir="more", mapred_cache_files="side#s")) == ["a\t\nb\t\nc\t\nc\t\n"]


FLAKY = """#!/bin/sh
echo reporter:counter:g,$1,1 >&2
touch "${mapreduce_task_output_dir#file:}/side-$1-$mapreduce_task_attempt_id"
cat
[ "$mapreduce_task_attempt_id" != "${mapreduce_task_attempt_id%_$2}" ]
"""


@pytest.mark.parametrize("ranks", RANK_COUNTS)
@pytest.mark.parametrize("more", [["-reducer", "flaky r 1"], ["-reducer", "NONE"], [
    "-combiner", "flaky c 2", "-inputformat", "NLineInputFormat",
    *defines(stream_map_input_ignoreKey="true", mapred_line_input_format_linespermap=40000)]])
def test_a_retried_task_counts_once(ranks, more):
    write("flaky", FLAKY)
    lines = [f"{n * 7919 % 120000:06}\t\n" for n in range(120000)]
    mapper = "cat" if "-combiner" in more else "flaky m 2"
    said = summary(*JOB[:2], write("in", "".join(lines)), *JOB[3:], "-mapper", mapper, *more,
                   *defines(mapred_map_max_attempts=3, mapred_reduce_max_attempts=2,
                            mapred_map_tasks=3), ranks=ranks)
    assert b"".join(parts()).decode() == "".join(lines if "NONE" in more else sorted(lines))
    assert "read 120,000 records" in said and "wrote 120,000 lines" in said
    counted = {name: int(count) for name, count in re.findall(r"g\.(.): (\d+)", said)}
    assert counted == ({"c": 3} if mapper == "cat" else {"m": 3, "r": 1} if more[1][0] == "f"
                       else {"m": 3})
    assert Counter(path.name[5] for path in Path("out").glob("side-*")) == counted
    assert [path.name for path in Path("out").glob("_*")] == ["_SUCCESS"]


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_share_of_tasks_may_fail(ranks):
    for n, text in enumerate(["good\n", "bad\n", "good\n", b"\x1f\x8b\x08" + bytes(20)]):
        write(f"in/{n}", text)
    job = [*JOB, "-mapper", "sh -c 'echo started; grep good'", "-reducer", "NONE"]
    assert "more than 49%" in failure(*job, "-q", *defines(mapred_max_map_failures_percent=49),
                                      ranks=ranks)
    said = summary(*job, *defines(mapred_max_map_failures_percent=50), ranks=ranks)
    assert "2 of 4 map tasks failed" in said and "attempt 4 of map task 1" in said
    assert sorted(os.listdir("out")) == ["_SUCCESS", "part-00000", "part-00002"]
    assert parts() == [b"started\t\ngood\t\n"] * 2


def test_a_silent_task_times_out_and_a_reporting_one_does_not():
    timeout = defines(mapred_task_timeout=1500, stream_non_zero_exit_is_failure="false",
                      stream_stderr_reporter_prefix="say:")
    busy = "sh -c 'for n in $(seq 20); do echo say:status:on >&2; sleep 0.1; done; cat'"
    assert stream("a\n", "-mapper", busy, *timeout) == ["a\t\n"]
    shutil.rmtree("out")
    for silent in ("sleep 100", "sh -c 'exec >&- 2>&-; sleep 100'"):
        assert "mapreduce.task.timeout" in failure(*JOB, "-reducer", silent, *timeout)


def test_hints_for_a_first_job():
    write("in", "a|b\n")
    assert "sh -c" in summary(*JOB, "-mapper", "echo a | sort")
    assert "sh -c" not in summary(*JOB, "--overwrite", "-mapper", "cut -d | -f1")
    assert "RANKFOLD_HDFS" in failure(*JOB[:4], "hdfs:/x", status=2)
    assert "not a local path" in failure("wordcount", "in", "-o", "hdfs:/x", status=2)
