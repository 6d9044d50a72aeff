"""Notes that a graph or a forest has changed. live/upkeep.py hands that on to the cooks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from bpy.types import ID

# On the datablock, so that a duplicate or an autosave has it too.
_CHANGED = "sapwood_has_changed"
# On a plant's or a forest's data while its cook is busy, for the same reason.
BUSY = "sapwood_is_busy"

_is_own = False
is_any_noted = False
# Each is called with a node or a plant's settings, and a name, after the artist has set that value.
value_listeners: list[Callable[[Any, str], None]] = []


def note(block: ID) -> None:
    global is_any_noted
    if not (_is_own or block.library):
        block[_CHANGED] = is_any_noted = True


def note_value(owner: object, name: str) -> None:
    for listener in () if _is_own else value_listeners:
        listener(owner, name)


def take(blocks: list[ID]) -> set[ID]:
    """Those that have changed. `blocks` must be all that can."""
    global is_any_noted
    is_any_noted = False
    return {each for each in blocks if not each.library and each.pop(_CHANGED, False)}


def is_own_write() -> bool:
    return _is_own


@contextmanager
def own_writes(is_heard: bool = False) -> Iterator[None]:
    """Our own changes fire the same callbacks as the artist's, so this marks them as ours. With
    `is_heard` they count as the artist's again, as when a root follows its handle."""
    global _is_own
    was_own, _is_own = _is_own, not is_heard
    try:
        yield
    finally:
        _is_own = was_own
