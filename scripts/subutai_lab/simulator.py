"""Finding the subutai-vp program, and running it so that it never outlives us."""

import copy
import ctypes
import importlib.metadata
import json
import os
import shutil
import signal
import subprocess
import sysconfig
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Self

from .errors import InputError, LabError, simulator_error
from .files import HashedFile, StrPath

PROGRAM = "subutai-vp"
PROGRAM_FAILED = 5
"""The status of a run whose simulated program failed. Its results are whole all the same."""
PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl


def _die_with(parent: int) -> None:
    # Runs between fork and exec. Only the kernel can clean up after a parent that got SIGKILL.
    _prctl(PR_SET_PDEATHSIG, int(signal.SIGKILL))
    if os.getppid() != parent:
        os._exit(1)


def _usual_places() -> Iterator[Path]:
    package = Path(__file__).resolve().parent
    if (package.parent.parent / "CMakePresets.json").exists():
        yield from (package.parent.parent / build / PROGRAM for build in ("build", "build-test"))
    for wheel in importlib.metadata.distributions(name=PROGRAM, path=[str(package.parent)]):
        yield from (Path(file.locate()) for file in wheel.files or () if file.name == PROGRAM)
    if package.match(f"lib/{PROGRAM}/python/*"):
        yield package.parents[3] / "bin" / PROGRAM
    yield Path(sysconfig.get_path("scripts"), PROGRAM)  # of an editable install
    if on_path := shutil.which(PROGRAM):
        yield Path(on_path)


def _locate(choice: StrPath | None) -> Path:
    if choice := choice or os.environ.get("SUBUTAI_VP"):
        found = shutil.which(choice) or shutil.which(Path(choice).absolute())
        if not found:
            raise InputError(f"the simulator {choice} is not a program that can be run")
        return Path(found)
    for path in _usual_places():
        if path.is_file():
            return path
    raise InputError(
        f"cannot find {PROGRAM}: build it with scripts/quickstart, "
        "or name it with --simulator or $SUBUTAI_VP"
    )


def _error_of(status: int, stderr: bytes) -> LabError:
    if status < 0:
        return LabError(f"{PROGRAM} was ended by signal {-status} ({signal.strsignal(-status)})")
    try:
        report = json.loads(stderr.splitlines()[-1])
        code, message = report["code"], report["message"].strip()
    except (ValueError, LookupError, TypeError):
        # There is no report if the program did not get to make one, or is an older release.
        code, message = None, stderr.decode(errors="replace").strip().removeprefix(f"{PROGRAM}: ")
    return simulator_error(status, code, message or f"{PROGRAM} ended with status {status}")


class Simulator:
    """One build of subutai-vp.

    Without a path it is $SUBUTAI_VP, the one built or installed with this package, or the one on
    $PATH, in that order.
    """

    def __init__(self, path: StrPath | None = None) -> None:
        self.file = HashedFile.of(_locate(path))
        self.path = self.file.path
        self._children: set[subprocess.Popen[bytes]] = set()
        self._stopped = False
        self.version = self.call(["--version"]).decode(errors="replace").strip()
        if not self.version.startswith(PROGRAM):
            raise InputError(f"{self.path} is not {PROGRAM}: --version does not say so")

    @property
    def build(self) -> str:
        """Equal only for programs that give equal results."""
        return f"{self.version}, sha256 {self.file.digest[:16]}"

    @property
    def shipped_traces(self) -> Path:
        """The folder of the sample traces."""
        for prefix in self.path.resolve().parents[:2]:
            if (folder := prefix / "share" / PROGRAM / "traces").is_dir():
                return folder
        raise LabError(f"there is no share/{PROGRAM}/traces in or beside {self.path.parent}")

    def call(self, arguments: Sequence[StrPath], stdin: bytes = b"") -> bytes:
        """Runs the program and returns its standard output. Safe to call from many threads."""
        try:
            child = subprocess.Popen(
                [self.path, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**os.environ, "SUBUTAI_ERROR_FORMAT": "json"},
                preexec_fn=partial(_die_with, os.getpid()),
            )
        except (OSError, ValueError) as error:
            raise InputError(f"cannot run {self.path}: {error}") from None
        with child:
            self._children.add(child)
            try:
                if self._stopped:
                    child.kill()
                stdout, stderr = child.communicate(stdin)
            finally:
                child.kill()
                child.wait()
                self._children.discard(child)
        if child.returncode not in (0, PROGRAM_FAILED):
            raise _error_of(child.returncode, stderr)
        return stdout

    def stop(self) -> None:
        """Ends the calls under way in other threads, and fails all later ones."""
        self._stopped = True
        for child in self._children.copy():
            child.kill()

    def clone(self) -> Self:
        """The same program, with calls that can be stopped apart from this one's."""
        clone = copy.copy(self)
        clone._children, clone._stopped = set(), False
        return clone

    twin = clone  # Its name in release 0.1.0.

    def __fspath__(self) -> str:
        return str(self.path)
