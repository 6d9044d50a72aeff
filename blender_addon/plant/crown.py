"""Shows a mesh that a plant fills as a wireframe and hides it from renders, reversibly."""

from collections.abc import Mapping

from sapwood import Graph, Mesh
from sapwood.graph.evaluator import Report
from sapwood.stages import Trait

from .. import undo
from ..nodes.tree import SapwoodTree
from . import finding
from .plant import Plant, plant_objects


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
        source.sapwood.is_crown = is_crown or is_filled
