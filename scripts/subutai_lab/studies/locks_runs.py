"""Runs of the lock microbenchmarks, each reduced to the figures that the lock study compares."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Self, TypeVar

from ..files import JsonObject
from ..jobs import Settings
from ..workloads import Generated
from .bench import Bench

K = TypeVar("K", bound=Hashable)

SOFTWARE = (
    *("futex", "spin", "ticket", "clh", "mcs", "mcs-tp"),
    *("flat-combining", "cc-synch", "dsm-synch", "rcl"),
)
#: The ends of the paper's range of delays, in cycles.
SATURATED, IDLE = 100, 2_000_000
#: Cycles of polling that outlast most waits of a thread that has its core to itself.
LONG_SPIN = 1_000_000
_POLLING = {"sync.backend": "subutai", "driver.spin_cycles": LONG_SPIN}
#: Other ways to drive the sync unit. Mapped registers need no system call.
UNIT_VARIANTS: dict[str, Settings] = {
    "subutai, polling": _POLLING,
    "subutai, polling, mapped": _POLLING | {"os.backend_costs.subutai.system_call_cycles": 0},
}


@dataclass(frozen=True)
class Run:
    """An operation is a thread's round. At the default clock a nanosecond is a cycle."""

    latency: float
    """Cycles of an operation, waiting included: all of a thread's time but its computing."""
    period: float
    """Cycles between two operations of the whole chip, the inverse of throughput."""
    share: float
    """The part of the threads' time that the operations take."""
    misses: float
    """L1 misses of all cores, per operation."""
    servers: list[JsonObject]

    @classmethod
    def of(cls, results: JsonObject, rounds: int) -> Self:
        threads = results["applications"][0]["threads"]
        first_switch = results["config"]["os"]["costs"]["switch_cycles"]
        alive = fmean(thread["total_ns"] for thread in threads) - first_switch
        inside = alive - fmean(thread["compute_ns"] for thread in threads)
        operations = rounds * len(threads)
        return cls(
            latency=inside / rounds,
            period=results["total_ns"] / operations,
            share=inside / alive,
            misses=results["caches"]["l1d"]["misses"] / operations,
            servers=(results.get("rcl") or {}).get("servers", []),
        )


def point(backend: str, settings: Settings | None = None, **workload: int) -> Settings:
    parameters = {f"workload.{name}": value for name, value in workload.items()}
    return {"sync.backend": backend, **parameters, **(settings or {})}


class LockBench:
    """Every lock gets the same clients: one on each core but the last, which is RCL's server."""

    def __init__(self, bench: Bench, chip: Settings | None = None) -> None:
        self._bench = bench
        self._chip = chip or {}
        self.size = bench.size
        self.side = bench.size(full=8, quick=3)
        self.cores = self.side**2
        self.centre = self.side // 2 * (self.side + 1)
        self.clients = self.cores - 1
        self.rounds = bench.size(full=60, quick=20)

    def measure(
        self, points: Mapping[K, Settings], generator: str = "critical-section"
    ) -> dict[K, Run]:
        shared: dict[str, Any] = {"mesh.width": self.side, "mesh.height": self.side, **self._chip}
        shared |= {"workload.threads": self.clients, "workload.rounds": self.rounds}
        whole = [shared | dict(one) for one in points.values()]
        sweep = self._bench.sweep(workloads=[Generated(generator)], points=whole)
        return {
            key: Run.of(sweep.raw_results(row), whole[row]["workload.rounds"])
            for row, key in enumerate(points)
        }
