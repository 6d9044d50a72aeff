"""Starts plants, and gives them other graphs, sources and seeds."""

import copy

import bpy
import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix

from sapwood import Graph, GraphError, Mesh
from sapwood.graph import fitting, hand_edits, wiring
from sapwood.stages import Trait
from sapwood.util.arrays import Doubles, as_vector, inverse
from sapwood.worker import client

from .. import migrations
from ..geonodes import skin
from ..nodes import picks, properties, translation
from ..nodes.stage_nodes import first_node, nodes_of
from ..nodes.tree import SapwoodTree, StageNode, new_tree
from ..output import children, curves, geometry
from ..plant import anchoring, crown, finding, handles
from ..plant.plant import Plant
from ..sources import inputs, shapes
from . import direction, looks, preset_library, preset_looks

_GROUND = 0.0


def _rooted(graph: Graph, source: Object, shape: shapes.Shape) -> tuple[Doubles, Mesh]:
    """A frame that is upright and has its origin at a sensible root; and the source within it."""
    anchoring.check(source)
    world = np.array(source.matrix_world, np.float64)
    frame = np.eye(4)
    frame[:3, 3] = fitting.default_root(graph, inputs.placed(source, shape, world), _GROUND)
    return frame, inputs.placed(source, shape, inverse(frame) @ world)


def new_plant(name: str, tree: SapwoodTree, materials_of: Plant | None = None) -> Plant:
    """In no collection. It gets the materials of its preset, or those of another plant."""
    plant = Plant(own := bpy.data.objects.new(name, bpy.data.hair_curves.new(name)), [own])
    own.sapwood.graph = tree
    for material in materials_of.data.materials if materials_of else ():
        plant.data.materials.append(material)
    for material in () if materials_of else looks.materials_for(tree):
        plant.data.materials.append(material)
    skin.ensure(own)
    if materials_of:
        preset_looks.copy_picks(materials_of.object, own)
    else:
        preset_looks.apply(tree.preset, plant)
    return plant


def collection_for(context: Context) -> bpy.types.Collection:
    is_local = context.collection.library is None and context.collection.override_library is None
    return context.collection if is_local else context.scene.collection


def _sources_and_ground(graph: Graph, chosen: list[Object]) -> tuple[list[Object], list[Object]]:
    """The sources and the ground. A graph that stands on a ground takes the paths as sources."""
    if not graph.with_trait(Trait.TAKES_SEVERAL):
        return chosen[:1], []
    usable = (each for each in chosen[1:] if shapes.has_geometry(each))
    chosen = chosen[:1] + [e for e in usable if not finding.graph_behind(e)]
    if any(stage.role == "GROUND" for stage in graph.with_trait(Trait.PICKS).values()):
        paths = [each for each in chosen if each.type == "CURVE" or shapes.is_path(each)]
        return (paths, [each for each in chosen if each not in paths]) if paths else (chosen, [])
    return chosen, []


def create(
    context: Context, graph: Graph, name: str, chosen: list[Object], preset: str = ""
) -> Plant:
    """Raises ValueError, before anything is made, if the first of the chosen will not do."""
    client.start()  # it gets ready while the materials are built
    frame = np.array(Matrix.Translation(context.scene.cursor.location))
    hosts, ground = _sources_and_ground(graph, chosen)
    if hosts:
        if not graph.with_trait(Trait.SOURCE):
            raise GraphError("The graph has no Object node to take the selected object")
        frame, mesh = _rooted(graph, hosts[0], shapes.read(hosts[0]))
        inward = inverse(frame)
        read = ((each, shapes.read(each)) for each in hosts[1:])
        more = [
            inputs.placed(e, s, inward @ np.array(e.matrix_world))
            for e, s in read
            if len(s.vertices)
        ]
        fitting.scale_to(graph, Mesh.joined([mesh, *more]) if more else mesh)
        if more:
            wiring.root_each_piece(graph)
    tree = new_tree(name)
    tree.preset = preset
    translation.fill(tree, graph)
    plant = new_plant(name, tree).object
    plant.matrix_world = Matrix(frame)
    collection_for(context).objects.link(plant)
    if hosts:
        node = nodes_of(tree, Trait.SOURCE)[0]
        node.source = plant.sapwood.source_hint = hosts[0]
        node.more_sources = direction.collected(None, hosts[1:], f"{name} Sources")
        anchoring.anchor(tree, [plant], hosts[0], frame)
    if ground:
        direction.add_picks(direction.ensure(tree, "GROUND"), ground, name)
    if root := first_node(tree, Trait.ROOT):
        handles.ensure(plant, root)
    return Plant(plant)


def remove(plant: Plant, keeps_graph: bool = False) -> None:
    tree = plant.tree
    children.remove(plant.object)
    geometry.remove_parts(plant.data)
    bpy.data.batch_remove(
        [plant.data, plant.object, *(() if keeps_graph else (*handles.of(tree), tree))]
    )


