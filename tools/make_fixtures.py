"""Saves small files in the format of the installed zip, for the tests to keep for ever.

Run, once for each new format version: tools/in-blender tools/make_fixtures.py
"""

import bpy
from bpy.types import Object

from tools import extension, studio


def _oak() -> Object:
    bpy.ops.mesh.primitive_monkey_add(location=(1, 2, 2), rotation=(0, 0, 0.5))
    bpy.ops.sapwood.scatter(preset="OAK")
    tree = bpy.context.object.sapwood.graph
    tree.nodes["Scatter"].count, tree.nodes["Grow"].seed = 120, 7
    bpy.ops.sapwood.grow()
    return bpy.context.object


def _young(preset: str, x: float) -> Object:
    bpy.ops.object.select_all(action="DESELECT")
    bpy.context.scene.cursor.location = (x, 0, 0)
    bpy.ops.sapwood.scatter(preset=preset)
    nodes = bpy.context.object.sapwood.graph.nodes
    nodes["Years"].age, nodes["Strands"].triangles = 9, 5000
    bpy.ops.sapwood.grow()
    return bpy.context.object


def _garden() -> Object:
    """A species with keyed Growth and wind, one that outputs a mesh, and a forest."""
    skin, cherry = extension.module("geonodes.skin"), _young("CHERRY", 0)
    for frame, growth in ((0, 0.0), (10, 1.0)):
        skin.set_input(cherry, "Growth", growth)
        owner, path = skin.input_property(cherry, "Growth")
        owner.keyframe_insert(path, frame=frame)
    cherry.sapwood.wind = True
    nodes = _young("BEECH", 10).sapwood.graph.nodes
    nodes["Output"].form, nodes["Output"].triangles = "MESH", 2000
    bpy.ops.mesh.primitive_plane_add(size=10, location=(0, 30, 0))
    bpy.ops.sapwood.forest(count=6)
    forest = bpy.context.object.data.sapwood_forest
    while len(forest.mix) > 1:
        forest.mix.remove(0)
    forest.variants, forest.ages = 2, (5, 6)
    bpy.context.scene.frame_set(10)
    bpy.ops.sapwood.cook()
    return cherry


def main() -> None:
    extension.install()
    for make, suffix in ((_oak, ""), (_garden, "_garden")):
        studio.empty_scene()
        name = f"format_{make().sapwood.graph.format_version}{suffix}"
        path = extension.PROJECT / "tests" / "fixtures" / f"{name}.blend"
        if path.exists():
            print(f"{path.name} stands for users' files, and is never remade")
            continue
        if make is _oak:
            bpy.ops.sapwood.export_graph(filepath=str(path.with_suffix(".json")))
        bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True, copy=True)


if __name__ == "__main__":
    main()
