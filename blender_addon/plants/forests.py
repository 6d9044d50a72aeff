"""A forest: a mesh of points, whose modifier instances a few plants that are in no scene.

Those are linked variations of one graph for each species, and cook as any plant does.
"""

import math
import time
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import bpy
import numpy as np

from sapwood import Evaluator, Graph, GraphError, Mesh, forest
from sapwood.graph.evaluator import Status
from sapwood.meshing import Draft
from sapwood.meshing.stand_ins import stand_ins
from sapwood.util import arrays
from sapwood.util.arrays import inverse

from .. import undo
from ..background import Task
from ..geonodes import forest as nodes
from ..geonodes import wind
from ..nodes import activity, grouping, translation
from ..nodes.stage_nodes import nodes_of
from ..nodes.tree import FOREST, TREE_TYPE
from ..scene import attributes, hidden_objects, meshes, sources
from . import (
    anchoring,
    cooking,
    finding,
    geometry,
    inputs,
    jobs,
    making,
    modelling,
    selection,
    variations,
)

_ORDER, _MADE_FROM = "sapwood_order", "sapwood_made_from"
_NAMES = ("Forest Tree", "Forest Near", "Forest Far")
# The triangles of the near and far stand-ins. With many variants, the near ones share a total.
_NEAR, _FAR, _ALL_NEAR = 16_000, 800, 800_000
# A tree with more instances, as without Sprays, counts for several. Since fewer are then whole,
# its near stand-in is finer, by up to the second number.
_INSTANCES_A_TREE, _MOST_FINER = 8000, 4
_SLICE = 0.002  # seconds
_AT_ONCE = 2  # trees that are measured, or made into stand-ins
# So small that it is not seen if Append puts it in a scene. With zero, wind has no direction.
_HIDDEN_SCALE = (1e-4,) * 3


def collections(owner: Any) -> list[Any]:
    """Of its trees, and of their near and far stand-ins."""
    settings = owner.data.sapwood_forest
    return [each for each in (settings.trees, settings.near, settings.far) if each]


def _members(collection: Any) -> list[Any]:
    own = (each for each in collection.objects if _ORDER in each) if collection else ()
    return sorted(own, key=lambda each: each[_ORDER])


def trees(owner: Any) -> list[Any]:
    return _members(owner.data.sapwood_forest.trees)


def picks(owner: Any) -> list[Any]:
    settings = owner.data.sapwood_forest
    return [settings.source, settings.path, settings.density_image]


def _add(collection: Any, member: Any, level: int, order: int) -> Any:
    """Geometry Nodes number a collection's objects in order of name."""
    member.name, member[_ORDER] = f"{_NAMES[level]} {order + 1}", order
    collection.objects.link(member)
    return member


def _new_collections(owner: Any) -> list[Any]:
    settings = owner.data.sapwood_forest
    made = [bpy.data.collections.new(f"{owner.name} {name}") for name in nodes.LEVELS]
    for each in made:
        each[hidden_objects.OURS] = True
    settings.trees, settings.near, settings.far = made
    return made


def create(context: Any, metre: float) -> Any:
    """It has no species yet."""
    owner = bpy.data.objects.new("Forest", bpy.data.meshes.new("Forest"))
    owner.data[FOREST] = True
    owner.data.sapwood_forest.spacing *= metre
    making.collection_for(context).objects.link(owner)
    nodes.MODIFIER.ensure(owner, "Forest")
    distance = nodes.MODIFIER.get_input(owner, "Detail Distance")
    nodes.MODIFIER.set_input(owner, "Detail Distance", distance * metre)
    return owner


def set_species(species: Any, graph: Graph, preset: str, name: str) -> None:
    """Gives an entry of the mix a new tree. It takes the forest's Scale and Season."""
    others = [each.graph for each in species.id_data.sapwood_forest.mix if each.graph]
    forest.suit(graph)
    species.graph = tree = bpy.data.node_groups.new(name, TREE_TYPE)
    translation.fill(tree, graph)
    tree.preset = preset
    for node in nodes_of(others[0]) if others else ():
        for key in node.stage.parameters.keys() & selection.FOREST_WIDE:
            selection.copy_value(node, key, [tree])
    activity.mark_dirty(species.id_data)


def _mesh(owner: Any, source: Any | None, is_path: bool) -> Mesh | None:
    """In the forest's space."""
    if source is None:
        return None
    if not (source.users_collection or source.library):
        raise ValueError(f"'{source.name}' was deleted: pick another to replant this forest")
    layer, key = inputs.painted_layer(owner.data.sapwood_forest, source)
    if is_path:
        shape = inputs.kept(owner.data, (key[0],), lambda: sources.read_paths(source))
    else:
        shape = inputs.kept(owner.data, key, lambda: sources.read(source, layer))
    anchoring.check(owner)
    matrix = inverse(np.array(owner.matrix_world)) @ np.array(source.matrix_world)
    return inputs.placed(source, shape, matrix)


