"""What a report says about executed programs."""

import shlex

from ..program_results import failures, program_cells, programs
from . import units
from .document import Block, Table, side_by_side
from .runs import Json, Runs

#: From this share on, waiting that no back end sees decides the comparison.
_MOSTLY_UNSEEN = 0.5


def failed(runs: Runs) -> list[str]:
    """A sentence for each program that did not end with status 0."""
    return [
        f"{name}: {text}" if len(runs) > 1 else text
        for name, run in runs.items()
        for text in failures(run).values()
    ]


def blocks(runs: Runs) -> list[Block]:
    """Empty if all applications are traces."""
    numbers = sorted({number for run in runs.values() for number in programs(run)})
    tables = [_table(runs, number, len(numbers) > 1) for number in numbers]
    return [*tables, *_note_on_unseen_waiting(runs)]


def _figures(application: Json) -> dict[str, str]:
    program = application["program"]
    waiting = program["waiting"]
    return {
        "Exit status": str(application["exit_status"]),
        "Instructions": units.count(application["instructions"]),
        "System calls": units.count(sum(program["system_calls"].values())),
        "Peak memory": f"{program['peak_memory_bytes'] / 2**20:,.1f} MiB",
        "Waiting in the back end": units.duration(waiting["taken_over_ns"]),
        "Waiting on its own futexes": units.duration(waiting["futex_ns"]),
        "Spinning in its own loops": units.duration(waiting["spin_ns"]),
        "Waiting that the back end cannot see": units.percent(waiting["unseen_share"]),
    }


def _table(runs: Runs, number: int, is_one_of_several: bool) -> Table:
    found = [programs(run).get(number) for run in runs.values()]
    columns = [_figures(one) if one else {} for one in found]
    first = next(filter(None, found))
    rows = {label: [column.get(label, "") for column in columns] for label in _figures(first)}
    command = shlex.join([first["name"], *first["program"]["arguments"]])
    name = f"program-{number}" if is_one_of_several else "program"
    return side_by_side(name, f"{command}. Waiting is summed over its threads.", runs, rows)


def _note_on_unseen_waiting(runs: Runs) -> list[str]:
    names = [
        name
        for name, run in runs.items()
        if run["config"]["sync"]["backend"] != "native"
        and program_cells(run).get("unseen_share", 0) >= _MOSTLY_UNSEEN
    ]
    note = (
        f"Under {', '.join(names)}, most of the waiting was in futex calls and spin loops of the"
        " program's own. No back end can shorten that, because they take over only pthread and"
        " GNU OpenMP calls."
    )
    return [note] if names else []
