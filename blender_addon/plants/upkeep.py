"""Quick chores after any change to the scene. None of them reads geometry or cooks."""

from typing import Any

from sapwood.growth import checkpoints

from ..geonodes import skin
from ..nodes import activity
from ..nodes.tree import all_trees
from ..scene import hidden_objects
from . import (
    anchoring,
    applied_transforms,
    direction,
    finding,
    forests,
    geometry,
    handles,
    outputs,
    ownership,
    particles,
    render_lock,
    selection,
    slow_outputs,
    watching,
)


def tend(tree: Any, groups: list[list[Any]]) -> None:
    """`groups` is as `finding.by_graph` has it."""
    for plants in groups:
        applied_transforms.follow(plants[0])
    anchoring.follow(tree, [plant for plants in groups for plant in plants])
    handles.follow(tree, groups[0][0])
    activity.of(tree).followers = list(map(finding.state_of, groups))
    for plants in groups:
        slow_outputs.resume(plants)
        for plant in plants:
            skin.follow_material_slots(plant)
            geometry.follow(plant, plants[0])
            outputs.show_the_rest(plant)


def tend_all() -> dict[Any, list[list[Any]]]:
    """Returns the editable plants, by graph."""
    watching.forget()
    woods = finding.forests()
    forests.unshare(woods)
    ownership.unshare()
    direction.drop_deleted_picks()
    by_graph = finding.by_graph()
    for tree, groups in by_graph.items():
        tend(tree, groups)
    for forest in woods:
        forests.tend(forest)
    handles.remove_orphans()
    hidden_objects.take_out_of_scenes([each for f in woods for each in forests.collections(f)])
    particles.follow()
    leaders = [plants[0] for groups in by_graph.values() for plants in groups]
    render_lock.follow(plants for groups in by_graph.values() for plants in groups)
    activity.keep_only([*all_trees(), *leaders, *(forest.data for forest in woods)])
    used = {*by_graph, *(tree for forest in woods for tree in selection.graphs_of(forest))}
    for tree in (each for each in all_trees() if each not in used):
        activity.of(tree).drop_caches()
    if not used:
        checkpoints.forget()
    return by_graph
