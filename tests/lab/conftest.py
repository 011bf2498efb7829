import os
import subprocess
from pathlib import Path

import pytest

from helpers import LAB, ROOT, Spy, cross_compile, hundred_points, tables
from subutai_lab import Simulator


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """Gives the tests and their children the simulator, the package, and a cache of their own."""
    with pytest.MonkeyPatch.context() as patch:
        program = Path(os.environ.get("SUBUTAI_VP", ROOT / "build-test/subutai-vp"))
        patch.setenv("SUBUTAI_VP", str(program.absolute()))
        patch.setenv("PYTHONPATH", str(ROOT / "scripts"))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def simulator(environment):
    return Simulator().path


@pytest.fixture(scope="session")
def traces():
    return ROOT / "traces/data"


@pytest.fixture
def lab(tmp_path):
    """Runs subutai-lab in the test's folder."""

    def run(*words):
        command = [*LAB, *map(str, words)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)

    return run


@pytest.fixture
def start(tmp_path):
    """Starts a process in the test's folder, and kills it when the test ends."""
    started = []

    def start_process(*words, **options):
        started.append(subprocess.Popen(list(map(str, words)), cwd=tmp_path, **options))
        return started[-1]

    yield start_process
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture(scope="session")
def queue(traces):
    """A trace that takes milliseconds."""
    return traces / "examples/queue.trace"


@pytest.fixture(scope="session")
def errands(tmp_path_factory):
    """A riscv64 program that does what its arguments say."""
    return cross_compile(ROOT / "tests/lab/errands.c", tmp_path_factory.mktemp("errands"))


@pytest.fixture
def spy(tmp_path, simulator):
    return Spy(tmp_path / "spy", simulator)


@pytest.fixture(scope="session")
def unbroken_tables(tmp_path_factory, simulator, queue):
    """Of the hundred points, run locally in one go."""
    folder = tmp_path_factory.mktemp("unbroken")
    spy = Spy(folder / "spy", simulator)
    command = [*LAB, "sweep", *hundred_points(queue), "--simulator", spy.path, "--out", folder]
    subprocess.run(command, check=True, timeout=120)
    assert len(spy.take_runs()) == 100
    return tables(folder)
