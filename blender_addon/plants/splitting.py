"""Makes one object of each root's plant."""

from dataclasses import replace
from typing import Any

import bpy
from mathutils import Matrix

from sapwood import Skeleton
from sapwood.meshing.curves import to_curves
from sapwood.skeleton.rebuilding import separate

from ..scene import curves
from . import outputs


def split(plant: Any, skeleton: Skeleton) -> list[Any]:
    """The parts are skinned as the plant is, have their origins at their roots, and no graph."""
    parts = []
    for number, own in enumerate(separate(skeleton)):
        root, name = own.positions[0], f"{plant.name} {number + 1}"
        leaves = replace(own.foliage, positions=own.foliage.positions - root)
        moved = {"positions": own.positions - root, "attractors": own.attractors - root}
        layout = to_curves(replace(own, foliage=leaves, **moved))
        layout.points["plant_id"][:] = number
        part = plant.copy()
        part.sapwood.graph = part.sapwood.source_hint = part.sapwood.output = None
        outputs.show_the_rest(part)
        part.name, part.data = name, curves.write(bpy.data.hair_curves.new(name), layout)
        for material in plant.data.materials:
            part.data.materials.append(material)
        part.matrix_basis = plant.matrix_basis @ Matrix.Translation(root)
        for collection in plant.users_collection:
            collection.objects.link(part)
        parts.append(part)
    return parts
