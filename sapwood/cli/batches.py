"""Runs the cooks of one command side by side, and shows how far they are."""

import sys
import threading
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from ..graph.evaluator import Status
from ..util.work import core_count

Result = TypeVar("Result")
Cook = Generator[Status, None, Result]

# Each holds a plant and its mesh in memory.
MOST_AT_ONCE = 16
_QUIET_SECONDS, _TERMINAL_SECONDS, _LOG_SECONDS, _WIDTH = 1, 0.1, 3, 30


class _Progress:
    """After the first second: on one line of a terminal, or now and then in a log."""

    def __init__(self) -> None:
        self._is_terminal, self._is_shown = sys.stderr.isatty(), False
        self._due = time.monotonic() + _QUIET_SECONDS

    def show(self, line: str) -> None:
        if time.monotonic() >= self._due:
            text = f"\r{line:<{_WIDTH}}" if self._is_terminal else line + "\n"
            print(text, end="", file=sys.stderr, flush=True)
            pause = _TERMINAL_SECONDS if self._is_terminal else _LOG_SECONDS
            self._due, self._is_shown = time.monotonic() + pause, self._is_terminal

    def clear(self) -> None:
        if self._is_shown:
            print(f"\r{'':<{_WIDTH}}\r", end="", file=sys.stderr, flush=True)
        self._is_shown = False


def _finish(cook: Cook[Result], on_step: Callable[[Status], None]) -> Result:
    while True:
        try:
            status = next(cook)
        except StopIteration as end:
            return end.value
        on_step(status)


def _alone(cook: Cook[Result]) -> Result:
    progress = _Progress()
    try:
        return _finish(cook, lambda status: progress.show(f"{status.node} {status.share:.0%}"))
    finally:
        progress.clear()


def results(cooks: Sequence[Cook[Result]], is_thread_safe: bool) -> Generator[Result, None, None]:
    """In order. An error or an interrupt stops the other cooks at their next step."""
    if len(cooks) == 1 or not is_thread_safe:
        yield from map(_alone, cooks)
        return
    progress, is_over = _Progress(), threading.Event()

    def check(status: Status) -> None:
        if is_over.is_set():
            raise InterruptedError

    pool = ThreadPoolExecutor(min(core_count(), MOST_AT_ONCE))
    try:
        for done, future in enumerate([pool.submit(_finish, cook, check) for cook in cooks]):
            progress.show(line := f"{done:,} of {len(cooks):,} plants")
            while wait([future], _TERMINAL_SECONDS).not_done:
                progress.show(line)
            progress.clear()
            yield future.result()
    finally:
        is_over.set()
        pool.shutdown(cancel_futures=True)
        progress.clear()
