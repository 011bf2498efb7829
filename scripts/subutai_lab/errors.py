"""What can go wrong, each with the exit status that subutai-vp gives it."""

import difflib
from collections.abc import Iterable
from typing import Self


class LabError(Exception):
    """A failure that is not the input's fault."""

    exit_status = 1
    code = "failure"
    """The kind of error as subutai-vp names it, such as "deadlock". Test this, not the message."""

    def with_message(self, message: str) -> Self:
        """An error of the same type and code."""
        error = type(self)(message)
        error.code = self.code
        return error


class InputError(LabError):
    """Bad input or usage."""

    exit_status = 2
    code = "bad_input"


class MisspellingError(InputError):
    """A name that does not exist. A sweep stops for it, where other errors fail one point."""

    code = "unknown_name"


class StuckError(LabError):
    """The simulated program deadlocked or passed `limits.simulated_ms`."""

    exit_status = 3
    code = "unfinished"


class ResultWarning(UserWarning):
    """The simulator cannot vouch for the figures of a run, or for those in a chart."""


class SweepWarning(UserWarning):
    """A sweep ended, but its table may not say what was hoped for."""


def simulator_error(status: int, code: str | None, message: str) -> LabError:
    """The exception for an exit status of subutai-vp and the error code that came with it."""
    by_status = {kind.exit_status: kind for kind in (LabError, InputError, StuckError)}
    kind = MisspellingError if code == MisspellingError.code else by_status.get(status, LabError)
    error = kind(message)
    error.code = code or kind.code
    return error


def unknown(what: str, name: str, known: Iterable[str]) -> MisspellingError:
    """The error for a name that is not among the known ones."""
    nearest = difflib.get_close_matches(name.lower(), list(known), n=1, cutoff=0)
    hint = f"; did you mean '{nearest[0]}'?" if nearest else ""
    return MisspellingError(f"unknown {what} {name!r}{hint}")
