"""Claims of the RCL papers, each as tests on our runs. Nothing was fitted to them.

Claim 12 has no test: it is about clients that share one request slot, which the model lacks.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product
from statistics import median

from ..report.units import count, percent
from .locks_crowding import COLLAPSE, FRAGILE, ROBUST, THREADS_PER_CORE, Crowding
from .locks_runs import IDLE, SATURATED, SOFTWARE, LockBench, Run, point
from .locks_verdicts import Check

#: By back end, shared lines and delay.
Latencies = Mapping[tuple[str, int, int], Run]


def check_all(bench: LockBench, runs: Latencies, crowding: Crowding) -> list[Check]:
    checks = [*_saturated(runs), *_misses(runs), *_idle(runs), *_thresholds(runs)]
    checks += [*_futex(bench, runs), *_crowded(crowding)]
    for experiment in (_probe, _own_core, _own_data, _nested, _servers):
        checks += experiment(bench)
    return sorted(checks, key=lambda check: check.claim)


def check_the_lead_of_rcl(bench: LockBench, delays: Sequence[int]) -> list[Check]:
    """Claims 1, 7 and 9, which depend on how quickly a server gets through its mailboxes."""
    sections = [(5, SATURATED), *((1, delay) for delay in delays)]
    runs = bench.measure(
        {
            (lock, lines, delay): point(lock, shared_lines=lines, delay_cycles=delay)
            for lock, (lines, delay) in product(SOFTWARE, sections)
        }
    )
    checks = (*_saturated(runs), *_thresholds(runs), *_own_data(bench))
    return [check for check in checks if check.claim in (1, 7, 9)]


def _listed(values: Mapping[str, float] | Mapping[int, float]) -> str:
    return ", ".join(f"{name}: {_figure(value)}" for name, value in values.items())


def _figure(value: float) -> str:
    return count(value) if value >= 100 else f"{value:.3g}"


def _latencies(runs: Latencies, lines: int, delay: int) -> dict[str, float]:
    """The software locks, fastest first."""
    times = {lock: runs[lock, lines, delay].latency for lock in SOFTWARE}
    return dict(sorted(times.items(), key=lambda item: item[1]))


def _delays(runs: Latencies) -> list[int]:
    return sorted({delay for _, _, delay in runs})


def _saturated(runs: Latencies) -> Iterator[Check]:
    time = _latencies(runs, 5, SATURATED)
    for fast, slow in pairwise(("rcl", "cc-synch", "flat-combining", "mcs", "mcs-tp", "spin")):
        measured = f"{count(time[fast])} against {count(time[slow])}"
        yield Check(1, f"{fast} beats {slow}", measured, time[fast] < time[slow])
    for lock, like in (("dsm-synch", "cc-synch"), ("clh", "mcs")):
        ratio = time[lock] / time[like]
        yield Check(2, f"{lock} is within 13% of {like}", f"{ratio:.2f}x", abs(ratio - 1) <= 0.13)
    ratio = time["ticket"] / time["mcs"]
    yield Check(2, "ticket takes over 13% longer than mcs", f"{ratio:.2f}x", ratio > 1.13)


def _futex(bench: LockBench, runs: Latencies) -> Iterator[Check]:
    """The futex is unfair. In a short run its favoured threads end early and lower its mean."""
    rounds = 10 * bench.rounds
    futex, mcs = bench.measure(
        {lock: point(lock, shared_lines=5, rounds=rounds) for lock in ("futex", "mcs")}
    ).values()
    measured = (
        f"{futex.latency / mcs.latency:.2f}x the time of a section,"
        f" {futex.period / mcs.period:.2f}x that of the run"
    )
    test = f"futex beats mcs at delay 100, over {rounds} sections a thread"
    yield Check(3, test, measured, futex.latency < mcs.latency and futex.period < mcs.period)
    ratio = {d: runs["futex", 5, d].latency / runs["mcs", 5, d].latency for d in _delays(runs)}
    worst = max(_delays(runs)[1:], key=ratio.__getitem__)
    measured = f"{ratio[worst]:.2f}x at {worst:,}"
    yield Check(3, "futex loses to mcs at a longer delay", measured, ratio[worst] > 1)


def _misses(runs: Latencies) -> Iterator[Check]:
    added = {
        lock: runs[lock, 5, SATURATED].misses - runs[lock, 1, SATURATED].misses for lock in SOFTWARE
    }
    rcl = added.pop("rcl")
    yield Check(4, "4 more lines add under 1 miss to rcl", f"{rcl:+.2f}", rcl < 1)
    growing = [lock for lock, misses in added.items() if misses >= 1]
    yield Check(
        4, "They add more to most others", ", ".join(growing), len(growing) > len(added) / 2
    )
    busy, idle = (runs["rcl", 5, delay].misses for delay in (SATURATED, IDLE))
    measured = f"{busy:.1f} and {idle:.1f}"
    yield Check(4, "rcl's misses differ by under 1 between delays", measured, abs(busy - idle) < 1)


def _idle(runs: Latencies) -> Iterator[Check]:
    time = _latencies(runs, 5, IDLE)
    best, second, *_, next_worst, worst = time
    slowest = _listed({lock: time[lock] for lock in (worst, next_worst)})
    yield Check(5, "flat-combining is slowest", slowest, worst == "flat-combining")
    fastest = _listed({lock: time[lock] for lock in (best, second, "rcl")})
    yield Check(5, "rcl is fastest with 5 lines", fastest, best == "rcl")


def _probe(bench: LockBench) -> Iterator[Check]:
    half, full = bench.cores // 2, bench.cores
    total = bench.size(full=32_000, quick=1800)
    for name in bench.size(full=["store", "atomic"], quick=["atomic"]):
        points = {n: point("futex", threads=n, rounds=total // n) for n in (1, half, full)}
        time = {n: run.latency for n, run in bench.measure(points, f"contended-{name}").items()}
        measured = f"{count(time[full])} against {time[1]:.1f}"
        yield Check(
            6, f"A contended {name} costs 100 lone ones", measured, time[full] > 100 * time[1]
        )
        growth = time[full] / time[half]
        test = "Twice the threads cost 1.5 to 2.5 times as much"
        yield Check(6, test, f"{growth:.2f}x", 1.5 <= growth <= 2.5)


def _thresholds(runs: Latencies) -> Iterator[Check]:
    """As in the paper's profiler, the share is that of futex with one line."""
    share = {delay: runs["futex", 1, delay].share for delay in _delays(runs)}
    periods = [
        [runs[lock, 1, delay].period for lock in SOFTWARE] for delay in share if share[delay] < 0.15
    ]
    spread = max(max(of_delay) / min(of_delay) for of_delay in periods) - 1
    test = "Under 15% in sections, run times differ by under 15%"
    yield Check(7, test, f"up to {percent(spread)}", spread < 0.15)
    winners = {d: next(iter(_latencies(runs, 1, d))) for d in share if share[d] > 0.6}
    measured = ", ".join(f"{lock} at {share[delay]:.0%}" for delay, lock in winners.items())
    yield Check(7, "Over 60%, rcl is fastest", measured, set(winners.values()) == {"rcl"})


