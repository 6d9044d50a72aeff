"""Starts plants, and gives them other graphs, sources and seeds."""

import copy
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from sapwood import Graph, GraphError, Mesh
from sapwood.graph import fitting, wiring
from sapwood.stages import Trait
from sapwood.util.arrays import Doubles, as_vector, inverse

from .. import migrations
from ..geonodes import skin
from ..nodes import activity, picks, properties, translation
from ..nodes.stage_nodes import nodes_of
from ..nodes.tree import TREE_TYPE
from ..scene import curves, sources
from ..shading import materials
from . import anchoring, crown, direction, finding, geometry, handles, inputs, outputs

_GROUND = 0.0


def _stand_in(graph: Graph, source: Any, shape: sources.Shape) -> tuple[Doubles, Mesh]:
    """A frame that is upright and has its origin at a sensible root; and the source within it."""
    anchoring.check(source)
    world = np.array(source.matrix_world, np.float64)
    frame = np.eye(4)
    frame[:3, 3] = fitting.default_root(graph, inputs.placed(source, shape, world), _GROUND)
    return frame, inputs.placed(source, shape, inverse(frame) @ world)


def new_plant(name: str, tree: Any, materials_of: Any = None) -> Any:
    """In no collection. It gets materials of its own, or those of another plant."""
    plant = bpy.data.objects.new(name, bpy.data.hair_curves.new(name))
    plant.sapwood.graph = tree
    for material in materials_of.data.materials if materials_of else ():
        plant.data.materials.append(material)
    if not materials_of and (colour := finding.first_node(tree, Trait.BARK_COLOR)):
        plant.data.materials.append(
            materials.bark(as_vector(1.3 * np.minimum(colour.trunk_color, 0.7)))
        )
    skin.ensure(plant)
    return plant


def collection_for(context: Any) -> Any:
    is_local = context.collection.library is None and context.collection.override_library is None
    return context.collection if is_local else context.scene.collection


def _shared_out(graph: Graph, chosen: list[Any]) -> tuple[list[Any], list[Any]]:
    """The sources and the ground. A graph that stands on a ground takes the paths as sources."""
    if not graph.with_trait(Trait.TAKES_SEVERAL):
        return chosen[:1], []
    usable = (each for each in chosen[1:] if sources.has_geometry(each))
    chosen = chosen[:1] + [e for e in usable if not (finding.owner(e) or e).sapwood.graph]
    if any(stage.role == "GROUND" for stage in graph.with_trait(Trait.PICKS).values()):
        paths = [each for each in chosen if each.type == "CURVE" or sources.is_path(each)]
        return (paths, [each for each in chosen if each not in paths]) if paths else (chosen, [])
    return chosen, []


def create(context: Any, graph: Graph, name: str, chosen: list[Any]) -> Any:
    """Raises ValueError, before anything is made, if the first of the chosen will not do."""
    frame = np.array(Matrix.Translation(context.scene.cursor.location))
    hosts, ground = _shared_out(graph, chosen)
    if hosts:
        if not graph.with_trait(Trait.SOURCE):
            raise GraphError("The graph has no Object node to take the selected object")
        frame, mesh = _stand_in(graph, hosts[0], sources.read(hosts[0]))
        inward = inverse(frame)
        shapes = ((each, sources.read(each)) for each in hosts[1:])
        more = [
            inputs.placed(e, s, inward @ np.array(e.matrix_world))
            for e, s in shapes
            if len(s.vertices)
        ]
        fitting.scale_to(graph, Mesh.joined([mesh, *more]) if more else mesh)
        if more:
            wiring.root_each_piece(graph)
    tree = bpy.data.node_groups.new(name, TREE_TYPE)
    translation.fill(tree, graph)
    plant = new_plant(name, tree)
    plant.matrix_world = Matrix(frame)
    collection_for(context).objects.link(plant)
    if hosts:
        node = nodes_of(tree, Trait.SOURCE)[0]
        node.source = plant.sapwood.source_hint = hosts[0]
        node.more_sources = direction.collected(None, hosts[1:], f"{name} Sources")
        anchoring.anchor(tree, [plant], hosts[0], frame)
    if ground:
        direction.add_picks(direction.ensure(tree, "GROUND"), ground, name)
    if root := finding.first_node(tree, Trait.ROOT):
        handles.ensure(plant, root)
    return plant


def remove(plant: Any, keeps_graph: bool = False) -> None:
    tree = plant.sapwood.graph
    outputs.remove(plant)
    geometry.remove_parts(plant.data)
    bpy.data.batch_remove([plant.data, plant, *(() if keeps_graph else (*handles.of(tree), tree))])


