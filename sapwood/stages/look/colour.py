"""The Colour stage."""

import numpy as np

from ...skeleton import Skeleton
from ...skeleton.bark import BARK_KINDS, LOOK
from ...skeleton.rebuilding import with_attributes
from ...util.arrays import Array
from .. import parameters as p
from ..declaration import Context, Stage
from ..parameters import Color
from ..traits import Trait

_WEATHERED = (0.125, 0.115, 0.1)


def blend_colors(first: Color | Array, second: Color | Array, shares: Array) -> Array:
    start, end = np.array(first, np.float32), np.array(second, np.float32)
    shares, spans = shares.astype(np.float32), end - start
    channels = range(spans.shape[-1])  # faster than by rows of three
    return np.column_stack([start[..., i] + shares * spans[..., i] for i in channels])


class Colour(Stage):
    """Colours the wood, and sets the pattern of its bark."""

    category = "Look"
    traits = (Trait.BARK_COLOR,)

    mode: str = p.choice(
        "Colour By",
        "What the colour follows, from the trunk's to the tips'",
        {
            "THICKNESS": "From thick wood to thin",
            "BIRTH": "From the oldest wood to the youngest",
            "BANDS": "By age, in distinct bands",
        },
    )
    trunk_color: Color = p.color(
        (0.45, 0.19, 0.04), "Trunk", "The thickest or oldest wood", varies=True
    )
    tip_color: Color = p.color(
        (0.85, 0.78, 0.6), "Tips", "The thinnest or youngest wood", varies=True
    )
    balance: float = p.factor(0.5, "Balance", "Spreads the tips' colour farther toward the trunk")
    bands: int = p.integer(
        3, "Bands", "How many bands there are", (2, 100), (2, 10), only_if=("mode", ("BANDS",))
    )
    bark_scale: float = p.length(
        0.06, "Bark Scale", "The width of a ridge of bark, on trunk and twig alike", (0.001, 0.5)
    )
    furrows: float = p.factor(1, "Furrows", "Cracks thick wood into ridges, as on an oak")
    marks: float = p.factor(0, "Marks", "Adds dark dashes and scars, as on a birch")
    bark: str = p.choice("Bark", "The pattern of old wood. Twigs are smooth", BARK_KINDS)
    moss: float = p.factor(
        0, "Moss", "Grows low down, on top of limbs and on the north (+Y) side", varies=True
    )
    lichen: float = p.factor(
        0, "Lichen", "Pale patches, mostly higher up and on the sunny side", varies=True
    )
    mask: float = p.mask()

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        own = context.varied(self, skeleton)
        if not np.any(own.mask):
            return skeleton
        youth = -np.log(skeleton.radii + 1e-30) if self.mode == "THICKNESS" else skeleton.birth
        shares = (youth - youth.min()) / (np.ptp(youth) or 1)
        balance = min(max(self.balance, 0.001), 0.999)
        shares = shares * balance / (shares * balance + (1 - shares) * (1 - balance))
        if self.mode == "BANDS":
            shares = np.minimum(np.floor(shares * self.bands) / (self.bands - 1), 1)
        else:
            shares = shares * shares * (3 - 2 * shares)
        bark = {"bark_scale": self.bark_scale, "furrows": self.furrows, "marks": self.marks}
        look = (list(BARK_KINDS).index(self.bark), own.moss, own.lichen)
        if any(map(np.any, look)) or LOOK[0] in skeleton.attributes:
            bark |= zip(LOOK, look, strict=True)
        colors = blend_colors(own.trunk_color, own.tip_color, shares)
        if "dead" in skeleton.attributes:
            colors[skeleton.attributes["dead"] > 0] = _WEATHERED
        made = {name: np.full(len(skeleton), value, np.float32) for name, value in bark.items()}
        if np.any(own.mask < 1):
            shares = np.broadcast_to(own.mask, len(skeleton))
            colors = blend_colors(skeleton.attribute("color")[:, :3], colors, shares)
            made = {k: np.where(shares < 0.5, skeleton.attribute(k), v) for k, v in made.items()}
        return with_attributes(skeleton, color=colors, **made)
