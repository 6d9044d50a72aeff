"""The worker process. It ends when its socket closes, so it never outlives Blender."""

import os
import signal
import socket
import sys
import threading
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, cast

from ..growth import checkpoints
from ..util.work import core_count
from .cache import Cache
from .channel import Channel, parts_of

_STATUS_SECONDS = 0.05


class _Server:
    """Each public method answers the request of its name."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection, self._sending = connection, threading.Lock()
        self._caches: defaultdict[int, Cache] = defaultdict(Cache)
        self._wanted: set[int] = set()
        # One more than the cores, so that a cancelled cook in a long step holds up no other.
        self._cooks = ThreadPoolExecutor(min(core_count() + 1, 5))
        # These cannot be stopped, and a mesher takes much memory.
        self._single_steps = ThreadPoolExecutor(1)

    def send(self, task: int, kind: str, value: object) -> None:
        parts = parts_of((task, kind, value))
        with self._sending:
            for part in parts:
                self._connection.sendall(part)

    def _answer(self, task: int, compute: Callable[[], object]) -> None:
        try:
            if task in self._wanted:
                result = compute()
                if task in self._wanted:
                    self.send(task, "result", result)
        except Exception as error:
            error.add_note("".join(traceback.format_tb(error.__traceback__)))
            self.send(task, "error", error)
        self.cancel(task)

    def _last_of(self, task: int, steps: Generator[object, None, object]) -> object:
        due = time.monotonic() + _STATUS_SECONDS
        try:
            while task in self._wanted:
                status = next(steps)
                if time.monotonic() > due:
                    self.send(task, "status", status)
                    due = time.monotonic() + _STATUS_SECONDS
        except StopIteration as end:
            return end.value
        return None

    def cook(self, task: int, key: int, method: Any, meshes: Any, *arguments: object) -> None:
        cache = self._caches[key]
        steps = method(cache, cache.with_known(meshes), *arguments)
        self._wanted.add(task)
        self._cooks.submit(self._answer, task, lambda: self._last_of(task, steps))

    def compute(self, task: int, function: Callable[[], object]) -> None:
        self._wanted.add(task)
        self._single_steps.submit(self._answer, task, function)

    def result(self, task: int, key: int, stamp: str, node: str | None) -> None:
        self._wanted.add(task)
        self._answer(task, lambda: self._caches[key].result(stamp, node))

    def cancel(self, task: int) -> None:
        self._wanted.discard(task)

    def forget(self, key: int) -> None:
        self._caches.pop(key, None)
        if not self._caches:
            checkpoints.forget()


def serve(connection: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C in a terminal is meant for Blender
    sys.setswitchinterval(0.001)  # so that a request is read at once during a cook
    server, channel = _Server(connection), Channel(connection)
    try:
        server.send(0, "ready", None)
        while True:
            name, *arguments = cast(tuple[Any, ...], channel.receive())
            getattr(server, name)(*arguments)
            del arguments
    except OSError:
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
