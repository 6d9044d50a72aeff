"""The values that a Blade stage's strap or leaflet is modelled from."""

import json
from typing import NamedTuple


class BladeDesign(NamedTuple):
    """The stage's tooltips say what they do. Lengths are shares of the blade's, and angles are
    radians."""

    breadth: float
    widest_at: float
    base: float
    tip: float
    bluntness: float
    fold: float
    thickness: float
    curve: float
    stiffness: float
    twist: float
    segments: int
    tissue: str
    tip_gain: tuple[float, ...]  # the tip's colour over the blade's, less 1

    def as_text(self) -> str:
        return json.dumps(self._asdict())

    @classmethod
    def of_text(cls, text: str) -> "BladeDesign":
        return cls(**json.loads(text))
