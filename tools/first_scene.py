"""The steps of docs/first-scene.md, for its test and its pictures. Run: make gallery"""

from functools import partial

import bpy

from tools import extension, sites, studio

ops = bpy.ops
# The picture that is taken after each of these steps, counted from 1.
PICTURES = {2: "grown", 4: "wall", 5: "ivy", 6: "autumn"}


def _make_wall() -> None:
    wall = bpy.data.objects["Cube"]
    wall.dimensions, wall.location = (12, 0.5, 4), (0, 2.5, 2)


def _grow_alone() -> None:
    ops.object.select_all(action="DESELECT")
    ops.sapwood.grow()


def steps() -> sites.Steps:
    """From Blender's start-up scene."""
    both, select = sites.both, partial(partial, sites.select)
    return [
        (
            "Make the cube a wall: under **Item**, set its Dimensions to 12, 0.5 and 4, and its "
            "Location to 0, 2.5 and 2.",
            _make_wall,
        ),
        ("Click on empty space, open the **Sapwood** tab, and press **Grow**.", _grow_alone),
        ("Drag **Age** down to 35.", sites.set_node("Years", "age", 35)),
        (
            "Click the wall, Shift-click the tree, and press **+** beside **Obstacles**, under "
            "Art Direction.",
            both(select("English Oak", "Cube"), partial(ops.sapwood.direct, role="OBSTACLES")),
        ),
        (
            "Click the wall, pick **English Ivy**, and press **Grow**.",
            both(select("Cube"), sites.pick("ENGLISH_IVY")[1], ops.sapwood.grow),
        ),
        (
            "Click the tree, and drag **Season** to 0.75.",
            both(select("English Oak"), sites.set_node("Leaves", "season", 0.75)),
        ),
        (
            "Tick **Wind**, and press Space to play.",
            lambda: setattr(bpy.context.object.sapwood, "wind", True),
        ),
    ]


def main() -> None:
    extension.install()
    bpy.data.objects.remove(bpy.data.objects["Light"])
    studio.daylight()
    studio.ground(0)
    studio.painted(bpy.data.objects["Cube"], (0.55, 0.47, 0.37))
    for number, (_, step) in enumerate(steps(), 1):
        step()
        ops.sapwood.cook()
        if name := PICTURES.get(number):
            height = bpy.data.objects["English Oak"].dimensions.z or 10
            studio.aim((0, 0, 0.45 * height), 0.66 * height, rise=-0.12, side=-0.6)
            studio.render(
                extension.PROJECT / "docs" / "images" / "first-scene" / f"{name}.jpg", 560
            )


if __name__ == "__main__":
    main()
