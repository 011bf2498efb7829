"""How much faster the replay of a program's trace is than its execution."""

from collections.abc import Iterator

from bench import Bench, Figure, results
from timing import Command, run_once

# PARSEC's simsmall. The program must be built with pthread barriers in place of its own.
ARGUMENTS = "10 20 32 4096 4096 1000 none /dev/null 64"
LEAST_GAIN = 20


def replay_gain(bench: Bench) -> Iterator[Figure]:
    title = "Executing streamcluster, times its replay"
    program = bench.outside("streamcluster")
    if not program:
        yield Figure(title, None, "x", at_least=LEAST_GAIN, needs="streamcluster in --programs")
        return
    trace = bench.scratch / "emitted.trace.zst"
    execution = bench.execute([program, *ARGUMENTS.split()], "sync.backend=subutai")
    simulator, command, *rest = execution.words
    run_once(Command([simulator, command, f"--emit-trace={trace}", *rest]))
    executed, replayed = bench.measure(
        execution, bench.replay(trace, "sync.backend=subutai", as_json=True)
    )
    yield Figure(title, executed.seconds / replayed.seconds, "x", at_least=LEAST_GAIN)
    yield Figure("  the execution", executed.seconds, "s")
    yield Figure("  the replay", replayed.seconds, "s")
    error = results(replayed)["total_ns"] / results(executed)["total_ns"] - 1
    yield Figure("  error of the replay's simulated time", 100 * error, "%")
