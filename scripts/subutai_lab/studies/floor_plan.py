"""Places a chip's CPUs on a mesh, so that distances explain its ping-pong times.

The result predicts well, but it is not the die's floor plan: others fit about as well.
"""

import math
import random
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

#: One-way times in ns, by pair of CPUs.
PingPong = Mapping[tuple[int, int], float]

_MOVES = 60_000


@dataclass(frozen=True)
class Grid:
    """`width` and `height` count routers. CPUs with consecutive numbers share one."""

    width: int
    height: int
    cpus_per_router: int
    #: Whether an owner sends its line straight to the requester, and not by way of the home.
    forwards: bool


@dataclass(frozen=True)
class FloorPlan:
    cpu_tiles: list[int]
    home_tile: int
    hop_ns: float


def fit(times: PingPong, cpus: int, grid: Grid, tries: int) -> FloorPlan:
    """The best of some seeded runs of simulated annealing."""
    search = _Search(times, grid)
    best = min((search.anneal(seed) for seed in range(tries)), key=search.error)
    share = grid.cpus_per_router
    tiles = [int(best[cpu // share]) * share + cpu % share for cpu in range(cpus)]
    return FloorPlan(tiles, int(best[-1]) * share, search.line(best)[0])


#: The router of each group of CPUs, then the routers that have none, and last the home's.
_Places = NDArray[np.int64]


class _Search:
    def __init__(self, times: PingPong, grid: Grid) -> None:
        self._forwards = grid.forwards
        self._routers = grid.width * grid.height
        self._groups = np.array(list(times)).T // grid.cpus_per_router
        self._times = np.array(list(times.values()))
        self._times -= self._times.mean()
        y, x = np.divmod(np.arange(self._routers), grid.width)
        self._hops = abs(x[:, None] - x) + abs(y[:, None] - y)

    def line(self, places: _Places) -> tuple[float, float]:
        """The time of a hop, by least squares, and the mean square of what it leaves."""
        a, b = places[self._groups]
        to_home = self._hops[places[-1]]
        # In a round trip, a line goes to each CPU, which confirms it and then hears from the home.
        via_home = to_home[a] + to_home[b]
        legs = via_home + (self._hops[a, b] if self._forwards else via_home)
        spread = legs - legs.mean()
        hop_ns = max(float(spread @ self._times) / max(float(spread @ spread), 1), 0)
        rest = self._times - hop_ns * spread
        return hop_ns, float(rest @ rest) / len(rest)

    def error(self, places: _Places) -> float:
        return self.line(places)[1]

    def anneal(self, seed: int) -> _Places:
        draws = random.Random(seed)
        routers = range(self._routers)
        places = np.array([*draws.sample(routers, self._routers), draws.choice(routers)])
        error = self.error(places)
        hottest = float(self._times.var()) / 30
        for move in range(_MOVES):
            tried = places.copy()
            if draws.random() < 0.05:
                tried[-1] = draws.choice(routers)
            else:
                one, other = draws.sample(routers, 2)
                tried[one], tried[other] = places[other], places[one]
            tried_error = self.error(tried)
            temperature = hottest * 0.002 ** (move / _MOVES)
            if tried_error - error < -temperature * math.log(1 - draws.random()):
                places, error = tried, tried_error
        return places
