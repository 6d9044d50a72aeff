"""The Root stage."""

import numpy as np

from ...skeleton import Skeleton
from ...util.arrays import Vector
from .. import parameters as p
from ..declaration import Context, Stage
from ..traits import Trait

_SEVERAL = ("count", range(2, 10_001))


class Root(Stage):
    """Where growth starts. Several roots in a row compete for one crown, as a hedge's do."""

    category = "Input"
    traits = (Trait.ROOT,)
    traits_if = {Trait.SEVERAL_ROOTS: _SEVERAL}
    inputs = ()

    position: Vector = p.vector((0, 0, 0), "Position", "Where the plant stands", 50, unit="length")
    count: int = p.integer(1, "Stems", "How many roots stand in the row", (1, 10_000), (1, 20))
    row: Vector = p.vector(
        (1, 0, 0),
        "Row",
        "The direction and length of a row of several stems",
        50,
        unit="length",
        only_if=_SEVERAL,
    )

    def run(self, context: Context) -> Skeleton:
        along = (np.arange(self.count) + 0.5) / self.count - 0.5
        return Skeleton.of_roots(self.position + along[:, None] * self.row)
