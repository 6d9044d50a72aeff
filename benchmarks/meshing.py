"""From a skeleton to triangles. Run: python -m benchmarks.meshing"""

from functools import partial

from sapwood import Evaluator, Skeleton, meshing, presets

from .timing import ms, race, row, table


def main() -> None:
    graph = presets.load("OAK")
    graph.set("Scatter", count=75_000)
    oak = Evaluator().cook(graph)
    assert isinstance(oak, Skeleton)
    runs = [partial(meshing.wood, oak, welded=welded) for welded in (False, True)]
    times = race(*runs)
    table(f"An oak's wood, {len(oak):,} nodes", "Triangles", "Time", "Against tubes")
    for name, run, time in zip(("Tubes", "Welded"), runs, times, strict=True):
        row(name, f"{len(run()):,}", ms(time), f"{time / times[0]:.1f}×")


if __name__ == "__main__":
    main()
