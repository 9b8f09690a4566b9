"""Messages in a pipe or a file, as the engine's FrameHeader lays them out."""

import struct
from io import BufferedIOBase
from typing import Optional, Union

from ._native import Message

HEADER = struct.Struct("=QQ")
ROWS, END_OF_UNIT, DONE, FAILED = range(4)


def read_frame(source: BufferedIOBase) -> Optional[tuple[int, Message]]:
    """None at the end, also where that cuts a frame short."""
    header = source.read(HEADER.size)
    if len(header) < HEADER.size:
        return None
    kind, size = HEADER.unpack(header)
    message = Message(size)
    return (kind, message) if source.readinto(message) == size else None


def write_frame(target: BufferedIOBase, kind: int, message: Union[bytes, memoryview] = b"") -> None:
    target.write(HEADER.pack(kind, len(message)))
    target.write(message)


def offsets_of_frames(source: BufferedIOBase) -> list[int]:
    offsets = []
    offset = source.seek(0)
    while header := source.read(HEADER.size):
        offsets.append(offset)
        offset = source.seek(HEADER.unpack(header)[1], 1)
    return offsets
