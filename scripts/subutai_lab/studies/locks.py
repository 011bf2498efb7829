"""The sync unit beside the best software locks, on the benchmarks of Lozi et al. (2016)."""

from dataclasses import replace
from itertools import product

from ..jobs import Settings
from ..report import units
from ..report.curves import Curves
from ..report.document import Block, Row, Table
from . import locks_claims, locks_programs, locks_verdicts
from .bench import Bench, pivot
from .locks_crowding import Crowding
from .locks_runs import IDLE, SATURATED, SOFTWARE, UNIT_VARIANTS, LockBench, point

TITLE = "Locks"


def run(bench: Bench) -> list[Block]:
    locks = LockBench(bench)
    delays = bench.size(
        full=(SATURATED, 1_000, 3_000, 10_000, 30_000, 100_000, IDLE), quick=(SATURATED, IDLE)
    )
    choices = _choices(locks)
    runs = locks.measure(
        {
            (lock, lines, delay): {
                **choices[lock],
                "workload.shared_lines": lines,
                "workload.delay_cycles": delay,
            }
            for lines, lock, delay in product((1, 5), choices, delays)
        }
    )
    rows: list[Row] = [
        {"Shared lines": lines, "Lock": lock, "Delay": delay, "Cycles": one.latency}
        for (lock, lines, delay), one in runs.items()
    ]
    caption = (
        "Cycles for one critical section, waiting included, by the delay between a thread's"
        f" sections. {locks.clients} threads run {locks.rounds} sections each."
    )
    drawn = [row | {"Delay": row["Delay"] / 1000} for row in rows]
    curves = Curves(drawn, "Delay", "Cycles", ["Lock"], ["Shared lines"], "Delay, 1,000 cycles")
    wide = pivot(rows, ["Shared lines", "Lock"], "Delay", "Cycles")
    crowding = Crowding.measure(locks)
    return [
        replace(curves.chart("locks-latency", caption), height=3.8),
        Table("locks-latency", caption, wide, dict.fromkeys(wide[0], units.count)),
        *locks_programs.blocks(bench),
        *([] if bench.quick else [_null_calls(locks)]),
        crowding.table(),
        *locks_verdicts.tables(locks_claims.check_all(locks, runs, crowding)),
    ]


def _choices(bench: LockBench) -> dict[str, Settings]:
    """By default RCL's server is in a corner."""
    central = point("rcl", {"rcl.server_cores": [bench.centre]})
    variants = UNIT_VARIANTS | {"rcl, centre": central}
    plain = {lock: point(lock) for lock in (*SOFTWARE, "subutai")}
    return plain | bench.size(full=variants, quick={})


def _null_calls(bench: LockBench) -> Table:
    servers = {"corner": bench.cores - 1, "centre": bench.centre}
    points = {
        (place, clients): point("rcl", {"rcl.server_cores": [core]}, threads=clients)
        for (place, core), clients in product(servers.items(), (1, 7, bench.clients))
    }
    rows: list[Row] = [
        {"Server": place, "Clients": clients, "Cycles": one.latency}
        for (place, clients), one in bench.measure(points, "null-call").items()
    ]
    wide = pivot(rows, ["Server"], "Clients", "Cycles")
    caption = (
        "Cycles for an empty section under rcl, by the server's place and the number of clients,"
        " which fill the cores from the opposite corner."
    )
    return Table("locks-null-call", caption, wide, dict.fromkeys(wide[0], units.count))
