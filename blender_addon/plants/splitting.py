"""Makes one object of each root's plant."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from sapwood import Skeleton
from sapwood.skeleton.rebuilding import separate

from ..geonodes import bind
from . import geometry, outputs


def split(plant: Any, skeleton: Skeleton) -> list[Any]:
    """The parts are skinned as the plant is, have their origins at their roots, and no graph."""
    parts = []
    for number, own in enumerate(separate(skeleton)):
        root, name = own.positions[0], f"{plant.name} {number + 1}"
        leaves = replace(own.foliage, positions=own.foliage.positions - root)
        moved = {"positions": own.positions - root, "attractors": own.attractors - root}
        part = plant.copy()
        part.sapwood.graph = part.sapwood.source_hint = part.sapwood.output = None
        outputs.show_the_rest(part)
        part.name, part.data = name, bpy.data.hair_curves.new(name)
        for material in plant.data.materials:
            part.data.materials.append(material)
        geometry.write([part], geometry.LaidOut.of(replace(own, foliage=leaves, **moved)))
        if ids := part.data.attributes.get("plant_id"):
            ids.data.foreach_set("value", np.full(len(ids.data), number, np.int32))
        part.matrix_basis = plant.matrix_basis @ Matrix.Translation(root)
        if origin := bind.MODIFIER.get_input(part, "Origin"):
            bind.MODIFIER.set_input(part, "Origin", (origin[:] - root).tolist())
        for collection in plant.users_collection:
            collection.objects.link(part)
        parts.append(part)
    return parts
