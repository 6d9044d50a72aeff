"""The Blade stage."""

import math
from typing import Any

import numpy as np

from ...meshing import straps
from ...skeleton import Skeleton, layers
from ...skeleton.blade_design import BladeDesign
from ...skeleton.layers import Layer
from ...util.arrays import Array
from .. import parameters as p
from ..declaration import Context, Stage
from ..look.colour import blend_colors
from ..parameters import Color
from ..traits import Trait
from .arranged import Arranged, draws
from .attached import Attached

_LAYERS = {"PETAL": Layer.BLOSSOM, "HAIR": Layer.BLOSSOM, "HUSK": Layer.HUSKS}


class _Outlined(Stage):
    breadth: float = p.length(0.03, "Breadth", "Of the longest", (0.0001, 0.5), panel="leaves")
    widest_at: float = p.factor(0.3, "Widest At", "From its foot to its tip")
    base: float = p.factor(0.3, "Base", "Its breadth at its foot, as a share")
    tip: float = p.factor(0, "Tip", "Its breadth at its tip, as a share. Above 0 it is cut off")
    bluntness: float = p.factor(0.3, "Bluntness", "From straight edges and a sharp tip, to round")
    fold: float = p.angle(20, "Fold", "Of each half, up from the midrib; or down", (-80, 80))
    thickness: float = p.factor(0, "Thickness", "Gives it a keel, as a share of its breadth")
    curve: float = p.angle(20, "Curve", "Arches it toward its lower side", (-360, 360))
    stiffness: float = p.factor(0, "Stiffness", "Moves the Curve toward its tip")
    twist: float = p.angle(0, "Twist", "From its foot to its tip", (0, 720))
    segments: int = p.integer(4, "Segments", "More make a rounder arch", (1, 64), (1, 16))
    tissue: str = p.choice(
        "Tissue",
        "How its surface looks",
        {
            "STRAP": "With parallel veins, as on a grass or a palm",
            "LEAFLET": "With a midrib and side veins",
            "PETAL": "Soft, and bright against the light",
            "HAIR": "Without veins, for a bristle or an awn",
            "DRY": "Matt and opaque, for a dead leaf",
            "HUSK": "Hard and still, as the base that a frond leaves on a trunk",
        },
    )
    leaf_color: Color = p.color(
        (0.05, 0.12, 0.015), "Colour", "The colour of most", panel="leaves", varies=True
    )
    second_color: Color = p.color(
        (0.11, 0.19, 0.03), "Variation", "The colour that some tend to", varies=True
    )
    tip_color: Color = p.color((0.3, 0.26, 0.08), "Tip Colour", "The colour that the tips tend to")
    tip_share: float = p.factor(0, "Tip Share", "How much of that the tips have")


class Blade(Attached, _Outlined, Arranged):
    """Sets straps or leaflets along limbs, as instances: the leaves of a grass, or a frond's."""

    category = "Look"
    traits = (Trait.LEAVES, Trait.ARRANGES)

    length: float = p.length(
        0.3, "Length", "Of the longest", (0.001, 2), panel="leaves", varies=True
    )

    def _design(self, length: float, color: Array, freshness: float) -> BladeDesign:
        gain = (np.divide(self.tip_color, np.maximum(color, 0.01)) - 1) * self.tip_share * freshness
        values = self.values() | {"breadth": min(self.breadth / length, 100)}
        values |= {name: math.radians(values[name]) for name in ("fold", "curve", "twist")}
        own: dict[str, Any] = {name: values[name] for name in BladeDesign._fields[:-1]}
        own |= {name: float(f"{each:.4g}") for name, each in own.items() if isinstance(each, float)}
        own["breadth"] = max(own["breadth"], 1e-4)
        return BladeDesign(**own, tip_gain=tuple(gain.round(2).tolist()))

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        tree = self.in_season(skeleton)
        if (made := self.children_at(context, tree, self.seats_on(context, tree))) is None:
            return tree
        own, keys, year = made.own, made.seats.keys, self.year_of(tree, made)
        # Half of a blade's tint is its parent's, so that colour comes in patches.
        tints = (draws(self, keys, "tint") + draws(self, made.seats.limb_keys, "tint")) / 2
        colors = blend_colors(own.leaf_color, own.second_color, tints)
        usual = np.atleast_2d(np.add(own.leaf_color, own.second_color) / 2).mean(axis=0)
        design = self._design(float(np.max(own.length)), usual, year.freshness)
        shape = layers.BLADE + _LAYERS.get(self.tissue, Layer.LEAVES).name
        count = straps.VARIANTS if self.segments > 2 and (self.curve or self.twist) else 1
        forms = layers.variants_of(shape, 1, design.as_text(), count)
        picks = draws(self, keys, "form") * count
        return self.attached(tree, made, year, forms, picks, own.length, colors)
