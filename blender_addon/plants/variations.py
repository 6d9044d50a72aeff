"""Copies of a plant with other seeds: each with a graph of its own, or all linked to one."""

import json
from typing import Any

from sapwood.graph.variations import Variation
from sapwood.stages import Trait

from ..nodes import activity
from ..nodes.stage_nodes import nodes_of
from . import finding, ownership

# Far apart, so that New Seed on one does not give its neighbour.
SEED_STEP = 1009


def of(data: Any) -> Variation:
    settings = data.sapwood
    neighbours = tuple(map(tuple, json.loads(settings.neighbours or "[]")))
    return Variation(settings.seed, settings.age, neighbours)


def write(data: Any, variation: Variation) -> None:
    settings = data.sapwood
    with activity.own_writes():
        settings.seed, settings.age = variation.seed, variation.age
        settings.neighbours = json.dumps(variation.neighbours) if variation.neighbours else ""


def age_of(plant: Any) -> int:
    """0 for a plant that has no age."""
    ages = (node.age for node in nodes_of(plant.sapwood.graph, Trait.AGES))
    return (age := next(ages, 0)) and (plant.data.sapwood.age or age)


def copy(plant: Any, is_linked: bool) -> Any:
    made = plant.copy()
    made.data = plant.data.copy()
    made.data.sapwood.frozen, made.data.sapwood.is_variation = False, is_linked
    for collection in plant.users_collection:
        collection.objects.link(made)
    ownership.unshare()
    return made


def unlink(plant: Any) -> None:
    """It keeps its own seed and age, and so its shape."""
    if len(finding.with_variations(plant)) > 1:
        with activity.own_writes():
            ownership.give_own_graph(finding.twins(plant))
    plant.data.sapwood.is_variation = False
