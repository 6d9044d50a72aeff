"""The surface of thick wood. Run: python -m benchmarks.close_ups"""

from dataclasses import replace
from functools import partial

import numpy as np

from sapwood import Evaluator, Skeleton, meshing, presets, stages
from sapwood.meshing.curves import Curves, limb_curves
from sapwood.meshing.limbs import Limbs
from sapwood.meshing.thick_wood import thick_wood
from sapwood.skeleton.rebuilding import merge
from sapwood.util.arrays import bounds

from .timing import ms, race, row, table


def _triangles(curves: Curves) -> int:
    assert curves.close_up is not None
    thick = thick_wood(Limbs.of(curves), curves.close_up)
    return (thick.faces.shape[1] - 2) * len(thick.faces) if thick else 0


def _with_budget(tree: Skeleton, triangles: int) -> Skeleton:
    return replace(tree, strands=tree.strands and tree.strands._replace(triangles=triangles))


def main() -> None:
    oak = Evaluator().cook(presets.load("ENGLISH_OAK"))
    assert isinstance(oak, Skeleton)
    cases = {"The default": oak}
    cases |= {f"A budget of {each:,}": _with_budget(oak, each) for each in (100_000, 1_600_000)}
    for gap in (20, 2000):
        other = stages.Transform(move=(gap, gap, gap)).run(stages.Context(), oak)
        cases[f"Two, {gap:,} m apart on each axis"] = _with_budget(merge(oak, other), 800_000)
    runs = [partial(_triangles, limb_curves(tree)) for tree in cases.values()]
    times, counts = race(*runs), [run() for run in runs]
    table("The 60-year English Oak", "Box", "Triangles", "Time", "A triangle, against the first")
    for (name, tree), time, count in zip(cases.items(), times, counts, strict=True):
        volume = np.prod(np.ptp(bounds(tree.positions), axis=0))
        cost = time / count / (times[0] / counts[0])
        row(name, f"{volume:,.0f} m³", f"{count:,}", ms(time), f"{cost:.2f}×")

    wholes = [partial(meshing.wood, oak, welded=welded) for welded in (False, True)]
    table("All of its wood, as Make Mesh makes it", "Triangles", "Time")
    for name, whole, time in zip(("Plain", "Welded"), wholes, race(*wholes, rounds=3), strict=True):
        row(name, f"{len(whole()):,}", ms(time))


if __name__ == "__main__":
    main()
