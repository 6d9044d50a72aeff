"""What Blade and Copy share: instances that are fixed to their wood, and follow the season."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...skeleton import Skeleton, seasons
from ...skeleton.foliage import Foliage, LeafForm
from ...skeleton.rebuilding import add_foliage, with_settings
from ...skeleton.sprays import kept_whole
from ...util import checks
from ...util.arrays import Array
from .. import parameters as p
from ..declaration import Stage
from ..look.colour import blend_colors
from ..parameters import Color
from .arranged import Children, draws

_WITH_SEASONS = ("evergreen", (False,))
# A form follows the season in this many steps, so that a slider seldom makes it anew.
_STEPS = 4
# As a share of the parent's radius: a little under its bark.
_STAND_OFF = 0.85


class Year(NamedTuple):
    """By child."""

    sizes: Array
    turned: Array

    @property
    def freshness(self) -> float:
        """The share of the differences in colour within a form that are left."""
        return 1 - 0.8 * round(_STEPS * float(self.turned.mean())) / _STEPS


class Attached(Stage):
    season: float | None = p.factor(
        None,
        "Season",
        "0.5 is summer, and 0 and 1 midwinter. Auto takes that of a node before it, or summer",
        auto="Auto",
        manual=seasons.SUMMER,
    )
    evergreen: bool = p.switch(True, "Evergreen", "Keeps them as they are all year")
    opens: float = p.factor(0.1, "Opens", "The Season at which they appear", only_if=_WITH_SEASONS)
    turns: float = p.factor(
        0.65, "Turns", "When they begin to change colour", only_if=_WITH_SEASONS
    )
    falls: float = p.factor(
        0.95,
        "Falls",
        "When they are gone. With the value of Opens, they stand until new ones come",
        only_if=_WITH_SEASONS,
    )
    autumn_color: Color = p.color(
        (0.36, 0.24, 0.1), "Autumn", "The colour that they turn", only_if=_WITH_SEASONS
    )

    def in_season(self, tree: Skeleton) -> Skeleton:
        """Hands its own Season on to the nodes after it."""
        if self.season is None:
            return tree
        size = float(tree.segment_lengths.mean())
        before = tree.leaf_season or seasons.LeafSeason(0, "NARROW", size, self.autumn_color, True)
        return with_settings(tree, leaf_season=before._replace(season=self.season))

    def year_of(self, tree: Skeleton, made: Children) -> Year:
        lateness = draws(self, made.seats.keys, "lateness")
        if self.evergreen:
            return Year(np.ones(len(lateness)), np.zeros(len(lateness)))
        season = tree.leaf_season.season if tree.leaf_season else seasons.SUMMER
        return Year(*seasons.Life(self.opens, self.turns, self.falls).at(season, lateness))

    def attached(
        self,
        tree: Skeleton,
        made: Children,
        year: Year,
        forms: Sequence[LeafForm],
        picks: Array,
        sizes: Array,
        colors: Array,
    ) -> Skeleton:
        """All but `forms` are by child."""
        found, keys = made.seats, made.seats.keys
        checks.room_for(len(tree.foliage) + len(keys), checks.MAX_LEAVES, "leaves")
        out = _STAND_OFF * found.interpolated(tree, tree.radii) * (made.own.arrangement != "FAN")
        autumn = np.outer(0.7 + 0.6 * draws(self, keys, "autumn"), self.autumn_color).clip(0, 1)
        leaves = Foliage(
            found.nodes,
            (found.positions + made.outwards * out[:, None]).astype(np.float32),
            made.rotations,
            sizes=(sizes * made.sizes * year.sizes).astype(np.float32),
            colors=blend_colors(colors.clip(0, 1), autumn, year.turned),
            randoms=np.minimum(draws(self, keys, "lot"), 0.999999).astype(np.float32),
            faces_camera=np.zeros(len(keys), bool),
            form_indices=picks.astype(np.int32),
            forms=tuple(forms),
        )
        leaves = leaves if leaves.sizes.all() else leaves.subset(np.flatnonzero(leaves.sizes))
        tree = kept_whole(tree, np.bincount(found.nodes, minlength=len(tree)) > 0)
        return add_foliage(tree, leaves) if len(leaves) else tree
