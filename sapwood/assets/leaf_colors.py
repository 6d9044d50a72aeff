"""The colours of leaves and twigs, as Blender's built-in material has them."""

import numpy as np

from ..meshing.leaves import Form
from ..meshing.plant_parts import TWIG_COLOR, Tissue, is_of
from ..util.arrays import Array, Mask, as_srgb, eased, rows
from ..util.pictures import Picture, as_linear
from ..util.randomness import uniform
from .parts import Material
from .pieces import BARK, Pieces

_TRIANGLES_A_PATCH = 40  # about one leaf
_NEEDLES_SHADE = 0.9  # those of a shoot shade each other, which a picture of it must show
# What light through a leaf multiplies its colour by, and the share of light that takes this way.
GLOW, THIN, THIN_NEEDLE = (2, 2, 0.7), 0.33, 0.2
UNDERSIDE_GAIN, UNDERSIDE_PALLOR = (0.15, 0.1, 0.1), (0.035, 0.04, 0.035)


def _veins(u: Array, v: Array) -> Array:
    out = np.abs(u - 0.5)
    between = np.abs((v - 0.9 * out + 0.045 * (u < 0.5)) % 0.13 - 0.065)
    return np.maximum(1 - eased(out, 0.004, 0.02), 0.6 * (1 - eased(between, 0.001, 0.014)))


def _by_tissue(v: Array) -> Array:
    """For triangles whose mean v is this: what the tint is multiplied by, what is then added, and
    what the colour is multiplied by when light shines through; and the share of light that does."""
    table = np.zeros((len(v), 10), np.float32)
    table[:, :3] = 1
    for tissue, own in (
        (Tissue.WOOD, (0, 0, 0, *TWIG_COLOR, 0, 0, 0, 0)),
        (Tissue.STALK, (0.3, 0.3, 0.1, 0.1, 0.1, 0.02, 0, 0, 0, 0)),
        (Tissue.BLADE, (1, 1, 1, 0, 0, 0, *GLOW, THIN)),
        (Tissue.NEEDLE, (*(_NEEDLES_SHADE,) * 3, 0, 0, 0, *GLOW, THIN_NEEDLE)),
        (Tissue.PETAL, (1, 1, 1, 0, 0, 0, 1, 1, 1, THIN)),
    ):
        table[is_of(v, tissue)] = own
    return table


def is_twig(form: Form) -> Mask:
    """By triangle of a built-in form: it is wood, and does not take the leaf's tint."""
    return is_of(form.uvs[1::3, 1], Tissue.WOOD)


def of(pieces: Pieces, chosen: Array, triangles: Array, uvs: Array) -> tuple[Array, Array]:
    """At places on pieces: the light that is reflected, and the light that is passed on."""
    whole = pieces.triangles
    table = _by_tissue(whole.uvs[1::3, 1])
    table[whole.materials == BARK] = (1, 1, 1, *(0,) * 7)
    factors, extras, through, thin = (
        rows(each.copy(), triangles) for each in np.split(table, (3, 6, 9), axis=1)
    )
    randoms = uniform(256, 0).astype(np.float32)[
        (chosen * 37 + triangles // _TRIANGLES_A_PATCH) % 256
    ]
    colors = (rows(pieces.colors, chosen) * factors + extras) * (0.85 + 0.3 * randoms[:, None])
    colors *= rows(pieces.shades, chosen)[:, None]
    if (gains := whole.triangle_gains) is not None:
        colors *= 1 + rows(gains, triangles)
    is_blade = is_of(whole.uvs[1::3, 1], Tissue.BLADE)[triangles]
    veins = _veins(*uvs.T) * is_blade
    glows = colors * through * (1 - 0.55 * veins[:, None])
    # A card is seen from both sides, so each leaf on it is half as pale as its underside.
    colors += (colors * UNDERSIDE_GAIN + UNDERSIDE_PALLOR) * (0.5 * is_blade[:, None])
    for channel, gain, extra in zip(colors.T, (0.5, 0.35, 0), (0.06, 0.06, 0.012), strict=True):
        channel += veins * (channel * gain + extra)
    if picture := pieces.picture:
        own = np.flatnonzero(whole.is_pictured[triangles])
        height, width = picture.pixels.shape[:2]
        u, v = (
            ((uvs[own] - (0, Tissue.PICTURE)).clip(0, 0.9999) * (width, height)).astype(np.intp).T
        )
        colors[own] = picture.recolored(
            as_linear(picture.pixels[v, u][None])[0, :, :3], colors[own]
        )
        glows[own], thin[own] = colors[own] * GLOW, THIN
    for material, image in pieces.images.items():
        own = np.flatnonzero(whole.materials[triangles] == material)
        u, v = (uvs[own] % 1 * len(image)).astype(np.intp).clip(0, len(image) - 1).T
        colors[own] = glows[own] = image[v, u, :3]
        thin[own] = THIN * (material != BARK)
    return colors * (1 - thin), glows * thin


def pictured_material(picture: Picture, colors: Array) -> Material:
    """For film, whose materials cannot tint a texture by instance: in the leaves' mean colour."""
    linear = as_linear(picture.pixels)[..., :3]
    color = as_srgb(picture.recolored(linear, colors.mean(axis=0)))
    return Material("LeafPicture", {"color": np.dstack([color, picture.pixels[..., 3]])})
