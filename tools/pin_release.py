"""Records a release in tests/fixtures/release_N: its flags, its plants, and files that it saved.

Run once, on the released commit: python -m tools.pin_release N, then
tools/in-blender tools/pin_release_in_blender.py N
"""

import json
import sys
from pathlib import Path
from typing import Any

from sapwood import Evaluator, Graph, Skeleton, graph_json, presets, stages
from tools import fingerprints
from tools.command_surface import command_surface

FIXTURES = Path(__file__).resolve().parents[1] / "tests" / "fixtures"


def save(folder: Path, name: str, table: dict[str, Any]) -> None:
    """One entry a line. A pin stands for users' programs and files, and is never overwritten."""
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in table.items())
    with (folder / name).open("x") as file:
        file.write("{\n" + ",\n".join(lines) + "\n}\n")


def every_stage() -> Graph:
    """A small plant that each stage of format 1 has a part in."""
    s, graph = stages, Graph(size=8)
    add = graph.add
    add("Object", s.Object(crown="EGG", crown_size=(4, 4, 4), lumps=0.3, seed=2))
    add("Scatter", s.Scatter(count=150, seed=3, outer_share=0.3), mesh="Object")
    add("Shape", s.Shape(shape="RING", breadth=3, length=3, centre=(0, 0, 3)))
    add("Flat", s.Scatter(count=40, mode="SURFACE", even=True), mesh="Shape")
    add("Tilt", s.TransformPoints(rotate=(20, 0, 0), move=(0, 1, 0)), points="Flat")
    add("Both", s.MergePoints(), first="Scatter", second="Tilt")
    add("Root", s.Root(position=(0.25, 0, 0)))
    for role in ("ROOTS", "GUIDES", "OBSTACLES", "CUTTERS"):
        add(role.title(), s.Objects(role=role))
    add("Plant", s.Plant(count=2), roots="Root", ground="Roots", attractors="Both")
    add("Guided", s.Guides(snap=0.5), roots="Plant", curves="Guides")
    add("Trunk", s.Trunk(lean=5, wander=0.2, leader=0.3), attractors="Both", roots="Guided")
    add("Grow", s.Grow(fork_angle=55, waves=2, noise=0.1, seed=7), attractors="Both", roots="Trunk")
    add("Avoid", s.Avoid(clearance=0.1), skeleton="Grow", obstacles="Obstacles")
    add("Prune", s.Prune(min_length=0.1), skeleton="Avoid")
    add("Smooth", s.Smooth(relax=1, subdivide=2), skeleton="Prune")
    add("Gnarl", s.Gnarl(amount=0.2, seed=4), skeleton="Smooth")
    add("Droop", s.Droop(amount=0.1), skeleton="Gnarl")
    add("Thickness", s.Thickness(tip_radius=0.012, flare=0.5, taper=0.3), skeleton="Droop")
    add("Cut", s.Cut(), skeleton="Thickness", cutters="Cutters")
    add("Leaves", s.Leaves(per_twig=2, shape="LOBED", sprig=3, size=0.2), skeleton="Cut")
    add("Dots", s.Dots(radius=0.04, keeps_reached=True), skeleton="Leaves")
    add("Foot", s.Root(position=(4, 0, 0)))
    add("Flow", s.Flow(ticks=120, length_scale=0.5, radius_scale=0.1), roots="Foot")
    add("Skin", s.Scatter(count=60, mode="SURFACE"), mesh="Object")
    add("Start", s.Root(position=(0, 0, 1.9)))
    add("Cling", s.Cling(step=0.25), attractors="Skin", roots="Start", surface="Object")
    add("Cloud", s.Scatter(count=300, seed=5), mesh="Object")
    add("Trace", s.Trace(detail=0.25), points="Cloud")
    add("Transform", s.Transform(move=(-4, 0, 0), rotate=(0, 0, 30), scale=0.5), skeleton="Trace")
    add("First", s.Merge(), first="Dots", second="Flow")
    add("Second", s.Merge(), first="Cling", second="Transform")
    add("Merge", s.Merge(), first="First", second="Second")
    add("Colour", s.Colour(mode="BANDS", marks=0.4), skeleton="Merge")
    add("Output", s.Output(), skeleton="Colour")
    return graph


def main() -> None:
    folder = FIXTURES / f"release_{int(sys.argv[1])}"
    folder.mkdir(exist_ok=True)
    save(folder, "command.json", command_surface())
    plants = {
        f"{name} {seed}": fingerprints.preset_fingerprint(name, seed)
        for name in presets.PRESETS
        for seed in range(2)
    }
    save(folder, "presets.json", plants)
    graph_json.save(every_stage(), folder / "every_stage.json")
    plant = Evaluator().cook(every_stage())
    assert isinstance(plant, Skeleton)
    figures = {"skeleton": fingerprints.fingerprint(plant)}
    save(folder, "every_stage_result.json", figures)


if __name__ == "__main__":
    main()
