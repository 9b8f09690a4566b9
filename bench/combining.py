#!/usr/bin/env python3
"""Compares naive emitting with in-mapper combining, and pairs with stripes, on growing subsets of
a corpus. Checks that the methods agree, and writes a CSV and plots."""

import argparse
import bz2
import csv
import gzip
import hashlib
import json
import lzma
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import cycle
from pathlib import Path
from statistics import linear_regression, median

from matplotlib.figure import Figure

DICTIONARY = Path("/usr/share/dictd/gcide.dict.dz")
HERE = Path(__file__).resolve().parent
RANKFOLD = str(HERE / "rankfold") if (HERE / "rankfold").exists() else "rankfold"
TITLES = {"wordcount": "Built-in word count", "streaming": "Streaming word count",
          "cooccur": "Co-occurrence"}
# The slower studies take this share of the default sizes.
DEFAULT_SHARE = {"wordcount": 1, "streaming": 0.1, "cooccur": 0.05}


@dataclass
class Run:
    study: str
    method: str
    input_bytes: int
    repeat: int
    seconds: float
    bytes_shuffled: int
    pairs_shuffled: int


def size(text: str) -> int:
    found = re.fullmatch(r"(\d+\.?\d*)([KMGT]?)B?", text.strip().upper())
    if not found:
        raise argparse.ArgumentTypeError(f"{text} is not a size such as 200M")
    return int(float(found[1]) * 1000 ** " KMGT".index(found[2] or " "))


def corpus_lines(corpus: Path) -> Iterator[bytes]:
    paths = [path for path in sorted(corpus.rglob("*")) if path.is_file() and not any(
        part.startswith((".", "_")) for part in path.relative_to(corpus).parts)]
    for path in paths if corpus.is_dir() else [corpus]:
        if re.search(r"\.(zip|tar|tgz|zst|seq)(\.|$)", path.name):
            sys.exit(f"cannot cut {path} into subsets; give text, plain or in gzip, bzip2 or xz")
        unpack = {".gz": gzip, ".dz": gzip, ".bz2": bz2, ".xz": lzma}.get(path.suffix)
        with unpack.open(path) if unpack else open(path, "rb") as file:
            for line in file:
                yield line if line.endswith(b"\n") else line + b"\n"


def records(options: argparse.Namespace) -> Iterator[bytes]:
    """The corpus in pieces that each end with a whole record."""
    if options.corpus is None:
        yield from cycle(line.decode(errors="ignore").encode() for line in corpus_lines(DICTIONARY))
        return
    lines = corpus_lines(options.corpus)
    if options.format == "csv":
        pending: list[bytes] = []

        def decoded() -> Iterator[str]:
            for line in lines:
                pending.append(line)
                yield line.decode("latin1")

        first = next(corpus_lines(options.corpus), b"").decode("latin1")
        csv.field_size_limit(sys.maxsize)
        for _ in csv.reader(decoded(), delimiter=max(",;\t|", key=first.count)):
            yield b"".join(pending)
            pending.clear()
        return
    document: list[bytes] = []
    for line in lines:
        before, *started = line.split(b"<DOCID=")
        if not document and not started:
            yield line
            continue
        document.append(before)
        for text in started:
            yield b"".join(document)
            document = [b"<DOCID=" + text]
    yield b"".join(document)


def subsets(options: argparse.Namespace, sizes: list[int], path: Path) -> Iterator[int]:
    """Grows the file at `path` to each size in turn."""
    remaining = records(options)
    with open(path, "wb") as file:
        written = 0
        for wanted in sorted(sizes):
            before = written
            while written < wanted and (record := next(remaining, None)) is not None:
                written += file.write(record)
            file.flush()
            if written > before:
                yield written


def methods(study: str, options: argparse.Namespace, subset: Path) -> dict[str, list[str]]:
    if study == "streaming":
        places = (HERE / "share/rankfold", HERE.parent / "share/rankfold", HERE.parent)
        examples = next(path / "inputs/streaming" for path in places if (path / "inputs").exists())

        def script(given: str, example: str) -> str:
            return given or f"'{sys.executable}' '{examples / example}'"

        job = ["streaming", "-input", str(subset), "-numReduceTasks", str(options.ranks),
               "-D", f"mapreduce.job.maps={options.ranks}",
               "-reducer", script(options.reducer, "sum.py"),
               *(word for path in options.file for word in ("-file", path)), "-mapper"]
        return {"naive": [*job, script(options.naive_mapper, "words.py"), "-output"],
                "in-mapper": [*job, script(options.combining_mapper, "words_combined.py"),
                              "-output"]}
    job = [study, str(subset)]
    for name in ("format", "text_field"):
        if getattr(options, name):
            job += ["--" + name.replace("_", "-"), getattr(options, name)]
    if study == "cooccur":
        return {name: [*job, "--method", name, "-o"] for name in ("pairs", "stripes")}
    return {"naive": [*job, "--combine", "none", "-o"], "in-mapper": [*job, "-o"]}


def digest(output: Path) -> bytes:
    content = hashlib.sha256()
    for path in sorted(output.glob("part-*")) if output.is_dir() else [output]:
        with open(path, "rb") as file:
            while block := file.read(1 << 20):
                content.update(block)
    return content.digest()


