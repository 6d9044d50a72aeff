"""Renders the pictures of docs/close-ups.md. Run: make gallery

Names after the script, such as `english_oak_foot beech_fork_eevee`, choose some of them.
"""

import importlib
import math
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector, noise

from tools import extension, gallery, species_gallery, studio

SPECIES = ("ENGLISH_OAK", "SILVER_BIRCH", "SCOTS_PINE", "BEECH", "OLIVE")
VIEWS = ("foot", "fork", "spray")
IN_EEVEE = ("english_oak_foot_eevee",)
FOLDER = gallery.IMAGES / "close-ups"
PIXELS, SAMPLES, EYE_HEIGHT = 600, 6, 1.6


def hillside(slope: float) -> Any:
    """With bumps. It is finest near the origin."""
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=160, y_subdivisions=160, size=2)
    hill = bpy.context.object
    for vertex in hill.data.vertices:
        x, y = (4 * each + 300 * each**7 for each in vertex.co.xy)
        bumps = 0.12 * noise.noise((0.9 * x, 0.9 * y, 0)) + 0.025 * noise.noise((5 * x, 5 * y, 0))
        vertex.co = (x, y, 10 * slope * math.tanh(0.1 * x) + bumps)
    hill.data.shade_smooth()
    return studio.turfed(hill, ((0.045, 0.06, 0.018), (0.11, 0.09, 0.05)), 5)


def look(target: Any, eye: Any, lens: float) -> None:
    studio.aim(target, 1)
    camera = bpy.context.scene.camera
    camera.location, camera.data.lens = eye, lens
    camera.rotation_euler = (Vector(eye) - Vector(target)).to_track_quat("Z", "Y").to_euler()


def aim(view: str, tree: Any) -> None:
    radius = float(tree.radii[0])
    if view == "foot":
        look((0, 0, 0.3 + radius), (-0.3, -2 - radius, EYE_HEIGHT), 21 / (radius + 0.12))
    elif view == "fork":
        is_limb = (tree.branch_orders == 1) & ~tree.is_bare
        is_limb &= tree.radii > 0.7 * tree.radii[is_limb].max()
        fork = tree.positions[tree.parents[np.argmin(tree.root_distances + 1e6 * ~is_limb)]]
        eye = Vector((fork[0] - 0.8, fork[1] - 2 - 0.25 * fork[2], EYE_HEIGHT))
        look(fork, eye, 36 * (eye - Vector(fork)).length / (3 * radius + 0.7))
    else:
        leaves = tree.foliage.positions[tree.foliage.positions[:, 2] > EYE_HEIGHT]
        nearest = leaves[np.argsort(leaves @ (0.6, 1, 0.5))[:40]]
        spray = nearest[np.argmin(np.linalg.norm(nearest - np.median(nearest, axis=0), axis=1))]
        size = min(float(tree.foliage.sizes.mean()), 0.14)
        look(spray, (spray[0] - 1, spray[1] - 1.7, spray[2] - 0.2), 10 / size)


def scene_of(species: str, slope: float = 0.2, **more: Any) -> Any:
    """Returns the tree's skeleton."""
    studio.empty_scene()
    hill, plant = hillside(slope), species_gallery.tree(species, **more)
    gallery.directed(plant, "GROUND", hill)
    studio.daylight()
    bpy.context.scene.cycles.max_bounces = 4
    bpy.context.scene.render.use_persistent_data = True
    bpy.context.scene.view_settings.exposure = 0.3
    bpy.data.objects["Sun"].rotation_euler = (math.radians(74), 0, math.radians(-55))
    return extension.module("plant.plant").Plant(plant).cook.result()


def main(folder: Path = FOLDER) -> None:
    extension.install()
    every = [f"{species.lower()}_{view}" for species in SPECIES for view in VIEWS]
    names = extension.script_arguments() or [*every, *IN_EEVEE]
    for species in importlib.import_module("sapwood.presets").SPECIES:
        own = [name for name in names if name.startswith(species.lower())]
        tree = scene_of(species) if own else None
        for name in own:
            aim(next(view for view in VIEWS if view in name), tree)
            is_eevee = name.endswith("eevee")
            samples = 4 if is_eevee else SAMPLES  # EEVEE is slow without a graphics card
            studio.render(folder / f"{name}.jpg", PIXELS, samples, not is_eevee, denoised=True)


if __name__ == "__main__":
    main()
