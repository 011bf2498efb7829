"""The sync unit beside the best software locks, on the benchmarks of Lozi et al. (2016)."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from ..jobs import Settings
from ..report import units
from ..report.curves import Curves
from ..report.document import Row, Table
from . import locks_advice, locks_claims, locks_programs, locks_verdicts
from .bench import Bench, pivot
from .findings import Findings
from .locks_crowding import Crowding
from .locks_runs import IDLE, LONG_SPIN, SATURATED, SOFTWARE, UNIT_VARIANTS, LockBench, point

TITLE = "Locks"
_LOCKS = (
    "Waiters for `spin` and `ticket` spin on one shared word. Those for `clh` and `mcs` queue up,"
    " and each spins on its own cache line; `mcs-tp` also skips a waiter that has lost its core."
    " With the combining locks (`flat-combining`, `cc-synch` and `dsm-synch`), one waiter runs the"
    " others' critical sections for them. With `rcl`, Remote Core Locking, a server core does. Only"
    " those four keep the guarded data in one cache; the sync unit does not."
)
_VARIANTS = (
    f'"polling" sets `driver.spin_cycles={LONG_SPIN}`, so that the unit\'s waiters hardly ever'
    ' sleep. "mapped" also puts its registers in user space, which saves a system call. "centre"'
    " moves RCL's server from a corner to the middle of the mesh. The benchmark is that of Lozi et"
    " al. (2016), who run 10,000 sections a thread. With fewer, the threads that an unfair lock"
    " (`futex`, `spin`) favours end early, which lowers its mean."
)
_CROWDING = (
    "A queue lock hands the lock to the next waiter, and `cc-synch` and `dsm-synch` hand over the"
    " combiner's role. If that thread has lost its core, all others wait until it runs again."
    " `mcs-tp` skips such a waiter. If the holder itself loses its core, `mcs-tp`'s waiters yield"
    " theirs only after `locks.mcs_tp.longest_section_us`. That has the paper's value, which may"
    ' be longer than a whole round of our time slots, so the "impatient" row sets it to a tenth of'
    " a slot. The last column sets `locks.yield_while_spinning`."
)
_CLAIMS = (
    "Claims 1 to 11 are from Lozi et al., *Fast and Portable Locking for Multicore Architectures*"
    " (2016), and 12 is from Lozi's report *Improving the Performance of Java Applications on"
    " Multicore Architectures*. They measured machines with several sockets, so we test orderings"
    " and ratios, and nothing was fitted. A section has 5 shared lines and a delay of 100 cycles"
    " unless a test says otherwise; claims 7 and 10 have 1 line.",
    "Our chip differs from theirs. By default a core has no store buffer or prefetcher, and RCL's"
    " server is in a corner (claims 1 and 7). The words that a caller passes to a section have a"
    " cache line of their own, where the paper puts them in the request (claim 9). A lone write"
    " takes one cycle, which makes the first test of claim 6 easy. Each client has its own mailbox,"
    " so claim 12 cannot be tested. We lack their applications, so benchmarks stand in for them in"
    " claims 7, 8 and 11.",
)

_STORE_BUFFER = {"core.store_buffer_entries": 16}
_OTHER_CORES: dict[str, Settings] = {
    "Store buffer": _STORE_BUFFER,
    "Store buffer and prefetcher": _STORE_BUFFER | {"cache.l1d.prefetch_lines": 2},
}


def run(bench: Bench) -> Findings:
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
    latency = bench.part(
        "Latency against contention",
        _LOCKS,
        _VARIANTS,
        replace(curves.chart("locks-latency", caption), height=3.8),
        Table("locks-latency", caption, wide, dict.fromkeys(wide[0], units.count), folded=True),
        *([] if bench.quick else [_null_calls(locks)]),
    )
    on_programs, tables = locks_programs.measure(bench)
    programs = bench.part("Whole programs", *tables)
    crowding = Crowding.measure(locks)
    crowded = bench.part("More threads than cores", _CROWDING, crowding.table())
    advice = bench.part(
        "Which lock to choose", *locks_advice.blocks(runs, crowding), reuses=[latency, crowded]
    )
    checks = locks_claims.check_all(locks, runs, crowding)
    claims = bench.part(
        "The claims of the RCL papers",
        *_CLAIMS,
        *locks_verdicts.tables(checks),
        *([] if bench.quick else [_on_other_cores(bench, delays)]),
        reuses=[latency, crowded],
    )
    conclusion = (
        f"{on_programs} {locks_advice.collapses(crowding)} {locks_verdicts.summary(checks)}"
    )
    return Findings(TITLE, conclusion, [latency, programs, crowded, advice, claims])


def _choices(bench: LockBench) -> dict[str, Settings]:
    """By default RCL's server is in a corner."""
    central = point("rcl", {"rcl.server_cores": [bench.centre]})
    variants = UNIT_VARIANTS | {"rcl, centre": central}
    plain = {lock: point(lock) for lock in (*SOFTWARE, "subutai")}
    return plain | bench.size(full=variants, quick={})


def _on_other_cores(bench: Bench, delays: Sequence[int]) -> Table:
    rows: dict[str, Row] = {}
    for core, settings in _OTHER_CORES.items():
        for check in locks_claims.check_the_lead_of_rcl(LockBench(bench, settings), delays):
            row = rows.setdefault(check.test, {"Claim": check.claim, "Test": check.test})
            row[core] = f"{'yes' if check.passed else 'no'}: {check.measured}"
    caption = (
        "Whether the tests of claims 1, 7 and 9 pass on a core that buffers 16 stores, and on one"
        " that also prefetches 2 lines. The verdicts above are those of the default core."
    )
    return Table("locks-other-cores", caption, list(rows.values()), folded=True)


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
        "Cycles for an empty section under `rcl`, by the server's place and the number of clients,"
        " which fill the cores from the opposite corner."
    )
    return Table("locks-null-call", caption, wide, dict.fromkeys(wide[0], units.count))
