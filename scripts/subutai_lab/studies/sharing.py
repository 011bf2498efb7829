"""Five sets of applications under three schedulers, beside the thesis. Nothing was fitted."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

from ..report import units
from ..report.document import Row, Table
from .applications import note_on, with_thesis_times
from .bench import NO_UNIT, PROFILES, Bench
from .findings import Findings
from .wording import span

TITLE = "Sharing the chip"
_BACKENDS = ("futex", "subutai")
_SHARED = ("rr", "csa")
_CSA = {
    "Slots extended": "scheduler.csa.slots_extended",
    "Preemptions": "scheduler.csa.preemptions",
    "Queue jumps": "scheduler.csa.queue_jumps",
    "Lapses": "scheduler.csa.lapsed",
}


@dataclass(frozen=True)
class _Set:
    """How many of each program, and the thesis's results (Figure 6.13 and Table 6.12)."""

    copies: dict[str, int]
    #: Under oat, rr and csa. The thesis names the baseline, software under oat, only for the first.
    speedups: tuple[float, float, float]
    #: With csa on both sides.
    csa_speedup: float | str
    #: In software under rr and csa, then the same with the sync unit.
    unfairness: tuple[float, float, float, float]


_SETS = {
    "8 bodytrack": _Set({"bodytrack": 8}, (1.86, 1.58, 1.58), 1.40, (1.04, 1.04, 1.16, 1.15)),
    "8 streamcluster": _Set(
        {"streamcluster": 8}, (2.15, 2.56, 2.70), 4.05, (1.11, 1.11, 1.19, 1.19)
    ),
    "8 x264": _Set({"x264": 8}, (1.08, 4.61, 4.61), 1.19, (1.27, 1.24, 1.12, 1.20)),
    "3 facesim": _Set({"facesim": 3}, (1.26, 1.39, 1.43), "under 1", (1.23, 1.01, 1.01, 1.02)),
    "mix": _Set(
        {"bodytrack": 3, "streamcluster": 3, "x264": 2},
        (1.91, 2.08, 2.09),
        2.40,
        (2.00, 1.71, 1.88, 1.83),
    ),
}
_SHORTER = {
    "bodytrack": {"frames": 1, "access_bytes": 0},
    "streamcluster": {"candidates": 36, "centres": 1, "access_bytes": 0},
    "x264": {"frames": 32, "access_bytes": 0},
    "facesim": {"regions": 20, "access_bytes": 0},
}
_SHORTEST = {
    "bodytrack": {"frames": 1, "particles": 32, "access_bytes": 0},
    "streamcluster": {"candidates": 1, "centres": 1, "access_bytes": 0},
    "x264": {"frames": 8, "access_bytes": 0},
    "facesim": {"regions": 1, "access_bytes": 0},
}

#: A speedup matches if it is within this share of the published one.
_MATCH = 0.1
_CONTROL = "no unit"
_SCHEDULERS = (
    "`oat` runs one application at a time. `rr` runs all at once, and gives threads their core in"
    " turn. `csa` is the thesis's critical-section-aware scheduler, which adds priority for a"
    " thread that holds a mutex."
)

#: A set's runs under one profile, by back end (or the control) and scheduler.
_Runs = dict[tuple[str, str], Row]


def run(bench: Bench) -> Findings:
    names = bench.size(full=list(_SETS), quick=["3 facesim", "mix"])
    runs = {name: {p: _measure(bench, _SETS[name], p) for p in PROFILES} for name in names}

    def table(kind: str, rows_of: Callable[..., Iterator[Row]], caption: str) -> Table:
        rows = [{"Set": name} | row for name in names for row in rows_of(_SETS[name], runs[name])]
        return Table(f"sharing-{kind}", caption, rows, dict.fromkeys(rows[0], units.speedup))

    speedups = bench.part(
        "Speedup",
        f"Each application has {_side(bench) ** 2} threads, and the chip as many cores. The mix is"
        f" 3 bodytrack, 3 streamcluster and 2 x264. {_SCHEDULERS}",
        note_on(bench.size(full=_SHORTER, quick=_SHORTEST)),
        table(
            "speedup",
            _speedups,
            'Speedup of `subutai` under each scheduler. "vs oat" is over `futex` under `oat`, which'
            " is probably the thesis's baseline. It includes what applications gain by filling each"
            ' other\'s idle cores. "vs same" is over `futex` under the same scheduler.',
        ),
    )
    unfairness = table(
        "unfairness",
        _unfairness,
        "An application's slowdown is its time in the set over its time alone. Unfairness is the"
        " largest slowdown over the smallest. The mix's depends on how far each model is cut.",
    )
    parts = [
        speedups,
        bench.part("Fairness", unfairness, reuses=[speedups]),
        bench.part("What the scheduler adds", _csa(runs), reuses=[speedups]),
    ]
    return Findings(TITLE, _conclusion(runs), parts)


