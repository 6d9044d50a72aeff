"""Brings what a .blend holds up to date with this Sapwood and with the registered stages.

Values, keys and links survive. A new parameter needs nothing, since Blender gives it its default.
"""

from dataclasses import replace
from typing import Any

import bpy

from sapwood import Graph, GraphError, stages
from sapwood.graph import configured
from sapwood.graph.migrations import FORMAT_VERSION
from sapwood.stages import Trait

from . import versions
from .geonodes import skin, wind
from .geonodes.modifiers import Modifier
from .nodes import activity, sockets, translation
from .nodes.stage_nodes import missing_name, nodes_of
from .nodes.tree import groups_in
from .shading import materials, released_bark


def _restore(tree: Any, name: str) -> None:
    """Swaps the stand-in of a stage that has since been registered for the stage's own node."""
    graph, stand_in = translation.to_graph(tree), tree.nodes[name]
    node = graph.nodes[name]
    assert node.saved is not None
    stage = configured(stages.STAGES[node.saved.name], node.saved.parameters, name)
    frame, location = stand_in.parent, tuple(stand_in.location)
    tree.nodes.remove(stand_in)
    new = translation.add_node(tree, name, replace(node, stage=stage, saved=None), (0, 0))
    new.parent, new.location = frame, location
    made = {each.name: each for each in tree.nodes}
    for user, each in graph.nodes.items():
        keys = [key for key, feeder in each.links.items() if name in (user, feeder)]
        translation.link(tree, made, user, each, keys)


def upgrade_nodes(tree: Any) -> None:
    """Raises GraphError if a stage that was missing refuses the values that were kept for it."""
    for each in (*reversed(groups_in(tree)), tree):
        if not (each.library or each.override_library or each.format_version > FORMAT_VERSION):
            _upgrade_own_nodes(each)


def _upgrade_own_nodes(tree: Any) -> None:
    with activity.own_writes():
        for name in [node.name for node in nodes_of(tree) if missing_name(node) in stages.STAGES]:
            _restore(tree, name)
        for node in nodes_of(tree):
            if not missing_name(node):
                sockets.add_missing(node)


def upgrade_all_nodes(trees: list[Any]) -> None:
    for tree in trees:
        try:
            upgrade_nodes(tree)
        except GraphError as error:
            activity.of(tree).error = error


def upgrade_modifier(plant: Any, declared: Modifier) -> None:
    """Gives the modifier the current group. Inputs are matched by name."""
    modifier = declared.find(plant)
    if modifier is None or modifier.node_group[declared.tag] >= declared.version:
        return
    old = modifier.node_group
    paths = {name: declared.input_path(plant, name) for name in declared.inputs}
    values = {name: declared.get_input(plant, name) for name, path in paths.items() if path}
    values = {k: tuple(v) if declared.inputs[k][0] == "Vector" else v for k, v in values.items()}
    if old.library is None:  # the artist may have edited it
        old.name, old.use_fake_user = f"{declared.name} (version {old[declared.tag]})", True
    modifier.node_group = declared.group()
    for name, value in values.items():
        declared.set_input(plant, name, value)
    moved = {path: declared.input_path(plant, name) for name, path in paths.items() if path}
    for curve in versions.fcurves(plant):
        if moved.get(curve.data_path, curve.data_path) != curve.data_path:
            curve.data_path = moved[curve.data_path]


def upgrade_plants(tree: Any, plants: list[Any]) -> None:
    """Call it just before new geometry is written. Until then a plant renders as it was saved."""
    tree.format_version = FORMAT_VERSION
    for plant in plants:
        for declared in (skin.MODIFIER, wind.MODIFIER):
            upgrade_modifier(plant, declared)
        released_bark.adapt(skin.get_input(plant, "Bark Material"))


def end_previews() -> None:
    """An autosave of release 0.2 may be from the middle of a drag or of playback."""
    for plant in (each for each in bpy.data.objects if each.type == "CURVES" and not each.library):
        skin.set_input(plant, "Quick Skin", False)
        for modifier in (skin.MODIFIER, wind.MODIFIER):
            modifier.set_input(plant, "Wind Proxy", None)


def renew_materials(plant: Any, graph: Graph) -> None:
    """Older built-in materials cannot draw the bark, twigs and sprays that a species has."""
    if not graph.with_trait(Trait.STRANDS):
        return
    for slot in plant.material_slots:
        if materials.is_outdated(old := slot.material, "Sapwood Bark"):
            slot.material = materials.bark(tuple(old.diffuse_color)[:3])
        elif materials.is_outdated(old, "Sapwood Leaf"):
            slot.material = materials.leaf()
        if slot.material != old:
            old.use_fake_user = True  # the artist may have edited it
