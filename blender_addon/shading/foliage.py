"""The shader of the built-in leaves, twigs, flowers and fruit."""

from sapwood.assets.leaf_colors import (
    GLOW,
    THIN,
    THIN_NEEDLE,
    UNDERSIDE_GAIN,
    UNDERSIDE_PALLOR,
)
from sapwood.meshing.plant_parts import TWIG_COLOR, Tissue

from ..node_builder import Builder
from ..node_maths import Operand, Socket, fract, is_near, maximum, ping_pong
from . import bark
from .bark import attribute


def _veins(b: Builder, uv: Socket) -> Socket:
    """1 on the midrib and the side veins, and less on the net between them."""
    u, v, _ = uv.xyz
    out = abs(u - 0.5)
    midrib = b.remap(v * 0.008 + out, (0.006, 0.017), (1, 0))
    # They curve toward the tip, and those of the two halves alternate.
    swept = out**1.15 * -1.05 + v
    swept += (u < 0.5) * 0.045
    between = out * 0.008 + ping_pong(swept, 0.065)
    cells = {"Vector": uv, "Scale": 26}
    net = b.add("ShaderNodeTexVoronoi", cells, voronoi_dimensions="2D", feature="DISTANCE_TO_EDGE")
    side = b.remap(between, (0.001, 0.011), (0.85, 0))
    return maximum(maximum(midrib, side), b.remap(net, (0, 0.1), (0.16, 0)))


def shader(b: Builder, picture: tuple[Socket, Socket] | None = None) -> Socket:
    """`picture` is the colour and the alpha of the leaves that are cut from one."""
    tint = bark.tint(b)
    tint += tint * attribute(b, "tint_gain", "INSTANCER")  # of a spray's leaf that is not real
    uv, geometry = attribute(b, "UVMap"), b.node("ShaderNodeNewGeometry")
    v = uv.xyz.y
    has = {each: is_near(v, each + 0.5 * (each >= 0), 0.7) for each in Tissue}
    along = fract(v * 0.5 + 0.001)  # from 0 to a half
    veins = _veins(b, uv) * has[Tissue.BLADE]
    is_under = geometry["Backfacing"] * has[Tissue.BLADE]

    # About one patch for each leaf, so that those of a twig differ.
    noise = {"Vector": b.node("ShaderNodeTexCoord")["Object"], "Scale": 1.6, "Detail": 2}
    patches = b.add("ShaderNodeTexNoise", noise)
    shade = b.mix("VECTOR", b.remap(patches, (0.3, 0.7)), (0.8, 0.84, 0.9), (1.2, 1.14, 1))
    color = tint * shade
    glow = color * GLOW * (1 - 0.55 * veins)
    paler = color * tuple(1 + each for each in UNDERSIDE_GAIN) + UNDERSIDE_PALLOR
    color = b.mix("RGBA", is_under, color, paler)
    vein_color = color * (1.5, 1.35, 1) + (0.06, 0.06, 0.012)
    color = b.mix("RGBA", veins, color, vein_color)

    petal = b.mix("RGBA", b.remap(along, (0.06, 0.2)), (0.55, 0.22, 0.1, 1), tint)
    shaded = tint * b.remap(along, (0, 0.5), (0.45, 1.25))
    stalk = tint * (0.3, 0.3, 0.1) + (0.1, 0.1, 0.02)
    others: dict[Tissue, Operand] = {
        Tissue.WOOD: (*TWIG_COLOR, 1),
        Tissue.STALK: stalk,
        Tissue.PETAL: petal,
        Tissue.SCALE: shaded,
    }
    for tissue, own in others.items():
        color = b.mix("RGBA", has[tissue], color, own)
    glow = b.mix("RGBA", has[Tissue.PETAL], glow, petal)
    thin = has[Tissue.BLADE] + has[Tissue.PETAL]
    if picture:
        color = b.mix("RGBA", has[Tissue.PICTURE], color, picture[0] * shade)
        glow = b.mix("RGBA", has[Tissue.PICTURE], glow, color * GLOW)
        thin += has[Tissue.PICTURE]

    roughness = is_under * 0.25 + b.remap(patches, (0.3, 0.7), (0.38, 0.5))
    roughness -= has[Tissue.SKIN] * 0.17
    roughness += has[Tissue.SCALE] * 0.4
    surface = {"Base Color": color, "Roughness": roughness, "Specular IOR Level": 0.3}
    sides = {
        0: thin * THIN + has[Tissue.NEEDLE] * THIN_NEEDLE,
        1: b.add("ShaderNodeBsdfPrincipled", surface),
        2: b.add("ShaderNodeBsdfTranslucent", {"Color": glow}),
    }
    both = b.add("ShaderNodeMixShader", sides)
    if not picture:
        return both
    is_cut = (picture[1] < 0.5) * has[Tissue.PICTURE]
    return b.add("ShaderNodeMixShader", {0: is_cut, 1: both, 2: b.add("ShaderNodeBsdfTransparent")})
