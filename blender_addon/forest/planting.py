"""Starts a forest, plans it, and gives it its trees and their places."""

import itertools
from contextlib import suppress
from functools import partial

import bpy
import numpy as np
from bpy.types import Context, Object

import sapwood
from sapwood import Mesh
from sapwood.forest import floor
from sapwood.forest.planning import Plan
from sapwood.forest.schedule import Schedule
from sapwood.stages import Trait
from sapwood.util.arrays import inverse
from sapwood.worker.cache import Cache
from sapwood.worker.client import Task, can_leave_process

from .. import units
from ..cook.cook import Job
from ..cook.states import Event, State
from ..editing import looks, making
from ..geonodes import forest as forest_nodes
from ..geonodes import skin
from ..nodes import changes, grouping, translation
from ..nodes.stage_nodes import nodes_of
from ..nodes.tree import FOREST, SapwoodTree
from ..output import hidden_objects
from ..plant import anchoring
from ..plant.forest import HOLDERS, ORDER, SCHEDULE, STORED_SITE, Forest, members
from ..plant.plant import is_plant
from ..sources import inputs, shapes
from . import floors, points, seasons, winds

_NAMES = ("Forest Tree", "Forest Near", "Forest Far")
# So small that it is not seen if Append puts it in a scene. With zero, wind has no direction.
_HIDDEN_SCALE = (1e-4,) * 3
_plan_numbers = itertools.count()


def _add(collection: bpy.types.Collection, member: Object, level: int, order: int) -> None:
    """Geometry Nodes number a collection's objects in order of name."""
    member.name, member[ORDER] = f"{_NAMES[level]} {order + 1}", order
    collection.objects.link(member)


def _new_collections(forest: Forest) -> list[bpy.types.Collection]:
    made = [bpy.data.collections.new(f"{forest.name} {name}") for name in forest_nodes.LEVELS]
    for each in made:
        each[hidden_objects.OURS] = True
    forest.settings.trees, forest.settings.near, forest.settings.far = made
    return made


def create(context: Context, metre: float, name: str = "Forest") -> Forest:
    """It has no species yet."""
    forest = Forest(own := bpy.data.objects.new(name, bpy.data.meshes.new(name)))
    forest.data[FOREST] = True
    forest.settings.spacing *= metre
    forest.settings.clearance *= metre
    making.collection_for(context).objects.link(own)
    forest_nodes.MODIFIER.ensure(own, "Forest")
    distance = forest_nodes.MODIFIER.get_input(own, "Detail Distance")
    forest_nodes.MODIFIER.set_input(own, "Detail Distance", distance * metre)
    return forest


def _mesh(forest: Forest, source: Object, is_path: bool) -> Mesh:
    """In the forest's space."""
    if not (source.users_collection or source.library):
        raise ValueError(f"'{source.name}' was deleted: pick another to replant this forest")
    layer, key = inputs.painted_layer(forest.settings, source)
    if is_path:
        shape = inputs.kept(forest.data, (key[0],), lambda: shapes.read_paths(source))
    else:
        shape = inputs.kept(forest.data, key, lambda: shapes.read(source, layer))
    anchoring.check(forest.object)
    matrix = inverse(np.array(forest.object.matrix_world)) @ np.array(source.matrix_world)
    return inputs.placed(source, shape, matrix)


def _obstacles(forest: Forest) -> list[Mesh]:
    inward, found = inverse(np.array(forest.object.matrix_world)), []
    for each in (e for e in forest.obstacles if shapes.has_geometry(e) and not is_plant(e)):
        shape = inputs.kept(forest.data, (each.session_uid, "obstacle"), partial(shapes.read, each))
        if len(shape.triangles) or len(shape.edges):
            found.append(inputs.placed(each, shape, inward @ np.array(each.matrix_world)))
    return found


def _species(forest: Forest) -> list[tuple[SapwoodTree, float]]:
    """Those that a plan's variants number, with their shares."""
    mix = (each for each in forest.settings.mix if each.graph)
    return [(each.graph, each.share) for each in mix if each.share > 0 or forest.is_from_plan]


def _site(forest: Forest) -> tuple[sapwood.forest.Settings, dict[str, Mesh]]:
    own = forest.settings
    picked = {"terrain": own.source, "path": own.path}
    meshes = {name: _mesh(forest, each, name == "path") for name, each in picked.items() if each}
    if obstacles := _obstacles(forest):
        meshes["obstacles"] = Mesh.joined(obstacles)
    inward = forest.object.matrix_world.inverted_safe()
    x, y, _ = inward @ own.source.matrix_world.translation if own.source else (0, 0, 0)
    names = ("place_by", "spacing", "count", "width", "variants", "is_unique", "seed")
    values = {name: getattr(own, name) for name in (*names, "is_woodland", "clearance")}
    has_plants = sum(bool(each.graph) for each in own.floor_mix) == len(floor.PRESETS)
    values |= {"has_floor": own.has_floor and has_plants, "metre": units.metre()}
    return sapwood.forest.Settings(ages=tuple(own.ages), origin=(x, y), **values), meshes


def _site_stamp(forest: Forest) -> str:
    settings, meshes = _site(forest)
    in_use = {each.tree for each in forest.trees}
    mix = [
        (tree in in_use, share, [each.scale for each in nodes_of(tree, Trait.SOURCE)])
        for tree, share in _species(forest)
    ]
    return f"{settings} {[each.digest for each in meshes.values()]} {mix}"


