"""The hidden object that holds the surface of a plant's thick wood.

It takes too long to make while a slider moves. So a change to the wood only empties it, which
brings the tubes back, and `complete` fills it again. That also refits it to edits by hand.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sapwood.geometry.attributes import Kinds, taken
from sapwood.meshing.axes import at_places
from sapwood.meshing.curves import Curves
from sapwood.meshing.limbs import Limbs
from sapwood.meshing.thick_wood import ThickWood, thick_wood
from sapwood.util.arrays import Array, rows

from ..background import Slot, Task
from ..geonodes import skin
from . import attributes, curves, hidden_objects, meshes

# Checksums: of what the cook wrote, and of the points that the surface was last fitted to.
_MADE_FROM, _FITTED_TO = "sapwood_made_from", "sapwood_fitted_to"
# Both of those, on the surface's mesh and on the Curves, since an undo may mix two cooks' blocks.
_STAMP = "sapwood_surface_stamp"


def _checksum(wood: Curves) -> str:
    assert wood.close_up is not None
    # Leaves set the leaf span, and nothing else here.
    columns = [each for name, each in (wood.points | wood.curves).items() if name != "leaf_span"]
    recipe, *marks = wood.close_up
    return attributes.checksum(wood.sizes, np.array(recipe), *marks, *columns)


def _set_stamps(data: Any, made_from: str, fitted_to: str) -> None:
    holder = data.sapwood.thick_wood
    holder[_MADE_FROM], holder[_FITTED_TO] = made_from, fitted_to
    holder.data[_STAMP] = data[_STAMP] = f"{made_from} {fitted_to}"


def _stamps(data: Any) -> tuple[str, str]:
    """Empty unless all three datablocks are from one cook."""
    holder = data.sapwood.thick_wood
    stamps = (holder.get(_MADE_FROM, ""), holder.get(_FITTED_TO, "")) if holder else ("", "")
    joined, blocks = " ".join(stamps), (data, holder.data) if holder else ()
    return stamps if all(each.get(_STAMP, joined) == joined for each in blocks) else ("", "")


def _own(data: Any) -> Any:
    """It is about to be emptied or filled, so one that is shared need not be copied."""
    if data.sapwood.thick_wood is None or hidden_objects.is_shared(data, "thick_wood"):
        data.sapwood.thick_wood = hidden_objects.new(f"{data.name} Thick Wood")
    return data.sapwood.thick_wood


def remove(data: Any) -> None:
    if (holder := data.sapwood.thick_wood) and not hidden_objects.is_shared(data, "thick_wood"):
        hidden_objects.remove([holder])
    data.sapwood.thick_wood = None
    attributes.remove(data, "covered")


def invalidate(data: Any, wood: Curves) -> None:
    """Call it when this wood has been written."""
    if wood.close_up is None:
        remove(data)
        return
    if _stamps(data)[0] != (checksum := _checksum(wood)) or "covered" not in data.attributes:
        _own(data).data.clear_geometry()
        _set_stamps(data, checksum, "")
        attributes.remove(data, "covered")


class _Surface(NamedTuple):
    thick: ThickWood
    vertices: Array
    columns: dict[str, Array]
    kinds: Kinds


# A proxy empties the holder, though a drag such as Season's leaves the wood as it was.
_last: dict[object, Task[_Surface | None]] = {}


def forget() -> None:
    _last.clear()


def _surface(wood: Curves) -> _Surface | None:
    limbs = Limbs.of(wood)
    # A limb that was cut down to one point would put the anchors out of step.
    is_whole = len(limbs.radii) == len(wood.points["position"])
    if not (wood.close_up and is_whole and (thick := thick_wood(limbs, wood.close_up))):
        return None
    # The modifier adds these shifts again, with those of the wind.
    shifts = wood.points["position"] - wood.points["written_position"]
    anchors, points = np.ceil(thick.places), thick.points
    copied = ("birth", "branch_order", "plant_id", "growth_time", *wood.kinds)
    columns = taken({name: wood.points[name] for name in copied}, points) | thick.shading(limbs)
    columns |= {
        "anchor": anchors.astype(np.int32),
        "anchor_back": (anchors - thick.places).astype(np.float32),
        "wood_points": np.full(len(points), len(limbs.radii), np.int32),
        "thickness": thick.radii,
        "root_distance": at_places(limbs.distances, thick.places),
        "tint": np.pad(thick.colors, ((0, 0), (0, 1)), constant_values=1),
        "bark": rows(limbs.barks, limbs.owners[points]),
    }
    return _Surface(thick, thick.vertices - at_places(shifts, thick.places), columns, wood.kinds)


def _write(mesh: Any, surface: _Surface) -> None:
    meshes.set_faces(mesh, surface.vertices, surface.thick.quads)
    attributes.write(mesh, "UVMap", "CORNER", surface.thick.uvs)
    attributes.write_points(mesh, surface.columns, surface.kinds)
    mesh.update(calc_edges=True)
    mesh.shade_smooth()
    for name in (".select_vert", ".select_edge", ".select_poly"):  # each frame would copy them
        attributes.remove(mesh, name)


def complete(plants: list[Any], slot: Slot | None = None, seconds: float = math.inf) -> bool:
    """The plants share one Curves datablock. Returns False if it needs to be called again."""
    data = plants[0].data
    if data.sapwood.thick_wood is None or any(plant.mode != "OBJECT" for plant in plants):
        return True
    made_from, fitted_to = _stamps(data)
    if fitted_to == (checksum := curves.checksum(data)):
        return True
    key = (checksum, made_from or data.sapwood.stamp)
    if key not in _last:
        task = (slot or Slot()).ask(key, lambda: partial(_surface, curves.read(data)), seconds)
        if task is None:
            return False
        _last.clear()
        _last[key] = task
    holder = _own(data)
    _set_stamps(data, made_from, checksum)
    holder.data.clear_geometry()
    attributes.remove(data, "covered")
    if surface := _last[key].result():
        _write(holder.data, surface)
        attributes.write(data, "covered", "POINT", surface.thick.covered)
    data.update_tag()
    for plant in plants:
        follow(plant)
    return True


def follow(plant: Any) -> None:
    skin.set_input(plant, "Thick Wood", plant.data.sapwood.thick_wood)
