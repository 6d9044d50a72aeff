"""The kinds of bark that the built-in material draws, and an artist's pictures of bark."""

from typing import NamedTuple

from ..util.pictures import Picture

# Saved files hold a kind's position, so only ever append.
BARK_KINDS = {
    "FURROWED": "Long, interlacing ridges, like oak or willow",
    "PLATED": "Flaking plates, like pine or spruce",
    "PAPERY": "Peeling sheets with dark scars, like birch",
    "SMOOTH": "A thin, mottled skin, like beech",
    "BANDED": "Glossy, with rough rings, like cherry",
    "FIBROUS": "Stringy, twisting strips, like old olive or cedar",
}
# The skeleton's attributes that make up `bark_look` in Blender.
LOOK = ("bark_kind", "bark_moss", "bark_lichen")
# What cracked bark's colour is multiplied by: on a fresh ridge, and in a furrow. The latter is
# darker or paler for some kinds. A weathered ridge is this grey, times the colour's brightness.
RIDGE, FURROW, FURROW_BY_KIND = (1, 0.96, 0.82), (0.3, 0.26, 0.22), {"plated": 0.6, "fibrous": 1.5}
WEATHERED, BRIGHTNESS = (1.03, 1, 0.88), (0.36, 0.48, 0.36)
# Of the two layers that Patches lay bare.
PATCH_COLORS = ((0.2, 0.2, 0.115), (0.46, 0.42, 0.29))
# Likewise for `bark_pattern`. All are 0 for a kind as it is.
PATTERN = ("bark_shortness", "bark_patches", "bark_fibres")


class BarkPictures(NamedTuple):
    color: Picture
    normal: Picture | None
    roughness: Picture | None
    repeats: int  # in a tile of the wood's UVs

    @property
    def repeats_along(self) -> int:
        """So that a picture which is not square keeps about its proportions."""
        height, width = self.color.small.shape[:2]
        return min(max(round(self.repeats * width / height), 1), 64)
