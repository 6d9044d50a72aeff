"""Peak memory. It needs Linux."""

import multiprocessing
import re
from collections.abc import Callable
from pathlib import Path

from .timing import seconds


def _resident(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def peak_of(action: Callable[[], object]) -> int:
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before = _resident("VmRSS")
    action()
    return _resident("VmHWM") - before


def seconds_and_peak(action: Callable[[], object]) -> tuple[float, int]:
    times: list[float] = []
    peak = peak_of(lambda: times.append(seconds(action)))
    return times[0], peak


def peak_bytes(action: Callable[[], object]) -> int:
    """Beyond what the action holds already, and with its result. It runs in a fresh process."""
    with multiprocessing.get_context("spawn").Pool(1) as fresh:
        return fresh.apply(peak_of, [action])
