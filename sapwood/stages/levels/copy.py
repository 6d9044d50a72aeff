"""The Copy stage."""

import numpy as np

from ...meshing import part_forms
from ...skeleton import Skeleton
from ...skeleton.rebuilding import with_settings
from .. import parameters as p
from ..declaration import Context, Input, Kind, Stage
from ..parameters import Color
from .arranged import Arranged, draws
from .attached import Attached


class _Tinted(Stage):
    tint: Color = p.color((1, 1, 1), "Tint", "Multiplies the part's own colours", varies=True)
    tint_variation: float = p.factor(0.3, "Tint Variation", "Makes some lighter and some darker")


class Copy(Attached, _Tinted, Arranged):
    """Sets a whole small plant along limbs, as instances: a frond, a plume or a flower head. Build
    the part upright, leaning toward +X."""

    category = "Look"
    inputs = (Input("skeleton", Kind.SKELETON), Input("part", Kind.SKELETON))

    length: float | None = p.length(
        None,
        "Length",
        "From the foot of the longest to its far end. Auto is the part's own",
        (0.001, 5),
        auto="Auto",
        manual=1,
        varies=True,
    )

    def run(self, context: Context, skeleton: Skeleton, part: Skeleton) -> Skeleton:
        tree = self.in_season(skeleton)
        if (made := self.children_at(context, tree, self.seats_on(context, tree))) is None:
            return tree
        own, keys, year = made.own, made.seats.keys, self.year_of(tree, made)
        forms, lengths, colors = part_forms.forms_of(part, year.freshness)
        context.chosen["length"] = longest = float(lengths.max())
        picks = (draws(self, keys, "form") * len(forms)).astype(np.intp)
        sizes = lengths[picks] * (1 if own.length is None else own.length / longest)
        # Lighter ones are yellower too, as young leaves are.
        shades = np.outer(2 * draws(self, keys, "tint") - 1, (1, 0.8, 0.6)) * self.tint_variation
        tree = with_settings(tree, leaf_picture=tree.leaf_picture or part.leaf_picture)
        tints = colors[picks] * own.tint * (1 + shades)
        return self.attached(tree, made, year, forms, picks, sizes, tints)
