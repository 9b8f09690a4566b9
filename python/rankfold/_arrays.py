"""Arrow's arrays as Python sees them, and their values as Python's objects."""

import datetime as dt
import json
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any, NamedTuple, Optional

from . import _native

EPOCH = dt.datetime(1970, 1, 1)
UTC_EPOCH = EPOCH.replace(tzinfo=dt.timezone.utc)
NUMBER_CODES = {"l": "q", "L": "Q", "g": "d", "f": "f"}  # of Python's arrays


class Array(NamedTuple):
    format: str  # as in Arrow's C data interface, or "j" for texts that are JSON
    name: str
    length: int
    valid: Optional[Any] = None  # a byte for each row, as booleans have too
    buffers: Sequence[Any] = ()
    children: Sequence[Any] = ()


def parse(message: _native.Message) -> Array:
    return _native.parse(message, Array)


def scale_of(array: Array) -> int:
    return int(array.format.split(",")[1])


def is_tuple(record: Array) -> bool:
    return all(child.name == str(place) for place, child in enumerate(record.children, 1))


def type_name(array: Array) -> str:
    kind = array.format
    members = [type_name(child) for child in array.children]
    if kind == "+s":
        names = (child.name for child in array.children)
        return f"struct({', '.join(map(' '.join, zip(names, members)))})"
    if kind == "+m":
        return f"map({', '.join(map(type_name, array.children[0].children))})"
    if kind == "+l":
        return f"list({members[0]})"
    if kind.startswith("d:"):
        return f"decimal({kind[2:].replace(',', ', ')})"
    if kind.startswith("ts"):
        return "timestamptz" if kind.endswith("UTC") else "timestamp"
    return {"n": "null", "b": "boolean", "l": "integer", "L": "integer", "g": "float", "f": "float",
            "td": "date", "tt": "time", "tD": "interval", "u": "text", "z": "bytes",
            "j": "json"}[kind[:2]]


def stored_values(array: Array) -> list[Any]:
    kind = array.format
    if kind == "n":
        return [None] * array.length
    if kind == "b":
        return list(map(bool, array.buffers[0]))
    if kind in ("u", "j", "z"):
        return _native.unpack_strings(array.buffers[0], array.buffers[1], kind != "z")
    if kind == "+s":
        return rows_of(array)
    if kind in ("+l", "+m"):
        items = (values_of if kind == "+l" else rows_of)(array.children[0])
        return [items[start:end] for start, end in pairwise(array.buffers[0].cast("i"))]
    if kind.startswith("d:"):
        low, high = array.buffers[0].cast("Q")[::2], array.buffers[0].cast("q")[1::2]
        return [upper << 64 | lower for lower, upper in zip(low, high)]
    return list(array.buffers[0].cast("i" if kind == "tdD" else NUMBER_CODES.get(kind, "q")))


def conversion_for(array: Array) -> Optional[Callable[[Any], Any]]:
    kind = array.format
    if kind.startswith("d:") and (scale := scale_of(array)):
        return lambda digits: Decimal(f"{digits}e-{scale}")
    if kind == "tdD":
        return lambda days: dt.date.fromordinal(days + EPOCH.toordinal())
    if kind.startswith("t"):
        unit = 1000 if kind[2] == "n" else 1
        start: Any = (dt.timedelta() if kind[1] == "D"
                      else UTC_EPOCH if kind.endswith("UTC") else EPOCH)
        if kind[1] == "t":
            return lambda count: (start + dt.timedelta(0, 0, count // unit)).time()
        return lambda count: start + dt.timedelta(0, 0, count // unit)
    if kind == "+s" and not (array.children and is_tuple(array)):
        names = [child.name for child in array.children]
        return lambda members: dict(zip(names, members))
    return json.loads if kind == "j" else dict if kind == "+m" else None


def values_of(array: Array) -> list[Any]:
    values = stored_values(array)
    convert = conversion_for(array)
    if array.valid is None:
        return list(map(convert, values)) if convert else values
    return [None if not valid else convert(value) if convert else value
            for value, valid in zip(values, array.valid)]


def rows_of(record: Array) -> list[tuple[Any, ...]]:
    return list(zip(*map(values_of, record.children))) if record.children else [()] * record.length
