"""The programs of the study "fidelity": ours, which it compiles, and the user's."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError
from ..programs import is_program_file
from ..workloads import Program
from .bench import Bench
from .own_programs import compiled

POOLS = ("thread_pool", "semaphore_pool", "polling", "condition_barrier")


@contextmanager
def own_programs(bench: Bench) -> Iterator[dict[str, Program]]:
    rounds = bench.size(full=40, quick=4)
    with compiled("pools.c") as pools, compiled(bench.example("stencil.c")) as stencil:
        programs = {name: Program(pools, [name, "{threads}", rounds]) for name in POOLS}
        yield programs | {"stencil": Program(stencil, ["{threads}", rounds])}


def programs_in(folder: Path) -> dict[str, Program]:
    """Each program file of the folder, under its own name."""
    if not folder.is_dir():
        raise InputError(f"--programs: {folder} is not a folder")
    files = [path for path in sorted(folder.glob("*.json")) if is_program_file(path)]
    if not files:
        raise InputError(f"--programs: {folder} holds no program file whose name ends in .json")
    return {path.stem: Program(path) for path in files}
