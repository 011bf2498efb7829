"""Fits a chip to a quarter of its ping-pong pairs, and predicts the others."""

import json
import random
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from ..jobs import Settings
from ..workloads import Program
from . import floor_plan
from .bench import Bench
from .floor_plan import PingPong
from .own_programs import printed

_PAIRS_IN_A_RUN = 512  # A run's results keep only so much of what it prints.
_ROUNDS = 30
_LINES_IN_A_PAGE = 64


@dataclass(frozen=True)
class Fit:
    #: Those of the chip's settings that were fitted.
    settings: Settings
    #: The line of the benchmark's pages that has the fitted home.
    line: int
    seen: PingPong
    #: Our times for the other pairs.
    predicted: PingPong


def fit(bench: Bench, program: Path, chip: str, real: PingPong) -> Fit:
    """The shipped configuration of `chip` gives all that is not fitted."""
    config = json.loads(bench.simulator.call(["config", "--config", *bench.profile(chip)]))
    noc, share = config["noc"], config["noc"]["tiles_per_router"]
    cpus = len(config["os"]["cpu_tiles"])
    grid = floor_plan.Grid(
        config["mesh"]["width"] // share,
        config["mesh"]["height"],
        share,
        config["cache"]["l2"]["forwards"],
    )
    seen = {pair: real[pair] for pair in random.Random(1).sample(sorted(real), len(real) // 4)}
    plan = floor_plan.fit(seen, cpus, grid, tries=bench.size(full=16, quick=1))
    mesh_mhz = round(1000 * (noc["router_cycles"] + noc["link_cycles"]) / max(plan.hop_ns, 0.1))
    placed = {"os.cpu_tiles": plan.cpu_tiles, "noc.clock_mhz": mesh_mhz}

    def simulate(pairs: Sequence[tuple[int, int]], line: int, settings: Settings) -> PingPong:
        return _play(bench, program, chip, cpus, pairs, line, settings)

    def excess_ns(line: int, hit_cycles: int) -> list[float]:
        ours = simulate(list(seen), line, placed | {"cache.l2.hit_cycles": hit_cycles})
        return [ours[pair] - seen[pair] for pair in seen]

    def spread(values: Sequence[float]) -> float:
        return fmean(value * value for value in values) - fmean(values) ** 2

    # A program does not know where its pages lie, so either of two lines may have the home.
    quick, slow = 20, 60
    lines = [plan.home_tile % _LINES_IN_A_PAGE + page * _LINES_IN_A_PAGE for page in (0, 1)]
    tried = {line: excess_ns(line, quick) for line in lines}
    line = min(lines, key=lambda one: spread(tried[one]))
    low, high = fmean(tried[line]), fmean(excess_ns(line, slow))
    hit_cycles = max(round(quick - low * (slow - quick) / (high - low)), 1)

    settings = placed | {"cache.l2.hit_cycles": hit_cycles}
    unseen = [pair for pair in real if pair not in seen]
    return Fit(settings, line, seen, simulate(unseen, line, settings))


def _play(
    bench: Bench,
    program: Path,
    chip: str,
    cpus: int,
    pairs: Sequence[tuple[int, int]],
    line: int,
    settings: Settings,
) -> PingPong:
    with tempfile.TemporaryDirectory(prefix="subutai-") as folder:
        starts = range(0, len(pairs), _PAIRS_IN_A_RUN)
        for start in starts:
            some = pairs[start : start + _PAIRS_IN_A_RUN]
            Path(folder, str(start)).write_text("".join(f"{a} {b}\n" for a, b in some))
        sweep = bench.sweep(
            workloads=[Program(program, [cpus, line, _ROUNDS], stdin=f"{folder}/{{start}}")],
            vary={"workload.start": starts},
            settings=settings,
            config=bench.profile(chip),
        )
    words = [row.split() for output in printed(sweep) for row in output.splitlines()]
    return {(int(a), int(b)): float(ns) for a, b, ns in words}
