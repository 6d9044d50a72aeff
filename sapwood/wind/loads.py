"""What a plant's limbs carry: leaves, blades and sprays, in the plant's own units."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import _core
from ..geometry.rotations import rotated
from ..meshing.instances import Stored
from ..meshing.leaf_meshes import leaf_mesh
from ..meshing.limbs import Limbs
from ..meshing.tables import Table
from ..meshing.whole_plant import WholePlant
from ..skeleton.foliage import LeafForm
from ..skeleton.layers import Layer
from ..util.arrays import Array, Mask, norms, rows

# A leaf shows half its area to a wind from any side, and turns half of that away.
_LEAF_SHARE = 0.25


class Loads(NamedTuple):
    points: Array  # of the limbs
    centres: Array
    areas: Array  # that face the wind
    volumes: Array  # of twigs; 0 for foliage
    is_attached: Mask  # a blade or a copy


@functools.lru_cache(maxsize=512)
def _area_and_reach(form: LeafForm) -> tuple[float, float]:
    """The reach is along Y, to the middle of its area."""
    corners = leaf_mesh(form).corners.reshape(-1, 3, 3)
    areas = norms(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])) / 2
    return float(areas.sum()), float(areas @ corners[..., 1].mean(axis=1) / (areas.sum() or 1))


def _of_leaves(leaves: Table, forms: Sequence[LeafForm]) -> tuple[Array, Array]:
    """Each one's area and reach, for a size of 1."""
    by_form = np.array([*map(_area_and_reach, forms), (0, 0)])
    areas, reaches = rows(by_form, np.minimum(leaves["prototype"], len(forms))).T
    return _LEAF_SHARE * areas * (leaves["layer"] < Layer.FALLEN), reaches


def _placed(own: Table, points: Array, areas: Array, reaches: Array, volumes: Array) -> Loads:
    sizes = own["leaf_size"].astype(float)
    centres = own["position"] + rotated(own["leaf_rotation"], np.outer(reaches * sizes, (0, 1, 0)))
    return Loads(points, centres, areas * sizes**2, volumes * sizes**3, own["is_attached"])


def of_whole(plant: WholePlant, limbs: Limbs) -> Loads:
    points = _core.nearest_points(limbs.positions, plant.leaves["position"])
    return _placed(plant.leaves, points, *_of_leaves(plant.leaves, plant.forms), 0.0 * points)


def _by_prototype(stored: Stored, count: int) -> Array:
    """Columns of area, reach and volume, by the number of a spray."""
    wood, leaves = stored.spray_wood, stored.spray_leaves
    lengths = norms(np.diff(wood["position"], axis=0, prepend=wood["position"][:1]))
    lengths *= np.diff(wood["limb_id"], prepend=-1) == 0
    of_leaves = _of_leaves(leaves, stored.forms)[0] * leaves["leaf_size"] ** 2
    areas = np.append(np.pi / 2 * wood["radius"] * lengths, of_leaves)
    along = np.append(wood["position"][:, 1], leaves["position"][:, 1])
    volumes = np.append(np.pi * wood["radius"] ** 2 * lengths, 0 * of_leaves)
    numbers = np.append(wood["spray"], leaves["spray"])
    areas, moments, volumes = (
        np.bincount(numbers, e, count) for e in (areas, areas * along, volumes)
    )
    return np.column_stack([areas, moments / np.maximum(areas, 1e-30), volumes])


def of_stored(stored: Stored, point_ids: Array) -> Loads:
    """`point_ids` are those of the limbs that are left, after any edits by hand."""
    own = stored.instances
    indices = np.full(max(point_ids.max(), own["anchor"].max(initial=0)) + 2, -1)
    indices[point_ids] = np.arange(len(point_ids))
    points, numbers = indices[own["anchor"]], own["spray"]
    values = rows(_by_prototype(stored, numbers.max(initial=0) + 1), numbers).astype(float)
    is_loose = (numbers == 0)[:, None]
    values[:, :2] += np.column_stack(_of_leaves(own, stored.forms)) * is_loose
    return Loads(*(each[points >= 0] for each in _placed(own, points, *values.T)))
