"""subutai-lab report"""

import argparse
from pathlib import Path

from .errors import InputError
from .run_warnings import print_warnings

SUMMARY = "Draw a run, a comparison or a sweep as one HTML file, and its figures as PDF or PNG"


def add_format_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        action="append",
        choices=("pdf", "png", "svg"),
        help="of the figures; repeatable, and pdf by default",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        type=Path,
        metavar="RESULTS",
        help="a sweep's folder, or the JSON of subutai-vp run, compare or traffic",
    )
    parser.add_argument(
        "-o",
        "--out",
        type=Path,
        metavar="FILE",
        help="the page; by default NAME.html beside NAME.json, or report.html in a sweep's folder",
    )
    parser.add_argument(
        "--figures", type=Path, metavar="DIR", help="also write each figure here, and each table"
    )
    add_format_option(parser)
    parser.add_argument("--x", metavar="KEY", help="a sweep's varied key to put on the x axis")
    parser.add_argument(
        "--metric",
        action="append",
        metavar="COLUMN",
        help="a sweep's column to plot; repeatable, and by default all that differ between runs",
    )


def execute(arguments: argparse.Namespace) -> int:
    from .report import load_report, write_report
    from .report.inputs import blame_on

    source: Path = arguments.source
    if arguments.format and arguments.figures is None:
        raise InputError("--format is for the files of --figures DIR, which is missing")
    report = load_report(source, x=arguments.x, metrics=arguments.metric or ())
    page = arguments.out or (source if source.is_dir() else source.with_suffix(".html"))
    if page.is_dir():
        page /= "report.html"
    if page.exists() and page.samefile(source):
        raise InputError(f"the page would overwrite {source}; name another file with --out")
    with blame_on(source):
        written = write_report(report, page, arguments.figures, arguments.format or ["pdf"])
    print(*written, sep="\n")
    print_warnings(report.warnings)
    return 0
