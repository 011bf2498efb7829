import json
from pathlib import Path

import pytest

import subutai_lab as lab
from subutai_lab.metric_check import check_metrics, example_results

RELEASE = Path(__file__).parent / "frozen/0.1.0"


def paths(node, prefix=""):
    """Of every figure, with a list's items both by index and by name."""
    if isinstance(node, dict):
        members = list(node.items())
    elif isinstance(node, list):
        members = list(enumerate(node))
        members += [(one["name"], one) for one in node if isinstance(one, dict) and "name" in one]
    else:
        return [prefix[:-1]]
    return [path for name, member in members for path in paths(member, f"{prefix}{name}.")]


@pytest.mark.parametrize(
    ("command", "file"),
    [("run", "results.json"), ("traffic", "traffic.json"), ("latency-table", "latency-table.json")],
)
def test_every_figure_of_real_results_passes(command, file):
    figures = paths(json.loads((RELEASE / file).read_text()))
    assert len(figures) > 200
    check_metrics(figures, command, lab.Simulator())


def test_a_standard_column_and_a_name_with_dots_pass():
    check_metrics(["lock_p99_ns", "objects.a.b.uses", "objects[7].uses"], "run", lab.Simulator())


def test_the_example_run_leaves_no_section_empty():
    example = example_results("run", lab.Simulator())
    assert {key for key, value in example.items() if not value} <= {"warnings", "notes"}


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("totl_ns", "did you mean 'total_ns'"),
        ("noc.flit", "did you mean 'noc.flits'"),
        ("objects.queue.wait", "did you mean 'objects.queue.wait_ns'"),
        ("applications.0.threads.3.sync", "did you mean 'applications.0.threads.3.sync_ns'"),
        ("sync_units.first.busy_ns", "did you mean 'sync_units.0.busy_ns'"),
        ("rcl.servers.0.section", "did you mean 'rcl.servers.0.sections'"),
        ("energy.total", "did you mean 'energy.total_pj'"),
        ("config.mesh.widht", "did you mean 'config.mesh.width'"),
        ("caches.l2", "is a group"),
        ("objects.queue", "is a group"),
    ],
)
def test_a_misspelt_metric_stops_the_sweep_before_its_runs(path, message, queue, spy, tmp_path):
    with pytest.raises(lab.InputError, match=message):
        lab.sweep(queue, metrics=[path], simulator=spy.path, out=tmp_path / "out")
    assert not any(queue.name in line for line in spy.take_runs())
    assert not (tmp_path / "out").exists()


def test_an_object_that_no_trace_has_costs_no_second_run(queue, spy, tmp_path):
    with pytest.raises(lab.InputError, match=r"did you mean 'objects\.queue'"):
        lab.sweep(queue, metrics=["objects.qeue.uses"], simulator=spy.path, out=tmp_path)
    lab.sweep(queue, metrics=["objects.queue.uses"], simulator=spy.path, out=tmp_path)
    assert sum(queue.name in line for line in spy.take_runs()) == 1
