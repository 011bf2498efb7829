"""Naming one figure in the results by a path such as `operations.lock.p99_ns`."""

import re
from collections.abc import Mapping
from typing import Any

from .errors import InputError, unknown
from .files import JsonObject


def _members(node: Any) -> JsonObject:
    if isinstance(node, dict):
        return node
    if not isinstance(node, list):
        return {}
    named = {one["name"]: one for one in reversed(node) if isinstance(one, dict) and "name" in one}
    return named | {str(index): one for index, one in enumerate(node)}


def _steps(path: str) -> list[str]:
    return re.sub(r"\[(\d+)\]", r".\1", path).split(".")


def _descend(node: Any, rest: list[str], walked: str, path: str) -> tuple[Any, list[str], str]:
    members = _members(node)
    # Names may hold dots, as in scenarios.lock.free.busy_ns, so the longest match wins.
    for length in range(len(rest), 0, -1):
        if (name := ".".join(rest[:length])) in members:
            return members[name], rest[length:], f"{walked}{name}."
    raise unknown("metric", path, (walked + name for name in members))


def _figure(node: Any, walked: str, path: str) -> Any:
    if isinstance(node, dict | list):
        example = f", such as {walked}{next(iter(_members(node)))}" if node else ""
        raise InputError(f"the metric '{path}' is a group; name one figure in it{example}")
    return node


def metric(results: Mapping[str, Any], path: str) -> Any:
    """The value at a dotted path. A list's item goes by its index or by its `name`."""
    node, rest, walked = results, _steps(path), ""
    while rest:
        node, rest, walked = _descend(node, rest, walked, path)
    return _figure(node, walked, path)


def check_path(example: JsonObject, path: str) -> None:
    """Raises if no results like `example` can have the path.

    A list's items depend on the workload, so its first stands for any index or name. Nothing is
    known about what is null or empty in the example, so any path into that passes.
    """

    def walk(node: Any, rest: list[str], walked: str) -> None:
        if not rest:
            _figure(node, walked, path)
        elif isinstance(node, list) and node:
            walk_item(node, rest, walked)
        elif node not in (None, [], {}):
            walk(*_descend(node, rest, walked, path))

    def walk_item(items: list[Any], rest: list[str], walked: str) -> None:
        is_named = isinstance(items[0], dict) and "name" in items[0]
        if not is_named and not rest[0].isdigit():
            raise unknown("metric", path, [".".join([f"{walked}0", *rest[1:]])])
        errors = []
        for length in range(1, len(rest) + 1 if is_named else 2):
            try:
                return walk(items[0], rest[length:], f"{walked}{'.'.join(rest[:length])}.")
            except InputError as error:
                errors.append(error)
        raise errors[0]

    walk(example, _steps(path), "")


def region_ns(results: Mapping[str, Any]) -> int:
    """The results of release 0.1.0 have no region, so there it is the whole run."""
    length: int = results.get("region_ns", results["total_ns"])
    return length


def standard_metrics(command: str, results: JsonObject) -> dict[str, str]:
    """The columns that every sweep of a command has, and their paths."""
    if command == "latency-table":
        return {f"{name}.busy_ns": f"scenarios.{name}.busy_ns" for name in results["scenarios"]}
    return TRAFFIC_METRICS if command == "traffic" else RUN_METRICS


RUN_METRICS = {
    "total_ns": "total_ns",
    "lock_p99_ns": "operations.lock.p99_ns",
    "barrier_wait_p99_ns": "operations.barrier_wait.p99_ns",
    "cond_wait_p99_ns": "operations.cond_wait.p99_ns",
    "packet_p99_ns": "noc.latency.p99_ns",
    "fallback_share": "fallbacks.call_share",
    "busiest_link_utilization": "noc.busiest_link_utilization",
}
TRAFFIC_METRICS = {
    "avg_packet_latency": "avg_packet_latency",
    "avg_network_latency": "avg_network_latency",
    "p99_latency": "p99_latency",
    "avg_hops": "avg_hops",
    "accepted_flits_per_node_cycle": "accepted_flits_per_node_cycle",
    "saturated": "saturated",
    "busiest_link_utilization": "noc.busiest_link_utilization",
}
