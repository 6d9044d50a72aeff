"""Long work is a generator: it yields the share that is done, and returns its result.

The caller can show progress between the yields, or cancel by not resuming it.
"""

import os
from collections.abc import Generator
from typing import Any, TypeVar

Result = TypeVar("Result")
Work = Generator[float, None, Result]


def core_count() -> int:
    """Of those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def finish(work: Generator[Any, None, Result]) -> Result:
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value
