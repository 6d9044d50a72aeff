"""The five scenes of docs/sites.md, step by step as an artist makes them.

Each function builds the props and returns the steps: a sentence, and what it does.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import bpy

from tools import props, site_props

Steps = list[tuple[str, Callable[[], Any]]]
ops = bpy.ops


def select(*objects: Any) -> None:
    """By name, for one that an earlier step makes. The first is the active one."""
    chosen = [bpy.data.objects[each] if isinstance(each, str) else each for each in objects]
    bpy.context.view_layer.update()
    for each in bpy.context.view_layer.objects:
        each.select_set(each in chosen)
    bpy.context.view_layer.objects.active = chosen[0]


def pick(preset: str) -> tuple[str, Callable[[], Any]]:
    label = preset.replace("_", " ").title()
    return f"Pick **{label}**.", partial(setattr, bpy.context.scene, "sapwood_preset", preset)


def _set_forest(name: str, value: Any) -> Callable[[], None]:
    return lambda: setattr(bpy.context.object.data.sapwood_forest, name, value)


def _add_species(*presets: str) -> tuple[str, Callable[[], Any]]:
    labels = " and ".join(f"**{each.replace('_', ' ').title()}**" for each in presets)
    adding = (partial(ops.sapwood.add_species, preset=each) for each in presets)
    return f"Add {labels} with the **+** beside the list.", both(*adding)


def set_node(node: str, name: str, value: Any) -> Callable[[], None]:
    return lambda: setattr(bpy.context.object.sapwood.graph.nodes[node], name, value)


def both(*actions: Callable[[], Any]) -> Callable[[], Any]:
    return lambda: [each() for each in actions]


def ivy_house() -> Steps:
    return [
        ("Select the walls, the roof and the arch.", partial(select, *site_props.manor())),
        pick("ENGLISH_IVY"),
        ("Press **Grow**.", ops.sapwood.grow),
    ]


def wisteria_pergola() -> Steps:
    return [
        ("Select the posts, beams and rafters.", partial(select, *site_props.pergola())),
        pick("WISTERIA"),
        ("Press **Grow**.", ops.sapwood.grow),
    ]


def avenue() -> Steps:
    ground = site_props.slope()
    bend = props.stroke([(-9, -40, 0), (-5, -50, 0), (3, -55, 0), (8.5, -52, 0), (9.5, -43, 0)])
    road = props.stroke([(18, -48, 0), (17, -10, 0), (6, 25, 0), (-14, 55, 0)])
    return [
        ("Select the hedge's curve and the terrain.", partial(select, bend, ground)),
        (
            "Pick **Clipped Hedge**, and press **Grow**.",
            both(pick("CLIPPED_HEDGE")[1], ops.sapwood.grow),
        ),
        ("Select the road's curve and the terrain.", partial(select, road, ground)),
        ("Pick **Beech**, and press **Forest**.", both(pick("BEECH")[1], ops.sapwood.forest)),
        ("Set **Avenue Width** to 11 m.", _set_forest("width", 11)),
        (
            "Set **Place By** to Count, and **Trees** to 20.",
            both(_set_forest("place_by", "COUNT"), _set_forest("count", 20)),
        ),
        ("Tick **Unique**.", _set_forest("is_unique", True)),
        (
            "Select the avenue and the hedge, and tick **Change All 2 Selected**.",
            both(
                partial(select, "Clipped Hedge", "Forest"),
                partial(setattr, bpy.context.scene, "sapwood_change_all", True),
            ),
        ),
        ("Set **Scale** to 0.8.", set_node("Object", "scale", 0.8)),
        ("Set **Season** to 0.75.", set_node("Leaves", "season", 0.75)),
    ]


def forested_hill() -> Steps:
    return [
        ("Select the terrain, with its painted vertex group.", partial(select, site_props.hill())),
        ("Pick **Beech**, and press **Forest**.", both(pick("BEECH")[1], ops.sapwood.forest)),
        ("Set **Density** to Vertex Group.", _set_forest("density", "VERTEX_GROUP")),
        _add_species("NORWAY_SPRUCE", "SILVER_BIRCH"),
    ]


def forest_path() -> Steps:
    ground, path = site_props.woodland_walk()
    return [
        ("Select the terrain.", partial(select, ground)),
        ("Pick **Beech**, and press **Forest**.", both(pick("BEECH")[1], ops.sapwood.forest)),
        _add_species("SILVER_BIRCH"),
        (
            "Select the path and then the forest, and press **+** beside **Obstacles**.",
            both(partial(select, "Forest", path), partial(ops.sapwood.direct, role="OBSTACLES")),
        ),
    ]


_SCENES = (ivy_house, wisteria_pergola, avenue, forest_path, forested_hill)
SCENES = {each.__name__: each for each in _SCENES}


def make(name: str) -> None:
    for _, step in SCENES[name]():
        step()
    ops.sapwood.cook()