def note_site_of_stored(forest: Forest) -> None:
    if forest.data.get(STORED_SITE) == "":
        forest.data[STORED_SITE] = "unreadable"
        with suppress(ValueError):
            forest.data[STORED_SITE] = _site_stamp(forest)


def start_plan(forest: Forest) -> Task[Plan]:
    settings, meshes = _site(forest)
    mix = [(tree.name, translation.to_graph(tree), share) for tree, share in _species(forest)]
    is_local = not can_leave_process(graph for _, graph, _ in mix)
    threads = 1 if is_local else 2
    run = partial(forest.cook.cache.run, is_local=is_local)
    if not forest.is_from_plan:
        return run(Cache.plan_forest, meshes, mix, settings, threads)
    rows = Schedule.of_table(np.array(forest.data[SCHEDULE])), forest.settings.years_on
    return run(Cache.plan_schedule, meshes, [each[:2] for each in mix], settings, threads, *rows)


def plan(forest: Forest) -> Job | State:
    if forest.object.mode != "OBJECT":
        return State.EDITING
    if forest.is_from_plan:
        points.take_moves_into_schedule(forest.data, units.metre())
    if STORED_SITE in forest.data and forest.data[STORED_SITE] == _site_stamp(forest):
        return State.CURRENT

    def start() -> Task[Plan]:
        task = start_plan(forest)
        # Its trees' nodes are built while the worker plans.
        skin.MODIFIER.group()
        in_use = {each.tree for each in forest.trees}
        for tree in (each for each, _ in _species(forest) if each not in in_use):
            looks.materials_for(tree)
        return task

    return Job(f"plan {next(_plan_numbers)}", start, _place)


def _update_trees(forest: Forest, plan: Plan) -> None:
    levels = forest.collections if len(forest.collections) == 3 else _new_collections(forest)
    old = {each.object[ORDER]: each for each in forest.trees}
    models = {each.tree: each for each in old.values()}
    graphs, spare = [tree for tree, _ in _species(forest)], []
    graphs += [each.graph for each in forest.settings.floor_mix]
    for order, (species, variation) in enumerate(plan.variants):
        tree, plant = graphs[species], old.pop(order, None)
        if plant is None or plant.tree != tree:
            spare += [plant] if plant else []
            plant = models[tree] = making.new_plant("Tree", tree, models.get(tree))
            _add(levels[0], plant.object, 0, order)
            plant.object.scale, plant.settings.is_variation = _HIDDEN_SCALE, True
            plant.object.location.x = 7 * order  # which puts its wind out of step
        if plant.variation != variation or not plant.settings.stamp:
            plant.variation = variation
            plant.cook.send(Event.CHANGE)
    for plant in (*spare, *old.values()):
        making.remove(plant, keeps_graph=True)
    for level, collection in enumerate(levels[1:], 1):
        holders = {each[ORDER]: each for each in members(collection)}
        for order in range(len(plan.variants)):
            if holders.pop(order, None) is None:
                _add(collection, hidden_objects.new(_NAMES[level]), level, order)
        if holders:  # even removing nothing would make Blender update the whole scene
            hidden_objects.remove(list(holders.values()))


def _place(forest: Forest, task: Task[Plan]) -> State | None:
    if forest.object.mode != "OBJECT":
        return State.EDITING
    if forest.cook.state is not State.OVERTAKEN:  # or the mix may have changed meanwhile
        _update_trees(forest, task.result())
        points.write(forest.data, task.result())
        floors.write(forest, task.result().floor)
        forest.data.pop(STORED_SITE, None)
        link_parts(forest)
    return None


def _is_in_a_panorama(forest: Forest) -> bool:
    scenes = forest.object.users_scene
    cameras = (each.camera for scene in scenes for each in (scene, *scene.timeline_markers))
    return any(each and each.type == "CAMERA" and each.data.type == "PANO" for each in cameras)


def link_parts(forest: Forest) -> None:
    """Points its modifier at its collections, and gives its trees its wind."""
    for name, collection in zip(forest_nodes.LEVELS, forest.collections, strict=False):
        forest_nodes.MODIFIER.set_input(forest.object, name, collection)
    forest_nodes.MODIFIER.set_input(forest.object, "Terrain", forest.settings.source)
    forest_nodes.MODIFIER.set_input(forest.object, "Looks Ahead", not _is_in_a_panorama(forest))
    floors.link(forest)
    winds.link(forest)
    seasons.link(forest)


def unshare(forests: list[Forest]) -> None:
    """A duplicate gets graphs and trees of its own."""
    seen = set()
    for forest in forests:
        if (old := forest.collections) and old[0] in seen:
            with changes.own_writes():
                copies = {tree: grouping.with_own_groups(tree) for tree in forest.graphs}
                for species in (*forest.settings.mix, *forest.settings.floor_mix):
                    species.graph = copies.get(species.graph)
                for name in (each for each in HOLDERS if getattr(forest.settings, each)):
                    holder = getattr(forest.settings, name)
                    setattr(forest.settings, name, hidden_objects.copy(holder))
                for level, collection in enumerate(_new_collections(forest)):
                    for order, member in enumerate(map(hidden_objects.copy, members(old[level]))):
                        _add(collection, member, level, order)
                for plant in forest.trees:
                    plant.object.sapwood.graph = copies.get(plant.tree, plant.tree)
        seen.add(forest.settings.trees)
