"""Programs in single runs, sweeps, suites and reports."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

import subutai_lab
from helpers import ROOT, SMALL_CHIP, cross_compile, printed, read_csv
from subutai_lab import Generated, InputError, Program, ResultWarning, SweepWarning, load_sweep
from subutai_lab.report import load_report

SMALL = [f"--set={key}={value}" for key, value in SMALL_CHIP.items()]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def stencil(tmp_path_factory):
    return cross_compile(ROOT / "examples/programs/stencil.c", tmp_path_factory.mktemp("stencil"))


def sweep(workloads, vary=None, out="out", **options):
    subutai_lab.sweep(workloads, vary, settings=SMALL_CHIP, out=out, **options)
    return load_sweep(out)


def test_a_run_has_its_arguments_variables_and_input_and_changes_no_file(errands, tmp_path):
    for name in ("input", "log"):
        (tmp_path / name).write_text(name)
    words = ["say", 7, "env", "A", "cat", "-", "append", "log", "cat", tmp_path / "log"]
    results = subutai_lab.run(Program(errands, words, {"A": "b=c"}, stdin="input"), SMALL_CHIP)
    [application] = results.applications
    assert application.program.stdout == "7 b=c input  log+ "
    assert (application.name, application.exit_status) == ("errands", 0)
    assert application.instructions == application.threads[0].instructions > 0
    assert (results.region, results.region_ns) == (None, results.total_ns)
    assert (tmp_path / "log").read_text() == "log"


def test_a_failed_program_keeps_its_results_and_warns(errands):
    with pytest.warns(ResultWarning, match="errands exited with status 3.*giving up"):
        results = subutai_lab.run(Program(errands, ["exit", 3]), SMALL_CHIP)
    assert results.applications[0].exit_status == 3


def test_a_sweep_fills_in_arguments_variables_and_input_but_no_other_braces(lab, errands, tmp_path):
    for count in (2, 3):
        (tmp_path / f"in-{count}").write_text("x" * count)
    options = ["--vary=workload.n=2,3", "--env=N=<{n}>", "--stdin=in-{n}", "--set=seed=9"]
    words = ["say", "{n}{m}{1}{seed}", "env", "N", "cat", "-", "say", "--out"]
    done = lab("sweep", *SMALL, *options, "--out=out", "--", errands, *words)
    assert (done.returncode, "warning" in done.stderr) == (0, False), done.stderr
    assert printed("out") == ["2{m}{1}9 <2> xx --out ", "3{m}{1}9 <3> xxx --out "]


def test_a_sweep_file_mixes_program_files_programs_and_traces(lab, errands, queue, tmp_path):
    (tmp_path / "plans/inner").mkdir(parents=True)
    (tmp_path / "plans/name").write_text("outer")
    (tmp_path / "plans/inner/name").write_text("inner")
    words = {"program": str(errands), "arguments": ["cat", "name", "say", "{threads}"]}
    (tmp_path / "plans/inner/job.json").write_text(
        "// A comment.\n" + json.dumps({"format": "subutai-program 1", **words})
    )
    workloads = ["inner/job.json", [words, str(queue), {"generate": "barrier"}]]
    plan = {"workloads": workloads, "settings": SMALL_CHIP | {"workload.threads": 2}}
    (tmp_path / "plans/plan.json").write_text(json.dumps(plan))
    assert lab("sweep", "--out=out", "--", "plans/plan.json").returncode == 0
    finished = load_sweep("out")
    assert list(finished.table["workload"]) == ["job", "errands+queue+barrier"]
    assert printed("out") == ["inner 2 ", "outer 2 "]
    assert len(finished.raw_results(1)["applications"][2]["threads"]) == 2


def test_a_run_is_repeated_exactly_when_something_that_it_looked_at_changed(errands, spy, tmp_path):
    sysroot, data = tmp_path / "sysroot", tmp_path / "data"
    for folder in (sysroot / "lib", data, tmp_path / "listed"):
        folder.mkdir(parents=True)
    for name in ("libc.so.6", "ld-linux-riscv64-lp64d.so.1"):
        shutil.copy(f"/usr/riscv64-linux-gnu/lib/{name}", sysroot / "lib")
    own = Path(shutil.copy(errands, tmp_path))
    words = ["cat", "data/link", "cat", "data/maybe", "list", "listed"]

    def runs_again():
        sweep(Program(own, words, sysroot=sysroot), simulator=spy.path)
        return bool(spy.take_runs())

    (data / "a").write_text("one")
    (data / "link").symlink_to("a")
    assert runs_again()
    (data / "unread").write_text("anything")
    (data / "a").write_text("one")
    assert not runs_again()
    (data / "a").write_text("two")
    assert (runs_again(), printed("out")) == (True, ["two absent  "])
    (data / "a").write_text("one")
    assert (runs_again(), printed("out")) == (False, ["one absent  "])
    (data / "maybe").write_text("now")
    assert runs_again()
    (tmp_path / "listed/new").touch()
    assert (runs_again(), printed("out")) == (True, ["one now new, "])
    for file in (sysroot / "lib/libc.so.6", own):
        file.write_bytes(file.read_bytes() + b"\0")
        assert runs_again()


def test_a_shared_cache_serves_a_copy_of_the_files_in_another_folder(errands, spy, tmp_path):
    for name, text, runs in [("a", "same", 1), ("b", "same", 0), ("c", "other", 1)]:
        (tmp_path / name).mkdir()
        (tmp_path / name / "input").write_text(text)
        program = Program(errands, ["cat", "input"], folder=name)
        sweep(program, out=f"{name}/out", cache="cache", simulator=spy.path)
        assert (len(spy.take_runs()), printed(f"{name}/out")) == (runs, [f"{text} "])


def test_a_sweep_says_so_if_the_same_input_gives_other_output(errands):
    with pytest.warns(SweepWarning, match="1 of 2 runs.*errands wrote other bytes to <stdout>"):
        finished = sweep(Program(errands, ["cores", ""]), {"mesh.width": [1, 2]})
    assert [bool(row["warnings"]) for row in finished.rows] == [False, True]


def test_a_failed_program_has_its_row_but_no_speedup_and_fails_a_sweep_only_if_all_do(lab, errands):
    words = ["sweep", *SMALL, "--out=out", "--baseline=workload.status=0"]
    done = lab(*words, "--vary=workload.status=0,1", "--", errands, "exit", "{status}")
    assert (done.returncode, "errands exited with status 1" in done.stderr) == (0, True)
    good, bad = read_csv("out/results.csv")
    assert (good["exit_status"], bad["exit_status"], bad["error"]) == ("0", "1", "")
    assert (good["speedup"], bad["speedup"], int(bad["total_ns"]) > 0) == ("1.0", "", True)

    done = lab(*words[:-1], "--", errands, "store-at", "8")
    assert (done.returncode, "main" in done.stderr) == (5, True)
    assert read_csv("out/results.csv")[0]["exit_status"] == "139"


def test_a_deadlocked_program_is_an_error_and_is_not_stored(errands, spy):
    for _ in range(2):
        with pytest.warns(SweepWarning, match="1 of 1 points failed"):
            sweep(Program(errands, ["wait-for", "ever"]), simulator=spy.path)
        assert len(spy.take_runs()) == 1


@pytest.mark.parametrize(
    ("arguments", "vary", "complaint"),
    [
        (["{threads}"], {}, "set or vary workload.threads"),
        (["{size}"], {"workload.sise": [1]}, "programs that have {sise}"),
        ("-n 4", {}, "expected a list"),
    ],
)
def test_a_slip_stops_a_sweep_before_it_runs(arguments, vary, complaint, errands):
    with pytest.raises(InputError, match=complaint):
        sweep(Program(errands, arguments), vary)


def test_a_program_for_this_machine_and_a_programs_option_without_one_are_refused(lab, queue):
    done = lab("sweep", "--out=out", "--", shutil.which("pigz"))
    assert (done.returncode, "riscv64" in done.stderr) == (2, True)
    done = lab("sweep", "--out=out", "--env=A=b", "--", queue)
    assert (done.returncode, "--env is for programs" in done.stderr) == (2, True)


def test_a_marked_trace_has_the_speedup_of_its_region_after_the_released_columns(tmp_path):
    (tmp_path / "marked.trace").write_text(
        "subutai-trace 1\nthread 0\nsleep 3000\nmark roi_begin\ncompute 2000\nmark roi_end\n"
    )
    options = {"baseline": {"core.compute_scale": 1}, "settings": {"sync.backend": "ideal"}}
    vary = {"core.compute_scale": [1, 0.5]}
    table = subutai_lab.sweep("marked.trace", vary, out="out", **options)
    assert list(table["region_ns"]) == [2000, 1000]
    assert (list(table["speedup"]), list(table["region_speedup"])) == ([1, 5000 / 4000], [1, 2])
    assert list(load_sweep("out").speedups["region_speedup"]) == [1, 2]
    assert load_report("out").tables["region-speedup"].rows[1]["Speedup"] == 2
    unmarked = subutai_lab.sweep(Generated("barrier", threads=2), vary, **options)
    assert list(table) == [*unmarked, "region_ns", "region_speedup"]


def test_a_suite_stores_the_region_and_accepts_a_failure_only_if_it_is_named(
    lab, stencil, errands, tmp_path
):
    failing = {"name": "failing", "workload": {"program": str(errands), "arguments": ["exit", 1]}}
    cases = [
        {"name": "stencil", "workload": {"program": str(stencil), "arguments": [2, 1]}},
        failing,
    ]

    def update():
        (tmp_path / "suite.json").write_text(json.dumps({"settings": SMALL_CHIP, "cases": cases}))
        return lab("check", "suite.json", "--update")

    done = update()
    assert (done.returncode, "FAILED failing: errands exited" in done.stdout) == (4, True)
    failing["metrics"] = ["applications.0.exit_status"]
    assert update().returncode == 0
    stored = json.loads((tmp_path / "suite.golden.json").read_text())["cases"]
    assert 0 < stored["stencil"]["region_ns"] < stored["stencil"]["total_ns"]
    assert stored["stencil"]["applications.0.instructions"] > 16384  # One for each cell, at least.
    assert stored["failing"] == {"applications.0.exit_status": 1}


def test_a_report_shows_the_program_its_region_and_its_failure(simulator, stencil, errands):
    compare = [simulator, "compare", *SMALL, "--backends=native,subutai", "--json=both.json"]
    subprocess.run([*compare, "--", stencil, "4", "1"], check=True, capture_output=True, timeout=60)
    report = load_report("both.json")
    native = json.loads(Path("both.json").read_text())["runs"]["native"]
    rows = {row[""]: row["native"] for row in report.tables["program"].rows}
    assert rows["Instructions"] == f"{native['applications'][0]['instructions']:,}"
    assert rows["Waiting that the back end cannot see"] == "100.0%"
    rows = {row[""]: row["native"] for row in report.tables["region"].rows}
    assert rows["Instructions"] == f"{native['region']['instructions']:,}"
    assert report.charts["region-speedup"].encode("svg")

    with pytest.warns(ResultWarning):
        report = load_report(subutai_lab.run(Program(errands, ["exit", 1]), SMALL_CHIP))
    assert [text for text in report.warnings if "exited with status 1" in text]
