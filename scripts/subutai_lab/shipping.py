"""Giving a program its files on a worker that shares none with us.

The worker rebuilds part of our file tree in a folder, and the program sees nothing else. Its
results list every name that it looked up, found or not. If any of them would have found something
else here, that is added to the tree and the run is repeated. So a run is accepted only if it saw
what it would have seen on this machine. Later runs of the program start with the grown tree.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from .errors import LabError
from .files import HashedFile
from .host_files import FOLDER, LINK, LISTING, OTHER, HostFiles, Lookup, lookups_of
from .jobs import Job, attempt
from .programs import Invocation
from .simulator import Simulator

Tree = Mapping[Path, HashedFile | str]
"""By our path: a regular file, or the finding of a folder, a link or something else."""

#: A loader that ignores LD_TRACE_LOADED_OBJECTS would run the whole program, so there is a limit.
_PROBE_CONFIG = b'{"sync.backend": "native", "limits.simulated_ms": 1000}'
#: The simulator makes these folders up, so ours are of no use to a worker.
_MADE_UP = (("proc",), ("sys",))


def files_in(tree: Tree) -> list[HashedFile]:
    return [entry for entry in tree.values() if isinstance(entry, HashedFile)]


def _named_paths(program: Invocation) -> Iterator[Path]:
    yield from (program.folder, program.sysroot, program.real_path)
    for argument in program.arguments:
        with suppress(OSError, ValueError, RuntimeError):
            yield (program.folder / argument.rpartition("=")[2]).resolve(strict=True)


def _loader_lookups(program: Invocation, simulator: Simulator) -> list[Lookup]:
    """A program that lacks a library does not start, and so cannot say what it missed. Like `ldd`,
    this has the loader find the libraries on this machine and then stop."""
    probe = replace(program, environment=(*program.environment, "LD_TRACE_LOADED_OBJECTS=1"))
    outcome = attempt(Job("run", (), (probe,), _PROBE_CONFIG, simulator.build), simulator)
    return lookups_of(json.loads(outcome)) if isinstance(outcome, bytes) else []


def _is_listing(lookup: Lookup) -> bool:
    return (lookup.finding or "").startswith(LISTING)


class Shipper:
    """Learns what each program of a sweep needs."""

    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator
        self._files = HostFiles()
        self._trees: dict[tuple[Path, ...], dict[Path, HashedFile | str]] = {}
        self._probed: set[tuple[object, ...]] = set()

    def tree_for(self, job: Job) -> Tree:
        tree: dict[Path, HashedFile | str] = {}
        for program in job.programs.values():
            self._add(program, _named_paths(program))
            self._add_libraries(program)
            tree |= self._tree_of(program)
        return tree

    def accepts(self, job: Job, sent: Tree, lookups: Sequence[Lookup]) -> bool:
        """False if the job must run again, with more files. Raises if more would not help."""
        programs = job.programs
        differing = self._files.differing(lookups, programs)
        hidden = filter(None, map(self._hidden_folder, lookups))
        if not differing and all(folder in sent for folder in hidden):
            return True
        for lookup in lookups:
            self._learn(programs[lookup.application], lookup)
        if self.tree_for(job) == sent:
            name = differing[0].path if differing else "a folder"
            raise LabError(f"cannot give the workers {name} as it is on this machine")
        return False

    def _add_libraries(self, program: Invocation) -> None:
        search = (*program.places, *(one for one in program.environment if one.startswith("LD_")))
        if not program.is_static and search not in self._probed:
            self._probed.add(search)
            for lookup in _loader_lookups(program, self._simulator):
                self._learn(program, lookup)

    def _learn(self, program: Invocation, lookup: Lookup) -> None:
        path = lookup.host_path(program)
        self._add(program, filter(None, [path, self._hidden_folder(lookup)]))
        if _is_listing(lookup):
            with suppress(OSError):
                self._add(program, path.iterdir())

    def _hidden_folder(self, lookup: Lookup) -> Path | None:
        """A folder that we have as well as the sysroot. If the tree lacks it, the program looks
        only in the sysroot's, and so reports no miss in ours."""
        if not lookup.in_sysroot or not (lookup.finding is None or _is_listing(lookup)):
            return None
        folder = Path(lookup.path) if lookup.finding else Path(lookup.path).parent
        is_ours = self._files.glance(folder) == FOLDER and folder == folder.resolve()
        return folder if is_ours else None

    def _tree_of(self, program: Invocation) -> dict[Path, HashedFile | str]:
        return self._trees.setdefault(program.places, {})

    def _add(self, program: Invocation, paths: Iterable[Path]) -> None:
        tree = self._tree_of(program)
        for path in paths:
            finding = self._files.glance(path) or ""
            entry = (
                finding if finding.startswith((FOLDER, LINK, OTHER)) else self._files.hashed(path)
            )
            if entry and path.parts[1:2] not in _MADE_UP:
                tree |= dict.fromkeys(path.parents, FOLDER) | {path: entry}


def build_tree(tree: Tree, root: Path, copy_of: Callable[[HashedFile], Path]) -> None:
    """On the worker. Files are linked, since a program's private view never changes them."""
    # Links come last, so that nothing is made through one, outside the root.
    for path, entry in sorted(tree.items(), key=lambda item: str(item[1]).startswith(LINK)):
        own = _below(root, path)
        own.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(entry, HashedFile):
            own.hardlink_to(copy_of(entry))
        elif entry == FOLDER:
            own.mkdir(exist_ok=True)
        elif entry == OTHER:
            os.mkfifo(own)
        else:
            own.symlink_to(entry.removeprefix(LINK))


def moved(program: Invocation, root: Path, named: Path, stdin: HashedFile | None) -> Invocation:
    """The program as it is found below `root`. The new folder `named` gets a link to it, because
    the name that it was given need not be its file's."""
    named.mkdir()
    link = named / program.file.path.name
    link.symlink_to(_below(root, program.real_path))
    return replace(
        program,
        file=HashedFile.of(link),
        sysroot=_below(root, program.sysroot),
        folder=_below(root, program.folder),
        stdin=stdin,
        root=root,
    )


def _below(root: Path, path: Path) -> Path:
    return root / path.relative_to("/")