def source_mesh(tree: SapwoodTree) -> Mesh | None:
    node = finding.source_node(tree)
    return inputs.mesh(node) if node else None


def replace_graph(plant: Plant, graph: Graph, keeps_root: bool = True) -> None:
    """The sources, root, art direction, hand edits and output stay. It is scaled to the source."""
    tree = plant.tree
    root, mesh = first_node(tree, Trait.ROOT), source_mesh(tree)
    position = as_vector(root.position if root else (0, 0, 0))
    if mesh is not None:
        fitting.fit(graph, mesh, position)
    elif keeps_root:
        fitting.move_roots(graph, position)
    if (node := finding.source_node(tree)) and len(finding.sources_of(node)) > 1:
        wiring.root_each_piece(graph)
    if end := first_node(tree, Trait.OUTPUT):
        for name, stage in graph.with_trait(Trait.OUTPUT).items():
            if stage == type(stage)():  # a preset that says what to give has its way
                graph.set(name, **properties.read(end))
    if nodes_of(tree, Trait.BOUND):
        for name, stage in list(graph.with_trait(Trait.SOURCE).items())[:1]:
            if condition := stage.traits_if.get(Trait.BOUND):
                graph.set(name, **{condition[0]: condition[1][0]})
    picked = [picks.read(node, picks.SOURCE) for node in nodes_of(tree, Trait.SOURCE)]
    old_handles, directed = handles.of(tree), direction.carry_over(tree, graph)
    hand_edits.carry_over(translation.to_graph(tree), graph)
    made = translation.fill(tree, graph)
    for node, values in zip(nodes_of(tree, Trait.SOURCE), picked, strict=False):
        picks.write(node, values)
    for name, values in directed.items():
        picks.write(made[name], values)
    for node, handle in zip(nodes_of(tree, Trait.ROOT), old_handles, strict=False):
        node.handle = handle
        handle.location = handle.sapwood.agreed_location = node.position
        handle.matrix_parent_inverse.identity()
        handle.empty_display_size = handles.display_size(tree)
    migrations.renew_materials(plant, graph)


def switch_preset(plant: Plant, preset: str) -> None:
    replace_graph(plant, preset_library.load(preset))
    plant.tree.preset = preset
    looks.recolor(plant)
    preset_looks.apply(preset, plant)


def _edit(tree: SapwoodTree) -> tuple[Graph, Graph]:
    before = translation.to_graph(tree)
    return copy.deepcopy(before), before


def refit(tree: SapwoodTree) -> None:
    """Scales the lengths again, to the size that the source or the built-in crown has now."""
    graph, before = _edit(tree)
    fitting.refit(graph, source_mesh(tree))
    translation.write_changes(tree, graph, before)


def reset_root(tree: SapwoodTree) -> None:
    graph, before = _edit(tree)
    mesh = source_mesh(tree)
    ground = _GROUND - anchoring.plant_frame(tree)[2, 3] if mesh else None
    fitting.move_roots(graph, fitting.default_root(graph, mesh, ground) if mesh else (0, 0, 0))
    translation.write_changes(tree, graph, before)


def adopt_source(tree: SapwoodTree, plants: list[Object]) -> None:
    """If the artist has picked another source, moves the plant into it and fits it."""
    node = finding.source_node(tree)
    source = node.source if node else None
    if source != tree.anchor:
        if node is None or source is None:
            crown.set_filled(tree, False)
            anchoring.release(tree, plants)
        else:
            _move_into(tree, plants, node)
    for plant in plants:
        if plant.sapwood.source_hint != source:
            plant.sapwood.source_hint = source


def _move_into(tree: SapwoodTree, plants: list[Object], node: StageNode) -> None:
    graph, before = _edit(tree)
    try:
        inputs.check(node)
        frame, mesh = _rooted(graph, node.source, inputs.shape(node))
    except ValueError as error:
        raise GraphError(str(error), node.name) from None
    crown.set_filled(tree, False)
    anchoring.release(tree, plants)
    plants[0].matrix_world = Matrix(frame)
    # A source that hangs on the plant cannot also be its parent.
    free = [plant for plant in plants if node.source not in plant.children_recursive]
    anchoring.anchor(tree, free, node.source, frame)
    fitting.fit(graph, mesh, (0, 0, 0))
    translation.write_changes(tree, graph, before)


def reseed(tree: SapwoodTree, steps: int = 1) -> None:
    graph, before = _edit(tree)
    graph.reseed(steps)
    translation.write_changes(tree, graph, before)


def width(plant: Plant) -> float:
    """Along X, as the plant is placed."""
    xs = curves.positions(plant.data)[:, 0]
    return float(np.ptp(xs)) * abs(plant.object.scale.x) if len(xs) else 0.0
