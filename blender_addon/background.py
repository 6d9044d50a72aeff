"""Runs work that holds no Blender data on threads, so that the window stays live.

Blender does not support threads that outlive their script. So a thread stops by itself, after the
step that it is in, once its task is dropped or nobody has asked for it for a second.
"""

import gc
import math
import os
import threading
import time
import weakref
from collections.abc import Callable, Generator
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")

_UNASKED_SECONDS = 1.0
# One more than the cores, so that a dropped task in a long step does not hold up its successor.
_MOST_THREADS = min((os.cpu_count() or 1) + 1, 5)

_threads: list[threading.Thread] = []
_has_paused_collection = False


def is_busy() -> bool:
    """Also restarts the garbage collector, if the last thread has ended."""
    global _has_paused_collection
    _threads[:] = [each for each in _threads if each.is_alive()]
    if _has_paused_collection and not _threads:
        _has_paused_collection = False
        gc.enable()
    return bool(_threads)


def join_all() -> None:
    for thread in _threads:
        thread.join()
    is_busy()


def _start(task: "Task[Any]") -> threading.Thread | None:
    global _has_paused_collection
    if is_busy() and len(_threads) >= _MOST_THREADS:
        return None
    # A collection on the thread could free any add-on's GPU objects, which need the main one.
    _has_paused_collection |= gc.isenabled()
    gc.disable()
    thread = threading.Thread(target=_work, args=(weakref.ref(task),), name="Sapwood")
    thread.start()
    _threads.append(thread)
    return thread


def _work(reference: "weakref.ref[Task[Any]]") -> None:
    while (task := reference()) and task.step():
        del task


class Task(Generic[Result]):
    """Without `may_leave_main`, its steps run in slices on the thread that asks for it."""

    def __init__(self, steps: Generator[Any, None, Result], may_leave_main: bool = True) -> None:
        self._steps, self._may_leave_main = steps, may_leave_main
        self._thread: threading.Thread | None = None
        self._wanted_until = 0.0
        self._end: Exception | None = None
        self.status: Any = None  # what it last yielded

    @classmethod
    def of(cls, compute: Callable[[], Result]) -> "Task[Result]":
        def steps() -> Generator[None, None, Result]:
            yield
            return compute()

        return cls(steps())

    def step(self) -> bool:
        """Returns whether to go on."""
        if self._end is not None or time.monotonic() >= self._wanted_until:
            return False
        try:
            self.status = next(self._steps)
        except Exception as end:  # `result` raises it again, on the main thread
            # The first frame holds this task, which would then wait for the garbage collector.
            self._end = end.with_traceback(end.__traceback__ and end.__traceback__.tb_next)
        return True

    def advance(self, seconds: float) -> bool:
        """Waits for up to this long, and returns whether it has ended."""
        if self._may_leave_main and seconds < math.inf:
            self._wanted_until = time.monotonic() + seconds + _UNASKED_SECONDS
            if self._end is None and not (self._thread and self._thread.is_alive()):
                self._thread = _start(self)
            if self._thread:
                self._thread.join(seconds)
        else:
            self._wanted_until = 0
            if self._thread:
                self._thread.join()
            self._wanted_until = time.monotonic() + seconds
            while self.step():
                pass
        is_busy()
        return self._end is not None

    def result(self) -> Result:
        """Once it has ended."""
        assert self._end is not None
        if isinstance(self._end, StopIteration):
            return self._end.value
        raise self._end


class Slot:
    """Holds the one task whose result is wanted, for a caller that asks again until it is there."""

    def __init__(self) -> None:
        self._held: tuple[object, Task[Any]] | None = None

    def ask(
        self, key: object, prepare: Callable[[], Callable[[], Result]], seconds: float
    ) -> Task[Result] | None:
        """Returns the task once it has ended. For a new key, `prepare` reads from Blender, and
        returns the rest of the work."""
        if self._held is None or self._held[0] != key:
            self._held = key, Task.of(prepare())
        if not (task := self._held[1]).advance(seconds):
            return None
        self._held = None
        return task
