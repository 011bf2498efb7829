"""Executes a program under each back end, and replays each one's trace under all of them."""

import itertools
import json
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import InputError, LabError
from ..files import JsonObject, make_folder, write_whole
from ..jobs import Case, Resolver, execute
from ..local import local_threads
from ..program_results import failures
from ..run_cache import RunCache
from ..store import Store, user_cache
from ..workloads import Program
from .bench import Bench

BACKENDS = ("futex", "subutai", "mcs")
#: Every warning about what a replay cannot follow has these words.
ADVICE = "execute the program"
#: Those about waits that the trace has as computing or sleeping have these too.
UNSEEN_WAIT = "of a fixed length"
#: Back ends differ clearly if one takes this much longer than the other.
CLEAR = 0.10


@dataclass(frozen=True)
class Comparison:
    """The speedup of `target` over `source`, executed and from the trace emitted under `source`."""

    program: str
    threads: int
    source: str
    target: str
    executed: float
    replayed: float
    #: Of the time itself, when the trace is replayed under the back end that emitted it.
    own_error: float
    instructions: int
    warnings: Sequence[str]

    @property
    def error(self) -> float:
        return self.replayed / self.executed - 1

    @property
    def is_clear(self) -> bool:
        return max(self.executed, 1 / self.executed) >= 1 + CLEAR

    @property
    def has_only_unseen_waits(self) -> bool:
        return all(UNSEEN_WAIT in text for text in self.warnings)

    @property
    def has_wrong_winner(self) -> bool:
        return self.is_clear and (self.executed - 1) * (self.replayed - 1) <= 0


def compare(
    bench: Bench, programs: Mapping[str, Program], thread_counts: Sequence[int]
) -> list[Comparison]:
    runner = _Runner(bench)
    for name, program in programs.items():
        runner.check(name, program)
    cases = itertools.product(programs, thread_counts)
    with local_threads(runner.simulator, bench.where.jobs) as pool:
        groups = pool.map(lambda case: runner.compare(case[0], programs[case[0]], case[1]), cases)
        return [comparison for group in groups for comparison in group]


class _Runner:
    """Its runs share the cache of sweeps, and a trace is kept there beside its execution."""

    def __init__(self, bench: Bench) -> None:
        self.simulator = bench.simulator.clone()
        self._resolver = Resolver(self.simulator)
        self._folder = Path(bench.where.cache or user_cache()).absolute()
        self._cache = RunCache(Store(self._folder))

    def check(self, name: str, program: Program) -> None:
        if "threads" not in getattr(self._resolver.open(program), "blanks", ()):
            raise InputError(
                f"{name}: the study varies the number of threads, so the program file needs "
                "{threads} in an argument, in a variable or in the name of its stdin"
            )

    def compare(self, name: str, program: Program, threads: int) -> list[Comparison]:
        try:
            emitted = {backend: self._emit(name, program, threads, backend) for backend in BACKENDS}
            replays = {
                (source, backend): self._replay(trace, backend)
                for source, (_, trace) in emitted.items()
                for backend in BACKENDS
            }
        except LabError as error:
            raise error.with_message(f"{name} with {threads} threads: {error}") from None

        def comparison(source: str, target: str) -> Comparison:
            execution, own, other = (
                emitted[source][0],
                *(replays[source, b] for b in (source, target)),
            )
            return Comparison(
                name,
                threads,
                source,
                target,
                executed=execution["region_ns"] / emitted[target][0]["region_ns"],
                replayed=own["region_ns"] / other["region_ns"],
                own_error=own["region_ns"] / execution["region_ns"] - 1,
                instructions=execution["applications"][0]["instructions"],
                warnings=[text for text in own["warnings"] + other["warnings"] if ADVICE in text],
            )

        return [comparison(*pair) for pair in itertools.permutations(BACKENDS, 2)]

    def _emit(
        self, name: str, program: Program, threads: int, backend: str
    ) -> tuple[JsonObject, Path]:
        settings = {"workload.threads": threads, "sync.backend": backend}
        job = self._resolver.resolve(Case("run", (program,), (), settings))
        job = replace(job, options=("--emit-trace",))  # The key must not depend on a scratch path.

        def trace_of(key: str) -> Path:
            return self._folder / "emitted" / key / f"{name}.trace.zst"

        run = self._cache.find(job)
        if run is None or not trace_of(run.key).is_file():
            with tempfile.TemporaryDirectory(prefix="subutai-") as scratch:
                draft = Path(scratch, "draft.trace.zst")
                emitting = replace(job, options=(f"--emit-trace={draft}",))
                run = self._cache.keep(job, execute(emitting, self.simulator))
                make_folder(trace_of(run.key).parent)
                write_whole(trace_of(run.key), draft.read_bytes())
        results = _results(run.outcome)
        for failure in failures(results).values():
            raise LabError(failure)
        return results, trace_of(run.key)

    def _replay(self, trace: Path, backend: str) -> JsonObject:
        job = self._resolver.resolve(Case("run", (trace,), (), {"sync.backend": backend}))
        run = self._cache.find(job) or self._cache.keep(job, execute(job, self.simulator))
        return _results(run.outcome)


def _results(outcome: bytes | LabError) -> JsonObject:
    if isinstance(outcome, LabError):
        raise outcome
    results: JsonObject = json.loads(outcome)
    return results
