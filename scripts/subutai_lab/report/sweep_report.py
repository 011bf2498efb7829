"""The report of a sweep: it chooses what goes on the x axis, into lines and into panels."""

import re
from collections.abc import Sequence
from dataclasses import replace

from .. import run_warnings
from ..errors import InputError, unknown
from ..jobs import as_text
from ..plan import REPEATS, describe
from ..speedups import MEAN_LABEL, summarize, with_speedups
from ..sweep_folder import Sweep
from . import units
from .curves import Curves, group
from .document import Block, Caution, Report, Row, Section, Table, is_number

_BACKEND = "sync.backend"
_MOST_LINES = 8
_MOST_PANELS = 12
_MOST_LISTED_ROWS = 2000
_TITLES = {
    "workload": "Workload",
    "sample": "Sample",
    "workload.threads": "Threads",
    "sync.backend": "Back end",
    "traffic.rate": "Offered load (flits per tile and cycle)",
    "total_ns": "Run time",
    "region_ns": "Time in the region of interest",
    "instructions": "Instructions",
    "exit_status": "Exit status",
    "unseen_share": "Share of waiting that no back end sees",
    "lock_p99_ns": "Lock latency, p99",
    "barrier_wait_p99_ns": "Barrier wait, p99",
    "cond_wait_p99_ns": "Condition wait, p99",
    "packet_p99_ns": "Packet latency, p99",
    "fallback_share": "Share of calls that fell back",
    "busiest_link_utilization": "Load of the busiest link",
    "avg_packet_latency": "Mean packet latency (cycles)",
    "avg_network_latency": "Mean network latency (cycles)",
    "p99_latency": "Packet latency, p99 (cycles)",
    "avg_hops": "Mean hops",
    "accepted_flits_per_node_cycle": "Accepted flits per tile and cycle",
}


def sweep_report(sweep: Sweep, x: str | None = None, metrics: Sequence[str] = ()) -> Report:
    sweep = _with_baseline(sweep)
    if x is not None and x not in sweep.varied:
        raise unknown("varied key", x, sweep.varied)
    for metric in metrics:
        if metric not in sweep.metrics:
            raise unknown("metric", metric, sweep.metrics)
        if not _numbers(sweep.rows, metric):
            raise InputError(f"the metric '{metric}' cannot be plotted: no run has a number for it")
    x = x or _choose_x(sweep)
    notes = [f"Note: {note}." for note in sweep.notes]
    sections = [Section("Cautions", [*map(Caution, sweep.warnings), *notes])]
    if x is not None:
        sections += [
            Section("Speedup", _speedups(sweep, x, "speedup")),
            Section("Speedup in the region of interest", _speedups(sweep, x, "region_speedup")),
            Section("Metrics", _metrics(sweep, x, metrics or _telling_metrics(sweep))),
        ]
    sections.append(Section("Runs", _listing(sweep)))

    workloads = list(group(sweep.rows, ["workload"])) if "workload" in sweep.varied else []
    subject = ", ".join(workloads) if len(workloads) <= 4 else f"{len(workloads)} workloads"
    over = ", ".join(_changing(sweep.rows, sweep.varied)) or "one point"
    subtitle = f"{len(sweep.rows):,} runs over {over} · {sweep.simulator}"
    return Report(f"Sweep of {subject or sweep.command}", subtitle, sections)


def _with_baseline(sweep: Sweep) -> Sweep:
    """Where none was named, the first back end is the baseline, as in `subutai-vp compare`."""
    if sweep.baseline or sweep.command != "run" or _BACKEND not in sweep.varied:
        return sweep
    baseline = {_BACKEND: sweep.rows[0][_BACKEND]}
    rows = with_speedups(sweep.rows, sweep.varied, baseline)
    return replace(sweep, baseline=baseline, rows=rows, speedup_rows=summarize(rows, sweep.varied))


def _numbers(rows: Sequence[Row], column: str) -> list[float]:
    return [row[column] for row in rows if is_number(row.get(column))]


def _changing(rows: Sequence[Row], keys: Sequence[str]) -> list[str]:
    return [key for key in keys if len(group(rows, [key])) > 1]


def _choose_x(sweep: Sweep) -> str | None:
    def merit(key: str) -> tuple[bool, bool, bool, int]:
        numeric = len(_numbers(sweep.rows, key)) == len(sweep.rows)
        return key not in REPEATS, numeric, key not in sweep.baseline, len(group(sweep.rows, [key]))

    return max(_changing(sweep.rows, sweep.varied), key=merit, default=None)


def _telling_metrics(sweep: Sweep) -> list[str]:
    """Those that differ between runs, and the first in any case."""
    numeric = [metric for metric in sweep.metrics if _numbers(sweep.rows, metric)]
    return numeric[:1] + [m for m in numeric[1:] if len(set(_numbers(sweep.rows, m))) > 1]


def _lay_out(rows: list[Row], varied: Sequence[str], x: str, y: str) -> tuple[Curves, str]:
    """The curves, and a sentence on what did not fit."""
    others = [key for key in _changing(rows, varied) if key not in (x, *REPEATS)]
    few = [key for key in others if len(group(rows, [key])) <= _MOST_LINES]
    lines = sorted(few, key=lambda key: (key != _BACKEND, key == "workload"))[:1]
    panels = [key for key in others if key not in lines]
    groups = list(group(rows, panels).values())
    shown = [row for of_panel in groups[:_MOST_PANELS] for row in of_panel]
    cut = f" Only {_MOST_PANELS} of {len(groups)} panels are drawn."
    curves = Curves(shown, x, y, lines, panels, _TITLES.get(x, x), _TITLES.get(y, y))
    return curves, cut if len(groups) > _MOST_PANELS else ""


