"""How the grower's cost follows threads, the rule, the size and the shape of the cloud.

Run: python -m benchmarks.scaling
"""

import math
from functools import partial

import numpy as np

from . import scenes
from .memory import peak_bytes
from .timing import ms, race, row, table

REACHES = {"8 steps": 8, "infinite": math.inf}


def threads() -> None:
    table("Ball, reach", "One thread", "Two", "Gain")
    for count in (1000, 10_000, 100_000, 1_000_000):
        scene = scenes.ball(count)
        for name, reach in REACHES.items():
            runs = (partial(scene.grow, reach, threads=threads) for threads in (1, 2))
            one, two = race(*runs, rounds=max(5, 300_000 // count))
            row(f"{count:,}, {name}", ms(one), ms(two), f"{one / two:.2f}×")


def rules() -> None:
    table("Ball, reach", "Plain, a node", "Fork angle 55°, 4 waves", "Ratio")
    for count in (100_000, 1_000_000):
        scene = scenes.ball(count)
        for name, reach in REACHES.items():
            runs = (partial(scene.grow, reach), partial(scene.grow, reach, fork_angle=55, waves=4))
            plain, forked = np.divide(race(*runs, rounds=3), [len(run()) for run in runs]) * 1e9
            row(
                f"{count:,}, {name}",
                f"{plain:.0f} ns",
                f"{forked:.0f} ns",
                f"{forked / plain:.1f}×",
            )


def sizes() -> None:
    table("Ball, 8 steps", "Time", "Against a million", "Peak bytes an attractor")
    counts = (1_000_000, 10_000_000)
    times = race(*(partial(scenes.ball(count).grow, 8) for count in counts), rounds=3)
    for count, time in zip(counts, times, strict=True):
        peak = peak_bytes(partial(scenes.ball(count).grow, 8))
        row(f"{count:,}", ms(time), f"{time / times[0]:.1f}×", f"{peak / count:.0f}")


def awkward_clouds(count: int = 1_000_000) -> None:
    table("A million points, reach", "Time", "Against a ball: an attractor", "A node")
    even = scenes.ball(count)
    clouds = {
        "Two balls, 10 radii apart": scenes.two_balls(count, 10),
        "Two balls, 100 radii apart": scenes.two_balls(count, 100),
        "An outlier at 100 radii": scenes.with_outlier(count, 100),
        "Copies of one point": scenes.copies(count),
    }
    for name, scene in clouds.items():
        for reach_name, reach in REACHES.items():
            runs = (partial(scene.grow, reach), partial(even.grow, reach))
            own, usual = race(*runs, rounds=2)
            nodes, usual_nodes = (len(run()) for run in runs)
            ratios = (own / usual, own / nodes / (usual / usual_nodes))
            row(f"{name}, {reach_name}", ms(own), *(f"{ratio:,.2f}×" for ratio in ratios))


if __name__ == "__main__":
    threads()
    rules()
    sizes()
    awkward_clouds()
