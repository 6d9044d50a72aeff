"""The tree type and its sockets."""

from typing import TYPE_CHECKING, Any, ClassVar, cast

import bpy
from bpy.props import (
    BoolProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, NodeSocket, NodeTree, Object, UILayout

from sapwood.stages import Kind, Stage, Trait

from . import changes

TREE_TYPE = "SapwoodTree"
ICON = "OUTLINER_OB_CURVES"
# The custom property by which a plant's tree depends on `parts_of` it.
PARTS = "sapwood_parts"
# The custom property that marks a forest's mesh.
FOREST = "sapwood_is_forest"

_SOCKET_COLORS = {
    Kind.MESH: (0.0, 0.84, 0.64, 1.0),
    Kind.POINTS: (0.35, 0.6, 1.0, 1.0),
    Kind.SKELETON: (0.9, 0.6, 0.25, 1.0),
    Kind.FIELD: (0.63, 0.63, 0.63, 1.0),
    Kind.ANY: (0.95, 0.95, 0.95, 1.0),
}
_IDENTITY = [float(row == column) for row in range(4) for column in range(4)]


def _matrix() -> Any:
    return FloatVectorProperty(size=16, default=_IDENTITY, options={"HIDDEN"})


def graph_of(owner: Any) -> "SapwoodTree | None":
    """A plant's; or that of the species that is highlighted in a forest's list."""
    if owner.type == "MESH" and FOREST in owner.data:
        own = owner.data.sapwood_forest
        return next((each.graph for each in own.mix[own.active_species :]), None)
    return owner.sapwood.graph


class SapwoodTree(bpy.types.NodeTree):
    """The graph that grows a plant"""

    bl_idname = TREE_TYPE
    bl_label = "Sapwood Graph"
    bl_icon = ICON

    format_version: IntProperty(default=1, options={"HIDDEN"})
    preset: StringProperty(description="The preset that the graph started from")
    is_group: BoolProperty(options={"HIDDEN"})
    size: FloatProperty(default=1, description="The size of source that the lengths suit")
    true_size: FloatProperty(description="The size at which they are real; 0 if there is none")

    # Where the plant sits in its source's frame; plant/anchoring.py explains these.
    anchor: PointerProperty(type=bpy.types.Object)
    anchor_frame: _matrix()
    anchor_stretch: _matrix()
    plant_frame: _matrix()
    # Where the plant stood in that frame when its obstacles and the like were last picked.
    placement: _matrix()
    has_placement: BoolProperty(options={"HIDDEN"})
    # Whether the source was last found to be a crown to fill, and not a surface to grow on.
    has_crown: BoolProperty(options={"HIDDEN"})

    regrows_each_frame: BoolProperty(
        name="Regrow Each Frame",
        description="Follow an animated source and animated obstacles. It needs the add-on",
        options=set(),
        update=lambda tree, context: changes.note(tree),
    )
    # How often playback has wrapped round, while a Scatter node asked for fresh fields.
    laps: IntProperty(options={"HIDDEN"})

    def update(self) -> None:
        changes.note(self)

    @classmethod
    def get_from_context(cls, context: Context) -> tuple[Any, Any, Any]:
        """The editor follows the active plant."""
        active = context.view_layer.objects.active
        graph = graph_of(active) if active else None
        return (graph, active, active) if graph else (context.space_data.node_tree, None, None)


class StageNode(bpy.types.Node):
    """What every node of a stage is. stage_nodes.py adds its drawing and its properties."""

    stage: ClassVar[type[Stage]]

    def has_trait(self, trait: Trait) -> bool:
        return self.stage.has_trait(trait, self)

    if TYPE_CHECKING:
        id_data: SapwoodTree


def socket_type(kind: Kind) -> str:
    return f"SapwoodSocket{kind.value.title()}"


def _socket_class(kind: Kind) -> type:
    def draw(
        self: NodeSocket, context: Context, layout: UILayout, node: bpy.types.Node, text: str
    ) -> None:
        if self.is_output or self.is_linked or not hasattr(node, "draw_input"):
            layout.label(text=text)
        else:
            node.draw_input(layout, self)

    members: dict[str, Any] = {
        "bl_label": kind.value.title(),
        "draw": draw,
        "draw_color": lambda self, context, node: _SOCKET_COLORS[kind],
        "draw_color_simple": classmethod(lambda cls: _SOCKET_COLORS[kind]),
    }
    if kind is Kind.FIELD:  # for a Group node's numbers; other nodes keep their own
        value = FloatProperty(update=lambda socket, context: changes.note(socket.id_data))
        members["__annotations__"] = {"value": value}
    return type(socket_type(kind), (bpy.types.NodeSocket,), members)


def new_tree(name: str) -> SapwoodTree:
    return cast(SapwoodTree, bpy.data.node_groups.new(name, TREE_TYPE))


def all_trees() -> list[SapwoodTree]:
    """None while Blender starts, when add-ons may not look at its data."""
    return [tree for tree in getattr(bpy.data, "node_groups", ()) if tree.bl_idname == TREE_TYPE]


def groups_in(tree: SapwoodTree) -> list[SapwoodTree]:
    """The trees of its Group nodes, at any depth, each once."""
    found = [tree]
    for each in found:
        inner = (getattr(node, "subgraph", None) for node in each.nodes)
        found += [group for group in dict.fromkeys(inner) if group and group not in found]
    return found[1:]


def parts_of(tree: SapwoodTree) -> list[NodeTree]:
    """The other trees that hold its values: its groups, and its ramps' and theirs."""
    groups = groups_in(tree)
    ramps = (getattr(node, "widgets", None) for owner in (tree, *groups) for node in owner.nodes)
    return [*groups, *filter(None, ramps)]


def depend_on_parts(tree: SapwoodTree, plant: Object) -> None:
    """Blender animates a group or a ramp, and reports edits to it, only if the plant depends on it.
    In Blender 5, a node's pointer does not count."""
    if (parts := parts_of(tree)) != list(tree.get(PARTS, {}).values()):
        tree[PARTS] = {str(index): each for index, each in enumerate(parts)}
        plant.instance_type = plant.instance_type  # makes Blender rebuild its dependencies


CLASSES = [SapwoodTree, *map(_socket_class, Kind)]
