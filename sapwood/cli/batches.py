"""Runs the cooks of one command side by side, and shows how far they are."""

import ctypes
import signal
import sys
import threading
import time
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack

from ..graph.evaluator import Status
from ..util.work import core_count

# It yields None once its drafts are whole. After that it only puts them in place and lists them.
Cook = Generator[Status | None, None, None]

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


def _deliver(cook: Cook) -> None:
    """A signal waits until the files are in place and listed."""
    is_main, caught = threading.current_thread() is threading.main_thread(), []
    with ExitStack() as held:
        for number in (signal.SIGINT, signal.SIGTERM) if is_main else ():
            before = signal.signal(number, lambda number, _: caught.append(number))
            held.callback(signal.signal, number, before)
        next(cook, None)
    if caught:
        signal.raise_signal(caught[0])


def _in_turn(cooks: Sequence[Cook], progress: _Progress) -> None:
    for cook in cooks:
        while status := next(cook):
            progress.show(f"{status.node} {status.share:.0%}")
        progress.clear()
        _deliver(cook)


def _side_by_side(cooks: Sequence[Cook], progress: _Progress) -> None:
    is_over, busy = threading.Event(), set[int]()

    def draft(cook: Cook) -> None:
        try:
            busy.add(threading.get_ident())
            while not is_over.is_set() and next(cook):
                pass
        finally:
            busy.discard(threading.get_ident())

    pool = ThreadPoolExecutor(min(core_count(), MOST_AT_ONCE))
    try:
        for done, future in enumerate([pool.submit(draft, cook) for cook in cooks]):
            progress.show(line := f"{done:,} of {len(cooks):,} plants")
            while wait([future], _TERMINAL_SECONDS).not_done:
                progress.show(line)
            progress.clear()
            future.result()
            _deliver(cooks[done])
    finally:
        is_over.set()
        # Meshing and writing take seconds in one step, and a signal stops only the main thread.
        for thread in filter(busy.__contains__, list(busy)):
            stop = ctypes.py_object(KeyboardInterrupt)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), stop)
        pool.shutdown(cancel_futures=True)


def run(cooks: Sequence[Cook], is_thread_safe: bool) -> None:
    """Delivers them in order. An error or an interrupt stops the rest, and drops their drafts."""
    with ExitStack() as ending:
        ending.callback((progress := _Progress()).clear)
        for cook in cooks:
            ending.callback(cook.close)
        (_side_by_side if is_thread_safe and len(cooks) > 1 else _in_turn)(cooks, progress)
