"""The typed wrapper round a forest's object."""

import bpy
from bpy.types import Context, Object

from .. import runtime
from ..cook.cook import Cook
from ..nodes.tree import FOREST, SapwoodTree
from . import finding
from .plant import Plant

# On the members of its collections: the number of their variant.
ORDER = "sapwood_order"
# On its mesh: a checksum of the plan that its points were made from.
PLAN = "sapwood_plan"
# On the mesh of a forest that an earlier release planted, by other rules: a stamp of its site. Its
# trees stay until that changes.
STORED_SITE = "sapwood_stored_site"
# On the mesh of a planting plan's site: its `Schedule` as a table, and a Text of notes.
SCHEDULE, NOTES = "sapwood_schedule", "sapwood_notes"
# On its grid of light: the variant at which the floor's plants start.
FIRST_OF_FLOOR = "sapwood_first_variant"
# The settings that hold its hidden objects.
HOLDERS = ("light", "trunks")
_INSTANCES_A_TREE = 8000


def members(collection: bpy.types.Collection | None) -> list[Object]:
    own = (each for each in collection.objects if ORDER in each) if collection else ()
    return sorted(own, key=lambda each: each[ORDER])


class Forest:
    """Its trees are linked variations of one graph for each species, and cook as any plant does."""

    def __init__(self, own: Object) -> None:
        self.object, self.name = own, own.name
        self.data: bpy.types.Mesh = own.data
        self.settings = self.data.sapwood_forest  # see forest/settings.py

    @property
    def cook(self) -> Cook:
        return runtime.cooks.of(self.data)

    @property
    def collections(self) -> list[bpy.types.Collection]:
        """Of its trees, and of their near and far stand-ins."""
        return list(filter(None, (self.settings.trees, self.settings.near, self.settings.far)))

    @property
    def trees(self) -> list[Plant]:
        return [Plant(each, [each]) for each in members(self.settings.trees)]

    @property
    def canopy(self) -> list[Plant]:
        """Its `trees` without the plants of its floor."""
        light = self.settings.light
        return self.trees[: light[FIRST_OF_FLOOR] if light else None]

    @property
    def is_from_plan(self) -> bool:
        return SCHEDULE in self.data

    @property
    def obstacles(self) -> list[Object]:
        own = self.settings
        found = own.obstacles.all_objects if own.obstacles else ()
        return [e for e in found if e not in (own.source, own.path) and not is_forest(e)]

    @property
    def tree_weight(self) -> int:
        """For how many a whole tree counts, if it has many instances, as without Sprays."""
        holders = [each.settings.instances for each in self.canopy]
        total = sum(len(each.data.vertices) for each in holders if each)
        return max(round(total / (_INSTANCES_A_TREE * max(len(holders), 1))), 1)

    @property
    def graphs(self) -> list[SapwoodTree]:
        return [each.graph for each in (*self.settings.mix, *self.settings.floor_mix) if each.graph]

    @property
    def picks(self) -> list[bpy.types.ID | None]:
        own = self.settings
        return [own.source, own.path, own.density_image, *self.obstacles]


def is_forest(candidate: Object) -> bool:
    return candidate.type == "MESH" and FOREST in candidate.data


def forests() -> list[Forest]:
    """The editable ones that are in a scene, oldest first: one for each mesh."""
    found = (each for each in bpy.data.objects if is_forest(each) and each.users_collection)
    local = (each for each in found if not (each.library or each.data.library))
    by_data = {each.data: each for each in sorted(local, key=lambda each: -each.session_uid)}
    return [Forest(by_data[data]) for data in sorted(by_data, key=lambda data: data.session_uid)]


def active_forest(context: Context) -> Forest | None:
    """If it is of this file."""
    chosen = finding.chosen_object(context)
    return Forest(chosen) if chosen and is_forest(chosen) and not chosen.data.library else None


def the_forest(context: Context) -> Forest:
    """For code whose `poll` has found an active forest."""
    if (forest := active_forest(context)) is None:
        raise ValueError("Select a forest")
    return forest


def selected_forests(context: Context) -> list[Forest]:
    selected = {each.data for each in context.view_layer.objects.selected if is_forest(each)}
    return [each for each in forests() if each.data in selected] if selected else []
