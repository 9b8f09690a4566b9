"""Rankfold's SQL, jobs and MapReduce, from Python.

    import rankfold as rf
    rf.sql("SELECT path, count(*) FROM 'logs/' GROUP BY path").to_pandas()
    rf.lines("books/").map_reduce(mapper, rf.sum).write("counts.csv")
    rf.pagerank("links.csv", top=10).rows()

Each job of the command is a function here, and help() on it lists its options.
"""

from typing import Any, Protocol

from . import _jobs, _table
from ._batch import Batch
from ._launch import Error
from ._options import configure
from ._reducers import max as max, min as min, sum as sum  # noqa: F401
from ._table import Table, from_arrow, lines, read, sql

__all__ = ["Batch", "Error", "Table", "configure", "from_arrow", "lines", "read", "sql"]


class Job(Protocol):
    def __call__(self, *inputs: Any, **options: Any) -> Table: ...


def __getattr__(name: str) -> Job:
    if name.startswith("_") or name not in _jobs.all_jobs():
        raise AttributeError(f"module 'rankfold' has no attribute {name!r}")

    def job(*inputs: Any, **options: Any) -> Table:
        return Table(_jobs.job_step(name, inputs, options, _table.step_of))

    job.__name__ = job.__qualname__ = name
    job.__doc__ = _jobs.describe(name)
    return job


def __dir__() -> list[str]:
    return [*__all__, "max", "min", "sum", *_jobs.all_jobs()]
