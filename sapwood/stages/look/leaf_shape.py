"""The Leaf Shape stage."""

import math

from ...skeleton import Skeleton
from ...skeleton.leaf_design import LeafDesign
from ...skeleton.rebuilding import with_settings
from .. import parameters as p
from ..declaration import Context, Stage

_BLADES, _NEEDLES = ("needles", (0,)), ("needles", range(1, 1001))
_LOBED, _FINGERED = ("lobes", range(1, 13)), ("fingers", range(2, 13))


class LeafShape(Stage):
    """Designs the leaf and the twig of the Leaves nodes after it, in place of their Shape. Its
    lengths are shares of the Leaf Size."""

    label = "Leaf Shape"
    category = "Look"

    needles: int = p.integer(
        0, "Needles", "On each unit of a conifer's shoot; 0 for broad leaves", (0, 1000), (0, 400)
    )
    breadth: float = p.real(
        0.6, "Breadth", "Of a blade, finger or leaflet", (0.02, 2), (0.05, 1.2), only_if=_BLADES
    )
    widest_at: float = p.real(
        0.45, "Widest At", "From the stalk to the tip", (0.1, 0.9), (0.1, 0.9), only_if=_BLADES
    )
    base: float = p.real(
        0.7, "Base", "Below 1 is round, and above 1 drawn out", (0.2, 3), (0.3, 2), only_if=_BLADES
    )
    tip: float = p.real(
        0.9, "Tip", "Below 1 is round, and above 1 drawn out", (0.1, 3), (0.2, 2), only_if=_BLADES
    )
    heart: float = p.factor(0, "Heart", "Draws the base back beside the stalk", only_if=_BLADES)
    teeth: int = p.integer(
        0, "Teeth", "On each side of a blade without lobes", (0, 30), (0, 16), only_if=_BLADES
    )
    lobes: int = p.integer(
        0, "Lobes", "On each side, as on an oak", (0, 12), (0, 6), only_if=_BLADES
    )
    lobe_depth: float = p.factor(
        0.5, "Lobe Depth", "How near the midrib they are cut", most=0.875, only_if=_LOBED
    )
    lobe_points: float = p.factor(0, "Lobe Points", "From round to sharp", only_if=_LOBED)
    fingers: int = p.integer(
        1,
        "Fingers",
        "Blades that spread from one point, as on a maple",
        (1, 12),
        (1, 9),
        only_if=_BLADES,
    )
    fan: float = p.angle(210, "Fan", "Between the outermost fingers", (10, 320), only_if=_FINGERED)
    webbing: float = p.factor(0, "Webbing", "How far the fingers are joined", only_if=_FINGERED)
    leaflets: int = p.integer(
        0,
        "Leaflets",
        "Blades in pairs along the stalk, as on an ash",
        (0, 41),
        (0, 21),
        only_if=_BLADES,
    )
    leaflet_size: float = p.real(
        0.3,
        "Leaflet Size",
        "The length of one",
        (0.05, 0.8),
        (0.1, 0.5),
        only_if=("leaflets", range(2, 42)),
    )
    veins: int = p.integer(
        8, "Veins", "On each side of the midrib", (0, 9), (0, 9), only_if=_BLADES
    )
    vein_sweep: float = p.real(
        1,
        "Vein Sweep",
        "Turns the veins toward the tip, and thins the midrib",
        (0.2, 4),
        (0.5, 3),
        only_if=_BLADES,
    )
    wave: float = p.factor(0.05, "Wave", "Of the edge", most=0.5, only_if=_BLADES)
    fold: float = p.factor(0.2, "Fold", "Along the midrib", only_if=_BLADES)
    stalk: float = p.real(
        0.1, "Stalk", "Its length, from the twig to the blade", (0, 2), (0, 1), only_if=_BLADES
    )
    gap: float = p.real(
        0.3, "Gap", "The length of twig for each leaf", (0.02, 2), (0.1, 0.6), only_if=_BLADES
    )
    splay: float = p.angle(52, "Splay", "Of the leaves from their twig", (5, 100), only_if=_BLADES)
    order: str = p.choice(
        "Order",
        "How leaves are set on their twig",
        {"TWO_RANKED": "Left and right", "ALTERNATE": "In a spiral", "OPPOSITE": "In pairs"},
        only_if=_BLADES,
    )
    crowding: float = p.real(
        1,
        "Crowding",
        "Above 1 gathers the leaves at the twig's tip",
        (0.5, 4),
        (1, 3),
        only_if=_BLADES,
    )
    bud: float = p.factor(0.06, "Bud", "The length of those on the twig", most=0.5, only_if=_BLADES)
    needle_length: float = p.real(
        0.085,
        "Needle Length",
        "Of one needle, as a share of the shoot",
        (0.01, 1),
        (0.03, 0.4),
        only_if=_NEEDLES,
    )
    needle_width: float = p.real(
        0.015,
        "Needle Width",
        "Of one needle, as a share of the shoot",
        (0.001, 0.2),
        (0.005, 0.04),
        only_if=_NEEDLES,
    )
    needle_lean: float = p.angle(57, "Needle Angle", "From the shoot", (10, 90), only_if=_NEEDLES)
    flat_needles: float = p.factor(
        0, "Flat Needles", "Combs them into two ranks, as on a yew", only_if=_NEEDLES
    )
    tufts: int = p.integer(
        0,
        "Tufts",
        "Gathers a shoot's needles in rosettes, as on a cedar",
        (0, 12),
        (0, 8),
        only_if=_NEEDLES,
    )
    side_shoots: int = p.integer(
        4, "Side Shoots", "On each spray", (0, 6), (0, 6), only_if=_NEEDLES
    )

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        values = self.values()
        for name in (name for name, each in self.parameters.items() if each.type == "float"):
            is_angle = self.parameters[name].unit == "angle"
            values[name] = round(math.radians(values[name]) if is_angle else values[name], 4)
        return with_settings(skeleton, leaf_design=LeafDesign(**values))
