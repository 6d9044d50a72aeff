"""A graph as a forest uses it, and how large its tree is at each age."""

import copy
from typing import NamedTuple

import numpy as np

from ..graph import Graph
from ..graph.evaluator import Evaluator, prepared
from ..graph.variations import Variation
from ..skeleton import Skeleton
from ..stages import Buttresses, Litter, Sprays, Strands, Trait
from ..util.arrays import Array, Doubles, norms

_STRAND_TRIANGLES = 30_000
_PROTOTYPES = 12


def suit(graph: Graph) -> None:
    """Takes off what lies on level ground, since the tree will stand on any slope, and detail that
    a render would pay for in each variant."""
    for name in graph.stages(Litter):
        graph.mute(name)
    for name in graph.stages(Buttresses):
        graph.set(name, count=0)
    for name, stage in graph.stages(Strands).items():
        graph.set(name, triangles=min(stage.triangles, _STRAND_TRIANGLES))
    for name, sprays in graph.stages(Sprays).items():
        graph.set(name, prototypes=min(sprays.prototypes, _PROTOTYPES))


class Crown(NamedTuple):
    heights: Doubles  # by age from 1; only one, for a plant that has no age
    spread: float  # its radius, over its height
    metre: float

    def height_at(self, ages: Array) -> Doubles:
        return self.heights[np.minimum(ages, len(self.heights)) - 1]


def crown_of(graph: Graph, oldest: int, evaluator: Evaluator | None = None) -> Crown:
    """From one tree that grows free. An evaluator spares growing it again."""
    graph = copy.deepcopy(graph)
    Variation(age=oldest).apply(graph)
    flat, output = prepared(graph)
    ageing = [name for name in flat.upstream(output) if name in flat.with_trait(Trait.AGES)]
    tree = (evaluator or Evaluator()).cook(flat, target=ageing[-1] if ageing else output)
    assert isinstance(tree, Skeleton)
    offsets = tree.positions - tree.positions[0].astype(np.float64)
    radius = float(np.quantile(norms(offsets[tree.is_tip, :2]), 0.9))
    years = tree.attributes["year"] if ageing else np.zeros(len(tree), np.intp)
    heights = np.full(years.max() + 1, 1e-3 * radius + 1e-9)
    np.maximum.at(heights, years, offsets[:, 2])
    heights = np.maximum.accumulate(heights)
    metre = getattr(flat.nodes[ageing[-1]].stage, "metre", 1) if ageing else 1
    return Crown(heights, max(radius / heights[-1], 0.02), metre)
