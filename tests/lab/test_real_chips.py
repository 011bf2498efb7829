"""The studies that need a user's measurements, on measurements that are made up here."""

import csv
import itertools
import json
import subprocess

import pytest

from subutai_lab import InputError, Simulator
from subutai_lab.studies import floor_plan, silicon_data, silicon_ping_pong
from subutai_lab.studies.bench import Bench
from subutai_lab.studies.own_programs import compiled
from subutai_lab.sweeping import Resources

HEADER = "cpu_a,cpu_b,one_way_ns\n"


def test_a_floor_plan_finds_the_time_of_a_hop():
    def hops(a, b):
        return abs(a % 4 - b % 4) + abs(a // 4 - b // 4)

    times = {
        (a, b): 30 + 1.5 * (hops(a, b) + hops(a, 6) + hops(b, 6))
        for a, b in itertools.combinations(range(12), 2)
    }
    plan = floor_plan.fit(times, 12, floor_plan.Grid(4, 3, 1, forwards=True), tries=8)
    assert plan.hop_ns == pytest.approx(1.5)
    assert plan.home_tile in (5, 6)  # A mirror image fits as well.


def test_a_chip_fitted_on_a_quarter_of_its_pairs_predicts_the_rest(tmp_path):
    real = {(a, b): 35.0 + 2 * (a % 5 + b % 5) for b, a in itertools.combinations(range(32), 2)}
    bench = Bench(Resources(cache=tmp_path), quick=True)
    with compiled("pingpong.c", "-static") as program:
        fit = silicon_ping_pong.fit(bench, program, "icelake", real)
    assert len(fit.predicted) == 372 == len(real.keys() - fit.seen.keys())
    assert fit.predicted == pytest.approx({pair: real[pair] for pair in fit.predicted}, rel=0.06)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "1,0,fast\n", r"times.csv:2: .*'fast'"),
        (HEADER + "1,0,nan\n", "times.csv:2: nan is no time"),
        (HEADER + "2,0,40\n", "times.csv:2: 2 and 0 are not two of the CPUs 0 to 1"),
        (HEADER.replace(",", ";") + "1;0;40\n", "no column 'cpu_a'"),
        (HEADER, "it has 0 pairs"),
    ],
)
def test_a_bad_measurement_is_named(tmp_path, text, message):
    (tmp_path / "times.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        silicon_data.ping_pong(tmp_path / "times.csv", 2)


def test_a_spreadsheets_file_reads_as_the_plain_one(tmp_path):
    text = "CPU_a, cpu_b ,one_way_ns\n1, 0, 40.5\n,,\n  \n"
    (tmp_path / "times.csv").write_text(text, "utf-8-sig", newline="\r\n")
    assert silicon_data.ping_pong(tmp_path / "times.csv", 2) == {(1, 0): 40.5}


def test_a_study_says_which_option_it_needs(lab):
    ended = lab("reproduce", "silicon")
    assert (ended.returncode, ended.stdout) == (2, "")
    assert "the study silicon needs --silicon" in ended.stderr


def test_host_costs_writes_a_configuration_that_the_study_runs_on(lab, tmp_path):
    host_costs = Simulator().path.parent / "tests/bench/host_costs"
    ended = subprocess.run([host_costs, tmp_path / "host.json"], capture_output=True, text=True)
    if "cannot run on CPU" in ended.stderr:
        pytest.skip(ended.stderr)
    config = json.loads(Simulator().call(["config", "--config", tmp_path / "host.json"]))
    assert (config["mesh"]["width"], config["sync"]["backend"]) == (2, "native")
    ended = lab("reproduce", "host", "--quick", "--host", "host.json", "--out", "out")
    assert ended.returncode == 0, ended.stderr
    with (tmp_path / "out/host.csv").open() as file:
        assert [row["Kind"] for row in csv.DictReader(file)] == ["fitted"] + 3 * ["predicted"]
