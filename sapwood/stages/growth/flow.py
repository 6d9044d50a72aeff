"""The Flow stage."""

from dataclasses import replace

import numpy as np

from ...growth import flow
from ...skeleton import Skeleton
from ...skeleton.grafting import graft
from ...skeleton.rebuilding import with_radii
from ...util.work import Work
from .. import parameters as p
from ..declaration import Context, Input, Kind, Stage
from ..traits import Trait

_MAX_TREES = 500
_LOOK = ("length_scale", "radius_scale", "taper")


class Flow(Stage):
    """Grows a tree on each root by sharing out feed, with no attractors. Key its Ticks."""

    label = "Resource Flow"
    category = "Growth"
    traits = (Trait.GROWER,)
    inputs = (Input("roots", Kind.SKELETON),)

    ticks: int = p.integer(
        400, "Ticks", "The tree's age. An older tree is a younger one, grown on",
        (0, flow.MAX_TICKS), (0, 2000), panel="main",
    )  # fmt: skip
    share: str = p.choice(
        "Fork Keeps",
        "How much of its feed a fork keeps, to thicken itself",
        {
            "BALANCED": "More, the thicker its children are: a full, even tree",
            "PROPORTIONAL": "More, the thicker it is itself: a stout tree that soon stops",
            "FIXED": "Always the same share",
        },
        panel="main",
    )
    fixed_share: float = p.factor(
        0.45, "Kept Share", "Low makes more and thinner branches", only_if=("share", ("FIXED",))
    )
    spread: float = p.real(
        0.45, "Spread", "How widely the branches part", (0, 10), (0, 2), panel="main"
    )
    ratio: float = p.real(
        0.6,
        "Dominance",
        "The stronger child's feed. High makes a leader",
        (0.5, 0.96875),
        (0.5, 0.9),
    )
    feed: float = p.real(
        0.075, "Feed", "More grows faster and fuller", (0, 10), (0.01, 1), must_be_positive=True
    )
    split_length: float = p.real(
        2.2, "Split Length", "How long the trunk gets before it forks, in Length Scales",
        (0, 1000), (0.5, 6), must_be_positive=True,
    )  # fmt: skip
    split_decay: float = p.real(
        0.1, "Shortening", "How much shorter each order of branch is", (0, 2), (0, 0.4)
    )
    avoidance: float = p.factor(
        0.7, "Avoidance", "Steers new branches clear of the leaves near them; 0 is at random"
    )
    canopy_levels: int = p.integer(
        3, "Canopy Depth", "How many forks back the leaves that are avoided begin", (1, 6), (1, 4)
    )
    length_scale: float = p.length(1, "Length Scale", "Lengthens every branch", (0.001, 3))
    radius_scale: float = p.length(0.33, "Radius Scale", "Thickens every branch", (0.0001, 1))
    taper: float = p.real(
        0.525, "Taper", "A branch's radius at its end, as a share of that at its base",
        (0.03125, 1), (0.25, 1), unit="factor",
    )  # fmt: skip
    seed: int = p.random_seed("Picks other directions for the forks")

    def run(self, context: Context, roots: Skeleton) -> Work[Skeleton]:
        starts = np.flatnonzero(roots.is_tip)
        if len(starts) > _MAX_TREES:
            raise ValueError(f"It grows at most {_MAX_TREES:,} trees, not {len(starts):,}")
        settings = self.values()
        look = {name: settings.pop(name) for name in _LOOK}
        # Far apart, so that one tree's new branches never renumber another's, and move its leaves.
        first_id, id_gap = int(roots.ids.max()) + 1, 2 * flow.MAX_BRANCHES
        for number, start in enumerate(starts.tolist()):
            settings |= {"share": self.share.lower(), "seed": self.seed + 1009 * number}
            tree = (yield from flow.flow_work(**settings)).skeleton(**look)
            if tree.stop == "node_cap" and not context.warnings:
                context.warnings.append(f"Forking stopped at {flow.MAX_BRANCHES:,} branches")
            radii = np.append(roots.radii, tree.radii[1:])
            radii[start] = tree.radii[0]
            ids = np.append(roots.ids, first_id + number * id_gap + tree.ids[:-1])
            placed = replace(tree, positions=tree.positions + roots.positions[start])
            roots = with_radii(graft(roots, np.array([start]), placed), radii, None)
            roots = replace(roots, attributes={**roots.attributes, "id": ids.astype(np.int32)})
        return roots
