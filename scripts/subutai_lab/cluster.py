"""Running jobs on Dask distributed.

Workers come and go, and each must be checked and sent its traces before it is of use. So jobs are
handed out here, one to each free thread of an accepted worker, and not all submitted at once.
A job is pinned to its worker, and is queued again here if that worker goes: Dask would leave it
waiting for the old address.
"""

import queue
import warnings
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import Any

from distributed import Client, Future, KilledWorker

from .cluster_worker import Unready, build_of_worker, receive_trace, run_job
from .errors import InputError, LabError, SweepWarning
from .files import HashedFile
from .jobs import Job, Outcome
from .local import Deliver
from .simulator import Simulator

CONNECT_SECONDS = 10
POLL_SECONDS = 0.5
MOST_TRIES = 4
"""Of a job whose workers die. The job may be the cause, by taking all their memory."""

Answer = Outcome | Unready | Exception


def _warn(text: str) -> None:
    warnings.warn(text, SweepWarning, stacklevel=2)


class Workers:
    """The cluster's workers that have our build of the simulator, and the traces each holds."""

    def __init__(self, client: Client, simulator: Simulator) -> None:
        self._client = client
        self._simulator = simulator
        self._traces: dict[str, set[HashedFile]] = {}
        self._refused: set[str] = set()
        self._any_accepted = False
        self._is_waiting = False

    def threads(self) -> dict[str, int]:
        """Checks those that are new. Raises if there are workers and none was ever right."""
        present: dict[str, int] = self._client.nthreads()
        for address in present:
            if address not in self._traces and address not in self._refused:
                self._admit(address)
        if present and not self._any_accepted and self._refused.issuperset(present):
            raise InputError(f"every worker was refused; they need {self._simulator.build}")
        accepted = {address: n for address, n in present.items() if address in self._traces}
        if not accepted and not self._is_waiting:
            _warn("the cluster has no worker to use yet; waiting for one")
        self._is_waiting = not accepted
        return accepted

    def supply(self, address: str, job: Job) -> bool:
        """Sends a worker the traces that it lacks for a job, and says whether it is ready."""
        for trace in job.files:
            if address in self._traces and trace not in self._traces[address]:
                content = trace.path.read_bytes()
                trace.ensure_unchanged()
                self._call(address, receive_trace, trace, content)
                self._traces.get(address, set()).add(trace)
        return address in self._traces

    def forget(self, address: str) -> None:
        self._traces.pop(address, None)

    def _admit(self, address: str) -> None:
        build = self._call(address, build_of_worker, self._simulator.path, self._simulator.build)
        if build == self._simulator.build:
            self._traces[address] = set()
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
        self._waiting: deque[Job] = deque()
        self._running: dict[Future[Any], tuple[Job, str]] = {}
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
                    self._accept(self._running.pop(future)[0], answer)

    def _take_back(self, threads: dict[str, int]) -> None:
        for future, (job, address) in list(self._running.items()):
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
        busy = Counter(address for _, address in self._running.values())
        for address, count in threads.items():
            for _ in range(count - busy[address]):
                if not self._waiting or not self._workers.supply(address, self._waiting[0]):
                    break
                job = self._waiting.popleft()
                future = self._client.submit(
                    run_job, job, self._simulator.path, workers=[address], pure=False
                )
                self._running[future] = job, address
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

    def _accept(self, job: Job, answer: Answer) -> None:
        if isinstance(answer, bytes | LabError):
            self._deliver(job, answer)
        elif isinstance(answer, Unready):
            self._workers.forget(answer.address)
            self._waiting.appendleft(job)
        elif isinstance(answer, KilledWorker):
            self._try_again(job)
        else:
            raise answer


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
