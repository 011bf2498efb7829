"""Three implementations of ordered read-write locks, and barriers, on two iterative programs."""

from collections.abc import Mapping
from math import isqrt

from ..files import JsonObject
from ..jobs import Settings
from ..report import units
from ..report.document import Format, Row, Table
from ..workloads import Generated
from . import orwl_claims
from .bench import Bench
from .findings import Findings
from .wording import span

TITLE = "Ordered read-write locks"
_LOCKS: dict[str, Settings] = {
    "queue": {"sync.backend": "futex", "orwl.implementation": "queue"},
    "ring": {"sync.backend": "futex", "orwl.implementation": "ring"},
    "unit": {"sync.backend": "subutai", "orwl.implementation": "unit"},
}
_LOCKS["unit, no polling"] = {**_LOCKS["unit"], "driver.spin_cycles": 0}
_BARRIERS: dict[str, Settings] = {
    "futex barrier": {"sync.backend": "futex", "workload.barriers": 1},
    "unit barrier": {"sync.backend": "subutai", "workload.barriers": 1},
}
_FORMATS: dict[str, Format] = {
    "Run, us": units.count,
    "Speedup": units.speedup,
    "Library, us": units.count,
    "Library share": units.percent,
    "Utilization": units.percent,
    "Useful": units.percent,
    "Release, ns": units.count,
}


_METHOD = (
    "With an ordered read-write lock, the order in which threads may read and write a piece of data"
    " is fixed in advance, so a thread waits only for those whose data it needs. `queue` keeps that"
    " order in a linked list under a mutex, `ring` in a fixed array, and `unit` in a sync unit. The"
    " first two sleep as soon as they must wait. The unit's waiters poll first, unless the row says"
    ' "no polling". All figures are single runs, and nothing was fitted.',
    '"Library" is the time that threads ran inside synchronization calls, polling included, and its'
    ' share is of all the time that they ran. "Utilization" is the time that they ran, over cores'
    ' times run time, and "Useful" leaves the library out of it. "Release" is the mean time of that'
    " call. Speedup is over `queue`.",
)
_STENCIL = (
    "Each thread updates one block of a grid from its neighbours' borders. With ordered locks it"
    " makes up to five acquisitions and releases a round. With barriers it makes one call, but"
    " waits for every thread."
)


def run(bench: Bench) -> Findings:
    method = bench.part("Method", *_METHOD)
    stencil = _stencil(bench)
    on_stencil = bench.part("Stencil", _STENCIL, stencil)
    by_order, by_threads = _matrix_product(bench)
    on_matrices = bench.part("Matrix product", by_order, by_threads)
    source = bench.part(
        "The source's findings",
        orwl_claims.table(stencil, by_order, by_threads, _matrix_cores(bench)),
        reuses=[on_stencil, on_matrices],
    )

    def over(faster: str, slower: str, *tables: Table) -> str:
        return span(r for t in tables for r in orwl_claims.ratios(t, "Run, us", slower, faster))

    every = (stencil, by_order, by_threads)
    conclusion = (
        f"Ordered read-write locks in the sync unit run at {over('unit', 'ring', *every)} times the"
        " speed of the software ring. The unit's waiters poll and the ring's do not; without"
        f" polling, the unit runs at {over('unit, no polling', 'ring', *every)} times the ring's"
        f" speed. On a stencil, ordered locks in the unit run at"
        f" {over('unit', 'unit barrier', stencil)} times the speed of a barrier in the unit."
    )
    return Findings(TITLE, conclusion, [method, on_stencil, on_matrices, source])


def _stencil(bench: Bench) -> Table:
    cores, rounds = bench.size(full=(64, 50), quick=(16, 10))
    cases = bench.size(
        full=((200, 10), (10_000, 10), (500_000, 50)), quick=((200, 10), (500_000, 50))
    )
    rows = []
    for work, jitter in cases:
        parameters = {"rounds": rounds, "work_cycles": work, "jitter_percent": jitter}
        compared = _compare(
            bench, Generated("stencil", cores, parameters), cores, _LOCKS | _BARRIERS
        )
        rows += [{"Work": f"{work:,} ± {jitter}%"} | row for row in compared]
    caption = f"A stencil of {rounds} rounds on {cores} cores, by the cycles of work in a round."
    return Table("orwl-stencil", caption, rows, _FORMATS)


def _matrix_cores(bench: Bench) -> int:
    return bench.size(full=16, quick=4)


def _matrix_product(bench: Bench) -> tuple[Table, Table]:
    cores = _matrix_cores(bench)

    def rows(order: int, threads: int) -> list[Row]:
        workload = Generated("matrix-product", threads, {"order": order})
        compared = _compare(bench, workload, cores, _LOCKS)
        return [{"Order": order, "Threads": threads} | row for row in compared]

    orders = bench.size(full=(16, 64, 256), quick=(16, 32))
    by_order = [row for order in orders for row in rows(order, cores)]
    caption = f"A matrix product on {cores} cores"
    fixed = bench.size(full=128, quick=32)
    by_threads = [row for threads in (cores // 2, cores, 2 * cores) for row in rows(fixed, threads)]
    return (
        Table("orwl-matrix", f"{caption}, by the order of the matrices.", by_order, _FORMATS),
        Table("orwl-threads", f"{caption}, by thread count.", by_threads, _FORMATS),
    )


def _compare(
    bench: Bench, workload: Generated, cores: int, variants: Mapping[str, Settings]
) -> list[Row]:
    sweep = bench.sweep(
        workloads=[workload],
        points=list(variants.values()),
        # A location that fell back to the ring would pass for one in a unit.
        settings={"mesh.width": isqrt(cores), "mesh.height": isqrt(cores)}
        | {"sync.allow_fallback": False},
    )
    baseline_ns = sweep.rows[0]["total_ns"]
    return [
        {"Synchronization": name} | _figures(sweep.raw_results(row), cores, baseline_ns)
        for row, name in enumerate(variants)
    ]


def _figures(results: JsonObject, cores: int, baseline_ns: int) -> Row:
    threads, total_ns = results["applications"][0]["threads"], results["total_ns"]
    library = sum(thread["sync_on_core_ns"] for thread in threads)
    useful = sum(thread["compute_ns"] + thread["memory_ns"] for thread in threads)
    release = results["operations"]["release"]
    return {
        "Run, us": total_ns / 1000,
        "Speedup": baseline_ns / total_ns,
        "Library, us": library / 1000,
        "Library share": library / (library + useful),
        "Utilization": (library + useful) / (cores * total_ns),
        "Useful": useful / (cores * total_ns),
        "Release, ns": release["mean_ns"] if release["count"] else None,
    }
