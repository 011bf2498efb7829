"""Neoconditions: the unit's response times beside Table 5.2, and the gain on applications."""

from ..report.document import Format, Row, Table
from ..workloads import Generated
from .applications import note_on, with_thesis_times
from .bench import PROFILES, Bench
from .findings import Findings
from .switches import ratio
from .sync_unit import agreement, latencies
from .wording import effects

TITLE = "Neoconditions"
_CONVERT = "sync.convert_conditions"
_FINE = {"regions": 10, "parallel_cycles": 1_500_000, "serial_cycles": 0}
# Every model keeps its memory accesses: conversion needs them.
_SHORTER = {
    "bodytrack": {"frames": 1},
    "streamcluster": {"candidates": 85, "centres": 2},
    "x264": {"frames": 32},
    "facesim": {"regions": 10},
    "fine-grained facesim": _FINE,
}
_SHORTEST = {"bodytrack": {"frames": 1, "particles": 100}, "fine-grained facesim": _FINE}


_IDEA = (
    "A neocondition is the thesis's condition variable without a mutex, so woken threads do not"
    f" pass through one in turn. `{_CONVERT}` converts each condition whose mutex guards nothing"
    " else. The thesis reports a gain of under 1% with the unit. It also says that the real"
    " facesim cannot be converted, since its mutex guards a variable that our model lacks."
)


def run(bench: Bench) -> Findings:
    times = latencies(bench, "neocondition_latency.csv")
    caption = (
        "How long a request keeps the unit busy, beside Table 5.2. The unit implements that table,"
        " and idles after each wake-up until the table's time for it has passed."
    )
    response = bench.part("Response times", Table("neocondition-latency", caption, times))
    models = bench.size(full=_SHORTER, quick=_SHORTEST)
    threads = bench.size(full=64, quick=16)
    rows: list[Row] = [
        {"Model": name} | _gains(bench, with_thesis_times(name.split()[-1], threads, params))
        for name, params in models.items()
    ]
    formats: dict[str, Format] = dict.fromkeys(list(rows[0])[2:], ratio)
    caption = f"Speedup from `{_CONVERT}` with {threads} threads, by back end and cost profile."
    table = Table("neoconditions", caption, rows, formats)
    gains = {row["Model"]: row["subutai, default"] for row in rows}
    conclusion = (
        effects("On the sync unit, replacing condition variables by ones without a mutex", gains)
        + f" {agreement(times, 'Table 5.2')}"
    )
    parts = [response, bench.part("Gain on applications", _IDEA, note_on(models), table)]
    return Findings(TITLE, conclusion, parts)


def _gains(bench: Bench, model: Generated) -> Row:
    speedups = {}
    for profile in bench.size(full=PROFILES, quick=PROFILES[:1]):
        sweep = bench.sweep(
            workloads=[model],
            vary={"sync.backend": ["subutai", "futex"], _CONVERT: [False, True]},
            baseline={_CONVERT: False},
            config=bench.profile(profile),
        )
        for row in sweep.rows:
            if row[_CONVERT]:
                speedups[f"{row['sync.backend']}, {profile}"] = row["speedup"]
    verdicts = [verdict["converted"] for verdict in sweep.raw_results(1)["neoconditions"]]
    return {"Converted": f"{sum(verdicts)} of {len(verdicts)}"} | speedups
