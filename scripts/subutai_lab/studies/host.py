"""Four ways to wait for another thread, on this machine and on its configuration."""

import subprocess
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from ..errors import LabError
from ..report import units
from ..report.document import Row, Table
from ..workloads import Program
from .bench import Bench
from .findings import Findings
from .own_programs import compiled, printed
from .wording import errors

TITLE = "Against the host"
_BENCHMARKS = ("mutex add", "condition hand-off", "barrier")
_BACKENDS = ("native", "futex")
_THREADS = 2
#: The configuration repeats the ping-pong that it was made from, unless the machine has changed.
_DRIFT = 0.25
_METHOD = (
    "`build-test/tests/bench/host_costs FILE` measures the machine that it runs on, and writes a"
    " configuration for it. It times single steps of the kernel, an atomic, and a ping-pong of one"
    " line between two cores. With `--host FILE`, this study runs benchmarks on two of the"
    " machine's cores, and executes the same sources on that configuration. The real times are"
    " medians, and differ from machine to machine and from run to run. A hand-off or a barrier is"
    " mostly one wake-up of an idle core, which `host_costs` times directly. Our core issues one"
    " instruction a cycle, so it takes longer over glibc's code than the host does."
)


def run(bench: Bench) -> Findings:
    assert bench.outside.host is not None
    runs = bench.size(full=9, quick=1)
    with (
        compiled("pingpong.c", compiler="gcc") as ping_pong,
        compiled("contended.c", compiler="gcc") as contended,
    ):
        real = [_natively(runs, ping_pong, [_THREADS, 0, 20_000])]
        real += [_natively(runs, contended, [name, _THREADS, 0, 100_000]) for name in _BENCHMARKS]
    with compiled("pingpong.c") as ping_pong, compiled("contended.c") as contended:
        pair = ping_pong.with_name("pair")
        pair.write_text("0 1\n")
        programs = [Program(ping_pong, [_THREADS, 0, 200], stdin=pair)]
        programs += [Program(contended, [name, _THREADS, 0, 5000]) for name in _BENCHMARKS]
        sweep = bench.sweep(
            workloads=programs, vary={"sync.backend": _BACKENDS}, config=[bench.outside.host]
        )
    ours = [float(output.split()[-1]) for output in printed(sweep)]

    rows: list[Row] = [
        {
            "Benchmark": name,
            "Kind": "predicted" if name in _BENCHMARKS else "fitted",
            "Real": real_ns,
            "native": native / real_ns - 1,
            "futex": futex / real_ns - 1,
        }
        for name, real_ns, native, futex in zip(
            ("ping-pong", *_BENCHMARKS), real, ours[::2], ours[1::2], strict=True
        )
    ]
    native_off, futex_off = (errors(row[name] for row in rows[1:]) for name in _BACKENDS)
    conclusion = (
        "On two cores of the machine that wrote this page, we predict a contended mutex, a"
        " condition's hand-off and a barrier. With our model of the futex they are off by"
        f" {futex_off}, and with glibc's own code by {native_off}."
    )
    if abs(rows[0]["native"]) > _DRIFT:
        conclusion += (
            " Do not trust these figures: the machine's ping-pong has changed since `host_costs`"
            " measured it. That happens when a virtual machine's CPUs move to other cores."
        )
    formats = {"Real": units.duration, **dict.fromkeys(_BACKENDS, units.difference)}
    table = Table("host", "The real time of one operation, and how ours differs.", rows, formats)
    return Findings(TITLE, conclusion, [bench.part("Two threads", _METHOD, table)])


def _natively(runs: int, program: Path, arguments: Sequence[str | int]) -> float:
    def once() -> float:
        command = [str(program), *map(str, arguments)]
        ended = subprocess.run(command, input="0 1\n", capture_output=True, text=True, check=False)
        if ended.returncode != 0:
            raise LabError(f"{program.name} failed on this machine: {ended.stderr.strip()}")
        return float(ended.stdout.split()[-1])

    return median(once() for _ in range(runs))
