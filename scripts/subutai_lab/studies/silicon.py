"""Ping-pong, counters and locks, beside public measurements of real chips."""

import json
from collections.abc import Iterable, Mapping
from functools import reduce
from itertools import combinations, product
from statistics import fmean

from ..errors import InputError
from ..jobs import Settings, as_text
from ..report import units
from ..report.document import Row, Table
from . import silicon_contended as contended
from . import silicon_data, silicon_ping_pong
from .bench import Bench
from .findings import Findings
from .floor_plan import PingPong
from .own_programs import compiled
from .silicon_contended import Times
from .wording import errors, listed

TITLE = "Against real chips"
#: By configuration: the chip's name, the name of its measurements, and its CPUs.
_CHIPS = {"graviton2": ("Graviton2", "graviton2", 64), "icelake": ("Ice Lake", "icelake8375c", 32)}
#: Two real times that are closer than this have no order.
_TIE = 0.1
_PING_PONG = (
    "Two pinned threads flip one word by compare-and-swap, and a time is half a round trip. We fit"
    " a random quarter of the pairs, and execute the benchmark for the rest. Fitted are a router"
    " for each CPU or pair of CPUs, the line's home, the mesh's clock and the home's hit time. The"
    " size of the mesh and the kind of home were chosen on the same quarter. The plan is one of"
    " many that fit, and not the die's. The last column is the error of guessing the mean."
)
_CONTENDED = (
    "Each thread repeats one operation with no work between, on the first CPUs of the fitted chip."
    " The real run had 16 unknown cores of a shared machine,"
    " and Arm's instructions on a core that issues four at a time. Ours issues one. The ping-pong"
    " cannot tell how its constant time divides between the home and the cores, and we put it in"
    " the home. That lets an owner work while the next request is served, which makes contended"
    " counters too quick."
)


def run(bench: Bench) -> Findings:
    assert bench.outside.silicon is not None
    folder = bench.outside.silicon
    real = {
        chip: silicon_data.ping_pong(folder / f"pingpong_{file}.csv", cpus)
        for chip, (_, file, cpus) in _CHIPS.items()
    }
    real_locks = silicon_data.contended(folder / "contended_graviton2.csv")
    names = (*contended.COUNTERS, *contended.SPIN_LOCKS, *contended.SLEEPING)
    if missing := [key for key in product(names, contended.THREADS) if key not in real_locks]:
        raise InputError(f"{folder}/contended_graviton2.csv: it has no row for {missing[0]}")

    with compiled("pingpong.c", "-static") as program:
        fits = {chip: silicon_ping_pong.fit(bench, program, chip, real[chip]) for chip in _CHIPS}
    pairs = [_ping_pong_row(chip, fits[chip], real[chip]) for chip in _CHIPS]
    formats = dict.fromkeys(("Mean error", "Worst error", "Guess"), units.percent)
    caption = "Error of the one-way time, on the pairs that were not fitted."
    ping_pong = bench.part(
        "Ping-pong", silicon_data.SOURCES, _PING_PONG, Table("ping-pong", caption, pairs, formats)
    )

    with compiled("contended.c", "-static") as program:
        locks = contended.predict(bench, program, fits["graviton2"].settings, real_locks)
    verdict = _verdict(locks.ours, real_locks)
    table = _contended_table(locks.ours, real_locks)
    also_fitted = (
        "Two more values were fitted, on one row each: the time of an atomic that hits, and one"
        f" factor on all costs of `configs/linux.json`, which came out as {locks.kernel_factor}."
        " One choice was made with all rows in view: a load-reserved and its store-conditional"
        " count as one atomic."
    )
    on_locks = bench.part("Counters and locks", _CONTENDED, also_fitted, table)

    settings = {chip: dict(fit.settings) for chip, fit in fits.items()}
    settings["graviton2"] |= locks.settings
    fitted = bench.part("The fitted settings", _settings_table(bench, settings))
    means = listed(f"{row['Mean error']:.1%} on {row['Chip']}" for row in pairs)
    conclusion = f"The ping-pong times that were not fitted are off by a mean of {means}. {verdict}"
    return Findings(TITLE, conclusion, [ping_pong, on_locks, fitted])


def _ping_pong_row(chip: str, fit: silicon_ping_pong.Fit, real: PingPong) -> Row:
    sizes = [abs(ns / real[pair] - 1) for pair, ns in fit.predicted.items()]
    guess = fmean(fit.seen.values())
    return {
        "Chip": _CHIPS[chip][0],
        "Fitted pairs": len(fit.seen),
        "Predicted pairs": len(sizes),
        "Mean error": fmean(sizes),
        "Worst error": max(sizes),
        "Guess": fmean(abs(guess / real[pair] - 1) for pair in fit.predicted),
    }


def _verdict(ours: Times, real: Times) -> str:
    def off(names: Iterable[str]) -> str:
        fitted = contended.ATOMIC_ROW, contended.KERNEL_ROW
        return errors(ours[k] / real[k] - 1 for k in ours if k[0] in names and k not in fitted)

    def slope(times: Times) -> float:
        return (times["ticket spin", 16] - times["ticket spin", 2]) / 14

    locks = [(name, 16) for name in (*contended.SPIN_LOCKS, *contended.SLEEPING)]
    clear = [
        (a, b)
        for a, b in combinations(sorted(locks, key=real.__getitem__), 2)
        if real[b] > (1 + _TIE) * real[a]
    ]
    wrong = [f"`{a[0]}` against `{b[0]}`" for a, b in clear if ours[a] >= ours[b]]
    return (
        f"On Graviton2, the counters are off by {off(contended.COUNTERS)}, the spin locks by"
        f" {off(contended.SPIN_LOCKS)}, and the locks that enter the kernel by"
        f" {off(contended.SLEEPING)}. Each waiter adds {slope(ours):.0f} ns to our ticket lock, and"
        f" {slope(real):.0f} ns to the real one. With 16 threads, {len(clear) - len(wrong)} of the"
        f" {len(clear)} pairs of locks that differ by over {_TIE:.0%} are in the right order."
    ) + (f" The order is wrong for {listed(wrong)}." if wrong else "")


def _contended_table(ours: Times, real: Times) -> Table:
    rows: dict[str, Row] = {}
    for (name, threads), ns in ours.items():
        is_fitted = (name, threads) in (contended.ATOMIC_ROW, contended.KERNEL_ROW)
        cell = f"{units.number(round(ns, 1))} / {units.number(round(real[name, threads], 1))}"
        rows.setdefault(name, {"Benchmark": name})[str(threads)] = cell + " (fitted)" * is_fitted
    caption = "Nanoseconds between two operations on the whole chip, ours / real, by threads."
    return Table("contended", caption, list(rows.values()))


def _settings_table(bench: Bench, fitted: Mapping[str, Settings]) -> Table:
    rows: list[Row] = []
    for chip, settings in fitted.items():
        shipped = json.loads(bench.simulator.call(["config", "--config", *bench.profile(chip)]))
        for key, value in settings.items():
            in_file = reduce(dict.__getitem__, key.split("."), shipped)
            rows.append(
                {
                    "File": f"configs/{chip}.json",
                    "Setting": key,
                    "Fitted": as_text(value),
                    "In the file": "the same" if in_file == value else as_text(in_file),
                }
            )
    return Table("silicon-settings", "What this run fitted.", rows, folded=True)
