"""The surface of thick wood as Blender stores it. It takes its other attributes from the limbs."""

from dataclasses import dataclass

import numpy as np

from ..geometry.attributes import taken
from ..skeleton.strand_recipe import STAYS_A_TUBE
from ..util.arrays import checksum
from .axes import at_places
from .curves import Curves
from .limbs import Limbs
from .tables import Table
from .thick_wood import ThickWood, thick_wood


@dataclass(frozen=True, eq=False)
class StoredSurface:
    thick: ThickWood
    vertices: Table
    shape: str  # a checksum of all that its shape depends on


def _shape_checksum(wood: Curves) -> str:
    assert wood.close_up is not None
    names = wood.points.keys() & {"position", "radius", "node", "root_distance", STAYS_A_TUBE}
    recipe, *marks = wood.close_up
    columns = (wood.points[name] for name in sorted(names))
    return checksum(wood.sizes, wood.curves["bark"][:, 0], np.array(recipe), *marks, *columns)


def _thick_wood(wood: Curves) -> ThickWood | None:
    limbs = Limbs.of(wood)
    # A limb that was cut down to one point would put the anchors out of step.
    is_whole = len(limbs.radii) == len(wood.points["position"])
    return thick_wood(limbs, wood.close_up) if wood.close_up and is_whole else None


def surface_of(wood: Curves, last: StoredSurface | None = None) -> StoredSurface | None:
    """It uses the shape of the `last` again, if only colours or attributes have changed."""
    if wood.close_up is None:
        return None
    shape = _shape_checksum(wood)
    if (thick := last.thick if last and last.shape == shape else _thick_wood(wood)) is None:
        return None
    # The modifier adds these shifts again, with those of the wind.
    shifts = wood.points["position"] - wood.points["written_position"]
    anchors = np.ceil(thick.places)
    columns = taken(wood.custom(), thick.points) | {
        "position": thick.vertices - at_places(shifts, thick.places),
        "anchor": anchors.astype(np.int32),
        "anchor_back": (anchors - thick.places).astype(np.float32),
        "thickness": thick.radii,
        "grain": thick.grains,
        "bark_marks": thick.marks,
    }
    return StoredSurface(thick, Table(columns, wood.kinds), shape)
