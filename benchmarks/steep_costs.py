"""Costs that could grow faster than their input: closed veins, thin walls and batches of seeds.

Run: python -m benchmarks.steep_costs
"""

import math
import subprocess
import sys
import tempfile
from functools import partial

import numpy as np
from scipy.spatial import ConvexHull

import sapwood

from . import scenes
from .timing import ms, race, row, table


def closed_veins() -> None:
    disk = sapwood.shapes.flat("disk", 2, 2)
    table("A disk, reach", "Closed veins", "Against open ones", "Against a tenth as many")
    for name, steps in (("16 steps", 16), ("infinite", math.inf)):
        runs = []
        for count in (20_000, 2000):
            attractors = sapwood.scatter(disk.vertices, disk.triangles, count, "surface")
            reach = steps * sapwood.Grower(attractors, (0, 0, 0)).step
            runs.append(partial(sapwood.grow, attractors, (0, 0, 0), influence_distance=reach))
        plain, many, few = race(runs[0], *(partial(run, closed=True) for run in runs), rounds=3)
        row(f"20,000, {name}", ms(many), f"{many / plain:.0f}×", f"{many / few:.0f}×")


def thin_walls() -> None:
    vertices = scenes.shell(2000).attractors
    triangles = ConvexHull(vertices).simplices
    is_inward = np.linalg.det(vertices[triangles]) < 0
    triangles[is_inward] = triangles[is_inward, ::-1]
    faces = np.concatenate([triangles, triangles[:, ::-1] + len(vertices)])
    walls = (0.1, 1e-3, 1e-4, 1e-5)
    shells = [np.concatenate([vertices, vertices * (1 - wall)]) for wall in walls]
    table("10,000 points in a hollow ball 2 m across", "Time")
    times = race(*(partial(sapwood.scatter, each, faces, 10_000) for each in shells), rounds=2)
    for wall, time in zip(walls, times, strict=True):
        row(f"A wall of {wall * 1000:g} mm", ms(time))


def seeds() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "sapwood", "grow", "--preset", "oak", "--seeds", "1-16"]
        command += ["-o", f"{folder}/oak.glb"]
        run = partial(subprocess.run, check=True, capture_output=True)
        pinned = partial(run, ["taskset", "--cpu-list", "0", *command])
        one, every = race(pinned, partial(run, command), rounds=2)
    table("The command", "On one core", "On all", "Gain")
    row("16 oaks as GLB", ms(one), ms(every), f"{one / every:.2f}×")


if __name__ == "__main__":
    closed_veins()
    thin_walls()
    seeds()
