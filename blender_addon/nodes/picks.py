"""What nodes take from the scene. None of it is a stage's parameter, or goes into a graph file."""

from typing import Any

import bpy
from bpy.props import EnumProperty, FloatVectorProperty, PointerProperty, StringProperty
from bpy.types import Context, UILayout

from . import changes
from .tree import StageNode


def _changed(node: StageNode, context: Context) -> None:
    changes.note(node.id_data)


def _source_changed(node: StageNode, context: Context) -> None:
    node.source_name = node.source.name if node.source else ""
    if not changes.is_own_write():
        node.rest_shape = None
    changes.note(node.id_data)


def _density_changed(node: StageNode, context: Context) -> None:
    """Starts from the layer that the artist is most likely to be painting."""
    source = node.source
    if source and source.type == "MESH" and not changes.is_own_write():
        is_group = node.density == "VERTEX_GROUP"
        layers = source.vertex_groups if is_group else source.data.attributes
        active = layers.active if is_group else source.data.color_attributes.active_color
        if node.density_name not in layers:
            node.density_name = active.name if active else ""
    changes.note(node.id_data)


def _objects_changed(node: StageNode, context: Context) -> None:
    if not changes.is_own_write():
        node.id_data.has_placement = False
    changes.note(node.id_data)


# Their owner has a `source`.
DENSITY = {
    "density": EnumProperty(
        name="Density",
        description="What says where growth is thickest. Zero gets none",
        items=[
            ("NONE", "Even", "The same everywhere"),
            ("VERTEX_GROUP", "Vertex Group", "Its weights, live while you paint them"),
            ("ATTRIBUTE", "Attribute", "A number or a colour on points, corners or faces"),
            ("IMAGE", "Image", "Its brightness, by way of the active UV map"),
        ],
        options=set(),
        update=_density_changed,
    ),
    "density_name": StringProperty(
        name="Name", description="Of the vertex group or the attribute", update=_changed
    ),
    "density_image": PointerProperty(type=bpy.types.Image, name="Image", update=_changed),
}
SOURCE = {
    "source": PointerProperty(
        type=bpy.types.Object,
        name="Source",
        description="The object to fill. Without one, a built-in crown is used",
        poll=lambda node, candidate: candidate.sapwood.graph != node.id_data,
        update=_source_changed,
    ),
    "more_sources": PointerProperty(
        type=bpy.types.Collection,
        name="And",
        description="More objects, which count as part of the source",
        update=_changed,
    ),
    # Outlives a deleted source, which tells that from a source that was cleared.
    "source_name": StringProperty(options={"HIDDEN"}),
    # With Bind, a hidden copy of the source in the pose that the plant grows on.
    "rest_shape": PointerProperty(type=bpy.types.Object, options={"HIDDEN"}),
    **DENSITY,
}
OBJECTS = {
    "object": PointerProperty(
        type=bpy.types.Object,
        name="Object",
        poll=lambda node, candidate: candidate.sapwood.graph is None,
        update=_objects_changed,
    ),
    "collection": PointerProperty(
        type=bpy.types.Collection,
        name="Collection",
        description="All of its objects but plants, their crowns and their root handles",
        update=_objects_changed,
    ),
    # The first object's matrix in the plant's space, which tells if the two were moved together.
    "last_place": FloatVectorProperty(size=16, options={"HIDDEN"}),
}


def read(node: StageNode, declared: dict[str, Any]) -> dict[str, Any]:
    """The result outlives the node, so arrays, which are views of it, are copied."""
    values = {name: getattr(node, name) for name in declared if name != "source_name"}
    return values | {name: tuple(values[name]) for name in values.keys() & {"last_place"}}


def write(node: StageNode, picked: dict[str, Any]) -> None:
    with changes.own_writes():
        for name, value in picked.items():
            setattr(node, name, value)


def draw_density(layout: UILayout, node: StageNode) -> None:
    layout.prop(node, "density")
    if node.density == "IMAGE":
        layout.template_ID(node, "density_image", open="image.open")
    elif node.density == "VERTEX_GROUP":
        layout.prop_search(node, "density_name", node.source, "vertex_groups")
    elif node.density == "ATTRIBUTE":
        layout.prop(node, "density_name")


def draw_objects(layout: UILayout, node: StageNode) -> None:
    for name in ("object", "collection"):
        layout.prop(node, name, text=name.title() if layout.use_property_split else "")
