"""Blender's side of the worker. It has no threads: a task moves on when it is asked to."""

import itertools
import math
import pickle
import socket
import subprocess
import sys
import time
import weakref
from collections.abc import Callable, Generator, Iterable
from functools import partial
from typing import Any, Generic, TypeVar

from ..graph import Graph
from ..graph.evaluator import Status
from ..stages.declaration import Value
from .cache import Cache, Meshes
from .channel import Channel, parts_of

Result = TypeVar("Result")
Steps = Generator[Status | None, None, Result]

_START = """
import pickle, socket, sys
sys.path[:], handle = pickle.load(sys.stdin.buffer)
from sapwood.worker.server import serve
serve(socket.fromshare(handle) if sys.platform == "win32" else socket.socket(fileno=handle))
"""
_ENDED = "The process that grows plants has ended, perhaps for lack of memory"
_numbers = itertools.count(1)


class _Worker:
    def __init__(self) -> None:
        self.tasks: weakref.WeakValueDictionary[int, Task[Any]] = weakref.WeakValueDictionary()
        self.is_ready = False
        ours, theirs = socket.socketpair()
        self.channel, command = Channel(ours), [sys.executable or "", "-P", "-c", _START]
        with theirs:
            if sys.platform == "win32":
                flags = subprocess.CREATE_NO_WINDOW
                self.process = subprocess.Popen(command, stdin=subprocess.PIPE, creationflags=flags)
                handle = theirs.share(self.process.pid)
            else:
                handle = theirs.fileno()
                self.process = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[handle])
            assert self.process.stdin
            with self.process.stdin as pipe:
                pickle.dump((list(map(str, sys.path)), handle), pipe)

    def post(self, *request: object) -> None:
        self.channel.outbox.extend(parts_of(request))

    def poll(self, seconds: float) -> None:
        """Hands one message to its task, if one comes in time."""
        try:
            number, kind, value = self.channel.receive(seconds) or (0, "", None)
        except (OSError, MemoryError):
            self.stop(has_failed=True)
            return
        self.is_ready |= kind == "ready"
        if task := self.tasks.get(number):
            task.hear(kind, value)

    def stop(self, has_failed: bool = False) -> None:
        global _worker, _can_start
        _worker, _can_start = None, self.is_ready or not has_failed
        self.channel.connection.close()
        self.process.kill()
        self.process.wait()
        for task in list(self.tasks.values()):
            task.worker = None
            if _can_start and not task.has_ended:
                task.hear("error", ValueError(_ENDED))


_worker: _Worker | None = None
_can_start = True


def start() -> _Worker | None:
    """None if this Python cannot start another. Tasks then run here, in slices."""
    global _worker, _can_start
    if _worker and _worker.process.poll() is not None:
        _worker.poll(0)
    if _worker is None and _can_start:
        try:
            _worker = _Worker()
        except OSError:
            _can_start = False
    return _worker


def stop() -> None:
    if _worker:
        _worker.stop()


def flush() -> None:
    """Sends the cancellations that are waiting."""
    if _worker and _worker.channel.outbox:
        _worker.poll(0)


class Task(Generic[Result]):
    """Dropping it cancels it. Without a worker, its steps run while it is waited for."""

    def __init__(
        self, steps: Steps[Result], worker: _Worker | None = None, *request: object
    ) -> None:
        self._steps, self.worker = steps, worker
        self._end: tuple[str, Any] | None = None
        self.status: Status | None = None
        if worker:
            worker.tasks[number := next(_numbers)] = self
            worker.post(request[0], number, *request[1:])
            weakref.finalize(self, worker.post, "cancel", number)
            worker.poll(0)

    @classmethod
    def of(cls, result: Result) -> "Task[Result]":
        """One that has ended already."""
        task = cls(_one_step(lambda: result))
        task.wait()
        return task

    @property
    def has_ended(self) -> bool:
        return self._end is not None

    def hear(self, kind: str, value: Any) -> None:
        if kind == "status":
            self.status = value
        else:
            self._end = kind, value

    def _step(self) -> None:
        try:
            self.status = next(self._steps)
        except StopIteration as end:
            self.hear("result", end.value)
        except Exception as error:
            self.hear("error", error)

    def wait(self, seconds: float = math.inf) -> bool:
        """Returns whether it has ended."""
        deadline = time.monotonic() + seconds
        while not self.has_ended and (left := deadline - time.monotonic()) > 0:
            if self.worker:
                self.worker.poll(left)
            else:
                self._step()
        return self.has_ended

    def result(self) -> Result:
        self.wait()
        assert self._end
        if self._end[0] == "error":
            raise self._end[1]
        return self._end[1]


def _one_step(function: Callable[[], Result]) -> Steps[Result]:
    yield None
    return function()


def compute(function: Callable[..., Result], *arguments: object) -> Task[Result]:
    """The function must be one of this package's."""
    call = partial(function, *arguments)
    return Task(_one_step(call), start(), "compute", call)


def can_leave_process(graphs: Iterable[Graph]) -> bool:
    """A user's stage may use bpy, and may be in no file that the worker could import."""
    every = (each for graph in graphs for each in (graph, *graph.groups.values()))
    return all(node.stage.is_built_in() for graph in every for node in graph.nodes.values())


class CacheProxy:
    """Stands for a Cache in the worker, which goes when this does."""

    def __init__(self) -> None:
        self._key, self._local = next(_numbers), Cache()
        self._worker: _Worker | None = None
        self._digests: dict[str, str] = {}  # of the meshes that the worker has
        self._results: dict[tuple[str, str | None], Value | None] = {}

    @property
    def is_lost(self) -> bool:
        """Whether its worker has ended."""
        return self._worker is not None and self._worker is not _worker

    def run(
        self,
        method: Callable[..., Steps[Result]],
        meshes: Meshes,
        *arguments: object,
        is_local: bool,
    ) -> Task[Result]:
        """`method` is one of Cache's."""

        def steps() -> Steps[Result]:
            return (yield from method(self._local, self._local.with_known(meshes), *arguments))

        self._results = {key: each for key, each in self._results.items() if each is not None}
        if (worker := None if is_local else start()) is None:
            return Task(steps())
        if worker is not self._worker:
            self._worker, self._digests = worker, {}
            weakref.finalize(self, worker.post, "forget", self._key)
        sent, self._digests = self._digests, {name: each.digest for name, each in meshes.items()}
        changed = {n: None if sent.get(n) == each.digest else each for n, each in meshes.items()}
        return Task(steps(), worker, "cook", self._key, method, changed, *arguments)

    def result(self, stamp: str, node: str | None = None) -> Value | None:
        """As Cache.result. It waits for the worker, once for each node of a cook."""
        if (stamp, node) not in self._results:
            value = self._local.result(stamp, node)
            if value is None and _worker and self._worker is _worker:
                value = Task(
                    _one_step(lambda: None), _worker, "result", self._key, stamp, node
                ).result()
            self._results = {key: each for key, each in self._results.items() if key[0] == stamp}
            self._results[stamp, node] = value
        return self._results[stamp, node]
