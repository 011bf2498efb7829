"""What the results say about executed programs. Those of earlier releases have none."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from .files import JsonObject

PROGRAM_COLUMNS = ("instructions", "exit_status", "unseen_share")
"""What a sweep's table adds if it has a program."""
_NAMED_FILES = 3
_QUOTED_LETTERS = 200


def programs(results: Mapping[str, Any]) -> dict[int, JsonObject]:
    """The applications that are programs, by their numbers."""
    applications = enumerate(results.get("applications", ()))
    return {number: one for number, one in applications if one.get("program")}


def program_cells(results: Mapping[str, Any]) -> JsonObject:
    """Over all programs of a run; the status is the first that is not 0. Empty for traces."""
    found = programs(results).values()
    if not found:
        return {}
    waiting = [one["program"]["waiting"] for one in found]
    unseen = sum(one["futex_ns"] + one["spin_ns"] for one in waiting)
    seen = sum(one["taken_over_ns"] for one in waiting)
    return {
        "instructions": sum(one["instructions"] for one in found),
        "exit_status": next((one["exit_status"] for one in found if one["exit_status"]), 0),
        "unseen_share": round(unseen / (unseen + seen), 6) if unseen else 0.0,
    }


def _failure(application: JsonObject) -> str:
    name, program = application["name"], application["program"]
    if program["fault"]:
        return f"{name}: {program['fault']}"
    last_words = program.get("stderr", "").strip().rpartition("\n")[2][:_QUOTED_LETTERS]
    text = f"{name} exited with status {application['exit_status']}"
    return f"{text}, after it printed {last_words!r}" if last_words else text


def failures(results: Mapping[str, Any]) -> dict[int, str]:
    """A sentence for each program whose exit status is not 0, by its number."""
    return {at: _failure(one) for at, one in programs(results).items() if one["exit_status"]}


@dataclass(frozen=True)
class Ending:
    """What the programs of a run left behind."""

    names: list[str]
    statuses: list[int]
    outputs: list[dict[str, str | None]]
    """The hash of each stream and file, or None if the file was removed."""

    @classmethod
    def of(cls, results: Mapping[str, Any]) -> Self:
        found = programs(results).values()
        return cls(
            [one["name"] for one in found],
            [one["exit_status"] for one in found],
            [{file["path"]: file["hash"] for file in one["program"]["outputs"]} for one in found],
        )

    def difference(self, other: Self) -> str | None:
        """The first, as the start of a sentence that goes on with "than"."""
        for at, name in enumerate(self.names):
            if self.statuses[at] != other.statuses[at]:
                return f"{name} ended with another status"
            unmatched = self.outputs[at].items() ^ other.outputs[at].items()
            if paths := sorted({path for path, _ in unmatched}):
                more = f" and {len(paths) - _NAMED_FILES} more" if paths[_NAMED_FILES:] else ""
                return f"{name} wrote other bytes to {', '.join(paths[:_NAMED_FILES])}{more}"
        return None
