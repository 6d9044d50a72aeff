"""Keeps stands of some ages, so that a change of age alone regrows only a year or two."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .. import _core
from ..util.arrays import Array
from ..util.work import Work

MAX_BYTES = 300_000_000  # for each life
MAX_LIVES = 3
# Every this many years a stand is kept, and so are all those this near to the age in use.
_INTERVAL = 3
# Far below that age only every this many, since fresh memory costs a third as much as growing.
_FAR_INTERVAL = 12


class Grown(NamedTuple):
    stand: object
    age: int  # less than was asked for, if the node cap was met
    shed: list[tuple[Array, ...]]  # what `years_shed` gave, by year


@dataclass
class _Life:
    stands: dict[int, object]
    shed: dict[int, tuple[Array, ...]] = field(default_factory=dict)

    def thin(self, age: int) -> None:
        """Over the limit, the gaps widen most far from `age`."""
        stands = {
            year: stand
            for year, stand in list(self.stands.items())
            if year % _INTERVAL == 0 or abs(year - age) <= _INTERVAL
        }
        while (
            len(stands) > 3 and sum(_core.years_status(s)[1] for s in stands.values()) > MAX_BYTES
        ):
            years = sorted(stands)
            trios = zip(years, years[1:], years[2:], strict=False)
            del stands[min(trios, key=lambda t: (t[2] - t[0]) / (abs(t[1] - age) + 1e-3))[1]]
        self.stands = stands


_lives: OrderedDict[Any, _Life] = OrderedDict()
_lock = threading.Lock()


def forget() -> None:
    with _lock:
        _lives.clear()


def _life(key: Any, start: Callable[[], object]) -> _Life:
    with _lock:
        life = _lives[key] = _lives.get(key) or _Life({0: start()})
        _lives.move_to_end(key)
        while len(_lives) > MAX_LIVES:
            _lives.popitem(last=False)
        return life


def grow_to(age: int, key: Any, start: Callable[[], object]) -> Work[Grown]:
    """`key` stands for all that the stand depends on, and `start` makes that of age 0."""
    life = _life(key, start)
    year, stand = max(
        (each for each in list(life.stands.items()) if each[0] <= age), key=lambda e: e[0]
    )
    while year < age and not _core.years_status(stand)[2]:
        yield (year / age) ** 3
        year, stand = year + 1, _core.years_next(stand)
        life.shed[year] = _core.years_shed(stand)
        if year % _FAR_INTERVAL == 0 or age - year <= _FAR_INTERVAL:
            life.stands[year] = stand
            life.thin(age)
    return Grown(stand, year, [life.shed[each] for each in range(1, year + 1)])
