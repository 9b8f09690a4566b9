"""The reducers that the engine runs itself. They also serve as combiners."""

import builtins
from collections.abc import Iterable
from typing import Any


def sum(key: Any, values: Iterable[Any]) -> Any:
    """As a reducer, it adds floats exactly."""
    return builtins.sum(values)


def min(key: Any, values: Iterable[Any]) -> Any:
    return builtins.min(values)


def max(key: Any, values: Iterable[Any]) -> Any:
    return builtins.max(values)
