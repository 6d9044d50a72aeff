"""A graph as a forest uses it, and how large its plant is at each age."""

import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..analysis.sizes import measures_of
from ..geometry.rotations import rotated
from ..graph import Graph
from ..graph.evaluator import Evaluator, fingerprints, prepared
from ..graph.variations import Variation
from ..graph.wiring import in_use
from ..growth.years import MAX_AGE
from ..skeleton import Skeleton
from ..stages import Litter, Sprays, Stems, Strands, Trait
from ..util.arrays import Array, Doubles, norms

_STRAND_TRIANGLES = 30_000
_PROTOTYPES = 12
# With no age given, a tree is measured at this many times its prime, when it has all but stopped.
_PRIMES = 2


def suit(graph: Graph) -> None:
    """Takes off what lies on level ground, since the tree will stand on any slope, and detail that
    a render would pay for in each variant."""
    for name in graph.stages(Litter):
        graph.mute(name)
    for name, stage in graph.stages(Strands).items():
        graph.set(name, triangles=min(stage.triangles, _STRAND_TRIANGLES))
    for name, sprays in graph.stages(Sprays).items():
        graph.set(name, prototypes=min(sprays.prototypes, _PROTOTYPES))


class Crown(NamedTuple):
    heights: Doubles  # by age from 1; only one, for a plant that has no age
    spread: float  # its radius, over its height
    metre: float
    trunk: float = 0  # its diameter at the greatest age
    stem: float = 0  # the length of a palm's trunk or of a cane, which makes most of its height
    scale: float = 1  # of these lengths, over those of its graph

    @property
    def has_age(self) -> bool:
        return len(self.heights) > 1

    def height_at(self, ages: Array) -> Doubles:
        return self.heights[np.minimum(ages, len(self.heights)) - 1]


def _of_built_plant(plant: Skeleton, flat: Graph) -> Crown:
    leaves = plant.foliage
    tips = leaves.positions + rotated(leaves.rotations, np.outer(leaves.sizes, (0, 1, 0)))
    points = np.vstack([plant.positions[plant.is_tip & ~plant.is_bare], tips, plant.positions[:1]])
    height = max(float(points[:, 2].max() - plant.positions[0, 2]), 1e-6)
    radius = float(np.ptp(points[:, :2], axis=0).mean()) / 2
    stems = [flat.stages(Stems)[name].length for name in in_use(flat, flat.stages(Stems))]
    stem = next((each for each in stems[:1] if each > height / 2), 0)
    return Crown(np.array([height]), max(radius / height, 0.02), 1, 0, stem)


def _of_tree(tree: Skeleton, metre: float) -> Crown:
    offsets = tree.positions - tree.positions[0].astype(np.float64)
    radius = float(np.quantile(norms(offsets[tree.is_tip, :2]), 0.9))
    years = tree.attributes["year"]
    heights = np.full(years.max() + 1, 1e-3 * radius + 1e-9)
    np.maximum.at(heights, years, offsets[:, 2])
    heights = np.maximum.accumulate(heights)
    trunk = measures_of(replace(tree, positions=tree.positions / metre)).trunk
    return Crown(heights, max(radius / heights[-1], 0.02), metre, trunk)


def crown_of(
    graph: Graph, oldest: int | None = None, known: dict[str, Crown] | None = None
) -> Crown:
    """From one plant that grows free. `known` keeps crowns, which spares growing it again."""
    graph = copy.deepcopy(graph)
    primes = [getattr(each, "fill_years", 60) for each in graph.with_trait(Trait.AGES).values()]
    Variation(age=oldest or min(_PRIMES * max(primes, default=0), MAX_AGE)).apply(graph)
    flat, output = prepared(graph)
    ageing, known = in_use(flat, flat.with_trait(Trait.AGES)), {} if known is None else known
    target = ageing[-1] if ageing else output
    if (key := fingerprints(flat, target, {})[target]) not in known:
        plant = Evaluator().cook(flat, target=target)
        assert isinstance(plant, Skeleton)
        metre = getattr(flat.nodes[target].stage, "metre", 1)
        known[key] = _of_tree(plant, metre) if ageing else _of_built_plant(plant, flat)
    return known[key]._replace(scale=flat.size / graph.size)
