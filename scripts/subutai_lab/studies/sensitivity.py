"""What it takes to get the published speedups: dearer software, or less computing."""

from itertools import product

from ..report import units
from ..report.curves import Curves
from ..report.document import Block, Row, Table
from .applications import PUBLISHED, model, note_on_lengths
from .bench import NO_UNIT, PROFILES, Bench, pivot
from .findings import Findings
from .wording import listed, span

TITLE = "Sensitivity"
_SCALED_COSTS = ("library_call", "system_call", "switch", "switch_overlap", "interrupt", "wakeup")


def run(bench: Bench) -> Findings:
    threads = bench.size(full=64, quick=16)
    published = {program: speedups[threads] for program, speedups in PUBLISHED.items()}
    by_cost = [row for program in published for row in _against_cost(bench, program, threads)]
    costs = bench.part(
        "Dearer software",
        f"Each program has {threads} threads. {note_on_lengths(bench)}",
        *_show(
            "software-cost",
            by_cost,
            published,
            "Software costs, times the default",
            "by the factor on the futex's costs of a call, a switch, an interrupt and a wake-up",
        ),
    )
    by_scale = [row for program in published for row in _against_scale(bench, program, threads)]
    scales = bench.part(
        "More or less computing",
        "`core.compute_scale` multiplies the time that a program computes between its calls.",
        *_show("compute-scale", by_scale, published, "core.compute_scale", "by that scale"),
    )
    return Findings(TITLE, _conclusion(by_cost, by_scale, published), [costs, scales])


def _conclusion(by_cost: list[Row], by_scale: list[Row], published: dict[str, float]) -> str:
    reached = {
        program: [r["x"] for r in by_cost if r["Program"] == program and r["speedup"] >= speedup]
        for program, speedup in published.items()
    }
    dearest, longest = (max(row["x"] for row in rows) for rows in (by_cost, by_scale))
    factors = {p: str(min(x)) if x else f"over {dearest}" for p, x in reached.items()}
    verdict = "differ" if len(set(factors.values())) > 1 else "do not differ"
    slow = [r["speedup"] for r in by_scale if r["x"] == longest and r["Profile"] == "thesis"]
    return (
        f"The programs {verdict} in how slow the futex must be to give the thesis's speedups."
        " Of the factors tried on its kernel costs, the first that reaches the published speedup"
        f" is {listed(f'{factor} for {program}' for program, factor in factors.items())}. With"
        f" {longest:,} times the computing between calls, the thesis profile gives {span(slow)},"
        f" where the thesis has {span(published.values())}."
    )


def _show(
    name: str, rows: list[Row], published: dict[str, float], x_title: str, varied: str
) -> list[Block]:
    keys = ["Program", "Published", *(["Profile"] if "Profile" in rows[0] else [])]
    rows = [row | {"Published": published[row["Program"]]} for row in rows]
    controls = [row | {"speedup": row["control"]} for row in rows if "control" in row]
    drawn = [
        row | {"Line": f"{row['Profile']} profile, {chip}" if "Profile" in row else chip}
        for chip, some in (("with the unit", rows), ("no unit", controls))
        for row in some
    ]
    curves = Curves(
        drawn,
        "x",
        "speedup",
        ["Line"],
        ["Program"],
        x_title,
        "Speedup",
        is_speedup=True,
        shares_y=False,
        published=published,
    )

    def table(table_name: str, caption: str, some: list[Row]) -> Table:
        wide = pivot(some, keys, "x", "speedup")
        return Table(table_name, caption, wide, dict.fromkeys(wide[0], units.speedup))

    caption = f"Speedup of `subutai` over `futex`, {varied}."
    control = "The control: the speedup that the cheaper kernel gives with no unit on the chip."
    return [
        curves.chart(name, caption),
        table(name, caption, rows),
        table(f"{name}-control", control, controls),
    ]


def _against_cost(bench: Bench, program: str, threads: int) -> list[Row]:
    factors = bench.size(full=(1, 3, 10, 30, 100, 300), quick=(1, 100))
    costs = bench.defaults()["os"]["costs"]
    dearer = [
        {"sync.backend": "futex"}
        | {
            f"os.backend_costs.futex.{cost}_cycles": factor * costs[f"{cost}_cycles"]
            for cost in _SCALED_COSTS
        }
        for factor in factors
    ]
    hardware, *software = bench.sweep(
        workloads=[model(bench, program, threads)], points=[{"sync.backend": "subutai"}, *dearer]
    ).rows
    return [
        {"Program": program, "x": factor, "speedup": row["total_ns"] / hardware["total_ns"]}
        | {"control": row["total_ns"] / software[0]["total_ns"]}
        for factor, row in zip(factors, software, strict=True)
    ]


def _against_scale(bench: Bench, program: str, threads: int) -> list[Row]:
    scales = bench.size(full=(0.01, 0.1, 1, 10, 100, 1000), quick=(1, 100))
    plain = [{"sync.backend": "futex"}, {"sync.backend": "subutai"}]
    rows: list[Row] = []
    for profile, scale in product(PROFILES, scales):
        futex, hardware, *control = bench.sweep(
            workloads=[model(bench, program, threads)],
            points=[*plain, NO_UNIT] if profile == "thesis" else plain,
            settings={"core.compute_scale": scale},
            config=bench.profile(profile),
        ).rows
        rows.append(
            {"Program": program, "Profile": profile, "x": scale}
            | {"speedup": futex["total_ns"] / hardware["total_ns"]}
            | ({"control": futex["total_ns"] / control[0]["total_ns"]} if control else {})
        )
    return rows
