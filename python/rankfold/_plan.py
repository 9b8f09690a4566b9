"""A table's steps, and the run that gives them to the command."""

import json
import linecache
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BufferedIOBase
from typing import Any, Optional

from . import _launch
from ._frames import offsets_of_frames
from ._options import as_arguments, configured

AS_BATCHES = {"output_format": "batches"}


class Step:
    """Makes a table of others. `fields` go into the plan as they are."""

    def __init__(self, kind: str, inputs: Mapping[str, "Step"], **fields: Any) -> None:
        self.kind = kind
        self.inputs = inputs
        self.fields = fields

    def prepare(self, run: "Run") -> dict[str, Any]:
        """Writes the files that it needs, and gives its further fields."""
        return {}

    def arguments(self, run: "Run") -> list[str]:
        return ["python", run.write_plan(self), *as_arguments(run.options)]


class FunctionStep(Step):
    def __init__(self, kind: str, rows: Step, functions: dict[str, Any], **fields: Any) -> None:
        super().__init__(kind, {"t": rows}, name=kind, **fields)
        self.functions = functions

    def prepare(self, run: "Run") -> dict[str, Any]:
        import cloudpickle
        path = run.new_path()
        with open(path, "wb") as file:
            # A notebook's cells are in no file, and tracebacks quote them.
            sources: dict[str, Any] = dict(linecache.cache)
            cloudpickle.dump({name: entry for name, entry in sources.items()
                              if len(entry) == 4 and entry[1] is None}, file)
            try:
                cloudpickle.dump(self.functions, file)
            except Exception as error:
                raise _launch.Error(
                    f"a function of {self.kind} uses something that cannot be sent to the ranks: "
                    f"{error}; make that within the function") from error
        if not run.is_saved:
            return {"path": path}
        from ._identity import digest_of
        return {"path": path, "digest": digest_of(self.functions)}


def digest_of_file(path: str) -> str:
    import hashlib
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


class BatchesStep(Step):
    """Rows that reach the ranks as a file of frames."""

    def __init__(self, name: str) -> None:
        super().__init__("batches", {}, name=name)

    def write_frames(self, run: "Run", file: BufferedIOBase) -> None:
        raise NotImplementedError

    def prepare(self, run: "Run") -> dict[str, Any]:
        path = run.new_path()
        with open(path, "w+b") as file:
            self.write_frames(run, file)
            fields = {"path": path, "offsets": offsets_of_frames(file)}
        return {**fields, "digest": digest_of_file(path)} if run.is_saved else fields


class MemoryStep(BatchesStep):
    def __init__(self, frames: BufferedIOBase) -> None:
        super().__init__("from_arrow")
        self.frames = frames

    def write_frames(self, run: "Run", file: BufferedIOBase) -> None:
        done = 0
        while count := os.sendfile(file.fileno(), self.frames.fileno(), done, 1 << 30):
            done += count


class Run:
    def __init__(self, directory: str, options: Mapping[str, Any], explains: bool) -> None:
        self.directory = directory
        self.options = {name: configured.get(name) for name in ("memory", "scratch", "quiet")}
        self.options.update(options)
        self.ranks: Optional[int] = self.options.pop("ranks", configured.get("ranks"))
        self.may_restart = self.options.pop("may_restart", False)  # its reader can drop rows again
        self.explains = explains
        self.is_saved = bool(options.get("checkpoint"))
        self.files = 0
        self.kept: list[str] = []  # directories that a later run needs, if this one fails

    def new_path(self) -> str:
        self.files += 1
        return os.path.join(self.directory, str(self.files))

    def options_for_inputs(self) -> dict[str, Any]:
        """Of a job that runs first, to make an input of this one."""
        shared = ("memory", "scratch", "quiet", "skip_bad")
        return {"ranks": self.ranks, **{name: self.options.get(name) for name in shared}}

    def write_plan(self, result: Step) -> str:
        numbers = {step: number for number, step in enumerate(in_order(result))}
        last_uses = {one: step for step in numbers for one in step.inputs.values()}
        steps = []
        for step in numbers:
            fields: dict[str, Any] = {
                "kind": step.kind, **step.fields, **step.prepare(self),
                "inputs": {name: numbers[one] for name, one in step.inputs.items()}}
            identity = json.dumps([configured.get("zone"), {**fields, "path": None}])
            frees = [numbers[one] for one in step.inputs.values() if last_uses[one] is step]
            steps.append({**fields, "identity": identity, "frees": frees})
        plan: dict[str, Any] = {
            "steps": steps, "explains": self.explains, "may_restart": self.may_restart,
            "zone": configured.get("zone") or ""}
        if any(isinstance(step, FunctionStep) for step in numbers):
            plan["worker"] = worker_command()
        path = self.new_path()
        with open(path, "w") as file:
            json.dump(plan, file)
        return path


def in_order(result: Step) -> list[Step]:
    """Each after its inputs, and once."""
    done: dict[Step, None] = {}
    waiting = [result]
    while waiting:
        missing = [one for one in waiting[-1].inputs.values() if one not in done]
        if missing:
            waiting.append(missing[0])
        else:
            done[waiting.pop()] = None
    return list(done)


def worker_command() -> dict[str, Any]:
    """A fixed seed gives sets one order. Each rank has one core, so libraries get one thread."""
    threads = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS")
    variables = {name: os.environ.get(name, "1") for name in threads}
    path = os.pathsep.join(os.path.abspath(folder) for folder in sys.path)
    return {"arguments": [sys.executable, "-c", "from rankfold._worker import main; main()"],
            "variables": {**variables, "PYTHONHASHSEED": "0", "PYTHONPATH": path}}


@contextmanager
def running(step: Step, options: Mapping[str, Any], explains: bool = False,
            output: Optional[BufferedIOBase] = None) -> Iterator[BufferedIOBase]:
    _launch.check_is_alone()
    with _launch.private_directory() as directory:
        run = Run(directory, options, explains)
        arguments = (Step.arguments if explains else type(step).arguments)(step, run)
        with _launch.running(arguments, run.ranks, output) as result:
            yield result
        for kept in run.kept:
            shutil.rmtree(kept, ignore_errors=True)


def write(step: Step, options: Mapping[str, Any], output: Optional[BufferedIOBase] = None) -> None:
    with running(step, options, output=output):
        pass
