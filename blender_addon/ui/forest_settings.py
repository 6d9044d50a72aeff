"""What a forest's mesh stores."""

from typing import Any

import bpy
from bpy import props

from sapwood import GraphError, forest
from sapwood.growth.years import MAX_AGE

from ..nodes import activity, picks
from ..plants import finding, forests
from . import preset_library


def _changed(settings: Any, context: Any) -> None:
    activity.mark_dirty(settings.id_data)


def _value(declare: Any, name: str, description: str, **more: Any) -> Any:
    return declare(name=name, description=description, options=set(), update=_changed, **more)


def _pick(name: str, description: str) -> Any:
    def is_usable(settings: Any, candidate: Any) -> bool:
        return not (finding.is_forest(candidate) or finding.is_plant(candidate))

    return _value(props.PointerProperty, name, description, type=bpy.types.Object, poll=is_usable)


def set_preset(species: Any, preset: str) -> None:
    forests.set_species(species, preset_library.load(preset), preset, preset_library.label(preset))


def _set_number(species: Any, number: int) -> None:
    try:
        set_preset(species, preset_library.of_number(number))
    except (ValueError, OSError) as error:
        activity.of(species.id_data).error = GraphError(str(error))


class SapwoodSpecies(bpy.types.PropertyGroup):
    graph: props.PointerProperty(type=bpy.types.NodeTree, options={"HIDDEN"})
    preset: props.EnumProperty(
        name="Species",
        description="Replaces this species' graph with a preset",
        items=preset_library.grouped_items,
        options=set(),
        get=lambda species: preset_library.number_of(species.graph),
        set=_set_number,
    )
    share: _value(
        props.FloatProperty, "Share", "Against the other species", default=1, min=0, soft_max=10
    )


class SapwoodForest(bpy.types.PropertyGroup):
    source: _pick("Terrain", "The ground that the trees cover, or that their path lies on")
    path: _pick("Path", "A curve that the trees stand along")
    mix: props.CollectionProperty(type=SapwoodSpecies)
    active_species: props.IntProperty(name="Species", options=set())
    ages: _value(
        props.IntVectorProperty,
        "Ages",
        "Of the youngest and the oldest trees, in years",
        size=2,
        default=forest.Settings.ages,
        min=1,
        max=MAX_AGE,
        soft_max=120,
    )
    place_by: _value(
        props.EnumProperty,
        "Place By",
        "What decides how many trees there are",
        items=[
            ("CROWNS", "Crowns", "As many as stand with their crowns touching"),
            ("SPACING", "Spacing", "A distance between trunks"),
            ("COUNT", "Count", "A number of trees"),
        ],
    )
    spacing: _value(
        props.FloatProperty,
        "Spacing",
        "The usual distance between trunks, where the density is greatest",
        default=forest.Settings.spacing,
        min=1e-4,
        soft_min=2,
        subtype="DISTANCE",
    )
    count: _value(
        props.IntProperty,
        "Trees",
        "How many there are",
        default=forest.Settings.count,
        min=1,
        soft_max=10_000,
    )
    width: _value(
        props.FloatProperty,
        "Avenue Width",
        "Between a row on each side of the path; 0 for one row on it",
        min=0,
        subtype="DISTANCE",
    )
    variants: _value(
        props.IntProperty,
        "Variants",
        "How many trees of each species are grown. All the others are copies",
        default=forest.Settings.variants,
        min=1,
        max=forest.MAX_VARIANTS,
        soft_max=8,
    )
    is_unique: _value(
        props.BoolProperty, "Unique", "Grow every tree, in the shade of those round it"
    )
    seed: _value(props.IntProperty, "Seed", "Picks other trees and places", min=0)
    trees: props.PointerProperty(type=bpy.types.Collection, options={"HIDDEN"})
    near: props.PointerProperty(type=bpy.types.Collection, options={"HIDDEN"})
    far: props.PointerProperty(type=bpy.types.Collection, options={"HIDDEN"})


SapwoodForest.__annotations__.update(picks.DENSITY)

CLASSES = [SapwoodSpecies, SapwoodForest]
POINTERS = [(bpy.types.Mesh, "sapwood_forest", props.PointerProperty(type=SapwoodForest))]
