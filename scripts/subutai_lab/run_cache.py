"""Finding the stored run that a job would only repeat.

Which files a program reads is known only once it has run. So each run leaves a note of its
look-ups under the job's key, and is itself stored under a hash of both. A later job takes the run
whose note is still true of every file. ccache treats a compiler's headers in the same way.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

from .host_files import HostFiles, Lookup, lookups_of
from .jobs import Job, Outcome
from .store import Store


@dataclass(frozen=True)
class Run:
    key: str
    """Its name in the store."""
    outcome: Outcome
    doubts: Sequence[str] = ()


def _key_of_run(job: Job, note: bytes) -> str:
    return hashlib.sha256(job.key.encode() + note).hexdigest()[: len(job.key)]


class RunCache:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._files = HostFiles()

    def find(self, job: Job) -> Run | None:
        keys = [job.key]
        if job.programs:
            notes = self._store.notes(job.key)
            keys = [_key_of_run(job, note) for note in notes if self._is_true(note, job)]
        for key in keys:
            if (outcome := self._store.get(key)) is not None:
                return Run(key, outcome)
        return None

    def keep(self, job: Job, outcome: Outcome) -> Run:
        if not job.programs:
            self._store.put(job.key, outcome)
            return Run(job.key, outcome)
        if not isinstance(outcome, bytes):
            # Without results, nothing says which files led to a deadlock, so it is not stored.
            return Run(job.key, outcome)
        lookups = lookups_of(json.loads(outcome))
        note = json.dumps(lookups).encode()
        key = _key_of_run(job, note)
        self._store.put(key, outcome)
        self._store.add_note(job.key, note)
        doubts = [
            f"{one.path} changed during the sweep, so the runs may have had different inputs"
            for one in self._files.differing(lookups, job.programs)[:1]
        ]
        return Run(key, outcome, doubts)

    def _is_true(self, note: bytes, job: Job) -> bool:
        try:
            lookups = [Lookup(*fields) for fields in json.loads(note)]
            return not self._files.differing(lookups, job.programs)
        except (ValueError, TypeError, LookupError, AttributeError):  # The note is damaged.
            return False
