"""The light meshes that a forest shows in place of its far trees."""

from functools import partial

from sapwood.meshing.instances import Stored
from sapwood.meshing.leaves import Form
from sapwood.meshing.mesh_layers import MeshLayers
from sapwood.worker import client, follow_ups
from sapwood.worker.client import Task

from .. import undo
from ..cook.cook import Job
from ..geonodes import forest as forest_nodes
from ..geonodes import stand_in_nodes
from ..geonodes.leaf_nodes import LAYER_NAMES
from ..output import geometry, meshes, modelling
from ..plant.forest import Forest, members
from ..plant.plant import Plant
from ..shading.materials import is_current_bark
from ..sources import own_leaves
from . import winds

# The triangles of the near and far stand-ins. With many variants, the near ones share a total.
_NEAR, _FAR, _ALL_NEAR = 16_000, 800, 800_000
# A render cuts a near one's leaves into up to so many pieces, and all into about so many faces.
_MOST_PIECES, _ALL_PIECES = 8, 1_500_000
_TREES_A_JOB = 2
_MADE_FROM = "sapwood_made_from"


def _own_leaves_stamp(tree: Plant) -> str:
    """Empty if it has none. It evaluates nothing, since a render may be asking."""
    leaves = (each for layer in LAYER_NAMES for each in own_leaves.objects(tree.object, layer))
    return "".join(
        f" {[slot.name for slot in each.material_slots]} "
        + (meshes.checksum(each.data) if each.type == "MESH" else each.name)
        for each in leaves
    )


def _read(tree: Plant) -> tuple[Stored, list[Form], bool]:
    forms, (bark, *_) = modelling.looks(tree)
    return geometry.read_stored(tree.data), forms, not is_current_bark(bark)


def follow_up(forest: Forest) -> Job | None:
    """Makes those of the next few trees that have changed."""
    trees, weight = forest.trees, forest.tree_weight
    budgets = min(_NEAR, _ALL_NEAR // max(len(trees), 1)), _FAR
    stamps = (f"{each.settings.stamp} {budgets}{_own_leaves_stamp(each)}" for each in trees)
    due = [
        (index, stamp)
        for index, (stamp, near) in enumerate(
            zip(stamps, members(forest.settings.near), strict=False)
        )
        if near.get(_MADE_FROM) != stamp and len(trees[index].data.curves)
    ][:_TREES_A_JOB]

    def start() -> Task[list[list[MeshLayers]]]:
        read = [_read(trees[index]) for index, _ in due]
        return client.compute(follow_ups.stand_in_meshes, read, budgets)

    return Job(str(due), start, partial(_write, due, weight)) if due else None


def _write(
    due: list[tuple[int, str]], weight: int, forest: Forest, task: Task[list[list[MeshLayers]]]
) -> None:
    undo.require_full_read()
    forest_nodes.MODIFIER.set_input(forest.object, "Tree Weight", float(weight))
    pieces = min(max(_ALL_PIECES // (_NEAR * max(len(forest.trees), 1)), 1), _MOST_PIECES)
    for (index, stamp), made in zip(due, task.result(), strict=True):
        materials = modelling.looks(forest.trees[index])[1]
        for collection, layers in zip(forest.collections[1:], made, strict=True):
            for holder in members(collection)[index : index + 1]:
                meshes.write_light(holder.data, layers, materials)
                holder[_MADE_FROM] = stamp
        for holder in members(forest.settings.near)[index : index + 1]:
            stand_in_nodes.MODIFIER.ensure(holder, "Finer Leaves")
            stand_in_nodes.MODIFIER.set_input(holder, "Pieces", pieces)
            holder.modifiers[0].show_viewport = False
    winds.link(forest)
