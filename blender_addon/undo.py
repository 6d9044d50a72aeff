"""Keeps undo right after late writes: those that come after Blender has recorded the undo step.

Undo keeps each datablock that two steps hold alike as it is in memory, late writes included, and
frees each that the step lacks. docs/development.md has the rule that follows from that.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.app import handlers
from bpy.props import IntProperty
from bpy.types import ID

_needs_full_read = False
_is_watching = False
# During a full read: the address of the data that it replaces, and whether the preferences had
# unsaved changes.
_before_read: tuple[int, bool] | None = None


def require_full_read() -> None:
    """Makes the next undo or redo read every datablock from its step."""
    global _needs_full_read
    _needs_full_read = True


def _mark_users_of_new_blocks(before: dict[ID, set[ID]], after: dict[ID, set[ID]]) -> None:
    """A new block may get a freed one's address, and its users would then look unchanged."""
    for block in (each for each in after if each not in before):
        for user in after[block]:
            if user in before and not user.library:
                user.sapwood_newest_link = max(user.sapwood_newest_link, block.session_uid)


@contextmanager
def late_writes() -> Iterator[None]:
    """Notices if a datablock is made or freed, or a link between two changes. Also a decorator."""
    global _is_watching
    if _is_watching or not hasattr(bpy.data, "user_map"):  # as while Blender starts
        yield
        return
    before, _is_watching = bpy.data.user_map(), True
    try:
        yield
    finally:
        _is_watching = False
        if (after := bpy.data.user_map()) != before:
            require_full_read()
            _mark_users_of_new_blocks(before, after)


@handlers.persistent
def _before_step(*_: object) -> None:
    """Blender reuses no datablock while Global Undo is off. It has no other switch for that."""
    global _before_read
    preferences = bpy.context.preferences
    if _needs_full_read and preferences.edit.use_global_undo:
        _before_read = bpy.data.as_pointer(), preferences.is_dirty
        preferences.edit.use_global_undo = False


@handlers.persistent
def _after_step(*_: object) -> None:
    global _before_read, _needs_full_read
    if _before_read is None:
        return
    (address, was_dirty), _before_read = _before_read, None
    preferences = bpy.context.preferences
    preferences.edit.use_global_undo, preferences.is_dirty = True, was_dirty
    # A step within Edit Mode or Sculpt Mode reads no datablocks.
    _needs_full_read = bpy.data.as_pointer() == address


HANDLERS = (
    (handlers.undo_pre, _before_step),
    (handlers.redo_pre, _before_step),
    (handlers.undo_post, _after_step),
    (handlers.redo_post, _after_step),
)
POINTERS = [(bpy.types.ID, "sapwood_newest_link", IntProperty(options={"HIDDEN"}))]
