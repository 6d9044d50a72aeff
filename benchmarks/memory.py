"""Peak memory. It needs Linux."""

import multiprocessing
import re
from collections.abc import Callable
from pathlib import Path

from .timing import seconds


def _resident(process: str, field: str) -> int:
    status = Path("/proc", process, "status").read_text()
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", status)[0])


def _processes() -> list[str]:
    """This one, and those that it has started, such as the add-on's worker."""
    lists = Path("/proc/self/task").glob("*/children")
    return ["self", *(child for each in lists for child in each.read_text().split())]


def resident_peak() -> int:
    """The sum of each process's own peak."""
    return sum(_resident(each, "VmHWM") for each in _processes())


def peak_of(action: Callable[[], object]) -> int:
    """Beyond what is held already."""
    for each in _processes():
        Path("/proc", each, "clear_refs").write_text("5")  # forgets the peak so far
    before = sum(_resident(each, "VmRSS") for each in _processes())
    action()
    return resident_peak() - before


def seconds_and_peak(action: Callable[[], object]) -> tuple[float, int]:
    times: list[float] = []
    peak = peak_of(lambda: times.append(seconds(action)))
    return times[0], peak


def peak_bytes(action: Callable[[], object]) -> int:
    """Beyond what the action holds already, and with its result. It runs in a fresh process."""
    with multiprocessing.get_context("spawn").Pool(1) as fresh:
        return fresh.apply(peak_of, [action])
