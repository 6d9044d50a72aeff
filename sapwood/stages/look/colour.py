"""The Colour stage."""

import numpy as np

from ...growth.built_stems import darkened_at_rings
from ...skeleton import Skeleton
from ...skeleton.bark import BARK_KINDS, LOOK, PATTERN, BarkPictures
from ...skeleton.rebuilding import with_attributes, with_settings
from ...util.arrays import Array
from ...util.pictures import Picture
from .. import parameters as p
from ..declaration import Context, Stage
from ..parameters import Color
from ..traits import Trait

_PICTURED = ("bark_image", p.ANY_PICTURE)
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
    ridge_length: float = p.real(
        1, "Ridge Length", "Stretches the ridges and plates along the wood", (0.1, 10), (0.25, 4)
    )
    patches: float = p.factor(0, "Patches", "Flakes old bark off pale wood, as on a plane")
    fibres: float = p.factor(0, "Fibres", "Makes the bark stringy, as on a redwood")
    bark_image: Picture | None = p.picture(
        "Bark Picture", "One that tiles. It takes the place of the pattern and the trunk's colour"
    )
    bark_normal_image: Picture | None = p.picture(
        "Bark Normal", "The picture's normal map, with green up as in OpenGL", only_if=_PICTURED
    )
    bark_roughness_image: Picture | None = p.picture(
        "Bark Roughness", "The picture's roughness, in grey", only_if=_PICTURED
    )
    bark_repeats: int = p.integer(
        2,
        "Repeats",
        "How often the picture repeats in about a metre",
        (1, 16),
        (1, 8),
        only_if=_PICTURED,
    )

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
        pattern = (1 / self.ridge_length - 1, self.patches, self.fibres)
        if any(pattern) or PATTERN[0] in skeleton.attributes:
            bark |= zip(PATTERN, pattern, strict=True)
        trunk_color = own.trunk_color
        if self.bark_image:
            maps = self.bark_normal_image, self.bark_roughness_image
            pictures = BarkPictures(self.bark_image, *maps, self.bark_repeats)
            skeleton = with_settings(skeleton, bark_pictures=pictures)
            # All are decoded here, so that an unreadable one is blamed on this node.
            trunk_color, *_ = (
                each.mean_color for each in pictures[:3] if isinstance(each, Picture)
            )
        colors = blend_colors(trunk_color, own.tip_color, shares)
        colors = darkened_at_rings(skeleton, colors)
        if "dead" in skeleton.attributes:
            colors[skeleton.attributes["dead"] > 0] = _WEATHERED
        made = {name: np.full(len(skeleton), value, np.float32) for name, value in bark.items()}
        if np.any(own.mask < 1):
            shares = np.broadcast_to(own.mask, len(skeleton))
            colors = blend_colors(skeleton.attribute("color")[:, :3], colors, shares)
            made = {k: np.where(shares < 0.5, skeleton.attribute(k), v) for k, v in made.items()}
        return with_attributes(skeleton, color=colors, **made)
