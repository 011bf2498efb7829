"""Phrases that measured figures choose, so that a study's prose cannot disagree with its run."""

from collections.abc import Container, Iterable, Mapping
from statistics import fmean

from ..report import units
from ..report.document import Format

#: A smaller change in speed counts as none.
MARGIN = 0.02


def listed(words: Iterable[str]) -> str:
    *most, last = every = list(words) or ["none"]
    if not most:
        return last
    if any("," in word for word in every):
        return f"{'; '.join(most)}; and {last}"
    return f"{', '.join(most)} and {last}"


def counted(number: int, noun: str) -> str:
    return f"one {noun}" if number == 1 else f"{number} {noun}s"


def span(values: Iterable[float], form: Format = units.speedup) -> str:
    ordered = sorted(values)
    low, high = form(ordered[0]), form(ordered[-1])
    return low if low == high else f"{low} to {high}"


def errors(differences: Iterable[float]) -> str:
    sizes = [abs(difference) for difference in differences]
    return f"{fmean(sizes):.1%} on average and {max(sizes):.1%} at worst"


def effects(subject: str, speedups: Mapping[str, float], unsure: Container[str] = ()) -> str:
    """Says what `subject` speeds up, slows down and leaves alone. `unsure` counts as the last."""
    faster, slower, same = [], [], []
    for name, speedup in speedups.items():
        if name in unsure or abs(speedup - 1) < MARGIN:
            same.append(name)
        elif speedup > 1:
            faster.append(f"{name} ({speedup:.2f} times as fast)")
        else:
            slower.append(f"{name} ({speedup:.2f} times as fast)")
    groups = {"speeds up": faster, "slows down": slower, "makes no clear difference to": same}
    clauses = [f"{verb} {listed(names)}." for verb, names in groups.items() if names]
    return f"{subject} " + " It ".join(clauses)
