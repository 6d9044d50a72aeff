"""From a changed value to evaluated tubes and leaves, in Blender.

Run: tools/in-blender benchmarks/tweaks.py
"""

import itertools
import statistics
from collections.abc import Callable
from typing import Any

import bpy

from benchmarks.timing import seconds
from tools import extension, props, studio

ROUNDS = 21

ops = bpy.ops


def measure(name: str, plant: Any, change: Callable[[int], None]) -> None:
    tick = extension.module("plants.live").tick

    def cook() -> None:
        while state.is_dirty or state.job:
            tick()

    rounds = []
    for number in range(1, ROUNDS + 1):
        stamp = plant.data.sapwood.stamp
        change(number)
        state = extension.module("nodes.activity").of(plant.sapwood.graph)
        cooking, skinning = seconds(cook), seconds(bpy.context.view_layer.update)
        if plant.data.sapwood.stamp == stamp:
            raise RuntimeError(f"{name} did not change the plant: {state.error}")
        reports = state.evaluator.reports.values()
        stages = sum(report.seconds for report in reports if not report.was_cached)
        rounds.append((cooking + skinning, stages, cooking - stages, skinning))
    medians = (statistics.median(column) * 1e3 for column in zip(*rounds, strict=True))
    print(" | ".join(itertools.chain([f"| {name}"], (f"{ms:.1f} ms" for ms in medians))), "|")


def heading(plant: Any) -> None:
    counts = plant.sapwood.graph.nodes["Output"].summary.rpartition(",")[0]
    print(f"\nBlender {bpy.app.version_string}, {plant.name}: {counts}\n")
    print("| Change | Total | Stages | Writing | Geometry Nodes |\n|---|---|---|---|---|")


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


def main() -> None:
    extension.install()
    oak()
    ivy()


if __name__ == "__main__":
    main()
