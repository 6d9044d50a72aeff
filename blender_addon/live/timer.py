"""The add-on's one timer. Changes are only noted, and this cooks them, so the last value wins."""

import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future

import bpy

from sapwood.worker import client

from .. import runtime
from ..cook import scheduler
from ..cook.states import BEHIND, Event
from ..nodes import changes
from . import door, gltf_export

_IDLE_SECONDS, _BUSY_SECONDS = 0.02, 0.002
# How long the window waits for a cook. A quick one ends in its first slice, and so is not held up
# by a redraw. Writing the result comes on top.
FIRST_SLICE, _LATER_SLICES = 0.03, 0.01
# After this long, the main thread is taken to be waiting for the job that waits for it.
_MOST_SECONDS_UNHEARD = 60

_calls: deque[tuple[Callable[[], None], Future[None]]] = deque()


def on_main_thread(call: Callable[[], None]) -> None:
    """A render has a thread of its own, on which it is unsafe to write while the window draws."""
    if bpy.app.background or threading.get_ident() == threading.main_thread().ident:
        call()
        return
    done: Future[None] = Future()
    _calls.append((call, done))
    try:
        done.result(_MOST_SECONDS_UNHEARD)
    except TimeoutError:
        if done.cancel():
            raise TimeoutError("Sapwood could not bring its plants up to date") from None
        done.result()


def answer_calls() -> None:
    while _calls:
        call, done = _calls.popleft()
        if done.set_running_or_notify_cancel():
            try:
                call()
                done.set_result(None)
            except Exception as error:
                done.set_exception(error)


def redraw() -> None:
    for manager in bpy.data.window_managers:
        for area in (area for window in manager.windows for area in window.screen.areas):
            if area.type in ("VIEW_3D", "NODE_EDITOR"):
                area.tag_redraw()


def cancel_all() -> None:
    for cook in runtime.cooks.values():
        cook.send(Event.CANCEL)
    redraw()


def tick() -> float:
    answer_calls()
    client.flush()
    gltf_export.remove_meshes()
    cooks = [each for each in runtime.cooks.values() if each.is_busy]
    if bpy.app.is_job_running("RENDER") or not (cooks or changes.is_any_noted):
        return _IDLE_SECONDS
    is_running = any(each.task for each in cooks)
    try:
        if changes.is_any_noted or scheduler.has_work(cooks, time.monotonic() + _LATER_SLICES):
            door.update(seconds=_LATER_SLICES if is_running else FIRST_SLICE)
        elif not is_running:
            return _IDLE_SECONDS
    except Exception:  # Blender drops a timer that raises, and nothing would update again
        traceback.print_exc()
        cancel_all()
    redraw()
    if any(each.state in BEHIND for each in runtime.cooks.values()) and not bpy.app.background:
        bpy.ops.sapwood.watch_for_escape("INVOKE_DEFAULT")
    return _BUSY_SECONDS
