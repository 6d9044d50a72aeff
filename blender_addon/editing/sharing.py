"""Hands a value that the artist sets on to the other selected plants, and to a forest's species."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import ID

from sapwood.stages import Trait

from ..nodes import properties
from ..nodes.stage_nodes import nodes_of
from ..nodes.tree import SapwoodTree, StageNode
from ..plant import finding
from ..plant.forest import Forest, forests, selected_forests
from ..plant.plant import Plant
from ..plant.settings import SapwoodCurves, SapwoodObject

# A forest's species all have one value of these.
FOREST_WIDE = ("scale", "season")

_is_paused = False


@contextmanager
def paused() -> Iterator[None]:
    """Meanwhile, a change stays where it is made."""
    global _is_paused
    was_paused, _is_paused = _is_paused, True
    try:
        yield
    finally:
        _is_paused = was_paused


def _sharing() -> list[Plant | Forest]:
    context = bpy.context
    is_on = not _is_paused and context.scene and context.scene.sapwood_change_all
    return [*finding.selected_plants(context), *selected_forests(context)] if is_on else []


def others(changed: ID) -> list[Plant | Forest]:
    """Those that get a change which the artist has made to this object or its data."""
    sharing = _sharing()
    rest = [each for each in sharing if changed not in (each.object, each.data)]
    return rest if len(rest) < len(sharing) else []


def _season_nodes(tree: SapwoodTree) -> list[StageNode]:
    """Those that set it. A Blade or a Copy node on Auto follows them."""
    having = (each for each in nodes_of(tree) if "season" in each.stage.parameters)
    return [each for each in having if properties.read_one(each, "season") is not None]


def _counterpart(node: StageNode, name: str, tree: SapwoodTree) -> StageNode | None:
    if name == "season":
        alike = _season_nodes(tree)
    else:
        alike = [each for each in nodes_of(tree) if each.stage is node.stage]
    return next((each for each in alike if each.name == node.name), next(iter(alike), None))


def season_node(tree: SapwoodTree) -> StageNode | None:
    return next(iter(_season_nodes(tree)), None)


def copy_value(node: StageNode, name: str, trees: list[SapwoodTree]) -> None:
    """To the node of the same stage in each: the one of the same name, or else the first."""
    value = {name: properties.read_one(node, name)}
    if value == {"season": None}:
        return
    with paused():
        for other in (_counterpart(node, name, tree) for tree in trees if tree != node.id_data):
            if other and properties.read_one(other, name) != value[name]:
                properties.write(other, value)


def _share_parameter(node: StageNode, name: str) -> None:
    """Places and hand edits are each plant's own."""
    if node.has_trait(Trait.ROOT) or node.stage.parameters[name].type == "rows":
        return
    graphs = ([each.tree] if isinstance(each, Plant) else each.graphs for each in _sharing())
    circles = [[tree for each in graphs for tree in each]]
    circles += (each.graphs for each in forests()) if name in FOREST_WIDE else ()
    for trees in circles:
        if node.id_data in trees:
            copy_value(node, name, trees)


def share(owner: object, name: str) -> None:
    if isinstance(owner, StageNode) and not _is_paused:
        _share_parameter(owner, name)
    elif isinstance(owner, SapwoodObject | SapwoodCurves) and not _is_paused:
        rest = others(owner.id_data)
        with paused():
            for each in rest:
                if isinstance(owner, SapwoodObject):
                    setattr(each.object.sapwood, name, getattr(owner, name))
                elif isinstance(each, Plant):
                    setattr(each.settings, name, getattr(owner, name))
