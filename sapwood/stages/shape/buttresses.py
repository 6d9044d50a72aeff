"""The Buttresses stage."""

from ...skeleton import Skeleton, buttresses
from ...util.randomness import stream
from .. import parameters as p
from ..declaration import Context, Stage
from ..traits import Trait


class Buttresses(Stage):
    """Adds roots that run out of the trunk and into the ground, and a foot that never floats.
    Put it after whatever sets the thickness."""

    category = "Shape"
    traits = (Trait.USES_GROUND,)

    count: int = p.integer(
        7, "Roots", "For each trunk. With none, it gets only its foot", (0, 32), (0, 12)
    )
    size: float = p.real(
        0.42, "Root Size", "Their radius, over the trunk's", (0.02, 0.8), (0.1, 0.6)
    )
    reach: float = p.real(
        3, "Reach", "How far they run over the ground, in radii of the trunk", (0.2, 100), (1, 15)
    )
    seed: int = p.random_seed("Picks other roots")
    mask: float = p.mask("Only the trunks whose foot has a half or more get roots")

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        seed = stream(self.seed, "buttresses") >> 1
        form = buttresses.Buttresses(self.count, self.size, self.reach, seed)
        return buttresses.with_buttresses(skeleton, form, context.selected(self, skeleton))
