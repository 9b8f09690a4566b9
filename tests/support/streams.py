"""Runs Streaming jobs from `in` to `out`."""

import shutil
from pathlib import Path

from launch import succeed, write

JOB = ["streaming", "-input", "in", "-output", "out"]
SEQUENCE = ["-inputformat", "org.apache.hadoop.mapred.SequenceFileAsTextInputFormat"]


def parts():
    assert Path("out/_SUCCESS").exists()
    return [path.read_bytes() for path in sorted(Path("out").glob("part-*"))]


def stream(text, *options, ranks=2):
    shutil.rmtree("out", ignore_errors=True)
    succeed(*JOB[:2], write("in", text), *JOB[3:], *options, ranks=ranks)
    return [part.decode(errors="surrogateescape") for part in parts()]


def defines(**properties):
    return [word for name, value in properties.items()
            for word in ("-D", f"{name.replace('_', '.')}={value}")]
