"""The values that a leaf and its twig are modelled from. Lengths are shares of the leaf's."""

import json
from typing import NamedTuple

# The shape of a `LeafForm` that has a design.
DESIGNED = "DESIGNED"


class LeafDesign(NamedTuple):
    """The Leaf Shape stage's tooltips say what most do. Angles are radians."""

    breadth: float = 0.6
    widest_at: float = 0.45
    base: float = 0.7
    tip: float = 0.9
    heart: float = 0
    teeth: int = 0
    lobes: int = 0
    lobe_depth: float = 0.5
    lobe_points: float = 0
    fingers: int = 1
    fan: float = 3.72
    webbing: float = 0
    leaflets: int = 0
    leaflet_size: float = 0.3
    veins: int = 8
    vein_sweep: float = 1
    wave: float = 0.05
    fold: float = 0.2
    stalk: float = 0.1
    gap: float = 0.3
    splay: float = 0.9
    order: str = "TWO_RANKED"
    crowding: float = 1
    bud: float = 0.06
    rise: float = 0  # of the stalk, which holds the blade this far above the twig
    needles: int = 0
    needle_length: float = 0.085
    needle_width: float = 0.015
    needle_lean: float = 1
    flat_needles: float = 0
    tufts: int = 0
    side_shoots: int = 4
    shoot: float = 0.8
    # In place of the formula: half an outline, as `plant_parts.blade` takes it.
    outline: tuple[tuple[float, ...], ...] = ()
    # In place of that: the trapezoids that cover a picture, each as its lower y, its upper y, and
    # its left and right x at those; and the u and v of x = y = 0, and those of a unit.
    patches: tuple[tuple[float, ...], ...] = ()
    frame: tuple[float, ...] = ()

    def as_text(self) -> str:
        return json.dumps({k: v for k, v in self._asdict().items() if v != self._field_defaults[k]})

    @classmethod
    def of_text(cls, text: str) -> "LeafDesign":
        return cls(**json.loads(text))
