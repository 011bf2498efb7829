"""Speedups of four programs, beside those of the thesis. Nothing here was fitted to them."""

from collections.abc import Iterator, Mapping
from itertools import product

from ..report import units
from ..report.curves import Curves
from ..report.document import Chart, Format, Row, Table
from ..workloads import Generated
from .bench import NO_UNIT, PROFILES, Bench
from .findings import Findings
from .suite import IDEAL, SCALED, THREADS, UNIT, over_the_futex
from .wording import effects, listed

TITLE = "Applications"
#: The sync unit's speedup over software by thread count: Tables 6.8 to 6.10.
PUBLISHED = {
    "bodytrack": {16: 1.71, 32: 1.78, 64: 1.77},
    "streamcluster": {16: 2.11, 32: 2.71, 64: 2.20},
    "x264": {16: 1.13, 32: 1.09, 64: 1.05},
    "facesim": {16: 1.02, 32: 1.10, 64: 1.27},
}
#: Those are of the main thread. The same tables give these for a worker thread.
_PUBLISHED_WORKER = {
    "bodytrack": {16: 1.04, 32: 1.11, 64: 1.32},
    "streamcluster": {16: 1.24, 32: 1.36, 64: 1.52},
    "x264": {16: 1.32, 32: 1.87, 64: 1.71},
    "facesim": {16: 1.02, 32: 1.10, 64: 1.27},
}
#: A speedup matches if its gain, the part above 1, is within this share of the published gain.
_MATCH = 0.25
#: Facesim's default times are the thesis's for 16 threads. Its workers compute no less with more
#: threads, while the model divides a fixed amount of work, so each count has times of its own.
_FACESIM_TIMES = {
    32: {"parallel_cycles": 2_909_000_000, "serial_cycles": 9_000_000},
    64: {"parallel_cycles": 6_109_000_000, "serial_cycles": 29_000_000},
}
_FACESIM_NOTE = (
    "Facesim's `parallel_cycles` and `serial_cycles` follow the computing times that the thesis"
    " gives for its number of threads."
)
_SHORTER = {"streamcluster": {"candidates": 144, "centres": 3}, "facesim": {"regions": 55}}
_SHORTEST = {
    "bodytrack": {"frames": 1, "particles": 250, "access_bytes": 0},
    "streamcluster": {"candidates": 4, "centres": 1, "access_bytes": 0},
    "x264": {"frames": 16, "access_bytes": 0},
    "facesim": {"regions": 2, "access_bytes": 0},
}
_SOURCE = (
    "The published speedups are those of each program's main thread (Tables 6.8 to 6.10). In the"
    " software runs of bodytrack and streamcluster, that thread goes on for 11 to 67 s after the"
    " worker thread in the same tables has ended, which the thesis does not explain. The worker's"
    ' own speedup, given above as "Published worker", is far lower for those two programs.',
    "The thesis's traces were not published, and its programs compute for much longer between calls"
    " than ours do: with 64 threads, a bodytrack worker computes for 16.8 s and a"
    " streamcluster worker for 30 s. The [sensitivity study](sensitivity.md) varies that time.",
    "Some of its figures contradict each other. Bodytrack saves about 1 ms a call (Table 6.10),"
    " though no call takes much over 0.1 ms (Table 6.13), so we fit only the call times. Facesim's"
    " main thread computes for 137 s in software and 119 s with the unit, while we replay the same"
    " computing on both sides. Table 6.4 swaps bodytrack's barrier and mutex counts for 64 threads,"
    " and its footnote counts each barrier wait twice; we swap them back and count once.",
)


def model(bench: Bench, program: str, threads: int) -> Generated:
    lengths = bench.size(full=_SHORTER, quick=_SHORTEST)
    return with_thesis_times(program, threads, lengths.get(program, {}))


def with_thesis_times(program: str, threads: int, params: Mapping[str, int]) -> Generated:
    """A model to set beside the thesis's figures for that number of threads."""
    times = _FACESIM_TIMES.get(threads, {}) if program == "facesim" else {}
    return Generated(program, threads, {**times, **params})


def note_on_lengths(bench: Bench) -> str:
    return note_on(bench.size(full=_SHORTER, quick=_SHORTEST))


def note_on(models: Mapping[str, Mapping[str, int]]) -> str:
    changed = (
        f"{program} has `{' '.join(f'{key}={value}' for key, value in params.items())}`"
        for program, params in models.items()
    )
    note = f"The models come from `subutai-vp generate`. To keep runs short, {listed(changed)}."
    return f"{note} {_FACESIM_NOTE}" if "facesim" in models else note