def _own_core(bench: LockBench) -> Iterator[Check]:
    """On equally many cores, so RCL has one client fewer."""
    sizes = bench.size(full=(2, 3, 4, 6, 8, 10, 16), quick=(8,))
    runs = bench.measure(
        {
            (lock, n): point(lock, threads=n - (lock == "rcl"), shared_lines=5, delay_cycles=1000)
            for lock, n in product(("rcl", "mcs"), sizes)
        }
    )
    first = next((n for n in sizes if runs["rcl", n].period < runs["mcs", n].period), None)
    test = "rcl repays its core against mcs by 10 cores, at delay 1,000"
    yield Check(7, test, f"from {first}" if first else "never", first is not None and first <= 10)


def _crowded(crowding: Crowding) -> Iterator[Check]:
    for lock in FRAGILE + ROBUST:
        collapses, slowdown = lock in FRAGILE, crowding.crowded[lock]
        bound = f"{'over' if collapses else 'at most'} {COLLAPSE} times"
        test = f"{lock} slows down {bound} with {THREADS_PER_CORE} threads a core"
        yield Check(8, test, f"{_figure(slowdown)}x", (slowdown > COLLAPSE) == collapses)
    softened = {lock: crowding.yielding[lock] for lock in FRAGILE}
    helps = all(softened[lock] < crowding.crowded[lock] for lock in FRAGILE)
    yield Check(8, "Yielding softens a collapse", _listed(softened), helps)


