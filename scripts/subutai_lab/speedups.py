"""Speedups over a baseline, paired by seed, with 95% intervals."""

import json
import math
import statistics
from collections.abc import Sequence
from functools import cache

from . import run_warnings
from .files import JsonObject
from .jobs import Settings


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


def over_seeds(rows: Sequence[JsonObject], varied: Sequence[str]) -> list[list[JsonObject]]:
    """The rows in groups that differ only in their seed."""
    keys = [key for key in varied if key != "seed"]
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
    rows: Sequence[JsonObject], varied: Sequence[str], baseline: Settings
) -> list[float | None]:
    """For each row, its partner's time over its own."""
    pairs = zip(_partners(rows, varied, baseline), rows, strict=True)
    times = [(partner.get("total_ns"), row["total_ns"]) for partner, row in pairs]
    return [base / own if base and own else None for base, own in times]


def with_speedups(
    rows: Sequence[JsonObject], varied: Sequence[str], baseline: Settings
) -> list[JsonObject]:
    """Gives each row its speedup, and with that its partner's warnings."""
    paired = []
    partners, speedups = _partners(rows, varied, baseline), paired_speedups(rows, varied, baseline)
    for row, partner, speedup in zip(rows, partners, speedups, strict=True):
        texts = run_warnings.in_row(row)
        if speedup:
            texts += [f"baseline: {t}" for t in run_warnings.in_row(partner) if t not in texts]
        paired.append(row | {"speedup": speedup, run_warnings.COLUMN: run_warnings.as_cell(texts)})
    return paired


def summarize(rows: Sequence[JsonObject], varied: Sequence[str]) -> list[JsonObject]:
    """The geometric mean of each point's speedups, and Student's interval on their logarithms."""
    summaries = []
    for group in over_seeds(rows, varied):
        logs = [math.log(row["speedup"]) for row in group if row["speedup"]]
        summary = {key: group[0][key] for key in varied if key != "seed"}
        summary |= {"speedup": None, "speedup_low": None, "speedup_high": None, "pairs": len(logs)}
        if logs:
            mean = statistics.fmean(logs)
            summary["speedup"] = round(math.exp(mean), 9)
        if len(logs) > 1:
            margin = student_95(len(logs) - 1) * statistics.stdev(logs) / math.sqrt(len(logs))
            summary["speedup_low"] = round(math.exp(mean - margin), 9)
            summary["speedup_high"] = round(math.exp(mean + margin), 9)
        texts = (text for row in group for text in run_warnings.in_row(row))
        summaries.append(summary | {run_warnings.COLUMN: run_warnings.as_cell(texts)})
    return summaries
