"""Runs Waechtler's experiment (2012) on a chip with small caches, and reads its marks."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from ..errors import LabError
from ..files import JsonObject
from ..workloads import Generated
from .bench import Bench

SIDE = 4
LINES_PER_KIB = 16
#: Less than any miss to memory takes, and more than one takes beside a few polluters.
_FASTEST_MISS_NS, _SLOWEST_MISS_NS = 120, 240


class Trial(NamedTuple):
    """A preemption if `core` is 0, and otherwise a migration to that core."""

    kib: int
    polluters: int = 0
    sleep_us: int = 0
    core: int = 0


@dataclass(frozen=True)
class Sample:
    """Means over the rounds. A delay is the second pass less the warm one."""

    warm_ns: float
    delay_ns: float
    added_misses: float
    between_passes_ns: float


class Experiment:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self.l1_kib = bench.size(full=8, quick=2)
        self.l2_kib = 32 * self.l1_kib
        self._samples: dict[Trial, Sample] = {}

    def __getitem__(self, trial: Trial) -> Sample:
        self.measure([trial])
        return self._samples[trial]

    def measure(self, trials: Iterable[Trial]) -> None:
        """Runs those that are new in one sweep, which is faster than one by one."""
        new = [trial for trial in dict.fromkeys(trials) if trial not in self._samples]
        if not new:
            return
        sweep = self._bench.sweep(
            workloads=[self._workload(trial) for trial in new],
            settings={
                "mesh.width": SIDE,
                "mesh.height": SIDE,
                "cache.l1d.size_kib": self.l1_kib,
                "cache.l2.size_kib": self.l2_kib // SIDE**2,
                "os.timeslot_us": 1_000_000,  # No polluter may cut into a timed pass.
            },
        )
        for row, trial in enumerate(new):
            self._samples[trial] = _read(trial, sweep.raw_results(row))

    def latency_ns(self, kib: int) -> float:
        """Of one line in a warm pass on the idle chip."""
        return self[Trial(kib)].warm_ns / (kib * LINES_PER_KIB)

    @property
    def memory_latency_ns(self) -> float:
        return self.latency_ns(2 * self.l2_kib)

    @property
    def polluter_pass_us(self) -> float:
        """A lone polluter's time for its whole list: Waechtler's bound for the worst delay."""
        return 2 * self.l2_kib * LINES_PER_KIB * self.memory_latency_ns / 1000

    def formula_ns(self, kib: int) -> float:
        """Waechtler's worst delay: every line comes from memory."""
        return kib * LINES_PER_KIB * (self.memory_latency_ns - self.latency_ns(kib))

    def _workload(self, trial: Trial) -> Generated:
        rounds = self._bench.size(full=2 if trial.kib < self.l2_kib // 2 else 1, quick=1)
        parameters = {
            "rounds": rounds,
            "list_kib": trial.kib,
            "sleep_ns": 1000 * trial.sleep_us,
            "target_core": trial.core,
        }
        if trial.polluters:
            kib = 2 * self.l2_kib // trial.polluters
            passes_ns = 3 * trial.kib * LINES_PER_KIB * _SLOWEST_MISS_NS
            # A lone polluter on the thread's own core runs only while the thread sleeps.
            runs_beside = trial.polluters > 1 or trial.core != 0
            needed_ns = 100_000 + 2 * rounds * (runs_beside * passes_ns + 1000 * trial.sleep_us)
            parameters["polluter_kib"] = kib
            parameters["polluter_passes"] = ceil(needed_ns / _FASTEST_MISS_NS / LINES_PER_KIB / kib)
        return Generated("migration", 1 + trial.polluters, parameters)


def _read(trial: Trial, results: JsonObject) -> Sample:
    measured, *polluters = results["applications"][0]["threads"]
    if any(polluter["total_ns"] < measured["total_ns"] for polluter in polluters):
        raise LabError(f"a polluter ended before the measured thread in {trial}")
    spans = {span["from"]: span for span in results["marks"]}
    warm, second = spans["warm"], spans["second"]
    return Sample(
        warm_ns=warm["mean_ns"],
        delay_ns=second["mean_ns"] - warm["mean_ns"],
        added_misses=second["mean_misses"] - warm["mean_misses"],
        between_passes_ns=spans["warm_end"]["mean_ns"],
    )
