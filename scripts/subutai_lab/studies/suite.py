"""The headline: the unit's speedup on traces of real executions, under every profile of costs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from ..jobs import Settings
from ..report import units
from ..report.curves import Curves
from ..report.document import Chart, Row, Table
from ..workloads import Application
from .bench import NO_UNIT, Bench
from .findings import Findings
from .wording import MARGIN, effects, listed, span

TITLE = "The suite"
#: The thesis's programs, which have a trace for each of `THREADS`.
SCALED = ("bodytrack", "streamcluster", "x264")
THREADS = (16, 32, 64)
#: These have one with 64 threads.
_OTHERS = ("blackscholes", "swaptions", "barnes", "fft", "lu", "ocean", "radix", "water")
_FUTEX: Settings = {"sync.backend": "futex"}
UNIT: Settings = {"sync.backend": "subutai"}
IDEAL: Settings = {"sync.backend": "ideal"}
_MCS: Settings = {"sync.backend": "mcs", "locks.yield_while_spinning": True}
_SPINNING = {
    f"mcs, {barrier}": {**_MCS, "locks.barrier": barrier}
    for barrier in ("central", "dissemination")
}
_METHOD = (
    "Each trace was emitted by executing a riscv64 program on the simulated chip, and is replayed"
    " here under each back end. `traces/data/README.md` gives the commands and inputs. A speedup is"
    " that of the region of interest, or of the whole run if the program marks none."
    " The inputs are small, so synchronization weighs more than it would with larger ones."
    " A replay [can be wrong](fidelity.md) where locks are much contended, as in barnes."
)
_CONTROL = (
    "The thesis profile gives the unit a faster kernel than the futex. The control runs the"
    " futex on that faster kernel, with no unit. What it gains does not come from the hardware."
)
_RIVALS = (
    "The futex is not the best that software can do. Here it gives way to an MCS lock and a barrier"
    " that spins, either on one counter (central) or in rounds between pairs of threads"
    " (dissemination). The [study of locks](locks.md) has more kinds."
)


@dataclass(frozen=True)
class Speedups:
    """Over the futex."""

    #: By profile.
    unit: Mapping[str, float]
    #: Under the thesis profile.
    control: float
    #: Under the default profile.
    ceiling: float


#: By program and threads.
_Measured = Mapping[tuple[str, int], Speedups]


def run(bench: Bench) -> Findings:
    full = [*product(SCALED, THREADS), *product(_OTHERS, THREADS[-1:])]
    traces = bench.size(full=full, quick=[("bodytrack", 16)])
    measured = {trace: _measure(bench, bench.emitted(*trace)) for trace in traces}
    by_profile = bench.part("Under each profile", _CONTROL, _chart(measured), _details(measured))

    most = max(threads for _, threads in traces)
    largest = {program: one for (program, threads), one in measured.items() if threads == most}
    rivals = {program: _rivals(bench, bench.emitted(program, most)) for program in largest}
    software = bench.part("Beside software that spins", _RIVALS, _rivals_table(rivals, most))
    over_the_best = {p: one.unit["default"] / max(rivals[p].values()) for p, one in largest.items()}
    summary = bench.part("Summary", _METHOD, _summary(largest, over_the_best, most))
    conclusion = _conclusion(largest, over_the_best, most)
    return Findings(TITLE, conclusion, [summary, by_profile, software])


def over_the_futex(
    bench: Bench, workload: Application, points: Sequence[Settings], profile: str
) -> list[float]:
    futex, *others = bench.sweep(
        workloads=[workload],
        points=[_FUTEX, *points],
        config=bench.profile(profile),
        metrics=["region_ns"],
    ).rows
    return [futex["region_ns"] / row["region_ns"] for row in others]


def _measure(bench: Bench, trace: Application) -> Speedups:
    default, ceiling = over_the_futex(bench, trace, [UNIT, IDEAL], "default")
    (linux,) = over_the_futex(bench, trace, [UNIT], "linux")
    thesis, control = over_the_futex(bench, trace, [UNIT, NO_UNIT], "thesis")
    return Speedups({"default": default, "linux": linux, "thesis": thesis}, control, ceiling)


def _rivals(bench: Bench, trace: Application) -> dict[str, float]:
    speedups = over_the_futex(bench, trace, list(_SPINNING.values()), "default")
    return {"futex": 1.0} | dict(zip(_SPINNING, speedups, strict=True))


def _conclusion(
    largest: Mapping[str, Speedups], over_the_best: Mapping[str, float], threads: int
) -> str:
    def under(profile: str) -> dict[str, float]:
        return {program: one.unit[profile] for program, one in largest.items()}

    turning = [
        program
        for program, one in largest.items()
        if min(one.unit.values()) <= 1 - MARGIN and max(one.unit.values()) >= 1 + MARGIN
    ]
    controls = [one.control for one in largest.values()]
    ahead = [program for program, speedup in over_the_best.items() if speedup >= 1 + MARGIN]
    return (
        f"On traces of real executions with {threads} threads, in place of the futex and under the"
        f" default profile, {effects('the sync unit', under('default'))} Its speedups are"
        f" {span(under('linux').values())} under the Linux profile. Under the thesis profile they"
        f" are {span(under('thesis').values())}, and {span(controls)}"
        " with no unit on the chip. The profile decides between a gain and a loss for"
        f" {listed(turning)}. Over the best software that we tried, its speedups are"
        f" {span(over_the_best.values())}, and it is clearly ahead on {listed(ahead)}."
    )


def _summary(
    largest: Mapping[str, Speedups], over_the_best: Mapping[str, float], threads: int
) -> Table:
    """The README shows this table too."""
    rows: list[Row] = [
        {
            "Program": program,
            "Over the futex": one.unit["default"],
            "Range over the profiles": span(one.unit.values()),
            "Control": one.control,
            "Over the best software": over_the_best[program],
            "Ceiling": one.ceiling,
        }
        for program, one in largest.items()
    ]
    caption = (
        f"The sync unit's speedup with {threads} threads, under the default profile. The range is"
        " that of its speedup over the futex under all three profiles, and the control is for the"
        " thesis profile. The ceiling is the speedup of `ideal`, whose synchronization is free."
    )
    return Table("suite", caption, rows, dict.fromkeys(rows[0], units.speedup))


def _details(measured: _Measured) -> Table:
    rows: list[Row] = [
        {"Program": program, "Threads": threads, **one.unit, "thesis, no unit": one.control}
        for (program, threads), one in measured.items()
    ]
    caption = "Speedup of `subutai` over `futex` by profile, and that of the control."
    return Table("suite-profiles", caption, rows, dict.fromkeys(list(rows[0])[2:], units.speedup))


def _rivals_table(rivals: Mapping[str, Mapping[str, float]], threads: int) -> Table:
    rows: list[Row] = [
        {"Program": program} | {name: speedups[name] for name in _SPINNING}
        for program, speedups in rivals.items()
    ]
    caption = f"Speedup over `futex` with {threads} threads, under the default profile."
    return Table("suite-software", caption, rows, dict.fromkeys(_SPINNING, units.speedup))


def _chart(measured: _Measured) -> Chart:
    """The README shows this chart too."""
    drawn = [
        {"Program": program, "Threads": threads, "Line": line, "y": y}
        for (program, threads), one in measured.items()
        if program in SCALED
        for line, y in (
            *((f"{profile} profile", speedup) for profile, speedup in one.unit.items()),
            ("thesis profile, no unit", one.control),
        )
    ]
    title = "Speedup over the futex"
    curves = Curves(
        drawn, "Threads", "y", ["Line"], ["Program"], "", title, is_speedup=True, shares_y=False
    )
    return curves.chart("speedup", "The sync unit's speedup over the futex, by profile of costs.")
