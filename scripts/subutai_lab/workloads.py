"""What a run simulates: programs, trace files and generated workloads."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from .errors import InputError
from .files import StrPath, excerpt


@dataclass(frozen=True)
class Generated:
    """A workload of `subutai-vp generate`. Without a seed of its own it takes the run's."""

    name: str
    threads: int = 64
    params: Mapping[str, int] = field(default_factory=dict)
    seed: int | None = None

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy with other values for `threads`, `seed` or parameters."""
        own = {key: value for key, value in changes.items() if key in ("threads", "seed")}
        params = {key: value for key, value in changes.items() if key not in own}
        return replace(self, params={**self.params, **params}, **own)

    def arguments(self) -> list[str]:
        words = ["generate", self.name, f"--threads={self.threads}"]
        if self.seed is not None:
            words.append(f"--seed={self.seed}")
        return words + [f"--param={key}={value}" for key, value in sorted(self.params.items())]


@dataclass(frozen=True)
class Program:
    """A riscv64 Linux program, and how to start it.

    In the arguments, the environment's values and `stdin`, `{NAME}` stands for the setting
    `workload.NAME`, which a sweep can vary. `{seed}` is by default the run's seed.

    `path` may also name a program file. The arguments are then added to that file's, and the other
    fields win over it.
    """

    path: StrPath
    arguments: Sequence[StrPath | int] = ()
    environment: Mapping[str, str | int] = field(default_factory=dict)
    sysroot: StrPath | None = None
    """Where its loader and libraries are; by default the cross compiler's."""
    stdin: StrPath | None = None
    """A file. Without one, the input is empty."""
    folder: StrPath | None = None
    """Where its relative paths start; by default the current folder."""

    def __post_init__(self) -> None:
        if isinstance(self.arguments, str | os.PathLike | int):
            raise InputError(
                f"{self.path}: arguments: found {excerpt(self.arguments)}, expected a list such "
                'as ["-n", 64]'
            )


Application = StrPath | Generated | Program
"""A path names a trace, a program without arguments, or a program file."""
Workload = Application | Sequence[Application]
"""One application, or several that share the chip."""


@dataclass(frozen=True)
class Samples:
    """Several traces of one program, or its runs on several inputs.

    A sweep runs each, and its interval is then the one over these samples.
    """

    name: str
    members: Sequence[Application]

    def __post_init__(self) -> None:
        object.__setattr__(self, "members", as_tuple(self.members))
        names = [_full_name(member) for member in self.members]
        if len(names) < 2:
            raise InputError(f"samples {self.name}: found {len(names)}, expected 2 or more")
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(f"samples {self.name}: {twice[0]} is named twice")


def as_tuple(one_or_many: Any) -> tuple[Any, ...]:
    if one_or_many is None:
        return ()
    if isinstance(one_or_many, str | os.PathLike | Generated | Program | Samples):
        return (one_or_many,)
    return tuple(one_or_many)


def _short_name(application: Application) -> str:
    if isinstance(application, Generated):
        return application.name
    name = Path(application.path if isinstance(application, Program) else application).name
    return re.sub(r"(?<=.)(\.json|(\.trace)?(\.zst|\.gz)?)$", "", name, count=1)


def _full_name(application: Application) -> str:
    if isinstance(application, Generated):
        return " ".join(re.sub("^--(param=)?", "", word) for word in application.arguments()[1:])
    if isinstance(application, Program):
        variables = [f"{name}={value}" for name, value in application.environment.items()]
        words = [*variables, *map(str, [application.path, *application.arguments])]
        places = {name: getattr(application, name) for name in ("sysroot", "stdin", "folder")}
        return " ".join(words + [f"({name} {path})" for name, path in places.items() if path])
    return os.fspath(application)


def _label(workload: Workload | Samples, name_of: Callable[[Application], str]) -> str:
    if isinstance(workload, Samples):
        return workload.name
    applications = as_tuple(workload)
    if any(isinstance(one, Samples) for one in applications):
        raise InputError("samples are taken in turn, and cannot share the chip with a workload")
    return "+".join(map(name_of, applications))


def labels_of(workloads: Sequence[Workload | Samples]) -> list[str]:
    """A name for each workload: a short one, unless two would share it."""
    short = [_label(workload, _short_name) for workload in workloads]
    return [
        label if short.count(label) == 1 else _label(workload, _full_name)
        for label, workload in zip(short, workloads, strict=True)
    ]
