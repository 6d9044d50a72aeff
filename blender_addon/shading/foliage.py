"""The shader of the built-in leaves, twigs, flowers and fruit."""

from sapwood.meshing.plant_parts import Tissue

from ..node_builder import Builder, Socket, output
from . import bark
from .bark import attribute


def _veins(b: Builder, uv: Socket) -> Socket:
    """1 on the midrib and the side veins, and less on the net between them."""
    u, v, _ = b.split(uv)
    out = b.math("ABSOLUTE", b.math("SUBTRACT", u, 0.5))
    midrib = b.remap(b.math("MULTIPLY_ADD", v, 0.008, out), (0.006, 0.017), (1, 0))
    # They curve toward the tip, and those of the two halves alternate.
    swept = b.math("MULTIPLY_ADD", b.math("POWER", out, 1.15), -1.05, v)
    swept = b.math("MULTIPLY_ADD", b.math("LESS_THAN", u, 0.5), 0.045, swept)
    between = b.math("MULTIPLY_ADD", out, 0.008, b.math("PINGPONG", swept, 0.065))
    cells = {"Vector": uv, "Scale": 26}
    net = b.add("ShaderNodeTexVoronoi", cells, voronoi_dimensions="2D", feature="DISTANCE_TO_EDGE")
    side = b.remap(between, (0.001, 0.011), (0.85, 0))
    return b.math("MAXIMUM", b.math("MAXIMUM", midrib, side), b.remap(net, (0, 0.1), (0.16, 0)))


def shader(b: Builder) -> Socket:
    tint = bark.tint(b)
    uv, geometry = attribute(b, "UVMap"), b.node("ShaderNodeNewGeometry")
    v = b.split(uv)[1]
    has = {each: b.math("COMPARE", v, each + 0.5 * (each >= 0), 0.7) for each in Tissue}
    along = b.math("FRACT", b.math("MULTIPLY_ADD", v, 0.5, 0.001))  # from 0 to a half
    veins = b.math("MULTIPLY", _veins(b, uv), has[Tissue.BLADE])
    is_under = b.math("MULTIPLY", output(geometry, "Backfacing"), has[Tissue.BLADE])

    # About one patch for each leaf, so that those of a twig differ.
    patches = {"Vector": output(b.node("ShaderNodeTexCoord"), "Object"), "Scale": 1.6, "Detail": 2}
    patches = b.add("ShaderNodeTexNoise", patches)
    shade = b.mix("VECTOR", b.remap(patches, (0.3, 0.7)), (0.8, 0.84, 0.9), (1.2, 1.14, 1))
    color = b.vector_math("MULTIPLY", tint, shade)
    glow = b.vector_math("MULTIPLY", color, (2, 2, 0.7))
    glow = b.vector_math("SCALE", glow, b.math("MULTIPLY_ADD", veins, -0.55, 1))
    paler = b.vector_math("MULTIPLY_ADD", color, (1.15, 1.1, 1.1), (0.035, 0.04, 0.035))
    color = b.mix("RGBA", is_under, color, paler)
    vein_color = b.vector_math("MULTIPLY_ADD", color, (1.5, 1.35, 1), (0.06, 0.06, 0.012))
    color = b.mix("RGBA", veins, color, vein_color)

    petal = b.mix("RGBA", b.remap(along, (0.06, 0.2)), (0.55, 0.22, 0.1, 1), tint)
    shaded = b.vector_math("SCALE", tint, b.remap(along, (0, 0.5), (0.45, 1.25)))
    stalk = b.vector_math("MULTIPLY_ADD", tint, (0.3, 0.3, 0.1), (0.1, 0.1, 0.02))
    others = {
        Tissue.WOOD: (0.085, 0.05, 0.028, 1),
        Tissue.STALK: stalk,
        Tissue.PETAL: petal,
        Tissue.SCALE: shaded,
    }
    for tissue, own in others.items():
        color = b.mix("RGBA", has[tissue], color, own)
    glow = b.mix("RGBA", has[Tissue.PETAL], glow, petal)

    roughness = b.math("MULTIPLY_ADD", is_under, 0.25, b.remap(patches, (0.3, 0.7), (0.38, 0.5)))
    roughness = b.math("MULTIPLY_ADD", has[Tissue.SKIN], -0.17, roughness)
    roughness = b.math("MULTIPLY_ADD", has[Tissue.SCALE], 0.4, roughness)
    surface = {"Base Color": color, "Roughness": roughness, "Specular IOR Level": 0.3}
    thin = b.math("ADD", has[Tissue.BLADE], has[Tissue.PETAL])
    sides = {
        0: b.math("MULTIPLY_ADD", thin, 0.33, b.math("MULTIPLY", has[Tissue.NEEDLE], 0.2)),
        1: b.add("ShaderNodeBsdfPrincipled", surface),
        2: b.add("ShaderNodeBsdfTranslucent", {"Color": glow}),
    }
    return b.add("ShaderNodeMixShader", sides)
