"""Mean call times of one producer and five consumers, beside Table 6.13 of the thesis."""

from ..files import JsonObject
from ..metrics import metric
from ..report import units
from ..report.document import Row, Table
from .bench import PROFILES, Bench
from .findings import Findings
from .wording import listed

TITLE = "Call times"
_BACKENDS = ("futex", "subutai")
_MUTEX, _BARRIER, _CONDITION = _BENCHMARKS = ("mutex.trace", "barrier.trace", "condition.trace.zst")
#: The call, the benchmark that times it, its place in the results, and the published times.
_TABLE_6_13 = (
    ("Lock, free", _MUTEX, "operations.lock.free", (1_537, 127)),
    ("Lock, queued", _MUTEX, "operations.lock.queued", (64_178, 916)),
    ("Unlock", _MUTEX, "operations.unlock", (4_400, 60)),
    ("Barrier wait", _BARRIER, "operations.barrier_wait", (102_467, 1_183)),
    ("Broadcast", _CONDITION, "operations.cond_broadcast", (25_209, 60)),
    ("Condition wait", _CONDITION, "objects.filled", (42_844, 1_022)),
)
_NEAR = 0.1
_METHOD = (
    "One producer and five consumers use a mutex, a barrier or a condition variable. The thesis"
    " does not say how long they compute between calls, so that was fitted along with the costs."
    " Only the broadcast on `subutai` was left out of the fit."
)


def run(bench: Bench) -> Findings:
    results = {}
    for profile in PROFILES:
        for benchmark in _BENCHMARKS:
            runs = bench.sweep(
                workloads=[bench.trace(f"benchmarks/producer-consumer-{benchmark}")],
                vary={"sync.backend": _BACKENDS},
                config=bench.profile(profile),
            )
            for row, backend in enumerate(_BACKENDS):
                results[profile, benchmark, backend] = runs.raw_results(row)

    rows: list[Row] = []
    for side, backend in enumerate(_BACKENDS):
        for call, benchmark, path, published in _TABLE_6_13:
            default, fitted = (_mean_ns(results[p, benchmark, backend], path) for p in PROFILES)
            rows.append(
                {
                    "Back end": backend,
                    "Call": call,
                    "Table 6.13": published[side],
                    "Thesis profile": fitted,
                    "Difference": None if fitted is None else fitted / published[side] - 1,
                    "Default profile": default,
                }
            )
    times = dict.fromkeys(("Table 6.13", "Thesis profile", "Default profile"), units.count)
    caption = (
        "Mean time in a call, in ns. The thesis profile was fitted to this table, so its"
        " agreement is a calibration."
    )
    table = Table("calls", caption, rows, times | {"Difference": units.difference})
    return Findings(TITLE, _conclusion(rows), [bench.part("Time in a call", _METHOD, table)])


def _conclusion(rows: list[Row]) -> str:
    far = [
        f'"{row["Call"]}" on `{row["Back end"]}`'
        + ("" if row["Difference"] is None else f" ({units.difference(row['Difference'])})")
        for row in rows
        if row["Difference"] is None or abs(row["Difference"]) > _NEAR
    ]
    return (
        f"With the thesis profile, {len(rows) - len(far)} of the {len(rows)} call times in Table"
        f" 6.13 of the thesis come within {_NEAR:.0%}. The profile was fitted to that table, so"
        " this is a calibration and not a prediction."
    ) + (f" It is further off for {listed(far)}." if far else "")


def _mean_ns(results: JsonObject, path: str) -> float | None:
    """None if no such call was made."""
    if path.startswith("operations."):
        calls, mean = (metric(results, f"{path}.{key}") for key in ("count", "mean_ns"))
        return mean if calls else None
    # The table times waits that queued, and `operations` counts the skipped ones too.
    calls, waited = (metric(results, f"{path}.{key}") for key in ("contended_uses", "wait_ns"))
    return waited / calls if calls else None
