"""Checked reading of sweep files and suites: each error names the file and the key."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from .errors import InputError, unknown
from .files import JsonObject, excerpt
from .programs import is_program_file
from .workloads import Application, Generated, Program, Samples, Workload

T = TypeVar("T")

KIND_NAMES = {str: "a string", int: "a whole number", list: "a list", dict: "an object"}
PROGRAM_KEYS = ("program", "arguments", "environment", "sysroot", "folder", "stdin")


def expect(value: Any, kind: type[T], place: str) -> T:
    # 2.0 is a whole number, as in a configuration: spreadsheets and pandas write them so.
    if kind is int and isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, kind) or isinstance(value, bool):
        raise InputError(f"{place}: found {excerpt(value)}, expected {KIND_NAMES[kind]}")
    return value


def _word(value: Any, place: str) -> str | int:
    return (
        expect(value, int, place) if isinstance(value, int | float) else expect(value, str, place)
    )


class Fields:
    """A JSON object that may have only the `known` keys. Paths in it start from `folder`."""

    def __init__(self, content: Any, known: Iterable[str], place: str, folder: Path) -> None:
        self.content: JsonObject = expect(content, dict, place)
        self.place = place
        self._folder = folder
        for key in self.content:
            if key not in known:
                raise InputError(f"{place}: {unknown('key', key, known)}")

    def get(self, key: str, kind: type[T]) -> T | None:
        return self.required(key, kind) if key in self.content else None

    def required(self, key: str, kind: type[T]) -> T:
        if key not in self.content:
            raise InputError(f"{self.place}: the key '{key}' is missing")
        return expect(self.content[key], kind, f"{self.place}: {key}")

    def items(self, key: str, kind: type[T]) -> list[T]:
        """A list of one kind, for which a lone item may stand."""
        return [expect(item, kind, place) for item, place in self._listed(key)]

    def paths(self, key: str) -> list[Path]:
        return [self._folder / name for name in self.items(key, str)]

    def workloads(self, key: str) -> list[Workload]:
        return [self._workload(item, place) for item, place in self._listed(key)]

    def workloads_and_samples(self, key: str) -> list[Workload | Samples]:
        return [
            Fields(item, ("name", "samples"), place, self._folder)._samples()
            if isinstance(item, dict) and "samples" in item
            else self._workload(item, place)
            for item, place in self._listed(key)
        ]

    def applications(self, key: str) -> list[Application]:
        return [self._application(item, place) for item, place in self._listed(key)]

    def _listed(self, key: str) -> list[tuple[Any, str]]:
        value = self.content.get(key, [])
        if not isinstance(value, list):
            return [(value, f"{self.place}: {key}")]
        return [(item, f"{self.place}: {key}[{index}]") for index, item in enumerate(value)]

    def _workload(self, value: Any, place: str) -> Workload:
        if isinstance(value, list):
            return [self._application(one, place) for one in value]
        return self._application(value, place)

    def _samples(self) -> Samples:
        return Samples(self.required("name", str), self.applications("samples"))

    def _application(self, value: Any, place: str) -> Application:
        if isinstance(value, str):
            return self._folder / value
        if not isinstance(value, dict):
            raise InputError(
                f'{place}: found {excerpt(value)}, expected a path, {{"generate": NAME}} or '
                '{"program": PATH}'
            )
        if "program" in value:
            return Fields(value, PROGRAM_KEYS, place, self._folder)._program()
        fields = Fields(value, ("generate", "threads", "params", "seed"), place, self._folder)
        threads = fields.get("threads", int)
        return Generated(
            fields.required("generate", str),
            Generated.threads if threads is None else threads,
            fields.get("params", dict) or {},
            fields.get("seed", int),
        )

    def _program(self) -> Program:
        """As in a program file."""

        def path(key: str) -> Path | None:
            return self._folder / self.required(key, str) if key in self.content else None

        arguments = self.get("arguments", list) or []
        environment = self.get("environment", dict) or {}
        file = self._folder / self.required("program", str)
        return Program(
            file,
            [_word(one, f"{self.place}: arguments[{at}]") for at, one in enumerate(arguments)],
            {
                name: _word(value, f"{self.place}: environment: {name}")
                for name, value in environment.items()
            },
            sysroot=path("sysroot"),
            stdin=path("stdin"),
            folder=path("folder") or (None if is_program_file(file) else self._folder),
        )
