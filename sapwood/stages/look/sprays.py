"""The Sprays stage."""

from ...skeleton import Skeleton
from ...skeleton.rebuilding import with_attributes, with_settings
from ...skeleton.spray_recipe import STAYS_WHOLE, SprayRecipe
from .. import parameters as p
from ..declaration import Context, Stage


class Sprays(Stage):
    """Shows the finest wood and its leaves as instances of a few of the plant's own sprays, which
    makes it many times lighter. Bypass it for every twig as it grew."""

    category = "Look"

    internodes: float = p.real(
        14, "Length", "The longest spray, in internodes. Longer is lighter", (1, 100), (4, 30)
    )
    prototypes: int = p.integer(
        32, "Prototypes", "How many different sprays there are", (1, 256), (8, 96)
    )
    seed: int = p.random_seed("Picks other prototypes")
    mask: float = p.mask("Twigs stay as they grew where this is below a half")

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        is_whole = ~context.selected(self, skeleton)
        if is_whole.all():
            return skeleton
        if is_whole.any():
            skeleton = with_attributes(skeleton, **{STAYS_WHOLE: is_whole})
        recipe = SprayRecipe(*(getattr(self, name) for name in SprayRecipe._fields))
        return with_settings(skeleton, sprays=recipe)
