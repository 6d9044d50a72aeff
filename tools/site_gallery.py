"""Renders the pictures of docs/sites.md and the garden presets' thumbnails. Run: make gallery

Names after the script, such as `avenue`, choose some of them.
"""

from typing import Any

import bpy
from mathutils import Vector

from tools import extension, gallery, props, site_props, sites, studio

WIDTH, HEIGHT, SAMPLES = 1120, 630, 16
_STONE, _TIMBER = (0.55, 0.47, 0.37), (0.6, 0.58, 0.52)
_GRASS = (0.07, 0.11, 0.025), (0.15, 0.18, 0.05)


def _look(eye: tuple[float, ...], target: tuple[float, ...], lens: float = 35) -> None:
    studio.aim(target, 1)
    camera = bpy.context.scene.camera
    camera.location, camera.data.lens = eye, lens
    camera.rotation_euler = (Vector(eye) - Vector(target)).to_track_quat("Z", "Y").to_euler()


def _outdoors() -> None:
    studio.daylight()
    studio.ground(0, _GRASS)


def ivy_house() -> None:
    sites.make("ivy_house")
    for name, color in (("Walls", _STONE), ("Arch", _STONE), ("Roof", (0.2, 0.08, 0.05))):
        studio.painted(bpy.data.objects[name], color)
    for x, z in site_props.WINDOWS:
        studio.painted(props.block((1.2, 0.06, 1.7), (x, -4.3, z)), (0.7, 0.7, 0.66))
        for place in ((x + side, -4.31, z + up) for side in (-0.28, 0.28) for up in (-0.4, 0.4)):
            studio.painted(props.block((0.48, 0.06, 0.72), place), (0.015, 0.02, 0.03), 0.08)
    studio.painted(props.block((1.6, 0.06, 2.7), (0, -4.3, 1.35)), (0.03, 0.06, 0.1), 0.4)
    _outdoors()
    _look((-20, -25, 1.7), (-8, -4.5, 4.2), 30)


def english_ivy() -> None:
    ivy_house()
    _look((-19.4, -12.4, 1.6), (-17.4, -7.5, 1.95))


def wisteria_pergola() -> None:
    sites.make("wisteria_pergola")
    for each in (each for each in bpy.context.scene.objects if each.type == "MESH"):
        studio.painted(each, _TIMBER)
    _outdoors()
    _look((-5, -7.2, 1.5), (-0.2, 0, 1.7))


def _on_terrain(name: str, eye: tuple[float, ...], target: tuple[float, ...], lens: float) -> None:
    sites.make(name)
    studio.turfed(bpy.data.objects["Terrain"], _GRASS, 0.08)
    studio.daylight()
    _look(eye, target, lens)


def avenue() -> None:
    _on_terrain("avenue", (15, -70, -3.6), (9, -30, 1.6), 28)


def forested_hill() -> None:
    _on_terrain("forested_hill", (-60, -235, 42), (0, 0, 42), 35)


def _alone(plant: Any, rise: float = 0.1) -> None:
    _outdoors()
    studio.aim_at_plant(plant, rise)


def strangler_fig() -> None:
    bpy.ops.mesh.primitive_cone_add(radius1=0.55, radius2=0.36, depth=8, location=(0, 0, 4))
    bpy.ops.object.shade_smooth_by_angle()
    gallery.grown_on(studio.painted(bpy.context.object, (0.07, 0.05, 0.035)), "STRANGLER_FIG")
    _outdoors()
    _look((-1.5, -7.5, 1.7), (0, 0, 4.2), 28)


def clipped_hedge() -> None:
    _alone(gallery.grown("CLIPPED_HEDGE"))
    _look((-3.2, -3.4, 2.2), (-0.2, 0, 0.7))


def letters() -> None:
    bpy.ops.object.text_add(rotation=(1.5708, 0, 0), radius=2)
    bpy.context.object.data.body = "Big\nOak"
    bpy.context.object.data.align_x, bpy.context.object.location.z = "CENTER", 2.2
    _alone(gallery.grown_on(bpy.context.object, "LETTERS"))
    studio.painted(props.block((12, 0.2, 8), (0, 0.3, 4)), _STONE)


_WIDE = (ivy_house, wisteria_pergola, avenue, forested_hill)
_PRESETS = {
    each.__name__: each for each in (english_ivy, strangler_fig, clipped_hedge, letters)
} | {"wisteria": wisteria_pergola}


def main() -> None:
    extension.install()
    scenes = {each.__name__: each for each in _WIDE} | _PRESETS
    for name in extension.script_arguments() or scenes:
        studio.empty_scene()
        scenes[name]()
        picture = gallery.IMAGES / "sites" / f"{name}.jpg"
        if name in _PRESETS:
            studio.render(picture, gallery.PIXELS, SAMPLES)
            gallery.thumbnail(picture, name)
        else:
            studio.render(picture, WIDTH, SAMPLES, height=HEIGHT)


if __name__ == "__main__":
    main()
