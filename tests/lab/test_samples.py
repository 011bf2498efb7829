"""Time bases, samples, perturbed executions and means over workloads."""

import json

import pytest

import subutai_lab as lab
from helpers import cross_compile, read_csv
from subutai_lab.report import load_report

IDEAL = {"sync.backend": "ideal", "mesh.width": 2, "mesh.height": 2}
HALVED = {"vary": {"core.compute_scale": [1, 0.5]}, "baseline": {"core.compute_scale": 1}}
RACE = """
#include <pthread.h>
#include <stdio.h>
static char fresh[4][200][64], order[800];
static int taken;
static pthread_barrier_t start;
static void* race(void* own) {
  pthread_barrier_wait(&start);
  for (int round = 0; round < 200; ++round) {
    ((volatile char*)fresh[(long)own][round])[0] = 1;
    order[__atomic_fetch_add(&taken, 1, __ATOMIC_SEQ_CST)] = 'a' + (long)own;
  }
  return 0;
}
int main(void) {
  pthread_t threads[4];
  pthread_barrier_init(&start, 0, 4);
  for (long i = 1; i < 4; ++i) pthread_create(&threads[i], 0, race, (void*)i);
  race(0);
  for (long i = 1; i < 4; ++i) pthread_join(threads[i], 0);
  fwrite(order, 1, sizeof order, stdout);
}
"""


@pytest.fixture
def write(tmp_path):
    def trace(name, events, header=""):
        path = tmp_path / f"{name}.trace"
        path.write_text(f"subutai-trace 1\n{header}\nthread 0\n{events}\n")
        return path

    return trace


@pytest.fixture
def three(write):
    """Halving the compute speeds them up by 2, 1.5 and 1.125, whose geometric mean is 1.5."""
    shares = {"a": (1800, 0), "b": (1200, 600), "c": (400, 1400)}
    return [write(name, f"compute {work}\nsleep {rest}") for name, (work, rest) in shares.items()]


def test_a_replay_applies_the_headers_factor_unless_the_setting_for_its_unit_is_given(write):
    timed = write("timed", "compute 1000", "# Time base: host nanoseconds, 2.5 cycles each")
    counted = write("counted", "compute 1000", "# Time base: host instructions, 2 cycles each")
    traces = [timed, counted, write("plain", "compute 1000")]
    assert [lab.run(one, IDEAL).total_ns for one in traces] == [2500, 2000, 1000]
    changed = IDEAL | {"replay.cycles_per_host_ns": 7, "core.compute_scale": 10}
    assert [lab.run(one, changed).total_ns for one in traces] == [70_000, 20_000, 10_000]


@pytest.mark.filterwarnings("error::subutai_lab.ResultWarning", "error::subutai_lab.SweepWarning")
def test_an_older_recording_keeps_its_times_and_its_note_reaches_every_report(write, tmp_path):
    old = write("old", "compute 1000", "# Recorded in virtual time: ./old")
    results = lab.run(old, IDEAL)
    (note,) = results.notes
    assert results.total_ns == 1000
    assert note.startswith("old: a host nanosecond counts as one cycle")
    assert lab.run(old, IDEAL | {"replay.cycles_per_host_ns": 1}).notes == []
    lab.sweep(old, settings=IDEAL, out=tmp_path / "out", **HALVED)
    assert lab.load_sweep(tmp_path / "out").notes == [note]
    for source in (results, tmp_path / "out"):
        blocks = [block for section in load_report(source).sections for block in section.blocks]
        assert f"Note: {note}." in blocks


