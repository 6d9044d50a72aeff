"""The surface of thick wood as Blender stores it. It takes its other attributes from the limbs."""

from dataclasses import dataclass

import numpy as np

from ..geometry.attributes import taken
from ..skeleton.strand_recipe import STAYS_A_TUBE
from ..util.arrays import Array, Ints, checksum, norms, rows
from .axes import at_places
from .curves import Curves
from .limbs import Limbs
from .tables import Table
from .thick_wood import ThickWood, thick_wood


@dataclass(frozen=True, eq=False)
class StoredSurface:
    thick: ThickWood
    vertices: Table
    corners: Array  # those of the thick wood's faces that are stored, face by face
    face_sizes: Ints
    shape: str  # a checksum of all that its shape depends on


def _shape_checksum(wood: Curves) -> str:
    assert wood.close_up is not None
    names = wood.points.keys() & {"position", "radius", "node", "root_distance", STAYS_A_TUBE}
    recipe, *marks = wood.close_up
    columns = (wood.points[name] for name in sorted(names))
    return checksum(wood.sizes, wood.curves["bark"][:, 0], np.array(recipe), *marks, *columns)


def _as_quads(thick: ThickWood) -> tuple[Array, Ints]:
    """Two triangles whose longest edge is the same become a quad, which takes less room. That edge
    is its first diagonal, where Blender cuts it, so the shape stays. Returns corners and sizes."""
    (count, sides), flat = thick.faces.shape, thick.faces.ravel()
    own = np.arange(count * sides).reshape(count, sides)
    if sides == 4:
        return own.ravel(), np.full(count, 4, np.int32)
    places = rows(thick.vertices, flat)
    longest = norms(rows(places, own[:, [1, 2, 0]].ravel()) - places).reshape(-1, 3).argmax(axis=1)
    own = own[:, :1] + (longest[:, None] + (1, 2, 0)) % 3  # from the edge's end round to its start
    ends, starts = flat[own[:, 0]], flat[own[:, 2]]
    edges = np.minimum(starts, ends).astype(np.int64) * len(flat) + np.maximum(starts, ends)
    order = np.argsort(edges, kind="stable")
    twins = np.flatnonzero(np.diff(edges[order]) == 0)
    first, second = own[order[twins]], own[order[twins + 1]]
    has_no_seam = (thick.uvs[first[:, ::2]] == thick.uvs[second[:, ::-2]]).all(axis=(1, 2))
    quads = np.column_stack([first, second[:, 1]])[has_no_seam]
    lone = np.delete(own, quads[:, 1::2] // 3, axis=0)
    return np.append(quads, lone), np.repeat(np.array([4, 3], np.int32), [len(quads), len(lone)])


def surface_of(wood: Curves, last: StoredSurface | None = None) -> StoredSurface | None:
    """It uses the shape of the `last` again, if only colours or attributes have changed."""
    if wood.close_up is None:
        return None
    shape = _shape_checksum(wood)
    if last and last.shape == shape:
        thick, faces = last.thick, (last.corners, last.face_sizes)
    else:
        limbs = Limbs.of(wood)
        # A limb that was cut down to one point would put the anchors out of step.
        is_whole = len(limbs.radii) == len(wood.points["position"])
        if not (made := is_whole and thick_wood(limbs, wood.close_up)):
            return None
        thick, faces = made, _as_quads(made)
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
    return StoredSurface(thick, Table(columns, wood.kinds), *faces, shape)
