"""The stages that store what the viewport's tools do by hand."""

from typing import Any

import numpy as np

from ..growth import directing, drawn_limbs
from ..skeleton import Skeleton, bending, marks
from ..skeleton.rebuilding import cut_back
from ..util.arrays import Array, Vector, diagonal
from ..util.work import Work
from . import parameters as p
from .declaration import Context, Stage

MAX_MARKS = 5000


class HandEdit(Stage):
    category = "By Hand"

    ids: p.Rows = p.rows((), "Ids", "Of the nodes that it was made on", 1, MAX_MARKS)
    places: p.Rows = p.rows(
        (), "Places", "The position and radius that those had", 4, MAX_MARKS, unit="length"
    )

    @classmethod
    def on(cls, tree: Skeleton, nodes: Array, **values: Any) -> "HandEdit":
        places = marks.places_of(tree, nodes).tolist()
        return cls(ids=tree.ids[nodes, None].tolist(), places=places, **values)

    def nodes(self, context: Context, tree: Skeleton) -> Array:
        if len(self.ids) != len(self.places):
            raise ValueError("Ids and Places must have the same number of rows")
        ids, places = np.reshape(self.ids, -1), np.reshape(self.places, (-1, 4))
        nodes = marks.find_nodes(tree, ids, places)
        if not len(nodes):
            context.warnings.append(f"{self.label} is empty: make it with its tool in the viewport")
        elif (nodes < 0).all():
            context.warnings.append(f"{self.label} does nothing, because its branch is gone")
        elif lost := int(np.sum(nodes < 0)):
            context.warnings.append(f"{self.label} has lost {lost} of its {len(nodes)} branches")
        return nodes[nodes >= 0]


class Snip(HandEdit):
    """Cuts off the branches that were clicked or slashed with the Prune Branch tool."""

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        is_cut = np.bincount(self.nodes(context, skeleton), minlength=len(skeleton)) > 0
        return cut_back(skeleton, skeleton.sum_from_root(is_cut & (skeleton.parents >= 0)) == 0)


class Bend(HandEdit):
    """Bends the limb that was dragged with the Bend Limb tool, with all that it carries."""

    move: Vector = p.vector((0, 0, 0), "Move", "Where the limb is pulled to", 10, unit="length")
    bend_length: float | None = p.length(
        None, "Bend Length", "How much wood bends", (0.001, 20), auto="Whole Limb", manual=2
    )

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        for node in self.nodes(context, skeleton)[:1]:
            bent = bending.bent(skeleton, node, np.array(self.move), self.bend_length)
            skeleton = directing.cleared(bent)
        return skeleton


class DrawnLimb(HandEdit):
    """Adds the limb that was drawn with the Draw Limb tool, and grows twigs from it."""

    label = "Drawn Limb"

    stroke: p.Rows = p.rows((), "Stroke", "Its points", 3, MAX_MARKS, unit="length")
    twigs: float = p.real(1, "Twigs", "How densely they grow", (0, 20), (0, 4))
    spread: float = p.factor(0.25, "Spread", "How far they reach, as a share of its length")
    seed: int = p.random_seed("Picks other twigs")
    step: float | None = p.length(
        None, "Step", "The length of its segments", (0.01, 0.5), auto="As the Tips", manual=0.1
    )

    def run(self, context: Context, skeleton: Skeleton) -> Work[Skeleton]:
        stroke = np.reshape(self.stroke, (-1, 3))
        for node in self.nodes(context, skeleton)[:1]:
            if diagonal(stroke) <= 1e-4 * diagonal(skeleton.positions):
                raise ValueError("Its Stroke is too short to be a limb")
            if len(skeleton.foliage):
                context.warnings.append(f"{self.label} gets no leaves: put it before Leaves")
            grown = yield from drawn_limbs.with_limb(
                skeleton, node, stroke, self.step, self.twigs, self.spread, self.seed
            )
            skeleton = directing.cleared(grown)
        return skeleton
