"""What runs on a Dask worker. It shares no files with the client, and has its own simulator."""

import os
import tempfile
import threading
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from dask.typing import Key
from distributed import Worker, get_worker

from .errors import LabError
from .files import HashedFile, make_folder, write_whole
from .jobs import Input, Job, Outcome, attempt
from .programs import Invocation
from .shipping import Tree, build_tree, moved
from .simulator import Simulator

CANCEL_CHECK_SECONDS = 0.2


@dataclass(frozen=True)
class Unready:
    """The answer of a worker that must be checked, or sent files, before it can run a job."""

    address: str


@cache
def _own_simulator(clients_path: Path, build: str) -> Simulator:
    if not os.environ.get("SUBUTAI_VP") and clients_path.is_file():
        simulator = Simulator(clients_path)
        if simulator.build == build:
            return simulator
    return Simulator()


def build_of_worker(clients_path: Path, build: str) -> str:
    _own_simulator.cache_clear()
    return _own_simulator(clients_path, build).build


def _copy_of(file: HashedFile, worker: Worker) -> Path:
    # Dask removes the worker's folder when the worker ends.
    return Path(worker.local_directory, "subutai-files", file.digest, file.path.name)


def receive_file(file: HashedFile, content: bytes, dask_worker: Worker) -> None:
    path = _copy_of(file, dask_worker)
    make_folder(path.parent)
    write_whole(path, content)


def _stop_if_cancelled(
    worker: Worker, key: Key, simulator: Simulator, ended: threading.Event
) -> None:
    # Dask cannot interrupt a task. It only marks one whose client has gone.
    while not ended.wait(CANCEL_CHECK_SECONDS):
        task = worker.state.tasks.get(key)
        if task is None or task.state == "cancelled":
            simulator.stop()
            return


def _own_inputs(job: Job, tree: Tree, worker: Worker, scratch: Path) -> tuple[Input, ...]:
    def own_file(file: HashedFile) -> HashedFile:
        return HashedFile.of(_copy_of(file, worker))

    def own_input(number: int, one: Input) -> Input:
        if isinstance(one, Invocation):
            stdin = own_file(one.stdin) if isinstance(one.stdin, HashedFile) else None
            return moved(one, scratch / "root", scratch / str(number), stdin)
        return own_file(one) if isinstance(one, HashedFile) else one

    build_tree(tree, scratch / "root", lambda file: _copy_of(file, worker))
    return tuple(own_input(number, one) for number, one in enumerate(job.inputs))


def run_job(job: Job, tree: Tree, clients_path: Path) -> Outcome | Unready:
    worker = get_worker()
    with tempfile.TemporaryDirectory(dir=worker.local_directory) as scratch:
        try:
            simulator = _own_simulator(clients_path, job.build).clone()
            simulator.file.ensure_unchanged()
            inputs = _own_inputs(job, tree, worker, Path(scratch))
        except (LabError, FileNotFoundError):
            return Unready(worker.address)
        except OSError as error:
            return LabError(f"a worker cannot lay out the program's files: {error.strerror}")
        own = replace(job, inputs=inputs, build=simulator.build)
        if own.key != job.key:
            return Unready(worker.address)
        ended = threading.Event()
        watched = (worker, worker.get_current_task(), simulator, ended)
        threading.Thread(target=_stop_if_cancelled, args=watched, daemon=True).start()
        try:
            return attempt(own, simulator)
        finally:
            ended.set()
