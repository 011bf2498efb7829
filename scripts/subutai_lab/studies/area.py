"""What the sync units add to the chip, from Table 6.6 of the thesis."""

from ..report import units
from ..report.document import Format, Table
from .bench import Bench
from .findings import Findings

TITLE = "Area"
#: Control and queue entries: the thesis's scratchpad, a quarter of it, and 4 and 16 times it.
_ENTRIES = ((4, 26), (4, 122), (16, 488), (64, 1952))


def run(bench: Bench) -> Findings:
    sweep = bench.sweep(
        workloads=[bench.trace("examples/counter.trace")],
        points=[
            {"sync_unit.control_entries": control, "sync_unit.queue_entries": queue}
            for control, queue in _ENTRIES
        ],
        settings={"report.area": True},
    )
    rows = []
    for index, (control, queue) in enumerate(_ENTRIES):
        area = sweep.raw_results(index)["area"]
        rows.append(
            {
                "Objects": control,
                "Waiters": queue,
                "Bytes": area["scratchpad_bytes"],
                "Unit, um2": area["unit_um2"],
                "Of an interface": area["interface_overhead"],
                "All units, mm2": area["total_mm2"],
                "Of the chip": area["chip_overhead"],
                "Source": "estimate" if area["scratchpad_is_estimate"] else "Table 6.6",
            }
        )
    formats: dict[str, Format] = {"Of an interface": units.percent, "Of the chip": "{:.2%}".format}
    formats["All units, mm2"] = "{:.2f}".format
    caption = (
        "Area of 64 sync units at 28 nm, on a chip of 400 mm2. An estimate scales the thesis's"
        " scratchpad in proportion to its size. The registers that our extensions need are left"
        " out. For its own scratchpad the thesis prints 0.0010% and 0.010% of the chip, which do"
        " not follow from its areas."
    )
    own = next(row for row in rows if row["Source"] != "estimate")
    conclusion = (
        f"With the thesis's scratchpad of {own['Bytes']:,} bytes, a sync unit adds"
        f" {own['Of an interface']:.0%} to its network interface, and all units add"
        f" {own['Of the chip']:.2%} to the chip. This is arithmetic on Table 6.6 of the thesis; we"
        " synthesized nothing."
    )
    part = bench.part("By the size of the scratchpad", Table("area", caption, rows, formats))
    return Findings(TITLE, conclusion, [part])
