"""Ten claims drawn from Waechtler (2012), each with a test on our measurements."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, Self

from ..report.document import Table
from .bench import Bench
from .migration_samples import Experiment, Trial

#: How near "about the same" is.
_TOLERANCE = 0.15

#: A claim, what was measured, and whether it holds; None if it cannot be tested.
_Finding = tuple[str, str, bool | None]


@dataclass(frozen=True)
class Grid:
    """The points of the study. Sizes are in KiB."""

    POLLUTERS: ClassVar[int] = 4
    TARGET: ClassVar[int] = 3
    sizes: tuple[int, ...]
    #: Those that are measured at every length.
    swept_sizes: tuple[int, ...]
    lengths_us: tuple[int, ...]
    brief_us: int
    long_us: int

    @classmethod
    def of(cls, bench: Bench, experiment: Experiment) -> Self:
        l1 = experiment.l1_kib
        halves = bench.size(full=(0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128), quick=(1, 2, 32, 128))
        return cls(
            sizes=tuple(int(count * l1 / 2) for count in halves),
            swept_sizes=bench.size(full=(l1 // 2, l1, 4 * l1, 16 * l1), quick=(l1,)),
            lengths_us=bench.size(
                full=(4, 10, 20, 50, 100, 200, 500, 1000, 1500, 2000, 4000),
                quick=(4, 250, 450, 750),
            ),
            brief_us=bench.size(full=10, quick=4),
            long_us=bench.size(full=1000, quick=250),
        )

    def idle_preemption(self, kib: int) -> Trial:
        return Trial(kib, sleep_us=self.long_us)

    def idle_migration(self, kib: int) -> Trial:
        return Trial(kib, core=self.TARGET)

    def brief_preemption(self, kib: int) -> Trial:
        return Trial(kib, self.POLLUTERS, self.brief_us)

    def loaded_preemption(self, kib: int) -> Trial:
        return Trial(kib, self.POLLUTERS, self.long_us)

    def loaded_migration(self, kib: int) -> Trial:
        return Trial(kib, self.POLLUTERS, core=self.TARGET)


def claims(experiment: Experiment, grid: Grid) -> Table:
    findings = [*_on_levels(experiment, grid), *_on_large_sets(experiment, grid)]
    verdicts = {True: "yes", False: "no", None: "not tested"}
    rows = [
        {"No.": number, "Claim": claim, "Measured": measured, "Holds": verdicts[holds]}
        for number, (claim, measured, holds) in enumerate(findings, 1)
    ]
    caption = f"Waechtler's findings on this chip. 'Level' and 'near' mean within {_TOLERANCE:.0%}."
    return Table("migration-claims", caption, rows)


def _near(value: float, other: float) -> bool:
    return abs(value - other) <= _TOLERANCE * abs(other)


def _on_levels(experiment: Experiment, grid: Grid) -> Iterator[_Finding]:
    l1, l2 = experiment.l1_kib, experiment.l2_kib
    private = [kib for kib in grid.sizes if kib <= l1]
    shared = [kib for kib in grid.sizes if l1 < kib <= l2]

    def delay(trial: Trial) -> float:
        return experiment[trial].delay_ns / 1000

    levels = [[experiment.latency_ns(kib) for kib in sizes] for sizes in (private, shared)]
    levels.append([experiment.memory_latency_ns])
    yield (
        "Warm latency is level within each cache",
        ", ".join(f"{max(level):.0f}" for level in levels) + " ns a line",
        all(_near(min(level), max(level)) for level in levels)
        and not any(_near(max(lower), min(upper)) for lower, upper in pairwise(levels)),
    )

    stayed = [delay(grid.idle_preemption(kib)) for kib in private]
    moved = [delay(grid.idle_migration(kib)) for kib in private]
    yield (
        "Idle preemption is almost free, unlike a move",
        f"{stayed[-1]:.2f} against {moved[-1]:.2f} us at {l1} KiB",
        all(stay < _TOLERANCE * move for stay, move in zip(stayed, moved, strict=True)),
    )

    curves = {k: {us: delay(Trial(k, 1, us)) for us in grid.lengths_us} for k in grid.swept_sizes}
    first, last = grid.lengths_us[0], grid.lengths_us[-1]
    level_from = min(
        start
        for start in grid.lengths_us
        if all(_near(c[us], c[last]) for c in curves.values() for us in c if us >= start)
    )
    bound = experiment.polluter_pass_us
    yield (
        "Beside a polluter the delay grows, and is level once the polluter has walked its list",
        f"Level from the point at {level_from:,} us; the walk takes {bound:,.0f}",
        first < level_from <= bound < last,
    )

    ratios = [1000 * c[grid.lengths_us[-1]] / experiment.formula_ns(k) for k, c in curves.items()]
    yield (
        "That level is near the formula",
        f"{min(ratios):.2f} to {max(ratios):.2f} times the formula",
        all(_near(ratio, 1) for ratio in ratios),
    )

    beyond = max(delay(grid.idle_migration(kib)) for kib in shared)
    yield (
        "An idle move costs more up to the L1's size, and no more beyond",
        f"{moved[0]:.2f} to {moved[-1]:.2f} us, then at most {beyond:.2f}",
        all(a < b for a, b in pairwise(moved)) and beyond <= (1 + _TOLERANCE) * moved[-1],
    )

    brief, long, move = (
        delay(make(l1))
        for make in (grid.brief_preemption, grid.loaded_preemption, grid.loaded_migration)
    )
    yield (
        "Under load a brief preemption beats a move, and a long one loses",
        f"{brief:.2f} and {long:.2f} against {move:.2f} us at {l1} KiB",
        brief < move < long,
    )


def _on_large_sets(experiment: Experiment, grid: Grid) -> Iterator[_Finding]:
    def per_kib(trial: Trial) -> float:
        return experiment[trial].delay_ns / trial.kib

    idle = (grid.idle_preemption, grid.idle_migration)
    loaded = (grid.brief_preemption, grid.loaded_preemption, grid.loaded_migration)
    peak = max(per_kib(grid.loaded_preemption(kib)) for kib in grid.sizes)
    last = max(abs(per_kib(make(grid.sizes[-1]))) for make in (*idle, *loaded))
    yield (
        "Beyond the L2, delay per KiB tends to zero",
        f"At most {last:,.0f} ns at {grid.sizes[-1]} KiB; the peak is {peak:,.0f}",
        last < _TOLERANCE * peak,
    )

    # Nothing evicts lines on the idle chip, so the formula stands for its worst delay.
    under_load = [
        kib
        for kib in grid.sizes
        if all(abs(per_kib(make(kib))) < _TOLERANCE * peak for make in loaded)
    ]
    alone = min(kib for kib in grid.sizes if experiment.formula_ns(kib) / kib < _TOLERANCE * peak)
    collapse = min(under_load, default=alone)
    yield (
        "Load moves that collapse to a smaller set, for every event",
        f"From {collapse} KiB, against {alone} for the idle chip's formula",
        collapse < alone,
    )

    yield "Without a shared cache, a move costs far more", "Every core shares the L2", None

    samples = [experiment[make(kib)] for kib in grid.sizes for make in idle]
    share = min(sample.delay_ns / sample.warm_ns for sample in samples)
    yield (
        "An inclusive L2 gives no negative delay, beyond 1% of a pass",
        f"The lowest on the idle chip is {share:+.2%} of a pass",
        share > -0.01,
    )
