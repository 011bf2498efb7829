"""A run's warnings show wherever its figures do."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import subutai_lab
from helpers import read_csv
from subutai_lab import ResultWarning, SweepWarning, load_sweep
from subutai_lab.report import load_report, write_report

RELEASE = Path(__file__).parent / "frozen/0.1.0"
#: The trace has a mutex, a barrier and a condition. With one entry the first two compete, and the
#: condition follows its mutex: two warnings under `subutai`, and none under `futex`.
TRACE = RELEASE / "generated.trace"
CRAMPED = {"mesh.width": 2, "sync_unit.tiles": [0], "sync_unit.control_entries": 1}
OPTIONS = [f"--set={key}={value}" for key, value in CRAMPED.items()]
CAUSES = ("no control entry was free", "follows its mutex")
SWEEP = ["sweep", f"--trace={TRACE}", *OPTIONS, "--vary=sync.backend=futex,subutai,ideal"]


def has_both(text):
    return all(cause in text for cause in CAUSES)


def test_a_single_run_warns_its_caller():
    with pytest.warns(ResultWarning) as caught:
        results = subutai_lab.run(TRACE, CRAMPED)
    assert [str(warning.message) for warning in caught] == results.warnings
    assert has_both(str(results.warnings))
    assert caught[0].filename == __file__


def test_a_saturated_mesh_warns_alone_and_in_a_sweep():
    with pytest.warns(ResultWarning, match="saturated"):
        subutai_lab.traffic(rate=0.9, cycles=2000)
    with pytest.warns(SweepWarning, match="1 of 2 runs .*saturated"):
        table = subutai_lab.sweep(
            vary={"traffic.rate": [0.01, 0.9]}, command="traffic", settings={"traffic.cycles": 2000}
        )
    assert list(table["warnings"].notna()) == [False, True]


@pytest.mark.parametrize("baseline", [[], ["--baseline=sync.backend=futex"]])
def test_a_sweep_marks_the_rows_that_have_warnings(baseline, lab, tmp_path):
    done = lab(*SWEEP, *baseline, "--out=out")
    lines = done.stdout.splitlines()
    assert [line.split()[-1] for line in lines[:4]] == ["warnings", "-", "[1][2]", "-"]
    assert [line[:3] for line in lines[4:]] == ["[1]", "[2]"]
    assert has_both(done.stdout)
    assert has_both(done.stderr)
    sweep = load_sweep(tmp_path / "out")
    tables = {"results.csv": sweep.table} | ({"speedups.csv": sweep.speedups} if baseline else {})
    for file, frame in tables.items():
        futex, subutai, ideal = (row["warnings"] for row in read_csv(tmp_path / "out" / file))
        assert (futex, has_both(subutai), ideal) == ("", True, "")
        assert frame["warnings"][1] == subutai


def test_a_speedup_carries_the_warnings_of_its_baseline(lab, tmp_path):
    lab(*SWEEP, "--baseline=sync.backend=subutai", "--seeds=2", "--out=out")
    futex, subutai, _ = read_csv(tmp_path / "out/speedups.csv")
    assert futex["warnings"] == " | ".join(
        f"baseline: {text}" for text in subutai["warnings"].split(" | ")
    )
    assert has_both(futex["warnings"])


@pytest.mark.parametrize("kind", ["run", "compare", "sweep"])
def test_a_report_has_them_on_the_page_and_beside_each_exported_file(
    kind, lab, simulator, tmp_path
):
    if kind == "sweep":
        lab(*SWEEP, "--out=source")
    else:
        words = [kind, TRACE, *OPTIONS, "--json", tmp_path / "source"]
        subutai_lab.Simulator(simulator).call(words)
    done = lab("report", "source", "-o", "page.html", "--figures=paper", "--format=svg")
    assert has_both(done.stderr)
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert has_both(" ".join(re.findall('<p class="caution">.*', page)))
    assert page.count("Mind the warnings") == page.count("<figure") + page.count("<details") > 0
    exported = [*tmp_path.glob("paper/*.svg"), *tmp_path.glob("paper/*.csv")]
    assert {path.suffix for path in exported} == {".svg", ".csv"}
    for path in exported:
        assert has_both(path.with_suffix(".warnings.txt").read_text())
    if kind == "sweep":
        for file in ("runs.csv", "speedup.csv"):
            last_cells = [list(row.values())[-1] for row in read_csv(tmp_path / "paper" / file)]
            assert list(map(has_both, last_cells)) == [False, True, False]


def test_a_chart_or_table_taken_from_a_report_keeps_them_until_a_sound_one_replaces_it(tmp_path):
    report = load_report(RELEASE / "comparison.json")
    assert has_both(report.tables["summary"].markdown())
    with pytest.warns(ResultWarning, match="ran in software"):
        report.charts["mesh"].figure()
    with pytest.warns(ResultWarning, match="ran in software"):
        report.charts["mesh"].save(tmp_path / "mesh.svg")
    assert has_both((tmp_path / "mesh.warnings.txt").read_text())

    write_report(load_report(RELEASE / "traffic.json"), tmp_path / "page.html", tmp_path, ["svg"])
    assert list(tmp_path.glob("*.txt")) == []
    assert "Mind the warnings" not in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_check_shows_them_and_still_passes(lab, tmp_path):
    case = {"name": "cramped", "workload": str(TRACE), "settings": CRAMPED}
    (tmp_path / "suite.json").write_text(json.dumps({"cases": [case]}))
    for option in ("--update", "--junit=out.xml"):
        done = lab("check", "suite.json", option)
        assert done.returncode == 0
        assert done.stderr.startswith("warning: cramped: ")
        assert has_both(done.stderr)
    assert has_both(ElementTree.parse(tmp_path / "out.xml").findtext("testcase/system-err"))
