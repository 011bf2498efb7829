"""The sync unit's speedup on whole programs: over the futex, and over the best software."""

from collections.abc import Iterator, Mapping

from ..jobs import Settings
from ..report import units
from ..report.document import Block, Row, Table
from ..workloads import Application
from .applications import model
from .bench import Bench
from .locks_runs import LONG_SPIN, UNIT_VARIANTS
from .wording import effects, span

_RECORDINGS = ("bodytrack-64", "streamcluster-64", "x264-64")
#: The dissemination barrier is slow to simulate, so only one lock is tried with it.
_PAIRS = [(lock, "central") for lock in ("futex", "mcs", "cc-synch", "rcl")]
_PAIRS.append(("mcs", "dissemination"))
_METHOD = (
    "The futex is not the best that software can do. Here it may spin before it sleeps, or give way"
    " to another lock and to a barrier that spins: on one counter (central), or in rounds between"
    " pairs of threads (dissemination). Those spinners yield their core to any thread that wants"
    " it. A recording has no memory accesses, so no lock gains from keeping data in one cache."
)


def measure(bench: Bench) -> tuple[str, list[Block]]:
    """A conclusion, and the blocks that back it."""
    programs: Mapping[str, Application]
    if bench.quick:
        programs = {"streamcluster model, 16 threads": model(bench, "streamcluster", 16)}
    else:
        programs = {name: bench.trace(f"{name}.trace.zst") for name in _RECORDINGS}
    choices = dict(_software(bench))
    multicast = {**UNIT_VARIANTS["subutai, polling"], "sync_unit.multicast": True}
    variants = UNIT_VARIANTS | {"subutai, polling, multicast": multicast}
    hardware = {"subutai": {"sync.backend": "subutai"}, **bench.size(full=variants, quick={})}
    points = {**choices, **hardware, "ideal": {"sync.backend": "ideal"}}
    times: dict[str, dict[str, float]] = {}
    for program, workload in programs.items():
        rows = bench.sweep(workloads=[workload], points=list(points.values())).rows
        times[program] = {name: row["total_ns"] for name, row in zip(points, rows, strict=True)}

    summary: list[Row] = []
    for program, time in times.items():
        best = min(choices, key=time.__getitem__)
        summary += [
            {
                "Program": program,
                "Best software": best,
                "Sync unit": unit,
                "Over futex": time["futex"] / time[unit],
                "Over the best": time[best] / time[unit],
            }
            for unit in hardware
        ]
    every: list[Row] = [
        {"Choice": name} | {program: time["futex"] / time[name] for program, time in times.items()}
        for name in (*choices, "ideal")
    ]
    return _conclusion(summary), [
        _METHOD,
        Table(
            "locks-programs",
            "The sync unit's speedup under default costs, over futex and over the fastest software"
            f" in the next table. Polling, like a long spin, lasts {LONG_SPIN:,} cycles.",
            summary,
            dict.fromkeys(summary[0], units.speedup),
        ),
        Table(
            "locks-choices",
            "Speedup over futex of each choice of lock and barrier.",
            every,
            dict.fromkeys(every[0], units.speedup),
        ),
    ]


def _conclusion(summary: list[Row]) -> str:
    def over_the_best(unit: str) -> dict[str, float]:
        return {r["Program"]: r["Over the best"] for r in summary if r["Sync unit"] == unit}

    subject = "In place of the best software lock and barrier that we tried, the sync unit"
    text = effects(subject, over_the_best("subutai"))
    if polling := over_the_best("subutai, polling"):
        multicast = over_the_best("subutai, polling, multicast")
        text += (
            f" If its waiters poll and never sleep, its speedups are {span(polling.values())}, and"
            f" with [multicast](multicast.md) too they are {span(multicast.values())}."
        )
    return text


def _software(bench: Bench) -> Iterator[tuple[str, Settings]]:
    yield "futex", {"sync.backend": "futex"}
    for name, cycles in (
        ("short", bench.defaults()["driver"]["spin_cycles"]),
        ("long", LONG_SPIN),
    ):
        yield f"futex, {name} spin", {"sync.backend": "futex", "locks.futex_spin_cycles": cycles}
    for lock, barrier in bench.size(full=_PAIRS, quick=[("mcs", "central")]):
        # Programs may have more threads than cores, where a spinner must make way.
        settings = {"locks.barrier": barrier, "locks.yield_while_spinning": True}
        yield f"{lock} lock, {barrier} barrier", {"sync.backend": lock, **settings}
