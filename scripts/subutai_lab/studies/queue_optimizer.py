"""Where granting a mutex to a waiter that can run helps, and where it does not."""

from .bench import Bench
from .findings import Findings
from .switches import Switch, alone_and_crowded, clear_effects

TITLE = "Queue optimizer"
_LOOSE_BOUND = 10_000
_SWITCH = Switch(
    "sync_unit.queue_optimizer",
    off=False,
    on=[True],
    counters={"Grants out of order": "scheduler.grants_out_of_order"},
)
_IDEA = (
    "The sync unit normally grants a mutex to its oldest waiter, even if that thread's core is busy"
    " with other work. With `sync_unit.queue_optimizer` it takes the first waiter whose core is"
    " free. After `sync_unit.max_pass_overs` such grants it serves all waiters in order, so that"
    " none starves. `lock` is a benchmark of 64 threads, the busy threads compute without ever"
    " sleeping, and the programs are recordings."
)


def run(bench: Bench) -> Findings:
    workloads = alone_and_crowded(bench, "lock")
    if not bench.quick:
        bodytrack, pigz, x264 = (
            bench.trace(f"{program}-64.trace.zst") for program in ("bodytrack", "pigz", "x264")
        )
        workloads["4 bodytrack"] = [bodytrack] * 4
        workloads["bodytrack + pigz"] = [bodytrack, pigz]
        workloads["bodytrack + x264"] = [bodytrack, x264]
    default = bench.defaults()["sync_unit"]["max_pass_overs"]
    rows = [
        {"Workload": name, "max_pass_overs": bound} | row
        for name, workload in workloads.items()
        for bound in (default, _LOOSE_BOUND)
        for row in _SWITCH.rows(bench, {name: workload}, {"sync_unit.max_pass_overs": bound})
    ]
    tight, loose = ([r for r in rows if r["max_pass_overs"] == n] for n in (default, _LOOSE_BOUND))
    subject = f"Granting a mutex to a waiter that can run, at most {default} times in a row,"
    conclusion = (
        f"{clear_effects(subject, tight)}"
        f" {clear_effects(f'With a bound of {_LOOSE_BOUND:,} times, it', loose)}"
    )
    table = _SWITCH.table(bench, "queue-optimizer", "the queue optimizer", rows)
    return Findings(TITLE, conclusion, [bench.part("Gain by workload", _IDEA, table)])
