"""What a function gets, and what it may give."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Optional

from . import _native, _objects
from ._arrays import Array, parse, values_of


class Batch:
    """Some rows of a table. pyarrow and Polars take it as it is, without a copy."""

    def __init__(self, message: _native.Message) -> None:
        self._message = message
        self._record = parse(message)

    def __len__(self) -> int:
        return self._record.length

    def __arrow_c_array__(self, requested_schema: Optional[object] = None) -> tuple[object, object]:
        return _native.export_array(self._message)

    def to_dict(self) -> dict[str, list[Any]]:
        """Each column as a list."""
        return {column.name: values_of(column) for column in self._record.children}

    def to_numpy(self) -> dict[str, Any]:
        """Each column as a NumPy array. Decimals become floats."""
        from ._numpy import to_numpy
        return {column.name: to_numpy(column) for column in self._record.children}

    def to_pandas(self) -> Any:
        from ._numpy import to_pandas
        return to_pandas([self._record])


def is_of_pandas(value: object, name: str) -> bool:
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], name))


def array_of(name: str, column: Any) -> Array:
    if is_of_pandas(column, "Series"):
        from ._numpy import from_series
        return from_series(name, column)
    if hasattr(column, "__array__") and getattr(column, "ndim", 0) > 0:
        from ._numpy import from_numpy
        return from_numpy(name, column if hasattr(column, "flags") else column.__array__())
    for method in ("to_pylist", "to_list"):  # of pyarrow and Polars
        column = getattr(column, method)() if hasattr(column, method) else column
    if isinstance(column, (str, bytes)) or not isinstance(column, Sequence):
        raise TypeError(f"the column {name} must be a list or an array, "
                        f"and not a {type(column).__name__}")
    return _objects.array_of(name, list(column))


def cut_into_messages(table: Any, visit: Callable[[memoryview], object]) -> None:
    if is_of_pandas(table, "DataFrame"):
        table = table.reset_index() if any(table.index.names) else table
    elif hasattr(table, "__arrow_c_array__"):
        schema, array = table.__arrow_c_array__()
        return _native.cut_capsules(schema, array, visit)
    elif hasattr(table, "__arrow_c_stream__"):
        return _native.cut_stream(table.__arrow_c_stream__(), visit)
    elif not isinstance(table, Mapping):
        raise TypeError("a table must be a dict of columns, a pandas frame, or have Arrow's "
                        f"PyCapsule interface, and this is a {type(table).__name__}")
    columns = [array_of(str(name), column) for name, column in table.items()]
    lengths = {column.length for column in columns}
    if len(lengths) > 1:
        raise ValueError("the columns differ in length: "
                         + ", ".join(f"{one.name} has {one.length}" for one in columns))
    _native.cut_array(Array("+s", "", max(lengths, default=0), children=columns), visit)
