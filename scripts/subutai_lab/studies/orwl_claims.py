"""The findings of Campos Catelin (2018), each with a test on the tables of the ORWL study."""

from itertools import pairwise

from ..report import units
from ..report.document import Table
from .wording import MARGIN, span


def _column(table: Table, heading: str, variant: str) -> list[float]:
    return [row[heading] for row in table.rows if row["Synchronization"] == variant]


def ratios(table: Table, heading: str, above: str, below: str) -> list[float]:
    """For each case of the table, one variant's figure over another's."""
    pairs = zip(_column(table, heading, above), _column(table, heading, below), strict=True)
    return [first / second for first, second in pairs]


def table(stencil: Table, by_order: Table, by_threads: Table, cores: int) -> Table:
    library = [r for t in (stencil, by_order) for r in ratios(t, "Library, us", "queue", "ring")]
    short, *_, long = ratios(stencil, "Run, us", "queue", "ring")
    queue = [row for row in by_threads.rows if row["Synchronization"] == "queue"]
    best = min(queue, key=lambda row: row["Run, us"])["Threads"]
    utilization = _column(by_order, "Utilization", "queue")
    findings = (
        (
            "The ring spends 7 to 31 times less time in the library than the queue",
            f"{span(library)} times less",
            "yes" if min(library) >= 7 else "in direction" if min(library) > 1 else "no",
        ),
        (
            "The ring gains run time when work is short, and little when it is long",
            f"speedups of {short:.2f} and {long:.2f} on the stencil",
            "yes" if short > max(long, 1) + MARGIN else "no",
        ),
        (
            "On fixed work, the queue is fastest with one thread for each core",
            f"with {best} threads on {cores} cores",
            "yes" if best == cores else "no",
        ),
        (
            "The queue's utilization rises with the size of the problem",
            ", then ".join(map(units.percent, utilization)),
            "yes" if all(a < b for a, b in pairwise(utilization)) else "no",
        ),
    )
    caption = (
        "The findings of R. Campos Catelin, *Efficient implementation of the ordered read write"
        " locks model on multi-core architectures* (2018), on a machine with 24 cores. Its queue"
        " also has bookkeeping threads, which ours lacks."
    )
    rows = [dict(zip(("Finding", "Measured", "Holds"), one, strict=True)) for one in findings]
    return Table("orwl-claims", caption, rows)
