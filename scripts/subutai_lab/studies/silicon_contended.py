"""Contended counters and locks on the fitted Graviton2."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from ..jobs import Settings
from ..workloads import Program
from .bench import Bench
from .own_programs import printed

Times = Mapping[tuple[str, int], float]

COUNTERS = ("plain add", "atomic add", "cas add", "cas multi")
SPIN_LOCKS = ("pure spin", "pause spin", "ticket spin")
#: These enter the kernel.
SLEEPING = ("yield spin", "ticket yield", "mutex add", "mutex3", "ticket blocking", "queued fifo")
THREADS = (1, 2, 4, 8, 16)
ATOMIC_ROW = ("atomic add", 1)
KERNEL_ROW = ("queued fifo", 16)
#: The real run's homes are unknown, so ours is the mean over some.
_LINES = (5, 26, 47)
_MICROSECONDS = 500


@dataclass(frozen=True)
class Contended:
    settings: Settings
    #: The factor on the costs of `configs/linux.json`.
    kernel_factor: float
    ours: Times


def predict(bench: Bench, program: Path, fitted: Settings, real: Times) -> Contended:
    def simulate(points: Sequence[tuple[str, int]], settings: Settings) -> Times:
        lines = bench.size(full=_LINES, quick=_LINES[:1])
        sweep = bench.sweep(
            workloads=[Program(program, ["{name}", "{threads}", "{line}", _MICROSECONDS])],
            points=[{"workload.name": name, "workload.threads": n} for name, n in points],
            vary={"workload.line": lines},
            settings={**fitted, **settings},
            config=bench.profile("graviton2"),
        )
        times = map(float, printed(sweep))
        return {point: fmean(next(times) for _ in lines) for point in points}

    def solve(row: tuple[str, int], tries: Mapping[float, Settings]) -> float:
        """The value, on the line through two tries, that gives the row's real time."""
        (x0, y0), (x1, y1) = ((x, simulate([row], each)[row]) for x, each in tries.items())
        return x0 + (real[row] - y0) * (x1 - x0) / (y1 - y0)

    linux = json.loads(bench.simulator.call(["config", "--config", *bench.profile("linux")]))

    def kernel(factor: float) -> Settings:
        costs = linux["os"]["costs"]
        return {f"os.costs.{key}": round(factor * cycles) for key, cycles in costs.items()}

    cycles = solve(ATOMIC_ROW, {n: {"core.atomic_cycles": n} for n in (5, 15)})
    atomic = {"core.atomic_cycles": max(round(cycles), 1)}
    factor = round(solve(KERNEL_ROW, {f: {**atomic, **kernel(f)} for f in (0.5, 1.0)}), 2)
    settings = {**atomic, **kernel(factor)}
    counts = bench.size(full=THREADS, quick=(1, 2, 16))
    points = [(name, n) for name in (*COUNTERS, *SPIN_LOCKS, *SLEEPING) for n in counts]
    return Contended(settings, factor, simulate(points, settings))
