"""The built-in shapes of foliage, and the layers that they belong to."""

from enum import IntEnum

import numpy as np

from ..util.arrays import Array
from .foliage import Foliage, LeafForm


class Layer(IntEnum):
    LEAVES = 0
    BLOSSOM = 1
    FRUIT = 2
    FALLEN = 3
    HUSKS = 4  # which, like fallen leaves, do not flutter


# Saved files hold a shape's position in each of these, so only ever append.
TWIGS = {
    "OAK": "A twig of lobed leaves, bunched at its tip",
    "BIRCH": "A twig of small, toothed triangles",
    "BEECH": "A zigzag twig of wavy ovals, with long buds",
    "SPRUCE": "A flat spray of short needles",
    "PINE": "A brush of long needles",
    "WILLOW": "A twig of long, narrow leaves",
    "POPLAR": "A twig of broad triangles on long stalks",
    "MAPLE": "A twig of seven-fingered leaves, in pairs",
    "CHERRY": "A twig of folded, toothed ovals",
    "ACACIA": "A thorny twig of feathery leaves",
    "OLIVE": "A twig of narrow, stiff leaves, in pairs",
    "HAZEL": "A twig of round, toothed leaves",
    "ENGLISH_IVY": "Five-pointed leaves, held off the wall on long stalks",
    "WISTERIA": "Long leaves, each of many leaflets in pairs",
    "BOX": "A twig of small, stiff ovals, in pairs",
}
BLOSSOMS = {
    "FLOWERS": "Bunches of five-petalled flowers",
    "CATKINS": "Hanging tassels",
    "RACEMES": "Long, tapering clusters that hang, as on a wisteria",
    "PANICLES": "Upright spires, as on a horse chestnut",
    "CUPS": "One large flower, as on a magnolia",
}
FRUITS = {
    "ACORNS": "In their cups",
    "NUTS": "In leafy husks",
    "CHERRIES": "Pairs on long stalks",
    "OLIVES": "Small ovals",
    "CONES": "Short, as on a pine",
    "LONG_CONES": "As on a spruce",
    "KEYS": "Bunches of winged seeds, as on an ash or a maple",
    "BALLS": "Rough, on long stalks, as on a plane",
    "APPLES": "Round, on short stalks",
}
FALLEN, VARIANTS = "FALLEN_", 3
PETAL = "FALLEN_PETAL"
# The shapes of the Blade and Copy stages are one of these and a layer's name.
BLADE, COPY = "BLADE_", "COPY_"


def variants_of(
    shape: str, leaves: int = 1, design: str = "", count: int = VARIANTS
) -> tuple[LeafForm, ...]:
    """Those after the first are named as in OAK:2."""
    names = (shape, *(f"{shape}:{number + 1}" for number in range(1, count)))
    return tuple(LeafForm(name, leaves, design) for name in names)


def is_attached(shape: str) -> bool:
    """Whether it turns with its wood. Other leaves keep facing the light."""
    return shape.startswith((BLADE, COPY))


def attached_leaves(foliage: Foliage) -> Array:
    by_form = np.array([is_attached(form.shape) for form in foliage.forms], bool)
    return np.flatnonzero(by_form[foliage.form_indices] if by_form.any() else ())


def name_and_variant(shape: str) -> tuple[str, int]:
    name, _, number = shape.partition(":")
    return name, int(number or 1)


def layer_of(shape: str) -> Layer:
    name, _ = name_and_variant(shape)
    if name.startswith(FALLEN):
        return Layer.FALLEN
    if is_attached(name):
        return Layer[name.partition("_")[2]]
    return Layer.BLOSSOM if name in BLOSSOMS else Layer.FRUIT if name in FRUITS else Layer.LEAVES
