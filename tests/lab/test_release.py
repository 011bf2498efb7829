"""What release 0.1.0 offered is still there. No simulated figure is compared."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from helpers import LAB, ROOT
from subutai_lab import load_results, load_sweep

RELEASE = Path(__file__).parent / "frozen/0.1.0"
NAMES = json.loads((RELEASE / "names.json").read_text())
TWO_TILES = "--set=mesh.width=2 --set=mesh.height=1"
#: The command that wrote each stored file.
COMMANDS = {
    "config.json": "config --config=config.json",
    "results.json": "run --config=config.json features.trace generated.trace",
    "comparison.json": f"compare {TWO_TILES} --backends=futex,subutai --set=sync_unit.tiles=[0]"
    " --set=sync_unit.control_entries=1 generated.trace",
    "advice.json": "advise --set=mesh.width=2 --set=mesh.height=2 generated.trace",
    "inspection.json": "inspect recorded.trace",
    "traffic.json": f"traffic {TWO_TILES} --cycles=1000",
    "latency-table.json": "latency-table",
}


def stored(name):
    return json.loads((RELEASE / name).read_text())


def output(*words, folder=RELEASE):
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


def fields(node, path=""):
    """Each field's path, in which the items of a list are all one."""
    if isinstance(node, list):
        return {path}.union(*(fields(item, f"{path}[]") for item in node))
    if isinstance(node, dict) and path != ".best.settings":  # Those depend on which trial wins.
        return {path}.union(*(fields(value, f"{path}.{key}") for key, value in node.items()))
    return {path}


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(RELEASE, tmp_path / "release")


@pytest.mark.parametrize("command", NAMES["options"])
def test_a_command_keeps_its_options(command, simulator):
    program, name = command.split()
    text = output(*([simulator] if program == "subutai-vp" else LAB), name, "--help")
    assert set(NAMES["options"][command].split()) <= set(re.findall(r"[\w-]+", text))


def test_every_study_keeps_its_name():
    assert set(NAMES["studies"].split()) <= set(output(*LAB, "reproduce", "--help").split())


def test_every_generator_keeps_its_parameters(simulator):
    for name, parameters in NAMES["generators"].items():
        assert set(parameters.split()) <= set(output(simulator, "generate", name, "--list").split())


def test_every_setting_keeps_its_choices(simulator):
    for key, choices in NAMES["choices"].items():
        for choice in choices.split():
            output(simulator, "config", f"--set={key}={choice}")


@pytest.mark.parametrize("file", COMMANDS)
def test_a_commands_json_keeps_its_fields(file, simulator):
    today = json.loads(output(simulator, *COMMANDS[file].split(), "--json=-"))
    assert fields(stored(file)) - fields(today) == set()
    assert today.get("format") == stored(file).get("format")


@pytest.mark.parametrize("file", ["config.json", "results.json"])
def test_a_stored_configuration_keeps_every_value(file, simulator):
    def holds(now, then):
        if isinstance(then, dict):
            return all(holds(now[key], value) for key, value in then.items())
        return now == then

    assert holds(json.loads(output(simulator, "config", "--config", file)), stored("config.json"))


@pytest.mark.parametrize("backend", ["futex", "subutai", "ideal"])
@pytest.mark.parametrize(
    ("pattern", "barrier_waits"), [("recorded.trace*", 2 * 2), ("generated.trace*", 3 * 2)]
)
def test_a_stored_trace_runs_whole(pattern, barrier_waits, backend, simulator):
    traces = sorted(RELEASE.glob(pattern))
    assert len(traces) > 1
    for trace in traces:
        text = output(simulator, "run", trace, f"--set=sync.backend={backend}", "--json=-")
        assert json.loads(text)["operations"]["barrier_wait"]["count"] == barrier_waits


def test_stored_results_can_be_compared(simulator, copy):
    shutil.copy(copy / "results.json", copy / "again.json")
    text = output(simulator, "compare", "results.json", "again.json", "--json=-", folder=copy)
    assert list(json.loads(text)["speedups"].values()) == [1, 1]


def test_stored_results_have_no_program_and_their_region_is_the_whole_run():
    results = load_results(RELEASE / "results.json")
    assert (results.region, results.region_ns) == (None, stored("results.json")["total_ns"])
    assert {(one.program, one.instructions) for one in results.applications} == {(None, 0)}


def test_a_stored_sweep_opens_whole_and_its_file_runs_into_the_same_folder(copy):
    then = load_sweep(copy / "sweep")
    pd.testing.assert_frame_equal(then.table, pd.read_csv(copy / "sweep/results.csv"))
    output(*LAB, "sweep", "plan.json", "--out=sweep", folder=copy)
    now = load_sweep(copy / "sweep")
    assert list(now.table)[: len(then.table.columns)] == list(then.table)
    assert list(now.speedups)[: len(then.speedups.columns)] == list(then.speedups)
    stable = [*then.varied, "operations.barrier_wait.count"]
    assert now.table[stable].equals(then.table[stable])


def test_a_stored_suite_differs_at_most_in_its_simulated_figures(lab):
    done = lab("check", RELEASE / "suite.json")
    assert done.returncode in (0, 4)
    assert " of 4 cases pass" in done.stdout
    for failure in re.findall("FAILED .*", done.stdout):
        assert re.match(r"FAILED standard \S+ \S+ stored [\d.]+, now [\d.]+", failure)


@pytest.mark.parametrize("program", ["runs.py", "sweeps.py", "reports.py"])
def test_a_python_program_still_runs(program, copy):
    output(sys.executable, f"python/{program}", folder=copy)


def test_shipped_files_keep_their_paths_in_the_checkout():
    assert [path for path in NAMES["checkout"] if not (ROOT / path).is_file()] == []


def test_shipped_files_keep_their_paths_when_installed(simulator, tmp_path):
    if not (simulator.parent / "cmake_install.cmake").exists():
        pytest.skip("the simulator is not in a build folder")
    output("cmake", "--install", simulator.parent, "--prefix", tmp_path)
    assert [path for path in NAMES["installed"] if not (tmp_path / path).is_file()] == []
