"""Between arrays and those of NumPy and pandas. Only those who use these import it."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from . import _objects
from ._arrays import NUMBER_CODES, Array, scale_of, values_of

ma: Any = np.ma  # which NumPy 1 has no types for
FORMATS = {"i1": "c", "u1": "C", "i2": "s", "u2": "S", "i4": "i", "u4": "I", "i8": "l", "u8": "L",
           "f4": "f", "f8": "g", "b1": "b"}


def objects(array: Array) -> Any:
    return np.fromiter(values_of(array), object, array.length)


def from_decimals(array: Array) -> Any:
    halves = np.frombuffer(array.buffers[0], "i8")
    digits, scale = halves[::2], scale_of(array)
    if int(array.format[2:].split(",")[0]) > 18 and np.any(halves[1::2] != digits >> 63):
        return objects(array).astype(float) if scale else objects(array)
    return digits / 10.0 ** scale if scale else digits.copy()


def to_numpy(array: Array) -> Any:
    """A null is NaN, NaT or None, or is masked among integers and booleans."""
    kind = array.format
    if kind in NUMBER_CODES or kind == "b":
        values = np.frombuffer(array.buffers[0], NUMBER_CODES.get(kind, "?")).copy()
    elif kind.startswith("d:"):
        values = from_decimals(array)
    elif kind == "tdD":
        values = np.frombuffer(array.buffers[0], "i4").astype("M8[D]")
    elif kind.startswith(("ts", "tD")):
        dtype = f"{'M' if kind[1] == 's' else 'm'}8[{kind[2]}s]"
        values = np.frombuffer(array.buffers[0], dtype).copy()
    else:
        return objects(array)
    if values.dtype == object or array.valid is None:
        return values
    nulls = ~np.frombuffer(array.valid, "?")
    if values.dtype.kind in "iub":
        return ma.masked_array(values, nulls)
    values[nulls] = np.nan if values.dtype.kind == "f" else "NaT"
    return values


def for_pandas(first: Array, parts: list[Any]) -> Any:
    import pandas as pd
    is_masked = any(map(ma.isMaskedArray, parts))
    values = (ma.concatenate if is_masked else np.concatenate)(parts)
    parts.clear()
    if is_masked and values.dtype == object:  # integers, of which some are very long
        return np.where(values.mask, None, values.data)  # type: ignore
    if is_masked:
        masked = pd.arrays.BooleanArray if values.dtype == bool else pd.arrays.IntegerArray
        return masked(values.data, values.mask)
    return pd.Series(values).dt.tz_localize("UTC") if first.format.endswith(":UTC") else values


def to_pandas(records: Iterable[Array]) -> Any:
    """A record without rows drops those before it, since the job has started again."""
    import pandas as pd
    columns: list[tuple[Array, list[Any]]] = []
    for record in records:
        if record.length == 0 or not columns:
            columns = [(column, []) for column in record.children]
        for (_, parts), column in zip(columns, record.children):
            parts.append(to_numpy(column))
    return pd.DataFrame({first.name: for_pandas(first, parts) for first, parts in columns},
                        copy=False)


def from_numpy(name: str, column: Any, nulls: Any = None) -> Array:
    if ma.isMaskedArray(column):
        column, nulls = column.data, ma.getmaskarray(column)
    values = np.ascontiguousarray(column, column.dtype.newbyteorder("="))
    if values.ndim > 1:
        items = from_numpy(name, values.reshape(len(values) * values.shape[1], *values.shape[2:]))
        offsets = np.arange(len(values) + 1, dtype="i8") * values.shape[1]
        return Array("+L", name, len(values), None, [offsets], [items])
    if values.dtype == "f2":
        values = values.astype("f4")
    format = FORMATS.get(values.dtype.str[1:])
    if values.dtype.kind in "Mm":
        nulls = np.isnat(values) if nulls is None else nulls | np.isnat(values)
        unit = np.datetime_data(values.dtype)[0]
        if values.dtype.kind == "M" and unit in "YMWD":
            format, values = "tdD", values.astype("M8[D]").view("i8").astype("i4")
        else:
            unit = unit if unit in ("ms", "us", "ns") else "s"
            format = f"ts{unit[0]}:" if values.dtype.kind == "M" else f"tD{unit[0]}"
            values = values.astype(f"{values.dtype.kind}8[{unit}]").view("i8")
    if format is None:
        cells = values.astype(object)
        if nulls is not None:
            cells[nulls] = None
        return _objects.array_of(name, cells.tolist())
    valid = None if nulls is None or not nulls.any() else ~nulls
    return Array(format, name, len(values), valid, [values])


def from_series(name: str, series: Any) -> Array:
    """What pandas takes for missing is null, and so is NaN."""
    nulls = np.asarray(series.isna())
    if getattr(series.dtype, "tz", None):
        array = from_numpy(name, series.dt.tz_convert(None).to_numpy(), nulls)
        return array._replace(format=array.format + "UTC")
    plain = getattr(series.dtype, "numpy_dtype", series.dtype)
    if isinstance(plain, np.dtype) and plain.kind in "iufb" and plain is not series.dtype:
        return from_numpy(name, series.to_numpy(plain, na_value=0), nulls)
    return from_numpy(name, series.to_numpy(None if plain is series.dtype and
                                            isinstance(plain, np.dtype) else object), nulls)
