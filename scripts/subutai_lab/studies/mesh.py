"""Packet latency against offered load, beside BookSim 2."""

from ..report import units
from ..report.curves import Curves
from ..report.document import Block, Row, Table
from .bench import Bench, reference
from .findings import Findings

TITLE = "Mesh"
_TILES = 64
#: Loads up to this share of the highest stable one are clear of saturation and its noise.
_MODERATE = 0.8
_METHOD = (
    "BookSim 2 is the usual simulator of networks on chip. It was set up as our default 8 x 8 mesh,"
    " and nothing was fitted to it. Each tile sends packets of a fixed number of flits, the units"
    " that a link carries in one cycle, to the destinations that the pattern chooses. Each point is"
    " one run, and the two simulators draw different random numbers. The chart shows the mean"
    " latency of a packet at the loads where both are stable."
)


def run(bench: Bench) -> Findings:
    packets = bench.size(full=200_000, quick=10_000)
    cases = reference("noc_reference.csv")
    if bench.quick:
        cases = [case for case in cases if case["pattern"] in ("uniform", "hotspot")]
        cases = [case for case in cases if case["packet_flits"] == "3"]
    points = [_point(case, packets) for case in cases]
    measured = bench.sweep(command="traffic", points=points).rows
    rows = [_compare(ours, case) for ours, case in zip(measured, cases, strict=True)]

    stable = [
        {"curve": f"{row['Pattern']}: {row['Flits']} flits", "load": row["Load"]}
        | {"model": model, "latency": row[model]}
        for row in rows
        for model in ("Ours", "BookSim")
        if row["Difference"] is not None
    ]
    curves = Curves(
        stable, "load", "latency", ["model"], ["curve"], "Flits per tile and cycle", "Cycles"
    )
    formats = dict.fromkeys(("Ours", "BookSim"), "{:.2f}".format)
    formats_of_shares = dict.fromkeys(("Difference", "Throughput difference"), units.difference)
    blocks: list[Block] = [
        curves.chart("mesh", "Mean packet latency against offered load, up to saturation."),
        Table(
            "mesh",
            f"Mean packet latency in cycles, over about {packets:,} packets a point. A saturated"
            " mesh has none: its queues grow for as long as the run lasts.",
            rows,
            formats | formats_of_shares,
            folded=True,
        ),
    ]
    return Findings(TITLE, _conclusion(rows), [bench.part("Latency by load", _METHOD, *blocks)])


def _conclusion(rows: list[Row]) -> str:
    highest: dict[tuple[str, int], float] = {}
    for row in rows:
        if row["BookSim"] != "saturated":
            curve = row["Pattern"], row["Flits"]
            highest[curve] = max(highest.get(curve, 0), row["Load"])
    stable = [row for row in rows if row["Difference"] is not None]
    moderate = [r for r in stable if r["Load"] <= _MODERATE * highest[r["Pattern"], r["Flits"]]]
    usual, worst = (max(abs(row["Difference"]) for row in some) for some in (moderate, stable))
    alike = sum((row["Ours"] == "saturated") == (row["BookSim"] == "saturated") for row in rows)
    return (
        f"The mesh's mean packet latency is within {usual:.1%} of that in the network simulator"
        f" BookSim 2, up to {_MODERATE:.0%} of the highest load that BookSim sustains. Over all"
        f" stable loads it is within {worst:.1%}. The two agree on whether the mesh is saturated"
        f" at {alike} of {len(rows)} points."
    )


def _point(case: dict[str, str], packets: int) -> Row:
    flits, rate = int(case["packet_flits"]), float(case["offered_flits_per_node_cycle"])
    return {
        "traffic.pattern": case["pattern"],
        "traffic.packet_flits": flits,
        "traffic.rate": rate,
        "traffic.cycles": int(packets * flits / (_TILES * rate)),
    }


def _compare(ours: Row, case: dict[str, str]) -> Row:
    latency, accepted = "avg_packet_latency", "accepted_flits_per_node_cycle"
    ours_stable, theirs_stable = not ours["saturated"], case["saturated"] == "0"
    both = ours_stable and theirs_stable
    return {
        "Pattern": ours["traffic.pattern"],
        "Flits": ours["traffic.packet_flits"],
        "Load": ours["traffic.rate"],
        "Ours": ours[latency] if ours_stable else "saturated",
        "BookSim": float(case[latency]) if theirs_stable else "saturated",
        "Difference": ours[latency] / float(case[latency]) - 1 if both else None,
        "Throughput difference": ours[accepted] / float(case[accepted]) - 1,
    }
