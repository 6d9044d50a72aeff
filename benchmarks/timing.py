"""A stopwatch, and the tables that its times go in."""

import os
import time
from collections.abc import Callable

# With this in its environment, a benchmark prints it before each change, and waits for a line.
TAKES_TURNS = "SAPWOOD_TAKES_TURNS"


def take_turn() -> None:
    if TAKES_TURNS in os.environ:
        print(TAKES_TURNS, flush=True)
        input()


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def race(*actions: Callable[[], object], rounds: int = 5) -> list[float]:
    """Each one's best time. They take turns, so that a slow spell of the machine falls on all."""
    times = [[seconds(action) for action in actions] for _ in range(rounds)]
    return [min(own) for own in zip(*times, strict=True)]


def ms(time: float) -> str:
    return f"{time * 1e3:,.{int(time < 0.1)}f} ms"


def row(*cells: object) -> None:
    print("", *(f" {cell} " for cell in cells), "", sep="|", flush=True)


def table(*headings: str) -> None:
    print()
    row(*headings)
    print("|---" * len(headings) + "|")
