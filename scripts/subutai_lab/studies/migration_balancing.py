"""Moving a waiting thread to an idle core: always, or only when the wait costs more."""

from ..workloads import Generated, Workload
from .applications import note_on
from .bench import Bench
from .findings import Part
from .switches import Switch, clear_effects
from .wording import span

_SWITCH = Switch(
    "os.balancing",
    off="never",
    on=["always", "cost_aware"],
    counters={"Moves": "scheduler.migrations", "L1 misses": "caches.l1d.misses"},
)
_SHORTER = {
    "x264": {"frames": 64},
    "bodytrack": {"frames": 1, "particles": 250},
    "streamcluster": {"candidates": 8, "centres": 1},
}
_SHORTEST = {
    "x264": {"frames": 8, "rows": 8},
    "bodytrack": {"frames": 1, "particles": 16},
    "streamcluster": {"candidates": 1, "centres": 1},
}
_IDEA = (
    "With `os.balancing=always`, a thread that waits for its core moves to an idle one. With"
    " `cost_aware` it moves only if the wait would cost more than the move. The mix is x264,"
    " bodytrack and streamcluster. The models' working sets are invented."
)


def run(bench: Bench) -> tuple[str, Part]:
    """A conclusion, and the part that backs it."""
    side = bench.size(full=4, quick=2)
    cores = side**2
    models = bench.size(full=_SHORTER, quick=_SHORTEST)
    x264 = Generated("x264", 3 * cores, models["x264"])
    workloads: dict[str, Workload] = {
        f"x264, {x264.threads} threads": x264,
        f"the mix, {cores} threads each": [
            Generated(program, cores, parameters) for program, parameters in models.items()
        ],
    }
    if not bench.quick:
        workloads["x264, access_bytes=4096"] = x264.changed({"access_bytes": 4096})
        # The case that cost_aware is for: waits shorter than a working set takes to follow.
        short_phases = {"rounds": 40, "think_cycles": 2000, "access_bytes": 1024}
        workloads["barrier, 24 threads"] = Generated("barrier", 24, short_phases)
    rows = list(_SWITCH.rows(bench, workloads, {"mesh.width": side, "mesh.height": side}))
    subject = f"balancing on {cores} cores with the default caches, against never moving"
    always, aware = rows[::2], rows[1::2]
    ratios = [one["Speedup"] / other["Speedup"] for one, other in zip(aware, always, strict=True)]
    conclusion = (
        f"{clear_effects('Moving waiting threads to idle cores', always)} Weighing the cost of each"
        f" move first gives {span(ratios)} times that speed."
    )
    table = _SWITCH.table(bench, "migration-balancing", subject, rows)
    return conclusion, bench.part("Balancing", _IDEA, note_on(models), table)
