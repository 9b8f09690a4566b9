"""Makes the benchmarks' inputs, once, and installs the peers from conda-forge."""

import gzip
import itertools
import json
import os
import random
import re
import shutil
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, Optional

CACHE = Path(os.environ.get("RANKFOLD_BENCH_CACHE", Path.home() / ".cache" / "rankfold"))


def cached(name: str, make: Callable[[BinaryIO], object]) -> Path:
    path = CACHE / "inputs" / name
    if not path.exists():
        print(f"making {path}", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path.with_suffix(".partial"), "wb") as file:
            make(file)
        path.with_suffix(".partial").rename(path)
    return path


def generated(name: str, *arguments: object) -> Path:
    command = ["generate", *map(str, arguments)]
    return cached(name, lambda file: subprocess.run(command, stdout=file, check=True))


def dictionary() -> bytes:
    """The GNU Collaborative International Dictionary of English, as valid UTF-8: 40 MB."""
    with gzip.open("/usr/share/dictd/gcide.dict.dz") as file:
        return file.read().decode(errors="ignore").encode()


def english(copies: int = 25) -> Path:
    name = "english.txt" if copies == 25 else f"english-{copies}.txt"
    return cached(name, lambda file: file.writelines([dictionary()] * copies))


def packed(extension: str, packer: str) -> Path:
    command = [*packer.split(), "-c", str(english(5))]
    return cached(f"english-5.txt.{extension}",
                  lambda file: subprocess.run(command, stdout=file, check=True))


def documents() -> Path:
    """200 MB of the English text, as an id and 60 of its lines on each line."""
    def make(file: BinaryIO) -> None:
        lines = dictionary().replace(b"\t", b" ").split(b"\n") * 5
        for start in range(0, len(lines), 60):
            file.write(b"doc%08d\t%s\n" % (start, b" ".join(lines[start:start + 60])))
    return cached("documents.tsv", make)


def corpus() -> Path:
    """1 GB of JSON Lines. A document is random lines of the English text, and a fifth of them
    repeat an earlier one: half exactly, and half with one of its lines replaced."""
    def make(file: BinaryIO) -> None:
        lines = [" ".join(words) for line in dictionary().decode().split("\n")
                 if len(words := line.split()) > 3]
        draw = random.Random(1)
        originals: list[list[str]] = []
        for number in itertools.count():
            if file.tell() >= 10**9:
                break
            if originals and draw.random() < 0.2:
                chosen = list(draw.choice(originals))
                if draw.random() < 0.5:
                    chosen[draw.randrange(len(chosen))] = draw.choice(lines)
            else:
                originals.append(chosen := draw.choices(lines, k=draw.randrange(30, 70)))
            record = {"id": f"doc{number}", "text": "\n".join(chosen)}
            file.write(json.dumps(record).encode() + b"\n")
    return cached("corpus.jsonl", make)


def sentences() -> list[str]:
    """The dictionary's lines of plain words, each made a sentence."""
    plain = re.compile(r"[A-Za-z][A-Za-z ,;'-]{40,}[a-z]")
    lines = (" ".join(line.split()).rstrip(".,;") for line in dictionary().decode().split("\n"))
    return [line[0].upper() + line[1:] + "." for line in lines
            if plain.fullmatch(line) and len(re.findall("[,;-]", line)) < 2]


def pages() -> Path:
    """1 GB of JSON Lines that pass all quality rules. A paragraph is random sentences. A third of
    the pages end in one of 300 footers, and a fifth repeat an earlier one, half of those nearly."""
    def make(file: BinaryIO) -> None:
        draw, all_sentences = random.Random(2), sentences()
        footers = draw.choices(all_sentences, k=300)
        recent: deque[list[str]] = deque(maxlen=50000)

        def paragraph() -> str:
            return " ".join(draw.choices(all_sentences, k=draw.randrange(2, 9)))

        for number in itertools.count():
            if file.tell() >= 10**9:
                break
            if recent and draw.random() < 0.2:
                lines = draw.choice(recent) + [paragraph()] * draw.randrange(2)
            else:
                lines = [paragraph() for _ in range(draw.randrange(4, 24))]
                recent.append(lines := lines + [draw.choice(footers)] * (draw.random() < 1 / 3))
            record = {"id": f"page{number}", "language": "eng", "text": "\n".join(lines)}
            file.write(json.dumps(record).encode() + b"\n")
    return cached("pages.jsonl", make)