def measure(study: str, options: argparse.Namespace, sizes: list[int]) -> Iterator[Run]:
    # Beside the results, since every node must see the subsets.
    with tempfile.TemporaryDirectory(prefix=".subsets-", dir=options.output) as name:
        subset, output, report = (Path(name).resolve() / file for file in ("in", "out", "report"))
        for input_bytes in subsets(options, sizes, subset):
            digests = set()
            for repeat in range(options.repeats):
                for method, job in methods(study, options, subset).items():
                    command = [*shlex.split(options.launcher), "-n", str(options.ranks), RANKFOLD,
                               *job, str(output), "--overwrite", "-q", "--report", str(report)]
                    if subprocess.run(command, stdin=subprocess.DEVNULL).returncode != 0:
                        sys.exit(f"{study} failed with the method {method}")
                    digests.add(digest(output))
                    figures = json.loads(report.read_text())
                    yield Run(study, method, input_bytes, repeat, figures["seconds"]["total"],
                              figures["counters"]["bytes_shuffled"],
                              figures["counters"]["pairs_shuffled"])
            if len(digests) > 1:
                sys.exit(f"{study}: the outputs differ at {input_bytes} bytes")
            print(f"{study}: {input_bytes / 1e6:.1f} MB, outputs equal", file=sys.stderr)


def plot(runs: list[Run], ranks: int, path: Path) -> None:
    figure = Figure(figsize=(10, 3.9), layout="constrained")
    figure.suptitle(f"{TITLES[runs[0].study]} on {ranks} ranks: medians, ranges and fitted lines")
    panels = (("seconds", 1, "Running time", "s"), ("bytes_shuffled", 1e6, "Shuffled", "MB"))
    for axes, (column, scale, label, unit) in zip(figure.subplots(1, 2), panels):
        for marker, method in zip("os", dict.fromkeys(run.method for run in runs)):
            points: dict[float, list[float]] = {}
            for run in runs:
                if run.method == method:
                    value = getattr(run, column) / scale
                    points.setdefault(run.input_bytes / 1e6, []).append(value)
            x, y = list(points), [median(values) for values in points.values()]
            spread = [[abs(extreme(values) - median(values)) for values in points.values()]
                      for extreme in (min, max)]
            drawn = axes.errorbar(x, y, spread, fmt=marker, capsize=3, label=method)
            if len(x) > 1:
                slope, intercept = linear_regression(x, y)
                axes.plot(x, [slope * value + intercept for value in x], linewidth=1,
                          color=drawn.lines[0].get_color())
                drawn.set_label(f"{method}: {1000 * slope:,.1f} {unit} for each GB")
        axes.set(xlabel="Input (MB)", ylabel=f"{label} ({unit})", xlim=(0, None), ylim=(0, None))
        axes.legend(loc="upper left")
    figure.savefig(path, dpi=100)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("corpus", nargs="?", type=Path, help="a file or directory; default: Debian's dict-gcide")
    add("-o", "--output", type=Path, default=Path("combining"), help="a directory (combining)")
    add("--overwrite", action="store_true", help="replace an earlier study there")
    add("--ranks", type=int, default=2)
    add("--repeats", type=int, default=5)
    add("--sizes", type=lambda text: [size(one) for one in text.split(",")],
        help="such as 100M,200M,400M; default: six even steps")
    add("--studies", help=f"some of {','.join(TITLES)}; default: all")
    add("--format", choices="text gigaword medline wex dblp csv tsv jsonl".split())
    add("--text-field", help="for csv, tsv and jsonl")
    add("--naive-mapper", help="a Streaming command, in place of the example")
    add("--combining-mapper", help="likewise")
    add("--reducer", help="likewise")
    add("--file", action="append", default=[], help="a file to ship with those commands")
    add("--launcher", default="mpirun", help="such as srun")
    add("--quick", action="store_true", help="three tiny sizes, once, to see that it works")
    options = parser.parse_args()
    own_job = options.naive_mapper or options.combining_mapper
    options.studies = (options.studies or ("streaming" if own_job else ",".join(TITLES))).split(",")
    if not set(options.studies) <= set(TITLES):
        parser.error(f"--studies takes some of {','.join(TITLES)}")
    if not (options.corpus or DICTIONARY).exists():
        parser.error(f"cannot read {options.corpus}" if options.corpus else "name a corpus")
    if (options.output / "combining.csv").exists() and not options.overwrite:
        parser.error(f"{options.output} holds a study already; add --overwrite")
    return options


def main() -> None:
    options = parse_options()
    whole = sum(map(len, corpus_lines(options.corpus))) if options.corpus else 999_000_000
    if options.quick:
        options.repeats = 1
        options.sizes = options.sizes or [min(whole, 300_000) * n // 3 for n in (1, 2, 3)]
    options.output.mkdir(parents=True, exist_ok=True)
    runs: list[Run] = []
    for study in options.studies:
        largest = whole if options.corpus else whole * DEFAULT_SHARE[study]
        sizes = options.sizes or [int(largest * n / 6) for n in range(1, 7)]
        found = list(measure(study, options, sizes))
        if not found:
            sys.exit("the corpus is empty")
        runs += found
        plot(found, options.ranks, options.output / f"{study}.png")
        with open(options.output / "combining.csv", "w", newline="") as file:
            table = csv.DictWriter(file, list(asdict(runs[0])))
            table.writeheader()
            table.writerows(map(asdict, runs))
    print(f"The table and the plots are in {options.output}", file=sys.stderr)


if __name__ == "__main__":
    main()
