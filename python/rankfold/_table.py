"""Table, and the functions that make one."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from io import BufferedIOBase
from typing import Any, Optional, Union, cast

from . import _native, _plan, _reducers
from ._arrays import parse, rows_of, type_name
from ._batch import Batch, cut_into_messages
from ._frames import ROWS, read_frame, write_frame
from ._jobs import cleaning_step
from ._options import Path, is_path, path_text, values_of_option
from ._plan import AS_BATCHES, FunctionStep, MemoryStep, Step

Paths = Union[Path, Sequence[Path]]
Mapper = Callable[[Any], Optional[Iterable[tuple[Any, Any]]]]
Reducer = Callable[[Any, Iterator[Any]], Any]
SHOWN_ROWS = 10


class Table:
    """Rows that are not computed yet. Each use runs all that they come from.

    What runs it takes the options of all jobs as keywords, such as `memory` and `checkpoint`.
    """

    def __init__(self, step: Step) -> None:
        self._step = step

    def _query(self, query: str, **fields: Any) -> "Table":
        return Table(Step("sql", {"t": self._step}, query=query, parameters={}, **fields))

    def where(self, condition: str) -> "Table":
        """The rows that meet a condition in SQL."""
        return self._query(f"FROM t WHERE\n{condition}")

    def select(self, *expressions: str) -> "Table":
        """A column for each expression, as in `select("day", "price * 2 AS twice")`."""
        return self._query("SELECT\n" + "\n, ".join(expressions) + "\nFROM t")

    def with_column(self, name: str, expression: str) -> "Table":
        """With one more column, or one that replaces its namesake."""
        return self._query(f'SELECT *, (\n{expression}\n) AS "new column" FROM t', column=name)

    def sort_by(self, *keys: str) -> "Table":
        """As in `sort_by("day", "hits DESC")`. Ties keep their order."""
        return self._query("FROM t ORDER BY\n" + "\n, ".join(keys))

    def limit(self, count: int) -> "Table":
        return self._query(f"FROM t LIMIT {count:d}")

    def dedup(self, **options: Any) -> "Table":
        """Without the documents that repeat an earlier one. The options are the job `dedup`'s."""
        return Table(cleaning_step("dedup", self._step, options))

    def clean(self, **options: Any) -> "Table":
        """The documents that the job `clean` keeps, with its options."""
        return Table(cleaning_step("clean", self._step, options))

    def map_batches(self, function: Callable[[Batch], Any],
                    batch_rows: Optional[int] = None) -> "Table":
        """The rows that `function` returns for each batch: what `from_arrow` takes, or None."""
        if batch_rows is not None and not 0 < batch_rows < 2 ** 31:
            raise ValueError("batch_rows must be at least 1, and below 2**31")
        return Table(FunctionStep("map_batches", self._step, {"function": function},
                                  batch_rows=batch_rows or 0))

    def map_reduce(self, mapper: Mapper, reducer: Reducer,
                   combiner: Optional[Reducer] = None) -> "Table":
        """A `key` and its reducer's `value` for each key that the mapper yields, in their order."""
        built_in = reducer in (_reducers.sum, _reducers.min, _reducers.max)
        aggregate = reducer.__name__ if built_in else ""
        if built_in and combiner is reducer:
            combiner = None
        functions = dict(mapper=mapper, reducer=reducer, combiner=combiner, aggregate=aggregate)
        return Table(FunctionStep("map_reduce", self._step, functions, aggregate=aggregate,
                                  has_combiner=combiner is not None))

    def write(self, path: Path, format: Optional[str] = None, **options: Any) -> None:
        """To a file, or with a final slash to a directory. It appears whole or not at all."""
        if path_text(path) in ("", "-"):
            raise ValueError("write() needs the name of a file or a directory")
        _plan.write(self._step, {"output": path_text(path), "output_format": format, **options})

    def _messages(self, options: Mapping[str, Any]) -> Iterator[_native.Message]:
        """The first has no rows."""
        with _plan.running(self._step, {**options, **AS_BATCHES}) as frames:
            while frame := read_frame(frames):
                yield frame[1]

    def rows(self, **options: Any) -> Iterator[tuple[Any, ...]]:
        """A tuple for each row, as they come. They need not fit in memory."""
        for message in self._messages(options):
            yield from rows_of(parse(message))

    def to_pandas(self, **options: Any) -> Any:
        """A data frame, in which decimals are floats."""
        from ._numpy import to_pandas
        return to_pandas(map(parse, self._messages({**options, "may_restart": True})))

    def __arrow_c_stream__(self, requested_schema: Optional[object] = None) -> object:
        messages = self._messages({})
        return _native.export_stream(next(messages), messages)

    @property
    def schema(self) -> dict[str, str]:
        """Each column's type. For a text file, its first rows decide."""
        first, *rest = self.limit(0)._messages({})
        return {column.name: type_name(column) for column in parse(first).children}

    def explain(self) -> str:
        """The plan, with a line for each operator. No function is run."""
        with _plan.running(self._step, {"ranks": 1}, explains=True) as text:
            return text.read().decode()

    def _repr_html_(self) -> str:
        from html import escape
        records = list(map(parse, self.limit(SHOWN_ROWS + 1)._messages({})))
        rows = [row for record in records for row in rows_of(record)]
        head = "".join(
            f"<th>{escape(column.name)}<br><small>{escape(type_name(column))}</small></th>"
            for column in records[0].children)
        body = "".join(
            "<tr>" + "".join(f"<td>{escape(str(cell)[:200])}</td>" for cell in row) + "</tr>"
            for row in rows[:SHOWN_ROWS])
        more = f"<p>The first {SHOWN_ROWS} rows</p>" if len(rows) > SHOWN_ROWS else ""
        # The class keeps a notebook from taking $...$ for a formula.
        return (f'<table class="tex2jax_ignore mathjax_ignore"><thead><tr>{head}</tr></thead>'
                f"<tbody>{body}</tbody></table>{more}")

    def __repr__(self) -> str:
        return f"<rankfold.Table of {self._step.fields.get('name', self._step.kind)}>"


