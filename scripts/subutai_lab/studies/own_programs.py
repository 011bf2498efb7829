"""Compiles the programs that come with the studies, and reads what they print."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path

from ..errors import InputError, LabError
from ..program_results import failures
from ..sweep_folder import Sweep

COMPILER = "riscv64-linux-gnu-gcc"


def can_compile() -> bool:
    return shutil.which(COMPILER) is not None


@contextmanager
def compiled(source: str | Path, *options: str, compiler: str = COMPILER) -> Iterator[Path]:
    """`source` is a path, or the name of a file in data/. The program lasts for the block."""
    if shutil.which(compiler) is None:
        raise InputError(
            f"this study compiles programs, so it needs {compiler}; "
            "install the packages gcc and g++-riscv64-linux-gnu"
        )
    path = Path(str(resources.files(__package__) / "data"), source)
    with tempfile.TemporaryDirectory(prefix="subutai-") as folder:
        program = Path(folder, path.stem)
        command = [compiler, "-O2", "-pthread", *options, str(path), "-o", str(program)]
        ended = subprocess.run(command, capture_output=True, text=True, check=False)
        if ended.returncode != 0:
            raise LabError(f"{compiler} failed on {path}:\n{ended.stderr.strip()}")
        yield program


def printed(sweep: Sweep) -> list[str]:
    """The standard output of each run's program, which must have succeeded."""
    outputs = []
    for results in map(sweep.raw_results, range(len(sweep.rows))):
        for failure in failures(results).values():
            raise LabError(failure)
        outputs.append(results["applications"][0]["program"]["stdout"])
    return outputs
