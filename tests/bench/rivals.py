"""Other simulators. Those of networks are set up as our default mesh under uniform traffic."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from timing import BenchmarkError, Command, Run

# The router of docs/model/hardware.md. The thresholds turn early stopping off.
BOOKSIM_SETTINGS = """
topology = mesh; k = 8; n = 2; routing_function = dor;
num_vcs = 1; vc_buf_size = 16; wait_for_tail_credit = 0; credit_delay = 0;
routing_delay = 0; vc_alloc_delay = 1; sw_alloc_delay = 1; st_prepare_delay = 0; st_final_delay = 1;
speculative = 1; vc_allocator = piggyback; sw_allocator = islip; alloc_iters = 1;
traffic = uniform; injection_rate_uses_flits = 1; seed = 1;
sim_type = latency; warmup_periods = 1; sample_period = 1000; max_samples = 11;
stopping_thres = 0.0; acc_stopping_thres = 0.0; latency_thres = -1.0;
"""
NOXIM_CYCLES = 10_000
EMPTY_CYCLES = 300_000


@dataclass(frozen=True)
class Load:
    rate: float
    flits: int


def booksim(program: Path, load: Load, scratch: Path) -> Command:
    settings = scratch / "booksim.cfg"
    settings.write_text(BOOKSIM_SETTINGS)
    words = [f"injection_rate={load.rate}", f"packet_size={load.flits}"]
    return Command([program, settings, *words], success=255)


def booksim_cycles(run: Run) -> float:
    return _last_number("Time taken is", run)


def booksim_flits(run: Run) -> float:
    return _last_number("Accepted flit rate average =", run) * 64 * booksim_cycles(run)


def noxim(program: Path, load: Load) -> Command:
    """Noxim needs the two settings files that come with it, and has no pipeline to set."""
    settings = program.parent.parent / "config_examples/default_config.yaml"
    power = program.parent / "power.yaml"
    for needed in (settings, power):
        if not needed.is_file():
            raise BenchmarkError(f"{needed} is missing; give --noxim the bin/noxim of its sources")
    words = (
        f"-dimx 8 -dimy 8 -buffer 16 -size {load.flits} {load.flits} -seed 1 "
        f"-pir {load.rate / load.flits} poisson -sim {NOXIM_CYCLES}"
    )
    return Command([program, "-config", settings, "-power", power, *words.split()])


def noxim_cycles(run: Run) -> float:
    return _last_number("Noxim simulation completed. (", run)


def qemu(sysroot: Path, words: Sequence[str | Path]) -> Command:
    """QEMU models no time, so it shows what executing the instructions alone can cost."""
    return Command(["qemu-riscv64", "-L", sysroot, *words])


@dataclass(frozen=True)
class Gem5Run:
    """One run of `kernels KERNEL THREADS SIZE` under gem5, on a square mesh."""

    arguments: tuple[str, str, str]
    mesh_side: int
    instructions: float
    instructions_per_second: float


def gem5_runs(table: Path) -> list[Gem5Run]:
    with table.open(newline="") as file:
        rows = csv.DictReader(file, restval="")
        try:
            runs = [
                Gem5Run(
                    (row["kernel"], row["threads"], row["size"]),
                    int(row["mesh_side"]),
                    float(row["instructions"]),
                    float(row["gem5_instructions_per_second"]),
                )
                for row in rows
            ]
        except KeyError as column:
            raise BenchmarkError(f"{table} has no column {column}") from None
        except ValueError as error:
            raise BenchmarkError(f"{table}:{rows.line_num}: {error}") from None
    if not runs or any(min(run.instructions, run.instructions_per_second) <= 0 for run in runs):
        raise BenchmarkError(f"{table} needs rows, and their instructions and rates above 0")
    return runs


def _last_number(label: str, run: Run) -> float:
    numbers = re.findall(re.escape(label) + r"\s*([0-9.]+)", run.output)
    if not numbers:
        raise BenchmarkError(f"expected '{label}' in this output:\n{run.output[-2000:]}")
    return float(numbers[-1])
