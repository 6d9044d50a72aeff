"""What is known of a datablock only while Blender runs."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar

from bpy.types import ID

from .cook.cook import Cook

Value = TypeVar("Value")
_stores: list["PerBlock[Any]"] = []


class PerBlock(dict[int, Value]):
    """By session_uid, which survives undo and renaming. A value must hold no Blender data."""

    def __init__(self, make: Callable[[], Value], survives_undo: bool = False) -> None:
        self._make, self.survives_undo = make, survives_undo
        _stores.append(self)

    def of(self, block: ID) -> Value:
        if block.session_uid not in self:
            self[block.session_uid] = self._make()
        return self[block.session_uid]


def keep_only(blocks: Collection[ID]) -> None:
    kept = {block.session_uid for block in blocks}
    for store in _stores:
        for uid in store.keys() - kept:
            del store[uid]


def forget_after_undo() -> None:
    for store in _stores:
        if not store.survives_undo:
            store.clear()


cooks = PerBlock(Cook, survives_undo=True)
