"""Many runs, in parallel, of which only the missing ones are simulated."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import InputError, LabError, MisspellingError, SweepWarning
from .files import StrPath
from .jobs import Job, Outcome, Resolver, Settings
from .local import Deliver, local_threads, run_locally
from .metric_check import check_metrics
from .plan import Plan, Point
from .progress import Progress
from .run_cache import Run, RunCache
from .simulator import Simulator
from .single_runs import ConfigFiles
from .store import Store, user_cache
from .sweep_folder import RUNS, Sweep
from .table import Table
from .workloads import Application, Samples, Workload, as_tuple

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Resources:
    """Where a sweep runs and keeps its results. None of it changes the figures."""

    out: StrPath | None = None
    cache: StrPath | None = None
    simulator: StrPath | None = None
    jobs: int | None = None
    scheduler: str | None = None
    progress: bool = False


def sweep(
    workloads: Application | Samples | Iterable[Workload | Samples] | None = None,
    vary: Mapping[str, Iterable[Any]] | None = None,
    *,
    points: Iterable[Settings] = (),
    settings: Settings | None = None,
    config: ConfigFiles = None,
    command: str = "run",
    seeds: int | None = None,
    baseline: Settings | None = None,
    metrics: Sequence[str] = (),
    out: StrPath | None = None,
    cache: StrPath | None = None,
    simulator: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> "pd.DataFrame":
    """Runs every combination and returns one row a run. A row has its `error` and `warnings`.

    Args:
        workloads: A `Program`, trace or `Generated` workload, or a list to take in turn. A list
            within the list shares the chip. `Samples` are several traces of one program.
        vary: The grid: values for each key. Beside the configuration's keys there are
            `workload.threads` and `workload.PARAMETER` for generated workloads,
            `workload.NAME` for each `{NAME}` of a program, and
            `traffic.pattern`, `.rate`, `.packet_flits` and `.cycles`.
        points: A list of settings, each of which is crossed with the grid.
        settings: What all runs share. It wins over the `config` files.
        command: `run`, `traffic` or `latency-table`.
        seeds: Repeats each point with this many seeds.
        baseline: Varied settings to compare with, such as `{"sync.backend": "futex"}`. It adds
            the column `speedup`, and `region_speedup` if there is a region of interest.
            `load_sweep(out).speedups` has the means and intervals.
        metrics: More columns, by their paths in the results.
        out: The folder for the tables and each run's JSON. It is the cache as well.
        cache: A cache to share among sweeps. Without `out`, it is ~/.cache/subutai-lab.
        jobs: Runs at a time on this machine; by default one a core.
        scheduler: The address of a Dask scheduler, to run there.
    """
    plan = Plan(
        command=command,
        workloads=as_tuple(workloads),
        vary=vary or {},
        points=list(points),
        settings=settings or {},
        config=as_tuple(config),
        seeds=seeds,
        baseline=baseline or {},
        metrics=as_tuple(metrics),
    )
    finished, _ = carry_out(plan, Resources(out, cache, simulator, jobs, scheduler, progress))
    for warning in finished.warnings:
        warnings.warn(warning, SweepWarning, stacklevel=2)
    return finished.table


def carry_out(plan: Plan, resources: Resources) -> tuple[Sweep, list[LabError]]:
    """Runs a sweep, and returns it with the errors of its failed points."""
    points = plan.expand()
    simulator = Simulator(resources.simulator)
    check_metrics(plan.metrics, plan.command, simulator)
    table = Table(plan, points)
    with local_threads(simulator, resources.jobs) as threads:
        _fill(table, _resolve(points, simulator, threads), resources, simulator, threads)
    finished = table.finish(Path(resources.out or ""), simulator.version)
    if resources.out is not None:
        finished.save()
    table.check_metrics()
    return finished, [error for _, error in sorted(table.failures.items())]


def _resolve(
    points: Sequence[Point], simulator: Simulator, threads: ThreadPoolExecutor
) -> list[Job | InputError]:
    """A job for each point, or the simulator's reason to refuse it. Raises for plain slips."""
    resolver = Resolver(simulator)
    for point in points:
        for application in point.case.applications:
            resolver.open(application)

    def resolve(point: Point) -> Job | InputError:
        try:
            return resolver.resolve(point.case)
        except MisspellingError:
            raise
        except InputError as refusal:
            return refusal

    jobs = list(threads.map(resolve, points))
    refusals = [job for job in jobs if isinstance(job, InputError)]
    if len(refusals) == len(jobs):
        raise refusals[0]
    for job in jobs:
        if isinstance(job, Job):
            resolver.check_spelling(job)
    return jobs


def _open_store(resources: Resources) -> Store:
    if resources.out is None:
        return Store(Path(resources.cache or user_cache()).absolute())
    shared = Store(Path(resources.cache)) if resources.cache else None
    return Store(Path(resources.out, RUNS), shared)


def _fill(
    table: Table,
    jobs: Sequence[Job | InputError],
    resources: Resources,
    simulator: Simulator,
    threads: ThreadPoolExecutor,
) -> None:
    store = _open_store(resources)
    cache = RunCache(store)
    distinct: dict[str, Job] = {}
    rows: dict[str, list[int]] = {}
    for index, job in enumerate(jobs):
        if isinstance(job, Job):
            distinct[job.name] = job
            rows.setdefault(job.name, []).append(index)
        else:
            table.add_failure(index, job)

    def enter(job: Job, run: Run) -> None:
        file = store.path(run.key)
        file = file.relative_to(resources.out) if resources.out else file
        for index in rows[job.name]:
            if isinstance(run.outcome, bytes):
                table.add_results(index, run.outcome, str(file), run.doubts)
            else:
                table.add_failure(index, run.outcome)

    missing = []
    for job in distinct.values():
        if (stored := cache.find(job)) is None:
            missing.append(job)
        else:
            enter(job, stored)

    table.unchecked_files = store.unchecked
    cached = len(distinct) - len(missing)
    with closing(Progress(len(distinct), cached, shown=resources.progress)) as progress:

        def deliver(job: Job, outcome: Outcome) -> None:
            enter(job, cache.keep(job, outcome))
            progress.advance(failed=isinstance(outcome, LabError))

        if resources.scheduler is None:
            run_locally(missing, simulator, threads, deliver)
        elif missing:
            _run_on_cluster(missing, simulator, resources.scheduler, deliver)


def _run_on_cluster(
    jobs: Sequence[Job], simulator: Simulator, scheduler: str, deliver: Deliver
) -> None:
    try:
        from .cluster import run_on_cluster
    except ImportError as error:
        raise InputError(
            f"a scheduler needs Dask distributed 2024.1 or later, and Debian 12's is older: "
            f"install the extra `cluster`, or `distributed`, with pip ({error})"
        ) from None
    run_on_cluster(jobs, simulator, scheduler, deliver)
