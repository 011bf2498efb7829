"""The claims of the RCL papers in words, and the verdicts that their tests add up to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..report.document import Row, Table

_CLAIMS = {
    1: "Saturated, RCL beats combining, which beats MCS, which beats spinning",
    2: "DSM-Synch is like CC-Synch and CLH like MCS; tickets do poorly",
    3: "The futex beats MCS when saturated, and loses at medium delays",
    4: "RCL's misses stay put as the shared data grows; most others' rise",
    5: "Uncontended, flat combining is worst and RCL best",
    6: "A contended write costs over 100 lone ones, and grows with the threads",
    7: "Under 15% of time in sections any lock will do; over 60% RCL wins",
    8: "With more threads than cores, MCS, CC-Synch and DSM-Synch alone collapse",
    9: "RCL leads with a small context; about 6 private lines undo it",
    10: "Nesting is cheap on one server, and loses across two",
    11: "A second server helps; eleven are worse than two",
    12: "Calls through one shared slot need a pause, and over 15 shared lines to beat a spin lock",
}


@dataclass(frozen=True)
class Check:
    claim: int
    test: str
    measured: str
    passed: bool


def verdicts(checks: Sequence[Check]) -> dict[int, str]:
    def verdict(passed: list[bool]) -> str:
        if not passed:
            return "not tested"
        return "holds" if all(passed) else "in part" if any(passed) else "does not hold"

    return {
        claim: verdict([check.passed for check in checks if check.claim == claim])
        for claim in _CLAIMS
    }


def summary(checks: Sequence[Check]) -> str:
    count = Counter(verdicts(checks).values())
    return (
        f"Of {len(_CLAIMS)} published claims about software locks, {count['holds']} hold here,"
        f" {count['in part']} hold in part and {count['does not hold']} fail;"
        f" {count['not tested']} cannot be tested."
    )


def tables(checks: Sequence[Check]) -> list[Table]:
    """A run shows which test failed but not the cause, so 'Why not' names only the test."""
    claims: list[Row] = []
    for claim, verdict in verdicts(checks).items():
        failed = [f"Fails: {one.test}" for one in checks if one.claim == claim and not one.passed]
        why_not = ". ".join(failed) or None
        claims.append(
            {"Claim": claim, "Says": _CLAIMS[claim], "Verdict": verdict, "Why not": why_not}
        )
    tests: list[Row] = [
        {
            "Claim": check.claim,
            "Test": check.test,
            "Passes": "yes" if check.passed else "no",
            "Measured": check.measured,
        }
        for check in checks
    ]
    return [
        Table("locks-claims", "A claim holds if all its tests in the next table pass.", claims),
        Table("locks-tests", "The tests. Times are in cycles.", tests, folded=True),
    ]
