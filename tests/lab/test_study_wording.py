"""A study's prose follows its figures, and its runs' warnings stand beside them."""

from subutai_lab.report import Table
from subutai_lab.studies import orwl_claims
from subutai_lab.studies.bench import Bench
from subutai_lab.studies.findings import Findings
from subutai_lab.studies.pages import write_index, write_page
from subutai_lab.studies.switches import clear_effects
from subutai_lab.studies.wording import effects, span
from subutai_lab.sweeping import Resources


def test_each_workload_is_named_under_the_effect_that_its_speedup_shows():
    assert effects("The unit", {"a": 1.5, "b": 0.5, "c": 1.01, "d": 2}) == (
        "The unit speeds up a (1.50 times as fast) and d (2.00 times as fast)."
        " It slows down b (0.50 times as fast). It makes no clear difference to c."
    )
    assert effects("The unit", {"a": 0.9}) == "The unit slows down a (0.90 times as fast)."


def test_a_speedup_whose_interval_includes_one_is_no_gain():
    row = {"Workload": "a", "Speedup": 1.2, "High": 1.5}
    assert "no clear difference" in clear_effects("It", [row | {"Low": 0.96}])
    assert "speeds up" in clear_effects("It", [row | {"Low": 1.01}])


def test_a_range_whose_ends_print_alike_is_one_figure():
    assert (span([2, 0.5, 1]), span([1.001, 0.999])) == ("0.50 to 2.00", "1.00")


def test_the_verdicts_on_ordered_locks_turn_with_the_figures():
    def verdicts(queue):
        """The ring takes 10 of everything. The queue's figures are by threads, 2 and then 4."""
        rows = [
            dict.fromkeys(("Run, us", "Library, us", "Utilization"), figure)
            | {"Synchronization": name, "Threads": threads}
            for threads, of_queue in zip((2, 4), queue, strict=True)
            for name, figure in (("queue", of_queue), ("ring", 10))
        ]
        table = Table("t", "", rows)
        return [row["Holds"] for row in orwl_claims.table(table, table, table, cores=4).rows]

    assert verdicts([90, 80]) == ["yes", "yes", "yes", "no"]
    assert verdicts([5, 20]) == ["no", "no", "no", "yes"]


def test_a_warning_stands_in_the_parts_that_use_its_run_and_the_index_points_there(queue, tmp_path):
    bench = Bench(Resources(), quick=True)
    cramped = {"sync_unit.tiles": [0], "sync_unit.control_entries": 1}
    sweep = bench.sweep(workloads=[queue], points=[cramped])
    warning = sweep.raw_results(0)["warnings"][0]
    warned = bench.part("Cramped", "Figures.")
    parts = [warned, bench.part("Other", "Text."), bench.part("Derived", "More.", reuses=[warned])]
    findings = Findings("Area", "It is so.", parts)

    write_page(tmp_path, "area", findings, quick=False)
    write_index(tmp_path)
    _, *sections = (tmp_path / "area.md").read_text().split("\n## ")
    assert [warning in section for section in sections] == [True, False, True]
    assert "`sync_unit.control_entries=1`" in sections[0]
    index = (tmp_path / "README.md").read_text()
    assert 'It is so. See the runs\' warnings under "Cramped" and "Derived".' in index
