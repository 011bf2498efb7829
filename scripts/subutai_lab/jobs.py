"""From what a user asks for (a Case) to all that decides its result (a Job)."""

import hashlib
import json
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .errors import InputError, LabError, MisspellingError, unknown
from .files import HashedFile, JsonObject, StrPath
from .simulator import Simulator
from .workloads import Application, Generated

COMMANDS = ("run", "traffic", "latency-table")
TRAFFIC_OPTIONS = ("pattern", "rate", "packet_flits", "cycles")

Settings = Mapping[str, Any]
"""Dotted configuration keys, `workload.*` of a generated workload, and `traffic.*`."""


def plain(value: Any) -> Any:
    """The value as JSON holds it: NumPy's numbers, tuples and ranges become Python's and lists."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(inner) for inner in value]
    if value is None or isinstance(value, str | int | float):
        return value
    raise InputError(f"{value!r} cannot be the value of a setting: JSON has no such type")


def as_text(value: Any) -> str:
    """A value as the command line and the tables spell it."""
    return value if isinstance(value, str) else json.dumps(value)


@dataclass(frozen=True)
class Case:
    """One simulation, as a user names it."""

    command: str = "run"
    applications: tuple[Application, ...] = ()
    config: tuple[StrPath, ...] = ()
    settings: Settings = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.command not in COMMANDS:
            raise unknown("command", self.command, COMMANDS)
        if self.command == "run" and not self.applications:
            raise InputError("a run needs a trace or a generated workload")
        if self.command != "run" and self.applications:
            raise InputError(f"{self.command} takes no trace or generated workload")
        for name in self.group("traffic"):
            if self.command != "traffic":
                raise InputError(f"traffic.{name} is for the command traffic, not {self.command}")
            if name not in TRAFFIC_OPTIONS:
                raise unknown("key", f"traffic.{name}", (f"traffic.{o}" for o in TRAFFIC_OPTIONS))
        for name in self.group("workload"):
            if not any(isinstance(one, Generated) for one in self.applications):
                raise InputError(f"workload.{name} is for generated workloads; a trace is fixed")

    def group(self, name: str) -> JsonObject:
        return {
            key.removeprefix(f"{name}."): plain(value)
            for key, value in self.settings.items()
            if key.startswith(f"{name}.")
        }


@dataclass(frozen=True)
class Job:
    """One simulation with nothing left open."""

    command: str
    options: tuple[str, ...]
    inputs: tuple[HashedFile | Generated, ...]
    config: bytes
    build: str

    @property
    def key(self) -> str:
        # A trace's file name counts, because the results name the application after it.
        inputs = [
            one.arguments() if isinstance(one, Generated) else [one.path.name, one.digest]
            for one in self.inputs
        ]
        content = json.dumps([self.command, self.options, inputs, self.build]).encode()
        return hashlib.sha256(content + self.config).hexdigest()[:24]

    @property
    def files(self) -> list[HashedFile]:
        return [one for one in self.inputs if isinstance(one, HashedFile)]


class Resolver:
    """Makes jobs of cases. It asks the simulator each question, and hashes each trace, once."""

    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator
        self._configs: dict[tuple[str, ...], bytes] = {}
        self._files: dict[StrPath, HashedFile] = {}
        self._spelt_right: set[tuple[str, ...]] = set()

    def hashed(self, path: StrPath) -> HashedFile:
        if path not in self._files:
            self._files[path] = HashedFile.of(path)
        return self._files[path]

    def resolve(self, case: Case) -> Job:
        config = self._config(case)
        inputs = tuple(
            self._seeded(one.changed(case.group("workload")), config)
            if isinstance(one, Generated)
            else self.hashed(one)
            for one in case.applications
        )
        options = tuple(
            f"--{name.replace('_', '-')}={as_text(value)}"
            for name, value in sorted(case.group("traffic").items())
        )
        return Job(case.command, options, inputs, config, self._simulator.build)

    def check_spelling(self, job: Job) -> None:
        """Tries the names that `subutai-vp config` does not see: generators' and patterns'."""
        for one in job.inputs:
            if isinstance(one, Generated):
                small = replace(one, threads=4).arguments()
                self._try((one.name, *sorted(one.params)), [*small, "--output=/dev/null"])
        for option in job.options:
            if option.startswith("--pattern="):
                self._try((option,), ["traffic", option, "--rate=0"])

    def _try(self, names: tuple[str, ...], arguments: list[str]) -> None:
        if names in self._spelt_right:
            return
        try:
            self._simulator.call(arguments)
        except MisspellingError:
            raise
        except InputError:
            return  # The point reports it.
        self._spelt_right.add(names)

    def _config(self, case: Case) -> bytes:
        arguments = tuple(f"--config={path}" for path in case.config) + tuple(
            f"--set={key}={json.dumps(plain(value))}"
            for key, value in case.settings.items()
            if not key.startswith(("workload.", "traffic."))
        )
        if arguments not in self._configs:
            try:
                self._configs[arguments] = self._simulator.call(["config", *arguments])
            except InputError as error:
                raise error.with_message(str(error).removeprefix("--set: ")) from None
        return self._configs[arguments]

    @staticmethod
    def _seeded(workload: Generated, config: bytes) -> Generated:
        if workload.seed is not None:
            return workload
        return replace(workload, seed=json.loads(config)["seed"])


def execute(job: Job, simulator: Simulator) -> bytes:
    """Simulates, and returns the results as JSON."""
    with ExitStack() as cleanup:
        paths = []
        for one in job.inputs:
            if isinstance(one, Generated):
                folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="subutai-"))
                paths.append(Path(folder, f"{one.name}.trace.zst"))
                simulator.call([*one.arguments(), f"--output={paths[-1]}"])
            else:
                paths.append(one.path)
        arguments = [job.command, *job.options, "--config=/dev/stdin", "--json=-", *map(str, paths)]
        try:
            return simulator.call(arguments, stdin=job.config)
        except LabError as error:
            # Without folders, the message is the same on every machine.
            message = str(error)
            for path in paths:
                message = message.replace(str(path), path.name)
            raise error.with_message(message) from None


Outcome = bytes | LabError
"""The results of a job as JSON, or why there are none."""


def attempt(job: Job, simulator: Simulator) -> Outcome:
    """As `execute`, but returns a job's own error. It raises only what spoils every job."""
    outcome: Outcome
    try:
        outcome = execute(job, simulator)
    except LabError as error:
        outcome = error
    for file in (simulator.file, *job.files):
        file.ensure_unchanged()
    return outcome