def _own_data(bench: LockBench) -> Iterator[Check]:
    rivals = ("rcl", "cc-synch", "mcs")
    runs = bench.measure({lock: point(lock, shared_lines=5, context_words=8) for lock in rivals})
    time = {lock: run.latency for lock, run in runs.items()}
    yield Check(
        9, "rcl leads with 8 context words", _listed(time), time["rcl"] == min(time.values())
    )
    # The paper does not say which of its two sizes of section it used here, so both are tested.
    sizes = bench.size(full=(2, 4, 6, 8), quick=(6,))
    for shared in (1, 5):
        private = bench.measure(
            {
                (lock, n): point(lock, shared_lines=shared, private_lines=n)
                for lock, n in product(("rcl", "mcs"), sizes)
            }
        )
        ratio = {n: private["rcl", n].latency / private["mcs", n].latency for n in sizes}
        first = next((n for n in sizes if ratio[n] >= 1), None)
        test = f"rcl falls to mcs at 4 to 8 private lines, with {shared} shared"
        yield Check(9, test, f"rcl over mcs by lines, {_listed(ratio)}", first in (4, 6, 8))


def _nested(bench: LockBench) -> Iterator[Check]:
    """As in the paper, the innermost section updates one variable."""
    shape = {"threads": bench.clients - 1, "shared_lines": 1}
    second, last = bench.cores - 2, bench.cores - 1
    apart = {"rcl.server_cores": [second, last], "rcl.servers": {"lock0": last, "lock1": second}}
    rivals = bench.size(full=[lock for lock in SOFTWARE if lock != "rcl"], quick=["mcs"])
    points = {
        (lock, depth): point(lock, None, locks=depth, **shape)
        for lock, depth in product(("rcl", *rivals), (1, 2))
    }
    runs = bench.measure(points | {("apart", 2): point("rcl", apart, locks=2, **shape)})
    time = {key: run.latency for key, run in runs.items()}
    added = time["rcl", 2] - time["rcl", 1]
    usual = median(time[lock, 2] - time[lock, 1] for lock in rivals)
    test = "A nested lock on one server adds no more than it does to the median other lock"
    yield Check(10, test, f"{count(added)} against {count(usual)}", added <= usual)
    faster = [lock for lock in rivals if time[lock, 2] < time["apart", 2]]
    measured = f"{time['apart', 2] / time['rcl', 1]:.2f}x; loses to {len(faster)} of {len(rivals)}"
    test = "On another server it loses to most locks"
    yield Check(10, test, measured, len(faster) > len(rivals) / 2)


def _servers(bench: LockBench) -> Iterator[Check]:
    """Independent locks stand for Berkeley DB's eleven. Each server takes a client's core."""
    many = bench.size(full=11, quick=3)
    points = {
        servers: point(
            "rcl",
            {
                "rcl.server_cores": list(range(bench.cores - servers, bench.cores)),
                "os.costs.create_cycles": 0,
            },
            threads=bench.cores - servers,
            mutexes=many,
            think_cycles=10_000,
        )
        for servers in (1, 2, many)
    }
    runs = bench.measure(points, "lock")
    gain = runs[1].period / runs[2].period
    yield Check(11, f"With {many} locks a second server gains", f"{gain:.2f}x", gain > 1)
    one, two = (max(s["false_serialization_rate"] for s in runs[n].servers) for n in (1, 2))
    yield Check(11, "False serialization falls", f"{percent(one)} to {percent(two)}", two < one)
    gain = runs[2].period / runs[many].period
    yield Check(11, f"{many} servers are slower than two", f"{gain:.2f}x", gain < 1)