def test_set() -> Path:
    """50,000 questions of the same words, and every 20,000th of the pages."""
    def make(file: BinaryIO) -> None:
        draw, words = random.Random(3), " ".join(sentences()).split()
        texts = [" ".join(draw.choices(words, k=60)) for _ in range(50000)]
        with open(pages()) as lines:
            texts += [json.loads(line)["text"] for line in itertools.islice(lines, 0, None, 20000)]
        file.writelines(json.dumps({"question": text}).encode() + b"\n" for text in texts)
    return cached("tests.jsonl", make)


def many_keys(times: int = 1) -> Path:
    name = "many-keys.txt" if times == 1 else f"many-keys-{times}.txt"
    return generated(name, "words", 60_000_000 * times, 10_000_000)


def rmat(scale: int = 22) -> Path:
    return generated("rmat.txt" if scale == 22 else f"rmat-{scale}.txt", "rmat", scale, 16)


def planted(scale: int = 20) -> Path:
    return generated("planted.txt" if scale == 20 else f"planted-{scale}.txt", "planted", scale, 8)


def weighted_rmat() -> Path:
    """The same edges, each with a random weight from 1 to 255."""
    return generated("rmat-weighted.txt", "weighted", 22, 16)


def groups(times: int = 1, many: int = 100_000) -> Path:
    return generated(f"groups-{times}-{many}.csv", "groups", 10_000_000 * times, many)


def keyed(rows: int) -> Path:
    return generated(f"keyed-{rows}.csv", "keyed", rows, 7_368_787)


def points() -> Path:
    """10 million points in four dimensions, around eight centres, as HDF5."""
    def make(file: BinaryIO) -> None:
        import h5py
        import numpy

        draw = numpy.random.default_rng(1)
        centres = draw.uniform(-10, 10, size=(8, 4))
        with h5py.File(file.name, "w") as arrays:
            arrays["points"] = draw.normal(centres[draw.integers(8, size=10_000_000)])
    return cached("points.h5", make)


def events() -> Path:
    """850 MB of JSON Lines: 5 million events of eight fields, one of them nested."""
    def make(file: BinaryIO) -> None:
        draw = random.Random(1).randrange
        for number in range(5_000_000):
            file.write(json.dumps({
                "id": number, "time": f"2024-05-{1 + draw(28):02}T{draw(24):02}:{draw(60):02}:00Z",
                "user": f"user{draw(100_000)}", "country": f"country{draw(200)}",
                "path": f"/page/{draw(5000)}", "bytes": draw(100_000), "ok": draw(9) > 0,
                "client": {"kind": draw(5)}}).encode() + b"\n")
    return cached("events.jsonl", make)


def npm(package: str) -> Optional[Path]:
    """The node_modules that holds a package, or None if it cannot be installed."""
    prefix = CACHE / package
    if not (prefix / "node_modules" / package).exists() and shutil.which("npm"):
        print(f"installing {package} in {prefix}", file=sys.stderr)
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", prefix,
                        package], stdout=sys.stderr, check=False)
    return prefix / "node_modules" if (prefix / "node_modules" / package).exists() else None


def conda(name: str, *packages: str) -> Optional[Path]:
    """The bin directory of an environment, or None if it cannot be installed."""
    prefix = CACHE / name
    installer = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    if not (prefix / "bin").exists() and installer:
        print(f"installing {' '.join(packages)} in {prefix}", file=sys.stderr)
        subprocess.run([installer, "create", "-q", "-y", "-p", prefix, "--override-channels",
                        "-c", "conda-forge", *packages], stdout=sys.stderr, check=False)
    return prefix / "bin" if (prefix / "bin").exists() else None
