"""What plants cost an artist who is doing something else.

Run: tools/in-blender benchmarks/crowds.py. SAPWOOD_ZIP=file measures another release.
"""

import statistics
from typing import Any

import bpy

from benchmarks.timing import ms, row, seconds, table
from tools import extension, props, studio


def _move(cube: Any) -> float:
    def move() -> None:
        cube.location.x += 0.01
        bpy.context.view_layer.update()

    return statistics.median(seconds(move) for _ in range(21))


def _move_without_handlers(cube: Any) -> float:
    handlers = bpy.app.handlers.depsgraph_update_post
    ours = list(handlers)
    handlers.clear()
    try:
        return _move(cube)
    finally:
        handlers.extend(ours)


def main() -> None:
    extension.install()
    studio.empty_scene()
    cube, plants = props.block((1, 1, 1), (0, 50, 0)), 0
    table("Moving an unrelated cube", "With Sapwood", "Without its handlers")
    for wanted in (20, 200):
        for _ in range(wanted - plants):
            bpy.ops.object.select_all(action="DESELECT")
            bpy.ops.sapwood.grow(preset="CORAL")
        plants = wanted
        row(f"{plants} plants", ms(_move(cube)), ms(_move_without_handlers(cube)))
    for number in range(5000):
        bpy.context.scene.collection.objects.link(bpy.data.objects.new(f"Empty {number}", None))
    row("200 plants and 5,000 empties", ms(_move(cube)), ms(_move_without_handlers(cube)))


if __name__ == "__main__":
    main()
