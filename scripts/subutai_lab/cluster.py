"""Running jobs on Dask distributed.

Workers come and go, and each must be checked and sent its files before it is of use. So jobs are
handed out here, one to each free thread of an accepted worker, and not all submitted at once.
A job is pinned to its worker, and is queued again here if that worker goes: Dask would leave it
waiting for the old address.
"""

import json
import queue
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError
from typing import Any

from distributed import Client, Future, KilledWorker

from .cluster_worker import Unready, build_of_worker, receive_file, run_job
from .errors import InputError, LabError, StuckError, SweepWarning
from .files import HashedFile
from .host_files import lookups_of
from .jobs import Job, Outcome
from .local import Deliver
from .shipping import Shipper, Tree, files_in
from .simulator import Simulator

CONNECT_SECONDS = 10
POLL_SECONDS = 0.5
MOST_TRIES = 4
"""Of a job whose workers die. The job may be the cause, by taking all their memory."""

Answer = Outcome | Unready | Exception


def _warn(text: str) -> None:
    warnings.warn(text, SweepWarning, stacklevel=2)


class Workers:
    """The cluster's workers that have our build of the simulator, and the files each holds."""

    def __init__(self, client: Client, simulator: Simulator) -> None:
        self._client = client
        self._simulator = simulator
        self._files: dict[str, set[HashedFile]] = {}
        self._refused: set[str] = set()
        self._any_accepted = False
        self._is_waiting = False

    def threads(self) -> dict[str, int]:
        """Checks those that are new. Raises if there are workers and none was ever right."""
        present: dict[str, int] = self._client.nthreads()
        for address in present:
            if address not in self._files and address not in self._refused:
                self._admit(address)
        if present and not self._any_accepted and self._refused.issuperset(present):
            raise InputError(f"every worker was refused; they need {self._simulator.build}")
        accepted = {address: n for address, n in present.items() if address in self._files}
        if not accepted and not self._is_waiting:
            _warn("the cluster has no worker to use yet; waiting for one")
        self._is_waiting = not accepted
        return accepted

    def supply(self, address: str, files: Iterable[HashedFile]) -> bool:
        """Sends a worker those that it lacks, and says whether it is ready."""
        for file in files:
            if address in self._files and file not in self._files[address]:
                content = file.path.read_bytes()
                file.ensure_unchanged()
                self._call(address, receive_file, file, content)
                self._files.get(address, set()).add(file)
        return address in self._files

    def forget(self, address: str) -> None:
        self._files.pop(address, None)

    def _admit(self, address: str) -> None:
        build = self._call(address, build_of_worker, self._simulator.path, self._simulator.build)
        if build == self._simulator.build:
            self._files[address] = set()
            self._any_accepted = True
        elif build is not None:
            self._refuse(address, f"it has another build of the simulator, {build}")

    def _call(self, address: str, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return self._client.run(function, *arguments, workers=[address])[address]
        except Exception as error:  # Anything can come back, such as a missing module.
            self.forget(address)
            if address in self._client.nthreads():
                self._refuse(address, str(error))
            return None

    def _refuse(self, address: str, reason: str) -> None:
        self._refused.add(address)
        _warn(f"refused the worker {address}: {reason}")


class Dispatcher:
    """Keeps the workers' threads busy until every job has an outcome."""

    def __init__(self, client: Client, simulator: Simulator, deliver: Deliver) -> None:
        self._client = client
        self._simulator = simulator
        self._deliver = deliver
        self._workers = Workers(client, simulator)
        self._shipper = Shipper(simulator)
        self._waiting: deque[Job] = deque()
        self._running: dict[Future[Any], tuple[Job, Tree, str]] = {}
        self._answers: queue.SimpleQueue[tuple[Future[Any], Answer]] = queue.SimpleQueue()
        self._tries: Counter[str] = Counter()

    def run(self, jobs: Sequence[Job]) -> None:
        self._waiting.extend(jobs)
        while self._waiting or self._running:
            threads = self._workers.threads()
            self._take_back(threads)
            self._hand_out(threads)
            for future, answer in self._new_answers():
                if future in self._running:
                    job, tree, _ = self._running.pop(future)
                    self._accept(job, tree, answer)

    def _take_back(self, threads: dict[str, int]) -> None:
        for future, (job, _, address) in list(self._running.items()):
            if address not in threads:
                del self._running[future]
                self._client.cancel(future)
                self._try_again(job)

    def _try_again(self, job: Job) -> None:
        self._tries[job.key] += 1
        if self._tries[job.key] < MOST_TRIES:
            self._waiting.appendleft(job)
        else:
            self._deliver(job, LabError(f"{MOST_TRIES} workers died while they ran this point"))

    def _hand_out(self, threads: dict[str, int]) -> None:
        busy = Counter(address for *_, address in self._running.values())
        for address, count in threads.items():
            for _ in range(min(count - busy[address], len(self._waiting))):
                job = self._waiting[0]
                tree = self._shipper.tree_for(job)
                if not self._workers.supply(address, [*job.files, *files_in(tree)]):
                    break
                self._waiting.popleft()
                future = self._client.submit(
                    run_job, job, tree, self._simulator.path, workers=[address], pure=False
                )
                self._running[future] = job, tree, address
                future.add_done_callback(self._fetch)

    def _fetch(self, future: "Future[Any]") -> None:
        # Runs in a thread of Dask's. If the worker dies while it still holds the result, result()
        # blocks until _take_back cancels the future, so run() must not be the one to call it.
        try:
            self._answers.put((future, future.result()))
        except Exception as error:
            self._answers.put((future, error))

    def _new_answers(self) -> "list[tuple[Future[Any], Answer]]":
        try:
            first = self._answers.get(timeout=POLL_SECONDS)
        except queue.Empty:
            return []
        return [first, *(self._answers.get() for _ in range(self._answers.qsize()))]

    def _accept(self, job: Job, tree: Tree, answer: Answer) -> None:
        if job.programs and isinstance(answer, bytes):
            self._accept_if_it_had_its_files(job, tree, answer)
        elif job.programs and isinstance(answer, StuckError | InputError):
            # Without results, nothing says whether the program missed a file.
            doubt = "To rule out a file that the worker lacked, run this point without a scheduler."
            self._deliver(job, answer.with_message(f"{answer}\n{doubt}"))
        elif isinstance(answer, bytes | LabError):
            self._deliver(job, answer)
        elif isinstance(answer, Unready):
            self._workers.forget(answer.address)
            self._waiting.appendleft(job)
        elif isinstance(answer, KilledWorker):
            self._try_again(job)
        else:
            raise answer

    def _accept_if_it_had_its_files(self, job: Job, tree: Tree, results: bytes) -> None:
        try:
            had_them = self._shipper.accepts(job, tree, lookups_of(json.loads(results)))
        except LabError as error:
            self._deliver(job, error)
            return
        if had_them:
            self._deliver(job, results)
        else:
            self._waiting.appendleft(job)


def run_on_cluster(
    jobs: Sequence[Job], simulator: Simulator, scheduler: str, deliver: Deliver
) -> None:
    """Calls `deliver`, in this thread, as each job ends."""
    if not scheduler:
        raise InputError("scheduler: expected an address such as tcp://HOST:8786")
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client:
        try:
            Dispatcher(client, simulator, deliver).run(jobs)
        except (CancelledError, OSError, RuntimeError) as error:
            raise LabError(
                f"lost the cluster at {scheduler} ({error}); the same command resumes"
            ) from None
