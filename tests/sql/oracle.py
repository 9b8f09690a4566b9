"""Compares Rankfold's rows, as JSON Lines, with those that DuckDB gives to Python."""
import datetime
import json
import math
import re
from decimal import Decimal


def connect():
    import duckdb
    database = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    return database.execute("SET TimeZone = 'UTC'")


def rows_in(jsonl):
    return [list(json.loads(line, parse_float=Decimal).values())
            for line in jsonl.split(b"\n")[:-1]]


def seconds_in(interval):
    sign, days, hours, minutes, seconds = re.fullmatch(r"(-?)(?:(\d+)-)?(\d+):(\d+):(.+)",
                                                       interval).groups()
    whole = ((int(days or 0) * 24 + int(hours)) * 60 + int(minutes)) * 60
    return (-1 if sign else 1) * (whole + Decimal(seconds))


def is_same(ours, theirs):
    if isinstance(theirs, float) and not math.isfinite(theirs):  # which JSON lacks
        return ours is None if math.isnan(theirs) else isinstance(ours, str) and float(
            ours) == theirs
    if ours is None or theirs is None:
        return ours is theirs
    if isinstance(theirs, (list, tuple)):
        return isinstance(ours, list) and len(ours) == len(theirs) and all(
            map(is_same, ours, theirs))
    if isinstance(theirs, float):
        return not isinstance(ours, str) and math.isclose(ours, theirs, rel_tol=1e-12,
                                                          abs_tol=1e-12)
    if isinstance(theirs, datetime.timedelta):
        return seconds_in(ours) * 10**6 == theirs // datetime.timedelta(microseconds=1)
    if isinstance(theirs, (datetime.date, datetime.time)):
        return type(theirs).fromisoformat(ours) == theirs
    return ours == theirs and isinstance(ours, bool) == isinstance(theirs, bool)


def first_difference(ours, theirs, is_ordered):
    """None if there is none."""
    if len(ours) != len(theirs):
        return f"{len(ours)} rows instead of {len(theirs)}"
    left = list(theirs)
    for row in ours:
        place = next((i for i, other in enumerate(left[:1] if is_ordered else left)
                      if is_same(row, other)), None)
        if place is None:
            alike = [other for other in left if is_same(row[0], other[0])]
            return f"{row} instead of {(left if is_ordered or not alike else alike)[0]}"
        del left[place]
    return None
