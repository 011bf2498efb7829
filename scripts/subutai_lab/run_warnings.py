"""The simulator's warnings about a run, which go wherever the run's figures go."""

import re
import sys
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from .errors import ResultWarning

COLUMN = "warnings"
SEPARATOR = " | "
"""Between the warnings in one cell of a table. A warning itself may have commas and semicolons."""


def warnings_of(results: Mapping[str, Any]) -> list[str]:
    """Of any command's JSON. What `traffic` wrote in release 0.1.0 has only `saturated`."""
    if "warnings" not in results and results.get("saturated"):
        return ["the mesh is saturated, so latency grows with the length of the run"]
    return list(results.get("warnings", ()))


def as_cell(texts: Iterable[str]) -> str | None:
    return SEPARATOR.join(dict.fromkeys(texts)) or None


def in_row(row: Mapping[str, Any]) -> list[str]:
    """The tables of release 0.1.0 lack the column."""
    cell: str | None = row.get(COLUMN)
    return cell.split(SEPARATOR) if cell else []


def kind_of(text: str) -> str:
    """Equal for warnings that differ only in their numbers."""
    return re.sub(r"\d[\d.,]*", "N", text)


def print_warnings(texts: Iterable[str]) -> None:
    for text in texts:
        print(f"warning: {text}", file=sys.stderr)


def warn_caller(texts: Iterable[str]) -> None:
    """Issues Python warnings that point at whoever called this function's caller."""
    for text in texts:
        warnings.warn(text, ResultWarning, stacklevel=3)
