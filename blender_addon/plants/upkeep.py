"""Quick chores after any change to the scene. None of them reads geometry or cooks."""

from typing import Any

from ..geonodes import skin
from ..nodes import activity
from ..nodes.tree import all_trees
from ..scene import hidden_objects, instances, thick_wood
from . import anchoring, direction, finding, handles, outputs, ownership, particles


def tend(tree: Any, plants: list[Any]) -> None:
    anchoring.follow(tree, plants)
    handles.follow(tree, plants[0])
    for plant in plants:
        skin.follow_material_slots(plant)
        instances.follow(plant, plants[0])
        thick_wood.follow(plant)
        outputs.show_the_rest(plant)


def tend_all() -> dict[Any, list[Any]]:
    """Returns the editable plants, by graph."""
    ownership.unshare()
    direction.drop_deleted_picks()
    groups = finding.by_graph()
    for tree, plants in groups.items():
        tend(tree, plants)
    handles.remove_orphans()
    hidden_objects.take_out_of_scenes()
    particles.follow()
    activity.keep_only(all_trees())
    return groups
