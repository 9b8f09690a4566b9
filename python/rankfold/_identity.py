"""A digest of functions that is the same from run to run, and changes with what they compute.

Their pickle is not that: it has the names of a notebook's cells and sets in any order, and of an
imported function only the name.
"""

import hashlib
import pickle
import site
import sys
import sysconfig
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

INSTALLED = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())


def is_users_own(module: str) -> bool:
    path = getattr(sys.modules.get(module), "__file__", None)
    is_own_file = bool(path and path.endswith(".py") and not path.startswith(INSTALLED))
    return module == "__main__" or (is_own_file and module.partition(".")[0] != "rankfold")


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


class DigestFile:
    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        self.write = self.digest.update


class StablePickler(cloudpickle.CloudPickler):  # type: ignore
    def __init__(self, file: DigestFile) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.seen: dict[Any, int] = {}

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, (set, frozenset)):
            return sorted(map(digest_of, value))
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names
        if isinstance(value, ModuleType) and is_users_own(value.__name__) and value.__spec__:
            with open(value.__file__ or "", "rb") as source:
                return source.read()
        is_defined = isinstance(value, (FunctionType, type))
        if not is_defined or not is_users_own(value.__module__):
            return None
        if value in self.seen:
            return self.seen[value]
        self.seen[value] = len(self.seen)
        return parts_of(value)


def parts_of(value: Any) -> Any:
    if isinstance(value, type):
        ignored = ("__dict__", "__weakref__", "__firstlineno__", "__slotnames__", "_abc_impl")
        return value.__bases__, {name: one for name, one in vars(value).items()
                                 if name not in ignored}
    used = {name: value.__globals__[name] for name in names_in(value.__code__)
            if name in value.__globals__}
    return value.__code__, value.__defaults__, value.__kwdefaults__, value.__closure__, used


def digest_of(value: object) -> str:
    file = DigestFile()
    StablePickler(file).dump(value)
    return file.digest.hexdigest()
