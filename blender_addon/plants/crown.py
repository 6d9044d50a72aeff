"""Shows a mesh that a plant fills as a wireframe and hides it from renders, reversibly."""

from typing import Any

from sapwood import Graph, Mesh
from sapwood.graph.evaluator import Evaluator
from sapwood.stages import Trait

from .. import undo
from . import finding


def apply(source: Any) -> None:
    """Sets the object's display type and render visibility from its `is_crown`."""
    settings = source.sapwood
    if settings.is_crown and not settings.former_display_type:
        settings.former_display_type = source.display_type
        settings.former_hide_render = source.hide_render
        source.display_type, source.hide_render = "WIRE", True
    elif not settings.is_crown and settings.former_display_type:
        source.display_type = settings.former_display_type
        source.hide_render = settings.former_hide_render
        settings.former_display_type = ""


def is_filled(graph: Graph, node: str, mesh: Mesh, evaluator: Evaluator) -> bool:
    """Whether the last cook scattered inside the Object node's mesh, and not on it."""
    return len(mesh.triangles) > 0 and any(
        name in evaluator.reports
        and node in graph.upstream(graph.nodes[name].links.get("mesh", name))
        and not evaluator.reports[name].warnings
        for name in graph.with_trait(Trait.FILLS_VOLUME)
    )


def follow(tree: Any, is_crown: bool) -> None:
    """Acts only on a change, so that the artist's manual setting is kept."""
    if tree.has_crown == is_crown:
        return
    undo.require_full_read()
    tree.has_crown, node = is_crown, finding.source_node(tree)
    more = finding.sources_of(node)[1:] if node else []
    for source in (each for each in (tree.anchor, *more) if each and not each.library):
        graphs = (plant.sapwood.graph for plant in finding.plants())
        is_filled = any(each.has_crown and each.anchor == source for each in graphs)
        source.sapwood.is_crown = is_crown or is_filled
