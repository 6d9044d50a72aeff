"""The Merge stage."""

from ...skeleton import Skeleton
from ...skeleton.rebuilding import merge
from ...skeleton.separating import rejoined
from ..declaration import Context, Input, Kind, Stage


class Merge(Stage):
    """Puts two skeletons into one plant, such as a crown and its roots. Parts from a
    Separate node grow together again."""

    category = "Combine"
    inputs = (Input("first", Kind.SKELETON), Input("second", Kind.SKELETON, is_optional=True))

    def run(self, context: Context, first: Skeleton, second: Skeleton | None) -> Skeleton:
        return first if second is None else rejoined(merge(first, second))
