"""The C core against incremental SciPy, on one thread. Run: python -m benchmarks.grower"""

import math
from typing import Any

import sapwood
from sapwood.kernels import KERNELS

from . import scenes, scipy_baseline
from .timing import seconds

ROUNDS = 3
OURS_PER_ROUND = 5


def compare(name: str, scene: scenes.Scene, reach_in_steps: float) -> None:
    attractors, roots, spacing = scene
    step, reach = spacing / 2, reach_in_steps * spacing / 2
    nodes = {}

    def ours(kernel: str = "fastest") -> None:
        lengths = {"step": step, "kill_distance": spacing, "influence_distance": reach}
        nodes["ours"] = len(sapwood.grow(attractors, roots, **lengths, threads=1, kernel=kernel))

    def theirs() -> None:
        nodes["theirs"] = len(scipy_baseline.grow(attractors, roots, step, spacing, reach))

    # Interleaved, so that a slow spell of the machine falls on both.
    fast = portable = scipy = math.inf
    for _ in range(ROUNDS):
        scipy = min(scipy, seconds(theirs))
        portable = min(portable, seconds(lambda: ours("portable")))
        fast = min(fast, *(seconds(ours) for _ in range(OURS_PER_ROUND)))
    print(
        f"| {name} | {nodes['ours']:,} / {nodes['theirs']:,} | {scipy * 1e3:,.0f} ms "
        f"| {fast * 1e3:.1f} ms | {scipy / fast:.0f}× | {scipy / portable:.0f}× |"
    )


def closed_veins(count: int) -> None:
    disk = sapwood.shapes.flat("disk", 2, 2)
    attractors = sapwood.scatter(disk.vertices, disk.triangles, count, "surface")

    def best(**settings: Any) -> float:
        return min(
            seconds(lambda: sapwood.grow(attractors, (0, 0, 0), **settings)) for _ in range(ROUNDS)
        )

    print("\n| Disk of 10,000, reach | Closed veins | Against open ones |\n|---|---|---|")
    for name, reach in (("16 steps", 0.16), ("infinite", math.inf)):
        closed, plain = (best(influence_distance=reach, closed=each) for each in (True, False))
        print(f"| {name} | {closed * 1e3:.0f} ms | {closed / plain:.0f}× |")


def main() -> None:
    kernel = KERNELS[-1]
    print(f"| Scene | Nodes, ours / SciPy's | SciPy | Sapwood ({kernel}) | Ratio | Portable |")
    print("|---|---|---|---|---|---|")
    compare("ball-100k, 8 steps", scenes.ball(100_000), 8)
    compare("ball-100k, infinite", scenes.ball(100_000), math.inf)
    compare("shell-100k, 8 steps", scenes.shell(100_000), 8)
    closed_veins(10_000)


if __name__ == "__main__":
    main()
