"""The process that runs one function for one rank: `_worker PICKLE ROLE`.

It reads the rank's frames from standard input, and answers each with any number of messages and
then DONE. What a function prints goes to standard error, with a mark before each line.
"""

import io
import linecache
import math
import os
import pickle
import reprlib
import struct
import sys
import traceback
from collections.abc import Callable, Iterator
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, Optional

from . import _launch, _native
from ._arrays import parse, rows_of, values_of
from ._batch import Batch, cut_into_messages
from ._frames import DONE, END_OF_UNIT, FAILED, ROWS, read_frame, write_frame

Unit = Iterator[_native.Message]
NO_ROW = 2 ** 64 - 1


class MarkedLines(io.RawIOBase):
    def __init__(self, mark: bytes) -> None:
        self.mark = mark
        self.unfinished = b""

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 2

    def write(self, data: Any) -> int:
        *lines, self.unfinished = (self.unfinished + data).split(b"\n")
        for line in lines:
            os.write(2, self.mark + line + b"\n")
        return len(data)

    def end_line(self) -> None:
        if self.unfinished:
            self.write(b"\n")


class Worker:
    def __init__(self) -> None:
        self.requests = open(os.dup(0), "rb")
        self.replies = open(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.printed = [MarkedLines(_launch.OUTPUT_MARK), MarkedLines(_launch.ERROR_MARK)]
        sys.stdout, sys.stderr = (
            io.TextIOWrapper(lines, "utf-8", "replace", write_through=True)  # type: ignore
            for lines in self.printed)
        self.row = NO_ROW
        self.doing = "loading a function"

    def reply(self, kind: int, message: bytes = b"") -> None:
        for lines in self.printed:
            lines.end_line()
        write_frame(self.replies, kind, message)
        self.replies.flush()

    def give(self, table: object) -> None:
        cut_into_messages(table, lambda message: write_frame(self.replies, ROWS, message))

    def unit_from(self, frame: Optional[tuple[int, _native.Message]]) -> Unit:
        while frame and frame[0] != END_OF_UNIT:
            yield frame[1]
            self.reply(DONE)
            frame = read_frame(self.requests)

    def serve(self, path: str, role: str) -> None:
        try:
            with open(path, "rb") as file:
                linecache.cache.update(pickle.load(file))
                functions = pickle.load(file)
            while frame := read_frame(self.requests):
                getattr(self, role)(self.unit_from(frame), **functions)
                self.reply(DONE)
        except BaseException as error:
            self.reply(FAILED, struct.pack("=Q", self.row) + self.explain(error))

    def explain(self, error: BaseException) -> bytes:
        shown = traceback.TracebackException.from_exception(error)
        shown.stack[:] = [frame for frame in shown.stack
                          if os.path.dirname(frame.filename) != os.path.dirname(__file__)]
        text = f"{self.doing} failed:\n{''.join(shown.format()).rstrip()}"
        return text.encode(errors="replace")

    def batches(self, unit: Unit, function: Callable[[Batch], object]) -> None:
        self.doing = "the function of map_batches"
        for message in unit:
            result = function(Batch(message))
            if result is not None:
                self.give(result)

    def mapper(self, unit: Unit, mapper: Any, combiner: Any, aggregate: str, **others: Any) -> None:
        grouper = _native.Grouper(mapper, "" if combiner else aggregate)
        for message in unit:
            record = parse(message)
            names = [column.name for column in record.children]
            records = (values_of(record.children[0]) if names == ["line"]
                       else [dict(zip(names, row)) for row in rows_of(record)])
            grouper.row = 0
            while self.map_until_full(grouper, records):
                self.give_groups(grouper, combiner, aggregate)
        self.give_groups(grouper, combiner, aggregate)

    def map_until_full(self, grouper: _native.Grouper, records: list[Any]) -> bool:
        try:
            return grouper.add(records)
        except BaseException:
            self.row, self.doing = grouper.row, f"the mapper, on {show(records[grouper.row])},"
            raise

    def call_for_key(self, role: str, function: Any, key: Any, values: Iterator[Any]) -> Any:
        try:
            return function(key, values)
        except BaseException:
            self.doing = f"the {role}, on the key {show(key)},"
            raise

    def give_groups(self, grouper: _native.Grouper, combiner: Any, aggregate: str) -> None:
        self.doing = "the mapper"
        if combiner:
            keys, lists = grouper.take_lists()
            grouper = _native.Grouper(iter, aggregate)
            for key, values in zip(keys, lists):
                grouper.add_pair(key, self.call_for_key("combiner", combiner, key, iter(values)))
        keys, values = grouper.take_folded() if aggregate else grouper.take_encoded(pickled)
        self.give({"key": keys, "value": values})

    def reducer(self, unit: Unit, reducer: Any, **others: Any) -> None:
        self.doing = "the reducer"
        keys, results = [], []
        for key, rows in groupby(chain.from_iterable(map(pairs_in, unit)), itemgetter(0)):
            values = chain.from_iterable(map(_native.decode_values, map(itemgetter(1), rows)))
            keys.append(key)
            results.append(self.call_for_key("reducer", reducer, key, values))
            if len(keys) == 1024:
                self.give({"key": keys, "value": results})
                keys, results = [], []
        self.give({"key": keys, "value": results})


def show(value: object) -> str:
    short = reprlib.Repr()
    short.maxstring, short.maxdict = 80, 8
    return short.repr(value)


def pickled(values: list[Any]) -> list[bytes]:
    """In parts that are far below the engine's limit for a record."""
    whole = pickle.dumps(values, pickle.HIGHEST_PROTOCOL)
    if len(whole) < 1 << 17 or len(values) == 1:
        return [whole]
    step = max(1, len(values) * (1 << 16) // len(whole))
    return [part for at in range(0, len(values), step) for part in pickled(values[at:at + step])]


def pairs_in(message: _native.Message) -> Iterator[tuple[Any, bytes]]:
    keys, values = map(values_of, (record := parse(message)).children)
    if record.children[0].format == "g":  # NaN is equal only to the same object
        keys = [math.nan if key != key else key for key in keys]
    return zip(keys, values)


def main() -> None:
    _native.die_with_parent()
    _launch.is_worker = True
    Worker().serve(*sys.argv[1:])
