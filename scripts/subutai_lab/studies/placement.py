"""Moving only contended mutexes into hardware, against the better of the two plain back ends."""

from ..report import units
from ..report.document import Format, Row, Table
from ..workloads import Generated, Workload
from .bench import NO_UNIT, Bench
from .findings import Findings
from .wording import span

TITLE = "Placement on contention"
_RECORDINGS = (
    "bodytrack-16",
    "bodytrack-64",
    "ferret-64",
    "pigz-64",
    "streamcluster-64",
    "x264-64",
)
_POLICIES = (
    {"sync.backend": "futex"},
    {"sync.backend": "subutai"},
    {"sync.backend": "subutai", "sync.placement": "on_contention"},
)
_MOVES = {"Moves in": "placement.moves_to_hardware", "Moves out": "placement.moves_to_software"}
_TIMES = ("futex, ms", "subutai, ms", "on_contention, ms")
_CONTROL = "no unit, ms"
_IDEA = (
    "With `sync.placement=on_contention` a mutex starts as a futex, moves into a sync unit when"
    " threads contend for it, and moves back if it is slower there. Barriers go to a unit at once,"
    " and condition variables stay in software. Finding that the unit is slower takes several"
    " trials, which weigh on a short run. The programs are recordings."
)
_THESIS = (
    "This profile charges a free futex more than a trip to the unit, so software is a poor place"
    ' to start. "no unit" is the control: the kernel of `subutai` without its hardware.'
)


def run(bench: Bench) -> Findings:
    rounds = {"rounds": bench.size(full=1000, quick=100), "think_cycles": 2_000}
    own_locks = Generated("lock", 8, rounds | {"mutexes": 8})
    workloads: dict[str, Workload] = {
        name: bench.trace(f"{name}.trace.zst")
        for name in bench.size(full=_RECORDINGS, quick=_RECORDINGS[:1])
    }
    workloads["8 threads, a lock each"] = own_locks
    if not bench.quick:
        workloads["8 threads, one lock"] = Generated("lock", 8, rounds)
        workloads["64 threads, one lock"] = Generated("lock", 64, rounds | {"rounds": 200})
    formats: dict[str, Format] = dict.fromkeys((*_TIMES, _CONTROL), "{:,.2f}".format)
    formats["Difference"] = units.difference
    parts, relative = [], {}
    for profile, text in (("default", _IDEA), ("thesis", _THESIS)):
        rows: list[Row] = [
            {"Workload": n} | _compare(bench, one, profile) for n, one in workloads.items()
        ]
        caption = (
            f"Time under the {profile} profile, and how much longer `on_contention` takes than the"
            " better of `futex` and `subutai`."
        )
        table = Table(f"placement-{profile}", caption, rows, formats)
        parts.append(bench.part(f"Under the {profile} profile", text, table))
        relative[profile] = span(1 + row["Difference"] for row in rows)
    conclusion = (
        "Moving only contended mutexes into the sync unit takes"
        f" {relative['default']} times as long as the better of using the futex or the unit for"
        f" everything, over {len(workloads)} workloads. Under the thesis profile it takes"
        f" {relative['thesis']} times as long."
    )
    return Findings(TITLE, conclusion, parts)


def _compare(bench: Bench, workload: Workload, profile: str) -> Row:
    runs = bench.sweep(
        workloads=[workload],
        points=[*_POLICIES, NO_UNIT] if profile == "thesis" else _POLICIES,
        config=bench.profile(profile),
        metrics=list(_MOVES.values()),
    ).rows
    futex, unit, moving, *control = (row["total_ns"] / 1e6 for row in runs)
    return (
        dict(zip(_TIMES, (futex, unit, moving), strict=True))
        | {"Difference": moving / min(futex, unit) - 1}
        | {heading: runs[2][path] for heading, path in _MOVES.items()}
        | ({_CONTROL: control[0]} if control else {})
    )
