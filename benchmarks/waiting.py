"""How long the window waits: while a slider is dragged, in long cooks, and in wind.

Run: tools/in-blender benchmarks/waiting.py [drags] [freezes] [without_the_worker] [wind]
"""

import importlib
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import bpy

from benchmarks.timing import ms, row, seconds, table
from benchmarks.tweaks import grown
from tools import extension, props, studio

_IDLE_EVALUATION = 0.005

ops = bpy.ops


def settle() -> tuple[float, float, float]:
    """Runs the timer until all is done. Returns the longest tick, Blender's longest evaluation,
    and the time until the last geometry was shown."""
    tick, cooks = extension.module("live.timer").tick, extension.module("runtime").cooks
    changes = extension.module("nodes.changes")
    start, longest, evaluation, pause, whole = time.perf_counter(), 0.0, 0.0, 0.0, 0.0
    while changes.is_any_noted or any(each.is_busy for each in cooks.values()):
        time.sleep(pause)
        due = time.perf_counter()
        pause = tick()
        longest = max(longest, time.perf_counter() - due)
        if (own := seconds(bpy.context.view_layer.update)) > _IDLE_EVALUATION:
            evaluation, whole = max(evaluation, own), time.perf_counter() - start
    return longest, evaluation, whole


def english_oak() -> tuple[Any, Any]:
    studio.empty_scene()
    ops.sapwood.grow(preset="ENGLISH_OAK")
    bpy.context.view_layer.update()
    return bpy.context.object, bpy.context.object.sapwood.graph.nodes


def drag(name: str, plant: Any, change: Callable[[int], None]) -> None:
    tick, times = extension.module("live.timer").tick, []
    for number in range(1, 16):
        start, shown = time.perf_counter(), plant.data.sapwood.stamp
        change(number)
        while plant.data.sapwood.stamp == shown:
            tick()
        cooked = time.perf_counter() - start
        times.append((cooked + seconds(bpy.context.view_layer.update), cooked))
    update, cook = (statistics.median(each) for each in zip(*times, strict=True))
    row(name, ms(update), ms(cook), ms(update - cook))
    settle()


def drags() -> None:
    plant, nodes = english_oak()
    table("Dragging, on an English Oak", "An update", "Ours", "Geometry Nodes")
    for node, key, value in (
        ("Leaves", "season", lambda n: 0.55 + n / 100),
        ("Leaves", "size", lambda n: 0.1 + n / 500),
        ("Colour", "bark_scale", lambda n: 0.05 + n / 500),
        ("Buttresses", "size", lambda n: 0.3 + n / 100),
        ("Years", "limb_angle", lambda n: 1 + n / 100),
        ("Years", "age", lambda n: 56 + abs(n % 14 - 7)),
    ):
        label = nodes[node].stage.parameters[key].label
        drag(label, plant, partial(lambda o, k, v, n: setattr(o, k, v(n)), nodes[node], key, value))


def freezes() -> None:
    def report(name: str) -> None:
        row(name, *map(ms, settle()))

    table("A cook", "Longest freeze", "Blender's evaluation", "The whole")
    nodes = english_oak()[1]
    settle()
    nodes["Years"].seed = 1
    report("English Oak")
    nodes["Output"].form = "MESH"
    report("English Oak, as a mesh")
    for name, preset, node, values in (
        ("Oak, closed veins", "OAK", "Grow", {"closed": True}),
        ("Oak, 100,000 attractors", "OAK", "Scatter", {"count": 100_000}),
        ("Oak, a million attractors", "OAK", "Scatter", {"count": 1_000_000}),
        ("Oak, as a welded mesh", "OAK", "Output", {"form": "MESH", "welded": True}),
        ("Oak, as a Curve", "OAK", "Output", {"form": "CURVE"}),
        ("Ivy, Step 0.004", "IVY", "Cling", {"auto_step": False, "step": 0.004}),
    ):
        studio.empty_scene()
        if preset == "IVY":
            ops.mesh.primitive_cube_add()
        nodes = grown(preset, 15_000)[1]
        settle()
        time.sleep(0.4)
        for key, value in values.items():
            setattr(nodes[node], key, value)
        report(name)


def without_the_worker() -> None:
    """The same cooks, stepped from the timer."""
    client: Any = importlib.import_module("sapwood.worker.client")
    start, client.start = client.start, lambda: None
    freezes()
    client.start = start


def rates(name: str) -> None:
    times = [seconds(partial(bpy.context.scene.frame_set, frame)) for frame in range(2, 13)]
    row(name, f"{1 / statistics.median(times):.1f}")


def wind() -> None:
    table("In wind", "Frames a second")
    english_oak()[0].sapwood.wind = True
    rates("An English Oak")
    ops.sapwood.variations(count=19, linked=True)
    rates("20 variations of it")
    studio.empty_scene()
    path = bpy.context.view_layer.objects.active = props.stroke([(0, 0, 0), (0, 150, 0)])
    path.select_set(True)
    bpy.context.scene.sapwood_preset = "ENGLISH_OAK"
    ops.sapwood.forest(count=20)
    forest = bpy.context.object
    forest.data.sapwood_forest.is_unique = forest.sapwood.wind = True
    ops.sapwood.cook()
    rates(f"An avenue of {len(forest.data.vertices)} unique ones, as a Forest")


def main() -> None:
    extension.install()
    for scene in (drags, freezes, without_the_worker, wind):
        if scene.__name__ in (extension.script_arguments() or [scene.__name__]):
            scene()


if __name__ == "__main__":
    main()
