import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import subutai_lab as lab
from helpers import Spy

BACKENDS = {"sync.backend": ["futex", "subutai"]}


def test_each_row_of_a_grid_is_the_run_with_its_settings(queue):
    table = lab.sweep(queue, BACKENDS | {"noc.link_cycles": np.arange(1, 3)}, metrics=["noc.flits"])
    points = list(zip(table["sync.backend"], table["noc.link_cycles"], strict=True))
    assert points == [("futex", 1), ("futex", 2), ("subutai", 1), ("subutai", 2)]
    for (backend, cycles), (_, row) in zip(points, table.iterrows(), strict=True):
        alone = lab.run(queue, {"sync.backend": backend, "noc.link_cycles": cycles})
        assert row["total_ns"] == alone.total_ns
        assert row["lock_p99_ns"] == alone.operations["lock"].p99_ns
        assert row["noc.flits"] == alone.noc.flits


def test_a_listed_point_shows_the_value_in_force_for_a_key_that_it_leaves_out(queue):
    table = lab.sweep(queue, points=[{}, {"mesh.width": 4}, {"sync_unit.tiles": [0, 1]}])
    assert list(table["mesh.width"]) == [8, 4, 8]
    assert table["sync_unit.tiles"][2] == "[0, 1]"


def test_generator_parameters_and_seeds_reach_the_generator(tmp_path):
    workload = lab.Generated("producer-consumer", params={"rounds": 5})
    lab.sweep(workload, {"workload.threads": [2, 3]}, seeds=2, out=tmp_path)
    runs = [lab.load_sweep(tmp_path).raw_results(row)["applications"][0] for row in range(4)]
    assert [len(run["threads"]) for run in runs] == [2, 2, 3, 3]
    assert len({run["trace_hash"] for run in runs}) == 4


def test_traffic_and_the_latency_table_can_be_swept():
    load = lab.sweep(
        vary={"traffic.rate": [0.02, 0.2]}, command="traffic", settings={"traffic.cycles": 2000}
    )
    assert list(load["accepted_flits_per_node_cycle"]) == pytest.approx([0.02, 0.2], rel=0.15)
    unit = lab.sweep(vary={"sync_unit.spm_cycles": [1, 3]}, command="latency-table")
    assert unit["lock.free.busy_ns"].diff()[1] == 4  # Two accesses, each two cycles slower.


def test_a_failed_point_is_a_row_with_its_error(traces, queue):
    with pytest.warns(lab.SweepWarning, match="3 of 4 points failed"):
        table = lab.sweep([queue, traces / "examples/deadlock.trace"], {"mesh.width": [0, 4]})
    assert list(table["total_ns"].notna()) == [False, True, False, False]
    assert list(table["error"].isna()) == [False, True, False, False]
    assert "mesh.width" in table["error"][0]
    assert "deadlock" in table["error"][3]


def test_the_simulators_warnings_are_passed_on(queue):
    small = {"sync_unit.tiles": [0], "sync_unit.control_entries": 1}
    with pytest.warns(lab.SweepWarning, match="1 of 2 runs .*=subutai: .* ran in software"):
        lab.sweep(queue, BACKENDS, settings=small)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"vary": {"mesh.widht": [4]}}, "did you mean 'mesh.width'"),
        ({"points": [{}, {"mesh.widht": 4}]}, "did you mean 'mesh.width'"),
        ({"vary": {"sync.backend": ["futex", "futx"]}}, 'did you mean "futex"'),
        ({"vary": {"sync.backend": "futex"}}, "expected a list"),
        ({"vary": {"mesh.width": []}}, "empty"),
        ({"vary": {"mesh.width": [4, 4]}}, "listed twice"),
        ({"vary": {"seed": [1, 2]}, "seeds": 2}, "seed is varied twice"),
        ({"vary": {"workload.threads": [4]}}, "a trace is fixed"),
        ({"vary": {"traffic.rate": [0.1]}}, "for the command traffic"),
        ({"vary": BACKENDS, "baseline": {"sync.backend": "ideal"}}, "are futex, subutai"),
        ({"vary": BACKENDS, "baseline": {"backend": "futex"}}, "did you mean 'sync.backend'"),
        ({"config": "absent.json"}, "absent.json"),
        ({"seeds": 0}, "1 or more"),
        ({"jobs": 0}, "1 or more"),
    ],
)
def test_a_slip_stops_the_sweep_before_anything_runs(arguments, message, queue, spy, tmp_path):
    with pytest.raises(lab.InputError, match=message):
        lab.sweep(queue, **arguments, simulator=spy.path, out=tmp_path / "out")
    assert spy.take_runs() == []
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "wrong", [lab.Generated("streamclutser"), lab.Generated("streamcluster", params={"nope": 1})]
)
def test_a_misspelt_generator_stops_the_sweep_before_anything_runs(wrong, queue, spy):
    with pytest.raises(lab.InputError, match="did you mean"):
        lab.sweep([queue, wrong], simulator=spy.path)
    assert spy.take_runs() == []


