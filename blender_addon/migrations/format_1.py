"""Format 1 kept leaves, leaf forms and dots as short curves among the wood's."""

import bpy
import numpy as np
from bpy.types import Object

from sapwood.meshing.curves import Batch, Curves, Part
from sapwood.meshing.instances import MAX_INSTANCED_DOTS, NO_PROTOTYPE, Stored
from sapwood.meshing.layout import Layout
from sapwood.meshing.mesh_attributes import anchors_of
from sapwood.meshing.tables import Table
from sapwood.skeleton.foliage import LeafForm

from ..node_builder import Builder
from ..node_maths import atan2, length
from ..output import attributes, curves, geometry
from ..plant.plant import Plant
from ..shading import materials, plain_materials
from ..shading.bark import attribute

_LEAF_FORM = 3  # a `part`
_SHAPES = ("BROAD", "LOBED", "NARROW", "NEEDLES", "IVY")
_BY_LEAF = ("leaf_rotation", "leaf_size", "leaf_lot", "faces_camera")
_GONE = (*_BY_LEAF, "leaf_form", "form_shape", "form_leaves", "form_corner", "form_uv")
_READS_GRAIN = "sapwood_reads_grain"


def holds(own: Object) -> bool:
    return "form_corner" in own.data.attributes


def _adapt_bark(material: bpy.types.Material) -> None:
    """It drew its pattern from UVs in scene units, and UVs now count tiles. So the old ones are
    worked out from `grain`, wherever there is that. The artist's edits stay."""
    material[_READS_GRAIN], b = True, Builder(material.node_tree)
    links = (each for each in b.tree.links if each.from_socket.name == "Vector")
    users = [e.to_socket for e in links if getattr(e.from_node, "attribute_name", "") == "UVMap"]
    if users:
        x, y, along = (grain := attribute(b, "grain")).xyz
        unrolled = b.combine(atan2(y, x) * attribute(b, "thickness").xyz.x, along, 0)
        old = b.mix("VECTOR", length(grain) > 0, attribute(b, "UVMap"), unrolled)
        for socket in users:
            b.feed(socket, old)


def _instances(whole: Curves, wood: Curves, form_count: int) -> Table:
    leaves, dots = (whole.only(whole.curves["part"] == each) for each in (Part.LEAF, Part.DOT))
    firsts = np.cumsum(leaves.sizes) - leaves.sizes
    values = {name: leaves.points[name][firsts] for name in ("position", "growth_time", "tint")}
    values |= {name: leaves.curves[name] for name in _BY_LEAF}
    anchors = values["anchor"] = anchors_of(leaves.points["node"][firsts], wood)
    values["anchor_back"] = wood.shares_back(anchors, values["position"])
    values["prototype"] = leaves.curves["leaf_form"]
    dot = form_count if dots.sizes.sum() <= MAX_INSTANCED_DOTS else NO_PROTOTYPE
    by_dot = {name: dots.points[name] for name in ("position", "radius", "growth_time", "tint")}
    return Table.of([
        Batch(np.ones(len(firsts), np.int32), values),
        Batch(dots.sizes, by_dot | {"prototype": dot, "anchor": -1}),
    ])  # fmt: skip


def _stored(data: bpy.types.Curves) -> Stored:
    """With any attributes that the artist has added."""
    known = curves.read(data)
    points = known.points | attributes.read_all(data, "POINT")
    whole = Curves(known.sizes, points, known.curves | attributes.read_all(data, "CURVE"))
    shapes = whole.only(whole.curves["part"] == _LEAF_FORM).curves
    pairs = zip(shapes["form_shape"].tolist(), shapes["form_leaves"].tolist(), strict=True)
    forms = tuple(LeafForm(_SHAPES[shape], count) for shape, count in pairs)
    wood = whole.only(whole.curves["part"] == Part.LIMB)
    for name in _GONE:
        wood.points.pop(name, wood.curves.pop(name, None))
    wood.points["point_id"] = np.arange(wood.sizes.sum(), dtype=np.int32)
    wood.points["written_position"] = wood.points["position"]
    return Stored(wood, forms, _instances(whole, wood, len(forms)))


def convert(plant: Plant) -> None:
    layout, settings = Layout.of(_stored(plant.data)), plant.settings
    is_edited = settings.checksum and settings.checksum != curves.checksum(plant.data)
    for name in _GONE:
        attributes.remove(plant.data, name)
    geometry.write(plant, layout)
    if is_edited:
        plant.settings.frozen = True
    elif plant.settings.checksum:
        plant.settings.checksum = layout.shape_checksum
    for each in bpy.data.materials:
        origin = bpy.data.materials.get(each.get(plain_materials.ORIGIN, ""), each)
        is_first = materials.version_of(origin, "Sapwood Bark") == 1
        if is_first and not (each.library or _READS_GRAIN in each):
            _adapt_bark(each)
