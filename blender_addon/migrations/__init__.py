"""Converts what earlier releases stored, as soon as a file is opened or a plant is appended.

No other code knows an old format. A new parameter needs nothing: Blender gives it its default.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import bpy
from bpy.types import Object

from sapwood import Graph, GraphError
from sapwood.graph.migrations import FORMAT_VERSION
from sapwood.stages import Trait

from .. import undo, versions
from ..geonodes import bind, floor, forest, motion, skin, skin_cache, stand_in_nodes, wind
from ..geonodes.modifiers import AT_REST, Modifier
from ..nodes import changes, syncing
from ..nodes.tree import SapwoodTree, all_trees
from ..output import geometry
from ..plant.forest import Forest, is_forest
from ..plant.plant import Plant
from ..shading import materials
from . import format_1, format_2

_MODIFIERS = tuple(
    each.MODIFIER for each in (skin, skin_cache, wind, motion, bind, forest, floor, stand_in_nodes)
)
_MODIFIERS += (wind.FOREST_MODIFIER,)
# On a graph: when its nodes last got their sockets. Any other file may have had other stages.
_SYNCED = "sapwood_synced"
_this_opening = uuid.uuid4().hex


def _upgrade_modifier(own: Object, declared: Modifier) -> None:
    """Inputs are matched by name."""
    modifier = declared.find(own)
    assert modifier
    old = modifier.node_group.get(AT_REST, modifier.node_group)
    paths = {name: declared.input_path(own, name) for name in declared.inputs}
    values = {name: declared.get_input(own, name) for name, path in paths.items() if path}
    values = {k: tuple(v) if declared.inputs[k][0] == "Vector" else v for k, v in values.items()}
    if old.library is None:  # the artist may have edited it
        old.name, old.use_fake_user = f"{declared.name} (version {old[declared.tag]})", True
    modifier.node_group = declared.group()
    for name, value in values.items():
        declared.set_input(own, name, value)
    moved = {path: declared.input_path(own, name) for name, path in paths.items() if path}
    for curve in versions.fcurves(own):
        if (path := moved.get(curve.data_path)) and path != curve.data_path:
            curve.data_path = path


def _is_outdated(own: Object) -> bool:
    is_old_data = own.type == "CURVES" and (format_1.holds(own) or format_2.holds(own))
    return is_old_data or any(each.is_outdated(own) for each in _MODIFIERS)


def _upgrade(own: Object) -> None:
    undo.require_full_read()
    is_old_forest = is_forest(own) and forest.MODIFIER.is_outdated(own)
    for declared in _MODIFIERS:
        if declared.is_outdated(own):
            _upgrade_modifier(own, declared)
    if is_old_forest:
        format_2.convert_forest(Forest(own))
    if own.type == "CURVES" and not own.data.library:
        for old in (each for each in (format_1, format_2) if each.holds(own)):
            old.convert(Plant(own))
        geometry.link_parts(Plant(own, [own]))


def upgrade_nodes(tree: SapwoodTree) -> None:
    with suppress(GraphError):  # the next cook reports it
        syncing.sync_groups_and_missing_stages(tree, every_node=True)


def upgrade_all(is_just_opened: bool = False) -> bool:
    """Returns whether there was anything to convert."""
    global _this_opening
    if is_just_opened:
        _this_opening = uuid.uuid4().hex
    trees = [each for each in all_trees() if each.get(_SYNCED) != _this_opening]
    objects = (each for each in bpy.data.objects if each.modifiers or each.type == "CURVES")
    outdated = [each for each in objects if not each.library and _is_outdated(each)]
    with changes.own_writes():
        for tree in trees:
            if not (tree.library or tree.override_library or tree.format_version > FORMAT_VERSION):
                upgrade_nodes(tree)
                tree.format_version, tree[_SYNCED] = FORMAT_VERSION, _this_opening
        for each in outdated:
            if not (each.override_library or (each.data and each.data.library)):
                _upgrade(each)
        format_2.lift_lock()
    return bool(outdated)


@contextmanager
def readable(plant: Plant) -> Iterator[Plant]:
    """A linked plant cannot be converted, so a copy of it is."""
    if not _is_outdated(plant.object):
        yield plant
        return
    name, copy = plant.name, Plant(own := plant.object.copy(), [own])
    own.data, own.name = plant.data.copy(), name
    try:
        with changes.own_writes():
            _upgrade(own)
        yield copy
    finally:
        geometry.remove_parts(copy.data)
        bpy.data.batch_remove([copy.data, own])


def renew_materials(plant: Plant, graph: Graph) -> None:
    """Older built-in materials cannot draw the bark, twigs and sprays that a species has."""
    for slot in plant.object.material_slots if graph.with_trait(Trait.STRANDS) else ():
        if materials.is_outdated(old := slot.material, "Sapwood Bark"):
            slot.material = materials.bark(tuple(old.diffuse_color)[:3])
        elif materials.is_outdated(old, "Sapwood Leaf"):
            slot.material = materials.leaf()
        if slot.material != old:
            old.use_fake_user = True  # the artist may have edited it