def source_mesh(tree: Any) -> Mesh | None:
    node = finding.source_node(tree)
    return inputs.mesh(node) if node else None


def replace_graph(plant: Any, graph: Graph, keeps_root: bool = True) -> None:
    """The sources, root, art direction and output stay, and the graph is scaled to the source."""
    tree = plant.sapwood.graph
    root, mesh = finding.first_node(tree, Trait.ROOT), source_mesh(tree)
    position = as_vector(root.position if root else (0, 0, 0))
    if mesh is not None:
        fitting.fit(graph, mesh, position)
    elif keeps_root:
        fitting.move_roots(graph, position)
    if (node := finding.source_node(tree)) and len(finding.sources_of(node)) > 1:
        wiring.root_each_piece(graph)
    if end := finding.first_node(tree, Trait.OUTPUT):
        for name, stage in graph.with_trait(Trait.OUTPUT).items():
            if stage == type(stage)():  # a preset that says what to give has its way
                graph.set(name, **properties.read(end))
    if nodes_of(tree, Trait.BOUND):
        for name, stage in list(graph.with_trait(Trait.SOURCE).items())[:1]:
            if condition := stage.traits_if.get(Trait.BOUND):
                graph.set(name, **{condition[0]: condition[1][0]})
    picked = [picks.read(node, picks.SOURCE) for node in nodes_of(tree, Trait.SOURCE)]
    old_handles, directed = handles.of(tree), direction.carry_over(tree, graph)
    made = translation.fill(tree, graph)
    for node, values in zip(nodes_of(tree, Trait.SOURCE), picked, strict=False):
        picks.write(node, values)
    for name, values in directed.items():
        picks.write(made[name], values)
    for node, handle in zip(nodes_of(tree, Trait.ROOT), old_handles, strict=False):
        node.handle = handle
        handle.location = handle.sapwood.agreed_location = node.position
        handle.matrix_parent_inverse.identity()
        handle.empty_display_size = tree.size / 50
    migrations.renew_materials(plant, graph)


def _edit(tree: Any) -> tuple[Graph, Graph]:
    before = translation.to_graph(tree)
    return copy.deepcopy(before), before


def refit(tree: Any) -> None:
    """Scales the lengths again, to the size that the source or the built-in crown has now."""
    graph, before = _edit(tree)
    fitting.refit(graph, source_mesh(tree))
    translation.write_changes(tree, graph, before)


def reset_root(tree: Any) -> None:
    graph, before = _edit(tree)
    mesh = source_mesh(tree)
    ground = _GROUND - anchoring.plant_frame(tree)[2, 3] if mesh else None
    fitting.move_roots(graph, fitting.default_root(graph, mesh, ground) if mesh else (0, 0, 0))
    translation.write_changes(tree, graph, before)


def follow_source(tree: Any, plants: list[Any]) -> None:
    """If the artist has picked another source, moves the plant into it and fits it."""
    node = finding.source_node(tree)
    source = node.source if node else None
    if source != tree.anchor:
        if source is None:
            crown.follow(tree, False)
            anchoring.release(tree, plants)
        else:
            _move_into(tree, plants, node)
    for plant in plants:
        if plant.sapwood.source_hint != source:
            plant.sapwood.source_hint = source


def _move_into(tree: Any, plants: list[Any], node: Any) -> None:
    graph, before = _edit(tree)
    try:
        inputs.check(node)
        frame, mesh = _stand_in(graph, node.source, inputs.shape(node))
    except ValueError as error:
        raise GraphError(str(error), node.name) from None
    crown.follow(tree, False)
    anchoring.release(tree, plants)
    plants[0].matrix_world = Matrix(frame)
    # A source that hangs on the plant cannot also be its parent.
    free = [plant for plant in plants if node.source not in plant.children_recursive]
    anchoring.anchor(tree, free, node.source, frame)
    activity.of(tree).seen = None
    fitting.fit(graph, mesh, (0, 0, 0))
    translation.write_changes(tree, graph, before)


def reseed(tree: Any, steps: int = 1) -> None:
    graph, before = _edit(tree)
    graph.reseed(steps)
    translation.write_changes(tree, graph, before)


def width(plant: Any) -> float:
    """Along X, as the plant is placed."""
    xs = curves.positions(plant.data)[:, 0]
    return float(np.ptp(xs)) * abs(plant.scale.x) if len(xs) else 0.0
