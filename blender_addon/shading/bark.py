"""The built-in bark's shader."""

from typing import Any

from sapwood.skeleton.bark import BRIGHTNESS, FURROW, FURROW_BY_KIND, PATCH_COLORS, RIDGE, WEATHERED

from ..node_builder import Builder
from ..node_maths import Socket, dot, fract, length, maximum, sin
from .bark_pattern import BarkPattern


def attribute(b: Builder, name: str, owner: str = "GEOMETRY") -> Socket:
    node = b.node("ShaderNodeAttribute", attribute_name=name, attribute_type=owner)
    return node["Vector"]


def tint(b: Builder) -> Socket:
    """It is on the instance, and a spray's prototype varies that; or else it is on the mesh."""
    outer = attribute(b, "tint", "INSTANCER")
    varied = outer * attribute(b, "tint_gain") + outer
    has_outer = length(outer) > 0
    return b.mix("VECTOR", has_outer, attribute(b, "tint"), varied)


def _cracked(bark: BarkPattern, color: Socket) -> Socket:
    """Weathered grey on top, and warm and dark in the furrows."""
    b = bark.b
    color = b.mix("RGBA", bark.by_kind(papery=1), color, (0.075, 0.07, 0.062, 1))
    grey = dot(color, BRIGHTNESS) * WEATHERED
    weathering = bark.plate.xyz.z * 0.16 + bark.flakes
    fresh = color * RIDGE
    top = b.mix("RGBA", b.remap(weathering, (0.42, 0.72), (0, 0.75)), fresh, grey)
    top *= b.remap(fract(bark.flakes * 7.3), (0, 1), (0.85, 1.2))
    furrow = color * FURROW * bark.by_kind(1, **FURROW_BY_KIND)
    return b.mix("RGBA", b.remap(bark.crest, (0.1, 0.75)), furrow, top)


def _marked(bark: BarkPattern, color: Socket, bands: Socket) -> tuple[Socket, Socket]:
    """With lenticels and scars. Also returns where the lenticels are."""
    b = bark.b
    sheets = color * (0.86, 0.74, 0.62)
    peeling = b.remap(bands, (0.54, 0.57)) * bark.by_kind(papery=0.6, banded=1)
    color = b.mix("RGBA", peeling, color, sheets)
    dashes = bark.grit * 0.12 + bark.noise(0.9, 11, 1)
    dashes = b.remap(bands * 0.3 + dashes, (0.82, 0.87)) * bark.marks
    corky = b.mix("RGBA", bark.by_kind(banded=1), (0.05, 0.04, 0.03, 1), (0.24, 0.17, 0.11, 1))
    color = b.mix("RGBA", dashes * 0.85, color, corky)
    scars = bands * 0.25 + bark.noise(0.24, 0.4, 4, roughness=0.68)
    wounds = maximum(b.remap(bark.scar, (0, 0.35)), bark.ridge)
    scars = b.remap(wounds * 0.22 + scars, (0.71, 0.74))
    scars *= bark.marks * bark.by_kind(1, banded=0.4)
    dark = (0.035, 0.031, 0.028) * b.remap(bark.grit, (0.3, 0.75), (0.4, 2.2))
    return b.mix("RGBA", scars, color, dark), maximum(dashes, scars)


def _overgrown(bark: BarkPattern, color: Socket, speckle: Socket) -> tuple[Socket, Socket]:
    """With lichen and moss. Also returns how thick the moss is."""
    b = bark.b
    normal = b.node("ShaderNodeNewGeometry")["Normal"]
    low = b.remap(bark.height, (-10, 32), (1, 0))
    is_old = b.remap(bark.girth, (0.15, 0.8))
    patches = bark.noise(0.8, 0.62, 4, roughness=0.72, is_color=True).xyz
    on_top = b.mix("FLOAT", bark.depth, 1, b.remap(bark.crest, (0.35, 0.8)))

    sunny = low * -0.08 + dot(normal, (0, -0.03, 0.02))
    lichen = bark.lichen * 0.26 + sunny + patches[0]
    lichen = b.remap(speckle * 0.1 + lichen, (0.72, 0.75), (0, 0.6))
    lichen = lichen * on_top * b.remap(bark.lichen, (0, 0.05))
    crust = b.mix(
        "RGBA", b.remap(patches[2], (0.4, 0.6)), (0.2, 0.22, 0.16, 1), (0.3, 0.31, 0.28, 1)
    )
    color = b.mix("RGBA", lichen * is_old, color, crust)

    damp = low * 0.2 + dot(normal, (0, 0.1, 0.12))
    damp = bark.moss * 0.62 + damp + patches[1]
    is_wanted = is_old * b.remap(bark.moss, (0, 0.05))
    film = b.remap(damp, (0.7, 1.03), (0, 0.55)) * is_wanted
    color = b.mix("RGBA", film, color, color * (0.62, 0.8, 0.38))
    tufts = b.mix("FLOAT", 0.45, bark.grit, speckle)
    damp += tufts * 0.3
    moss = b.remap(damp, (1.15, 1.19)) * is_wanted
    green = b.mix(
        "RGBA", b.remap(tufts, (0.38, 0.64)), (0.008, 0.016, 0.003, 1), (0.085, 0.1, 0.018, 1)
    )
    cushion = b.remap(damp, (1.13, 1.26)) * (tufts + 0.3)
    return b.mix("RGBA", moss, color, green), cushion * is_wanted


