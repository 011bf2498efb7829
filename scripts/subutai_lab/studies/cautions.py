"""The `warnings` of a study's runs, as cautions that say which runs they concern."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..plan import Plan, describe
from ..report.document import Caution
from ..run_warnings import kind_of, warnings_of
from ..sweep_folder import Sweep
from .wording import listed


@dataclass(frozen=True)
class RunWarning:
    text: str
    workload: str
    #: Each as KEY=VALUE, or as the option that names a configuration file.
    settings: tuple[str, ...]


def warnings_in(plan: Plan, sweep: Sweep) -> Iterator[RunWarning]:
    for row, point in enumerate(plan.expand()):
        varied = dict(point.coordinates)
        copies = Counter(varied.pop("workload", plan.command).split("+"))
        workload = " + ".join(name if n == 1 else f"{n} {name}" for name, n in copies.items())
        settings = tuple(describe({key: value}) for key, value in varied.items())
        settings += tuple(f"--config {Path(file).name}" for file in plan.config)
        for text in warnings_of(sweep.raw_results(row)):
            yield RunWarning(text, workload, settings)


def cautions(warnings: Sequence[RunWarning]) -> list[Caution]:
    """Warnings that differ only in their figures share one caution."""
    kinds: dict[str, list[RunWarning]] = {}
    for warning in warnings:
        kinds.setdefault(kind_of(warning.text), []).append(warning)
    return [_caution(alike) for alike in kinds.values()]


def _caution(alike: Sequence[RunWarning]) -> Caution:
    first = alike[0]
    workloads = listed(dict.fromkeys(one.workload for one in alike))
    shared = [f"`{s}`" for s in first.settings if all(s in one.settings for one in alike)]
    runs = f"{workloads} with {listed(shared)}" if shared else workloads
    if len(alike) == 1:
        return Caution(f'The run of {runs} warns: "{first.text}".')
    return Caution(f'Runs of {runs} give {len(alike)} warnings like this one: "{first.text}".')
