"""Keywords as the command's options."""

import os
from collections.abc import Collection, Mapping
from typing import Any, Optional, Union

Path = Union[str, "os.PathLike[str]"]
configured: dict[str, Any] = {}


def configure(*, ranks: Optional[int] = None, memory: Union[str, int, None] = None,
              scratch: Optional[Path] = None, zone: Optional[str] = None,
              quiet: bool = False) -> None:
    """Sets how all later jobs run. What a call leaves out has its default again.

    ranks: by default every core here, or every task of the Slurm allocation
    memory: the budget of each rank, such as "4G"
    scratch: the directory for data past that budget
    zone: the time zone of queries, such as "Europe/Berlin"
    quiet: no progress and no notes
    """
    configured.update(ranks=ranks, memory=memory, scratch=scratch, zone=zone, quiet=quiet)


def is_path(value: object) -> bool:
    return isinstance(value, (str, os.PathLike))


def path_text(path: Path) -> str:
    """It keeps a final slash, which makes an output a directory."""
    return os.path.expanduser(os.fspath(path))


def values_of_option(value: Any, repeats: bool) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{name}={one}" for name, one in value.items()]
    if isinstance(value, (list, tuple)):
        return list(map(str, value)) if repeats else [",".join(map(str, value))]
    return [os.fspath(value) if isinstance(value, os.PathLike) else str(value)]


def as_arguments(options: Mapping[str, Any], repeating: Collection[str] = ()) -> list[str]:
    arguments = []
    for keyword, value in options.items():
        name = "--" + keyword.rstrip("_").replace("_", "-")
        if value is True:
            arguments.append(name)
        elif value is not None and value is not False:
            for text in values_of_option(value, keyword in repeating):
                arguments += [f"{name}={text}"] if text else [name, ""]
    return arguments
