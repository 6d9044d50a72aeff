"""Renders the pictures of docs/years.md. Run: make gallery

Names after the script, such as `ages stand`, choose some of the pictures.
"""

from typing import Any

import bpy
from mathutils import Vector

from tools import crown_shapes, extension, gallery, props, studio

WIDE, SAMPLES = (1400, 560), 12

ops = bpy.ops


def tree(
    preset: str = "ENGLISH_OAK", at: tuple[float, float] = (0, 0), season: float = 0.5, **years: Any
) -> Any:
    ops.object.select_all(action="DESELECT")
    bpy.context.scene.cursor.location = (*at, 0)
    ops.sapwood.scatter(preset=preset)
    plant = bpy.context.object
    nodes = plant.sapwood.graph.nodes
    nodes["Leaves"].season = season
    for name, value in years.items():
        setattr(nodes["Years"], name, value)
    ops.sapwood.grow()
    return plant


def seen_level(x: float, width: float, shape: tuple[int, int]) -> tuple[int, int]:
    """From far away at eye height, so that sizes compare and trunks stay upright."""
    studio.daylight()
    studio.ground(0)
    studio.aim(Vector((x, 0, 1.7)), width, rise=0)
    camera = bpy.context.scene.camera.data
    camera.lens = 36 * 3.2
    camera.shift_y = (0.44 * shape[1] / shape[0] * width - 1.7) / width
    return shape


def ages() -> tuple[int, int]:
    for age, x in ((5, -29), (20, -23.5), (60, -9), (200, 16)):
        tree(at=(x, 0), season=1, age=age)
    return seen_level(0, 64, WIDE)


def seasons() -> tuple[int, int]:
    for index, season in enumerate((0.16, 0.5, 0.74, 0.86, 1)):
        tree("CHERRY", (13 * index - 26, 0), season)
    return seen_level(0, 68, (1400, 330))


def stand() -> tuple[int, int]:
    tree(at=(-19, 0), season=1)
    ops.mesh.primitive_grid_add(x_subdivisions=2, y_subdivisions=2, size=10, location=(10, 0, 0))
    spots = bpy.context.object
    spots.rotation_euler.z, spots.hide_render = 0.2, True
    ops.object.mode_set(mode="EDIT")
    ops.mesh.delete(type="EDGE_FACE")
    ops.object.mode_set(mode="OBJECT")
    gallery.directed(tree(at=(10, 0), season=1), "ROOTS", spots)
    return seen_level(-1.5, 56, WIDE)


def sprays() -> tuple[int, int]:
    for index in range(4):
        plant = tree(at=(22 * index - 33, 0), season=0.5 if index < 2 else 1)
        plant.sapwood.graph.nodes["Sprays"].mute = bool(index % 2)
    ops.sapwood.cook()
    return seen_level(0, 90, (1400, 380))


def by_a_wall() -> tuple[int, int]:
    wall = studio.painted(props.block((6, 14, 12), (-5.5, 0, 6)), (0.55, 0.42, 0.32))
    gallery.directed(tree(season=1), "OBSTACLES", wall)
    shape = seen_level(2, 22, (gallery.PIXELS,) * 2)
    bpy.data.objects["Sun"].rotation_euler.z = 0.8
    return shape


def in_suzanne() -> tuple[int, int]:
    ops.mesh.primitive_monkey_add(size=10, location=(0, 0, 7.5))
    gallery.outdoors(gallery.grown_on(bpy.context.object, "ENGLISH_OAK"))
    return gallery.PIXELS, gallery.PIXELS


def _in_a_row(
    plants: list[tuple[str, float]], width: float, shape: tuple[int, int]
) -> tuple[int, int]:
    """Each of the scene's meshes in turn gets a species, which is then stood at that X."""
    for source, (preset, x) in zip(bpy.context.scene.objects[:], plants, strict=True):
        plant = gallery.grown_on(source, preset)
        bpy.context.view_layer.update()
        source.location += Vector((x, 0, 0)) - plant.matrix_world.translation
    return seen_level(0, width, shape)


def first_press() -> tuple[int, int]:
    for name in ("cube", "uv_sphere", "cone", "torus", "monkey"):
        getattr(ops.mesh, f"primitive_{name}_add")()
    return _in_a_row([("ENGLISH_OAK", 3.2 * i - 6.4) for i in range(5)], 16.5, (1400, 380))


def shapes() -> tuple[int, int]:
    for name, (vertices, triangles) in crown_shapes.SHAPES.items():
        mesh = bpy.data.meshes.new(name)
        mesh.from_pydata(vertices.tolist(), [], triangles.tolist())
        bpy.context.scene.collection.objects.link(bpy.data.objects.new(name, mesh))
    species = ("SCOTS_PINE", "BEECH", "JAPANESE_MAPLE", "SILVER_BIRCH")
    size = _in_a_row(list(zip(species, (-24, -12, 0, 12), strict=True)), 62, (1400, 340))
    tree(at=(24, 0), tree_height=0.5).scale = (18,) * 3
    return size


def main() -> None:
    extension.install()
    every = (ages, seasons, sprays, stand, by_a_wall, in_suzanne, first_press, shapes)
    scenes = {each.__name__: each for each in every}
    for name in extension.script_arguments() or scenes:
        studio.empty_scene()
        width, height = scenes[name]()
        picture = gallery.IMAGES / "years" / f"{name}.jpg"
        studio.render(picture, width, SAMPLES, height=height)


if __name__ == "__main__":
    main()
