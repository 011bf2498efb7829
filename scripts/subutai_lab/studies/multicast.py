"""Where releasing a barrier by one multicast helps, and where it does not."""

from ..workloads import Generated, Workload
from .applications import model
from .bench import Bench
from .findings import Findings
from .switches import Switch, clear_effects
from .wording import span

TITLE = "Multicast"
_SWITCH = Switch("sync_unit.multicast", off=False, on=[True])
_PHASE_CYCLES = (200, 20_000, 2_000_000)
_IDEA = (
    "The sync unit normally releases a barrier with one packet for each waiter. With"
    " `sync_unit.multicast` it sends one for each column of the mesh, and the network interfaces"
    " pass it on. That saves a fixed time in each round."
)


def run(bench: Bench) -> Findings:
    rounds = bench.size(full=200, quick=20)
    workloads: dict[str, Workload] = {
        f"barrier, {threads} threads, {think:,} cycles apart": Generated(
            "barrier", threads, {"rounds": rounds, "think_cycles": think}
        )
        for threads in bench.size(full=(4, 16, 64), quick=(64,))
        for think in _PHASE_CYCLES
    }
    if not bench.quick:
        workloads["streamcluster"] = model(bench, "streamcluster", 64)
        workloads["bodytrack"] = bench.trace("bodytrack-64.trace.zst")
    rows = list(_SWITCH.rows(bench, workloads))

    def gain(think: int) -> str:
        return span(
            r["Speedup"] for r in rows if r["Workload"].endswith(f" {think:,} cycles apart")
        )

    short, *_, long = _PHASE_CYCLES
    conclusion = (
        f"Releasing a barrier by multicast gives a speedup of {gain(short)} when the barriers are"
        f" {short} cycles apart, and of {gain(long)} when they are {long:,} apart."
    )
    if programs := [row for row in rows if not row["Workload"].startswith("barrier")]:
        conclusion += f" {clear_effects('Of the programs, it', programs)}"
    table = _SWITCH.table(bench, "multicast", "multicast release", rows)
    return Findings(TITLE, conclusion, [bench.part("Gain by workload", _IDEA, table)])
