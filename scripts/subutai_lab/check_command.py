"""subutai-lab check"""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from .checking import Verdict, check
from .errors import InputError
from .files import make_folder, write_whole
from .options import add_simulator_options
from .run_warnings import print_warnings
from .simulator import Simulator
from .suite import Figures, figures_path, read_figures, read_suite, write_figures

SUMMARY = "Run a suite of cases, and compare them with their stored figures"
DIFFERS = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("suite", type=Path, metavar="SUITE.json")
    parser.add_argument(
        "--update", action="store_true", help="store today's figures in SUITE.golden.json"
    )
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write JUnit XML")
    add_simulator_options(parser)


def _junit(suite: str, verdicts: Sequence[Verdict]) -> str:
    failures = sum(bool(verdict.problems) for verdict in verdicts)
    root = ElementTree.Element(
        "testsuite", name=suite, tests=str(len(verdicts)), failures=str(failures), errors="0"
    )
    for verdict in verdicts:
        case = ElementTree.SubElement(
            root, "testcase", classname=suite, name=verdict.name, time=f"{verdict.cpu_seconds:.3f}"
        )
        if verdict.problems:
            failure = ElementTree.SubElement(case, "failure", message=verdict.problems[0])
            failure.text = "\n".join(verdict.problems)
        if verdict.warnings:
            output = ElementTree.SubElement(case, "system-err")
            output.text = "\n".join(f"warning: {text}" for text in verdict.warnings)
    ElementTree.indent(root)
    text = ElementTree.tostring(root, encoding="unicode")
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", "?", text) + "\n"  # XML cannot hold these.


def _update(path: Path, verdicts: Sequence[Verdict], stored: Figures) -> None:
    """Stores the figures of every sound case. A faulty one keeps what it had."""
    figures = {}
    for verdict in verdicts:
        if kept := stored.get(verdict.name) if verdict.faults else verdict.figures:
            figures[verdict.name] = kept
        if not verdict.faults:
            for difference in verdict.differences:
                print(f"updated {verdict.name}: {difference}")
            verdict.differences.clear()
    write_figures(path, figures)
    print(f"Wrote {path}")


def execute(arguments: argparse.Namespace) -> int:
    suite: Path = arguments.suite
    cases = read_suite(suite)
    path = figures_path(suite)
    stored = read_figures(path)
    if arguments.junit:
        if arguments.junit.resolve() in (suite.resolve(), path.resolve()):
            raise InputError(f"--junit {arguments.junit} would overwrite an input")
        make_folder(arguments.junit.parent)
    verdicts = check(suite, cases, stored, Simulator(arguments.simulator), arguments.jobs)
    if arguments.update:
        _update(path, verdicts, stored)
        verdicts = verdicts[: len(cases)]
    if arguments.junit:
        write_whole(arguments.junit, _junit(suite.stem, verdicts))
    print_warnings(f"{one.name}: {text}" for one in verdicts for text in one.warnings)
    failed = [verdict for verdict in verdicts if verdict.problems]
    for verdict in failed:
        for problem in verdict.problems:
            print(f"FAILED {verdict.name}: {problem}")
    print(f"{len(verdicts) - len(failed)} of {len(verdicts)} cases pass")
    if any(verdict.differences and not verdict.faults for verdict in failed):
        print(f"If the change is meant, --update stores today's figures in {path}")
    return DIFFERS if failed else 0
