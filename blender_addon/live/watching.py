"""Which objects matter to any plant, so that a change to another costs next to nothing."""

import bpy
from bpy.types import ID, Depsgraph, Object

from sapwood.stages import Trait

from ..export import converting
from ..nodes.stage_nodes import nodes_of
from ..nodes.tree import all_trees
from ..plant import finding
from ..plant.forest import forests, is_forest
from ..sources import inputs

# By session_uid. None until it is asked for, and after anything that may have changed it.
_watched: set[int] | None = None
_object_count = 0


def forget() -> None:
    global _watched
    _watched = None


def _is_ours(candidate: Object) -> bool:
    """A plant, a part of one or a forest; or an emitter, which may instance a plant."""
    return bool(
        candidate.type == "CURVES"
        or converting.is_due(candidate)
        or candidate.sapwood.is_handle
        or candidate.sapwood.is_crown
        or candidate.particle_systems
        or finding.owner(candidate)
        or is_forest(candidate)
    )


def _picked() -> set[int]:
    found = [each for forest in forests() for each in forest.picks]
    for tree in all_trees():
        found.append(tree.anchor)
        for node in nodes_of(tree, Trait.SOURCE):
            found += [*finding.sources_of(node), node.rest_shape]
        for node in nodes_of(tree, Trait.PICKS):
            found += inputs.members(node)
    return {each.session_uid for each in found if each}


def is_unrelated(blocks: list[ID], depsgraph: Depsgraph) -> bool:
    """Whether all that happened is that objects which no plant uses were moved or edited."""
    global _watched, _object_count
    count, _object_count = _object_count, len(bpy.data.objects)
    objects = [each for each in blocks if isinstance(each, bpy.types.Object)]
    kinds = (bpy.types.Object, bpy.types.Mesh, bpy.types.Scene)
    if count != _object_count or not objects or not all(isinstance(b, kinds) for b in blocks):
        return False
    if depsgraph.id_type_updated("COLLECTION") or any(map(_is_ours, objects)):
        return False
    if _watched is None:
        _watched = _picked()
    return _watched.isdisjoint(each.session_uid for each in objects)