@pytest.mark.filterwarnings("ignore::subutai_lab.SweepWarning")
@pytest.mark.parametrize("seeds", [None, 2])
def test_the_interval_is_over_the_samples_however_many_seeds_each_has(three, tmp_path, seeds):
    workloads = [lab.Samples("all", three), three[0]]
    table = lab.sweep(workloads, settings=IDEAL, seeds=seeds, out=tmp_path, **HALVED)
    assert set(table["sample"].dropna()) == {1, 2, 3}
    row = lab.load_sweep(tmp_path).speedup_rows[1]
    assert (row["workload"], row["samples"], row["pairs"]) == ("all", 3, 3 * (seeds or 1))
    # The logarithms to base 4/3 lie 1 apart, so their deviation is 1.
    margin = (4 / 3) ** (4.303 / 3**0.5)
    estimate = [row["speedup_low"], row["speedup"], row["speedup_high"]]
    assert estimate == pytest.approx([1.5 / margin, 1.5, 1.5 * margin], rel=1e-3)
    assert load_report(tmp_path).tables["speedup"].rows[0]["Samples"] == 3


def test_an_option_and_a_sweep_file_name_samples_alike(three, lab, tmp_path):
    plan = {"format": "subutai-sweep-plan 1", "settings": IDEAL, **HALVED}
    (tmp_path / "bare.json").write_text(json.dumps(plan))
    samples = {"name": "all", "samples": [path.name for path in three]}
    (tmp_path / "full.json").write_text(json.dumps(plan | {"workloads": [samples]}))
    assert lab("sweep", "bare.json", "--samples", "all", *three, "-o", "option").returncode == 0
    assert lab("sweep", "full.json", "-o", "file").returncode == 0
    speedups = read_csv(tmp_path / "option/speedups.csv")
    assert speedups == read_csv(tmp_path / "file/speedups.csv")
    assert float(speedups[1]["speedup"]) == pytest.approx(1.5)


def test_samples_that_cannot_give_an_interval_are_refused_or_pointed_out(three, write):
    with pytest.raises(lab.InputError, match="expected 2 or more"):
        lab.Samples("one", three[:1])
    with pytest.raises(lab.InputError, match="named twice"):
        lab.Samples("twice", [three[0], three[0]])
    with pytest.raises(lab.InputError, match="cannot share the chip"):
        lab.sweep([[lab.Samples("all", three), three[0]]])
    with pytest.raises(lab.InputError, match="as many samples"):
        lab.sweep([lab.Samples("all", three), three[0]], baseline={"workload": "a"})
    with pytest.warns(lab.SweepWarning, match="samples changed nothing"):
        lab.sweep(lab.Samples("copies", [write(name, "compute 5") for name in "xy"]))


def test_a_report_has_the_geometric_mean_over_workloads(three, tmp_path):
    lab.sweep(three, settings=IDEAL, out=tmp_path, **HALVED)
    report = load_report(tmp_path, x="workload")
    (row,) = report.tables["speedup-mean"].rows
    assert [row["Least"], row["Geometric mean"], row["Most"]] == pytest.approx([1.125, 1.5, 2])
    bars = report.charts["speedup"].figure().axes[0].patches
    assert [bar.get_height() for bar in bars] == pytest.approx([2, 1.5, 1.125, 1.5])
    assert float(read_csv(tmp_path / "means.csv")[1]["speedup"]) == pytest.approx(1.5)


def test_there_is_no_mean_where_a_workload_failed(three, write, tmp_path):
    workloads = [*three, write("long", "compute 5000000")]
    limited = IDEAL | {"limits.simulated_ms": 1}
    with pytest.warns(lab.SweepWarning, match="points failed"):
        lab.sweep(workloads, settings=limited, out=tmp_path, **HALVED)
    assert [row["speedup"] for row in lab.load_sweep(tmp_path).mean_rows] == [None, None]


@pytest.mark.filterwarnings("ignore::subutai_lab.ResultWarning")
def test_a_seed_changes_who_wins_a_race_only_with_jitter_and_always_in_the_same_way(tmp_path):
    (tmp_path / "race.c").write_text(RACE)
    program = cross_compile(tmp_path / "race.c", tmp_path)

    def order(seed, jitter):
        results = lab.run(program, IDEAL | {"seed": seed, "memory.jitter_cycles": jitter})
        return results.applications[0].program.stdout

    assert order(1, 0) == order(2, 0)
    assert order(1, 4) == order(1, 4) != order(2, 4)
    assert sorted(order(2, 4)) == sorted("abcd" * 200)
