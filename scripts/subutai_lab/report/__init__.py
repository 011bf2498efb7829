"""Pictures of a run, a comparison or a sweep. docs/guide/sweeps.md shows their use."""

from .document import Chart, Report, Table
from .inputs import load_report
from .outputs import write_report

__all__ = ["Chart", "Report", "Table", "load_report", "write_report"]
