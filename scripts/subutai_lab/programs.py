"""From a user's description of a program to the file that makes subutai-vp execute it."""

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from .errors import InputError, MisspellingError
from .files import HashedFile, JsonObject, StrPath, read_json, write_whole
from .simulator import Simulator
from .workloads import Application, Generated, Program

FORMAT = "subutai-program 1"
BLANK = re.compile(r"\{([A-Za-z_]\w*)\}")
KEPT_OUTPUT_BYTES = 16 << 10

Hasher = Callable[[StrPath], HashedFile]


def _start_of(path: StrPath) -> bytes:
    """Empty for a pipe, which reading would use up, and for a file that cannot be read."""
    try:
        if not Path(path).is_file():
            return b""
        with Path(path).open("rb") as file:
            return file.read(4096)
    except (OSError, ValueError):
        return b""


def is_json(path: StrPath) -> bool:
    start = _start_of(path)
    text = start.decode(json.detect_encoding(start), errors="ignore")
    return text.lstrip().startswith(("{", "//", "/*"))


def is_program_file(path: StrPath) -> bool:
    if not is_json(path):
        return False
    content = read_json(path)
    return "program" in content or str(content.get("format")).startswith(FORMAT.split()[0])


def as_program(application: Application) -> Program | None:
    """None for anything else. A path goes by its file's content, as in subutai-vp."""
    if isinstance(application, Generated):
        return None
    if isinstance(application, Program):
        return application
    is_program = _start_of(application).startswith(b"\x7fELF") or is_program_file(application)
    return Program(application) if is_program else None


@dataclass(frozen=True)
class Invocation:
    """A program that the simulator has found and checked, with absolute paths."""

    file: HashedFile
    real_path: Path
    """Of the file, without links."""
    is_static: bool
    arguments: tuple[str, ...]
    environment: tuple[str, ...]
    """Each is NAME=VALUE."""
    sysroot: Path
    folder: Path
    stdin: HashedFile | str | None
    """A string until `filled` has been called, since the path may have blanks."""
    root: Path | None = None
    """The folder that stands for "/" to it, if that is not the real one."""

    @classmethod
    def of(cls, program: Program, simulator: Simulator, hashed: Hasher) -> Self:
        """The simulator reads program files and searches the sysroot, so both tools agree."""
        options = [] if program.sysroot is None else [f"--sysroot={program.sysroot}"]
        path = Path(program.path).absolute() if isinstance(program.path, Path) else program.path
        found = json.loads(simulator.call(["inspect", "--json=-", *options, "--", path]))
        if "program" not in found:
            raise InputError(f"{program.path} is a trace, not a program; give just its path")
        found = found["program"]
        variables = dict(assignment.split("=", 1) for assignment in found["environment"])
        variables |= program.environment
        stdin = program.stdin or found["stdin"]
        return cls(
            hashed(found["path"]),
            Path(found["path"]).resolve(),
            found["is_static"],
            (*found["arguments"], *map(str, program.arguments)),
            tuple(f"{name}={value}" for name, value in variables.items()),
            Path(found["sysroot"]).resolve(),
            Path(program.folder or found["folder"]).resolve(),
            os.fspath(stdin) if stdin else None,
        )

    @property
    def blanks(self) -> set[str]:
        """Each NAME of a `{NAME}`."""
        stdin = [self.stdin] if isinstance(self.stdin, str) else []
        texts = [*self.arguments, *self.environment, *stdin]
        return {name for text in texts for name in BLANK.findall(text)}

    def filled(self, values: Mapping[str, str], hashed: Hasher) -> Self:
        """Braces around any other name stay, since they may be the program's own syntax."""
        if "threads" in self.blanks and "threads" not in values:
            raise MisspellingError(
                f"{self.file.path.name}: {{threads}} has no value; set or vary workload.threads"
            )

        def fill(text: str) -> str:
            return BLANK.sub(lambda blank: values.get(blank[1], blank[0]), text)

        return replace(
            self,
            arguments=tuple(map(fill, self.arguments)),
            environment=tuple(map(fill, self.environment)),
            stdin=hashed(fill(self.stdin)) if isinstance(self.stdin, str) else self.stdin,
        )

    @property
    def files(self) -> list[HashedFile]:
        """Those that it is known to need before it runs."""
        return [self.file, *([self.stdin] if isinstance(self.stdin, HashedFile) else [])]

    @property
    def places(self) -> tuple[Path, ...]:
        """All that decides which of our files a name leads to."""
        return self.real_path, self.folder, self.sysroot

    @property
    def identity(self) -> list[Any]:
        """No folder counts, because the program does not see where its files are kept."""
        digests = [file.digest for file in self.files]
        return [self.file.path.name, digests, self.arguments, self.environment]


class Launch:
    """The program file for one run, in a folder that also takes what the program prints."""

    def __init__(self, program: Invocation, scratch: Path) -> None:
        self.file = scratch / f"{program.file.path.name}.json"
        self._streams = {name: scratch / name for name in ("stdout", "stderr")}
        description = {
            "format": FORMAT,
            "program": program.file.path,
            "arguments": program.arguments,
            "environment": dict(one.split("=", 1) for one in program.environment),
            # A static program needs no sysroot, so the default one may be missing.
            "sysroot": program.sysroot if program.sysroot.is_dir() else None,
            "folder": program.folder,
            "root": program.root,
            "stdin": program.stdin.path if isinstance(program.stdin, HashedFile) else os.devnull,
            **self._streams,
        }
        given = {key: value for key, value in description.items() if value is not None}
        write_whole(self.file, json.dumps(given, default=str))

    def printed(self) -> JsonObject:
        """The end of each stream, as text."""
        ends = {}
        for name, path in self._streams.items():
            with path.open("rb") as stream:
                stream.seek(max(path.stat().st_size - KEPT_OUTPUT_BYTES, 0))
                ends[name] = stream.read().decode(errors="replace")
        return ends
