"""The unit's response times, beside Table 4.3 of the thesis."""

from ..report.document import Row, Table
from .bench import Bench, reference
from .findings import Findings
from .wording import listed

TITLE = "Sync unit latencies"


_METHOD = (
    "The unit implements the table, so agreement checks the code against its specification and is"
    " no evidence about real hardware. A time follows from the scratchpad accesses and the steps of"
    " the unit's state machine. The release of a barrier is the exception: it makes its real"
    " accesses and then idles until the table's time for each waiter has passed, so that row can"
    " never be too short. Its count of accesses includes that idle time."
)
_CONTRADICTIONS = (
    "The table's worst times for a broadcast and a signal add up steps from branches of which a"
    " request takes only one. We time the longest path that exists. Its best times for a barrier"
    " wait and a condition wait hold only when the queue entry taken is the last free one, so we"
    " measure both cases.",
    "The table charges each waiter of a barrier 11 accesses and 3 steps, where the steps that the"
    " thesis describes come to 9 and 1. Its reply times for allocate, lock and unlock are not what"
    " their own formulas give, and we follow the formulas.",
    "The list operations of its Appendix A have three slips: joining two queues omits a shift, a"
    " broadcast uses pointers that its own grant has changed, and the pointer to the previous entry"
    " keeps the free bit. We implement what was intended.",
)


def run(bench: Bench) -> Findings:
    rows = latencies(bench, "sync_unit_latency.csv")
    caption = "How long a request keeps the unit busy, beside Table 4.3 where it has the case."
    parts = [
        bench.part("Response times", _METHOD, Table("sync-unit", caption, rows)),
        bench.part("Where the thesis disagrees with itself", *_CONTRADICTIONS),
    ]
    return Findings(TITLE, agreement(rows, "Table 4.3"), parts)


def agreement(rows: list[Row], table: str) -> str:
    published = [row for row in rows if row["Thesis, ns"] is not None]
    other = [
        f"`{row['Request']}` ({row['Ours, ns']} ns against {row['Thesis, ns']})"
        for row in published
        if row["Difference, ns"]
    ]
    return (
        f"The sync unit takes the published time for {len(published) - len(other)} of the"
        f" {len(published)} requests that we compare with {table} of the thesis."
    ) + (f" It differs on {listed(other)}." if other else "")


def latencies(bench: Bench, reference_file: str) -> list[Row]:
    measured = bench.sweep(command="latency-table").raw_results(0)["scenarios"]
    rows = []
    for case in reference(reference_file):
        ours = measured[case["scenario"]]
        # "at most 42" is a worst case that no request reaches.
        published = int(case["published_ns"].split()[-1]) if case["published_ns"] else None
        rows.append(
            {
                "Request": case["scenario"],
                "Accesses": ours["accesses"],
                "Ours, ns": ours["busy_ns"],
                "Thesis, ns": published,
                "Difference, ns": None if published is None else ours["busy_ns"] - published,
            }
        )
    return rows
