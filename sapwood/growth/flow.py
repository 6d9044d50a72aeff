"""The resource-flow tree, which needs no attractors. docs/growth.md states the rule."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _core
from ..skeleton import Skeleton
from ..util import checks
from ..util.arrays import Doubles, Floats, Ints
from ..util.randomness import stream
from ..util.work import Work, finish

SHARES = ("balanced", "proportional", "fixed")
MAX_TICKS = 100_000
MAX_BRANCHES = 1_000_000

# Branches visited between two returns to Python: a few milliseconds.
_EFFORT = 100_000
# A branch has its full radius this far along it, clear of its parent's tapered end.
_COLLAR = 0.04


@dataclass(frozen=True, eq=False)
class FlowTree:
    """By branch, in order of birth: a younger tree's branches are the first of an older one's."""

    parents: Ints
    birth: Ints
    lengths: Doubles
    areas: Doubles
    directions: Floats
    fed: float
    dropped: float
    met_cap: bool

    def skeleton(
        self, length_scale: float = 1.0, radius_scale: float = 1 / 3, taper: float = 0.525
    ) -> Skeleton:
        """Stands at the origin. Branch i is nodes 2i + 1 and 2i + 2, and narrows to `taper`."""
        count = len(self.parents)
        parents = np.arange(-1, 2 * count, dtype=np.int32)
        parents[1::2] = 2 * self.parents + 2
        spans = (
            self.directions
            * (self.lengths * checks.positive("length_scale", length_scale))[:, None]
        )
        steps = np.zeros((2 * count + 1, 3))
        steps[1::2], steps[2::2] = spans * _COLLAR, spans * (1 - _COLLAR)
        bases = np.sqrt(np.maximum(self.areas, 1e-12) / np.pi)
        bases *= checks.positive("radius_scale", radius_scale)
        radii = np.append(bases[0], np.outer(bases, (1, checks.positive("taper", taper, 1))))
        return Skeleton(
            _core.sum_from_root(parents, steps).astype(np.float32),
            parents,
            radii.astype(np.float32),
            np.append([0], np.repeat(self.birth, 2)).astype(np.int32),
            stop="node_cap" if self.met_cap else "all_reached",
        )


def flow_work(
    ticks: int,
    *,
    share: str = "balanced",
    fixed_share: float = 0.45,
    feed: float = 0.075,
    ratio: float = 0.6,
    split_length: float = 2.2,
    split_decay: float = 0.1,
    spread: float = 0.45,
    avoidance: float = 0.7,
    canopy_levels: int = 3,
    seed: int = 0,
) -> Work[FlowTree]:
    """`flow_tree` in small steps."""
    if share not in SHARES:
        raise ValueError(f"share must be one of {', '.join(SHARES)}, not {share!r}")
    ticks = checks.whole("ticks", ticks, 0, MAX_TICKS)
    flow = _core.flow_create(
        share=SHARES.index(share),
        feed=checks.positive("feed", feed, 10),
        fixed_share=checks.number("fixed_share", fixed_share, 0, 1),
        ratio=checks.number("ratio", ratio, 0.5, 0.96875),
        split_length=checks.positive("split_length", split_length, 1000),
        split_decay=checks.number("split_decay", split_decay, 0, 2),
        spread=checks.number("spread", spread, 0, 10),
        avoidance=checks.number("avoidance", avoidance, 0, 1),
        canopy_levels=checks.whole("canopy_levels", canopy_levels, 1, 6),
        max_branches=MAX_BRANCHES,
        seed=stream(seed, "flow"),
    )
    while True:
        tick, dropped, met_cap = _core.flow_advance(flow, ticks, _EFFORT)
        if tick == ticks:
            return FlowTree(*_core.flow_read(flow), feed * ticks, dropped, bool(met_cap))
        yield tick / ticks


def flow_tree(ticks: int = 400, **settings: Any) -> FlowTree:
    """Grows a resource-flow tree for `ticks` ticks. The result's `skeleton()` gives its nodes.

    Args:
        share: what a fork keeps of the resource: "balanced", "proportional", or "fixed".
        fixed_share: what it keeps if that is "fixed".
        feed: the volume that the root gets in a tick.
        ratio: the stronger child's part of what is passed on.
        split_length, split_decay: a tip at depth k splits at `split_length * exp(-split_decay k)`.
        spread: how widely two children diverge.
        avoidance: 0 picks the split direction at random, and 1 wholly from the canopy's position.
        canopy_levels: the canopy is that of the ancestor this many levels up.
        seed: for the split directions.

    Raises:
        ValueError, TypeError: naming the argument at fault.
    """
    return finish(flow_work(ticks, **settings))
