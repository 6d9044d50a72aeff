"""The Prune stage."""

from ... import _core
from ...skeleton import Skeleton
from ...skeleton.rebuilding import cut_back
from .. import parameters as p
from ..declaration import Context, Stage


class Prune(Stage):
    """Cuts off stubs and unwanted side branches."""

    category = "Shape"

    stubs: int = p.integer(
        1,
        "Stubs",
        "Removes side twigs of at most this many segments, which look like thorns",
        (0, 1000),
        (0, 10),
    )
    min_length: float = p.length(
        0,
        "Shortest Branch",
        "Removes side branches that are shorter than this",
        (0, 3),
        varies=True,
    )
    max_order: int = p.integer(
        100,
        "Highest Order",
        "Keeps branches up to this order: 0 is the trunk, 1 its limbs, 2 their branches",
        (0, 10_000),
        (0, 10),
    )
    mask: float = p.mask("It cuts only where this is a half or more")

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        own = context.varied(self, skeleton)
        parents = skeleton.parents
        depths = skeleton.sum_from_root(parents >= 0)
        segments = _core.max_beyond(parents, depths) - depths + 1
        lengths = skeleton.tip_distances + skeleton.segment_lengths
        # The longest way out of a fork always stays, so that no branch loses its end.
        is_side = skeleton.starts_side_branch(_core.main_children(parents, segments, lengths))
        is_cut = is_side & ((segments <= self.stubs) | (lengths < own.min_length))
        if len(skeleton.joins):
            is_cut &= skeleton.joins_beyond == 0  # a twig that closes a loop is no stub
        is_cut &= ~skeleton.is_pinned
        is_cut |= skeleton.branch_orders > self.max_order
        return cut_back(skeleton, skeleton.sum_from_root(is_cut & (own.mask >= 0.5)) == 0)
