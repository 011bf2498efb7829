"""Programs on the back end `futex`, beside the same programs on glibc's own code."""

from collections.abc import Iterator, Mapping

from ..report import units
from ..report.document import Row, Table
from ..workloads import Program
from .bench import Bench
from .fidelity_programs import own_programs, programs_in
from .findings import Findings
from .wording import errors, listed

TITLE = "Our futex against glibc's"
_FAR = 0.05
_METHOD = (
    "`futex` is the baseline of every trace, and is a model of glibc 2.36. A program can run on"
    " either, with the same kernel, so the difference is that model's error. `--programs DIR` adds"
    " program files to our own five. Those that use OpenMP are left out, since `futex` replaces"
    " their spinning barrier by one that sleeps, which is no model of it."
)
_NOT_INDEPENDENT = (
    "This is a calibration. The model's accesses were read from glibc's code with these programs"
    " in view, and `os.costs.library_call_cycles` is what an uncontended lock and unlock take"
    " there."
)


def run(bench: Bench) -> Findings:
    given = programs_in(bench.outside.programs) if bench.outside.programs else {}
    with own_programs(bench) as own:
        rows = list(_measure(bench, given | own))
    far = [
        f"{row['Program']} with {row['Threads']} threads ({units.difference(row['Difference'])})"
        for row in rows
        if abs(row["Difference"]) > _FAR
    ]
    conclusion = (
        f"Over {len(rows)} runs, a program's time on our futex differs from that on glibc's by"
        f" {errors(row['Difference'] for row in rows)}. It is more than {_FAR:.0%} off for"
        f" {listed(far)}."
    )
    formats = {"glibc": units.duration, "Difference": units.difference}
    table = Table("glibc", "The time under `native`, and how `futex` differs.", rows, formats)
    part = bench.part("Each program", _METHOD, _NOT_INDEPENDENT, table)
    return Findings(TITLE, conclusion, [part])


def _measure(bench: Bench, programs: Mapping[str, Program]) -> Iterator[Row]:
    counts = bench.size(full=(16, 64), quick=(4,))
    for name, program in programs.items():
        sweep = bench.sweep(
            workloads=[program],
            vary={"workload.threads": counts, "sync.backend": ("native", "futex")},
            metrics=["region_ns"],
        )
        inputs = sweep.raw_results(0)["applications"][0]["program"]["inputs"]
        if any("libgomp" in file["path"] for file in inputs):
            continue
        for threads, native, futex in zip(counts, sweep.rows[::2], sweep.rows[1::2], strict=True):
            yield {
                "Program": name,
                "Threads": threads,
                "glibc": native["region_ns"],
                "Difference": futex["region_ns"] / native["region_ns"] - 1,
            }
