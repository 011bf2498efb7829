"""Speedups over a baseline, paired by sample and seed, with 95% intervals."""

import json
import math
import statistics
from collections.abc import Sequence
from functools import cache

from . import run_warnings
from .files import JsonObject
from .jobs import Settings
from .plan import REPEATS

SPEEDUPS = {"speedup": "total_ns", "region_speedup": "region_ns"}
"""Each column of speedups, and the time that it compares."""
MEAN_LABEL = "geometric mean"
"""Stands in for a workload's name."""


def _student_mass(angle: float, freedom: int) -> float:
    """P(|T| < sqrt(freedom) * tan(angle)), by the finite series for whole degrees of freedom."""
    odd = freedom % 2
    term, total = math.cos(angle) if odd else 1.0, 0.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    total *= math.sin(angle)
    return (angle + total) * 2 / math.pi if odd else total


@cache
def student_95(freedom: int) -> float:
    """The half-width of a 95% interval, in standard errors."""
    low, high = 0.0, math.pi / 2
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if _student_mass(middle, freedom) < 0.95 else (low, middle)
    return math.sqrt(freedom) * math.tan(low)


def _place(row: Settings, keys: Sequence[str]) -> str:
    return json.dumps([row[key] for key in keys])


def _matches(row: JsonObject, baseline: Settings) -> bool:
    return all(row[key] == value for key, value in baseline.items())


def differing_in(
    free: Sequence[str], rows: Sequence[JsonObject], varied: Sequence[str]
) -> list[list[JsonObject]]:
    """The rows in groups that differ only in the `free` keys."""
    keys = [key for key in varied if key not in free]
    groups: dict[str, list[JsonObject]] = {}
    for row in rows:
        groups.setdefault(_place(row, keys), []).append(row)
    return list(groups.values())


def _partners(
    rows: Sequence[JsonObject], varied: Sequence[str], baseline: Settings
) -> list[JsonObject]:
    """For each row, the baseline's with the same other settings and seed, or an empty one."""
    others = [key for key in varied if key not in baseline]
    by_place = {_place(row, others): row for row in rows if _matches(row, baseline)}
    return [by_place.get(_place(row, others), {}) for row in rows]


def paired_speedups(
    rows: Sequence[JsonObject], varied: Sequence[str], baseline: Settings, time: str = "total_ns"
) -> list[float | None]:
    """For each row, its partner's time over its own.

    Programs that ended with different statuses did different work, so they have no speedup.
    """

    def speedup(partner: JsonObject, row: JsonObject) -> float | None:
        base, own = partner.get(time), row[time]
        ended_alike = (partner.get("exit_status") or 0) == (row.get("exit_status") or 0)
        return base / own if base and own and ended_alike else None

    return list(map(speedup, _partners(rows, varied, baseline), rows))


def with_speedups(
    rows: Sequence[JsonObject], varied: Sequence[str], baseline: Settings
) -> list[JsonObject]:
    """Gives each row its speedups, and with those its partner's warnings."""
    paired = [dict(row) for row in rows]
    for column, time in SPEEDUPS.items():
        if time in rows[0]:
            speedups = paired_speedups(rows, varied, baseline, time)
            for row, speedup in zip(paired, speedups, strict=True):
                row[column] = speedup
    for row, partner in zip(paired, _partners(rows, varied, baseline), strict=True):
        texts = run_warnings.in_row(row)
        if row["speedup"]:
            texts += [f"baseline: {t}" for t in run_warnings.in_row(partner) if t not in texts]
        row[run_warnings.COLUMN] = run_warnings.as_cell(texts)
    return paired


def _independent_logs(group: Sequence[JsonObject], column: str) -> list[float]:
    """One value for each sample, or without samples for each seed.

    The seeds of one sample share its accidents, so they count as one, by their mean.
    """
    by_sample: dict[int | None, list[float]] = {}
    for row in group:
        if row[column]:
            by_sample.setdefault(row.get("sample"), []).append(math.log(row[column]))
    return by_sample.get(None) or [statistics.fmean(logs) for logs in by_sample.values()]


def _estimate(group: Sequence[JsonObject], column: str) -> JsonObject:
    """The geometric mean, and Student's interval on the logarithms."""
    logs = _independent_logs(group, column)
    estimate: JsonObject = dict.fromkeys([column, f"{column}_low", f"{column}_high"])
    if logs:
        mean = statistics.fmean(logs)
        estimate[column] = round(math.exp(mean), 9)
    if len(logs) > 1:
        margin = student_95(len(logs) - 1) * statistics.stdev(logs) / math.sqrt(len(logs))
        estimate[f"{column}_low"] = round(math.exp(mean - margin), 9)
        estimate[f"{column}_high"] = round(math.exp(mean + margin), 9)
    return estimate


def summarize(rows: Sequence[JsonObject], varied: Sequence[str]) -> list[JsonObject]:
    """The speedups of each point, over all its samples and seeds."""
    summaries = []
    for group in differing_in(REPEATS, rows, varied):
        summary = {key: group[0][key] for key in varied if key not in REPEATS}
        summary |= _estimate(group, "speedup")
        summary["pairs"] = sum(bool(row["speedup"]) for row in group)
        texts = (text for row in group for text in run_warnings.in_row(row))
        summary[run_warnings.COLUMN] = run_warnings.as_cell(texts)
        if "region_speedup" in group[0]:
            summary |= _estimate(group, "region_speedup")
        if "sample" in varied:
            summary["samples"] = len({row["sample"] for row in group if row["speedup"]})
        summaries.append(summary)
    return summaries


def over_workloads(
    summaries: Sequence[JsonObject], varied: Sequence[str], baseline: Settings
) -> list[JsonObject]:
    """For each point, the geometric mean of its workloads' speedups, with the least and the most.

    A point where some workload has no speedup has no mean: it would be one of another suite.
    """
    keys = [key for key in varied if key not in (*REPEATS, "workload")]
    if "workload" in baseline or len({row.get("workload") for row in summaries}) < 2:
        return []
    means = []
    for group in differing_in((), summaries, keys):
        mean = {key: group[0][key] for key in keys}
        for column in (column for column in SPEEDUPS if column in group[0]):
            values = [row[column] for row in group]
            whole = all(values)
            mean[column] = round(statistics.geometric_mean(values), 9) if whole else None
            mean[f"{column}_least"] = min(values) if whole else None
            mean[f"{column}_most"] = max(values) if whole else None
        texts = (text for row in group for text in run_warnings.in_row(row))
        means.append(mean | {run_warnings.COLUMN: run_warnings.as_cell(texts)})
    return means