def _species(owner: Any) -> list[Any]:
    """Those that a plan's variants number."""
    return [each for each in owner.data.sapwood_forest.mix if each.graph and each.share > 0]


def _planning(owner: Any) -> Task[forest.Plan]:
    own = owner.data.sapwood_forest
    names = ("place_by", "spacing", "count", "width", "variants", "is_unique", "seed")
    settings = forest.Settings(ages=tuple(own.ages), **{key: getattr(own, key) for key in names})
    site = _mesh(owner, own.source, False), _mesh(owner, own.path, True)
    used: list[tuple[str, Graph, Evaluator, float]] = []
    for each in _species(owner):
        state = activity.of(each.graph)
        state.evaluator = state.evaluator.copy()  # the last plan may still be using it
        used.append(
            (each.graph.name, translation.to_graph(each.graph), state.evaluator, each.share)
        )

    may_leave_main = all(jobs.may_leave_main(each[1]) for each in used)

    def measured(name: str, graph: Graph, evaluator: Evaluator, share: float) -> forest.Species:
        try:
            return forest.Species(forest.crown_of(graph, max(settings.ages), evaluator), share)
        except GraphError as error:
            raise ValueError(f"{name}, {error}") from None

    def steps() -> Generator[Status, None, forest.Plan]:
        mix: list[forest.Species] = []
        while some := used[len(mix) : len(mix) + _AT_ONCE]:
            yield Status("Forest", len(mix) / len(used))
            with ThreadPoolExecutor(_AT_ONCE) as pool:
                mix += (pool.map if may_leave_main else map)(measured, *zip(*some, strict=True))
        return forest.plan(mix, settings, *site)

    return Task(steps(), may_leave_main)


def _follow_variants(owner: Any, plan: forest.Plan, graphs: list[Any]) -> None:
    levels = collections(owner) if len(collections(owner)) == 3 else _new_collections(owner)
    old = {each[_ORDER]: each for each in trees(owner)}
    models = {each.sapwood.graph: each for each in old.values()}
    spare = []
    for order, (species, variation) in enumerate(plan.variants):
        tree, plant = graphs[species], old.pop(order, None)
        if plant is None or plant.sapwood.graph != tree:
            spare += [plant] if plant else []
            plant = _add(levels[0], making.new_plant("Tree", tree, models.get(tree)), 0, order)
            plant.scale, plant.data.sapwood.is_variation = _HIDDEN_SCALE, True
            plant.location.x = 7 * order  # which puts its wind out of step
            models[tree] = plant
        if variations.of(plant.data) != variation:
            variations.write(plant.data, variation)
            finding.state_of([plant]).is_dirty = True
    for plant in (*spare, *old.values()):
        making.remove(plant, keeps_graph=True)
    for level, collection in enumerate(levels[1:], 1):
        members = {each[_ORDER]: each for each in _members(collection)}
        for order in range(len(plan.variants)):
            if members.pop(order, None) is None:
                _add(collection, hidden_objects.new(_NAMES[level]), level, order)
        if members:  # even removing nothing would make Blender update the whole scene
            hidden_objects.remove(list(members.values()))


def _write_points(mesh: Any, plan: forest.Plan) -> None:
    columns = {"position": plan.positions, nodes.VARIANT: plan.picks}
    columns |= {nodes.TURN: plan.turns, nodes.SIZE: plan.scales}
    # While the plan is the same, trees that were moved or deleted in Edit Mode stay so.
    if mesh.get(_MADE_FROM) != (checksum := arrays.checksum(*columns.values())):
        undo.require_full_read()  # which brings those edits back
        mesh.clear_geometry()
        mesh.vertices.add(len(plan.picks))
        for name, values in columns.items():
            attributes.write(mesh, name, "POINT", values)
        mesh.update()
        mesh[_MADE_FROM] = checksum


def _place(owner: Any, task: Task[forest.Plan]) -> None:
    state = activity.of(owner.data)
    if state.is_dirty:  # the mix may have changed meanwhile
        return
    try:
        _check_mode(owner)
        plan = task.result()
    except ValueError as error:
        raise GraphError(str(error)) from None
    _follow_variants(owner, plan, [each.graph for each in _species(owner)])
    _write_points(owner.data, plan)
    tend(owner)
    state.changed_at = time.monotonic()


def _check_mode(owner: Any) -> None:
    if owner.mode != "OBJECT":
        raise ValueError("Out of date: leave Edit Mode, and press Update")


def update(owner: Any, seconds: float = math.inf) -> GraphError | None:
    """Places the trees, and leaves their cooks to be done. On an error, the old forest stays."""
    state = activity.of(owner.data)
    state.is_dirty, state.error, state.job, state.notice = False, None, None, ""
    try:
        _check_mode(owner)
        state.job = jobs.Job("", _planning(owner), _place)
    except ValueError as error:
        state.error = GraphError(str(error))
    jobs.advance(state, owner, seconds)
    return state.error


