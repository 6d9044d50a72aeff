"""Renders the pictures of docs/fields.md and the examples' thumbnails. Run: make gallery

Names after the script, such as `espalier`, choose some of them.
"""

import bpy
from mathutils import Vector

from tools import extension, gallery, props, studio

SAMPLES = 12


def coastal_pine() -> None:
    gallery.outdoors(gallery.grown("COASTAL_PINE"))
    bpy.context.scene.camera.data.lens = 46


def half_dead_oak() -> None:
    gallery.outdoors(gallery.grown("HALF_DEAD_OAK"))


def autumn_cherry() -> None:
    gallery.outdoors(gallery.grown("AUTUMN_CHERRY"))


def espalier() -> None:
    gallery.outdoors(gallery.grown("ESPALIER"))
    studio.painted(props.block((9, 0.3, 3.2), (0, 0.35, 1.6)), (0.5, 0.36, 0.26))
    studio.aim(Vector((0, 0, 1.6)), 2.25, rise=0.02, side=-0.15)


def window_ivy() -> None:
    gallery.grown_on(studio.painted(props.window_wall(), (0.62, 0.52, 0.4)), "WINDOW_IVY")
    studio.painted(props.block((1, 0.06, 1.2), (0.7, 0, 1.9)), (0.75, 0.75, 0.72))
    for x in (0.465, 0.935):
        pane = props.block((0.41, 0.07, 1.08), (x, 0, 1.9))
        studio.painted(pane, (0.015, 0.02, 0.03), roughness=0.1)
    studio.daylight()
    studio.ground(0)
    studio.aim(Vector((0, 0, 1.75)), 2.5, rise=0, side=-0.1)


def arm_veins() -> None:
    arm, elbow = props.arm()
    gallery.grown_on(studio.painted(arm, (0.6, 0.4, 0.32), roughness=0.45), "ARM_VEINS")
    elbow.rotation_euler.x = 1.3
    bpy.context.view_layer.update()
    studio.daylight(horizon=(0.3, 0.32, 0.36), zenith=(0.5, 0.55, 0.62))
    studio.aim(Vector((-0.09, 0, 0.11)), 0.23, rise=0.15, side=-0.1)


def main() -> None:
    extension.install()
    every = (coastal_pine, half_dead_oak, autumn_cherry, espalier, window_ivy, arm_veins)
    scenes = {each.__name__: each for each in every}
    for name in extension.script_arguments() or scenes:
        studio.empty_scene()
        scenes[name]()
        studio.render(
            picture := gallery.IMAGES / "examples" / f"{name}.jpg", gallery.PIXELS, SAMPLES
        )
        gallery.thumbnail(picture, name)


if __name__ == "__main__":
    main()
