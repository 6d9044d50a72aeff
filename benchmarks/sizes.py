"""How well the species fill hard shapes, and how their sizes compare with those of measured trees.

Run: python -m benchmarks.sizes [TABLE.csv]; the table has species, trunk_cm, height_m and crown_m.
"""

import csv
import sys
from pathlib import Path
from typing import Any

import numpy as np

from sapwood import Evaluator, Mesh, Skeleton, presets
from sapwood.analysis.sizes import among_peers, measures_of
from tests.crowns import SHAPES, outline_overlap

from .timing import row, table

AGES, SEEDS = (15, 20, 30, 40, 60, 80, 100, 150), range(3)


def grown(name: str, source: Mesh | None = None, **years: Any) -> Skeleton:
    graph = presets.load(name, source)
    graph.set("Years", **years)
    graph.mute("Buttresses")
    tree = Evaluator().cook(graph, {"Object": source} if source else {}, "Leaves")
    assert isinstance(tree, Skeleton)
    return tree


def overlaps() -> None:
    table("Least overlap", *SHAPES)
    for name in presets.SPECIES:
        found = (
            [outline_overlap(grown(name, shape, seed=k).foliage.positions, shape) for k in SEEDS]
            for shape in SHAPES.values()
        )
        row(name, *(f"{min(each):.2f}" for each in found))


def against(path: Path) -> None:
    with path.open(newline="", encoding="utf-8-sig") as file:
        trees = list(csv.DictReader(file))
    table("Species", "In range", "Of", "Most nodes, over the default's")
    for name in presets.SPECIES:
        columns = ("trunk_cm", "height_m", "crown_m")
        measured = [
            [float(e[key] or "nan") for key in columns] for e in trees if e["species"] == name
        ]
        real = np.reshape(measured, (-1, 3)) * (0.01, 1, 1)
        ours = [grown(name, seed=seed, age=age) for seed in SEEDS for age in AGES]
        verdicts = (among_peers(measures_of(tree), real) for tree in ours)
        judged = np.array([each for each in verdicts if each is not None])
        row(name, int(judged.sum()), judged.size, f"{max(map(len, ours)) / len(grown(name)):.1f}")


if __name__ == "__main__":
    overlaps()
    for table_path in sys.argv[1:]:
        against(Path(table_path))
