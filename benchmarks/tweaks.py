"""From a changed value to evaluated tubes and leaves, in Blender.

Run: tools/in-blender benchmarks/tweaks.py [oak] [large_oaks] [ivy]
"""

import statistics
from collections.abc import Callable
from functools import partial
from typing import Any

import bpy

from benchmarks.timing import ms, row, seconds, table
from tools import extension, props, studio

PARTS = ("Total", "Stages", "Writing", "Geometry Nodes")

ops = bpy.ops


def state_of(plant: Any) -> Any:
    return extension.module("plant.plant").Plant(plant).cook


def timed(plant: Any, change: Callable[[int], None], rounds: int) -> dict[str, float]:
    """The medians, in seconds: of the whole, of its three parts, and of each stage."""
    tick = extension.module("live.timer").tick

    def cook() -> None:
        tick()
        while state.is_busy:
            tick()

    times = []
    for number in range(1, rounds + 1):
        stamp = plant.data.sapwood.stamp
        change(number)
        state = state_of(plant)
        cooking, skinning = seconds(cook), seconds(bpy.context.view_layer.update)
        if plant.data.sapwood.stamp == stamp:
            raise RuntimeError(f"The plant did not change: {state.error}")
        reports = state.reports.items()
        stages = {name: each.seconds * (not each.was_cached) for name, each in reports}
        staged = sum(stages.values())
        parts = (cooking + skinning, staged, cooking - staged, skinning)
        times.append(stages | dict(zip(PARTS, parts, strict=True)))
    return {name: statistics.median(each[name] for each in times) for name in times[0]}


def measure(name: str, plant: Any, change: Callable[[int], None], rounds: int = 21) -> None:
    medians = timed(plant, change, rounds)
    row(name, *(ms(medians[part]) for part in PARTS))


def grown(preset: str, attractors: int) -> tuple[Any, Any]:
    """Returns the plant and its nodes."""
    ops.sapwood.grow(preset=preset)
    plant = bpy.context.object
    nodes = plant.sapwood.graph.nodes
    nodes["Scatter"].count = attractors
    ops.sapwood.cook()
    return plant, nodes


def ivy() -> None:
    studio.empty_scene()
    props.boulder(708)
    plant, nodes = grown("IVY", 50_000)

    def start_afresh(number: int) -> None:
        extension.module("runtime").keep_only([])
        nodes["Scatter"].seed = number

    measure("Ivy: first cook", plant, start_afresh, 7)
    measure("Ivy: regrow", plant, partial(setattr, nodes["Cling"], "seed"), 7)
    measure("Ivy: rescatter", plant, lambda n: setattr(nodes["Scatter"], "seed", 100 + n), 7)


def oak() -> None:
    studio.empty_scene()
    plant, nodes = grown("OAK", 10_000)
    thickness, leaves = nodes["Thickness"], nodes["Leaves"]
    measure("Oak: thickness", plant, lambda n: setattr(thickness, "exponent", 2 + n / 100))
    measure("Oak: leaf size", plant, lambda n: setattr(leaves, "size", 0.1 + n / 500))
    measure("Oak: regrow", plant, partial(setattr, nodes["Grow"], "seed"))
    measure("Oak: rescatter", plant, partial(setattr, nodes["Scatter"], "seed"))
    wall = props.block((0.3, 5, 6), (1.5, 0, 3))
    plant.select_set(True)
    bpy.context.view_layer.objects.active = plant
    ops.sapwood.direct(role="OBSTACLES")

    def move_wall(number: int) -> None:
        wall.location.x = 1.5 + number / 100
        bpy.context.view_layer.update()

    measure("Oak: move an obstacle", plant, move_wall, 11)


def large_oaks() -> None:
    for count in (100_000, 1_000_000):
        studio.empty_scene()
        plant, nodes = grown("OAK", count)
        measure(f"Oak of {count:,}: regrow", plant, partial(setattr, nodes["Grow"], "seed"), 3)


def main() -> None:
    extension.install()
    table(f"Blender {bpy.app.version_string}", *PARTS)
    for scene in (oak, large_oaks, ivy):
        if scene.__name__ in (extension.script_arguments() or [scene.__name__]):
            scene()


if __name__ == "__main__":
    main()
