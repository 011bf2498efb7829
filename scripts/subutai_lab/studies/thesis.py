"""The thesis's two threads beside ours, and its gain split between its kernel and its unit."""

import math
from dataclasses import dataclass

from ..files import JsonObject
from ..jobs import Settings
from ..report import units
from ..report.document import Row, Table
from .applications import PUBLISHED
from .bench import NO_UNIT, Bench
from .findings import Findings
from .wording import span

TITLE = "The thesis, thread by thread"


@dataclass(frozen=True)
class _Published:
    """A worker's seconds: in software and with the unit, and of those its computing."""

    worker: tuple[float, float]
    worker_computes: float


#: Tables 6.8 to 6.10, by program and threads.
_TABLES = {
    ("bodytrack", 16): _Published((17.6, 17.0), 14.0),
    ("bodytrack", 32): _Published((20.6, 18.6), 14.0),
    ("bodytrack", 64): _Published((39.5, 29.9), 16.8),
    ("streamcluster", 16): _Published((24.6, 19.9), 9.2),
    ("streamcluster", 32): _Published((32.2, 23.8), 5.4),
    ("streamcluster", 64): _Published((147.7, 97.3), 30.0),
}
_WORKER = 7
_POINTS: list[Settings] = [
    {"sync.backend": "futex"},
    {"sync.backend": "subutai"},
    NO_UNIT,
    {"sync.backend": "subutai", "os.kernel": "futex"},
]
_THREADS = (
    "The thesis gives the times of thread 0 and of worker 7, and its speedups are those of thread"
    " 0. Both threads live for nearly the whole run, so their times should be alike, and with the"
    " unit they are. In its software runs, thread 0 goes on long after the worker has ended, which"
    " it does not explain. The worker's speedup is therefore the one to compare."
)
_OURS = (
    "Ours are replays of [the suite](suite.md), whose traces come from executing the programs,"
    " under the thesis profile. That profile was fitted to [the time of single calls](calls.md),"
    " and never to these figures. Bodytrack has one frame here. The thesis's workers compute far"
    " longer than ours, so the same cost of a call weighs less there."
)
_SPLIT = (
    "The thesis runs the futex on Linux, and the unit on a kernel without system calls. `os.kernel`"
    " runs either back end on either kernel. The kernel's share is that of the logarithm of the"
    " whole gain, if the kernel is changed first."
)


def run(bench: Bench) -> Findings:
    threads, shares = [], []
    for case in bench.size(full=list(_TABLES), quick=list(_TABLES)[:1]):
        sweep = bench.sweep(
            workloads=[bench.emitted(*case)], points=_POINTS, config=bench.profile("thesis")
        )
        threads.append(_beside_the_tables(case, sweep.raw_results(0), sweep.raw_results(1)))
        shares.append(_split(case, *(row["total_ns"] for row in sweep.rows)))

    def over(rows: list[Row], column: str) -> str:
        return span(row[column] for row in rows)

    conclusion = (
        f"The thesis's speedups of {over(threads, 'Thread 0, published')} are those of its main"
        f" thread, and its workers gain {over(threads, 'Worker, published')}. Ours gain"
        f" {over(threads, 'Worker, ours')} under its profile of costs. Its fast kernel alone, with"
        f" no unit, gains {over(shares, 'Kernel alone')}. On that kernel, the unit adds"
        f" {over(shares, 'Unit, on the fast kernel')}."
    )
    by_thread = Table(
        "thesis-threads",
        "Speedup of the unit over software for each thread, and the seconds that a worker takes in"
        " software, with the unit, and for computing.",
        threads,
        dict.fromkeys(list(threads[0])[2:6], units.speedup),
    )
    by_cause = Table(
        "thesis-split",
        "Speedups under the thesis profile.",
        shares,
        dict.fromkeys(list(shares[0])[2:6], units.speedup) | {"Kernel's share": units.percent},
    )
    parts = [
        bench.part("Each thread", _THREADS, _OURS, by_thread),
        bench.part("The kernel and the unit", _SPLIT, by_cause),
    ]
    return Findings(TITLE, conclusion, parts)


def _beside_the_tables(case: tuple[str, int], software: JsonObject, unit: JsonObject) -> Row:
    def thread(results: JsonObject, number: int) -> JsonObject:
        threads: list[JsonObject] = results["applications"][0]["threads"]
        return next(one for one in threads if one["id"] == number)

    def seconds(*values: float) -> str:
        return " / ".join(f"{value:.3g}" for value in values)

    published = _TABLES[case]
    slow, quick = thread(software, _WORKER), thread(unit, _WORKER)
    ours = slow["total_ns"], quick["total_ns"], quick["compute_ns"]
    return {
        "Program": case[0],
        "Threads": case[1],
        "Thread 0, published": PUBLISHED[case[0]][case[1]],
        "Thread 0, ours": thread(software, 0)["total_ns"] / thread(unit, 0)["total_ns"],
        "Worker, published": published.worker[0] / published.worker[1],
        "Worker, ours": ours[0] / ours[1],
        "Seconds, published": seconds(*published.worker, published.worker_computes),
        "Seconds, ours": seconds(*(ns / 1e9 for ns in ours)),
    }


def _split(case: tuple[str, int], neither: int, both: int, kernel: int, unit: int) -> Row:
    return {
        "Program": case[0],
        "Threads": case[1],
        "Both": neither / both,
        "Kernel alone": neither / kernel,
        "Unit, on the fast kernel": kernel / both,
        "Unit, on Linux": neither / unit,
        "Kernel's share": math.log(neither / kernel) / math.log(neither / both),
    }
