"""Reads the user's measurements of real chips."""

import csv
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from ..errors import InputError
from .floor_plan import PingPong

T = TypeVar("T")

SOURCES = (
    "The measurements do not come with the simulator, and `--silicon DIR` names their folder."
    " The ping-pong times are from the `results` of Nicolas Viennot's"
    " [core-to-core-latency](https://github.com/nviennot/core-to-core-latency), at commit 96a943ac."
    " `pingpong_graviton2.csv` and `pingpong_icelake8375c.csv` have a row for each pair, with the"
    " columns `cpu_a`, `cpu_b` and `one_way_ns`. With a column `socket`, only socket 0 counts."
    " The counters and locks are from `results/g2-16` of Travis Downs's"
    " [concurrency-hierarchy-bench](https://github.com/travisdowns/concurrency-hierarchy-bench), at"
    " commit 1b3f7f8c. `contended_graviton2.csv` has the columns `benchmark`, `threads` and"
    " `system_ns_per_op`, which is the median time of an operation over the number of threads."
)


def ping_pong(path: Path, cpus: int) -> PingPong:
    def pair(row: dict[str, str]) -> tuple[tuple[int, int], float] | None:
        if int(row.get("socket", 0)) != 0:
            return None
        a, b = int(row["cpu_a"]), int(row["cpu_b"])
        if a == b or not (0 <= a < cpus and 0 <= b < cpus):
            raise ValueError(f"{a} and {b} are not two of the CPUs 0 to {cpus - 1}")
        return (a, b), _time(row["one_way_ns"])

    times = dict(filter(None, _rows(path, pair)))
    if len(times) < cpus * (cpus - 1) // 2:
        raise InputError(f"{path}: it has {len(times)} pairs, and not every pair of {cpus} CPUs")
    return times


def contended(path: Path) -> dict[tuple[str, int], float]:
    """By benchmark and threads."""

    def point(row: dict[str, str]) -> tuple[tuple[str, int], float]:
        return (row["benchmark"].strip(), int(row["threads"])), _time(row["system_ns_per_op"])

    return dict(_rows(path, point))


def _time(text: str) -> float:
    if not 0 < (ns := float(text)) < 1e9:
        raise ValueError(f"{text} is no time in ns")
    return ns


def _rows(path: Path, convert: Callable[[dict[str, str]], T]) -> Iterator[T]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, restval="")
        try:
            rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or []]
            filled = (row for row in rows if any(str(cell).strip() for cell in row.values()))
            yield from map(convert, filled)
        except KeyError as error:
            raise InputError(f"{path}: no column {error} among those between its commas") from None
        except UnicodeError:
            raise InputError(f"{path}: it is not UTF-8") from None
        except (ValueError, csv.Error) as error:
            raise InputError(f"{path}:{rows.line_num}: {error}") from None
