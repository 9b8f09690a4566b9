"""Stops a job again and again, and resumes it on other ranks and budgets."""

import json
import os
import signal
from pathlib import Path

from launch import RANK_COUNTS, RANKFOLD, children_of, run, start, wait_for, wait_for_io

SAVING = ["--checkpoint", "saved"]
PROGRESS = Path("saved/stages/progress.h5")


def one_step(*job, **options):
    """Has SIGUSR1 waiting for the job, which so stops at its first chance."""
    return run(*job, *SAVING, first_signal=signal.SIGUSR1, **options)


def any_budget(draw):
    return ["--memory", draw.choice(["25M", "64M", "1G"])]


def step_by_step(draw, *job, program=RANKFOLD):
    """Returns the number of stops, and the last run."""
    for stops in range(200):
        result = one_step(*job, *any_budget(draw), ranks=draw.choice(RANK_COUNTS), program=program)
        assert result.returncode in (0, 75), result.stderr.decode()
        if result.returncode == 0:
            return stops, result
    raise AssertionError("the job gets nowhere")


def saves():
    try:
        return {(path, path.stat().st_mtime_ns) for path in Path("saved").rglob("[!.]*.h5")
                if not path.name.startswith("pairs")}
    except FileNotFoundError:
        return set()


def killed_on_the_way(draw, *job, program=RANKFOLD):
    """Kills the job's ranks soon after a save, up to three times. Returns how often."""
    for kills in range(4):
        earlier = saves()
        running = start(*job, *SAVING, "--checkpoint-every", 2, "--overwrite", *any_budget(draw),
                        "-n", draw.choice(RANK_COUNTS), program=program)
        if kills < 3:
            wait_for(lambda: saves() - earlier or running.poll() is not None)
            wait_for_io(running, draw.randrange(30))
            for process in [*descendants(running.pid), running.pid]:
                kill(process)
        errors = running.communicate(timeout=120)[1]
        if running.returncode == 0:
            return kills
        assert running.returncode in (1, -signal.SIGKILL) and kills < 3, errors.decode()


def descendants(process):
    try:
        children = children_of(process)
    except OSError:
        return []
    return [below for child in children for below in (*descendants(child), child)]


def kill(process):
    try:
        os.kill(process, signal.SIGKILL)
    except ProcessLookupError:
        pass


def content(path):
    path = Path(path)
    if path.is_file():
        return path.read_bytes()
    return {str(below.relative_to(path)): content(below) for below in path.iterdir()}


def totals(report, varying=()):
    """The figures that a resume must not change."""
    figures = json.loads(Path(report).read_text())
    counters = figures["counters"]
    counters["bytes_read"] += counters.pop("bytes_resumed")
    for name in ("memory_budget_bytes", "rounds", "pairs_shuffled", "bytes_shuffled", "bytes_sent",
                 "bytes_spilled", "bytes_sorted", "bytes_joined", "resumed_from", *varying):
        counters.pop(name, None)
    return counters, figures["formats"]
