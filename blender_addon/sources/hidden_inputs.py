"""A render leaves hidden objects where they are, unless something that it shows depends on them.
So an animated plant gets a driver that reads the hidden objects that it grows round or in."""

from bpy.types import Object

from sapwood.stages import Trait

from ..nodes import changes
from ..nodes.stage_nodes import nodes_of
from ..nodes.tree import SapwoodTree
from ..plant import finding
from . import inputs

_PROPERTY = "sapwood_follows"
_PATH = f'["{_PROPERTY}"]'


def _descends_from(child: Object, plant: Object) -> bool:
    return child.parent is not None and (
        child.parent == plant or _descends_from(child.parent, plant)
    )


def _wanted(tree: SapwoodTree, plant: Object) -> list[Object]:
    used = [each for node in nodes_of(tree, Trait.PICKS) for each in inputs.members(node)]
    used += [each for node in nodes_of(tree, Trait.SOURCE) for each in finding.sources_of(node)[1:]]
    return [
        each
        for each in used
        if (each.animation_data or each.parent or each.constraints)
        and (each.hide_render or all(owner.hide_render for owner in each.users_collection))
        and not _descends_from(each, plant)
    ]


def update_driver(tree: SapwoodTree, plant: Object, is_animated: bool) -> None:
    wanted = _wanted(tree, plant) if is_animated else []
    curve = plant.animation_data and plant.animation_data.drivers.find(_PATH)
    if wanted == [each.targets[0].id for each in (curve.driver.variables if curve else ())]:
        return
    with changes.own_writes():
        if curve:
            plant.driver_remove(_PATH)
            plant.pop(_PROPERTY, None)
        if wanted:
            plant[_PROPERTY] = 0.0
            driver = plant.driver_add(_PATH).driver
            driver.type = "SUM"  # it needs no script, which the artist would have to allow
            for each in wanted:
                variable = driver.variables.new()
                variable.type, variable.targets[0].id = "TRANSFORMS", each
