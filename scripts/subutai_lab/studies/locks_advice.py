"""Which lock is fastest in each situation, and which of them collapse on shared cores."""

from collections.abc import Callable
from itertools import product

from ..report import units
from ..report.document import Block, Row, Table
from .locks_claims import Latencies
from .locks_crowding import COLLAPSE, THREADS_PER_CORE, Crowding
from .locks_runs import IDLE, SATURATED, SOFTWARE
from .wording import listed

#: What a lock may use, and how to tell by its name.
_MEANS: dict[str, Callable[[str], bool]] = {
    "anything": lambda lock: True,
    "software, no spare core": lambda lock: lock in SOFTWARE and lock != "rcl",
}


def collapses(crowding: Crowding) -> str:
    slow = [f"`{lock}` ({n:,.0f} times)" for lock, n in crowding.crowded.items() if n > COLLAPSE]
    start = f"With {THREADS_PER_CORE} threads on each core, throughput collapses"
    return f"{start} under {listed(slow)}." if slow else f"{start} under none of the locks tried."


def blocks(runs: Latencies, crowding: Crowding) -> list[Block]:
    rows: list[Row] = []
    contentions = {"saturated": SATURATED, "idle": IDLE}
    for contention, lines, means in product(contentions, (1, 5), _MEANS):
        time = {
            lock: run.latency
            for (lock, *place), run in runs.items()
            if place == [lines, contentions[contention]] and _MEANS[means](lock)
        }
        best = min(time, key=time.__getitem__)
        rows.append(
            {
                "The mutex is": contention,
                "Shared lines": lines,
                "Choosing from": means,
                "Fastest": best,
                "Over futex": time["futex"] / time[best],
                f"With {THREADS_PER_CORE} threads a core": _when_crowded(best, crowding),
            }
        )
    caption = (
        "The lock with the shortest critical section in the first table, where each thread has a"
        " core. Saturated is that table's shortest delay, and idle its longest. If threads may"
        " share cores, read the last column first."
    )
    return [
        Table("locks-advice", caption, rows, {"Over futex": units.speedup}),
        "A combining lock cannot run a section that waits for a condition variable. A combiner or a"
        " server must also fetch whatever a section uses of its caller's own data (claim 9 below)."
        " `subutai-vp advise` tries the choices on your own trace.",
    ]


def _when_crowded(choice: str, crowding: Crowding) -> str:
    slowdown = crowding.crowded.get(choice.partition(",")[0])
    if slowdown is None:
        return "not measured"
    return f"collapses, {slowdown:,.0f} times slower" if slowdown > COLLAPSE else "keeps working"
