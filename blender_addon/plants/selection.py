"""The plants that are selected, and a change that goes to all of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from sapwood.stages import Trait

from ..nodes import properties
from ..nodes.stage_nodes import nodes_of
from . import finding

# A forest's species all have one value of these.
FOREST_WIDE = ("scale", "season")

_is_paused = False


@contextmanager
def unshared() -> Iterator[None]:
    """Meanwhile, a change stays where it is made."""
    global _is_paused
    was_paused, _is_paused = _is_paused, True
    try:
        yield
    finally:
        _is_paused = was_paused


def objects(context: Any) -> list[Any]:
    """The one that is meant comes first."""
    first = finding.chosen_object(context)
    return [*dict.fromkeys([first, *context.view_layer.objects.selected])] if first else []


def plants(context: Any) -> list[Any]:
    """The editable ones, with the active one first: one object for each Curves datablock."""
    selected = (finding.owner(each) or each for each in context.view_layer.objects.selected)
    found = (each for each in (finding.active_plant(context), *selected) if each)
    by_data: dict[Any, Any] = {}
    for plant in filter(finding.is_editable, filter(finding.is_plant, found)):
        by_data.setdefault(plant.data, plant)
    return list(by_data.values())


def forests(context: Any) -> list[Any]:
    selected = {
        each.data for each in context.view_layer.objects.selected if finding.is_forest(each)
    }
    return [each for each in finding.forests() if each.data in selected] if selected else []


def graphs_of(owner: Any) -> list[Any]:
    if finding.is_forest(owner):
        return [each.graph for each in owner.data.sapwood_forest.mix if each.graph]
    return [owner.sapwood.graph]


def _sharing() -> list[Any]:
    context = bpy.context
    is_on = not _is_paused and context.scene and context.scene.sapwood_change_all
    return [*plants(context), *forests(context)] if is_on else []


def others(changed: Any, with_forests: bool = False) -> Iterator[Any]:
    """Those that get a change which the artist has made to this object or its data."""
    sharing = [each for each in _sharing() if with_forests or finding.is_plant(each)]
    rest = [each for each in sharing if changed not in (each, each.data)]
    with unshared():
        yield from rest if len(rest) < len(sharing) else ()


def _counterpart(node: Any, tree: Any) -> Any | None:
    alike = [each for each in nodes_of(tree) if each.stage is node.stage]
    return next((each for each in alike if each.name == node.name), next(iter(alike), None))


def copy_value(node: Any, name: str, trees: list[Any]) -> None:
    """To the node of the same stage in each: the one of the same name, or else the first."""
    value = {name: properties.read_one(node, name)}
    with unshared():
        for other in (_counterpart(node, tree) for tree in trees if tree != node.id_data):
            if other and properties.read_one(other, name) != value[name]:
                properties.write(other, value)


def share(node: Any, name: str) -> None:
    """Called when the artist has changed a value. Places and hand edits are each plant's own."""
    if _is_paused or node.has_trait(Trait.ROOT) or node.stage.parameters[name].type == "rows":
        return
    circles = [[tree for each in _sharing() for tree in graphs_of(each)]]
    circles += map(graphs_of, finding.forests()) if name in FOREST_WIDE else ()
    for trees in circles:
        if node.id_data in trees:
            copy_value(node, name, trees)
