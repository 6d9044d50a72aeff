"""From a changed value to evaluated tubes and leaves, in Blender.

Run: tools/in-blender benchmarks/tweaks.py [oak] [english_oak] [large_oaks] [ivy]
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


def timed(plant: Any, change: Callable[[int], None], rounds: int) -> dict[str, float]:
    """The medians, in seconds: of the whole, of its three parts, and of each stage."""
    tick = extension.module("plants.live").tick

    def cook() -> None:
        while state.is_dirty or state.job:
            tick()

    times = []
    for number in range(1, rounds + 1):
        stamp = plant.data.sapwood.stamp
        change(number)
        state = extension.module("nodes.activity").of(plant.sapwood.graph)
        cooking, skinning = seconds(cook), seconds(bpy.context.view_layer.update)
        if plant.data.sapwood.stamp == stamp:
            raise RuntimeError(f"The plant did not change: {state.error}")
        reports = state.evaluator.reports.items()
        stages = {name: each.seconds * (not each.was_cached) for name, each in reports}
        staged = sum(stages.values())
        parts = (cooking + skinning, staged, cooking - staged, skinning)
        times.append(stages | dict(zip(PARTS, parts, strict=True)))
    return {name: statistics.median(each[name] for each in times) for name in times[0]}


def measure(name: str, plant: Any, change: Callable[[int], None]) -> None:
    medians = timed(plant, change, 21)
    row(name, *(ms(medians[part]) for part in PARTS))


def counts(plant: Any) -> str:
    return plant.sapwood.graph.nodes["Output"].summary.rpartition(",")[0]


def heading(plant: Any) -> None:
    table(f"{plant.name}: {counts(plant)}", *PARTS)


def ivy() -> None:
    studio.empty_scene()
    host = props.boulder(708)
    ops.sapwood.grow(preset="IVY")
    plant = bpy.context.object
    tree, nodes = plant.sapwood.graph, plant.sapwood.graph.nodes
    nodes["Scatter"].count = 50_000
    ops.sapwood.cook()
    heading(plant)

    def start_afresh(number: int) -> None:
        extension.module("nodes.activity").keep_only([])
        tree.nodes["Scatter"].seed = number

    measure(f"First cook, on {len(host.data.loop_triangles):,} triangles", plant, start_afresh)
    measure("Regrow", plant, lambda n: setattr(nodes["Cling"], "seed", n))
    measure("Leaf size", plant, lambda n: setattr(nodes["Leaves"], "size", 0.1 + n / 500))
    measure("Scatter", plant, lambda n: setattr(nodes["Scatter"], "seed", 100 + n))
    measure("Offset", plant, lambda n: setattr(nodes["Cling"], "offset", 0.03 + n / 1000))


def oak() -> None:
    studio.empty_scene()
    ops.sapwood.grow(preset="OAK")
    plant = bpy.context.object
    nodes = plant.sapwood.graph.nodes
    nodes["Scatter"].count = 10_000
    ops.sapwood.cook()
    heading(plant)
    measure("Regrow", plant, lambda n: setattr(nodes["Grow"], "seed", n))
    measure("Thickness", plant, lambda n: setattr(nodes["Thickness"], "exponent", 2 + n / 100))
    measure("Leaf size", plant, lambda n: setattr(nodes["Leaves"], "size", 0.1 + n / 500))
    measure("Scatter", plant, lambda n: setattr(nodes["Scatter"], "seed", n))
    wall = props.block((0.3, 5, 6), (1.5, 0, 3))
    plant.select_set(True)
    bpy.context.view_layer.objects.active = plant
    ops.sapwood.direct(role="OBSTACLES")

    def move_wall(number: int) -> None:
        wall.location.x = 1.5 + number / 100
        bpy.context.view_layer.update()

    measure("Move an obstacle", plant, move_wall)


def english_oak() -> None:
    studio.empty_scene()
    ops.sapwood.grow(preset="ENGLISH_OAK")
    plant = bpy.context.object
    nodes = plant.sapwood.graph.nodes
    heading(plant)
    measure("Season", plant, lambda n: setattr(nodes["Leaves"], "season", 0.5 + n / 100))
    measure("A year of Age", plant, lambda n: setattr(nodes["Years"], "age", 56 + abs(n % 14 - 7)))
    measure("Regrow", plant, lambda n: setattr(nodes["Years"], "seed", n))


def large_oaks() -> None:
    columns = {}
    for count in (100_000, 1_000_000):
        studio.empty_scene()
        ops.sapwood.grow(preset="OAK")
        plant = bpy.context.object
        nodes = plant.sapwood.graph.nodes
        nodes["Scatter"].count = count
        ops.sapwood.cook()
        reseed = partial(setattr, nodes["Grow"], "seed")
        columns[f"{count:,} attractors: {counts(plant)}"] = medians = timed(plant, reseed, 7)
    table("Regrowing an oak", *columns)
    for name in [*(name for name in medians if name not in PARTS), *PARTS[2:], "Total"]:
        if medians[name] > 0.001:
            row(name, *(ms(column[name]) for column in columns.values()))


def main() -> None:
    extension.install()
    print(f"Blender {bpy.app.version_string}")
    for scene in (oak, english_oak, large_oaks, ivy):
        if scene.__name__ in (extension.script_arguments() or [scene.__name__]):
            scene()


if __name__ == "__main__":
    main()
