"""The part of tools/pin_release.py that needs Blender."""

import importlib
from pathlib import Path
from typing import Any

import bpy

from tools import extension, studio


def _selected(*objects: Any) -> None:
    bpy.context.view_layer.update()
    for each in bpy.context.view_layer.objects:
        each.select_set(each in objects)
    bpy.context.view_layer.objects.active = objects[0] if objects else None


def _small_plant(name: str, x: float, preset: str) -> Any:
    _selected()
    bpy.context.scene.cursor.location = (x, 20, 0)
    bpy.ops.sapwood.scatter(preset=preset)
    plant = bpy.context.object
    plant.name, plant.sapwood.graph.nodes["Scatter"].count = name, 80
    bpy.ops.sapwood.grow()
    return plant


def _scene(graph: Path) -> None:
    """A plant of every stage, with keys, wind and an obstacle; one edited by hand; one a mesh."""
    skin = extension.module("geonodes.skin")
    bpy.ops.mesh.primitive_cube_add(size=0.8, location=(1, 0, 4))
    obstacle = bpy.context.object
    _selected()
    bpy.ops.sapwood.import_graph(filepath=str(graph))
    plant = bpy.context.object
    plant.name, nodes = "Every Stage", plant.sapwood.graph.nodes
    nodes["Obstacles"].object = obstacle
    for frame, growth in ((0, 0.0), (10, 1.0)):
        skin.set_input(plant, "Growth", growth)
        owner, path = skin.input_property(plant, "Growth")
        owner.keyframe_insert(path, frame=frame)
    skin.set_input(plant, "Viewport Sides", 5)
    skin.set_input(plant, "Viewport Leaves", 1.0)
    nodes["Gnarl"].keyframe_insert("amount", frame=1)
    plant.sapwood.wind = True
    extension.module("geonodes.wind").MODIFIER.set_input(plant, "Strength", 2.0)

    edited = _small_plant("Edited", 0, "BUSH")
    edited.data.attributes["position"].data[3].vector.x += 0.2
    edited.data.sapwood.frozen = True
    _small_plant("Meshed", 8, "CORAL").sapwood.graph.nodes["Output"].form = "MESH"
    bpy.context.scene.frame_set(10)
    bpy.ops.sapwood.cook()


def main() -> None:
    extension.install()
    pins = importlib.import_module("tools.pin_release")  # it imports Sapwood, from the zip
    folder = pins.FIXTURES / f"release_{int(extension.script_arguments()[0])}"
    studio.empty_scene()
    pins.save(
        folder, "blender.json", importlib.import_module("tools.blender_surface").blender_surface()
    )
    studio.empty_scene()
    _scene(folder / "every_stage.json")
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "scene.blend"), compress=True, copy=True)


if __name__ == "__main__":
    main()
