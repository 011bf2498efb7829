"""One simulation, here and now, without a cache."""

import json
from collections.abc import Sequence

from .files import JsonObject, StrPath
from .jobs import Case, Resolver, Settings, execute
from .program_results import failures
from .results import LatencyTable, Results, TrafficResults
from .run_warnings import warn_caller
from .simulator import Simulator
from .workloads import Workload, as_tuple

ConfigFiles = StrPath | Sequence[StrPath] | None


def _simulate(case: Case, path: StrPath | None) -> JsonObject:
    simulator = Simulator(path)
    results: JsonObject = json.loads(execute(Resolver(simulator).resolve(case), simulator))
    return results


def run(
    workload: Workload,
    settings: Settings | None = None,
    *,
    config: ConfigFiles = None,
    simulator: StrPath | None = None,
) -> Results:
    """Simulates a `Program`, a trace, a `Generated` workload, or a list that shares the chip.

    `settings` maps dotted keys to values and wins over the `config` files. A program changes no
    file of ours. If it fails, there is a warning, and its application has the `exit_status`.
    """
    case = Case("run", as_tuple(workload), as_tuple(config), settings or {})
    results = Results.from_json(_simulate(case, simulator))
    warn_caller([*failures(results.raw).values(), *results.warnings])
    return results


def traffic(
    settings: Settings | None = None,
    *,
    pattern: str | None = None,
    rate: float | None = None,
    packet_flits: int | None = None,
    cycles: int | None = None,
    config: ConfigFiles = None,
    simulator: StrPath | None = None,
) -> TrafficResults:
    """Drives the mesh alone. What is not given is as in `subutai-vp traffic`."""
    options = {"pattern": pattern, "rate": rate, "packet_flits": packet_flits, "cycles": cycles}
    given = {f"traffic.{name}": value for name, value in options.items() if value is not None}
    case = Case("traffic", (), as_tuple(config), {**(settings or {}), **given})
    results = TrafficResults.from_json(_simulate(case, simulator))
    warn_caller(results.warnings)
    return results


def latency_table(
    settings: Settings | None = None,
    *,
    config: ConfigFiles = None,
    simulator: StrPath | None = None,
) -> LatencyTable:
    """Measures the sync unit."""
    case = Case("latency-table", (), as_tuple(config), settings or {})
    return LatencyTable.from_json(_simulate(case, simulator))
