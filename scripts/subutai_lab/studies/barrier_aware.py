"""Where favouring a barrier's stragglers helps, and where it does not."""

from .applications import model
from .bench import Bench
from .findings import Findings
from .switches import Switch, alone_and_crowded, clear_effects

TITLE = "Barrier-aware scheduling"
_IDEA = (
    "Once a share of a barrier's threads has arrived (`sync_unit.straggler_threshold`), the sync"
    " unit sends a hint to the cores of the others, whose kernels then run those threads first. A"
    " hint costs its core an interrupt, and helps only if the late thread is waiting for its core."
    " `barrier` is a benchmark of 64 threads, and the busy threads compute without ever sleeping."
)


def run(bench: Bench) -> Findings:
    switch = Switch(
        "sync_unit.straggler_threshold",
        off=None,
        on=bench.size(full=(0.5, 0.8), quick=(0.8,)),
        counters={
            "Hints": "scheduler.barrier_aware.hints",
            "Preemptions": "scheduler.barrier_aware.preemptions",
        },
    )
    workloads = alone_and_crowded(bench, "barrier")
    if not bench.quick:
        bodytrack = bench.trace("bodytrack-64.trace.zst")
        workloads["4 bodytrack"] = [bodytrack] * 4
        workloads["2 streamcluster"] = [model(bench, "streamcluster", 64)] * 2
    rows = list(switch.rows(bench, workloads))
    threshold = switch.on[-1]
    chosen = [row for row in rows if row.get("straggler_threshold", threshold) == threshold]
    subject = f"Running a barrier's late threads first, once {threshold:.0%} have arrived,"
    conclusion = (
        f"{clear_effects(subject, chosen)} That is for the whole run. Beside the busy threads, the"
        f" barrier program itself runs {chosen[1]['First program']:.2f} times as fast."
    )
    table = switch.table(bench, "barrier-aware", "barrier-aware scheduling", rows)
    return Findings(TITLE, conclusion, [bench.part("Gain by workload", _IDEA, table)])
