"""Hands a forest's wind to its trees, and their trunks' rates back to the forest."""

import numpy as np

from ..geonodes import wind
from ..output import attributes, geometry, hidden_objects, wind_bones, wind_inputs
from ..plant.forest import Forest

_LYING = ("LEAF_LITTER", "FALLEN_WOOD")
_MADE_FROM = "sapwood_made_from"


def _write_trunks(forest: Forest) -> None:
    """A point for each variant, whose X is its rate and whose Y is its lean."""
    settings = forest.settings
    trunks = [(*each.data.get(wind_bones.TRUNK, (1, 0)), 0) for each in forest.canopy]
    if settings.trunks and settings.trunks.data.get(_MADE_FROM) == str(trunks):
        return
    settings.trunks = settings.trunks or hidden_objects.new("Forest Trunks")
    (mesh := settings.trunks.data).clear_geometry()
    mesh.vertices.add(len(trunks))
    if trunks:
        attributes.write(mesh, "position", "POINT", np.array(trunks, np.float32))
    mesh.update()
    mesh[_MADE_FROM] = str(trunks)


def link(forest: Forest) -> None:
    own, trees = forest.object, forest.trees
    is_on = wind.is_in_use(own)
    for tree in trees:
        if wind.is_on(tree.object) != (is_wanted := is_on and tree.tree.preset not in _LYING):
            wind.turn(tree.object, is_wanted)
            geometry.link_parts(tree)
    if is_on:
        wind_inputs.update(own)
        wind_inputs.hand_on(own, [each.object for each in trees])
        _write_trunks(forest)
        wind.FOREST_MODIFIER.set_input(own, "Bones", forest.settings.trunks)
