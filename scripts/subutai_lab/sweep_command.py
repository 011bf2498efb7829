"""subutai-lab sweep"""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from . import run_warnings
from .errors import InputError
from .files import JsonObject, parse_json
from .jobs import COMMANDS, as_text
from .options import add_simulator_options
from .plan import Plan
from .programs import as_program, is_json, is_program_file
from .simulator import PROGRAM_FAILED
from .speedups import MEAN_LABEL, SPEEDUPS
from .sweep_file import read_plan
from .sweep_folder import Sweep
from .sweeping import Resources, carry_out
from .workloads import Application, Generated, Program, Samples, Workload, as_tuple

SUMMARY = "Run every combination of some settings; the same command resumes a broken sweep"
MAX_ROWS_SHOWN = 40


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def repeatable(name: str, metavar: str, text: str) -> None:
        parser.add_argument(name, action="append", default=[], metavar=metavar, help=text)

    parser.usage = "%(prog)s [OPTION]... [SWEEP.json] -o DIR [-- PROGRAM [ARG]...]"
    parser.epilog = (
        "In a program's arguments and variables, {NAME} stands for the value of workload.NAME, as "
        "in: --vary workload.threads=4,16,64 -- ./program {threads}"
    )
    parser.add_argument("file", nargs="?", metavar="SWEEP.json", help="options add to this sweep")
    parser.add_argument("-o", "--out", required=True, metavar="DIR", help="the folder to write")
    repeatable("--trace", "FILE", "a trace; several are taken in turn")
    repeatable("--program", "FILE", "a program file, or a program without arguments")
    repeatable("--generate", "NAME", "a generated workload; see workload.* under --vary")
    parser.add_argument(
        "--samples",
        action="append",
        nargs="+",
        default=[],
        metavar=("NAME", "FILE"),
        help="several traces of one program, which give it an interval",
    )
    parser.add_argument("--together", action="store_true", help="the workloads share the chip")
    parser.add_argument("--sysroot", metavar="DIR", help="where programs find their libraries")
    repeatable("--env", "NAME=VALUE", "give every program this variable")
    parser.add_argument("--stdin", metavar="FILE", help="every program's input; by default empty")
    parser.add_argument("--command", choices=COMMANDS, help="what to simulate; run by default")
    repeatable(
        "--vary",
        "KEY=V1,V2",
        "values of a configuration key, of workload.threads or workload.NAME, or of "
        "traffic.pattern, .rate, .packet_flits or .cycles",
    )
    repeatable("--set", "KEY=VALUE", "a setting for all runs; wins over files")
    repeatable("--config", "FILE", "a configuration file; later files win")
    parser.add_argument("--seeds", type=int, metavar="N", help="repeat each point with N seeds")
    repeatable("--baseline", "KEY=VALUE", "give speedups over the runs with this varied setting")
    repeatable("--metric", "PATH", "add a column, such as caches.l2.misses")
    parser.add_argument("--cache", metavar="DIR", help="also share results through this folder")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add_simulator_options(parser)
    parser.add_argument("-q", "--quiet", action="store_true", help="print only warnings and errors")


def _value(text: str) -> Any:
    """As in `subutai-vp --set`, what is not JSON is a string."""
    try:
        return parse_json(text)
    except ValueError:
        return text


