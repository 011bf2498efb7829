"""Runs programs and takes their CPU time and peak memory from the kernel."""

import os
import shlex
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

# Noxim drives some signals from several ports, which SystemC refuses by default.
ENVIRONMENT = os.environ | {"SC_SIGNAL_WRITE_CHECK": "DISABLE"}


class BenchmarkError(Exception):
    """A measured program failed, or an input is missing."""


@dataclass(frozen=True)
class Command:
    words: Sequence[str | Path]
    success: int = 0
    folder: Path | None = None


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: float
    output: str


def run_once(command: Command) -> Run:
    words = [str(word) for word in command.words]
    with (
        tempfile.TemporaryFile("w+", errors="replace") as errors,
        subprocess.Popen(
            words,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            errors="replace",
            env=ENVIRONMENT,
            cwd=command.folder,
        ) as process,
    ):
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != command.success:
            errors.seek(0)
            raise BenchmarkError(
                f"{shlex.join(words)} ended with status {process.returncode}\n"
                + (errors.read() or output)[-2000:].rstrip()
            )
    return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, output)


def medians(commands: Sequence[Command], runs: int) -> list[Run]:
    """Runs the commands in turn, so that a slow spell of the machine falls on all of them."""
    rounds = [[run_once(command) for command in commands] for _ in range(runs)]
    return [
        Run(
            statistics.median(run.seconds for run in samples),
            statistics.median(run.peak_bytes for run in samples),
            samples[0].output,
        )
        for samples in zip(*rounds, strict=True)
    ]
