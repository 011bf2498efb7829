"""From what a user asks for (a Case) to all that decides its result (a Job)."""

import hashlib
import json
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, cast

from .errors import InputError, LabError, MisspellingError, unknown
from .files import HashedFile, JsonObject, StrPath
from .programs import Invocation, Launch, as_program
from .simulator import Simulator
from .workloads import Application, Generated

COMMANDS = ("run", "traffic", "latency-table")
TRAFFIC_OPTIONS = ("pattern", "rate", "packet_flits", "cycles")

Settings = Mapping[str, Any]
"""Dotted configuration keys, `workload.*` of a program or generated workload, and `traffic.*`."""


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
            raise InputError("a run needs a trace, a generated workload or a program")
        if self.command != "run" and self.applications:
            raise InputError(f"{self.command} takes no trace, generated workload or program")
        for name in self.group("traffic"):
            if self.command != "traffic":
                raise InputError(f"traffic.{name} is for the command traffic, not {self.command}")
            if name not in TRAFFIC_OPTIONS:
                raise unknown("key", f"traffic.{name}", (f"traffic.{o}" for o in TRAFFIC_OPTIONS))

    def group(self, name: str) -> JsonObject:
        return {
            key.removeprefix(f"{name}."): plain(value)
            for key, value in self.settings.items()
            if key.startswith(f"{name}.")
        }


Input = HashedFile | Generated | Invocation


def _identity(one: Input) -> list[Any]:
    # A file's name counts, because the results name the application after it.
    if isinstance(one, HashedFile):
        return [one.path.name, one.digest]
    return one.arguments() if isinstance(one, Generated) else one.identity


@dataclass(frozen=True)
class Job:
    """One simulation with nothing left open, except which files its programs will read."""

    command: str
    options: tuple[str, ...]
    inputs: tuple[Input, ...]
    config: bytes
    build: str

    @property
    def key(self) -> str:
        inputs = list(map(_identity, self.inputs))
        content = json.dumps([self.command, self.options, inputs, self.build]).encode()
        return hashlib.sha256(content + self.config).hexdigest()[:24]

    @property
    def name(self) -> str:
        """Unlike the key, it tells apart programs that look for their files in different places."""
        return repr([self.key, *(one.places for one in self.programs.values())])

    @property
    def programs(self) -> dict[int, Invocation]:
        """By their numbers among the applications."""
        return {at: one for at, one in enumerate(self.inputs) if isinstance(one, Invocation)}

    @property
    def files(self) -> list[HashedFile]:
        traces = [one for one in self.inputs if isinstance(one, HashedFile)]
        return traces + [file for program in self.programs.values() for file in program.files]


class Resolver:
    """Makes jobs of cases. It asks the simulator each question, and hashes each file, once."""

    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator
        self._configs: dict[tuple[str, ...], bytes] = {}
        self._files: dict[StrPath, HashedFile] = {}
        self._opened: dict[str, Input] = {}
        self._spelt_right: set[tuple[str, ...]] = set()

    def hashed(self, path: StrPath) -> HashedFile:
        if path not in self._files:
            self._files[path] = HashedFile.of(path)
        return self._files[path]

    def open(self, application: Application) -> Input:
        """Reads and checks an application. What `workload.*` changes is still as it was given."""
        if isinstance(application, Generated):
            return application
        name = repr(application)
        if name not in self._opened:
            program = as_program(application)
            self._opened[name] = (
                Invocation.of(program, self._simulator, self.hashed)
                if program
                else self.hashed(cast(StrPath, application))
            )
        return self._opened[name]

    def resolve(self, case: Case) -> Job:
        config = self._config(case)
        opened = list(map(self.open, case.applications))
        inputs = self._varied(opened, case.group("workload"), config)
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

    def _varied(self, opened: list[Input], changes: JsonObject, config: bytes) -> tuple[Input, ...]:
        """Gives each application the values of `workload.*` that are meant for it."""
        blanks = {name for one in opened if isinstance(one, Invocation) for name in one.blanks}
        for name in changes:
            if name not in blanks and not any(isinstance(one, Generated) for one in opened):
                raise MisspellingError(
                    f"workload.{name} is for generated workloads, and for programs that have "
                    f"{{{name}}} in an argument or variable; a trace is fixed"
                )
        for_generators = {
            name: value
            for name, value in changes.items()
            if name in ("threads", "seed") or name not in blanks
        }

        def vary(one: Input) -> Input:
            if isinstance(one, HashedFile):
                return one
            seed = json.loads(config)["seed"]
            if isinstance(one, Invocation):
                values = {
                    name: as_text(value) for name, value in ({"seed": seed} | changes).items()
                }
                return one.filled(values, self.hashed)
            one = one.changed(for_generators)
            return replace(one, seed=seed) if one.seed is None else one

        return tuple(map(vary, opened))


def _without_folders(message: str, paths: Iterable[Path]) -> str:
    """Makes a message the same on every machine."""
    for path in paths:
        message = message.replace(str(path), path.name)
    return message


def execute(job: Job, simulator: Simulator) -> bytes:
    """Simulates, and returns the results as JSON."""
    with ExitStack() as cleanup:

        def scratch() -> Path:
            return Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="subutai-")))

        launches = {number: Launch(one, scratch()) for number, one in job.programs.items()}
        paths = []
        for number, one in enumerate(job.inputs):
            if isinstance(one, Generated):
                paths.append(scratch() / f"{one.name}.trace.zst")
                simulator.call([*one.arguments(), f"--output={paths[-1]}"])
            else:
                paths.append(one.path if isinstance(one, HashedFile) else launches[number].file)
        options = [*job.options, *(["--private-files"] if launches else [])]
        arguments = [job.command, *options, "--config=/dev/stdin", "--json=-", *map(str, paths)]
        named = [*paths, *(one.file.path for one in job.programs.values())]
        try:
            content = simulator.call(arguments, stdin=job.config)
        except LabError as error:
            raise error.with_message(_without_folders(str(error), named)) from None
        if not launches:
            return content
        results = json.loads(content)
        results["warnings"] = [_without_folders(text, named) for text in results["warnings"]]
        for number, launch in launches.items():
            results["applications"][number]["program"] |= launch.printed()
        return json.dumps(results, indent=2).encode()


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
