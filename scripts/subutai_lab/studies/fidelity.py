"""How far a replayed trace is from executing its program, and whether the run says so."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

from ..report import units
from ..report.document import Row, Table
from .bench import Bench
from .fidelity_programs import own_programs, programs_in
from .fidelity_runs import BACKENDS, CLEAR, Comparison, compare
from .findings import Findings
from .wording import counted, listed, span

TITLE = "Replay against execution"
#: A speedup that is further than this from the execution's is a miss.
MISS = 0.05

Comparisons = Sequence[Comparison]

_METHOD = (
    f"Each program is executed under {listed(f'`{name}`' for name in BACKENDS)}, and each"
    " execution emits a trace without accesses. Each trace is replayed under all three. A"
    " *comparison* takes one trace and another back end than the one that emitted it. It sets the"
    " speedup between the two replays beside the speedup between the two executions, and its"
    " *error* is their relative difference. Times are those of the region of interest, or of the"
    " whole run if the program marks none. The winner is *clear* if one execution takes at least"
    f" {CLEAR:.0%} longer than the other."
)
_OWN = (
    "Our own programs are the stencil of the examples and four that are written to be hard to"
    " replay: a thread pool on a condition, one on semaphores, threads that poll under a mutex,"
    " and a barrier made of a mutex and a condition. `--programs DIR` adds the"
    " program files of a folder, which write `{threads}` where the number of threads goes. These"
    " are the *outside programs*, and none of them comes with the simulator."
)
_NOT_INDEPENDENT = (
    "This check is not independent: the replay's rules and warnings were developed on these"
    " programs, so expect them to do worse on others."
)


def run(bench: Bench) -> Findings:
    given = programs_in(bench.outside.programs) if bench.outside.programs else {}
    thread_counts = bench.size(full=(16, 64), quick=(16,))
    outside = compare(bench, given, thread_counts)
    with own_programs(bench) as programs:
        own = compare(bench, programs, thread_counts)
    every = [*outside, *own]

    conclusion = _verdict("our own programs, most of which are written to be hard to replay", own)
    if outside:
        subject = f"outside programs ({counted(len(given), 'program file')})"
        conclusion = f"{_verdict(subject, outside)} {conclusion}"
    conclusion += f" {_warned(every)} The inputs are small."
    groups = {"Outside programs": outside, "Our own programs": own}
    return Findings(
        TITLE,
        conclusion,
        [
            bench.part("Error of the speedup", _METHOD, _summary(groups), _sizes(every)),
            bench.part("Each program", _OWN, _by_program(every), _all_rows(every)),
            bench.part(
                "Do the warnings catch the misses?",
                f"{_warned(every)} {_unwarned(every)}",
                _warning_table(every),
                _NOT_INDEPENDENT,
            ),
        ],
    )


def _is_miss(one: Comparison) -> bool:
    return abs(one.error) > MISS


def _worst(some: Comparisons) -> Comparison:
    return max(some, key=lambda one: abs(one.error))


def _mean_error(some: Comparisons) -> float:
    return fmean(abs(one.error) for one in some)


def _case(one: Comparison) -> str:
    return f"{one.program} with {one.threads} threads, `{one.target}` over `{one.source}`"


def _verdict(subject: str, some: Comparisons) -> str:
    worst = _worst(some)
    wrong = sum(one.has_wrong_winner for one in some)
    return (
        f"On {subject}, a replay's speedup is off by {_mean_error(some):.1%} on average and by"
        f" {abs(worst.error):.1%} at worst ({worst.program}). It names the wrong winner in"
        f" {wrong or 'none'} of the {sum(one.is_clear for one in some)} comparisons that have a"
        " clear one."
    )


def _warned(every: Comparisons) -> str:
    misses = [one for one in every if _is_miss(one)]
    good = [one for one in every if not _is_miss(one)]
    return (
        f"A warning points to execution in {sum(bool(one.warnings) for one in misses)} of the"
        f" {len(misses)} comparisons that are off by more than {MISS:.0%}, and in"
        f" {sum(bool(one.warnings) for one in good)} of the other {len(good)}."
    )


def _unwarned(every: Comparisons) -> str:
    silent = [one for one in every if not one.warnings]
    if not silent:
        return "Every comparison has one."
    worst = _worst(silent)
    return f"The worst error without a warning is {abs(worst.error):.1%}, for {_case(worst)}."


def _sizes(every: Comparisons) -> str:
    millions = span((one.instructions / 1e6 for one in every), units.number)
    own_errors = [abs(one.own_error) for one in every]
    return (
        f"The inputs are small: an execution has {millions} million instructions. Starting up"
        " then takes much of a run, and brings the back ends closer together, so the rows with a"
        " clear winner are the harder test. Under the back end that emitted it, a trace's time is"
        f" off by {fmean(own_errors):.1%} on average and by {max(own_errors):.1%} at worst."
    )


def _figures(some: Comparisons) -> Row:
    return {
        "Comparisons": len(some),
        "Mean error": _mean_error(some),
        "Worst error": abs(_worst(some).error),
        "Wrong winners": sum(one.has_wrong_winner for one in some),
    }


_SHARES = dict.fromkeys(("Mean error", "Worst error"), lambda share: f"{share:.1%}")


def _summary(groups: Mapping[str, Comparisons]) -> Table:
    subsets: dict[str, Callable[[Comparison], bool]] = {
        "all": lambda one: True,
        "with a clear winner": lambda one: one.is_clear,
        "without a warning": lambda one: not one.warnings,
    }
    rows = []
    for group, every in groups.items():
        chosen = {name: list(filter(belongs, every)) for name, belongs in subsets.items()}
        chosen |= {f"emitted under {b}": [c for c in every if c.source == b] for b in BACKENDS}
        rows += [
            {"Programs": group, "Which": name} | _figures(some)
            for name, some in chosen.items()
            if some
        ]
    return Table("fidelity-summary", "The size of the error, whatever its sign.", rows, _SHARES)


def _by_program(every: Comparisons) -> Table:
    cases: dict[tuple[str, int], list[Comparison]] = {}
    for one in every:
        cases.setdefault((one.program, one.threads), []).append(one)
    rows = []
    for (program, threads), some in cases.items():
        unit = next(one for one in some if (one.source, one.target) == ("futex", "subutai"))
        rows.append(
            {
                "Program": program,
                "Threads": threads,
                "Executed": unit.executed,
                "Replayed": unit.replayed,
                "Mean error": _mean_error(some),
                "Worst error": abs(_worst(some).error),
                "Warned": f"{sum(bool(one.warnings) for one in some)} of {len(some)}",
            }
        )
    caption = (
        "The speedup of `subutai` over `futex`, executed and from the trace emitted under `futex`."
        " The last three columns are of all the program's comparisons."
    )
    formats = _SHARES | {"Executed": units.speedup, "Replayed": units.speedup}
    return Table("fidelity-programs", caption, rows, formats)


def _all_rows(every: Comparisons) -> Table:
    rows = [
        {
            "Program": one.program,
            "Threads": one.threads,
            "Emitted under": one.source,
            "Speedup of": one.target,
            "Executed": one.executed,
            "Replayed": one.replayed,
            "Error": one.error,
            "Warned": "yes" if one.warnings else "no",
        }
        for one in every
    ]
    formats = {"Executed": units.speedup, "Replayed": units.speedup, "Error": units.difference}
    return Table("fidelity", "Every comparison.", rows, formats, folded=True)


def _warning_table(every: Comparisons) -> Table:
    bands = {
        f"up to {MISS:.0%}": (-1, MISS),
        f"{MISS:.0%} to {3 * MISS:.0%}": (MISS, 3 * MISS),
        f"over {3 * MISS:.0%}": (3 * MISS, float("inf")),
    }
    rows = []
    for band, (low, high) in bands.items():
        some = [one for one in every if low < abs(one.error) <= high]
        warned = [one for one in some if one.warnings]
        rows.append(
            {
                "Error": band,
                "Not warned": len(some) - len(warned),
                "Warned": len(warned),
                "Only by the trace": sum(one.has_only_unseen_waits for one in warned),
            }
        )
    caption = (
        "A comparison is warned if one of its two replays says to execute the program. The last"
        " column counts those whose only warning is the trace's own, that the execution spun or"
        " waited outside the calls of a back end."
    )
    return Table("fidelity-warnings", caption, rows)
