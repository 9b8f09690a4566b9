"""Starts the ranks as children, on this machine or with srun, and passes on what they say."""

import atexit
import fcntl
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedIOBase
from typing import Any, Optional, cast

COMMAND = os.path.join(os.path.dirname(os.path.abspath(__file__)), "bin", "rankfold")
OUTPUT_MARK, ERROR_MARK = b"\x1e", b"\x1f"  # before the lines that a function prints
FIRST_SPECIAL_STEP = 0xfffffff0  # such as that of salloc's shell
is_worker = False


class Error(Exception):
    """A job has failed. `status` is the command's exit status."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


Error.__module__ = "rankfold"


def number_in_environment(name: str) -> int:
    text = os.environ.get(name, "")
    return int(text) if text.isdigit() else 0


def is_in_step() -> bool:
    return (number_in_environment("SLURM_STEP_NUM_TASKS") > 0
            and number_in_environment("SLURM_STEP_ID") < FIRST_SPECIAL_STEP)


def check_is_alone() -> None:
    if is_worker:
        raise Error("a function cannot run a job; if its module does, put that under "
                    "`if __name__ == '__main__':`")
    is_under_mpirun = "OMPI_COMM_WORLD_SIZE" in os.environ or "MPI_LOCALNRANKS" in os.environ
    if is_under_mpirun or (is_in_step() and number_in_environment("SLURM_STEP_NUM_TASKS") > 1):
        raise Error("this script was started as a launcher's task, and each task would run the "
                    "whole job. Start it with plain `python`, without mpirun or srun: it starts "
                    "the ranks itself", 2)


def uses_srun() -> bool:
    """A single task, as of `sbatch -c 8` or `srun --pty`, runs the ranks on its own cores."""
    tasks = max(map(number_in_environment, ("SLURM_NTASKS", "SLURM_JOB_NUM_NODES")))
    return "SLURM_JOB_ID" in os.environ and tasks > 1 and not is_in_step()


def private_directory() -> "tempfile.TemporaryDirectory[str]":
    """Which all ranks can read. Nodes do not share /tmp."""
    parent = os.getcwd() if uses_srun() else None
    return tempfile.TemporaryDirectory(prefix=".rankfold-", dir=parent)


def environment() -> dict[str, str]:
    """Without what would make the command take itself for a rank, or put labels into its output."""
    of_launchers = ("PMI_", "PMIX_RANK", "PMIX_NAMESPACE", "PMIX_SERVER", "SLURM_STEP_NUM_TASKS",
                    "SLURM_LABELIO")
    return {name: value for name, value in os.environ.items() if not name.startswith(of_launchers)}


def ask_command(question: str) -> str:
    return subprocess.check_output([COMMAND, question], env=environment(), text=True).strip()


def command_line(arguments: list[str], ranks: Optional[int]) -> list[str]:
    if not uses_srun():
        return [COMMAND, arguments[0], "-n", str(ranks or "all"), *arguments[1:]]
    plugin = os.environ.get("SLURM_MPI_TYPE") or ask_command("--slurm-plugin")
    counts = {"ntasks": ranks, "cpus-per-task": os.environ.get("SLURM_CPUS_PER_TASK")}
    return ["srun", f"--mpi={plugin}", "--quiet", "--kill-on-bad-exit", "--input=0",
            *(f"--{name}={count}" for name, count in counts.items() if count), COMMAND, *arguments]


class Relay(threading.Thread):
    """Shows progress and prints in Python's own streams, so that a notebook has them too."""

    def __init__(self, source: BufferedIOBase) -> None:
        super().__init__(daemon=True)
        self.source = source
        self.failure: list[str] = []
        self.of_srun: list[str] = []

    def run(self) -> None:
        for line in self.source:
            text = line.decode(errors="replace")
            if line.startswith((OUTPUT_MARK, ERROR_MARK)):
                show(text[1:], sys.stdout if line.startswith(OUTPUT_MARK) else sys.stderr)
            elif text.startswith(("srun: ", "slurmstepd")):
                self.of_srun.append(text)
            elif self.failure or text.startswith("rankfold: "):
                self.failure.append(text)
            # A query's summary is worth showing only if it tells of a loss.
            elif not text.startswith("rankfold python: read ") or "; skipped " in text:
                show(text.replace("rankfold python: ", "rankfold: ", 1), sys.stderr)

    def message(self) -> str:
        return "".join(self.failure or self.of_srun).removeprefix("rankfold: ").rstrip()


def show(text: str, stream: Any) -> None:
    with suppress(OSError, ValueError):  # the job must not stall because nobody listens
        print(text, end="", file=stream, flush=True)


def describe_end(status: int) -> str:
    if status > 0:
        return f"the job ended with status {status}"
    hint = ", as when memory runs out" if status == -signal.SIGKILL else ""
    return f"a rank died, or its launcher did: {signal.strsignal(-status)}{hint}"


@contextmanager
def running(arguments: list[str], ranks: Optional[int],
            output: Optional[BufferedIOBase]) -> Iterator[BufferedIOBase]:
    """Gives a job's standard output. Whatever ends the block early ends the job."""
    # Nothing is written to this pipe. When it closes, as at Python's death, the job gets SIGTERM.
    lifeline, own_end = os.pipe()
    with open(lifeline, "rb"), open(own_end, "wb"), subprocess.Popen(
            command_line(arguments, ranks), env=environment(), stdin=lifeline,
            stdout=cast(Any, output or subprocess.PIPE), stderr=subprocess.PIPE) as process:
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, process.pid)
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGTERM)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        relay = Relay(cast(BufferedIOBase, process.stderr))
        relay.start()

        def stop() -> None:
            process.terminate()
            if process.stdout:
                process.stdout.close()
            process.wait()
            fcntl.fcntl(lifeline, fcntl.F_SETFL, 0)
            relay.join()

        atexit.register(stop)  # for rows that are never read, while the relay can still end
        try:
            yield cast(BufferedIOBase, process.stdout)
            process.wait()
        finally:
            stop()
            atexit.unregister(stop)
    if process.returncode != 0:
        raise Error(relay.message() or describe_end(process.returncode), process.returncode)
    show("".join(relay.failure), sys.stderr)
