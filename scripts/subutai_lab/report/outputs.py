"""Writing a report's files."""

from collections.abc import Sequence
from pathlib import Path

from ..files import StrPath, make_folder, write_whole
from .document import Report, write_warnings
from .page import render_html


def write_report(
    report: Report,
    html: StrPath,
    figures: StrPath | None = None,
    formats: Sequence[str] = ("pdf",),
) -> list[Path]:
    """Writes the page, and into the folder `figures` each chart, and each table as CSV.

    Beside each of those go the report's warnings, if it has any.
    Returns the paths. Everything is drawn first, so that a failure leaves older files as they were.
    """
    files: dict[Path, str | bytes] = {Path(html): render_html(report)}
    warnings: dict[Path, Sequence[str]] = {}
    if figures is not None:
        for name, chart in report.charts.items():
            files |= {Path(figures, f"{name}.{kind}"): chart.encode(kind) for kind in formats}
            warnings |= {Path(figures, f"{name}.{kind}"): chart.warnings for kind in formats}
        for name, table in report.tables.items():
            files[Path(figures, f"{name}.csv")] = table.csv()
            warnings[Path(figures, f"{name}.csv")] = table.warnings
    for path, content in files.items():
        make_folder(path.parent)
        write_whole(path, content)
    notes = [note for path, texts in warnings.items() for note in write_warnings(path, texts)]
    return [*files, *dict.fromkeys(notes)]
