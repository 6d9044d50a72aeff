"""Datablocks that exist only while a file is exported."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import ID, Context

_KINDS = (
    "objects",
    "meshes",
    "hair_curves",
    "armatures",
    "actions",
    "materials",
    "images",
    "node_groups",
    "collections",
)
_USERS = {"OBJECT", "MESH", "CURVES", "MATERIAL", "NODETREE", "COLLECTION"}


def _unneeded(new: set[ID]) -> set[ID]:
    """Not those that an older block uses: a plant that has keys is cooked on each frame."""
    users = bpy.data.user_map(subset=new, value_types=_USERS)
    while needed := {each for each in new if users[each] - new}:
        new = new - needed
    return new


@contextmanager
def collection(context: Context) -> Iterator[bpy.types.Collection]:
    """One in the scene. It goes afterwards, with all else that was made for the export."""
    before = {each.session_uid for kind in _KINDS for each in getattr(bpy.data, kind)}
    active, made = context.view_layer.objects.active, bpy.data.collections.new("Sapwood Export")
    context.scene.collection.children.link(made)
    try:
        yield made
    finally:
        blocks = (each for kind in _KINDS for each in getattr(bpy.data, kind))
        bpy.data.batch_remove(_unneeded({e for e in blocks if e.session_uid not in before}))
        context.view_layer.objects.active = active


@contextmanager
def freed_names(blocks: Any, names: Iterable[str]) -> Iterator[None]:
    """Blocks that have these give them up for a while, or new ones would be numbered."""
    holders = {name: each for name in names if (each := blocks.get((name, None)))}
    try:
        for each in holders.values():
            each.name = ".Sapwood Renamed"
        yield
    finally:
        for name, each in holders.items():
            each.name = name
