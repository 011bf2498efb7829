"""What each lock loses when threads outnumber cores."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from ..jobs import Settings
from ..report import units
from ..report.document import Row, Table
from .locks_runs import LockBench, point

#: As in the paper, which runs 384 threads on 48 cores.
THREADS_PER_CORE = 8
#: The paper finds that the first group collapses, and that the second does not.
FRAGILE = ("mcs", "cc-synch", "dsm-synch")
ROBUST = ("mcs-tp", "flat-combining", "rcl", "futex")
#: MCS-TP whose waiters yield once the holder has been away for a tenth of a time slot.
_IMPATIENT = "mcs-tp, impatient"
#: The slowdown that counts as a collapse.
COLLAPSE = 3
_DELAY_CYCLES = 1000


@dataclass(frozen=True)
class Crowding:
    """By lock, the throughput with one thread a core over that with more."""

    cores: int
    doubled: Mapping[str, float]
    crowded: Mapping[str, float]
    yielding: Mapping[str, float]

    @classmethod
    def measure(cls, bench: LockBench) -> Self:
        """Threads must outlive several time slots, so a few cores stand for the chip."""
        cores, rounds, slot_us = bench.size(full=(7, 1500, 1000), quick=(3, 100, 50))

        def crowd(lock: str, per_core: int, *, yields: bool) -> Settings:
            threads = cores * per_core
            settings = {
                "os.thread_cores": {str(thread): thread % cores for thread in range(threads)},
                "os.timeslot_us": slot_us,
                "locks.yield_while_spinning": yields,
                # The paper's rule is three sections a core. The default counts idle cores too.
                "locks.combining_budget": 3 * cores,
            }
            if lock == _IMPATIENT:
                lock, settings["locks.mcs_tp.longest_section_us"] = "mcs-tp", slot_us // 10
            shape = {"rounds": rounds, "delay_cycles": _DELAY_CYCLES, "shared_lines": 5}
            return point(lock, settings, threads=threads, **shape)

        def periods(locks: tuple[str, ...], per_core: int, *, yields: bool) -> dict[str, float]:
            runs = bench.measure({lock: crowd(lock, per_core, yields=yields) for lock in locks})
            return {lock: run.period for lock, run in runs.items()}

        every = (*FRAGILE, *ROBUST, _IMPATIENT)
        alone = periods(every, 1, yields=False)
        loads = (
            periods(every, 2, yields=False),
            periods(every, THREADS_PER_CORE, yields=False),
            periods((*FRAGILE, "mcs-tp"), THREADS_PER_CORE, yields=True),
        )
        return cls(cores, *({lock: load[lock] / alone[lock] for lock in load} for load in loads))

    def table(self) -> Table:
        rows: list[Row] = [
            {
                "Lock": lock,
                "2 threads a core": self.doubled[lock],
                f"{THREADS_PER_CORE} threads a core": self.crowded[lock],
                f"{THREADS_PER_CORE}, and spinners yield": self.yielding.get(lock),
            }
            for lock in self.crowded
        ]
        caption = (
            f"How many times lower the throughput is than with one thread a core, on {self.cores}"
            f" cores. Sections share 5 lines and are {_DELAY_CYCLES:,} cycles apart. The time"
            " slots of all cores start together."
        )
        return Table("locks-crowding", caption, rows, dict.fromkeys(rows[0], units.speedup))
