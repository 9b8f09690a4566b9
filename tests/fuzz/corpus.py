"""The inputs from which each fuzz target starts. Three bytes of options stand before each."""

import datetime
import io
import random
import re
import tomllib
from decimal import Decimal
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOUND = ROOT / "tests/fuzz/found"  # inputs that once showed a fault, in a folder for each target


def sample_files():
    texts = [path.read_bytes()[:2000] for path in sorted((ROOT / "inputs").glob("*.*"))]
    for path in sorted(ROOT.glob("tests/**/*.toml")):
        for case in tomllib.loads(path.read_text()).values():
            texts += [text.encode()[:2000] for text in case.get("files", {}).values()]
    text_class = b"\x19org.apache.hadoop.io.Text"
    return [*texts, b"SEQ\6" + text_class * 2 + bytes(6) + b"s" * 16 + b"\0\0\0\4\0\0\0\2\1k\1v"]


def cells():
    return [b"%G-W%V-%u %Z %f\n2024-W22-3 PDT 5", b"%Y-%j %s %z\n2024-150 1 +02:00",
            b"-$1,234.5e3", b"Wed May 29 14:05:00 -0500 2024", b"20240529T140500Z", b"1-02:03:04"]


def conditions():
    return [b"n > 9.5e0 or m = -1", b"not (n between 9 and '10' and \"land\" is not null)",
            b"m not in (1, 2e0, '9')", b"day < timestamp '2024-04-30 00:00:00.001+02:00'",
            b"day >= date '2024-05-01'", b"land like 'N_%' and chr !~ '(?i)^[xy]$'",
            b"n <> m or chr != 'it''s'", b"chr > 2 and land = true"]


def queries():
    """Those of the tests, about the fuzzer's own columns."""
    names = {"pay": "n", "id": "m", "name": "land", "team": "chr", "seen": "day", "hired": "day"}
    text = "".join(path.read_text() for path in sorted(ROOT.glob("tests/sql/cases/*.sql")))
    text = re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text.replace("«", ""))
    manual = (ROOT / "docs/sql-functions.md").read_text()
    signatures = re.findall(r"^\| `(\w+\(.*?\))`", manual, re.M)
    for kind, value in {r" = [^,)]*|[][]|, \.\.\.": "", "'\\w+'": "'day'", r"\btext\b": "land",
                        r"\b(number|float|value|any)\b": "n", "integer": "-2",
                        r"\b(time|instant)\b": "day", r"\blist\b": "[m, 1]"}.items():
        signatures = [re.sub(kind, value, signature) for signature in signatures]
    return [query.encode() for query in [*re.findall("^(?:SELECT|FROM|WITH) .*", text, re.M),
                                         *("SELECT " + call for call in signatures)]]


def wet_files():
    def record(text, kind=b"conversion", end=b"\r\n"):
        head = [b"WARC/1.0", b"WARC-Type: " + kind, b"Content-Length: %d" % len(text)]
        return end.join([*head, b"", text, b"", b""])

    return [record(b"a", b"warcinfo") + record(b"b\n") * 3, record(b"", end=b"\n") * 4,
            record(record(b"quoted") * 2) + record(record(b"x" * 90)[:60]) + record(b"c") * 2]


def parquet_files():
    import pyarrow as pa
    import pyarrow.parquet as pq

    moment = datetime.datetime(1969, 7, 20, 20, 17, 40)
    columns = [
        pa.array([-1, 2**63 - 1, None]), pa.array([255, 0, None], pa.uint8()),
        pa.array([True, False, None]), pa.array([0.1, float("nan"), None], pa.float32()),
        pa.array(["x", "12.5", None]), pa.array([b"\xff\0", b"ab", None], pa.binary(2)),
        pa.array([Decimal("-0.05"), Decimal(7), None], pa.decimal128(9, 2)),
        pa.array([Decimal("1e-25"), Decimal(7), None], pa.decimal128(38, 25)),
        pa.array([moment.date(), None, None]), pa.array([moment.time(), None, None]),
        pa.array([moment, None, moment], pa.timestamp("ms", "Europe/Berlin")),
        pa.array([datetime.timedelta(-3), None, None]), pa.array([[[1, None], []], [], None]),
        pa.array([{"b": "x", "c": [1.5]}, {"b": None, "c": None}, None]),
        pa.array([[("k", 1)], [], None], pa.map_(pa.string(), pa.int32()))]
    styles = [{"store_schema": False}, {"use_dictionary": False, "data_page_version": "2.0"},
              {"store_schema": False, "row_group_size": 2, "store_decimal_as_integer": True,
               "use_deprecated_int96_timestamps": True, "write_statistics": False}]
    files = []
    for column in columns:
        for style in styles:
            file = io.BytesIO()
            pq.write_table(pa.table({"a": column, "n": column, "t": column}), file,
                           compression="none", **style)
            files.append(file.getvalue())
    return files


TARGETS = {"tables": sample_files, "graphs": sample_files, "documents": sample_files,
           "cells": cells, "expressions": conditions, "queries": queries,
           "parquet": parquet_files, "wet": wet_files, "quality": sample_files}


def seeds(target):
    draw = random.Random(target)
    return ([draw.randbytes(3) + text for text in TARGETS[target]()]
            + [path.read_bytes() for path in sorted(FOUND.glob(f"{target}/*"))])


def write_corpus(folder, inputs):
    folder.mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(inputs):
        (folder / f"seed-{number}").write_bytes(content)