def _with_nodes(bark: BarkPattern, color: Socket) -> tuple[Socket, Socket]:
    """Twigs get the dark, swollen rings that buds leave. Also returns where those are."""
    b = bark.b
    along = {"W": bark.grit * 0.25 + bark.height, "Scale": 0.7}
    ring = b.add("ShaderNodeTexVoronoi", along, voronoi_dimensions="1D", feature="DISTANCE_TO_EDGE")
    is_thin = b.remap(bark.girth, (0.15, 0.6), (1, 0))
    ring = b.remap(ring, (0, 0.09), (1, 0)) * is_thin
    patchy = b.mix("FLOAT", is_thin, 1, b.remap(bark.grit, (0.35, 0.65), (0.55, 1.35)))
    return color * patchy * b.remap(ring, (0, 1), (1, 0.5)), ring


def _tinted(bark: BarkPattern) -> Socket:
    b = bark.b
    color = tint(b) * b.remap(bark.noise(0.3, 0.06, 3), (0.3, 0.7), (0.62, 1.2))
    # A conifer's twigs are grey, however red its limbs are, and these flake.
    is_plated = bark.by_kind(plated=1)
    color = b.mix(
        "RGBA",
        b.remap(bark.flakes * 2.4 + bark.girth, (1.5, 2.5), (is_plated, 0)),
        color,
        (0.085, 0.068, 0.054, 1),
    )
    layers = fract(bark.flakes * 5.1)
    return color * b.mix("FLOAT", is_plated, 1, b.remap(layers, (0, 1), (0.55, 1.35)))


def _textured(bark: BarkPattern, color: Socket, speckle: Socket) -> tuple[Socket, Socket]:
    """With grit and fibres, which are also returned."""
    b = bark.b
    fibres = bark.noise(7, 0.45, 2)
    stringy = bark.by_kind(0.12, furrowed=0.35, fibrous=0.75)
    stringy = maximum(stringy, bark.fibres) * b.remap(bark.girth, (0, 0.4))
    texture = b.mix("FLOAT", stringy, b.mix("FLOAT", 0.4, bark.grit, speckle), fibres)
    contrast = bark.by_kind(0.55, papery=0.1, smooth=0.25, banded=0.25)
    color *= b.remap(texture, (0.3, 0.7), (1 - contrast, 1 + contrast))
    color *= b.remap(bark.ridge, (0.3, 1), (1, 0.65))
    color *= b.remap(bark.scar, (0.45, 0.85), (1, 0.3))
    color *= b.remap(bark.height, (-8, 12), (0.65, 1))
    return color, texture


def _height(bark: BarkPattern, texture: Socket, bands: Socket) -> Socket:
    b = bark.b
    # Where the modifier has moved the surface, the bump adds only what its mesh cannot hold.
    height = bark.surface * b.remap(bark.relief, (0, 1), (1, 0.45))
    height += texture * (bark.depth * 0.2 + 0.06)
    height += bands * bark.by_kind(smooth=0.05, papery=0.1, banded=0.14)
    height += bark.flakes * bark.by_kind(plated=0.55)
    height -= (bark.bare[0] + bark.bare[1]) * 0.04
    rings = sin(bark.scar * 26 + bark.grit * 5)
    return rings * b.remap(bark.scar, (0, 0.3), (0, 0.014)) + height


def shader(b: Builder) -> Socket:
    with b.grouped("Bark Attributes"):
        bark = BarkPattern(b, lambda name: attribute(b, name))
    speckle = bark.noise(11, 9, 1)
    bands = bark.noise(0.22, 2.6, 3)
    with b.grouped("Bark Tint"):
        color = _tinted(bark)
    with b.grouped("Lenticels and Scars"):
        color, marked = _marked(bark, color, bands)
    with b.grouped("Cracks"):
        color = b.mix("RGBA", b.remap(bark.depth, (0, 0.6)), color, _cracked(bark, color))
    with b.grouped("Patches"):
        for share, pale in zip(bark.bare, PATCH_COLORS, strict=True):
            color = b.mix("RGBA", share, color, (*pale, 1))
    with b.grouped("Grit and Fibres"):
        color, texture = _textured(bark, color, speckle)
    with b.grouped("Twig Nodes"):
        color, ring = _with_nodes(bark, color)
    with b.grouped("Lichen and Moss"):
        color, moss = _overgrown(bark, color, speckle)
    with b.grouped("Bark Height"):
        height = ring * 0.05 + _height(bark, texture, bands)
        bump = {"Height": moss * 0.45 + height, "Distance": bark.scale}
    gloss = maximum(maximum(marked, b.remap(moss, (0, 0.2))), bark.depth)
    surface = {
        "Base Color": color,
        "Roughness": b.mix("FLOAT", gloss, bark.by_kind(0.75, papery=0.55, banded=0.42), 0.95),
        "Specular IOR Level": b.mix("FLOAT", gloss, 0.25, 0.08),
        "Normal": b.add("ShaderNodeBump", bump),
    }
    return _shaded(b, surface)


def _shaded(b: Builder, surface: dict[str, Any]) -> Socket:
    """EEVEE lets the whole sky light what stands under a crown. So its own output darkens the
    wood by the light that reached it while it grew."""
    light = attribute(b, "light").xyz.x
    shade = b.mix("FLOAT", light > 0, 1, b.remap(light, (0, 1), (0.42, 0.9)))
    darker = surface | {"Base Color": surface["Base Color"] * shade, "Specular IOR Level": 0.03}
    b.node(
        "ShaderNodeOutputMaterial", {0: b.add("ShaderNodeBsdfPrincipled", darker)}, target="EEVEE"
    )
    return b.add("ShaderNodeBsdfPrincipled", surface)


def pictured_shader(b: Builder, color: Socket, maps: dict[str, Socket]) -> Socket:
    surface: dict[str, Any] = {"Base Color": color, "Specular IOR Level": 0.15}
    surface["Roughness"] = maps.get("roughness", 0.9)
    if "normal" in maps:
        surface["Normal"] = b.add("ShaderNodeNormalMap", {"Color": maps["normal"]})
    return _shaded(b, surface)
