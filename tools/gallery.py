"""Renders the README's pictures and the preset picker's thumbnails. Run: make gallery

Names after the script, such as `oak willow`, choose some of the pictures.
"""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from tools import extension, studio

IMAGES = extension.PROJECT / "docs" / "images"
THUMBNAILS = extension.PROJECT / "blender_addon" / "ui" / "thumbnails"
PIXELS, THUMBNAIL_PIXELS, SAMPLES = 560, 128, 24

ops = bpy.ops


def grown(preset: str) -> Any:
    studio.empty_scene()
    ops.sapwood.grow(preset=preset)
    return bpy.context.object


def bare_oak() -> Any:
    oak = grown("OAK")
    oak.sapwood.graph.nodes["Leaves"].mute = True
    ops.sapwood.cook()
    return oak


def outdoors(plant: Any, rise: float = -0.06) -> None:
    studio.daylight()
    studio.ground(0)
    studio.aim_at_plant(plant, rise)


def oak_fork() -> None:
    outdoors(bare_oak())
    studio.aim(Vector((0, 0, 3.1)), 1.5)


def roots() -> None:
    plant = grown("ROOTS")
    studio.daylight(horizon=(0.8, 0.74, 0.62), zenith=(0.8, 0.74, 0.62))
    studio.aim_at_plant(plant, 0.12)


def coral() -> None:
    plant = grown("CORAL")
    studio.daylight(horizon=(0.03, 0.25, 0.42), zenith=(0.25, 0.6, 0.85))
    studio.ground(0, ((0.3, 0.38, 0.36), (0.42, 0.48, 0.42)))
    studio.aim_at_plant(plant, 0.22)


def on_a_table(preset: str, growth: float = 1) -> None:
    """Flat growth, from above."""
    plant = grown(preset)
    extension.module("scene.skin").set_input(plant, "Growth", growth)
    studio.daylight(horizon=(0.5, 0.5, 0.5), zenith=(0.5, 0.5, 0.5))
    studio.ground(-0.05, ((0.012, 0.014, 0.02),) * 2)
    studio.aim_at_plant(plant, rise=1000)


def vessels() -> None:
    plant = grown("VESSELS")
    studio.daylight(horizon=(0.8, 0.76, 0.74), zenith=(0.8, 0.76, 0.74))
    studio.aim_at_plant(plant, 0.1)


def flow_tree() -> None:
    plant = grown("FLOW_TREE")
    outdoors(plant)
    extension.module("scene.skin").set_input(plant, "Camera", bpy.context.scene.camera)


def scan() -> None:
    """Noisy points on a dead tree's bark stand for a scan."""
    sapwood = importlib.import_module("sapwood")
    tree = sapwood.Evaluator().cook(sapwood.presets.load("DEAD_TREE"))
    bark = importlib.import_module("sapwood.meshing").wood(tree)
    points = sapwood.scatter(bark.vertices, bark.triangles, 60_000, "surface")
    points += np.random.default_rng(0).normal(0, 0.008, points.shape)
    studio.empty_scene()
    mesh = bpy.data.meshes.new("Scan")
    mesh.from_pydata(points.tolist(), [], [])
    bpy.context.scene.collection.objects.link(source := bpy.data.objects.new("Scan", mesh))
    source.select_set(True)
    ops.sapwood.grow(preset="SCAN")
    outdoors(bpy.context.object)


def seen_from(preset: str, rise: float) -> Callable[[], None]:
    return lambda: outdoors(grown(preset), rise)


PRESETS: dict[str, Callable[[], None]] = {
    **{name: seen_from(name.upper(), -0.06) for name in ("oak", "birch", "pine", "willow")},
    **{name: seen_from(name.upper(), 0.2) for name in ("bush", "hedge")},
    "dead_tree": seen_from("DEAD_TREE", -0.06),
    "roots": roots,
    "coral": coral,
    "mycelium": lambda: on_a_table("MYCELIUM"),
    "venation_plate": lambda: on_a_table("VENATION_PLATE", 0.72),
    "leaf_veins": lambda: on_a_table("LEAF_VEINS"),
    "vessels": vessels,
    "flow_tree": flow_tree,
    "scan": scan,
}
STUDIES: dict[str, Callable[[], None]] = {
    "oak_bare": lambda: outdoors(bare_oak()),
    "oak_fork": oak_fork,
}


def thumbnail(picture: Path, name: str) -> None:
    image = bpy.data.images.load(str(picture))
    image.scale(THUMBNAIL_PIXELS, THUMBNAIL_PIXELS)
    image.file_format = "PNG"
    image.save(filepath=str(THUMBNAILS / f"{name}.png"))


def main() -> None:
    extension.install()
    scenes = PRESETS | STUDIES
    for name in extension.script_arguments() or scenes:
        scenes[name]()
        studio.render(picture := IMAGES / f"{name}.jpg", PIXELS, SAMPLES)
        if name in PRESETS:
            thumbnail(picture, name)
        elif name == "oak_bare":
            thumbnail(picture, "own")


if __name__ == "__main__":
    main()