def run(bench: Bench) -> Findings:
    model_lengths = bench.size(full=_SHORTER, quick=_SHORTEST)
    default = list(_measure(bench, "default"))
    same_kernel = bench.part(
        "With the same kernel on both sides",
        "Bodytrack, streamcluster and x264 are traces of [the suite](suite.md), where only"
        " streamcluster has an input as large as the thesis's. Facesim's"
        " input could not be had, so a model stands in for it."
        f" {note_on({'facesim': model_lengths['facesim']})} Nothing was fitted to the published"
        " speedups.",
        _table("default", default),
    )
    thesis = list(_measure(bench, "thesis"))
    own_kernels = bench.part(
        "With the thesis's kernels",
        "The thesis changes the kernel along with the hardware: its baseline is Linux, and its unit"
        ' runs under a kernel without system calls. "No unit" is the control, which keeps that'
        " kernel and removes the hardware.",
        _table("thesis", thesis),
        _bars({"default": default, "thesis": thesis}),
    )
    parts = [same_kernel, own_kernels, bench.part("Reading the thesis's figures", *_SOURCE)]
    return Findings(TITLE, _conclusion(default, thesis), parts)


def _conclusion(default: list[Row], thesis: list[Row]) -> str:
    matches = [
        sum(abs(r["Ours"] - r["Published"]) <= _MATCH * (r["Published"] - 1) for r in rows)
        for rows in (default, thesis)
    ]
    verdict = "reproduced" if len(default) in matches else "not reproduced"
    most = max(row["Threads"] for row in default)
    plain, fitted = (
        {r["Program"]: r for r in rows if r["Threads"] == most and r["Trace"] == "suite"}
        for rows in (default, thesis)
    )
    gains = {program: row["Ours"] for program, row in plain.items()}
    controlled = (f"{r['Ours']:.2f} on {p} ({r['No unit']:.2f})" for p, r in fitted.items())
    return (
        f"The thesis's speedups are {verdict}. Our gain is within {_MATCH:.0%} of the published one"
        f" in {matches[0]} of {len(default)} cases under the default profile, and in {matches[1]}"
        f" under the thesis profile. On the suite with {most} threads and the same kernel as the"
        f" futex, {effects('the sync unit', gains)} Under the thesis profile its speedup, with"
        f" that of a chip without any unit in brackets, is {listed(controlled)}."
    )


def _table(profile: str, rows: list[Row]) -> Table:
    below = sum(row["Ceiling"] < row["Published"] for row in rows)
    caption = (
        f"Speedup of `subutai` over `futex` under the {profile} profile. The ceiling is that of"
        f" `ideal`, whose synchronization is free. It is below the published speedup in {below} of"
        f" {len(rows)} rows; in such a row no faster unit could reach that figure."
    )
    formats: dict[str, Format] = dict.fromkeys(list(rows[0])[3:], units.speedup)
    formats["Difference"] = units.difference
    return Table(f"applications-{profile}", caption, rows, formats)


def _bars(rows: Mapping[str, list[Row]]) -> Chart:
    series = {f"ours, {profile} profile": (rows[profile], "Ours") for profile in PROFILES}
    series["thesis profile, no unit"] = (rows["thesis"], "No unit")
    series["published"] = (rows["default"], "Published")
    drawn = [
        {
            "Program": row["Program"],
            "Threads": str(row["Threads"]),
            "Source": name,
            "y": row[column],
        }
        for name, (of_series, column) in series.items()
        for row in of_series
    ]
    bars = Curves(
        drawn,
        "Threads",
        "y",
        ["Source"],
        ["Program"],
        "",
        "Speedup",
        is_speedup=True,
        shares_y=False,
    )
    return bars.chart(
        "applications", "Speedup of the sync unit over the futex, ours and published."
    )


def _measure(bench: Bench, profile: str) -> Iterator[Row]:
    programs = bench.size(full=list(PUBLISHED), quick=["bodytrack", "facesim"])
    for program, threads in product(programs, bench.size(full=THREADS, quick=THREADS[:1])):
        is_emitted = program in SCALED
        workload = bench.emitted(program, threads) if is_emitted else model(bench, program, threads)
        points = [UNIT, IDEAL, NO_UNIT] if profile == "thesis" else [UNIT, IDEAL]
        ours, ceiling, *control = over_the_futex(bench, workload, points, profile)
        yield {
            "Program": program,
            "Threads": threads,
            "Trace": "suite" if is_emitted else "model",
            "Published": PUBLISHED[program][threads],
            "Ours": ours,
            "Difference": ours / PUBLISHED[program][threads] - 1,
            "Ceiling": ceiling,
            **({"No unit": control[0]} if control else {}),
            "Published worker": _PUBLISHED_WORKER[program][threads],
        }
