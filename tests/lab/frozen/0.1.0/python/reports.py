"""Reports of the stored files, and one that a user puts together."""

from pathlib import Path

import subutai_lab as lab
from subutai_lab.report import Chart, Report, Table, load_report, write_report

RUN = {"time-per-thread", "latencies", "objects", "mesh"}
for source, charts in (
    ("results.json", RUN),
    (lab.load_results("results.json"), RUN),
    ("comparison.json", RUN | {"speedup"}),
    ("traffic.json", {"mesh"}),
    ("sweep", {"speedup", "total_ns"}),
    (lab.load_sweep("sweep"), {"speedup", "total_ns"}),
):
    assert set(load_report(source).charts) >= charts

report = load_report("comparison.json")
assert write_report(report, "comparison.html") == [Path("comparison.html")]
report.charts["mesh"].save("mesh.pdf")
assert Path("mesh.pdf").read_bytes().startswith(b"%PDF")
assert "| queue" in report.tables["objects"].markdown()
figure = report.charts["latencies"].figure()
figure.axes[0].set_xlim(10, 1e6)

report = load_report(source="sweep", x="sync.backend", metrics=["total_ns"])
written = write_report(report, html="sweep.html", figures="paper", formats=["svg"])
assert {Path("sweep.html"), Path("paper/speedup.svg"), Path("paper/runs.csv")} <= set(written)
write_report(Report("Mine", report.subtitle, report.sections[:1]), "mine.html")

chart = Chart("line", "A line.", lambda figure: figure.subplots().plot([1, 2]), 2.0, 3.0)
assert chart.encode("png").startswith(b"\x89PNG")
table = Table("counts", "Counts.", [{"name": "a", "count": 2}], {"count": "{:.1f}".format}, True)
assert (table.headings(), table.cells()) == (["name", "count"], [["a", "2.0"]])
assert table.csv() == "name,count\na,2\n"
