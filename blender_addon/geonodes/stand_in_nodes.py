"""Geometry Nodes that refine a forest's near stand-ins for a render, and fade trees into them."""

from collections.abc import Mapping

from sapwood.meshing.mesh_layers import LEAVES_IN_ONE

from ..node_maths import Socket, fract, minimum, sign
from .builder import GeometryBuilder
from .modifiers import Inputs, Modifier

# The width of the pieces' cloud, over the root of the area of one of the leaf's faces.
_CLOUD = 1.5
_GOLDEN_RATIO = 1.618034
INPUTS: Inputs = {"Pieces": ("Int", "The most that a leaf is cut into", {"min_value": 1})}


def _one_of(b: GeometryBuilder, instances: Socket, number: Socket) -> Socket:
    return b.only(instances, b.equals(b.add("GeometryNodeInputIndex"), number), "INSTANCE")


def _with_finer_leaves(b: GeometryBuilder, inputs: Mapping[str, Socket]) -> Socket:
    """Each large leaf becomes a cloud of small ones, of the same area. No file has to hold them."""
    wanted = b.attribute(LEAVES_IN_ONE, "INT")
    leaves, rest = b.separate(inputs["Geometry"], wanted > 1, "FACE")
    count = minimum(b.sample(leaves, wanted, 0, "INT"), inputs["Pieces"])
    reach = b.statistic(leaves, b.add("GeometryNodeInputMeshFaceArea"), "Mean", "FACE") ** 0.5
    small = b.add("GeometryNodeScaleElements", {0: leaves, "Scale": count**-0.5})
    copying = {"Points": b.add("GeometryNodePoints", {"Count": count}), "Instance": small}
    copies = b.add("GeometryNodeInstanceOnPoints", copying)
    copies = b.add("GeometryNodeRealizeInstances", {0: copies})
    drawing = {"W": b.add("GeometryNodeInputMeshIsland")}
    draws = b.node("ShaderNodeTexWhiteNoise", drawing, noise_dimensions="1D")["Color"]
    offset = (draws - (0.5, 0.5, 0.5)) * (reach * _CLOUD)
    return b.join(rest, b.add("GeometryNodeSetPosition", {0: copies, "Offset": offset}))


def _faded(b: GeometryBuilder, tree: Socket, stand_in: Socket, progress: Socket) -> Socket:
    """The stand-in's wood, that share of its leaves, and the other share of the tree's sprays. So
    the leaf area stays, and no material need be transparent."""
    tree = b.add("GeometryNodeRealizeInstances", {0: tree, "Realize All": False, "Depth": 1})
    sprays = b.node("GeometryNodeSeparateComponents", {0: tree})["Instances"]
    sprays = b.add("GeometryNodeSetID", {0: sprays})  # or motion blur would mix them up
    sprays = b.only(sprays, b.attribute("leaf_lot") > progress, "INSTANCE")
    lot = fract(b.add("GeometryNodeInputMeshIsland") * _GOLDEN_RATIO)
    is_shown = lot * sign(b.attribute(LEAVES_IN_ONE)) < progress + 1e-6
    mesh = b.add("GeometryNodeRealizeInstances", {0: stand_in})
    return b.join(b.only(mesh, is_shown, "FACE"), sprays)


def fading_trees(
    b: GeometryBuilder, points: Socket, variants: Socket, progress: Socket, levels: list[Socket]
) -> Socket:
    """An instance for each of these points. `levels` has the trees, and then their stand-ins."""

    def faded(number: Socket) -> Socket:
        variant = b.sample(points, variants, number, "INT")
        tree, stand_in = (_one_of(b, each, variant) for each in levels[:2])
        return _faded(b, tree, stand_in, b.sample(points, progress, number, "FLOAT"))

    return b.for_each(0, b.size(points, "MESH"), faded)


# On each stand-in and not in the forest, since Blender's exporters know only instances of objects.
MODIFIER = Modifier("Sapwood Stand-in", "sapwood_stand_in", 1, INPUTS, _with_finer_leaves)