def advance(owner: Any, seconds: float) -> None:
    if (state := activity.of(owner.data)).is_dirty:
        update(owner, seconds)
    else:
        jobs.advance(state, owner, seconds)


def _make_stand_ins(
    plant: Any, holders: list[Any], budgets: tuple[int, int], seconds: float
) -> bool:
    """Returns False if it needs to be called again."""
    stamp = f"{plant.data.sapwood.stamp} {budgets}"
    if holders[0].get(_MADE_FROM) == stamp or not len(plant.data.curves):
        return True

    def prepare() -> Callable[[], list[Draft]]:
        return partial(
            stand_ins, geometry.read_stored(plant.data), budgets, modelling.looks(plant)[0]
        )

    if (task := finding.state_of([plant]).finishing.ask(stamp, prepare, seconds)) is None:
        return False
    undo.require_full_read()
    for holder, draft in zip(holders, task.result(), strict=True):
        meshes.write_light(holder.data, draft, modelling.looks(plant)[1])
        holder[_MADE_FROM] = stamp
    return True


def _weight(plants: list[Any]) -> int:
    holders = (each.data.sapwood.instances for each in plants)
    total = sum(len(each.data.vertices) for each in holders if each)
    return max(round(total / (_INSTANCES_A_TREE * max(len(plants), 1))), 1)


def complete(owner: Any, deadline: float = math.inf) -> None:
    """Makes the stand-ins of the trees that have changed, once all have been cooked."""
    plants, state = trees(owner), activity.of(owner.data)
    for plant in plants:
        own = finding.state_of([plant])
        if own.job or own.is_dirty:
            return
    weight = _weight(plants)
    with activity.own_writes():
        nodes.MODIFIER.set_input(owner, "Tree Weight", float(weight))
    budgets = min(_NEAR * min(weight, _MOST_FINER), _ALL_NEAR // max(len(plants), 1)), _FAR
    due = list(zip(plants, *map(_members, collections(owner)[1:]), strict=False))
    while due and time.monotonic() < deadline:
        with activity.own_writes():
            due[:_AT_ONCE] = [
                (plant, *holders)
                for plant, *holders in due[:_AT_ONCE]
                if not _make_stand_ins(plant, holders, budgets, _SLICE)
            ]
    if not due:
        state.changed_at = None


def cook(owner: Any) -> GraphError | None:
    """All at once, as a script needs it."""
    activity.of(owner.data).shapes.clear()
    if error := update(owner):
        return error
    plants = trees(owner)
    for plant in plants:  # each starts on a thread, if one is free
        cooking.cook(plant.sapwood.graph, [plant], 0)
    while running := [each for each in plants if finding.state_of([each]).job]:
        for plant in running:
            cooking.advance(plant.sapwood.graph, [plant], _SLICE)
    for plant in plants:
        if error := finding.state_of([plant]).error:
            return error
        cooking.complete(plant.sapwood.graph, [plant])
    complete(owner)
    return None


def _follow_wind(owner: Any) -> None:
    is_on = wind.is_on(owner)
    for plant in trees(owner):
        if wind.is_on(plant) != is_on:
            wind.turn(plant, is_on)
        for name in wind.INPUTS if is_on else ():
            value = wind.FOREST_MODIFIER.get_input(owner, name)
            if not np.array_equal(value, wind.MODIFIER.get_input(plant, name)):
                wind.MODIFIER.set_input(plant, name, value[:] if name == "Direction" else value)


def tend(owner: Any) -> None:
    for name, collection in zip(nodes.LEVELS, collections(owner), strict=False):
        nodes.MODIFIER.set_input(owner, name, collection)
    _follow_wind(owner)
    state = activity.of(owner.data)
    for followers in (activity.of(tree).followers for tree in selection.graphs_of(owner)):
        followers += [state] * (state not in followers)


def unshare(owners: list[Any]) -> None:
    """A duplicate gets graphs and trees of its own."""
    seen = set()
    for owner in owners:
        settings, old = owner.data.sapwood_forest, collections(owner)
        if old and old[0] in seen:
            with activity.own_writes():
                copies = {
                    tree: grouping.with_own_groups(tree) for tree in selection.graphs_of(owner)
                }
                for species in settings.mix:
                    species.graph = copies.get(species.graph)
                for level, collection in enumerate(_new_collections(owner)):
                    for order, member in enumerate(map(hidden_objects.copy, _members(old[level]))):
                        _add(collection, member, level, order)
                for plant in trees(owner):
                    plant.sapwood.graph = copies.get(plant.sapwood.graph, plant.sapwood.graph)
            # The original may have been waiting for a cook.
            for state in (activity.of(owner.data), *map(finding.state, trees(owner))):
                state.is_dirty = True
        seen.add(settings.trees)
