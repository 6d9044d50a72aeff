"""Each graph's runtime state. None of it is saved or affected by undo."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from sapwood import Evaluator, GraphError


@dataclass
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
    # That cook's result.
    result: Any = None
    # The running cook, cached sources, and last transforms and frame. The plants layer owns these.
    job: Any = None
    shapes: dict[tuple[Any, ...], Any] = field(default_factory=dict)
    meshes: dict[str, Any] = field(default_factory=dict)
    seen: Any = None
    frame: int | None = None
    # When its geometry last changed, by `time.monotonic`; None once its thick wood is complete.
    changed_at: float | None = None


# By session_uid, which survives undo and renaming.
_activities: dict[int, Activity] = {}
_own_writes = 0


def of(tree: Any) -> Activity:
    if tree.session_uid not in _activities:
        _activities[tree.session_uid] = Activity()
    return _activities[tree.session_uid]


def everything() -> list[Activity]:
    return list(_activities.values())


def keep_only(trees: list[Any]) -> None:
    for uid in _activities.keys() - {tree.session_uid for tree in trees}:
        del _activities[uid]


def mark_dirty(tree: Any) -> None:
    if not _own_writes:
        of(tree).is_dirty = True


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
