"""A finished sweep, and the folder that holds it. docs/guide/sweeps.md gives the layout."""

import csv
import io
import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .checksum import was_edited, without_checksum
from .errors import InputError, SweepWarning
from .files import JsonObject, StrPath, check_format, read_json, write_whole
from .jobs import as_text
from .speedups import over_workloads

if TYPE_CHECKING:
    import pandas as pd

FORMAT = "subutai-sweep 1"
INDEX = "index.json"
RUNS = "runs"


def _cell(value: Any) -> str:
    if value is None:
        return ""
    # A spreadsheet would run a name such as =cmd() as a formula.
    is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    text = f"'{value}" if is_formula else as_text(value)
    return text.replace("\r", "\n")  # The csv module would leave a lone \r unquoted.


def csv_text(rows: Sequence[JsonObject]) -> str:
    """Rows with equal keys as CSV, in which text stays text."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, rows[0]))
    writer.writerows(map(_cell, row.values()) for row in rows)
    return text.getvalue()


def _frame(rows: Sequence[JsonObject]) -> "pd.DataFrame":
    import pandas as pd  # It takes half a second, which the command line need not wait for.

    def hashable(value: Any) -> Any:
        return as_text(value) if isinstance(value, list | dict) else value

    return pd.DataFrame([{key: hashable(value) for key, value in row.items()} for row in rows])


@dataclass(frozen=True)
class Sweep:
    """What a sweep found."""

    folder: Path
    command: str
    simulator: str
    varied: list[str]
    """The columns that tell the rows apart: `workload`, `sample`, the varied keys and `seed`."""
    metrics: list[str]
    baseline: JsonObject
    warnings: list[str]
    rows: list[JsonObject] = field(repr=False)
    speedup_rows: list[JsonObject] = field(repr=False)
    notes: list[str] = field(default_factory=list)
    """The simulator's notes on how to read the figures."""

    @property
    def table(self) -> "pd.DataFrame":
        """One row a run, as in results.csv."""
        return _frame(self.rows)

    @property
    def speedups(self) -> "pd.DataFrame":
        """One row a point, over its samples and seeds, as in speedups.csv. It needs a baseline."""
        return _frame(self.speedup_rows)

    @property
    def mean_rows(self) -> list[JsonObject]:
        return over_workloads(self.speedup_rows, self.varied, self.baseline)

    @property
    def means(self) -> "pd.DataFrame":
        """The geometric means over the workloads, as in means.csv. Empty with only one."""
        return _frame(self.mean_rows)

    def raw_results(self, row: int) -> JsonObject:
        """The simulator's JSON for one row of the table."""
        if self.rows[row]["error"] is not None:
            raise InputError(f"row {row} has no results: {self.rows[row]['error']}")
        path = self.folder / self.rows[row]["results_file"]
        stored = read_json(path)
        if was_edited(path.stem, stored):
            warnings.warn(f"{path} was changed after it was stored", SweepWarning, stacklevel=2)
        return without_checksum(stored)

    def save(self) -> None:
        write_whole(self.folder / "results.csv", csv_text(self.rows))
        for name, rows in (("speedups.csv", self.speedup_rows), ("means.csv", self.mean_rows)):
            if rows:
                write_whole(self.folder / name, csv_text(rows))
            else:
                (self.folder / name).unlink(missing_ok=True)
        index = {"format": FORMAT} | {name: getattr(self, name) for name in _STORED}
        write_whole(self.folder / INDEX, json.dumps(index, indent=1) + "\n")


_STORED = {
    "command": str,
    "simulator": str,
    "varied": list,
    "metrics": list,
    "baseline": dict,
    "warnings": list,
    "rows": list,
    "speedup_rows": list,
    "notes": list,
}


def load_sweep(folder: StrPath) -> Sweep:
    """Opens the folder that a sweep of this or any earlier release wrote."""
    path = Path(folder, INDEX)
    if not path.exists():
        unfinished = Path(folder, RUNS).is_dir()
        hint = "; run the sweep again to finish it" if unfinished else ""
        raise InputError(f"{folder} holds no finished sweep: it has no {INDEX}{hint}")
    index: JsonObject = {"notes": []} | read_json(path)  # Release 0.1.0 had no notes.
    check_format(index, FORMAT, path)
    for name, kind in _STORED.items():
        if not isinstance(index.get(name), kind):
            raise InputError(f"{path}: {name} is missing or damaged; run the sweep again")
    columns = [*index["varied"], *index["metrics"], "error", "results_file"]
    for number, row in enumerate(index["rows"]):
        if not isinstance(row, dict) or not all(str(column) in row for column in columns):
            raise InputError(f"{path}: row {number} is damaged; run the sweep again")
    return Sweep(Path(folder), **{name: index[name] for name in _STORED})
