"""Shows a mesh that a plant fills as a wireframe and hides it from renders, reversibly."""

from collections.abc import Mapping

import bpy

from sapwood import Graph, Mesh
from sapwood.graph.evaluator import Report
from sapwood.stages import Trait

from .. import undo
from ..nodes.stage_nodes import nodes_of
from ..nodes.tree import SapwoodTree
from . import finding
from .plant import Plant, plant_objects

# A wireframe of more faces would hide the open crown of a real tree.
_MOST_WIRE_FACES = 30
# The sources of all plants, by session_uid, when that was last looked at.
_in_use: set[int] = set()


def is_filled(graph: Graph, node: str, mesh: Mesh, reports: Mapping[str, Report]) -> bool:
    """Whether the last cook scattered inside the Object node's mesh, and not on it."""
    return len(mesh.triangles) > 0 and any(
        name in reports
        and node in graph.upstream(graph.nodes[name].links.get("mesh", name))
        and not reports[name].warnings
        for name in graph.with_trait(Trait.FILLS_VOLUME)
    )


def set_filled(tree: SapwoodTree, is_crown: bool) -> None:
    """Acts only on a change, so that the artist's manual setting is kept."""
    if tree.has_crown == is_crown:
        return
    undo.require_full_read()
    tree.has_crown, node = is_crown, finding.source_node(tree)
    more = finding.sources_of(node)[1:] if node else []
    for source in (each for each in (tree.anchor, *more) if each and not each.library):
        graphs = (Plant(each).tree for each in plant_objects())
        is_filled = any(each.has_crown and each.anchor == source for each in graphs)
        was_crown, source.sapwood.is_crown = source.sapwood.is_crown, is_crown or is_filled
        is_dense = len(getattr(source.data, "polygons", ())) > _MOST_WIRE_FACES
        if is_crown and not was_crown and is_dense and nodes_of(tree, Trait.GROWS_TO_SIZE):
            source.display_type = "BOUNDS"


def release_unused() -> None:
    """A source gets its own look back once the last of its plants is deleted."""
    global _in_use
    before, graphs = _in_use, {Plant(each).tree for each in plant_objects()}
    _in_use = {each.session_uid for tree in graphs for each in finding.all_sources(tree)}
    for each in bpy.data.objects if before - _in_use else ():
        if each.session_uid in before - _in_use and each.sapwood.is_crown and not each.library:
            undo.require_full_read()
            each.sapwood.is_crown = False
