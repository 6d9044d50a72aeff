"""Tunes a species until it grows to the sizes of measured trees. See docs/species.md."""

import copy
import math
from typing import Any, NamedTuple

import numpy as np

from ..analysis.sizes import Measures, among_peers, measures_of, usual_sizes
from ..skeleton import Skeleton
from ..stages import Years
from ..util.arrays import Array
from .evaluator import Evaluator
from .graph import Graph, GraphError

FEWEST_TREES = 5
_ROUNDS = 9
# The ages that are compared, as shares of the prime.
_AGES = (0.4, 0.7, 1, 1.6, 3)
_PRIME = _AGES.index(1)
# A tree in its prime has the trunk of this quantile of the measured ones.
_PRIME_QUANTILE = 0.7
_MOST_NODES = 140_000


class Calibrated(NamedTuple):
    graph: Graph
    ages: list[int]
    grown: Array  # a row of `Measures` for each age
    in_range: Array  # of those heights and crowns that have enough peers


def _grown(graph: Graph, name: str, age: int) -> Skeleton:
    own = copy.deepcopy(graph)
    own.set(name, age=age, tree_height=None, crown_width=None)
    own.link(name, "attractors", None)
    tree = Evaluator().cook(own, target=name)
    assert isinstance(tree, Skeleton)
    return tree


def _corrected(stage: Years, grown: Array, wanted: Array, nodes: int) -> dict[str, Any]:
    """Each size is corrected by the values that change it most. Rows are by age."""
    trunk, height, crown = (wanted[_PRIME] / grown[_PRIME]).clip(0.7, 1.4) ** 0.8
    values = {key: getattr(stage, key) * height for key in ("shoot", "reach", "flat_top")}
    values["limb_vigour"] = min(stage.limb_vigour * (crown / height) ** 0.8, 1)
    values["spread"] = 1.3 * wanted[_PRIME, 2] * min((wanted[-1, 2] / grown[-1, 2]) ** 0.5, 1.1)
    # A young tree that is too tall for its trunk needs more of its girth from rings.
    young = (grown[0, 1] / wanted[0, 1]) / (grown[_PRIME, 1] / wanted[_PRIME, 1])
    rings = stage.ring_width * float(np.clip(young, 0.7, 1.4)) ** 2
    rings = min(max(rings, 3e-4), 0.3 * wanted[_PRIME, 0] / stage.fill_years)
    pipes = grown[_PRIME, 0] / 2 - 0.8 * stage.ring_width * stage.fill_years
    pipes_wanted = trunk * grown[_PRIME, 0] / 2 - 0.8 * rings * stage.fill_years
    # The trunk is its tips' count to the power of one over the exponent.
    change = math.log(max(pipes_wanted, 1e-3) / max(pipes, 1e-3)) / math.log(nodes + 10)
    values |= {"ring_width": rings, "exponent": 1 / max(1 / stage.exponent + change, 0.1)}
    if nodes > _MOST_NODES:
        values["leaf_area"] = stage.leaf_area * 1.25 * nodes / _MOST_NODES
    if crown > height and stage.limb_vigour > 0.9:  # it sheds its limbs before they can spread
        values["self_pruning"] = 0.7 * stage.self_pruning
    limits = {key: stage.parameters[key].limits for key in values}
    return {key: float(f"{np.clip(value, *limits[key]):.3g}") for key, value in values.items()}


def calibrated(species: Graph, measured: Array) -> Calibrated:
    """`measured` has rows of a trunk's diameter, a height and a crown's width in metres, of which
    the last two may be NaN. The best of some rounds is kept."""
    graph = copy.deepcopy(species)
    name = next((key for key in graph.stages(Years) if not graph.nodes[key].is_muted), None)
    if name is None:
        raise GraphError("Only a graph with a Years node can be fitted to measured trees")
    if (np.isfinite(measured).sum(axis=0) < FEWEST_TREES).any():
        raise ValueError(f"At least {FEWEST_TREES} trees must have a trunk, a height and a crown")
    graph.set(name, grows_to_size=True)
    stage = graph.stages(Years)[name]
    ages = [min(max(round(each * stage.fill_years), 2), 500) for each in _AGES]
    prime_trunk, rounds = np.quantile(measured[:, 0], _PRIME_QUANTILE), []
    for _ in range(_ROUNDS):
        trees = [_grown(graph, name, age) for age in ages]
        grown = np.maximum([measures_of(each) for each in trees], 1e-3) / stage.metre
        errors = np.log(usual_sizes(measured, grown[:, 0]) / grown)
        errors[:, 0] = np.log(prime_trunk / grown[_PRIME, 0]) / 2
        verdicts = (among_peers(Measures(*each), measured) for each in grown)
        in_range = np.array([each for each in verdicts if each is not None], bool).ravel()
        nodes = len(trees[_PRIME])
        score = np.square(errors).sum() + 0.1 * np.sum(~in_range) + max(nodes / _MOST_NODES - 1, 0)
        rounds.append((score, Calibrated(copy.deepcopy(graph), ages, grown, in_range)))
        trunks = grown[:, 0] * prime_trunk / grown[_PRIME, 0]
        graph.set(
            name,
            **_corrected(graph.stages(Years)[name], grown, usual_sizes(measured, trunks), nodes),
        )
    return min(rounds, key=lambda each: each[0])[1]
