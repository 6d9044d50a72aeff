"""The runtime state of each graph, linked variation and forest. It is neither saved nor undone."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from sapwood import Evaluator, GraphError

from ..background import Slot


@dataclass(eq=False)
class Activity:
    evaluator: Evaluator = field(default_factory=Evaluator)
    # Something changed that may need a cook. Only a cook can tell.
    is_dirty: bool = False
    error: GraphError | None = None
    # Why the plant does not match its settings, when the reason is not an error.
    notice: str = ""
    # The stamp of the cook that the artist cancelled, which must not start again by itself.
    cancelled: str = ""
    # The stamp of the cook that the evaluator's reports describe, if that cook finished.
    reported: str = ""
    # The last finished cook's result, and that as it was laid out for Blender.
    result: Any = None
    laid_out: Any = None
    # When a cook last wrote its geometry, by `time.monotonic`.
    shown_at: float = -math.inf
    # Whether that came soon after the one before.
    is_dragged: bool = False
    # The refitting of its thick wood, or the making of its stand-ins in a forest.
    finishing: Slot = field(default_factory=Slot)
    # The mesh or Curve output that is still to be made.
    output_request: Any = None
    # The running cook, cached sources, and last transforms and frame. The plants layer owns these.
    job: Any = None
    shapes: dict[tuple[Any, ...], Any] = field(default_factory=dict)
    meshes: dict[str, Any] = field(default_factory=dict)
    seen: Any = None
    placed: Any = None
    frame: int | None = None
    # When its geometry last changed, by `time.monotonic`; None once `cooking.complete` is done.
    changed_at: float | None = None
    # The states of the variations and forests that must follow this graph.
    followers: list["Activity"] = field(default_factory=list)

    def drop_caches(self) -> None:
        self.evaluator, self.result, self.job, self.reported = Evaluator(), None, None, ""
        self.shapes, self.meshes, self.followers = {}, {}, []
        self.laid_out, self.finishing, self.output_request = None, Slot(), None


# By session_uid, which survives undo and renaming.
_activities: dict[int, Activity] = {}
_own_writes = 0
# Each is called with a node and a parameter's name, after the artist has changed that value.
value_listeners: list[Callable[[Any, str], None]] = []


def of(owner: Any) -> Activity:
    if owner.session_uid not in _activities:
        _activities[owner.session_uid] = Activity()
    return _activities[owner.session_uid]


def everything() -> list[Activity]:
    return list(_activities.values())


def keep_only(owners: list[Any]) -> None:
    for uid in _activities.keys() - {owner.session_uid for owner in owners}:
        del _activities[uid]


def mark_dirty(owner: Any) -> None:
    for state in () if _own_writes else (of(owner), *of(owner).followers):
        state.is_dirty = True


def is_own_write() -> bool:
    return _own_writes > 0


@contextmanager
def own_writes() -> Iterator[None]:
    """Our own changes fire the same callbacks as the artist's, so this marks them as ours."""
    global _own_writes
    _own_writes += 1
    try:
        yield
    finally:
        _own_writes -= 1
