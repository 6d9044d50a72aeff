"""A plant as the mesher takes it: every twig as a curve, and every leaf as a point."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..skeleton import Skeleton, sway
from ..skeleton.bark import BarkPictures
from ..skeleton.foliage import LeafForm
from ..skeleton.proximity import shares_back
from ..util.arrays import Array, rows
from ..util.pictures import Picture
from . import curves
from .curves import Curves
from .tables import NO_TABLE, Table


def _zeros_for(count: int, names: list[str], columns: dict[str, Array]) -> dict[str, Array]:
    return {n: np.zeros((count, *columns[n].shape[1:]), columns[n].dtype) for n in names}


class WholePlant(NamedTuple):
    wood: Curves
    leaves: Table = NO_TABLE
    forms: tuple[LeafForm, ...] = ()
    leaf_picture: Picture | None = None
    bark_pictures: BarkPictures | None = None

    @classmethod
    def of(cls, tree: Skeleton) -> "WholePlant":
        """With every twig as it grew."""
        foliage, nodes, swaying = tree.foliage, tree.foliage.nodes, sway.at_nodes(tree)
        back = shares_back(tree, nodes, foliage.positions)
        leaves = curves.leaf_batch(tree, foliage)
        values = curves.at_nodes(tree, nodes) | leaves.values
        own, before = (rows(swaying, each) for each in (nodes, tree.parents_or_self[nodes]))
        values["sway"] = own + (before - own) * back[:, None]
        table = Table.of([replace(leaves, values=values)])
        wood, pictures = curves.limb_curves(tree, swaying), (tree.leaf_picture, tree.bark_pictures)
        return cls(wood, table, foliage.forms, *pictures).with_shared_attributes()

    def with_shared_attributes(self) -> "WholePlant":
        """One mesh holds both, so the wood and the leaves get zeros for what only the other has."""
        wood, leaves, kinds = self.wood, self.leaves, {**self.wood.kinds, **self.leaves.kinds}
        points = _zeros_for(wood.sizes.sum(), list(leaves.kinds), leaves.columns) | wood.points
        columns = _zeros_for(len(leaves), list(wood.kinds), wood.points) | leaves.columns
        return self._replace(
            wood=replace(wood, points=points, kinds=kinds), leaves=Table(columns, kinds)
        )
