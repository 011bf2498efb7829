"""subutai-lab reproduce"""

import argparse
import sys
import textwrap
from pathlib import Path

from .errors import InputError, unknown
from .files import make_folder
from .options import add_simulator_options
from .report_command import add_format_option
from .studies import COMPILING, NEEDING_AN_OPTION, STUDIES, USERS_OF
from .sweeping import Resources

SUMMARY = "Rerun the validation studies and set our figures beside the published ones"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = "studies:\n" + "\n".join(f"  {name:17}{what}" for name, what in STUDIES.items())
    parser.add_argument("studies", nargs="*", metavar="STUDY", help="by default all of them")
    parser.add_argument("--quick", action="store_true", help="fewer and shorter runs, for CI")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="also write report.html, figures and CSV here"
    )
    parser.add_argument(
        "--pages",
        type=Path,
        metavar="DIR",
        help="also write a Markdown page for each study here, with its images and an index",
    )
    for option, value, what in (
        ("programs", "DIR", "program files to add"),
        ("silicon", "DIR", "measurements of real chips"),
        ("host", "FILE", "this machine's configuration, from host_costs"),
    ):
        users = ", ".join(USERS_OF[option])
        parser.add_argument(f"--{option}", type=Path, metavar=value, help=f"{what}, for: {users}")
    add_format_option(parser)
    add_simulator_options(parser)


def _chosen_studies(arguments: argparse.Namespace) -> list[str]:
    from .studies.own_programs import COMPILER, can_compile

    lacks = {name: f"--{name}" for name in NEEDING_AN_OPTION if getattr(arguments, name) is None}
    if not can_compile():
        lacks |= dict.fromkeys(COMPILING, COMPILER)
    names = list(dict.fromkeys(arguments.studies))
    for name in names:
        if name not in STUDIES:
            raise unknown("study", name, STUDIES)
        if name in lacks:
            raise InputError(f"the study {name} needs {lacks[name]}")
    if not names:
        for name, missing in lacks.items():
            print(f"Leaving out the study {name}, which needs {missing}", file=sys.stderr)
        names = [name for name in STUDIES if name not in lacks]
    for option, users in USERS_OF.items():
        path = getattr(arguments, option)
        if path is not None and not set(users) & set(names):
            raise InputError(f"--{option} is for {' or '.join(users)}, which will not run")
        if path is not None and not path.exists():
            raise InputError(f"--{option}: there is no {path}")
    return names


def execute(arguments: argparse.Namespace) -> int:
    from .report import Report, Table, write_report
    from .report.document import Caution, Section
    from .studies.bench import Bench, Outside
    from .studies.fidelity_programs import programs_in
    from .studies.findings import QUICK_NOTE
    from .studies.pages import write_index, write_page

    names = _chosen_studies(arguments)
    if arguments.programs is not None:
        programs_in(arguments.programs)  # A slip should show before the other studies have run.
    if arguments.out is not None:
        make_folder(arguments.out)
    elif arguments.format:
        raise InputError("--format is for the files of --out DIR, which is missing")
    if arguments.pages is not None:
        make_folder(arguments.pages)

    where = Resources(simulator=arguments.simulator, jobs=arguments.jobs)
    outside = Outside(arguments.programs, arguments.silicon, arguments.host)
    bench = Bench(where, quick=arguments.quick, outside=outside)
    sections = []
    if arguments.quick:
        caution = Caution(QUICK_NOTE)
        print(caution.text, file=sys.stderr)
        sections.append(Section("Size", [caution]))
    for number, name in enumerate(names, 1):
        print(f"Study {number} of {len(names)}: {name}", file=sys.stderr)
        findings = bench.study(name)
        sections.append(findings.section())
        print(f"## {sections[-1].title}\n")
        for block in sections[-1].blocks:
            if isinstance(block, Table):
                print(textwrap.fill(block.caption, 100), block.markdown(), sep="\n\n", end="\n\n")
            elif isinstance(block, str):
                print(textwrap.fill(block, 100), end="\n\n")
            elif isinstance(block, Caution):
                print(textwrap.fill(f"Warning: {block.text}", 100), end="\n\n")
        sys.stdout.flush()
        if arguments.pages is not None:
            write_page(arguments.pages, name, findings, quick=arguments.quick)
            write_index(arguments.pages)

    if arguments.out is not None:
        report = Report("Validation studies", bench.simulator.version, sections)
        page = arguments.out / "report.html"
        write_report(report, page, arguments.out, arguments.format or ["pdf"])
        print(f"Wrote {page}, and its figures and tables beside it", file=sys.stderr)
    if arguments.pages is not None:
        print(f"Wrote {len(names)} page(s) and the index in {arguments.pages}", file=sys.stderr)
    return 0
