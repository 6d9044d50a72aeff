"""What a forest's mesh stores."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy import props
from bpy.types import Context, Object, PropertyGroup

from sapwood import GraphError, forest
from sapwood.forest import floor, naming
from sapwood.forest.planning import MAX_VARIANTS
from sapwood.forest.schedule import MAX_YEARS
from sapwood.forest.species import suit
from sapwood.growth.years import MAX_AGE

from .. import runtime
from ..editing import preset_library, sharing
from ..nodes import changes, picks, translation
from ..nodes.stage_nodes import nodes_of
from ..nodes.tree import new_tree
from ..plant.forest import is_forest
from ..plant.plant import is_plant


def _changed(settings: PropertyGroup, context: Context) -> None:
    changes.note(settings.id_data)


def _value(declare: Callable[..., object], name: str, description: str, **more: object) -> Any:
    return declare(name=name, description=description, options=set(), update=_changed, **more)


def _pick(name: str, description: str) -> Any:
    def is_usable(settings: PropertyGroup, candidate: Object) -> bool:
        return not (is_forest(candidate) or is_plant(candidate))

    return _value(props.PointerProperty, name, description, type=bpy.types.Object, poll=is_usable)


def set_preset(species: "SapwoodSpecies", preset: str, stands_for: str = "") -> None:
    """Gives an entry of the mix a new tree. It takes the forest's Scale and Season."""
    mesh: Any = species.id_data
    others = [each.graph for each in mesh.sapwood_forest.mix if each.graph]
    suit(graph := preset_library.load(preset))
    if stands_for:
        naming.mark(graph)
    species.graph = tree = new_tree(
        naming.Entry(preset, stands_for).label(preset_library.label(preset))
    )
    translation.fill(tree, graph)
    tree.preset = preset
    for node in nodes_of(others[0]) if others else ():
        for key in node.stage.parameters.keys() & sharing.FOREST_WIDE:
            sharing.copy_value(node, key, [tree])
    changes.note(mesh)


def _floor_changed(settings: "SapwoodForest", context: Context) -> None:
    for preset in floor.PRESETS[len(settings.floor_mix) :] if settings.has_floor else ():
        set_preset(settings.floor_mix.add(), preset)
    _changed(settings, context)


def _set_number(species: "SapwoodSpecies", number: int) -> None:
    try:
        set_preset(species, preset_library.of_number(number))
    except (ValueError, OSError) as error:
        runtime.cooks.of(species.id_data).error = GraphError(str(error))


class SapwoodSpecies(bpy.types.PropertyGroup):
    graph: props.PointerProperty(type=bpy.types.NodeTree, options={"HIDDEN"})
    preset: props.EnumProperty(
        name="Species",
        description="Replaces this species' graph with a preset",
        items=preset_library.grouped_items,
        options=set(),
        get=lambda species: preset_library.number_of(species.graph.preset if species.graph else ""),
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
        max=MAX_VARIANTS,
        soft_max=8,
    )
    is_unique: _value(
        props.BoolProperty, "Unique", "Grow every tree, in the shade of those round it"
    )
    seed: _value(props.IntProperty, "Seed", "Picks other trees and places", min=0)
    # These two are off unless the Forest button sets them, so that a stored forest stays as it is.
    is_woodland: _value(
        props.BoolProperty,
        "Woodland",
        "Stand the trees closer, with tall, clear trunks inside and full crowns at the edge",
    )
    has_floor: props.BoolProperty(
        name="Floor",
        description="Add undergrowth, litter and fallen wood round the camera, by the light there",
        options=set(),
        update=_floor_changed,
    )
    floor_mix: props.CollectionProperty(type=SapwoodSpecies)
    obstacles: _value(
        props.PointerProperty,
        "Obstacles",
        "Houses, roads and paths that the trees and the floor keep clear of",
        type=bpy.types.Collection,
    )
    clearance: _value(
        props.FloatProperty,
        "Clearance",
        "From a trunk to an obstacle. It is also the width of a path that is only a curve",
        default=forest.Settings.clearance,
        min=0,
        soft_max=10,
        subtype="DISTANCE",
    )
    years_on: _value(
        props.IntProperty,
        "Years On",
        "How long after planting the site is shown",
        min=0,
        max=MAX_YEARS,
        soft_max=80,
    )
    light: props.PointerProperty(type=bpy.types.Object, options={"HIDDEN"})
    trunks: props.PointerProperty(type=bpy.types.Object, options={"HIDDEN"})
    trees: props.PointerProperty(type=bpy.types.Collection, options={"HIDDEN"})
    near: props.PointerProperty(type=bpy.types.Collection, options={"HIDDEN"})
    far: props.PointerProperty(type=bpy.types.Collection, options={"HIDDEN"})


SapwoodForest.__annotations__.update(picks.DENSITY)

CLASSES = [SapwoodSpecies, SapwoodForest]
POINTERS = [(bpy.types.Mesh, "sapwood_forest", props.PointerProperty(type=SapwoodForest))]
