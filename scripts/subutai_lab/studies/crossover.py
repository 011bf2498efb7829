"""Where the sync unit beats the futex under default costs, and where it loses."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from ..report import units
from ..report.curves import Curves
from ..report.document import Block, Row, Table
from .bench import Bench, pivot
from .findings import Findings
from .wording import MARGIN, counted, span

TITLE = "Crossover"
_SPIN = "driver.spin_cycles"
_ALWAYS_SPIN = 1_000_000

# All threads start at time 0: creating them one by one would thin out the contention.
_LOCK = """subutai-trace 1
thread 0-{last}
  repeat {rounds}
    compute {think}
    lock shared
    write 0x1000 8
    compute 100
    unlock shared
  end
"""
_BARRIER = """subutai-trace 1
thread 0-{last}
  barrier_init round {threads}
  repeat {rounds}
    compute {think}
    barrier_wait round
  end
"""


_MECHANISM = (
    "A request to the unit is a system call and a packet, where a free futex needs one atomic"
    " operation. The unit also grants a mutex to its oldest waiter. If that thread is asleep, the"
    " mutex is idle until it wakes, whereas the futex lets a running thread take it first."
)


def run(bench: Bench) -> Findings:
    threads = bench.size(full=(1, 2, 4, 8, 16, 32, 64), quick=(1, 4, 16))
    thinks = bench.size(full=(200, 2_000, 20_000), quick=(200,))
    lock = _speedups(bench, _LOCK, threads, thinks)
    default = bench.defaults()["driver"]["spin_cycles"]
    mutex_part = bench.part(
        "One mutex",
        _MECHANISM,
        f"A waiting thread polls for the unit's reply for `{_SPIN}`, and then sleeps. The default"
        f" is {default:,}; with 0 it always sleeps, and with {_ALWAYS_SPIN:,} it hardly ever does."
        " The futex never polls here, so that last row favours the unit: the"
        " [lock study](locks.md) sets it against software that spins too. Each thread has its own"
        f" core and makes {_rounds(bench)} rounds. A figure is the geometric mean over"
        f" {counted(_seeds(bench), 'seed')}.",
        *_show("lock", lock, "one mutex, held for 100 cycles and one write"),
    )
    barrier = _speedups(bench, _BARRIER, threads[1:], thinks[::2])
    parts = [
        mutex_part,
        bench.part(
            "One barrier",
            "The unit sends each waiter a packet. Under the futex, the last thread to arrive pays"
            " for a wake-up of each.",
            *_show("barrier", barrier, "one barrier"),
        ),
        bench.part("A real program", _bodytrack(bench)),
    ]
    return Findings(TITLE, _conclusion(lock, barrier, default), parts)


def _conclusion(lock: list[Row], barrier: list[Row], default_spin: int) -> str:
    def record(rows: list[Row], spin: int) -> str:
        speedups = [row["speedup"] for row in rows if row[_SPIN] == spin and row["Threads"] > 1]
        wins = sum(speedup >= 1 + MARGIN for speedup in speedups)
        return f"in {wins} of {len(speedups)} cases, with speedups of {span(speedups)}"

    alone = [r["speedup"] for r in lock if r[_SPIN] == default_spin and r["Threads"] == 1]
    return (
        f"On a barrier, the sync unit beats the futex {record(barrier, default_spin)}. On a mutex"
        f" that threads share, it does so {record(lock, default_spin)}. If its waiters poll and"
        f" never sleep, it wins on that mutex {record(lock, _ALWAYS_SPIN)}. For a lone thread its"
        f" speedup is {span(alone)}."
    )


def _rounds(bench: Bench) -> int:
    return bench.size(full=100, quick=50)


def _seeds(bench: Bench) -> int:
    return bench.size(full=3, quick=1)


def _speedups(
    bench: Bench, template: str, threads: tuple[int, ...], thinks: tuple[int, ...]
) -> list[Row]:
    rounds = _rounds(bench)
    with tempfile.TemporaryDirectory(prefix="subutai-") as folder:
        places = {f"{n}-threads-think-{think}": (think, n) for think in thinks for n in threads}
        for name, (think, count) in places.items():
            text = template.format(last=count - 1, threads=count, rounds=rounds, think=think)
            Path(folder, name).write_text(text, encoding="ascii")
        rows = _by_spin(bench, [Path(folder, name) for name in places])
    return [
        row | dict(zip(("Think cycles", "Threads"), places[row["workload"]], strict=True))
        for row in rows
    ]


def _by_spin(bench: Bench, traces: list[Path]) -> list[Row]:
    default = bench.defaults()["driver"]["spin_cycles"]
    software: Mapping[str, object] = {"sync.backend": "futex", _SPIN: default}
    hardware = [{"sync.backend": "subutai", _SPIN: spin} for spin in (0, default, _ALWAYS_SPIN)]
    rows = bench.sweep(
        workloads=traces,
        points=[software, *hardware],
        baseline=software,
        settings={"core.compute_jitter": 0.1},
        seeds=_seeds(bench),
    ).speedup_rows
    return [row for row in rows if row["sync.backend"] == "subutai"]


def _show(name: str, rows: list[Row], subject: str) -> list[Block]:
    caption = (
        f"Speedup of `subutai` over `futex` on {subject}, by thread count."
        " Between calls a thread computes for the think cycles, give or take 10%."
    )
    curves = Curves(
        rows, "Threads", "speedup", [_SPIN], ["Think cycles"], "", "Speedup", is_speedup=True
    )
    keys = ["Think cycles", _SPIN]
    wide = pivot(rows, keys, "Threads", "speedup")
    formats = {column: units.speedup for column in wide[0] if column not in keys}
    return [
        curves.chart(f"crossover-{name}", caption),
        Table(f"crossover-{name}", caption, wide, formats),
    ]


def _bodytrack(bench: Bench) -> Table:
    threads = bench.size(full=(16, 64), quick=(16,))
    rows = _by_spin(bench, [bench.trace(f"bodytrack-{count}.trace.zst") for count in threads])
    wide = pivot(
        [row | {"Recording": row["workload"]} for row in rows], ["Recording"], _SPIN, "speedup"
    )
    caption = (
        f"The same speedup on recordings of bodytrack with 16 or 64 threads, by `{_SPIN}`. Their"
        " computing times vary by 10% here too, so the figures differ a little from a plain run's."
    )
    return Table("crossover-bodytrack", caption, wide, dict.fromkeys(wide[0], units.speedup))
