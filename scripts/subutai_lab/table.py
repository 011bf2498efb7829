"""From the outcomes of a sweep's points to its table."""

import json
from collections.abc import Sequence
from pathlib import Path

from . import run_warnings
from .errors import InputError, LabError
from .files import JsonObject
from .jobs import plain
from .metrics import RUN_METRICS, TRAFFIC_METRICS, metric, region_ns, standard_metrics
from .plan import REPEATS, Plan, Point, describe, varied_keys
from .program_results import PROGRAM_COLUMNS, Ending, failures, program_cells
from .speedups import differing_in, summarize, with_speedups
from .sweep_folder import Sweep

_INPUTS = ("workload", *REPEATS)
"""The keys that change what a program is given."""


class Table:
    """Takes outcomes in any order, and keeps only the cells, so that a long sweep stays small."""

    def __init__(self, plan: Plan, points: Sequence[Point]) -> None:
        self._plan = plan
        self._points = points
        self._varied = varied_keys(points)
        self._cells: list[JsonObject] = [{} for _ in points]
        self._paths = {"run": RUN_METRICS, "traffic": TRAFFIC_METRICS}.get(plan.command, {})
        self._found: set[str] = set()
        self._missing: dict[str, InputError] = {}
        self._run_warnings: dict[str, dict[int, str]] = {}
        """By kind, then by row."""
        self._endings: dict[int, Ending] = {}
        """Of the rows that have a program."""
        self._has_region = False
        self._notes: set[str] = set()
        self.unchecked_files: Sequence[Path] = ()
        self.failures: dict[int, LabError] = {}

    def add_results(self, index: int, content: bytes, file: str, doubts: Sequence[str]) -> None:
        """`doubts` are warnings about the run that the simulator could not give."""
        results = json.loads(content)
        self._paths = standard_metrics(self._plan.command, results)
        cells: JsonObject = {"results_file": file}
        self._cells[index] = cells
        self._notes.update(results.get("notes", ()))
        if self._plan.command == "run":
            cells["region_ns"] = region_ns(results)
            self._has_region |= results.get("region") is not None
            if figures := program_cells(results):
                cells |= figures
                self._endings[index] = Ending.of(results)
        self._warn(index, *failures(results).values(), *doubts, *run_warnings.warnings_of(results))
        for column, path in self._columns().items():
            try:
                cells[column] = cells[column] if column in cells else metric(results, path)
                self._found.add(column)
            except InputError as error:
                self._missing[column] = error
        # Points of a list need not all name the same keys.
        for key in self._varied:
            if key not in self._points[index].coordinates:
                cells[key] = self._unvaried(key, index, results)

    def add_failure(self, index: int, error: LabError) -> None:
        self.failures[index] = error
        self._cells[index] = {"error": " ".join(str(error).split())}

    def check_metrics(self) -> None:
        """Raises for a metric that no run has, such as one of an object in no trace."""
        for path in self._plan.metrics:
            if path in self._missing and path not in self._found:
                raise self._missing[path]

    def finish(self, folder: Path, simulator: str) -> Sweep:
        baseline = plain(self._plan.baseline)
        self._compare_endings()
        metrics = list(self._columns())
        # These come last, so that the released columns keep their places.
        added = [name for name in self._added_columns() if name not in metrics]
        columns = [*self._varied, *metrics, *(["speedup"] if baseline else []), "error"]
        columns += ["results_file", run_warnings.COLUMN, *added]
        rows = [
            {name: cells.get(name) for name in columns} | point.coordinates
            for point, cells in zip(self._points, self._cells, strict=True)
        ]
        if baseline:
            rows = with_speedups(rows, self._varied, baseline)
        return Sweep(
            folder=folder,
            command=self._plan.command,
            simulator=simulator,
            varied=self._varied,
            metrics=metrics + added,
            baseline=baseline,
            warnings=self._warnings(rows),
            rows=rows,
            speedup_rows=summarize(rows, self._varied) if baseline else [],
            notes=sorted(self._notes),
        )

    def _columns(self) -> dict[str, str]:
        return self._paths | {path: path for path in self._plan.metrics if path not in self._paths}

    def _added_columns(self) -> list[str]:
        return [
            *(["region_ns"] if self._has_region else []),
            *(PROGRAM_COLUMNS if self._endings else []),
        ]

    def _warn(self, index: int, *texts: str) -> None:
        for text in texts:
            self._run_warnings.setdefault(run_warnings.kind_of(text), {}).setdefault(index, text)
        cells = self._cells[index]
        cells[run_warnings.COLUMN] = run_warnings.as_cell([*run_warnings.in_row(cells), *texts])

    def _compare_endings(self) -> None:
        """Runs that differ only in their chip and back end should write the same bytes."""
        firsts: dict[str, int] = {}
        for index, ending in sorted(self._endings.items()):
            coordinates = self._points[index].coordinates
            work = {k: v for k, v in coordinates.items() if k.split(".")[0] in _INPUTS}
            first = firsts.setdefault(describe(dict(sorted(work.items()))), index)
            if difference := ending.difference(self._endings[first]):
                self._warn(index, f"{difference} than in the first run with the same input")

    def _unvaried(self, key: str, index: int, results: JsonObject) -> object:
        try:
            return metric(results["config"], key)
        except InputError:
            return plain(self._points[index].case.settings.get(key))

    def _warnings(self, rows: Sequence[JsonObject]) -> list[str]:
        errors = {index: str(error).splitlines()[0] for index, error in self.failures.items()}
        counted = [(errors, "points failed; the error column says why")] if errors else []
        # Sorted, since runs end in any order.
        kinds = sorted(self._run_warnings.items(), key=lambda item: (min(item[1]), item[0]))
        counted += [(messages, "runs have this warning") for _, messages in kinds]
        warnings = [self._count_and_first(messages, what) for messages, what in counted]
        if self.unchecked_files:
            warnings.append(
                f"{len(self.unchecked_files)} stored run(s) have no checksum, so an edit would not "
                f"show; delete them to simulate them again. The first is {self.unchecked_files[0]}"
            )
        return warnings + [text for key in REPEATS for text in self._idle_repeats(key, rows)]

    def _idle_repeats(self, key: str, rows: Sequence[JsonObject]) -> list[str]:
        """A warning if the runs that differ in their seed, or their sample, have equal figures."""
        good = [row for row in rows if row["error"] is None]
        groups = [group for group in differing_in([key], good, self._varied) if len(group) > 1]
        same = sum(
            all(row[column] == group[0][column] for row in group for column in self._paths)
            for group in groups
        )
        if not same:
            return []
        where = "" if same == len(groups) else f" at {same} of {len(groups)} points"
        hint = "; set core.compute_jitter, to 0.02 for example"
        if self._endings:
            hint = "; for a program set memory.jitter_cycles, to 4 for example"
        return [
            f"the {key}s changed nothing{where}, so their spread says nothing about noise"
            + (hint if key == "seed" and self._plan.command == "run" else "")
        ]

    def _count_and_first(self, messages: dict[int, str], what: str) -> str:
        first = min(messages)
        return (
            f"{len(messages)} of {len(self._points)} {what}. "
            f"The first is {describe(self._points[first].coordinates)}: {messages[first]}"
        )
