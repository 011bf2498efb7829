"""Running a suite's cases, and judging them against their stored figures."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .errors import InputError, LabError
from .files import JsonObject
from .jobs import Job, Outcome, Resolver, attempt
from .local import local_threads
from .metrics import metric, standard_metrics
from .program_results import failures, programs
from .run_warnings import warnings_of
from .simulator import Simulator
from .suite import Figures, GoldenCase, Rule


@dataclass
class Verdict:
    name: str
    figures: JsonObject = field(default_factory=dict)
    """What an update would store."""
    differences: list[str] = field(default_factory=list)
    """What an update would cure."""
    faults: list[str] = field(default_factory=list)
    """What it would not: a failed run, a metric that the results lack, a broken bound."""
    cpu_seconds: float = 0
    warnings: list[str] = field(default_factory=list)
    """The simulator's. They fail nothing."""

    @property
    def problems(self) -> list[str]:
        return self.faults + self.differences


def _standard_paths(golden: GoldenCase, results: JsonObject) -> list[str]:
    return [
        *standard_metrics(golden.case.command, results).values(),
        *(["region_ns"] if results.get("region") else []),
        *(f"applications.{number}.instructions" for number in programs(results)),
    ]


def _names_exit_status(paths: Iterable[str], number: int, results: JsonObject) -> bool:
    spellings = (f".{number}", f"[{number}]", f".{results['applications'][number]['name']}")
    return any(f"applications{one}.exit_status" in paths for one in spellings)


def _judge(golden: GoldenCase, outcome: Outcome, stored: JsonObject | None) -> Verdict:
    verdict = Verdict(golden.name)
    if isinstance(outcome, LabError):
        verdict.faults.append(f"the run failed: {outcome}")
        return verdict
    results = json.loads(outcome)
    verdict.cpu_seconds = results.get("host", {}).get("cpu_seconds", 0)
    verdict.warnings = warnings_of(results)
    rules = golden.rules
    if not rules:
        # A later release may have more standard metrics, which must not fail a stored suite.
        rules = dict.fromkeys(stored or _standard_paths(golden, results), Rule())
    verdict.faults += [
        f"{text}; if that is meant, add the metric applications.{number}.exit_status"
        for number, text in failures(results).items()
        if not _names_exit_status(rules, number, results)
    ]
    for path, rule in rules.items():
        try:
            value = metric(results, path)
        except InputError as error:
            verdict.faults.append(f"{path}: missing from the results: {error}")
            continue
        if broken := rule.broken_bound(value):
            verdict.faults.append(f"{path}: {broken}")
        if rule.needs_figure:
            verdict.figures[path] = value
    if stored is None:
        verdict.differences += ["the case has no stored figures"] if verdict.figures else []
        return verdict
    for path, value in verdict.figures.items():
        if path not in stored:
            verdict.differences.append(f"{path}: no figure is stored")
        elif difference := rules[path].difference(stored[path], value):
            verdict.differences.append(f"{path}: {difference}")
    verdict.differences += [
        f"{path}: stored, but missing from the suite" for path in stored if path not in rules
    ]
    return verdict


def check(
    suite: Path,
    cases: Sequence[GoldenCase],
    stored: Figures,
    simulator: Simulator,
    jobs: int | None,
) -> list[Verdict]:
    """A verdict for each case of the suite, and for each that is only stored. No cache is used."""
    resolver = Resolver(simulator)

    def blame(golden: GoldenCase, error: InputError) -> InputError:
        return InputError(f"{suite}: {golden.name}: {error}")

    def resolve(golden: GoldenCase) -> Job:
        try:
            return resolver.resolve(golden.case)
        except InputError as error:
            raise blame(golden, error) from None

    def judge(golden: GoldenCase, job: Job) -> Verdict:
        outcome = attempt(job, simulator)
        if isinstance(outcome, InputError):
            raise blame(golden, outcome)
        return _judge(golden, outcome, stored.get(golden.name))

    with local_threads(simulator, jobs) as threads:
        verdicts = list(threads.map(judge, cases, list(threads.map(resolve, cases))))
    names = {golden.name for golden in cases}
    return verdicts + [
        Verdict(name, differences=["the case is stored, but missing from the suite"])
        for name in stored
        if name not in names
    ]
