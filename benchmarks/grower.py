"""The C core against incremental SciPy, on one thread. Run: python -m benchmarks.grower [PLOT]"""

import math
import sys
from functools import partial

from matplotlib.figure import Figure

from sapwood.growth.kernels import KERNELS

from . import scenes, scipy_baseline
from .timing import ms, race, row, table

OURS_PER_ROUND = 5


def compare(name: str, scene: scenes.Scene, reach: float) -> dict[str, float]:
    """Returns each kernel's speed, in SciPy's."""
    step, grown = scene.spacing / 2, []

    def theirs() -> None:
        grown.append(len(scipy_baseline.grow(*scene[:2], step, scene.spacing, reach * step)))

    ours = [partial(scene.grow, reach, kernel=kernel) for kernel in KERNELS]
    scipy, *times = race(theirs, *ours * OURS_PER_ROUND, rounds=3)
    best = {kernel: min(times[i :: len(KERNELS)]) for i, kernel in enumerate(KERNELS)}
    ratios = {kernel: scipy / time for kernel, time in reversed(best.items())}
    nodes = f"{len(scene.grow(reach)):,} / {grown[0]:,}"
    row(name, nodes, ms(scipy), ms(min(times)), *(f"{ratio:.0f}×" for ratio in ratios.values()))
    return ratios


def plot(ratios: dict[str, dict[str, float]], path: str) -> None:
    figure = Figure((7, 3.2), layout="constrained")
    axes, height = figure.subplots(), 0.8 / len(KERNELS)
    for number, kernel in enumerate(reversed(KERNELS)):
        places = [line - 0.4 + (number + 0.5) * height for line in range(len(ratios))]
        bars = axes.barh(places, [each[kernel] for each in ratios.values()], height, label=kernel)
        axes.bar_label(bars, fmt="%.0f×", padding=2, fontsize=8)
    axes.set_yticks(range(len(ratios)), list(ratios))
    axes.set_xlabel("Times as fast as incremental SciPy, on one thread")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(title="Kernel", frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    table("Scene, reach", "Nodes, ours / SciPy's", "SciPy", "Sapwood", *reversed(KERNELS))
    cases = {
        "ball-100k, 8 steps": (scenes.ball(100_000), 8),
        "ball-100k, infinite": (scenes.ball(100_000), math.inf),
        "shell-100k, 8 steps": (scenes.shell(100_000), 8),
        "ball-1M, 8 steps": (scenes.ball(1_000_000), 8),
    }
    ratios = {name: compare(name, *case) for name, case in cases.items()}
    if sys.argv[1:]:
        plot(ratios, sys.argv[1])


if __name__ == "__main__":
    main()
