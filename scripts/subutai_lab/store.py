"""Results on disk, each under the hash of all that decided it."""

import hashlib
import json
import os
import warnings
from pathlib import Path

from .checksum import has_checksum, was_edited, with_checksum
from .errors import StuckError, SweepWarning, simulator_error
from .files import JsonObject, make_folder, write_whole
from .jobs import Outcome


def user_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "subutai-lab")


class Store:
    """A folder of outcomes, with perhaps a shared one behind it. Many sweeps may use it at once."""

    def __init__(self, folder: Path, shared: "Store | None" = None) -> None:
        make_folder(folder)
        self._folder = folder
        self._shared = shared
        self.unchecked: list[Path] = []
        """The files that `get` had to take on trust, because they have no checksum."""

    def path(self, key: str) -> Path:
        return self._folder / f"{key}.json"

    def get(self, key: str) -> Outcome | None:
        found = self._read(key)
        if found is None and self._shared and (found := self._shared._read(key)):
            write_whole(self.path(key), found[0])
        if found is None:
            return None
        content, stored = found
        if not has_checksum(stored):
            self.unchecked.append(self.path(key))
        if "stuck" in stored:
            return simulator_error(StuckError.exit_status, stored.get("code"), stored["stuck"])
        return content

    def put(self, key: str, outcome: Outcome) -> None:
        # A deadlock is a result. Any other failure may be the host's, and is tried again.
        if isinstance(outcome, StuckError):
            outcome = json.dumps({"stuck": str(outcome), "code": outcome.code}, indent=2).encode()
        if isinstance(outcome, bytes):
            content = with_checksum(key, outcome)
            write_whole(self.path(key), content)
            if self._shared:
                write_whole(self._shared.path(key), content)

    def notes(self, key: str) -> list[bytes]:
        """All that `add_note` was given for the key, here or in the shared store."""
        own = [path.read_bytes() for path in sorted(self._notes_folder(key).glob("*.json"))]
        return own + (self._shared.notes(key) if self._shared else [])

    def add_note(self, key: str, content: bytes) -> None:
        """Each note has a file of its own, so that sweeps which run at once lose none."""
        path = self._notes_folder(key) / f"{hashlib.sha256(content).hexdigest()[:24]}.json"
        if not path.exists():
            make_folder(path.parent)
            write_whole(path, content)
        if self._shared:
            self._shared.add_note(key, content)

    def _notes_folder(self, key: str) -> Path:
        return self._folder / "lookups" / key

    def _read(self, key: str) -> tuple[bytes, JsonObject] | None:
        try:
            content = self.path(key).read_bytes()
            stored = json.loads(content)
        except (OSError, ValueError):  # absent, or cut short by a power failure
            return None
        if not isinstance(stored, dict) or not ("format" in stored or "stuck" in stored):
            return None
        if was_edited(key, stored):
            message = f"{self.path(key)} was changed after it was stored, so it is replaced"
            warnings.warn(message, SweepWarning, stacklevel=2)
            return None
        return content, stored