def paths_in(paths: Paths) -> list[str]:
    all_paths: Any = [paths] if is_path(paths) else paths
    return list(map(path_text, all_paths))


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def read(paths: Paths, **options: Any) -> Table:
    """A table or a corpus in files, directories or globs. The options are those of SQL's read()."""
    arguments = list(map(quoted, paths_in(paths)))
    for name, value in options.items():
        texts = [str(value).lower()] if isinstance(value, bool) else values_of_option(value, False)
        arguments += [f"{name} = {quoted(text)}" for text in texts if value is not None]
    return sql(f"FROM read({', '.join(arguments)})")


def lines(paths: Paths, encoding: Optional[str] = None) -> Table:
    """The lines of text files, as the column `line`."""
    return Table(Step("lines", {}, paths=paths_in(paths), encoding=encoding or ""))


def from_arrow(table: Any) -> Table:
    """A copy of a pandas frame, a dict of columns, or anything with Arrow's PyCapsule interface."""
    frames = cast(BufferedIOBase, tempfile.TemporaryFile())
    cut_into_messages(table, lambda message: write_frame(frames, ROWS, message))
    frames.flush()
    return Table(MemoryStep(frames))


def step_of(table: Any) -> Step:
    if isinstance(table, Table):
        return table._step
    is_list = isinstance(table, (list, tuple)) and all(map(is_path, table))
    return (read if is_path(table) or is_list else from_arrow)(table)._step  # type: ignore


def sql(query: str, /, params: Optional[Mapping[str, Any]] = None, **tables: Any) -> Table:
    """The result of a query. A keyword names a table: a Table, a path, or what `from_arrow` takes.

    `params` has the values of `$NAME` in the query. They are never SQL.
    """
    parameters = {}
    for name, value in (params or {}).items():
        if value is None:
            raise TypeError(f"the parameter {name} is None; write NULL in the query")
        parameters[name] = str(value).lower() if isinstance(value, bool) else str(value)
    steps = {name: step_of(table) for name, table in tables.items()}
    return Table(Step("sql", steps, query=query, parameters=parameters))


Table.__module__ = Batch.__module__ = "rankfold"