def _speedups(sweep: Sweep, x: str, y: str) -> list[Block]:
    rows = sweep.rows if x in REPEATS and sweep.baseline else sweep.speedup_rows
    keys = [key for key in sweep.varied if key not in REPEATS or key == x]
    means = [] if x in REPEATS else sweep.mean_rows
    if x not in sweep.baseline:  # Otherwise the baseline is a point on each line.
        rows, means = _without_baseline(rows, sweep), _without_baseline(means, sweep)
    if not _numbers(rows, y):
        return []
    mean_bars = [{"workload": MEAN_LABEL} | mean for mean in means if x == "workload"]
    curves, cut = _lay_out([*rows, *mean_bars], keys, x, y)
    compared = {key: rows[0][key] for key in sweep.baseline if key not in _changing(rows, keys)}
    what = y.replace("_", " ").capitalize()
    caption = (
        f"{what} {f'of {describe(compared)} ' if compared else ''}over {describe(sweep.baseline)}."
    )
    title = f"{what} over {describe(sweep.baseline).removeprefix(f'{_BACKEND}=')}"
    columns = {y: "Speedup"}
    if any(row.get(f"{y}_low") is not None for row in rows):
        caption += " Geometric means of runs paired by seed, with 95% intervals."
        columns |= {f"{y}_low": "95% from", f"{y}_high": "to", "pairs": "Seeds"}
        if "sample" in sweep.varied:
            caption += " Where a workload has several samples, its interval is over those."
            columns |= {"pairs": "Pairs of runs", "samples": "Samples"}
    columns |= dict.fromkeys(_warnings_column(rows), "Warnings")
    listed = [
        _settings(row, keys) | {name: row[key] for key, name in columns.items()}
        for row in rows[:_MOST_LISTED_ROWS]
    ]
    formats = dict.fromkeys(("Speedup", "95% from", "to"), "{:.3f}".format)
    colours = list(group(sweep.rows, curves.lines))
    curves = replace(curves, y_title=title, is_speedup=True, colour_order=colours)
    name = y.replace("_", "-")
    return [
        curves.chart(name, caption + cut),
        Table(name, "The same speedups.", listed, formats, len(rows) > 16),
        *_mean_table(means, [key for key in keys if key != "workload"], y),
    ]


def _without_baseline(rows: Sequence[Row], sweep: Sweep) -> list[Row]:
    return [row for row in rows if any(row[key] != value for key, value in sweep.baseline.items())]


def _mean_table(means: Sequence[Row], keys: Sequence[str], y: str) -> list[Block]:
    if not means:
        return []
    columns = {y: "Geometric mean", f"{y}_least": "Least", f"{y}_most": "Most"}
    formats = dict.fromkeys(columns.values(), "{:.3f}".format)
    columns |= dict.fromkeys(_warnings_column(means), "Warnings")
    listed = [
        _settings(row, keys) | {name: row[key] for key, name in columns.items()}
        for row in means[:_MOST_LISTED_ROWS]
    ]
    caption = "The speedups over all workloads. There is no mean where one of them has no speedup."
    return [Table(f"{y.replace('_', '-')}-mean", caption, listed, formats, len(means) > 16)]


def _metrics(sweep: Sweep, x: str, metrics: Sequence[str]) -> list[Block]:
    repeats = [
        f"{key}s" for key in _changing(sweep.rows, sweep.varied) if key in REPEATS and key != x
    ]
    note = (
        f" Means over the {' and '.join(repeats)}, with the least and the most." if repeats else ""
    )
    charts: list[Block] = []
    for metric in metrics:
        rows = [row if is_number(row[metric]) else row | {metric: None} for row in sweep.rows]
        curves, cut = _lay_out(rows, sweep.varied, x, metric)
        file_stem = re.sub(r"[^\w.-]", "_", metric)[:100]
        charts.append(curves.chart(file_stem, f"{metric} against {x}.{note}{cut}"))
    return charts


def _settings(row: Row, keys: Sequence[str]) -> Row:
    """As they were given: not rounded, and with null as a value."""
    return {key: as_text(row[key]) for key in keys}


def _warnings_column(rows: Sequence[Row]) -> list[str]:
    return [run_warnings.COLUMN] if any(map(run_warnings.in_row, rows)) else []


def _listing(sweep: Sweep) -> list[Block]:
    failed = [row for row in sweep.rows if row["error"] is not None]
    formats = {metric: units.duration for metric in sweep.metrics if metric.endswith("_ns")}

    def table(name: str, caption: str, rows: list[Row], columns: list[str]) -> Table:
        if len(rows) > _MOST_LISTED_ROWS:
            caption += f" These are the first {_MOST_LISTED_ROWS:,}; results.csv has all."
        listed = [
            _settings(row, sweep.varied) | {key: row[key] for key in columns}
            for row in rows[:_MOST_LISTED_ROWS]
        ]
        return Table(name, caption, listed, formats, len(rows) > 16)

    failures = [table("failures", "Failed runs.", failed, ["error"])] if failed else []
    columns = [*sweep.metrics, "results_file", *_warnings_column(sweep.rows)]
    return [*failures, table("runs", "Every run.", sweep.rows, columns)]
