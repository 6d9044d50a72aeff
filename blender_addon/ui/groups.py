"""Making groups and taking them apart, going in and out, and the artist's library of them."""

from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, UILayout

from sapwood import graph_json, groups
from sapwood.stages import Trait
from sapwood.stages.registry import STAGES

from ..editing import library
from ..nodes import grouping, translation
from ..nodes.stage_nodes import node_type
from ..nodes.tree import TREE_TYPE, all_trees
from ..plant import finding
from .base import Operator

_keys: list[tuple[Any, Any]] = []


def _edited_tree(context: Context) -> Any:
    """That of the editor; or, for a script, the active plant's."""
    if getattr(context.space_data, "type", "") == "NODE_EDITOR":
        tree = context.space_data.edit_tree
    else:
        tree = (plant := finding.active_plant(context)) and plant.tree
    return tree if tree and tree.bl_idname == TREE_TYPE and not tree.library else None


class _InATree(Operator):
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _edited_tree(context) is not None


class SAPWOOD_OT_make_group(_InATree):
    """Put the selected nodes into a group"""

    bl_idname = "sapwood.make_group"
    bl_label = "Make Group"

    def run(self, context: Context) -> None:
        tree = _edited_tree(context)
        made = grouping.make_group(tree, {node.name for node in tree.nodes if node.select})
        if path := getattr(context.space_data, "path", None):
            path.append(made.subgraph, node=made)


class SAPWOOD_OT_ungroup(_InATree):
    """Put the nodes of the selected groups in their place"""

    bl_idname = "sapwood.ungroup"
    bl_label = "Ungroup"

    def run(self, context: Context) -> None:
        tree = _edited_tree(context)
        chosen = [node for node in tree.nodes if node.select and hasattr(node, "subgraph")]
        if not chosen:
            raise ValueError("Select a Group node")
        graph = translation.to_graph(tree)
        for node in chosen:  # a trial, so that none is ungrouped if one cannot be
            groups.ungroup(graph, node.name)
        made = [each for node in chosen for each in grouping.ungroup(tree, node)]
        for node in tree.nodes:
            node.select = node in made


class SAPWOOD_OT_edit_group(bpy.types.Operator):
    """Go into the selected group, or back out of this one"""

    bl_idname = "sapwood.edit_group"
    bl_label = "Edit Group"

    @classmethod
    def poll(cls, context: Context) -> bool:
        space = context.space_data
        return getattr(space, "tree_type", "") == TREE_TYPE and space.edit_tree is not None

    def execute(self, context: Context) -> set[Any]:
        path, node = context.space_data.path, context.space_data.edit_tree.nodes.active
        if node and node.select and getattr(node, "subgraph", None):
            path.append(node.subgraph, node=node)
        elif len(path) > 1:
            path.pop()
        return {"FINISHED"}


class SAPWOOD_OT_save_group(_InATree):
    """Keep the selected group, or the one that you are in, for use in other files"""

    bl_idname = "sapwood.save_group"
    bl_label = "Save Group to Library"
    bl_options = set()

    name: StringProperty(name="Name", options={"SKIP_SAVE"})
    replace: BoolProperty(
        name="Replace", description="Overwrite your group of this name", options={"SKIP_SAVE"}
    )

    def _group(self, context: Context) -> Any:
        tree = _edited_tree(context)
        return getattr(tree.nodes.active, "subgraph", None) or (tree if tree.is_group else None)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        if (group := self._group(context)) is None:
            return self.execute(context)
        self.name = group.name
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        if (group := self._group(context)) is None:
            raise ValueError("Select a Group node")
        library.save("group", translation.to_graph(group), self.name or group.name, self.replace)


class SAPWOOD_OT_add_group(_InATree):
    """Add a node for this group"""

    bl_idname = "sapwood.add_group"
    bl_label = "Add Group"

    name: StringProperty(name="Name")
    from_library: BoolProperty(options={"SKIP_SAVE"})

    def _loaded(self) -> Any:
        graph = graph_json.load(library.path("group", library.stem_of(self.name)))
        group = translation.new_group(self.name)
        translation.fill(group, graph)
        return group

    def run(self, context: Context) -> None:
        group: Any = self._loaded() if self.from_library else bpy.data.node_groups.get(self.name)
        if not getattr(group, "is_group", False):
            raise ValueError(f"There is no group named '{self.name}'")
        tree = _edited_tree(context)
        stage = next(each for each in STAGES.values() if Trait.GROUP in each.traits)
        made = tree.nodes.active = tree.nodes.new(node_type(stage))
        made.subgraph, made.name = group, group.name
        made.location = getattr(context.space_data, "cursor_location", (0, 0))
        for node in tree.nodes:
            node.select = node == made

    def invoke(self, context: Context, event: Event) -> set[Any]:
        context.space_data.cursor_location_from_region(event.mouse_region_x, event.mouse_region_y)
        if "FINISHED" in (result := self.execute(context)):
            bpy.ops.node.translate_attach_remove_on_cancel("INVOKE_DEFAULT")
        return result


def draw_menu(layout: UILayout, context: Context) -> None:
    """What follows the stages in the Add menu's Group."""
    layout.separator()
    for name in ("make_group", "ungroup", "edit_group", "save_group"):
        layout.operator(f"sapwood.{name}")
    own = [tree.name for tree in all_trees() if tree.is_group and tree != _edited_tree(context)]
    kept = [library.name_of(stem) for stem in library.stems("group")]
    for names, icon in ((own, "NODETREE"), (kept, "ASSET_MANAGER")):
        if names:
            layout.separator()
        for name in names:
            button = layout.operator("sapwood.add_group", text=name, icon=icon, translate=False)
            button.name, button.from_library = name, names is kept


def add_keys() -> None:
    if config := bpy.context.window_manager.keyconfigs.addon:
        keymap = config.keymaps.new("Node Editor", space_type="NODE_EDITOR")
        add = keymap.keymap_items.new
        items = (
            add("sapwood.make_group", "G", "PRESS", ctrl=True),
            add("sapwood.ungroup", "G", "PRESS", ctrl=True, alt=True),
            add("sapwood.edit_group", "TAB", "PRESS"),
        )
        _keys.extend((keymap, each) for each in items)


def remove_keys() -> None:
    while _keys:
        keymap, item = _keys.pop()
        keymap.keymap_items.remove(item)


CLASSES = [
    SAPWOOD_OT_make_group,
    SAPWOOD_OT_ungroup,
    SAPWOOD_OT_edit_group,
    SAPWOOD_OT_save_group,
    SAPWOOD_OT_add_group,
]
