"""The measurements of executed programs, and their targets."""

import shlex
import statistics
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import rivals
from bench import MILLION, Bench, Figure, results
from timing import BenchmarkError, Command, Run, medians, run_once

UNTIMED = "region.timed_outside=false"
MODES = {
    "exact": (),
    "fast": ("noc.model=fast",),
    "without timing": (UNTIMED, "region.warm_caches=false"),
    "warming the caches": (UNTIMED,),
}


def execution(bench: Bench) -> Iterator[Figure]:
    [run] = bench.measure(bench.execute([bench.own("hello")]))
    yield Figure("A trivial dynamic program, start to exit", run.seconds * 1000, "ms", at_most=150)

    numbers = bench.scratch / "numbers.txt"
    with numbers.open("w") as file:
        file.writelines(f"{number}\n" for number in range(1, 400_001))
    yield from _against_qemu(
        bench, "kernels", ["compute", "64", "2000000"], {"exact": 8, "fast": 8}
    )
    yield from _against_qemu(
        bench,
        "pigz",
        ["-n", "-p", "62", "-b", "32", "-c", numbers],
        {"exact": 60, "fast": 25, "without timing": 6, "warming the caches": None},
    )
    # PARSEC's simsmall. The program must be built with pthread barriers in place of its own.
    simsmall = "10 20 32 4096 4096 1000 none /dev/null 64"
    yield from _against_qemu(bench, "streamcluster", simsmall.split(), {"exact": 4, "fast": 2})


def _against_qemu(
    bench: Bench, name: str, arguments: Sequence[str | Path], targets: Mapping[str, float | None]
) -> Iterator[Figure]:
    program = bench.outside(name)
    if not program:
        yield Figure(name, None, "M instr/s", needs=f"{name} in --programs")
        return
    words = [program, *arguments]
    qemu, *runs = bench.measure(
        rivals.qemu(bench.sysroot, words), *(bench.execute(words, *MODES[mode]) for mode in targets)
    )
    yield Figure(f"{name} under qemu-riscv64", qemu.seconds, "s")
    for (mode, most), run in zip(targets.items(), runs, strict=True):
        yield Figure(f"{name}, {mode}", _rate(run) / MILLION, "M instr/s")
        yield Figure("  times the time of QEMU", run.seconds / qemu.seconds, "x", at_most=most)
        yield Figure("  memory", run.peak_bytes / MILLION, "MB")


def scaling(bench: Bench) -> Iterator[Figure]:
    def stencil(arguments: str, *settings: str) -> Command:
        return bench.execute([bench.own("stencil"), *arguments.split()], *settings)

    short, long = bench.measure(stencil("64 512 10"), stencil("64 512 102"))
    yield Figure("A stencil on 64 threads", _rate(long) / MILLION, "M instr/s")
    tenfold = 10 * _rate(short) / _rate(long)
    yield Figure("  ten times the instructions: time", tenfold, "x", at_most=11)
    # Peak memory moves by a few pages from run to run.
    yield Figure("  added memory", (long.peak_bytes - short.peak_bytes) / MILLION, "MB", at_most=1)

    # A thread has 4,096 points on both chips.
    small, large = bench.measure(
        stencil("64 512 10", "noc.model=fast"),
        stencil("1024 2048 10", "noc.model=fast", *_square(32)),
    )
    yield Figure("A stencil on 1,024 threads, 32x32, fast", _rate(large) / MILLION, "M instr/s")
    yield Figure("  times the rate of 64 on 8x8", _rate(large) / _rate(small), "x", at_least=0.5)
    own = results(large)["applications"][0]["program"]["peak_memory_bytes"]
    beyond = (large.peak_bytes - own) / MILLION
    yield Figure("  memory beyond the program's", beyond, "MB", at_most=2000)


def gem5(bench: Bench) -> Iterator[Figure]:
    title, kernels = "Times gem5's rate, geometric mean", bench.outside("kernels")
    if not bench.gem5 or not kernels:
        yield Figure(title, None, "x", at_least=300, needs="--gem5, and kernels in --programs")
        return
    leads, leads_in_time = [], []
    for theirs in rivals.gem5_runs(bench.gem5):
        chip = "sync.backend=native", *_square(theirs.mesh_side)
        commands = [
            bench.execute([kernels, *arguments], *chip)
            for arguments in (("compute", "1", "0"), theirs.arguments)
        ]
        # Some runs take little longer than start-up, so they are repeated more often, and
        # none counts as shorter than can be measured.
        start, run = medians(commands, 3 * bench.runs)
        seconds = max(run.seconds - start.seconds, start.seconds / 10)
        rate = (_instructions(run) - _instructions(start)) / seconds
        leads.append(rate / theirs.instructions_per_second)
        leads_in_time.append(theirs.instructions / theirs.instructions_per_second / seconds)
        side = theirs.mesh_side
        yield Figure(f"{' '.join(theirs.arguments)} on {side}x{side}", rate / MILLION, "M instr/s")
        yield Figure("  times gem5", leads[-1], "x")
    yield Figure(title, statistics.geometric_mean(leads), "x", at_least=300)
    # Spinning makes the counts of instructions differ, so the two means do.
    yield Figure("  by the time for the same work", statistics.geometric_mean(leads_in_time), "x")


def agreement(bench: Bench) -> Iterator[Figure]:
    """How far each saving of host time moves simulated time. That needs only one run."""
    fast, quantum = [], []
    for words in _suite(bench.suite) if bench.suite else ():
        default = _simulated_ns(bench, words)
        fast.append(100 * (_simulated_ns(bench, words, "noc.model=fast") / default - 1))
        quantum.append(100 * (default / _simulated_ns(bench, words, "core.quantum_cycles=1") - 1))
        name = Path(words[words.index("--") + 1]).name
        yield Figure(f"{name}: fast against exact", fast[-1], "%")
        yield Figure("  the default quantum against 1", quantum[-1], "%")
    for title, errors in ("Fast against exact", fast), ("The default quantum against 1", quantum):
        sizes = [abs(error) for error in errors]
        mean = statistics.mean(sizes) if sizes else None
        yield Figure(f"{title}, mean", mean, "%", at_most=2, needs="--suite")
        yield Figure("  at worst", max(sizes, default=None), "%", at_most=5, needs="--suite")


def _suite(path: Path) -> Iterator[list[str]]:
    for number, line in enumerate(path.read_text().splitlines(), 1):
        try:
            words = shlex.split(line, comments=True)
        except ValueError as error:
            raise BenchmarkError(f"{path}:{number}: {error}") from None
        if words and "--" not in words[:-1]:
            raise BenchmarkError(f"{path}:{number}: expected [OPTION]... -- PROGRAM [ARG]...")
        if words:
            yield words


def _simulated_ns(bench: Bench, words: Sequence[str], *settings: str) -> float:
    assert bench.suite
    options = "--json=-", "--private-files", *(f"--set={setting}" for setting in settings)
    command = Command(bench.ours("run", *options, *words).words, folder=bench.suite.parent)
    return float(results(run_once(command))["region_ns"])


def _square(side: int) -> tuple[str, str]:
    return f"mesh.width={side}", f"mesh.height={side}"


def _instructions(run: Run) -> int:
    return int(results(run)["applications"][0]["instructions"])


def _rate(run: Run) -> float:
    return _instructions(run) / run.seconds
