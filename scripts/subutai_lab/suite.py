"""A suite of golden cases, and the file of stored figures beside it. See docs/guide/sweeps.md."""

import json
from dataclasses import dataclass, fields
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeGuard

from .errors import InputError
from .files import JsonObject, check_format, excerpt, read_json, write_whole
from .jobs import Case, as_text
from .plan import Plan, describe
from .user_json import Fields, expect

FORMAT = "subutai-suite 1"
FIGURES_FORMAT = "subutai-golden 1"
SHARED_KEYS = ("config", "settings", "metrics")
CASE_KEYS = ("name", "command", "workload", "vary", "points", *SHARED_KEYS)

Figures = dict[str, JsonObject]
"""By case, then by metric."""


def _is_number(value: Any) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _exact(number: float) -> Fraction:
    """The decimal as it was written, so that 1.1 is within 0.1 of 1.0."""
    return Fraction(str(number))


@dataclass(frozen=True)
class Rule:
    """What a metric must satisfy. With nothing set, it must equal the stored figure."""

    tolerance: float | None = None
    tolerance_percent: float | None = None
    min: float | None = None
    max: float | None = None

    @property
    def needs_figure(self) -> bool:
        has_tolerance = self.tolerance is not None or self.tolerance_percent is not None
        return has_tolerance or (self.min is None and self.max is None)

    def broken_bound(self, value: Any) -> str | None:
        if self.min is not None and not (_is_number(value) and value >= self.min):
            return f"now {as_text(value)}, but must be at least {self.min}"
        if self.max is not None and not (_is_number(value) and value <= self.max):
            return f"now {as_text(value)}, but must be at most {self.max}"
        return None

    def difference(self, stored: Any, value: Any) -> str | None:
        text = f"stored {as_text(stored)}, now {as_text(value)}"
        if not (_is_number(stored) and _is_number(value)):
            return None if stored == value else text
        relative = abs(_exact(stored)) * _exact(self.tolerance_percent or 0) / 100
        allowed = max(_exact(self.tolerance or 0), relative)
        change = _exact(value) - _exact(stored)
        if abs(change) <= allowed:
            return None
        text += f" ({float(100 * change / abs(_exact(stored))):+.3g}%)" if stored else ""
        return f"{text}; the tolerance is {float(allowed):g}" if allowed else text


@dataclass(frozen=True)
class GoldenCase:
    name: str
    case: Case
    rules: dict[str, Rule]
    """By metric. If there are none, the standard metrics of a sweep must be equal."""


def _rule(content: Any, place: str) -> Rule:
    given = Fields(content, [field.name for field in fields(Rule)], place, Path()).content
    for key, value in given.items():
        if not _is_number(value):
            raise InputError(f"{place}: {key}: found {excerpt(value)}, expected a number")
        if key.startswith("tolerance") and value < 0:
            raise InputError(f"{place}: {key}: found {value}, expected 0 or more")
    rule = Rule(**given)
    if rule.min is not None and rule.max is not None and rule.min > rule.max:
        raise InputError(f"{place}: min {rule.min} is above max {rule.max}")
    return rule


def _rules(owner: Fields) -> dict[str, Rule]:
    metrics = owner.content.get("metrics")
    if isinstance(metrics, dict):
        place = f"{owner.place}: metrics"
        return {path: _rule(rule, f"{place}: {path}") for path, rule in metrics.items()}
    return dict.fromkeys(owner.items("metrics", str), Rule())


def _expand(entry: Fields, suite: Fields) -> list[GoldenCase]:
    name = entry.required("name", str)
    applications = entry.applications("workload")
    plan = Plan(
        command=expect(entry.content.get("command", "run"), str, f"{entry.place}: command"),
        workloads=[applications] if applications else [],
        vary=entry.get("vary", dict) or {},
        points=entry.items("points", dict),
        settings=(suite.get("settings", dict) or {}) | (entry.get("settings", dict) or {}),
        config=suite.paths("config") + entry.paths("config"),
    )
    rules = _rules(entry) or _rules(suite)
    try:
        points = plan.expand()
    except InputError as error:
        raise InputError(f"{entry.place}: {error}") from None
    cases = []
    for point in points:
        # Sorted, so that a tool which reorders the suite's keys renames no case.
        varied = {key: value for key, value in point.coordinates.items() if key != "workload"}
        label = describe(dict(sorted(varied.items())))
        cases.append(GoldenCase(f"{name} {label}" if label else name, point.case, rules))
    return cases


def read_suite(path: Path) -> list[GoldenCase]:
    content = read_json(path)
    check_format(content, FORMAT, path)
    suite = Fields(content, ("format", "cases", *SHARED_KEYS), str(path), path.parent)
    cases: dict[str, GoldenCase] = {}
    for index, entry in enumerate(suite.required("cases", list)):
        for case in _expand(
            Fields(entry, CASE_KEYS, f"{path}: cases[{index}]", path.parent), suite
        ):
            if cases.setdefault(case.name, case) is not case:
                raise InputError(f"{path}: cases[{index}]: the name '{case.name}' is taken")
    if not cases:
        raise InputError(f"{path}: cases: the list is empty, so nothing would be checked")
    return list(cases.values())


def figures_path(suite: Path) -> Path:
    return suite.with_name(suite.name.removesuffix(".json") + ".golden.json")


def read_figures(path: Path) -> Figures:
    if not path.exists():
        return {}
    content = read_json(path)
    check_format(content, FIGURES_FORMAT, path)
    cases = Fields(content, ("format", "cases"), str(path), path.parent).required("cases", dict)
    return {name: expect(one, dict, f"{path}: cases: {name}") for name, one in cases.items()}


def write_figures(path: Path, figures: Figures) -> None:
    write_whole(path, json.dumps({"format": FIGURES_FORMAT, "cases": figures}, indent=2) + "\n")
