"""Builds the parsers with libFuzzer and the sanitizers, and runs each target for a while."""

import json
import os
import random
import re
import shlex
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RANKFOLD_BUILD", ROOT / "build"))
WORK = BUILD / "fuzz"
TARGETS = ("tables", "graphs", "documents", "cells")
SANITIZERS = ["-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]


def build():
    """The formats are compiled anew, and all else comes from the usual library."""
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    formats, = (entry for entry in commands if "unity_formats" in entry["file"])
    words = shlex.split(formats["command"])
    flags = [word for word, before in zip(words[1:], words)
             if word[:2] in ("-I", "-D") or "-isystem" in (word, before)]
    compiler = ["clang++", "-std=c++20", "-O1", "-g1", "-D_GLIBCXX_ASSERTIONS", *SANITIZERS]
    sources = {"formats.o": formats["file"], "main.o": ROOT / "tests/fuzz/main.cpp"}
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: subprocess.run(
            [*compiler, *flags, f"-I{ROOT}/tests", "-c", sources[name], "-o", WORK / name],
            check=True), sources))
    link = subprocess.check_output(["ninja", "-t", "commands", "-s", "rankfold"], cwd=BUILD)
    libraries = [word for word in shlex.split(link.decode())
                 if re.fullmatch(r"-l.*|[^-].*\.(a|so[.\d]*)", word)]
    objects = [WORK / name for name in sources]
    subprocess.run([*compiler, *objects, *libraries, "-o", WORK / "parsers"], cwd=BUILD, check=True)


def seed(target):
    texts = [path.read_bytes()[:2000] for path in (ROOT / "inputs").glob("*.*")]
    for path in sorted(ROOT.glob("tests/input/*.toml")):
        for case in tomllib.loads(path.read_text()).values():
            texts += [text.encode() for text in case.get("files", {}).values()]
    text_class = b"\x19org.apache.hadoop.io.Text"
    texts.append(b"SEQ\6" + text_class * 2 + bytes(6) + b"s" * 16 + b"\0\0\0\4\0\0\0\2\1k\1v")
    if target == "cells":
        texts = [b"%G-W%V-%u %Z %f\n2024-W22-3 PDT 5", b"%Y-%j %s %z\n2024-150 1 +02:00",
                 b"-$1,234.5e3", b"Wed May 29 14:05:00 -0500 2024", b"20240529T140500Z"]
    (WORK / target).mkdir(exist_ok=True)
    for number, text in enumerate(texts):
        (WORK / target / f"seed-{number}").write_bytes(random.Random(number).randbytes(3) + text)


def fuzz(target):
    seed(target)
    result = subprocess.run(
        ["./parsers", target, f"-max_total_time={sys.argv[1]}", "-max_len=2048", "-timeout=20",
         f"-artifact_prefix={target}-"], cwd=WORK, capture_output=True, text=True, errors="replace",
        env={**os.environ, "RANKFOLD_FUZZ_TARGET": target, "ASAN_OPTIONS": "detect_leaks=0"})
    ending = result.stderr.splitlines()[-45 if result.returncode else -2:]
    print(target, *ending, sep="\n", flush=True)
    return result.returncode


if __name__ == "__main__":
    WORK.mkdir(exist_ok=True)
    build()
    with ThreadPoolExecutor(os.cpu_count()) as workers:
        sys.exit(any(list(workers.map(fuzz, sys.argv[2:] or TARGETS))))
