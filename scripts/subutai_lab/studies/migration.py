"""What a preemption or a migration costs a thread, beside Waechtler's formula and claims."""

from ..report import units
from ..report.curves import Curves
from ..report.document import Block, Format, Row, Table
from . import migration_balancing
from .bench import Bench
from .findings import Findings
from .migration_claims import Grid, claims
from .migration_samples import LINES_PER_KIB, SIDE, Experiment, Trial
from .wording import span

TITLE = "Migration and preemption"
_KIB = "Working set, KiB"
_LENGTH = "Preemption, us"
_AWAY = "Between the passes"
_PER_LINE = "Delay, ns a line"
_DELAY = "Delay, us"


_METHOD = (
    "This repeats the experiment of S. Waechtler, *Evaluation of migration costs in multi-core CPU"
    " scheduling* (2012). A thread walks a shuffled list with one node in each cache line, and"
    " writes to each. It makes a timed pass with warm caches, is preempted or moved to another"
    " core, and makes a second. The delay is the difference. Polluters are other threads that fill"
    " the caches with lists of their own. The source's formula for the worst delay is the number of"
    " lines, times the latency of memory less that of a warm line. Nothing was fitted."
)


def run(bench: Bench) -> Findings:
    experiment = Experiment(bench)
    grid = Grid.of(bench, experiment)
    method = bench.part(
        "Method",
        _METHOD,
        f"To keep runs short, the chip has {SIDE} x {SIDE} tiles, L1 data caches of"
        f" {experiment.l1_kib} KiB and {experiment.l2_kib} KiB of L2 in all. These stand for the"
        " source's private and shared caches, so compare shapes and not times. The polluters' lists"
        f" add up to twice the L2, which one polluter walks in {experiment.polluter_pass_us:,.0f}"
        " us. Kernel code takes time but touches no cache line in this model, so claim 2 below"
        " partly holds by construction.",
    )
    sizes = bench.part(
        "By working set",
        "A list that no longer stays in the L2 misses in the warm pass too. Polluters disturb both"
        " passes, so a small delay can be negative.",
        *_by_working_set(experiment, grid),
    )
    lengths = bench.part(
        "By the length of the preemption",
        "A polluter takes over the L1 first and the L2 later. It yields only now and then, so the"
        " thread is away for longer than it sleeps. The formula's memory latency includes writing"
        " a dirty line back, while the second pass replaces the polluter's clean lines.",
        *_by_length(experiment, grid),
    )
    by_distance = _by_distance(experiment, bench.size(full=(1, 2, 3, 7, 11, 15), quick=(3, 15)))
    distances = bench.part("By distance", by_distance)
    verdicts = claims(experiment, grid)
    findings = bench.part("The source's findings", verdicts, reuses=[method, sizes, lengths])
    on_balancing, balancing = migration_balancing.run(bench)

    direct = span((row["Direct cost, us"] for row in by_distance.rows), "{:.1f}".format)
    lines = experiment.l1_kib * LINES_PER_KIB
    per_line = span((1000 * row[_DELAY] / lines for row in by_distance.rows), units.count)
    holds = [row["Holds"] for row in verdicts.rows if row["Holds"] != "not tested"]
    conclusion = (
        f"Moving a thread to another core costs {direct} us, and then {per_line} ns for each line"
        f" that it had written in its old L1 cache. Of the {len(holds)} findings of Waechtler"
        f" (2012) that we can test, {holds.count('yes')} hold here. {on_balancing}"
    )
    return Findings(TITLE, conclusion, [method, sizes, lengths, distances, findings, balancing])


def _microseconds(value: float) -> str:
    return f"{round(value, 2) + 0.0:,.2f}"  # The sum turns -0.0 into 0.0.


def _by_working_set(experiment: Experiment, grid: Grid) -> list[Block]:
    trials = {
        "Idle, preempted": grid.idle_preemption,
        "Idle, moved": grid.idle_migration,
        "Loaded, briefly preempted": grid.brief_preemption,
        "Loaded, preempted": grid.loaded_preemption,
        "Loaded, moved": grid.loaded_migration,
    }
    experiment.measure(make(kib) for kib in grid.sizes for make in (Trial, *trials.values()))
    rows: list[Row] = [
        {_KIB: kib, "Warm, ns a line": experiment.latency_ns(kib)}
        | {name: experiment[make(kib)].delay_ns / 1000 for name, make in trials.items()}
        | {"Formula": experiment.formula_ns(kib) / 1000}
        for kib in grid.sizes
    ]
    caption = (
        f"Delay by working set, idle and beside {grid.POLLUTERS} polluters. A preemption"
        f" lasts {grid.long_us:,} us, or {grid.brief_us} if brief; a move is over 3 links."
    )
    drawn = [
        {_KIB: row[_KIB], "Event": name, _PER_LINE: 1000 * row[name] / LINES_PER_KIB / row[_KIB]}
        for row in rows
        for name in (*trials, "Formula")
    ]
    formats = dict.fromkeys(list(rows[0])[1:], _microseconds)
    return [
        Curves(drawn, _KIB, _PER_LINE, ["Event"]).chart("migration-working-set", caption),
        Table("migration-working-set", f"{caption} Delays are in us.", rows, formats),
    ]


def _by_length(experiment: Experiment, grid: Grid) -> list[Block]:
    events = {f"Preempted for {us:,} us": {"sleep_us": us} for us in grid.lengths_us}
    smallest = grid.swept_sizes[0]
    events["Moved"] = {"core": grid.TARGET}
    experiment.measure(Trial(kib, 1, **e) for kib in grid.swept_sizes for e in events.values())
    rows: list[Row] = [
        {"Event": name, _AWAY: experiment[Trial(smallest, 1, **event)].between_passes_ns / 1000}
        | {f"{k} KiB": experiment[Trial(k, 1, **event)].delay_ns / 1000 for k in grid.swept_sizes}
        for name, event in events.items()
    ]
    formula = {f"{kib} KiB": experiment.formula_ns(kib) / 1000 for kib in grid.swept_sizes}
    rows.append({"Event": "Formula", _AWAY: None} | formula)
    drawn = [
        {_KIB: kib, _LENGTH: us}
        | {"share": experiment[Trial(kib, 1, us)].delay_ns / experiment.formula_ns(kib)}
        for kib in grid.swept_sizes
        for us in grid.lengths_us
    ]
    caption = "Delay by the length of the preemption, beside one polluter on the thread's core"
    curves = Curves(drawn, _LENGTH, "share", [_KIB], y_title="Delay over the formula's")
    formats = dict.fromkeys([_AWAY, *formula], _microseconds)
    return [
        curves.chart("migration-length", f"{caption}."),
        Table("migration-length", f"{caption}, in us.", rows, formats),
    ]


def _by_distance(experiment: Experiment, cores: tuple[int, ...]) -> Table:
    trials = [Trial(experiment.l1_kib, core=core) for core in cores]
    experiment.measure(trials)
    rows = [
        {
            "Links": sum(divmod(trial.core, SIDE)),
            "Direct cost, us": experiment[trial].between_passes_ns / 1000,
            _DELAY: experiment[trial].delay_ns / 1000,
            "Added misses": experiment[trial].added_misses,
        }
        for trial in trials
    ]
    caption = (
        f"A move on the idle chip by distance, with {experiment.l1_kib} KiB. The direct cost is"
        " the time between the two passes."
    )
    formats: dict[str, Format] = dict.fromkeys(("Direct cost, us", _DELAY), _microseconds)
    return Table("migration-distance", caption, rows, formats | {"Added misses": units.count})
