"""Makes a small plant into leaf forms, for the Copy stage."""

from typing import NamedTuple

import numpy as np

from ..geometry import rotations
from ..skeleton import Skeleton, layers, levels
from ..skeleton.foliage import LeafForm
from ..skeleton.layers import Layer
from ..skeleton.sub_plant import SubPlant
from ..util import checks
from ..util.arrays import Array, Mask, norms, renumbering, rows
from .leaf_meshes import area_of, leaf_mesh

MAX_TRIANGLES = 300_000
_TRIANGLES_A_NODE = 6
# A part stands along +Z with its upper side toward -X, and a leaf lies along +Y facing +Z.
_AS_A_LEAF = np.array([0.5, -0.5, 0.5, 0.5])


class PartForms(NamedTuple):
    """By variant."""

    forms: list[LeafForm]
    lengths: Array
    colors: Array  # the mean, by area


def _gains(colors: Array, mean: Array, freshness: float) -> Array:
    return (colors / mean - 1) * freshness


def _variant(part: Skeleton, is_own: Mask, freshness: float) -> tuple[SubPlant, float, Array]:
    nodes = np.flatnonzero(is_own)
    leaves = part.foliage.subset(np.flatnonzero(is_own[part.foliage.nodes]))
    used, kinds = np.unique(leaves.form_indices, return_inverse=True)
    forms = tuple(leaves.forms[each] for each in used)
    origin = part.positions[is_own & (part.parents < 0)].mean(axis=0, dtype=np.float64)
    wood, places = (
        rotations.rotated(_AS_A_LEAF, e - origin) for e in (part.positions[nodes], leaves.positions)
    )
    turns = rotations.product(_AS_A_LEAF, leaves.rotations)
    tips = places + rotations.rotated(turns, np.outer(leaves.sizes, (0, 1, 0)))
    length = float(norms(np.vstack([wood, tips])).max()) or 1
    areas = np.array([area_of(form) for form in forms])[kinds] * np.square(
        leaves.sizes, dtype=float
    )
    weights = np.append(np.pi * (part.radii * part.segment_lengths)[nodes], areas) + 1e-300
    tints = rows(part.attribute("color"), nodes)[:, :3]
    mean = np.average(np.vstack([tints, leaves.colors]), axis=0, weights=weights).clip(1e-3, 1)
    parents = renumbering(nodes, len(part))[part.parents[nodes]]
    by_node = (parents, wood / length, part.radii[nodes] / length, _gains(tints, mean, freshness))
    by_leaf = (
        kinds,
        places / length,
        turns,
        leaves.sizes / length,
        _gains(leaves.colors, mean, freshness),
    )
    return SubPlant(np.column_stack(by_node), np.column_stack(by_leaf), forms), length, mean


def forms_of(part: Skeleton, freshness: float) -> PartForms:
    """`freshness` is the share of the differences in colour that are kept."""
    leaves = part.foliage
    if not len(leaves) and (part.parents < 0).all():
        raise ValueError("Its Part is only a root: add a Stems node")
    costs = np.array([len(leaf_mesh(form).corners) // 3 for form in leaves.forms], np.int64)
    count = _TRIANGLES_A_NODE * len(part) + int(costs[leaves.form_indices].sum())
    checks.room_for(count, MAX_TRIANGLES, "triangles of its Part")
    variants = part.attribute(levels.VARIANT)[part.plant_ids]
    is_shown = (part.parents >= 0) | (np.bincount(leaves.nodes, minlength=len(part)) > 0)
    made = [_variant(part, variants == each, freshness) for each in np.unique(variants[is_shown])]
    present = {layers.layer_of(leaves.forms[each].shape) for each in np.unique(leaves.form_indices)}
    layer = next((each for each in (Layer.BLOSSOM, Layer.FRUIT) if each in present), Layer.LEAVES)
    # Two leaves, so that a budget can tell it from the single one that stands for it.
    named = layers.variants_of(layers.COPY + layer.name, 2, "", len(made))
    forms = [each._replace(design=own[0].as_text()) for each, own in zip(named, made, strict=True)]
    return PartForms(forms, *(np.array([each[column] for each in made]) for column in (1, 2)))
