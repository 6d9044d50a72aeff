"""What Sapwood stores on objects and on Curves. A plant's look is all in its graph."""

from typing import cast

import bpy
from bpy.props import BoolProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Context, Object, PropertyGroup

from sapwood.growth.years import MAX_AGE

from .. import undo
from ..geonodes import wind
from ..nodes import changes
from ..nodes.tree import TREE_TYPE

# On a Curves, from when Freeze is turned off until the next cook has looked for edits by hand.
THAWED = "sapwood_is_thawed"


def _changed(settings: PropertyGroup, context: Context) -> None:
    for each in bpy.data.objects:
        if settings.id_data in (each, each.data) and (graph := each.sapwood.graph):
            changes.note(graph)


def _auto_update_changed(settings: "SapwoodCurves", context: Context) -> None:
    undo.require_full_read()  # an undo must bring back a plant that it may not regrow
    _changed(settings, context)
    changes.note_value(settings, "auto_update")


def _turn_wind(settings: "SapwoodObject", is_on: bool) -> None:
    wind.turn(cast(Object, settings.id_data), is_on)
    changes.note_value(settings, "wind")


def _frozen_changed(settings: "SapwoodCurves", context: Context) -> None:
    if not (settings.frozen or changes.is_own_write()):
        settings.id_data[THAWED] = True
    _changed(settings, context)


def _is_crown_changed(settings: "SapwoodObject", context: Context) -> None:
    source = cast(Object, settings.id_data)
    if settings.is_crown and not settings.former_display_type:
        settings.former_display_type = source.display_type
        settings.former_hide_render = source.hide_render
        source.display_type, source.hide_render = "WIRE", True
    elif not settings.is_crown and settings.former_display_type:
        source.display_type = settings.former_display_type
        source.hide_render = settings.former_hide_render
        settings.former_display_type = ""


class SapwoodObject(bpy.types.PropertyGroup):
    graph: PointerProperty(
        type=bpy.types.NodeTree,
        name="Graph",
        description="The node graph that grows this plant",
        poll=lambda settings, tree: tree.bl_idname == TREE_TYPE,
        update=_changed,
    )
    # Blender repoints this, but not the graph, when a plant is duplicated with its source.
    source_hint: PointerProperty(type=bpy.types.Object, options={"HIDDEN"})

    output: PointerProperty(type=bpy.types.Object, options={"HIDDEN"})
    wind: BoolProperty(
        name="Wind",
        description="Sway the limbs and flutter the leaves",
        options=set(),
        get=lambda settings: wind.is_on(settings.id_data),
        set=_turn_wind,
    )

    is_handle: BoolProperty(options={"HIDDEN"})
    # The handle's location when it last agreed with its node; whichever has left it was moved.
    agreed_location: bpy.props.FloatVectorProperty(options={"HIDDEN"})

    is_crown: BoolProperty(
        name="Wireframe Crown",
        description="Show the source as a wireframe or as its bounds, and leave it out of renders",
        options=set(),
        update=_is_crown_changed,
    )
    # How the object looked before it became a crown; empty if it is not one.
    former_display_type: StringProperty(options={"HIDDEN"})
    former_hide_render: BoolProperty(options={"HIDDEN"})


class SapwoodCurves(bpy.types.PropertyGroup):
    auto_update: BoolProperty(
        name="Auto Update",
        description="Regrow as soon as a value, the root or the source changes",
        default=True,
        options=set(),
        update=_auto_update_changed,
    )
    # It shares its graph with other datablocks, which is otherwise undone at once.
    is_variation: BoolProperty(options={"HIDDEN"})
    seed: IntProperty(
        name="Own Seed",
        description="Added to every seed of the graph, for this plant alone",
        min=0,
        options=set(),
        update=_changed,
    )
    age: IntProperty(
        name="Own Age",
        description="In years, for this plant alone; 0 for the graph's Age",
        min=0,
        max=MAX_AGE,
        soft_max=200,
        options=set(),
        update=_changed,
    )
    # As JSON: the trees that shade it in a forest.
    neighbours: StringProperty(options={"HIDDEN"})
    # As JSON: the values that its forest gives it in place of the graph's.
    overrides: StringProperty(options={"HIDDEN"})
    frozen: BoolProperty(
        name="Freeze",
        description="Never regrow, so that hand edits stay. Turned off, a hidden copy keeps them",
        options=set(),
        update=_frozen_changed,
    )
    # See output/hidden_objects.py.
    thick_wood: PointerProperty(type=bpy.types.Object, options={"HIDDEN"})
    rest_shape: PointerProperty(type=bpy.types.Object, options={"HIDDEN"})
    instances: PointerProperty(type=bpy.types.Object, options={"HIDDEN"})
    spray_wood: PointerProperty(type=bpy.types.Object, options={"HIDDEN"})
    spray_leaves: PointerProperty(type=bpy.types.Object, options={"HIDDEN"})
    shed_wood: PointerProperty(type=bpy.types.Object, options={"HIDDEN"})
    falling_leaves: PointerProperty(type=bpy.types.Object, options={"HIDDEN"})
    bones: PointerProperty(type=bpy.types.Object, options={"HIDDEN"})
    skin_cache: PointerProperty(type=bpy.types.Object, options={"HIDDEN"})
    prototypes: PointerProperty(type=bpy.types.Collection, options={"HIDDEN"})
    # Hashes of what the geometry was cooked from, and of the geometry as it was written.
    stamp: StringProperty(options={"HIDDEN"})
    checksum: StringProperty(options={"HIDDEN"})
    output_stamp: StringProperty(options={"HIDDEN"})
    output_checksum: StringProperty(options={"HIDDEN"})

    def forget_stamps(self) -> None:
        """The next cook then writes everything, over any edits by hand."""
        self.stamp = self.checksum = self.output_stamp = self.output_checksum = ""


CLASSES = [SapwoodObject, SapwoodCurves]
POINTERS = [
    (bpy.types.Object, "sapwood", PointerProperty(type=SapwoodObject)),
    (bpy.types.Curves, "sapwood", PointerProperty(type=SapwoodCurves)),
    (
        bpy.types.Scene,
        "sapwood_change_all",
        BoolProperty(
            name="Change All Selected",
            description="A value that you set goes to every selected plant and forest",
            options=set(),
        ),
    ),
    (
        bpy.types.Scene,
        "sapwood_force_field",
        PointerProperty(
            type=bpy.types.Object,
            name="Force Field",
            description="A Wind force field that drives every plant of this scene. "
            "They follow its Z axis, and its Strength multiplies their Wind Speed",
            poll=lambda scene, candidate: bool(candidate.field and candidate.field.type == "WIND"),
            update=lambda scene, context: changes.note_value(scene, "wind"),
        ),
    ),
]
