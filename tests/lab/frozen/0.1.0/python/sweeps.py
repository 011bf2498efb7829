"""A sweep with every argument, and the folders that this and the released program wrote."""

import warnings
from pathlib import Path

import subutai_lab as lab

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    table = lab.sweep(
        workloads=["generated.trace.zst", ["stuck.trace", lab.Generated("barrier", threads=2)]],
        vary={"sync.backend": ["futex", "subutai"]},
        points=[{"mesh.width": 2}],
        settings={"mesh.height": 1, "core.compute_jitter": 0.1},
        config=[],
        command="run",
        seeds=2,
        baseline={"sync.backend": "futex"},
        metrics=["operations.barrier_wait.count"],
        out="study",
        cache="cache",
        simulator=lab.Simulator().path,
        jobs=1,
        scheduler=None,
        progress=False,
    )
assert lab.SweepWarning in [warning.category for warning in caught]
assert list(table["error"].isna()) == [True] * 4 + [False] * 4
assert table.equals(lab.load_sweep("study").table)

for folder in ("study", "sweep"):
    sweep = lab.load_sweep(folder=folder)
    assert isinstance(sweep, lab.Sweep)
    assert (sweep.folder, sweep.command) == (Path(folder), "run")
    assert sweep.simulator.startswith("subutai-vp")
    assert sweep.baseline == {"sync.backend": "futex"}
    assert any("failed" in warning for warning in sweep.warnings)
    assert {*sweep.varied, *sweep.metrics, "speedup", "error", "results_file"} <= set(sweep.table)
    assert {"speedup", "speedup_low", "speedup_high", "pairs"} <= set(sweep.speedups)
    assert sweep.speedup_rows[0]["speedup"] == 1
    assert sweep.rows[0]["operations.barrier_wait.count"] == 6
    assert sweep.raw_results(row=0)["total_ns"] == sweep.rows[0]["total_ns"]
    sweep.save()
