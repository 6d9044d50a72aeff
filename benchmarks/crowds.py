"""What plants cost an artist who is doing something else.

Run: tools/in-blender benchmarks/crowds.py. SAPWOOD_ZIP=file measures another release.
"""

import statistics
from typing import Any

import bpy

from benchmarks.timing import ms, row, seconds, table
from tools import extension, props, studio


def _compare(name: str, cube: Any) -> None:
    """The two take turns."""
    handlers = bpy.app.handlers.depsgraph_update_post
    ours = list(handlers)

    def move() -> None:
        cube.location.x += 0.01
        bpy.context.view_layer.update()

    def move_without_handlers() -> float:
        handlers.clear()
        try:
            return seconds(move)
        finally:
            handlers.extend(ours)

    times = [(seconds(move), move_without_handlers()) for _ in range(51)]
    row(name, *(ms(statistics.median(each)) for each in zip(*times, strict=True)))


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
        _compare(f"{plants} plants", cube)
    for number in range(5000):
        bpy.context.scene.collection.objects.link(bpy.data.objects.new(f"Empty {number}", None))
    _compare("200 plants and 5,000 empties", cube)


if __name__ == "__main__":
    main()
