"""Against a real Dask cluster of processes on loopback, which each test starts."""

import json
import os
import subprocess
import sys
from functools import partial

import psutil
import pytest
from distributed import Client

from helpers import (
    ENDLESS_TRAFFIC,
    LAB,
    SMALL_CHIP,
    Spy,
    hundred_points,
    kill_halfway,
    printed,
    simulations_under,
    tables,
    wait_until,
)

LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


class Cluster:
    def __init__(self, start, folder):
        self._start = start
        self._folder = folder
        file = folder / "scheduler.json"
        self.scheduler = self._dask("scheduler", "--port=0", f"--scheduler-file={file}")
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self, name, simulator):
        options = ["--no-nanny", "--nthreads=1", f"--local-directory={self._folder / name}"]
        environment = os.environ | {"SUBUTAI_VP": str(simulator)}
        return self._dask("worker", self.address, *options, env=environment)

    def wait_for_workers(self, count):
        with Client(self.address) as client:
            client.wait_for_workers(count, timeout=60)

    def sweep(self, *words):
        """Starts a sweep, whose standard error goes to `log()`."""
        with (self._folder / "log").open("w") as log:
            return self._start(*LAB, "sweep", "--scheduler", self.address, *words, stderr=log)

    def log(self):
        return (self._folder / "log").read_text()

    def _dask(self, role, *words, **options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *words, *LOOPBACK]
        return self._start(*command, stderr=subprocess.DEVNULL, **options)


@pytest.fixture
def cluster(start, tmp_path):
    return Cluster(start, tmp_path)


def test_a_sweep_survives_a_killed_worker_and_resumes_after_its_own_death(
    cluster, simulator, spy, queue, unbroken_tables, tmp_path
):
    spies = {name: Spy(tmp_path / f"{name}-bin", simulator) for name in ("doomed", "steady")}
    workers = {name: cluster.add_worker(name, own.path) for name, own in spies.items()}
    cluster.wait_for_workers(2)
    words = [*hundred_points(queue), "--simulator", spy.path, "--out=out"]
    first = cluster.sweep(*words)
    wait_until(spies["doomed"].take_runs)
    workers["doomed"].kill()
    kept = kill_halfway(first, tmp_path / "out")

    assert cluster.sweep(*words).wait(timeout=120) == 0
    assert f"100/100 runs, {kept} from the cache" in cluster.log()
    assert tables(tmp_path / "out") == unbroken_tables
    assert spy.take_runs() == []
    read = {line.split()[-1] for line in spies["steady"].take_runs()}
    assert len(read) == 1
    assert read.pop().startswith(str(tmp_path / "steady/")), "the worker reads its own copy"


def test_a_sweep_goes_on_when_its_only_worker_is_replaced(
    cluster, spy, queue, unbroken_tables, tmp_path
):
    worker = cluster.add_worker("first", spy.path)
    sweep = cluster.sweep(*hundred_points(queue), "--simulator", spy.path, "--out=out")
    wait_until(spy.take_runs)
    worker.kill()
    worker.wait()
    cluster.add_worker("second", spy.path)
    assert sweep.wait(timeout=60) == 0
    assert tables(tmp_path / "out") == unbroken_tables


def test_a_worker_is_sent_every_file_that_a_program_turns_out_to_need(
    cluster, spy, errands, lab, tmp_path
):
    cluster.add_worker("worker", spy.path)
    (tmp_path / "deep/listed").mkdir(parents=True)
    for name in ("deep/listed/a", "deep/hidden", "input"):
        (tmp_path / name).write_text(name)
    (tmp_path / "link").symlink_to(tmp_path / "deep/hidden")
    (tmp_path / "alias").symlink_to(errands)
    options = [f"--set={key}={value}" for key, value in SMALL_CHIP.items()]
    options += ["--vary=sync.backend=native,subutai", "--stdin=input", "--env=FILE=link"]
    options += ["--simulator", spy.path]
    words = ["cat-env", "FILE", "list", "deep/listed", "cat", "-", "cat", "missing"]
    assert cluster.sweep(*options, "--out=far", "--", "./alias", *words).wait(timeout=120) == 0
    assert printed(tmp_path / "far") == 2 * ["deep/hidden a, input absent "]
    assert len(spy.take_runs()) > 2, "the worker had our files without being sent them"
    assert lab("sweep", *options, "--out=near", "--", "./alias", *words).returncode == 0
    assert tables(tmp_path / "far") == tables(tmp_path / "near")


def test_a_point_fails_once_four_workers_died_under_it(cluster, simulator):
    sweep = cluster.sweep(*ENDLESS_TRAFFIC[:2], "--out=out")
    for number in range(4):
        worker = psutil.Process(cluster.add_worker(f"worker-{number}", simulator).pid)
        wait_until(partial(simulations_under, worker))
        worker.kill()
    assert sweep.wait(timeout=60) == 1
    assert "4 workers died while they ran this point" in cluster.log()


def test_a_worker_with_another_build_is_refused(cluster, simulator, spy, queue, tmp_path):
    other = Spy(tmp_path / "other-bin", simulator, "another build")
    cluster.add_worker("other", other.path)
    words = [*hundred_points(queue), "--simulator", spy.path, "--out=out"]
    assert cluster.sweep(*words).wait(timeout=60) == 2
    assert "another build of the simulator" in cluster.log()
    assert "every worker was refused" in cluster.log()

    cluster.add_worker("right", spy.path)
    cluster.wait_for_workers(2)
    assert cluster.sweep(*words, "--seeds=1").wait(timeout=60) == 0
    assert "refused the worker" in cluster.log()
    assert (len(spy.take_runs()), len(other.take_runs())) == (10, 0)


def test_a_worker_stops_simulating_for_a_dead_sweep_and_a_sweep_reports_a_dead_scheduler(
    cluster, simulator
):
    worker = psutil.Process(cluster.add_worker("worker", simulator).pid)
    sweep = cluster.sweep(*ENDLESS_TRAFFIC, "--out=out")
    wait_until(lambda: simulations_under(worker))
    sweep.kill()
    wait_until(lambda: not simulations_under(worker), seconds=20)

    sweep = cluster.sweep(*ENDLESS_TRAFFIC, "--out=out")
    wait_until(lambda: simulations_under(worker))
    cluster.scheduler.kill()
    assert sweep.wait(timeout=60) == 1
    assert "lost the cluster" in cluster.log()
