"""From a changed value to evaluated tubes and leaves, in Blender.

Run: tools/in-blender benchmarks/tweaks.py
"""

import itertools
import statistics
from collections.abc import Callable
from typing import Any

import bpy

from benchmarks.timing import seconds
from tools import extension, studio

ROUNDS = 21


def measure(name: str, plant: Any, change: Callable[[int], None]) -> None:
    tick = extension.module("plants.live").tick
    state = extension.module("nodes.activity").of(plant.sapwood.graph)

    def cook() -> None:
        while state.is_dirty or state.job:
            tick()

    rounds = []
    for number in range(1, ROUNDS + 1):
        stamp = plant.data.sapwood.stamp
        change(number)
        cooking, skinning = seconds(cook), seconds(bpy.context.view_layer.update)
        if plant.data.sapwood.stamp == stamp:
            raise RuntimeError(f"{name} did not change the plant: {state.error}")
        reports = state.evaluator.reports.values()
        stages = sum(report.seconds for report in reports if not report.was_cached)
        rounds.append((cooking + skinning, stages, cooking - stages, skinning))
    medians = (statistics.median(column) * 1e3 for column in zip(*rounds, strict=True))
    print(" | ".join(itertools.chain([f"| {name}"], (f"{ms:.1f} ms" for ms in medians))), "|")


def main() -> None:
    extension.install()
    studio.empty_scene()
    ops = bpy.ops
    ops.sapwood.grow(preset="OAK")
    plant = bpy.context.object
    nodes = plant.sapwood.graph.nodes
    nodes["Scatter"].count = 10_000
    ops.sapwood.cook()
    print(
        f"\nBlender {bpy.app.version_string}, Oak: {nodes['Output'].summary.rpartition(',')[0]}\n"
    )
    print("| Change | Total | Stages | Writing | Geometry Nodes |\n|---|---|---|---|---|")
    measure("Regrow", plant, lambda n: setattr(nodes["Grow"], "seed", n))
    measure("Thickness", plant, lambda n: setattr(nodes["Thickness"], "exponent", 2 + n / 100))
    measure("Leaf size", plant, lambda n: setattr(nodes["Leaves"], "size", 0.1 + n / 500))
    measure("Scatter", plant, lambda n: setattr(nodes["Scatter"], "seed", n))


if __name__ == "__main__":
    main()
