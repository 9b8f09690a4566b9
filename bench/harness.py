"""Times whole commands against each other, in turn, and compares their outputs."""

import contextlib
import hashlib
import json
import os
import re
import shutil
import signal
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


def digest(directory: Path) -> object:
    """Of `out`, a file or a directory of parts, or else of standard output."""
    out = directory / "out"
    paths = sorted(out.glob("part-*")) if out.is_dir() else [out]
    content = hashlib.sha256()
    for path in paths if out.exists() else [directory / "stdout"]:
        content.update(path.read_bytes())
    return content.hexdigest()


@dataclass
class Contender:
    """A command, run in an empty directory. Those with one `group` must give equal results."""
    name: str
    command: Sequence[object]
    result: Callable[[Path], object] = digest
    group: str = "all"
    once: bool = False  # for the slow
    environment: dict[str, str] = field(default_factory=dict)
    figures: dict[str, list[float]] = field(default_factory=dict)
    prepare: Callable[[], object] = lambda: None  # before each run

    def median(self, figure: str = "wall") -> float:
        return statistics.median(self.figures[figure])

    def run(self) -> object:
        self.prepare()
        with tempfile.TemporaryDirectory(prefix="rankfold-bench-", dir="/var/tmp") as name:
            directory = Path(name)
            with open(directory / "stdout", "w") as out, open(directory / "stderr", "w") as errors:
                start = time.perf_counter()
                process = subprocess.Popen(list(map(str, self.command)), cwd=directory, stdout=out,
                                           stderr=errors, stdin=subprocess.DEVNULL,
                                           env={**os.environ, **self.environment})
                peak = watch_memory(process)
                figures = {"wall": time.perf_counter() - start, "peak_mb": peak / 1e6}
            log = (directory / "stderr").read_text(errors="replace")
            if process.returncode != 0:
                raise SystemExit(f"{self.name} failed:\n{log[-3000:]}")
            if loop := re.search(r"loop seconds (\S+)", log):
                figures["supersteps"] = float(loop[1])
            if quality := re.search(r"^modularity (\S+)", log, re.MULTILINE):
                figures["modularity"] = float(quality[1])
            if (directory / "report.json").exists():
                report: dict[str, Any] = json.loads((directory / "report.json").read_text())
                peaks = [rank["peak_rss_bytes"] / 1e6 for rank in report["per_rank"]]
                figures.update(report["seconds"], peak_mb=sum(peaks), rank_mb=max(peaks),
                               edges=report["counters"].get("edges", 0),
                               modularity=report["counters"].get("modularity", 0))
            for figure, value in figures.items():
                self.figures.setdefault(figure, []).append(value)
            return self.result(directory)


def children_of(process: int) -> list[int]:
    return list(map(int, Path(f"/proc/{process}/task/{process}/children").read_text().split()))


def kill_with_descendants(process: int) -> None:
    with contextlib.suppress(OSError):  # it may have ended by now
        for child in children_of(process):
            kill_with_descendants(child)
        os.kill(process, signal.SIGKILL)


def resident_bytes(process: int) -> int:
    """The peaks so far of a process and its descendants, added up."""
    try:
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
        children = children_of(process)
    except OSError:
        return 0
    return (1024 * int(peak[1]) if peak else 0) + sum(map(resident_bytes, children))


def watch_memory(process: "subprocess.Popen[bytes]") -> int:
    peak = 0
    # Waiting for a thread ends at once, where waiting for a process with a timeout polls.
    waiter = threading.Thread(target=process.wait)
    waiter.start()
    waiter.join(0.1)
    while waiter.is_alive():
        peak = max(peak, resident_bytes(process.pid))
        waiter.join(0.1)
    return peak


def time_in_turn(contenders: Sequence[Contender], repeats: int) -> list[Contender]:
    """Returns those that are installed, with their figures."""
    present = [one for one in contenders if shutil.which(str(one.command[0]))]
    for one in contenders:
        if one not in present:
            print(f"  {one.name:<34} skipped: not installed")
    results: dict[str, tuple[str, object]] = {}
    for repeat in range(repeats):
        for one in present:
            if one.once and repeat > 0:
                continue
            result = one.run()
            first, expected = results.setdefault(one.group, (one.name, result))
            if result != expected:
                raise SystemExit(f"{one.name} and {first} give different results")
    for one in present:
        walls = one.figures["wall"]
        print(f"  {one.name:<34} {one.median():7.2f} s ({min(walls):.2f} to {max(walls):.2f})"
              f" {one.median('peak_mb'):7.0f} MB {one.median() / present[0].median():6.2f}x")
    return present
