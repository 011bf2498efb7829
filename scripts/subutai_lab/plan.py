"""The points of a sweep."""

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .errors import InputError, unknown
from .files import JsonObject, StrPath, excerpt
from .jobs import Case, Settings, as_text, plain
from .workloads import Samples, Workload, as_tuple, labels_of

MAX_POINTS = 1_000_000
REPEATS = ("sample", "seed")
"""The columns that tell the repetitions of one point apart."""


@dataclass(frozen=True)
class Point:
    coordinates: JsonObject
    """The point's own cells of the table: its workload, sample, varied settings and seed."""
    case: Case


def describe(coordinates: Settings) -> str:
    return " ".join(f"{key}={as_text(value)}" for key, value in coordinates.items())


def _axis(key: str, values: Iterable[Any]) -> list[JsonObject]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"vary: {key}: expected a list of values, found {excerpt(values)}")
    if not (axis := [{key: plain(value)} for value in values]):
        raise InputError(f"vary: {key}: the list of values is empty")
    return axis


def _samples(label: str, workload: Workload | Samples) -> list[tuple[JsonObject, Workload]]:
    """What to run for the workload, each with its cells of the table."""
    if not isinstance(workload, Samples):
        return [({"workload": label}, workload)]
    return [
        ({"workload": label, "sample": number}, member)
        for number, member in enumerate(workload.members, 1)
    ]


@dataclass(frozen=True)
class Plan:
    """What to sweep. `sweep()` describes the fields."""

    command: str = "run"
    workloads: Sequence[Workload | Samples] = ()
    vary: Mapping[str, Iterable[Any]] = field(default_factory=dict)
    points: Sequence[Settings] = ()
    settings: Settings = field(default_factory=dict)
    config: Sequence[StrPath] = ()
    seeds: int | None = None
    baseline: Settings = field(default_factory=dict)
    metrics: Sequence[str] = ()

    def expand(self) -> list[Point]:
        """Every workload with every listed point, grid point and seed; the last varies fastest."""
        workloads = dict(zip(labels_of(self.workloads), self.workloads, strict=True))
        if len(workloads) < len(self.workloads):
            raise InputError("a workload is named twice")
        samples = [one for label, each in workloads.items() for one in _samples(label, each)]
        points = []
        grid = itertools.product(*self._axes(len(samples)))
        for (cells, workload), parts in itertools.product(samples or [({}, ())], grid):
            varied = {key: value for part in parts for key, value in part.items()}
            fixed = {key: value for key, value in self.settings.items() if key not in varied}
            case = Case(self.command, as_tuple(workload), tuple(self.config), fixed | varied)
            points.append(Point(cells | varied, case))
        self._check_baseline(points)
        return points

    def _axes(self, workloads: int) -> list[list[JsonObject]]:
        axes = [[plain(point) for point in self.points]] if self.points else []
        axes += [_axis(key, values) for key, values in self.vary.items()]
        size = max(workloads, 1) * (self.seeds or 1)
        for axis in axes:
            size *= len(axis)
            name, uses = Counter(describe(dict(sorted(p.items()))) for p in axis).most_common(1)[0]
            if uses > 1:
                raise InputError(f"the point {name or '{}'} is listed twice")
        if size > MAX_POINTS:
            raise InputError(f"the sweep has {size:,} points; the most is {MAX_POINTS:,}")
        if self.seeds is not None:
            if self.seeds < 1:
                raise InputError(f"seeds: found {self.seeds}, expected 1 or more")
            first = self.settings.get("seed", 1)
            if not isinstance(first, int):
                raise InputError(f"seed: found {excerpt(first)}, expected a whole number")
            axes.append(_axis("seed", range(first, first + self.seeds)))
        keys = Counter(key for axis in axes for key in {key for part in axis for key in part})
        if twice := sorted(key for key, uses in keys.items() if uses > 1):
            raise InputError(f"{twice[0]} is varied twice")
        return axes

    def _check_baseline(self, points: Sequence[Point]) -> None:
        if not self.baseline:
            return
        if self.command != "run":
            raise InputError(f"a baseline compares total_ns, which {self.command} does not have")
        sizes = {len(one.members) if isinstance(one, Samples) else 1 for one in self.workloads}
        if "workload" in self.baseline and len(sizes) > 1:
            raise InputError(
                "baseline: runs are paired by sample, so every workload needs as many samples"
            )
        varied = varied_keys(points)
        for key, value in plain(self.baseline).items():
            if key in REPEATS:
                raise InputError(
                    f"baseline: runs are paired by {key}, so it cannot be the baseline"
                )
            if key not in varied:
                raise InputError(f"baseline: {unknown('varied key', key, varied)}")
            values = [point.coordinates.get(key) for point in points]
            if value not in values:
                raise InputError(
                    f"baseline: no point has {key}={as_text(value)}; "
                    f"the values are {', '.join(dict.fromkeys(map(as_text, values)))}"
                )


def varied_keys(points: Sequence[Point]) -> list[str]:
    return list(dict.fromkeys(key for point in points for key in point.coordinates))
