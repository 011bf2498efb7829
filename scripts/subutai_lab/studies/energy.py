"""Events that cost energy on each back end, and what slow scratchpads trade for it."""

from collections.abc import Mapping

from ..report import units
from ..report.document import Format, Row, Table
from ..workloads import Generated, Workload
from .bench import Bench
from .findings import Findings
from .switches import ratio
from .wording import span

TITLE = "Energy"
_COUNTS = {
    "Scratchpad": "scratchpad_accesses",
    "Flit hops": "flit_hops",
    "L1": "l1_accesses",
    "L2": "l2_accesses",
    "Memory": "memory_accesses",
    "Polling cycles": "spin_cycles",
}
_TOTAL = "energy.total_pj"
_SCRATCHPADS = ("energy.scratchpad_accesses.pj", "energy.slow_scratchpad_accesses.pj")
_SLOW_CYCLES = "sync_unit.slow_spm_cycles"


def run(bench: Bench) -> Findings:
    params = {"rounds": bench.size(full=200, quick=5), "think_cycles": 200}
    workloads: dict[str, Workload] = {
        name: Generated(name, bench.size(full=64, quick=16), params) for name in ("barrier", "lock")
    }
    if not bench.quick:
        workloads |= {name: bench.trace(f"{name}-64.trace.zst") for name in ("bodytrack", "x264")}
    counts = _counts(bench, workloads)
    events = bench.part(
        "Events that cost energy",
        "The default energy prices are placeholders. The counts are measured, but a figure in"
        " joules, or a ratio of two, only illustrates them. Computing, kernel code and leakage are"
        " left out, and fewer events need not mean a shorter run. `barrier` and `lock` are"
        f" benchmarks with {params['think_cycles']} cycles between calls. A flit hop is one piece"
        " of a packet crossing one link.",
        counts,
    )
    slow = _slow_scratchpads(bench, workloads)
    scratchpads = bench.part(
        "Slow scratchpads",
        "A slower memory can take less energy for an access; how much less is a placeholder here."
        " The total also follows how long threads poll. A thread whose reply comes late sleeps"
        " instead, and sleeping has no price, so a large fall in the total is no real saving.",
        slow,
    )
    futex, unit = counts.rows[::2], counts.rows[1::2]
    traffic = [
        ours["Flit hops"] / base["Flit hops"] for base, ours in zip(futex, unit, strict=True)
    ]
    conclusion = (
        f"With the sync unit, the network carries {span(traffic, units.percent)} of the traffic"
        " that it does with the futex. With slow scratchpads, programs run at"
        f" {span(row['Speedup'] for row in slow.rows)} times their speed. The energy prices are"
        " placeholders, so only the counts and times can be quoted."
    )
    return Findings(TITLE, conclusion, [events, scratchpads])


def _counts(bench: Bench, workloads: Mapping[str, Workload]) -> Table:
    paths = {heading: f"energy.{key}.count" for heading, key in _COUNTS.items()}
    rows = [
        {"Workload": name, "Back end": row["sync.backend"]}
        | {heading: row[path] for heading, path in paths.items()}
        | {"Placeholder uJ": row[_TOTAL] / 1e6}
        for name, workload in workloads.items()
        for row in bench.sweep(
            workloads=[workload],
            vary={"sync.backend": ["futex", "subutai"]},
            settings={"report.energy": True},
            metrics=[*paths.values(), _TOTAL],
        ).rows
    ]
    caption = "Accesses and other events that cost energy, and their sum at the default prices."
    return Table("energy", caption, rows, {"Placeholder uJ": "{:,.1f}".format})


def _slow_scratchpads(bench: Bench, workloads: Mapping[str, Workload]) -> Table:
    mesh = bench.defaults()["mesh"]
    everywhere = {"sync_unit.slow_tiles": list(range(mesh["width"] * mesh["height"]))}
    slower = [everywhere | {_SLOW_CYCLES: n} for n in bench.size(full=(4, 16), quick=(4,))]
    rows: list[Row] = []
    for name, workload in workloads.items():
        fast, *slow = bench.sweep(
            workloads=[workload],
            points=[{}, *slower],
            settings={"report.energy": True},
            metrics=[*_SCRATCHPADS, _TOTAL],
        ).rows
        rows += [
            {
                "Workload": name,
                "Cycles an access": row[_SLOW_CYCLES],
                "Speedup": fast["total_ns"] / row["total_ns"],
                "Scratchpad energy": _scratchpad_pj(row) / _scratchpad_pj(fast) - 1,
                "All counted energy": row[_TOTAL] / fast[_TOTAL] - 1,
            }
            for row in slow
        ]
    formats: dict[str, Format] = {"Speedup": ratio}
    formats |= dict.fromkeys(("Scratchpad energy", "All counted energy"), units.difference)
    caption = "A slow scratchpad on every tile, against the default one, at placeholder prices."
    return Table("slow-scratchpads", caption, rows, formats)


def _scratchpad_pj(row: Row) -> float:
    return sum(float(row[path]) for path in _SCRATCHPADS)
