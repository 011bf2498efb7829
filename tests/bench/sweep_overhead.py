"""What a sweep adds to its simulations at one second a point. See docs/model/speed.md."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from distributed import LocalCluster

import subutai_lab as lab


def measure(command: list[str]) -> tuple[float, float]:
    """The wall and CPU seconds that this process and its children spend on a command."""
    wall, cpu = time.monotonic(), sum(os.times()[:4])
    subprocess.run(command, check=True)
    return time.monotonic() - wall, sum(os.times()[:4]) - cpu


def cluster_in_this_process() -> LocalCluster:
    return LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
    )


def one_second_trace(simulator: lab.Simulator, trace: Path) -> None:
    rounds = 200
    for _ in range(3):
        seconds = lab.run(lab.Generated("lock", params={"rounds": rounds})).host.cpu_seconds
        rounds = round(rounds / seconds)
    simulator.call([*lab.Generated("lock", params={"rounds": rounds}).arguments(), "-o", trace])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=50)
    parser.add_argument("--dask", action="store_true", help="count a scheduler and a worker too")
    arguments = parser.parse_args()
    with ExitStack() as cleanup:
        folder = cleanup.enter_context(tempfile.TemporaryDirectory())
        trace, out = Path(folder, "lock.trace.zst"), Path(folder, "out")
        one_second_trace(lab.Simulator(), trace)
        sweep = [sys.executable, "-m", "subutai_lab", "sweep", f"--trace={trace}", f"--out={out}"]
        sweep += ["--set=core.compute_jitter=0.01", f"--seeds={arguments.points}", "-qj1"]
        if arguments.dask:
            cluster = cleanup.enter_context(cluster_in_this_process())
            sweep.append(f"--scheduler={cluster.scheduler_address}")
        wall, cpu = measure(sweep)
        runs = map(lab.load_sweep(out).raw_results, range(arguments.points))
        own = sum(run["host"]["cpu_seconds"] for run in runs)
    print(f"{arguments.points} simulations took {own:.2f} CPU s by their own count")
    print(f"CPU time of everything: {cpu:.2f} s, {cpu / own - 1:+.1%}")
    print(f"wall time: {wall:.2f} s, {wall / own - 1:+.1%} (needs an idle machine)")


if __name__ == "__main__":
    main()
