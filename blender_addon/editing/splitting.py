"""Makes one object of each root's plant."""

from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from sapwood import Skeleton
from sapwood.meshing import instances
from sapwood.meshing.layout import Layout
from sapwood.skeleton import rebuilding

from ..geonodes import bind
from ..output import attributes, children, geometry
from ..plant.plant import Plant


def split(plant: Plant, skeleton: Skeleton) -> list[Object]:
    """The parts are skinned as the plant is, have their origins at their roots, and no graph."""
    parts = []
    for number, own in enumerate(rebuilding.separate(skeleton)):
        root = own.positions[0]
        moved = {"positions": own.positions - root, "attractors": own.attractors - root}
        own = replace(
            own, foliage=replace(own.foliage, positions=own.foliage.positions - root), **moved
        )
        part, name = plant.object.copy(), f"{plant.name} {number + 1}"
        settings = part.sapwood
        settings.graph = settings.source_hint = settings.output = None
        part.name, part.data = name, bpy.data.hair_curves.new(name)
        children.show(made := Plant(part, [part]))
        for material in plant.data.materials:
            made.data.materials.append(material)
        geometry.write(made, Layout.of(instances.separate(own)))
        if len(made.data.curves):
            attributes.write(
                made.data, "plant_id", "CURVE", np.full(len(made.data.curves), number, "i4")
            )
        part.matrix_basis = plant.object.matrix_basis @ Matrix.Translation(root)
        if origin := bind.MODIFIER.get_input(part, "Origin"):
            bind.MODIFIER.set_input(part, "Origin", (origin[:] - root).tolist())
        for collection in plant.object.users_collection:
            collection.objects.link(part)
        parts.append(part)
    return parts
