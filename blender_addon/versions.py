"""Everything that differs between Blender 4.2 and the newest."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, cast

import bpy
from bpy.types import ID, NodeSocket, NodeTree


def modifier_input(modifier: bpy.types.NodesModifier, identifier: str) -> tuple[Any, str]:
    """The struct and the property path that hold an input of a Geometry Nodes modifier."""
    if bpy.app.version >= (5, 2):
        return getattr(modifier.properties.inputs, identifier), "value"
    return modifier, f'["{identifier}"]'


def set_modifier_input(modifier: bpy.types.NodesModifier, identifier: str, value: object) -> None:
    if bpy.app.version >= (5, 2):
        getattr(modifier.properties.inputs, identifier).value = value
    else:
        modifier[identifier] = value
        modifier.node_group = modifier.node_group  # or it would not follow an object that moves
    modifier.id_data.update_tag()


def emptied_curves(curves: Any) -> bpy.types.Curves:
    """Removes all curves. In 4.2 that takes a new datablock, so use the one that is returned."""
    if bpy.app.version >= (4, 3):
        curves.remove_curves()
        return curves
    name, fresh = curves.name, bpy.data.hair_curves.new(curves.name)
    for material in curves.materials:
        fresh.materials.append(material)
    for key, value in curves.items():
        fresh[key] = value
    if curves.animation_data:
        animation = fresh.animation_data_create()
        animation.action = curves.animation_data.action
        for driver in curves.animation_data.drivers:
            animation.drivers.from_existing(src_driver=driver)
    fresh.use_fake_user = curves.use_fake_user
    curves.user_remap(fresh)
    bpy.data.hair_curves.remove(curves)
    fresh.name = name
    return fresh


def keyed_curves(player: bpy.types.AnimData | bpy.types.NlaStrip) -> Iterator[bpy.types.FCurve]:
    """Those of its action."""
    if player.action is None:
        return
    if bpy.app.version < (4, 4):
        yield from player.action.fcurves
    elif (slot := cast(Any, player).action_slot) is not None:
        for layer in cast(Any, player.action).layers:
            for bag in filter(None, (strip.channelbag(slot) for strip in layer.strips)):
                yield from bag.fcurves


def fcurves(block: ID) -> Iterator[bpy.types.FCurve]:
    """The drivers of a datablock, and the keyed channels of its action and its NLA strips."""
    animation = block.animation_data
    if animation is None:
        return
    yield from animation.drivers
    yield from keyed_curves(animation)
    for strip in (strip for track in animation.nla_tracks for strip in track.strips):
        yield from keyed_curves(strip)


def is_keyed(block: ID) -> bool:
    return next(fcurves(block), None) is not None


def shader_tree(block: bpy.types.Material | bpy.types.World) -> NodeTree:
    """The node tree of a material or a world."""
    if bpy.app.version < (5, 0):
        block.use_nodes = True
    return block.node_tree


def radius_input(curve_to_mesh: bpy.types.Node) -> NodeSocket | None:
    """From 4.5, Curve to Mesh ignores the radius unless it is linked to this socket."""
    return curve_to_mesh.inputs.get("Scale")


@contextmanager
def unevaluated(trees: Sequence[Any]) -> Iterator[None]:
    """Before 4.5, an evaluated copy of a tree that outlives its node types crashes Blender."""
    if bpy.app.version >= (4, 5) or not trees:
        yield
        return
    groups = bpy.data.node_groups
    stand_ins = {tree.session_uid: groups.new(".Sapwood", "ShaderNodeTree") for tree in trees}
    # Remapping leaves linked users out.
    linked = [(each, each.sapwood.graph) for each in bpy.data.objects if each.library]
    linked = [(plant, graph.session_uid) for plant, graph in linked if graph]
    try:
        for tree in trees:
            tree.user_remap(stand_ins[tree.session_uid])
        for plant, _ in linked:
            plant.sapwood.graph = None
        for layer in (layer for scene in bpy.data.scenes for layer in scene.view_layers):
            if layer.depsgraph:
                layer.update()
        yield
    finally:
        renewed = {tree.session_uid: tree for tree in groups}
        for uid, stand_in in stand_ins.items():
            stand_in.user_remap(renewed[uid])
            groups.remove(stand_in)
        for plant, uid in linked:
            plant.sapwood.graph = renewed[uid]


def point_shader() -> str:
    """From 4.5, only a shader made for points draws them at a size."""
    return "POINT_UNIFORM_COLOR" if bpy.app.version >= (4, 5) else "UNIFORM_COLOR"


GREASE_PENCIL = ("GPENCIL", "GREASEPENCIL")


def strokes(pencil: Any) -> Iterator[tuple[Any, list[tuple[float, ...]], bool]]:
    """Of the frames that are shown: each one's layer matrix, points, and whether it is closed."""
    for layer in (layer for layer in pencil.layers if not layer.hide):
        if bpy.app.version < (4, 3):
            for stroke in layer.active_frame.strokes if layer.active_frame else ():
                yield layer.matrix_layer, [each.co[:] for each in stroke.points], stroke.use_cyclic
        elif (frame := layer.current_frame()) and frame.drawing:
            for stroke in frame.drawing.strokes:
                points = [each.position[:] for each in stroke.points]
                yield layer.matrix_local, points, stroke.cyclic


def expose_usd() -> None:
    """From 4.4, Blender as a Python module keeps its `pxr` off the path until it is asked."""
    if bpy.app.version >= (4, 4):
        bpy.utils.expose_bundled_modules()  # type: ignore[attr-defined]
