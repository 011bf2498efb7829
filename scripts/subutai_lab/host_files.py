"""Whether our files are what a program found. docs/reference/results.md describes its `inputs`."""

import hashlib
import os
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from .errors import InputError
from .files import HashedFile
from .program_results import programs
from .programs import Invocation

ORIGIN = "$ORIGIN/"
FOLDER, LINK, LISTING, SIZE, OTHER = "folder", "link:", "list:", "size:", "other"
_DRAFTS = b".subutai-*.part"
"""The simulator's own unfinished files, which it hides from a program."""


class Lookup(NamedTuple):
    """A name that a program looked up, and what it learned."""

    application: int
    path: str
    in_sysroot: bool
    finding: str | None
    """A file's SHA-256, or a text that starts with one of the words above. None if it is absent."""

    def host_path(self, program: Invocation) -> Path:
        if self.in_sysroot:
            return program.sysroot / self.path.lstrip("/")
        if self.path.startswith(ORIGIN):
            path = program.real_path.parent / self.path.removeprefix(ORIGIN)
        else:
            path = program.folder / self.path
        return Path(os.path.normpath(path))


def lookups_of(results: Mapping[str, Any]) -> list[Lookup]:
    """Without the standard input, which a job's key covers whole."""
    return [
        Lookup(number, file["path"], file["in_sysroot"], file["hash"])
        for number, application in programs(results).items()
        for file in application["program"]["inputs"]
        if file["path"] != "<stdin>"
    ]


def _listing(folder: Path) -> str:
    def line(entry: os.DirEntry[bytes]) -> bytes:
        return (
            entry.name + (b"@" if entry.is_symlink() else b"/" if entry.is_dir() else b"") + b"\0"
        )

    with os.scandir(os.fsencode(folder)) as entries:
        shown = [entry for entry in entries if not fnmatchcase(entry.name, _DRAFTS)]
    lines = map(line, sorted(shown, key=lambda entry: entry.name))
    return LISTING + hashlib.sha256(b"".join(lines)).hexdigest()


class HostFiles:
    """This machine's files as one sweep first saw them. Each is read once."""

    def __init__(self) -> None:
        self._glances: dict[Path, str | None] = {}
        self._listings: dict[Path, str] = {}
        self._hashed: dict[Path, HashedFile] = {}

    def glance(self, path: Path) -> str | None:
        """The finding of a program that does not open it."""
        if path not in self._glances:
            finding = None
            with suppress(OSError, ValueError):
                status = path.lstat()
                if stat.S_ISLNK(status.st_mode):
                    finding = LINK + os.readlink(path)  # noqa: PTH115 (a Path would respell it)
                elif stat.S_ISREG(status.st_mode):
                    finding = f"{SIZE}{status.st_size}"
                else:
                    finding = FOLDER if stat.S_ISDIR(status.st_mode) else OTHER
            self._glances[path] = finding
        return self._glances[path]

    def hashed(self, path: Path) -> HashedFile | None:
        """None unless it is a regular file that we may read."""
        if path not in self._hashed and (self.glance(path) or "").startswith(SIZE):
            with suppress(InputError):
                self._hashed[path] = HashedFile.of(path)
        return self._hashed.get(path)

    def differing(
        self, lookups: Iterable[Lookup], invocations: Mapping[int, Invocation]
    ) -> list[Lookup]:
        """Those that would find something else here."""
        return [
            one
            for one in lookups
            if not self._holds(one.host_path(invocations[one.application]), one.finding)
        ]

    def _holds(self, path: Path, finding: str | None) -> bool:
        if finding is None or finding.startswith((FOLDER, LINK, SIZE, OTHER)):
            return self.glance(path) == finding
        if not finding.startswith(LISTING):
            return (file := self.hashed(path)) is not None and file.digest == finding
        if path not in self._listings and self.glance(path) == FOLDER:
            with suppress(OSError):
                self._listings[path] = _listing(path)
        return self._listings.get(path) == finding
