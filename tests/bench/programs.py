"""The programs that the benchmark executes on the default chip, and their targets."""

from dataclasses import dataclass
from pathlib import Path

from timing import BenchmarkError


@dataclass(frozen=True)
class Program:
    title: str
    file: str
    arguments: str
    least_mips: float | None = None
    most_mb: float | None = None

    def words(self, folder: Path) -> list[str | Path]:
        path = folder.resolve() / self.file
        if not path.is_file():
            raise BenchmarkError(f"{path} is missing; it should be a riscv64 program")
        return [path, *self.arguments.split()]


OWN = (
    Program("A stencil in the L1, 1 thread", "stencil", "1 32 10000"),
    Program("A stencil, 64 threads", "stencil", "64 512 40"),
)

# PARSEC's streamcluster, built with pthread barriers in place of its own.
OUTSIDE = (
    Program(
        "streamcluster simsmall, 64 threads",
        "streamcluster",
        "10 20 32 4096 4096 1000 none /dev/null 64",
        least_mips=20,
        most_mb=500,
    ),
)
