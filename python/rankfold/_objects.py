"""From Python's objects to an array of the narrowest type that holds them all."""

import array as typed
import datetime as dt
import sys
from collections.abc import Callable
from decimal import Decimal
from itertools import accumulate, chain
from typing import Any

from . import _native
from ._arrays import EPOCH, UTC_EPOCH, Array

MICROSECOND = dt.timedelta(microseconds=1)
# A subclass stands before its base.
KINDS = (bool, int, float, str, bytes, Decimal, dt.datetime, dt.date, dt.time, dt.timedelta, tuple,
         list, dict, set, frozenset)
Parts = tuple[str, list[Any], list[Array]]  # a format, buffers and children


def counts(format: str, values: Any) -> Parts:
    return format, [typed.array("q", values)], []


def decimals(name: str, values: list[Any]) -> Parts:
    if not all(isinstance(value, int) or value.is_finite() for value in values):
        return floats(name, values)
    exponents = (int(value.as_tuple().exponent) for value in values if isinstance(value, Decimal))
    scale = max(0, -min(exponents, default=0))
    ratios = (value.as_integer_ratio() for value in values)
    digits = [above * 10 ** scale // below for above, below in ratios]
    precision = max(len(str(max(abs(one) for one in digits))), scale)
    if precision > 38:
        raise OverflowError(f"a number in {name} has more than 38 digits")
    data = b"".join(one.to_bytes(16, sys.byteorder, signed=True) for one in digits)
    return f"d:{precision},{scale}", [data], []


def integers(name: str, values: list[Any]) -> Parts:
    is_short = min(values) >= -2 ** 63 and max(values) < 2 ** 63
    return counts("l", values) if is_short else decimals(name, values)


def floats(name: str, values: list[Any]) -> Parts:
    return "g", [typed.array("d", values)], []


def timestamps(name: str, values: list[Any]) -> Parts:
    start = UTC_EPOCH if values[0].utcoffset() is not None else EPOCH
    return counts("tsu:UTC" if start.tzinfo else "tsu:",
                  ((value - start) // MICROSECOND for value in values))


def times(name: str, values: list[Any]) -> Parts:
    return counts("ttu", ((dt.datetime.combine(EPOCH, value) - EPOCH) // MICROSECOND
                          for value in values))


def tuples(name: str, values: list[Any]) -> Parts:
    if len(set(map(len, values))) > 1:
        raise TypeError(f"the tuples in {name} must all have one length")
    return "+s", [], [array_of(str(place), list(members))
                      for place, members in enumerate(zip(*values), 1)]


def offsets_of(containers: list[Any]) -> list[Any]:
    return [typed.array("i", accumulate(map(len, containers), initial=0))]


def lists(name: str, values: list[Any]) -> Parts:
    return "+l", offsets_of(values), [array_of(name, list(chain.from_iterable(values)))]


def dicts(name: str, values: list[Any]) -> Parts:
    keys = list(chain.from_iterable(values))
    if all(isinstance(key, str) for key in keys):
        names = dict.fromkeys(keys)
        if len(names) > 10_000:
            raise TypeError(f"the dicts in {name} have over 10000 different keys; "
                            "give lists of pairs")
        return "+s", [], [array_of(key, [value.get(key) for value in values]) for key in names]
    both = [array_of("key", keys), array_of("value", [v for one in values for v in one.values()])]
    return "+m", offsets_of(values), [Array("+s", "entries", len(keys), children=both)]


CONVERSIONS: dict[type, Callable[[str, list[Any]], Parts]] = {
    bool: lambda name, values: ("b", [bytes(values)], []),
    int: integers,
    float: floats,
    str: lambda name, values: ("U", _native.pack_strings(values), []),
    bytes: lambda name, values: ("Z", _native.pack_strings(values), []),
    Decimal: decimals,
    dt.datetime: timestamps,
    dt.date: lambda name, values: (
        "tdD", [typed.array("i", (value.toordinal() - EPOCH.toordinal() for value in values))], []),
    dt.time: times,
    dt.timedelta: lambda name, values: counts("tDu", (value // MICROSECOND for value in values)),
    tuple: tuples,
    list: lists,
    dict: dicts,
    set: lambda name, values: lists(name, list(map(sorted, values))),
}


def kind_of(name: str, types: set[type]) -> type:
    kinds = {next((kind for kind in KINDS if issubclass(one, kind)), one) for one in types}
    kinds = {set if kind is frozenset else kind for kind in kinds}
    if len(kinds) > 1 and kinds <= {int, float, Decimal}:
        return float if float in kinds else Decimal
    names = " and of ".join(sorted(kind.__name__ for kind in kinds))
    if len(kinds) > 1:
        raise TypeError(f"the values in {name} must have one type, but are of {names}")
    if not kinds <= CONVERSIONS.keys():
        raise TypeError(f"{name} has a value of the type {names}, which a table cannot hold")
    return kinds.pop()


def array_of(name: str, values: list[Any]) -> Array:
    types: set[type] = set(map(type, values))
    if any(one.__module__ == "numpy" for one in types):
        values = [value.tolist() if hasattr(value, "tolist") else value for value in values]
        types = set(map(type, values))
    if types <= {type(None)}:
        return Array("n", name, len(values))
    kind = kind_of(name, types - {type(None)})
    valid = None
    if type(None) in types:
        valid = bytes(value is not None for value in values)
        first = next(value for value in values if value is not None)
        filler = first if kind not in (str, bytes, list, dict, set) else kind()
        values = [filler if value is None else value for value in values]
    format, buffers, children = CONVERSIONS[kind](name, values)
    return Array(format, name, len(values), valid, buffers, children)
