"""Whole programs on `configs/gem5.json`, beside our runs of them in gem5."""

from ..errors import LabError
from ..report import units
from ..report.document import Row, Table
from ..workloads import Program
from .bench import Bench, reference
from .findings import Findings
from .own_programs import compiled, printed
from .wording import errors

TITLE = "Against gem5"
#: gem5 charges for an instruction that straddles two words, so the kernels are not compressed.
OPTIONS = ("-march=rv64g", "-static")
_SPINNING_KERNEL = "ticket"
_CHIP = (
    "We ran six small kernels in gem5 24.0.0.1, with system calls emulated. Its cores were"
    " TimingSimpleCPU at 1 GHz. Its caches were Ruby's MESI_Two_Level, with L1s of 32 KiB and four"
    " ways, and an L2 bank of 256 KiB and eight ways on each tile. Its mesh was Garnet, with XY"
    " routing, 32-bit links, two-cycle routers and one-cycle links. Four memories of 100 ns were at"
    " the corners. Debian 12's cross compiler built the kernels, and another may give other times."
)
_FIT = (
    "`configs/gem5.json` follows that description. Two values were fitted, on the runs with one"
    " thread alone: the L2's hit time and the memory's latency. One choice was made with the other"
    " runs in view. gem5's home does not await a confirmation when it hands out a shared copy, and"
    " if ours does, the ticket lock on 64 threads is several times too slow. What we do not model"
    " is Garnet's virtual channels, its separate link for each controller, and pseudo-LRU"
    " replacement."
)


def run(bench: Bench) -> Findings:
    theirs = reference("gem5.csv")
    if bench.quick:
        theirs = [row for row in theirs if int(row["instructions"]) < 2_000_000]
    with compiled("kernels.c", *OPTIONS) as kernels:
        sweep = bench.sweep(
            workloads=[Program(kernels, ["{kernel}", "{threads}", "{size}"])],
            points=[
                {f"workload.{key}": row[key] for key in ("kernel", "threads", "size")}
                | dict.fromkeys(("mesh.width", "mesh.height"), int(row["mesh_side"]))
                for row in theirs
            ],
            config=bench.profile("gem5"),
            metrics=["caches.l1d.misses"],
        )
    rows = [
        _row(published, output, ours["caches.l1d.misses"])
        for published, output, ours in zip(theirs, printed(sweep), sweep.rows, strict=True)
    ]
    predicted = [row for row in rows if row["Kind"] == "predicted"]
    without_spins = [row for row in predicted if row["Kernel"] != _SPINNING_KERNEL]
    conclusion = (
        f"On {len(predicted)} runs with several threads, which were not fitted, our times differ"
        f" from gem5's by {errors(row['Time'] for row in predicted)}. On the {len(without_spins)}"
        f" that do not spin, the L1 misses differ by {errors(r['Misses'] for r in without_spins)}."
    )
    caption = "gem5's time for each kernel and its L1 data misses, and how ours differ from them."
    formats = {
        "gem5, ns": units.count,
        "Time": units.difference,
        "gem5, misses": units.count,
        "Misses": units.difference,
    }
    table = Table("gem5", caption, rows, formats)
    return Findings(TITLE, conclusion, [bench.part("Times and misses", _CHIP, _FIT, table)])


def _row(theirs: dict[str, str], output: str, misses: int) -> Row:
    ours = dict(line.split() for line in output.splitlines())
    if ours["checksum"] != theirs["checksum"]:
        raise LabError(f"the kernel {theirs['kernel']} computed another checksum than in gem5")
    return {
        "Kernel": theirs["kernel"],
        "Threads": int(theirs["threads"]),
        "Size": int(theirs["size"]),
        "Mesh": "{0}x{0}".format(theirs["mesh_side"]),
        "Kind": "fitted" if theirs["threads"] == "1" else "predicted",
        "gem5, ns": int(theirs["region_ns"]),
        "Time": int(ours["region_ns"]) / int(theirs["region_ns"]) - 1,
        "gem5, misses": int(theirs["l1d_misses"]),
        "Misses": misses / int(theirs["l1d_misses"]) - 1,
    }
