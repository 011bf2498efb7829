"""What the studies of single switches share: workloads, each run with the switch off and on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, geometric_mean
from typing import Any

from ..jobs import Settings
from ..report import units
from ..report.document import Format, Row, Table
from ..workloads import Generated, Workload, as_tuple
from .bench import Bench
from .wording import counted, effects

# Any change reorders a contended run. Seeds tell a gain from that luck.
_JITTER = 0.02
_FIRST = "applications.0.total_ns"


def ratio(value: float) -> str:
    """With a third decimal, since most of these gains are small."""
    return f"{value:.3f}"


def clear_effects(subject: str, rows: Sequence[Row]) -> str:
    """Of rows with one for each workload. A speedup whose interval includes 1 is no effect."""
    unsure = [r["Workload"] for r in rows if r["Low"] is not None and r["Low"] <= 1 <= r["High"]]
    return effects(subject, {row["Workload"]: row["Speedup"] for row in rows}, unsure)


def alone_and_crowded(bench: Bench, benchmark: str) -> dict[str, Workload]:
    """A benchmark by itself, and beside threads that compute and never sleep."""
    rounds = bench.size(full=200, quick=20)
    alone = Generated(benchmark, 64, {"rounds": rounds, "think_cycles": 20_000})
    busy = Generated("barrier", 8, {"rounds": 1, "think_cycles": rounds * 250_000})
    return {benchmark: alone, f"{benchmark} + {busy.threads} busy threads": [alone, busy]}


@dataclass(frozen=True)
class Switch:
    key: str
    off: Any
    on: Sequence[Any]
    #: By heading, the places in the results that count what the switch did.
    counters: Mapping[str, str] = field(default_factory=dict)

    def rows(
        self, bench: Bench, workloads: Mapping[str, Workload], settings: Settings | None = None
    ) -> Iterator[Row]:
        """One for each workload and each value of `on`."""
        for name, workload in workloads.items():
            sweep = bench.sweep(
                workloads=[workload],
                vary={self.key: [self.off, *self.on]},
                baseline={self.key: self.off},
                settings={"core.compute_jitter": _JITTER, **(settings or {})},
                seeds=_seeds(bench),
                metrics=[_FIRST, *self.counters.values()],
            )
            before = geometric_mean(run[_FIRST] for run in sweep.rows if run[self.key] == self.off)
            for summary in sweep.speedup_rows[1:]:
                runs = [run for run in sweep.rows if run[self.key] == summary[self.key]]
                row: Row = {"Workload": name}
                if len(self.on) > 1:
                    row[self.key.rpartition(".")[2]] = summary[self.key]
                row["Speedup"] = summary["speedup"]
                row["Low"], row["High"] = summary["speedup_low"], summary["speedup_high"]
                first = before / geometric_mean(run[_FIRST] for run in runs)
                row["First program"] = first if len(as_tuple(workload)) > 1 else None
                for heading, path in self.counters.items():
                    row[heading] = fmean(run[path] for run in runs)
                yield row

    def table(self, bench: Bench, name: str, subject: str, rows: Sequence[Row]) -> Table:
        filled = [column for column in rows[0] if any(row[column] is not None for row in rows)]
        caption = (
            f"Speedup of the whole run from {subject}: the geometric mean over"
            f" {counted(_seeds(bench), 'seed')}, with computing times varied by {_JITTER:.0%}. Low"
            " and High bound its 95% interval."
        )
        if "First program" in filled:
            caption += (
                ' "First program" is the speedup of the first of several that share the chip.'
            )
        formats: dict[str, Format] = dict.fromkeys(self.counters, units.count)
        formats |= dict.fromkeys(("Speedup", "Low", "High", "First program"), ratio)
        return Table(name, caption, [{key: row[key] for key in filled} for row in rows], formats)


def _seeds(bench: Bench) -> int:
    return bench.size(full=5, quick=1)
