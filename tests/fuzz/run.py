"""Builds the parsers with libFuzzer and the sanitizers, and runs each target for a while."""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from corpus import ROOT, TARGETS, seeds, write_corpus

BUILD = Path(os.environ["RANKFOLD_BUILD"])
PREFIX = os.environ["CONDA_PREFIX"]
WORK = BUILD / "fuzz"
PARSERS = r"unity_(arrow|base|columns|expression|formats)[-_]|/text/(scan|unicode)\.cpp"
COMPILER = [os.environ["RANKFOLD_CLANG"], "-std=c++20", "-O1", "-g1", "-w", "-D_GLIBCXX_ASSERTIONS",
            "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]


def build():
    """The parsers are compiled anew, and all else comes from the usual library."""
    units = [entry for entry in json.loads((BUILD / "compile_commands.json").read_text())
             if re.search(PARSERS, entry["file"])]
    words = shlex.split(units[0]["command"])
    flags = [word for word, before in zip(words[1:], words)
             if word[:2] in ("-I", "-D") or "-isystem" in (word, before)]
    flags += [f"-I{ROOT}/tests", f"-isystem{PREFIX}/include"]
    objects = {WORK / f"{Path(source).stem}.o": source
               for source in [ROOT / "tests/fuzz/main.cpp", *(unit["file"] for unit in units)]}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda name: subprocess.run(
            [*COMPILER, *flags, "-c", objects[name], "-o", name], check=True), objects))
    link = subprocess.check_output(["ninja", "-t", "commands", "-s", "rankfold"], cwd=BUILD)
    # Clang brings a C library of its own.
    libraries = [word for word in shlex.split(link.decode())
                 if re.fullmatch(r"-l.*|[^-].*\.(a|so[.\d]*)", word) and "/sysroot/" not in word]
    subprocess.run([*COMPILER, *objects, *libraries, f"-L{PREFIX}/lib", f"-Wl,-rpath,{PREFIX}/lib",
                    "-o", WORK / "parsers"], cwd=BUILD, check=True)


def fuzz(target):
    write_corpus(WORK / target, seeds(target))
    result = subprocess.run(
        ["./parsers", target, f"-max_total_time={sys.argv[1]}", "-timeout=20",
         f"-max_len={4096 if target == 'parquet' else 2048}", f"-artifact_prefix={target}-"],
        cwd=WORK, capture_output=True, text=True, errors="replace",
        env={**os.environ, "RANKFOLD_FUZZ_TARGET": target, "ASAN_OPTIONS": "detect_leaks=0"})
    ending = result.stderr.splitlines()[-45 if result.returncode else -2:]
    print(target, *ending, sep="\n", flush=True)
    return result.returncode


if __name__ == "__main__":
    WORK.mkdir(exist_ok=True)
    build()
    with ThreadPoolExecutor(os.cpu_count()) as workers:
        sys.exit(any(list(workers.map(fuzz, sys.argv[2:] or TARGETS))))
