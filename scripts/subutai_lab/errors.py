"""What can go wrong, each with the exit status that subutai-vp gives it."""

import difflib
from collections.abc import Iterable


class LabError(Exception):
    """A failure that is not the input's fault."""

    exit_status = 1


class InputError(LabError):
    """Bad input or usage."""

    exit_status = 2


class MisspellingError(InputError):
    """A name that does not exist. A sweep stops for it, where other errors fail one point."""


class StuckError(LabError):
    """The simulated program deadlocked or passed `limits.simulated_ms`."""

    exit_status = 3


class ResultWarning(UserWarning):
    """The simulator cannot vouch for the figures of a run, or for those in a chart."""


class SweepWarning(UserWarning):
    """A sweep ended, but its table may not say what was hoped for."""


def unknown(what: str, name: str, known: Iterable[str]) -> MisspellingError:
    """The error for a name that is not among the known ones."""
    nearest = difflib.get_close_matches(name.lower(), list(known), n=1, cutoff=0)
    hint = f"; did you mean '{nearest[0]}'?" if nearest else ""
    return MisspellingError(f"unknown {what} {name!r}{hint}")
