"""What every study needs: the simulator, the size, the shipped files and the published data."""

import csv
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module, resources
from pathlib import Path
from typing import Any, TypeVar

from ..jobs import Settings
from ..plan import Plan
from ..report.document import Block, Row
from ..simulator import Simulator
from ..sweep_folder import Sweep
from ..sweeping import Resources, carry_out
from .cautions import RunWarning, warnings_in
from .findings import Findings, Part

T = TypeVar("T")

PROFILES = ("default", "thesis")
#: The control for the thesis profile: the futex, with all the costs that the unit's kernel has.
#: Taking the units out would not do, since an object that falls back pays the futex's own costs.
NO_UNIT: Settings = {"sync.backend": "futex", "os.kernel": "subutai"}


@dataclass(frozen=True)
class Outside:
    """What the user has, and does not come with the simulator."""

    #: A folder of program files.
    programs: Path | None = None
    #: A folder of measurements from real chips.
    silicon: Path | None = None
    #: The configuration of the machine that the study runs on.
    host: Path | None = None


class Bench:
    def __init__(self, where: Resources, *, quick: bool, outside: Outside | None = None) -> None:
        self.quick = quick
        self.outside = outside or Outside()
        self.simulator = Simulator(where.simulator)
        self.where = replace(where, simulator=self.simulator.path)
        self._unshown: list[RunWarning] = []

    def size(self, *, full: T, quick: T) -> T:
        return quick if self.quick else full

    def sweep(self, **fields: Any) -> Sweep:
        """Takes the fields of `Plan`. A study with a failed run has nothing to show."""
        plan = Plan(**fields)
        finished, failures = carry_out(plan, self.where)
        if failures:
            raise failures[0]
        self._unshown += warnings_in(plan, finished)
        return finished

    def part(self, heading: str, *content: Block, reuses: Sequence[Part] = ()) -> Part:
        """Has the warnings of the runs since the last part, and of the parts it takes runs from."""
        warnings = [*(warning for part in reuses for warning in part.warnings), *self._unshown]
        self._unshown = []
        return Part(heading, content, warnings)

    def trace(self, name: str) -> Path:
        return self.simulator.shipped_traces / name

    def emitted(self, program: str, threads: int) -> Path:
        """A trace of the suite, which came from executing the program."""
        return self.trace(f"suite/{program}-{threads}.trace.zst")

    def example(self, name: str) -> Path:
        return self.simulator.shipped_traces.parent / "programs" / name

    def profile(self, name: str) -> list[Path]:
        """The configuration files of a profile of costs, or of a shipped chip."""
        configs = self.simulator.shipped_traces.parent / "configs"
        return [] if name == "default" else [configs / f"{name}.json"]

    def defaults(self) -> Any:
        return json.loads(self.simulator.call(["config"]))

    def study(self, name: str) -> Findings:
        findings: Findings = import_module(f".{name.replace('-', '_')}", __package__).run(self)
        assert not self._unshown, f"{name} ran a sweep after its last part"
        return findings


def reference(file_name: str) -> list[dict[str, str]]:
    text = resources.files(__package__).joinpath(f"data/{file_name}").read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


def pivot(rows: Sequence[Row], keys: Sequence[str], across: str, value: str) -> list[Row]:
    """One row for each combination of `keys`, with a column for each value of `across`."""
    empty = dict.fromkeys(f"{row[across]:,}" for row in rows)
    wide: dict[tuple[Any, ...], Row] = {}
    for row in rows:
        place = {key: row[key] for key in keys}
        wide.setdefault(tuple(place.values()), place | empty)[f"{row[across]:,}"] = row[value]
    return list(wide.values())
