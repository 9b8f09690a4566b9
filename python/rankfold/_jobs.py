"""The command's jobs as functions, from its own table of their options."""

import json
import keyword
import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from io import BufferedIOBase
from typing import Any, Union

from . import _launch, _plan
from ._options import as_arguments, is_path, path_text
from ._plan import AS_BATCHES, BatchesStep, Run, Step

OF_THE_RUN = ("-n", "--output", "--output-format")


@cache
def all_jobs() -> dict[str, Any]:
    jobs: dict[str, Any] = json.loads(_launch.ask_command("--jobs-as-json"))
    del jobs["sql"]
    return jobs


def options_of(job: str) -> dict[str, Any]:
    """By their keywords."""
    options = {}
    for option in all_jobs()[job]["options"]:
        name = option["names"][-1]
        if name.startswith("--") and name not in OF_THE_RUN:
            word = name[2:].replace("-", "_")
            options[word + "_" * keyword.iskeyword(word)] = option
    return options


def leading_arguments(job: str) -> list[dict[str, Any]]:
    return [one for one in all_jobs()[job]["options"] if not one["names"][0].startswith("-")]


class JobStep(BatchesStep):
    def __init__(self, job: str, given: Sequence[Union[str, Step]],
                 options: Mapping[str, Any]) -> None:
        super().__init__(job)
        self.job, self.given, self.options = job, given, options

    def prepare(self, run: Run) -> dict[str, Any]:
        return {} if run.explains else super().prepare(run)

    def write_frames(self, run: Run, file: BufferedIOBase) -> None:
        _plan.write(self, {**run.options_for_inputs(), **AS_BATCHES}, file)

    def arguments(self, run: Run) -> list[str]:
        known = options_of(self.job)
        options = {**run.options, **self.options}
        for name, value in options.items():
            if isinstance(value, bool) and known.get(name, {}).get("value") == "yes|no":
                options[name] = "yes" if value else "no"
        inputs = [one if isinstance(one, str) else self.as_file(one, run, options.get("checkpoint"))
                  for one in self.given]
        repeating = [name for name, option in known.items() if option["repeats"]]
        return [self.job, *as_arguments(options, repeating), "--", *inputs]

    @staticmethod
    def as_file(table: Step, run: Run, checkpoint: Any) -> str:
        """A checkpoint knows its inputs by their names and times, so those must stay."""
        path = run.new_path() + ".jsonl"
        _plan.write(table, {**run.options_for_inputs(), "output": path})
        if not checkpoint:
            return path
        run.kept.append(path_text(checkpoint).rstrip("/") + ".inputs")
        kept = os.path.join(run.kept[-1], _plan.digest_of_file(path) + ".jsonl")
        if not os.path.exists(kept):
            os.makedirs(run.kept[-1], 0o700, exist_ok=True)
            os.replace(shutil.move(path, kept + ".part"), kept)
        return kept


def check_options(job: str, options: Mapping[str, Any]) -> None:
    known = options_of(job)
    for name in options.keys() - known.keys():
        import difflib
        nearest = difflib.get_close_matches(name, list(known), 1)
        raise TypeError(f"{job}() has no option {name}"
                        + (f"; the nearest is {nearest[0]}" if nearest else ""))


def cleaning_step(job: str, rows: Step, options: Mapping[str, Any]) -> Step:
    """`dedup` or `clean` as an operator of the plan."""
    check_options(job, options)
    own = dict(options)
    fields = {name: str(own.pop(name, None) or "") for name in ("text_field", "id_field")}
    repeating = [name for name, option in options_of(job).items() if option["repeats"]]
    return Step(job, {"t": rows}, arguments=as_arguments(own, repeating), **fields)


def job_step(job: str, given: Sequence[Any], options: Mapping[str, Any],
             step_of: Callable[[Any], Step]) -> Step:
    check_options(job, options)
    leading = len(leading_arguments(job))
    inputs: list[Union[str, Step]] = list(map(str, given[:leading]))
    for one in given[leading:]:
        if isinstance(one, (list, tuple)):
            inputs += map(path_text, one)
        else:
            inputs.append(path_text(one) if is_path(one) else step_of(one))
    return JobStep(job, inputs, options)


def describe(job: str) -> str:
    """Its docstring."""
    leading = "".join(one["names"][0].lower() + ", " for one in leading_arguments(job))
    lines = [f"{name}={option['value'] or True}: {option['help']}"
             for name, option in options_of(job).items() if not option["hidden"]]
    return "\n".join([f"{job}({leading}*inputs, **options) -> Table", "",
                      all_jobs()[job]["summary"] + ".", "", *lines])