def _conclusion(by_set: dict[str, dict[str, _Runs]]) -> str:
    def matches(profile: str, measured: str = "subutai") -> list[bool]:
        return [
            abs(_speedup(runs[profile], (measured, scheduler), ("futex", "oat")) / theirs - 1)
            <= _MATCH
            for name, runs in by_set.items()
            for scheduler, theirs in zip(("oat", *_SHARED), _SETS[name].speedups, strict=True)
        ]

    def csa_gain(backend: str) -> dict[str, float]:
        return {
            name: _speedup(runs["default"], (backend, "csa"), over=(backend, "rr"))
            for name, runs in by_set.items()
        }

    default, thesis = map(matches, PROFILES)
    verdict = "reproduced" if all(default) or all(thesis) else "not reproduced"
    return (
        f"The thesis's speedups for sets of applications that share the chip are {verdict}:"
        f" {sum(default)} of {len(default)} come within {_MATCH:.0%} under the default profile, and"
        f" {sum(thesis)} under the thesis profile. On a chip without any unit, that profile brings"
        f" {sum(matches('thesis', _CONTROL))} as close. With the sync unit and default costs, a"
        " scheduler that favours the holders of mutexes has a speedup of"
        f" {span(csa_gain('subutai').values())} over round robin. With the futex it has"
        f" {span(csa_gain('futex').values())}."
    )


def _side(bench: Bench) -> int:
    return bench.size(full=8, quick=3)


def _measure(bench: Bench, applications: _Set, profile: str) -> _Runs:
    models, side = bench.size(full=_SHORTER, quick=_SHORTEST), _side(bench)
    workload = [
        with_thesis_times(program, side**2, models[program])
        for program, copies in applications.copies.items()
        for _ in range(copies)
    ]
    points = {
        (backend, scheduler): {"sync.backend": backend, "os.scheduler": scheduler}
        | ({"report.slowdowns": True} if scheduler in _SHARED else {})
        for backend, scheduler in product(_BACKENDS, ("oat", *_SHARED))
    }
    if profile == "thesis":
        points |= {(_CONTROL, s): {**NO_UNIT, "os.scheduler": s} for s in ("oat", *_SHARED)}
    rows = bench.sweep(
        workloads=[workload],
        points=list(points.values()),
        settings={"mesh.width": side, "mesh.height": side},
        config=bench.profile(profile),
        metrics=["unfairness", *_CSA.values()],
    ).rows
    return dict(zip(points, rows, strict=True))


def _speedup(runs: _Runs, faster: tuple[str, str], over: tuple[str, str]) -> float:
    return float(runs[over]["total_ns"] / runs[faster]["total_ns"])


def _speedups(published: _Set, by_profile: dict[str, _Runs]) -> Iterator[Row]:
    # The scheduler of subutai, then that of futex.
    columns = {"oat": ("oat", "oat")}
    columns |= {f"{name} vs oat": (name, "oat") for name in _SHARED}
    columns |= {f"{name} vs same": (name, name) for name in _SHARED}
    figures = (*published.speedups, None, published.csa_speedup)
    yield {"Source": "published", **dict(zip(columns, figures, strict=True))}
    sources = {f"{profile} profile": (runs, "subutai") for profile, runs in by_profile.items()}
    sources[f"thesis profile, {_CONTROL}"] = (by_profile["thesis"], _CONTROL)
    for source, (runs, measured) in sources.items():
        yield {"Source": source} | {
            heading: _speedup(runs, (measured, hardware), over=("futex", software))
            for heading, (hardware, software) in columns.items()
        }


def _unfairness(published: _Set, by_profile: dict[str, _Runs]) -> Iterator[Row]:
    columns = {", ".join(key): key for key in product(_BACKENDS, _SHARED)}
    yield {"Source": "published", **dict(zip(columns, published.unfairness, strict=True))}
    for profile, runs in by_profile.items():
        yield {"Source": f"{profile} profile"} | {
            heading: runs[backend, scheduler]["unfairness"]
            for heading, (backend, scheduler) in columns.items()
        }


def _csa(by_set: dict[str, dict[str, _Runs]]) -> Table:
    rows = [
        {"Set": name, "Profile": profile, "Back end": backend}
        | {"Speedup": _speedup(runs, (backend, "csa"), over=(backend, "rr"))}
        | {heading: runs[backend, "csa"][path] for heading, path in _CSA.items()}
        for name, by_profile in by_set.items()
        for profile, runs in by_profile.items()
        for backend in _BACKENDS
    ]
    caption = (
        "Speedup of `csa` over `rr` on one back end, how often it acted, and how often a holder"
        " kept its priority for so long that it lapsed. The unit can grant a mutex to a thread that"
        " is not running, and under `rr` the mutex is then idle until that thread's turn. These are"
        " single runs, so a row in which `csa` never acts shows how far chance moves a figure. The"
        " thesis reports gains of 5% at most."
    )
    return Table("sharing-csa", caption, rows, {"Speedup": units.speedup})