def test_a_run_is_repeated_only_when_trace_configuration_or_simulator_change(
    queue, simulator, spy, tmp_path
):
    trace, config = tmp_path / "queue.trace", tmp_path / "chip.json"
    shutil.copy(queue, trace)
    config.write_text('{"mesh": {"width": 4}}')

    def runs(**arguments):
        lab.sweep(trace, **{"config": config} | arguments, simulator=spy.path, out=tmp_path / "out")
        return len(spy.take_runs())

    assert runs() == 1
    trace.touch()
    assert runs() == 0
    assert runs(config=None, settings={"mesh.width": 4}) == 0
    assert runs(vary={"mesh.height": [4, 8]}) == 1
    config.write_text('{"mesh": {"width": 5}}')
    assert runs() == 1
    trace.write_text(trace.read_text() + "\n")
    assert runs() == 1
    Spy(spy.path.parent, simulator, "another build")
    assert runs() == 1


def test_a_deadlock_is_stored_but_a_damaged_run_is_repeated(traces, queue, spy, tmp_path):
    both = [queue, traces / "examples/deadlock.trace"]

    def sweep():
        with pytest.warns(lab.SweepWarning):
            return lab.sweep(both, simulator=spy.path, out=tmp_path)

    first = sweep()
    spy.take_runs()
    damaged = tmp_path / first["results_file"][0]
    damaged.write_bytes(damaged.read_bytes()[:100])
    assert sweep().equals(first)
    assert [line.split("/")[-1] for line in spy.take_runs()] == ["queue.trace"]


@pytest.mark.parametrize("place", ["out/runs", "cache"])
@pytest.mark.parametrize("edit", ["figure", "another run", "deadlock"])
def test_an_edited_run_is_simulated_again_with_a_warning(edit, place, queue, spy, tmp_path):
    def sweep():
        folders = {"out": tmp_path / "out", "cache": tmp_path / "cache"}
        return lab.sweep(queue, BACKENDS, simulator=spy.path, **folders)

    first = sweep()
    spy.take_runs()
    edited, other = (tmp_path / place / Path(file).name for file in first["results_file"])
    changes = {
        "figure": {"total_ns": 1},
        "another run": json.loads(other.read_text()),
        "deadlock": {"stuck": "for ever"},
    }
    edited.write_text(json.dumps(json.loads(edited.read_text()) | changes[edit]))
    if place == "cache":
        shutil.rmtree(tmp_path / "out")
    else:
        shutil.rmtree(tmp_path / "cache")
        with pytest.warns(lab.SweepWarning, match="was changed"):
            lab.load_sweep(tmp_path / "out").raw_results(0)
    with pytest.warns(lab.SweepWarning, match=f"{edited} was changed"):
        assert sweep().equals(first)
    assert len(spy.take_runs()) == 1


def test_a_run_that_was_stored_without_a_checksum_is_used_with_a_warning(queue, spy, tmp_path):
    first = lab.sweep(queue, simulator=spy.path, out=tmp_path)
    spy.take_runs()
    file = tmp_path / first["results_file"][0]
    file.write_text(json.dumps(lab.load_sweep(tmp_path).raw_results(0)))
    with pytest.warns(lab.SweepWarning, match="no checksum"):
        assert lab.sweep(queue, simulator=spy.path, out=tmp_path).equals(first)
    assert spy.take_runs() == []


def test_a_stored_run_is_still_a_results_file_for_the_simulator(queue, tmp_path):
    table = lab.sweep(queue, BACKENDS, out=tmp_path)
    files = [tmp_path / file for file in table["results_file"]]
    assert lab.run(queue, config=files[0]).total_ns == table["total_ns"][0]
    comparison = json.loads(lab.Simulator().call(["compare", *files, "--json=-"]))
    assert [run["total_ns"] for run in comparison["runs"].values()] == list(table["total_ns"])


def test_a_crash_fails_its_point_and_is_tried_again(queue, simulator, tmp_path):
    crashing = tmp_path / "crashing"
    crashing.write_text(
        f'#!/bin/sh\n[ $1 = run ] && mkdir "$0.once" && kill -KILL $$\nexec "{simulator}" "$@"\n'
    )
    crashing.chmod(0o755)
    with pytest.warns(lab.SweepWarning, match="ended by signal 9"):
        lab.sweep(queue, simulator=crashing, out=tmp_path)
    assert lab.sweep(queue, simulator=crashing, out=tmp_path)["total_ns"][0] > 0


def test_a_trace_that_changes_during_a_run_leaves_nothing_in_the_cache(queue, simulator, tmp_path):
    trace = shutil.copy(queue, tmp_path)
    editor = tmp_path / "editor"
    editor.write_text(f'#!/bin/sh\n[ $1 = run ] && echo >>"{trace}"\nexec "{simulator}" "$@"\n')
    editor.chmod(0o755)
    with pytest.raises(lab.LabError, match="changed while it was in use"):
        lab.sweep(trace, simulator=editor, out=tmp_path)
    assert list((tmp_path / "runs").iterdir()) == []


def test_a_shared_cache_fills_another_folder(queue, spy, tmp_path):
    for name in "ab":
        table = lab.sweep(queue, simulator=spy.path, out=tmp_path / name, cache=tmp_path / "cache")
    assert len(spy.take_runs()) == 1
    stored = json.loads((tmp_path / "b" / table["results_file"][0]).read_text())
    assert stored["total_ns"] == table["total_ns"][0]


def test_traces_of_one_name_get_different_labels(queue, tmp_path):
    copy = shutil.copy(queue, tmp_path)
    assert list(lab.sweep([queue, copy])["workload"]) == [str(queue), str(copy)]
