"""Samples a field for the growers in C, whose nodes do not exist until they have read it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from .. import _core
from ..geometry import Points
from ..util.arrays import Array, Doubles, Floats, rows
from .elements import Elements

NO_TABLE: Floats = np.empty(0, np.float32)

# In the core's order.
_AXES = ("x", "y", "z", "root_distance", "order", "year", "light")
_MOST_SAMPLES, _MOST_ALONG = 64_000, 256


@dataclass(frozen=True)
class Lattice:
    """Where a grower can get to. Beyond that, a field keeps the value at the edge."""

    low: Doubles
    high: Doubles
    root: Doubles
    # The greatest value of each other axis that the grower knows. All start at 0.
    ends: Mapping[str, float]
    # A place has the attributes of the nearest of these.
    attractors: Points | None
    # The grower counts from this origin, in units of this length.
    origin: Doubles | float = 0
    unit: float = 1

    def _sizes(self, reads: frozenset[str]) -> list[int]:
        """Only the axes that the field depends on get more than one sample."""
        used = {name for name in reads if name in self.ends}
        used |= {"z"} if "height" in reads else set()
        used |= set("xyz") if reads - {"height", *self.ends} else set()
        orders = int(self.ends["order"]) + 1 if "order" in used else 1
        each = (_MOST_SAMPLES / orders) ** (1 / max(len(used - {"order"}), 1))
        size = min(round(each), _MOST_ALONG)
        return [orders if name == "order" else size if name in used else 1 for name in _AXES]

    def table(self, reads: frozenset[str], sample: Callable[[Elements], Array]) -> "Table":
        sizes = np.array(self._sizes(reads))
        firsts = np.append(self.low, np.zeros(4))
        lasts = np.append(self.high, [self.ends.get(name, 0) for name in _AXES[3:]])
        spacings = np.maximum(lasts - firsts, 1e-9 * self.unit) / np.maximum(sizes - 1, 1)
        places = firsts + np.indices(sizes.tolist()).reshape(len(_AXES), -1).T * spacings
        positions = places[:, :3].astype(np.float32)
        readers: dict[str, Callable[[], Array]] = {
            "position": positions.view,
            "height": lambda: places[:, 2] - self.root[2],
            **{name: places[:, _AXES.index(name)].view for name in self.ends},
        }
        if (points := self.attractors) is not None:
            names = points.attributes.keys() - readers.keys()
            near = _core.nearest_points(points.positions, positions) if names & reads else sizes[:0]
            readers |= {name: rows(points.attributes[name], near).view for name in names}
        firsts[:3] -= self.origin
        firsts[:4], spacings[:4] = firsts[:4] / self.unit, spacings[:4] / self.unit
        header = np.column_stack([firsts, spacings, sizes]).ravel()
        return Table(header, sample(Elements(len(places), readers, "a plant while it grows")))


@dataclass(frozen=True)
class Table:
    header: Doubles
    values: Array

    def packed(self, convert: Callable[[Array], Array] = np.asarray) -> Floats:
        return np.append(self.header, convert(self.values)).astype(np.float32)


def cosines(degrees: Array) -> Array:
    """Rounded, since the last bit of a cosine differs between platforms."""
    return np.round(np.cos(np.radians(degrees)), 6)
