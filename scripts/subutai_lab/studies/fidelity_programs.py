"""The programs of the study "fidelity": ours, which it compiles, and the user's."""

import shutil
import subprocess
from importlib import resources
from pathlib import Path

from ..errors import InputError, LabError
from ..programs import is_program_file
from ..workloads import Program
from .bench import Bench

COMPILER = "riscv64-linux-gnu-gcc"
POOLS = ("thread_pool", "semaphore_pool", "polling", "condition_barrier")


def can_compile() -> bool:
    return shutil.which(COMPILER) is not None


def own_programs(bench: Bench, folder: Path) -> dict[str, Program]:
    if not can_compile():
        raise InputError(
            f"the study fidelity compiles programs, so it needs {COMPILER}; "
            "install the package gcc-riscv64-linux-gnu"
        )
    with resources.as_file(resources.files(__package__) / "data/pools.c") as source:
        pools = _compile(source, folder)
    stencil = _compile(bench.simulator.shipped_traces.parent / "programs/stencil.c", folder)
    rounds = bench.size(full=40, quick=4)
    programs = {name: Program(pools, [name, "{threads}", rounds]) for name in POOLS}
    return programs | {"stencil": Program(stencil, ["{threads}", rounds])}


def programs_in(folder: Path) -> dict[str, Program]:
    """Each program file of the folder, under its own name."""
    if not folder.is_dir():
        raise InputError(f"--programs: {folder} is not a folder")
    files = [path for path in sorted(folder.glob("*.json")) if is_program_file(path)]
    if not files:
        raise InputError(f"--programs: {folder} holds no program file whose name ends in .json")
    return {path.stem: Program(path) for path in files}


def _compile(source: Path, folder: Path) -> Path:
    program = folder / source.stem
    command = [COMPILER, "-O2", "-pthread", str(source), "-o", str(program)]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    if ended.returncode != 0:
        raise LabError(f"{COMPILER} failed on {source}:\n{ended.stderr.strip()}")
    return program
