import math

import pytest

from subutai_lab import InputError, ResultWarning, SweepWarning, load_sweep, sweep
from subutai_lab.report import load_report
from subutai_lab.report.curves import Curves

IDEAL = {"sync.backend": "ideal", "mesh.width": 2, "mesh.height": 2}


@pytest.fixture
def trace(tmp_path):
    """Lasts 1,000 cycles where synchronization is free."""
    path = tmp_path / "work.trace"
    path.write_text("subutai-trace 1\nthread 0\nlock m\ncompute 1000\nunlock m\n")
    return path


def lines(axes):
    """The points of each line that has markers, by its label."""
    drawn = [line for line in axes.lines if line.get_marker() in "os^D"]
    return {line.get_label(): line.get_xydata().tolist() for line in drawn}


def test_the_key_with_most_numbers_is_the_x_axis_and_another_makes_the_lines(trace, tmp_path):
    vary = {"clock_mhz": [1000, 500], "core.compute_scale": [4, 1, 2]}
    sweep(trace, vary, settings=IDEAL, out=tmp_path)
    report = load_report(tmp_path)
    assert list(report.charts) == ["total_ns"]
    axes = report.charts["total_ns"].figure().axes[0]
    assert (axes.get_xlabel(), axes.get_xscale()) == ("core.compute_scale", "log")
    assert lines(axes) == {
        "clock_mhz = 1000": [[1, 1000], [2, 2000], [4, 4000]],
        "clock_mhz = 500": [[1, 2000], [2, 4000], [4, 8000]],
    }
    chosen = load_report(tmp_path, x="clock_mhz").charts["total_ns"].figure().axes[0]
    assert lines(chosen)["core.compute_scale = 2"] == [[500, 4000], [1000, 2000]]


def test_a_baseline_on_the_x_axis_is_a_point_of_its_curve(trace, tmp_path):
    vary = {"clock_mhz": [500, 1000, 2000]}
    sweep(trace, vary, settings=IDEAL, baseline={"clock_mhz": 1000}, out=tmp_path)
    axes = load_report(tmp_path).charts["speedup"].figure().axes[0]
    assert list(lines(axes).values()) == [[[500, 0.5], [1000, 1], [2000, 2]]]


def test_without_a_baseline_speedups_are_over_the_first_back_end(trace, tmp_path):
    table = sweep(trace, {"sync.backend": ["futex", "ideal"]}, out=tmp_path)
    axes = load_report(tmp_path).charts["speedup"].figure().axes[0]
    assert axes.get_ylabel() == "Speedup over futex"
    assert [bar.get_height() for bar in axes.patches] == pytest.approx(
        [1, table.total_ns[0] / 1000]
    )


def test_error_bars_are_the_sweeps_intervals(trace, tmp_path):
    vary = {"sync.backend": ["futex", "ideal"], "core.compute_scale": [1, 2]}
    noise = {"core.compute_jitter": 0.5}
    sweep(trace, vary, settings=noise, seeds=3, baseline={"sync.backend": "futex"}, out=tmp_path)
    ideal = [row for row in load_sweep(tmp_path).speedup_rows if row["sync.backend"] == "ideal"]
    (bars,) = load_report(tmp_path).charts["speedup"].figure().axes[0].collections
    assert [list(bar[:, 1]) for bar in bars.get_segments()] == [
        pytest.approx([row["speedup_low"], row["speedup_high"]]) for row in ideal
    ]


def test_a_failed_point_leaves_a_gap_and_is_listed(trace, tmp_path, lab):
    limited = IDEAL | {"limits.simulated_ms": 0.01}
    with pytest.warns(SweepWarning):
        sweep(trace, {"core.compute_scale": [1, 2, 50]}, settings=limited, out=tmp_path / "out")
    report = load_report(tmp_path / "out")
    with pytest.warns(ResultWarning, match="1 of 3 points failed"):
        (points,) = lines(report.charts["total_ns"].figure().axes[0]).values()
    assert [math.isnan(y) for _, y in points] == [False, False, True]
    assert [row["core.compute_scale"] for row in report.tables["failures"].rows] == ["50"]
    assert lab("report", "out").returncode == 0
    assert "1 of 3 points failed" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_a_misspelt_axis_names_the_nearest(trace, tmp_path):
    sweep(trace, {"clock_mhz": [500, 1000]}, settings=IDEAL, out=tmp_path)
    with pytest.raises(InputError, match="did you mean 'clock_mhz'"):
        load_report(tmp_path, x="clock")
    with pytest.raises(InputError, match="did you mean 'total_ns'"):
        load_report(tmp_path, metrics=["total"])


def test_a_sweep_of_one_point_is_only_a_table(trace, tmp_path):
    sweep(trace, settings=IDEAL, out=tmp_path)
    report = load_report(tmp_path)
    assert not report.charts
    assert report.tables["runs"].rows[0]["total_ns"] == 1000


def test_a_series_keeps_its_colour_in_every_panel_and_its_place_in_the_legend():
    rows = [
        {"panel": panel, "line": line, "x": x, "y": x}
        for panel, line in (("a", "_first"), ("a", "$second$"), ("b", "$second$"))
        for x in (1, 2)
    ]
    figure = Curves(rows, "x", "y", ["line"], ["panel"]).chart("name", "caption").figure()
    left, right = figure.axes
    assert right.lines[0].get_color() == left.lines[1].get_color() != left.lines[0].get_color()
    assert [text.get_text().strip() for text in figure.legends[0].texts] == ["_first", "$second$"]
