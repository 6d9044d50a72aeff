"""The typed wrapper round a plant's objects."""

import json
from functools import cached_property

import bpy
from bpy.types import Object

from sapwood.graph.migrations import FORMAT_VERSION, check_version
from sapwood.graph.variations import Variation

from .. import runtime
from ..cook.cook import Cook
from ..nodes import changes
from ..nodes.tree import SapwoodTree
from .settings import SapwoodCurves


def is_plant(candidate: Object) -> bool:
    return candidate.type == "CURVES" and candidate.sapwood.graph is not None


def plant_objects() -> list[Object]:
    """Those that are in a scene, oldest first."""
    found = (each for each in bpy.data.objects if is_plant(each) and each.users_collection)
    return sorted(found, key=lambda each: (each.data.session_uid, each.session_uid))


class Plant:
    """One Curves datablock, and the objects that show it. Undo may free those, so a Plant must not
    be kept from one timer call or operator to the next."""

    def __init__(self, own: Object, objects: list[Object] | None = None) -> None:
        self.object = own  # the one that is meant
        if objects:
            self.objects = objects

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Plant) and self.data == other.data

    def __hash__(self) -> int:
        return hash(self.data)

    @cached_property
    def objects(self) -> list[Object]:
        """With its linked duplicates, oldest first."""
        return [each for each in plant_objects() if each.data == self.data] or [self.object]

    @property
    def name(self) -> str:
        return self.object.name

    @property
    def data(self) -> bpy.types.Curves:
        """In Blender 4.2, a cook may replace it."""
        return self.object.data

    @property
    def settings(self) -> SapwoodCurves:
        return self.data.sapwood

    @property
    def tree(self) -> SapwoodTree:
        """None for a part that was split off a plant."""
        return self.object.sapwood.graph

    @property
    def cook(self) -> Cook:
        return runtime.cooks.of(self.objects[0] if self.settings.is_variation else self.tree)

    @property
    def is_linked(self) -> bool:
        blocks = filter(None, (self.object, self.data, self.tree))
        return any(block.library or block.override_library for block in blocks)

    @property
    def is_editable(self) -> bool:
        return bool(self.tree) and not self.is_linked and self.tree.format_version <= FORMAT_VERSION

    def check_editable(self) -> None:
        if self.is_linked:
            raise ValueError(f"'{self.name}' is linked from another file: append it to change it")
        check_version(self.tree.format_version)

    def check_thawed(self, purpose: str) -> None:
        if self.settings.frozen:
            raise ValueError(f"'{self.name}' is frozen: turn Freeze off to {purpose}")

    @property
    def family(self) -> list["Plant"]:
        """All that are on its graph, as `families` has them."""
        return families().get(self.tree) or [self]

    @property
    def variation(self) -> Variation:
        own = self.settings
        rows = (tuple(map(tuple, json.loads(e or "[]"))) for e in (own.neighbours, own.overrides))
        return Variation(own.seed, own.age, *rows)

    @variation.setter
    def variation(self, variation: Variation) -> None:
        with changes.own_writes():
            self.settings.seed, self.settings.age = variation.seed, variation.age
            texts = (json.dumps(each) if each else "" for each in variation[2:])
            self.settings.neighbours, self.settings.overrides = texts


def families() -> dict[SapwoodTree, list[Plant]]:
    """The editable plants, by graph: its own plant, and then its linked variations."""
    by_data: dict[Plant, list[Object]] = {}
    for plant in (each for each in map(Plant, plant_objects()) if each.is_editable):
        by_data.setdefault(plant, []).append(plant.object)
    found: dict[SapwoodTree, list[Plant]] = {}
    for plant in sorted(by_data, key=lambda each: each.settings.is_variation):
        found.setdefault(plant.tree, []).append(Plant(plant.object, by_data[plant]))
    return found


def objects_of(family: list[Plant]) -> list[Object]:
    return [each for plant in family for each in plant.objects]
