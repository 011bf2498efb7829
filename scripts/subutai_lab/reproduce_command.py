"""subutai-lab reproduce"""

import argparse
import sys
import textwrap
from pathlib import Path

from .errors import InputError, unknown
from .files import make_folder
from .options import add_simulator_options
from .report_command import add_format_option
from .studies import STUDIES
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
    parser.add_argument(
        "--programs", type=Path, metavar="DIR", help="program files to add to the study fidelity"
    )
    add_format_option(parser)
    add_simulator_options(parser)


def execute(arguments: argparse.Namespace) -> int:
    from .report import Report, Table, write_report
    from .report.document import Caution, Section
    from .studies.bench import Bench
    from .studies.fidelity_programs import COMPILER, can_compile, programs_in
    from .studies.findings import QUICK_NOTE
    from .studies.pages import write_index, write_page

    names = list(dict.fromkeys(arguments.studies or STUDIES))
    for name in names:
        if name not in STUDIES:
            raise unknown("study", name, STUDIES)
    if arguments.programs is not None:
        if "fidelity" not in names:
            raise InputError("--programs is for the study fidelity, which is not among those named")
        programs_in(arguments.programs)  # A slip should show before the other studies have run.
    elif not arguments.studies and not can_compile():
        print(f"Leaving out the study fidelity, which needs {COMPILER}", file=sys.stderr)
        names.remove("fidelity")
    if arguments.out is not None:
        make_folder(arguments.out)
    elif arguments.format:
        raise InputError("--format is for the files of --out DIR, which is missing")
    if arguments.pages is not None:
        make_folder(arguments.pages)

    where = Resources(simulator=arguments.simulator, jobs=arguments.jobs)
    bench = Bench(where, quick=arguments.quick, programs=arguments.programs)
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
