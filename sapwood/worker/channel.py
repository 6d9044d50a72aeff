"""Messages over a socket. Unlike multiprocessing's, a large one can be sent or read in slices."""

import math
import pickle
import socket
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from ..util.arrays import Array

# Smaller arrays are copied into the pickle, which saves a system call for each.
_LEAST_BYTES_APART = 1 << 14
# For how long bytes that need no waiting are moved, however short the slice.
_LEAST_SECONDS = 0.003


def parts_of(message: object) -> list[memoryview]:
    """Their number and sizes, the pickle, and its large arrays."""
    apart: list[memoryview] = []

    def is_inline(buffer: pickle.PickleBuffer) -> bool:
        apart.extend([buffer.raw()] * (buffer.raw().nbytes >= _LEAST_BYTES_APART))
        return buffer.raw().nbytes < _LEAST_BYTES_APART

    parts = [memoryview(pickle.dumps(message, 5, buffer_callback=is_inline)), *apart]
    return [np.array([len(parts), *map(len, parts)], np.int64).data.cast("B"), *parts]


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.outbox: deque[memoryview] = deque()
        self._inbox: deque[Any] = deque()
        self._to_fill = (each.data.cast("B") for each in self._arrays_to_fill())
        self._unfilled = next(self._to_fill)

    def _arrays_to_fill(self) -> Iterator[Array]:
        while True:
            yield (count := np.empty(1, np.int64))
            yield (sizes := np.empty(count[0], np.int64))
            yield from (parts := deque(np.empty(size, np.uint8) for size in sizes))
            self._inbox.append(pickle.loads(parts.popleft().data, buffers=parts))
            parts.clear()

    def _move_bytes(self) -> None:
        if self.outbox:
            sent, first = self.connection.send(self.outbox[0]), self.outbox.popleft()
            self.outbox.extendleft([first[sent:]] * (sent < len(first)))
        elif count := self.connection.recv_into(self._unfilled):
            self._unfilled = self._unfilled[count:] or next(self._to_fill)
        else:
            raise ConnectionResetError

    def receive(self, seconds: float = math.inf) -> Any | None:
        """Sends the outbox, and then waits for a message. Raises OSError if the other has gone."""
        start = time.monotonic()
        with suppress(BlockingIOError, TimeoutError):
            while (
                not self._inbox and (spent := time.monotonic() - start) < seconds + _LEAST_SECONDS
            ):
                self.connection.settimeout(None if seconds == math.inf else max(seconds - spent, 0))
                self._move_bytes()
        return self._inbox.popleft() if self._inbox else None
