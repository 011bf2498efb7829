"""The simulator's JSON as typed objects. `raw` and `metric()` reach whatever has no field here."""

from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, ClassVar, Self, get_args, get_origin, get_type_hints

from .errors import InputError
from .files import JsonObject, StrPath, check_format, read_json
from .metrics import metric, region_ns
from .run_warnings import warnings_of


@dataclass(frozen=True)
class Latency:
    count: int
    mean_ns: float
    p50_ns: int
    p99_ns: int
    max_ns: int


@dataclass(frozen=True)
class Thread:
    id: int
    total_ns: int
    compute_ns: int
    memory_ns: int
    sync_ns: int
    scheduler_ns: int
    sleep_ns: int
    replay_stall_ns: int
    instructions: int = 0


@dataclass(frozen=True)
class Waiting:
    """Of a program's threads. A back end can shorten only `taken_over_ns`."""

    taken_over_ns: int
    futex_ns: int
    spin_ns: int
    unseen_share: float


@dataclass(frozen=True)
class Execution:
    """What an executed program did."""

    arguments: list[str]
    fault: str | None
    peak_memory_bytes: int
    waiting: Waiting
    system_calls: dict[str, int] = field(repr=False)
    stdout: str | None = field(default=None, repr=False)
    """The end of what it printed. Only runs that this package made have it, like `stderr`."""
    stderr: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Application:
    name: str
    trace_hash: str
    total_ns: int
    threads: list[Thread] = field(repr=False)
    instructions: int = 0
    exit_status: int | None = None
    program: Execution | None = field(default=None, repr=False)
    """None for a trace, like `exit_status`."""


@dataclass(frozen=True)
class Region:
    """The region of interest. The six parts of the time are summed over all threads."""

    begin_ns: int
    end_ns: int
    instructions: int
    compute_ns: int
    memory_ns: int
    sync_ns: int
    scheduler_ns: int
    sleep_ns: int
    replay_stall_ns: int


@dataclass(frozen=True)
class SyncObject:
    name: str
    application: int
    kind: str
    backend: str
    home_tile: int | None
    uses: int
    contended_uses: int
    wait_ns: int
    hold_ns: int
    longest_queue: int


@dataclass(frozen=True)
class SyncUnit:
    tile: int
    requests: int
    busy_ns: int
    peak_control_entries: int
    peak_queue_entries: int
    software_fallbacks: int


@dataclass(frozen=True)
class Mesh:
    packets: int
    flits: int
    latency: Latency
    busiest_link_utilization: float


@dataclass(frozen=True)
class Host:
    cpu_seconds: float
    peak_rss_bytes: int
    version: str


@dataclass(frozen=True)
class Scenario:
    busy_ns: int
    replies_ns: list[int]


@cache
def _field_types(kind: Any) -> dict[str, Any]:
    hints = get_type_hints(kind)
    return {one.name: hints[one.name] for one in fields(kind)}


@cache
def _added_fields(kind: Any) -> set[str]:
    """Those with a default, which the results of earlier releases lack."""
    return {one.name for one in fields(kind) if one.default is not MISSING}


def _typed(kind: Any, value: Any) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        types, added = _field_types(kind), _added_fields(kind)
        keys = [key for key in types if key not in added or key in value]
        return kind(**{key: _typed(types[key], value[key]) for key in keys})
    if get_origin(kind) is UnionType and get_args(kind)[1] is NoneType:
        return None if value is None else _typed(get_args(kind)[0], value)
    if get_origin(kind) is list:
        return [_typed(get_args(kind)[0], item) for item in value]
    if get_origin(kind) is dict and is_dataclass(inner := get_args(kind)[1]):
        return {key: _typed(inner, item) for key, item in value.items()}
    return value


@dataclass(frozen=True)
class Document:
    """What the output of every command has."""

    FORMAT: ClassVar[str]
    raw: JsonObject = field(repr=False)
    config: JsonObject = field(repr=False)

    @classmethod
    def from_json(cls, raw: JsonObject, source: StrPath = "results") -> Self:
        check_format(raw, cls.FORMAT, source)
        try:
            document: Self = _typed(cls, {**raw, "raw": raw})
        except KeyError as error:
            raise InputError(f"{source}: not whole results: {error} is missing") from None
        except (TypeError, AttributeError):
            raise InputError(f"{source}: not results as subutai-vp writes them") from None
        return document

    def metric(self, path: str) -> Any:
        """One figure by its dotted path, such as `caches.l2.misses` or `objects.queue.wait_ns`."""
        return metric(self.raw, path)


@dataclass(frozen=True)
class Results(Document):
    """Of `subutai-vp run`."""

    FORMAT = "subutai-results 1"
    total_ns: int
    applications: list[Application]
    operations: dict[str, Latency] = field(repr=False)
    objects: list[SyncObject] = field(repr=False)
    sync_units: list[SyncUnit] = field(repr=False)
    noc: Mesh = field(repr=False)
    warnings: list[str]
    host: Host = field(repr=False)
    region: Region | None = field(default=None, repr=False)

    @property
    def region_ns(self) -> int:
        """The length of the region of interest, which without marks is the whole run."""
        return region_ns(self.raw)

    @property
    def notes(self) -> list[str]:
        """How to read the figures. Unlike a warning, a note reports no fault."""
        return list(self.raw.get("notes", ()))


@dataclass(frozen=True)
class TrafficResults(Document):
    """Of `subutai-vp traffic`. Latencies are in cycles."""

    FORMAT = "subutai-traffic 1"
    pattern: str
    offered_flits_per_node_cycle: float
    accepted_flits_per_node_cycle: float
    avg_packet_latency: float
    avg_network_latency: float
    p99_latency: int
    avg_hops: float
    saturated: int
    noc: Mesh = field(repr=False)
    host: Host = field(repr=False)

    @property
    def warnings(self) -> list[str]:
        return warnings_of(self.raw)


@dataclass(frozen=True)
class LatencyTable(Document):
    """Of `subutai-vp latency-table`."""

    FORMAT = "subutai-latency-table 1"
    scenarios: dict[str, Scenario]


def load_results(path: StrPath) -> Results:
    """Reads what `subutai-vp run --json` wrote."""
    return Results.from_json(read_json(path), path)