def _values(text: str) -> list[Any]:
    """Splits at the commas outside brackets, so that a value may be a list."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "[{") - (character in "]}")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    if not all(part.strip() for part in parts):
        raise InputError(f"--vary: a value is empty in '{text}'; expected KEY=V1,V2")
    return [_value(part.strip()) for part in parts]


def _assignments(option: str, words: Sequence[str]) -> dict[str, str]:
    example = "OMP_NUM_THREADS=64" if option == "--env" else "mesh.width=4"
    texts: dict[str, str] = {}
    for word in words:
        key, equals, text = word.partition("=")
        if not key or not equals:
            raise InputError(f"{option} {word}: expected KEY=VALUE, as in {example}")
        if key in texts and option not in ("--set", "--env"):
            raise InputError(f"{option} names {key} twice")
        texts[key] = text
    return texts


def _after_dashes(words: Sequence[str]) -> list[Application]:
    """As in subutai-vp, the content decides, so a trace after `--` is still a trace."""
    if words and Path(words[0]).is_file() and not as_program(words[0]):
        return list(words)
    return [Program(words[0], words[1:])] if words else []


def _with_program_options(
    workloads: Sequence[Workload | Samples], arguments: argparse.Namespace
) -> Sequence[Workload | Samples]:
    """The options hold for every program of the sweep, and win over its own fields."""
    given = [name for name in ("sysroot", "env", "stdin") if getattr(arguments, name)]
    if not given:
        return workloads
    groups = [one.members if isinstance(one, Samples) else as_tuple(one) for one in workloads]
    if not any(as_program(one) for group in groups for one in group):
        raise InputError(f"--{given[0]} is for programs, and none is given")

    def changed(application: Application) -> Application:
        if not (program := as_program(application)):
            return application
        return replace(
            program,
            environment={**program.environment, **_assignments("--env", arguments.env)},
            sysroot=arguments.sysroot or program.sysroot,
            stdin=arguments.stdin or program.stdin,
        )

    return [
        replace(workload, members=list(map(changed, group)))
        if isinstance(workload, Samples)
        else list(map(changed, group))
        for workload, group in zip(workloads, groups, strict=True)
    ]


def _plan(arguments: argparse.Namespace) -> Plan:
    file, words = arguments.file, arguments.after_dashes
    if file is None and len(words) == 1 and is_json(words[0]) and not is_program_file(words[0]):
        file, words = words[0], []
    base = read_plan(file) if file else Plan()
    named = [*arguments.trace, *arguments.program, *map(Generated, arguments.generate)]
    named += _after_dashes(words)
    named += [Samples(name, files) for name, *files in arguments.samples]
    workloads = [*base.workloads, *([named] if arguments.together else named)]
    vary = {key: _values(text) for key, text in _assignments("--vary", arguments.vary).items()}

    def settings(option: str, words: Sequence[str]) -> JsonObject:
        return {key: _value(text) for key, text in _assignments(option, words).items()}

    return Plan(
        command=arguments.command or base.command,
        workloads=_with_program_options(workloads, arguments),
        vary={**base.vary, **vary},
        points=base.points,
        settings={**base.settings, **settings("--set", arguments.set)},
        config=[*base.config, *arguments.config],
        seeds=base.seeds if arguments.seeds is None else arguments.seeds,
        baseline=settings("--baseline", arguments.baseline) or base.baseline,
        metrics=[*base.metrics, *arguments.metric],
    )


def _print_overview(finished: Sweep) -> None:
    def text(column: str, value: Any) -> str:
        if value is None:
            return "-"
        return f"{value:.4f}" if column.startswith(tuple(SPEEDUPS)) else as_text(value)

    rows = finished.speedup_rows or finished.rows
    means = [{"workload": MEAN_LABEL} | mean for mean in finished.mean_rows]
    shown = [*rows[:MAX_ROWS_SHOWN], *means[:MAX_ROWS_SHOWN]]
    if finished.speedup_rows:
        columns = [name for name in rows[0] if not name.startswith("region_speedup_")]
    else:
        columns = finished.varied + finished.metrics[:1]
        columns += [name for name in ("region_ns", "instructions") if name in finished.metrics]
    columns = [name for name in columns if name != run_warnings.COLUMN]
    lines = [columns, *([text(name, row.get(name)) for name in columns] for row in shown)]
    # A warning is too long for a cell, so the cell has the number of a footnote.
    warnings = dict.fromkeys(warning for row in shown for warning in run_warnings.in_row(row))
    marks = {warning: f"[{number}]" for number, warning in enumerate(warnings, 1)}
    if marks:
        cells = ["".join(marks[one] for one in run_warnings.in_row(row)) or "-" for row in shown]
        lines = [
            [*line, cell] for line, cell in zip(lines, [run_warnings.COLUMN, *cells], strict=True)
        ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.rjust(width) for cell, width in zip(line, widths, strict=True)))
    if hidden := len(rows) + len(means) - len(shown):
        print(f"... and {hidden} more")
    for warning, mark in marks.items():
        print(mark, warning)
    for note in finished.notes:
        print(f"Note: {note}.")
    print(f"Wrote {Path(finished.folder, 'results.csv')}", file=sys.stderr)


def execute(arguments: argparse.Namespace) -> int:
    if not arguments.out:
        raise InputError("--out: expected the name of a folder")
    resources = Resources(
        out=arguments.out,
        cache=arguments.cache,
        simulator=arguments.simulator,
        jobs=arguments.jobs,
        scheduler=arguments.scheduler,
        progress=not arguments.quiet,
    )
    finished, errors = carry_out(_plan(arguments), resources)
    if not arguments.quiet:
        _print_overview(finished)
    run_warnings.print_warnings(finished.warnings)
    if len(errors) == len(finished.rows):
        return errors[0].exit_status
    all_failed = all(row["error"] or row.get("exit_status") for row in finished.rows)
    return PROGRAM_FAILED if all_failed else 0
