"""The colours of leaves and twigs, as Blender's built-in material has them."""

import numpy as np

from ..meshing.leaves import Form
from ..meshing.plant_parts import Tissue
from ..util.arrays import Array, Mask, as_srgb, eased, rows
from ..util.pictures import Picture, as_linear
from ..util.randomness import uniform
from .parts import Material
from .pieces import BARK, Pieces

_TRIANGLES_A_PATCH = 40  # about one leaf
TWIG_COLOR = (0.085, 0.05, 0.028)


def _veins(u: Array, v: Array) -> Array:
    out = np.abs(u - 0.5)
    between = np.abs((v - 0.9 * out + 0.045 * (u < 0.5)) % 0.13 - 0.065)
    return np.maximum(1 - eased(out, 0.004, 0.02), 0.6 * (1 - eased(between, 0.001, 0.014)))


def _by_tissue(v: Array) -> Array:
    """For triangles whose mean v is this: what the tint is multiplied by, what is then added, and
    what the colour is multiplied by when light shines through."""
    table = np.zeros((len(v), 3, 3), np.float32)
    table[:, 0] = 1
    for tissue, own in (
        (Tissue.WOOD, ((0, 0, 0), TWIG_COLOR, (0, 0, 0))),
        (Tissue.STALK, ((0.3, 0.3, 0.1), (0.1, 0.1, 0.02), (0, 0, 0))),
        (Tissue.BLADE, ((1, 1, 1), (0, 0, 0), (2, 2, 0.7))),
        (Tissue.NEEDLE, ((1, 1, 1), (0, 0, 0), (1.2, 1.2, 0.4))),
        (Tissue.PETAL, ((1, 1, 1), (0, 0, 0), (1, 1, 1))),
    ):
        table[np.abs(v - tissue - 0.5 * (tissue >= 0)) < 0.7] = own
    return table


def is_twig(form: Form) -> Mask:
    """By triangle of a built-in form: it is wood, and does not take the leaf's tint."""
    return _by_tissue(form.uvs[1::3, 1])[:, 0, 0] == 0


def of(pieces: Pieces, chosen: Array, triangles: Array, uvs: Array) -> tuple[Array, Array]:
    """At places on pieces: the colour in light from the front, and in light from behind."""
    whole = pieces.triangles
    table = _by_tissue(whole.uvs[1::3, 1])
    table[whole.materials == BARK] = ((1, 1, 1), (0, 0, 0), (0, 0, 0))
    factors, extras, through = (rows(table[:, row].copy(), triangles) for row in range(3))
    randoms = uniform(256, 0).astype(np.float32)[
        (chosen * 37 + triangles // _TRIANGLES_A_PATCH) % 256
    ]
    colors = (rows(pieces.colors, chosen) * factors + extras) * (0.85 + 0.3 * randoms[:, None])
    if (gains := whole.triangle_gains) is not None:
        colors *= 1 + rows(gains, triangles)
    veins = _veins(*uvs.T) * (through[:, 0] == 2)
    glows = colors * through * (1 - 0.55 * veins[:, None])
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
        glows[own] = colors[own] * (2, 2, 0.7)
    for material, image in pieces.images.items():
        own = np.flatnonzero(whole.materials[triangles] == material)
        u, v = (uvs[own] % 1 * len(image)).astype(np.intp).clip(0, len(image) - 1).T
        colors[own] = image[v, u, :3]
        glows[own] = colors[own] * (whole.materials[triangles[own], None] != BARK) * 1.5
    return colors, glows


def pictured_material(picture: Picture, colors: Array) -> Material:
    """For film, whose materials cannot tint a texture by instance: in the leaves' mean colour."""
    linear = as_linear(picture.pixels)[..., :3]
    color = as_srgb(picture.recolored(linear, colors.mean(axis=0)))
    return Material("LeafPicture", {"color": np.dstack([color, picture.pixels[..., 3]])})
