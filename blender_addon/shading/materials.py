"""Procedural bark and leaves. They read the plant's attributes, so one serves all plants."""

from collections.abc import Callable
from typing import Any

import bpy

from .. import versions
from ..node_builder import Builder, Socket, output

# Raise this with any change to a material, and new plants will not reuse an older file's.
_VERSION = 1
TAG = "sapwood_material"


def _material(name: str, solid_color: tuple[float, ...], build: Callable[[Builder], Socket]) -> Any:
    tag = f"{name} {_VERSION} {[round(each, 1) for each in solid_color]}"
    for material in bpy.data.materials:
        if material.get(TAG) == tag and material.library is None:
            return material
    material = bpy.data.materials.new(name)
    material[TAG] = tag
    material.diffuse_color = (*solid_color, 1)
    material.roughness = 0.8
    b = Builder(versions.shader_tree(material))
    b.tree.nodes.clear()
    b.node("ShaderNodeOutputMaterial", {"Surface": build(b)})
    b.arrange()
    return material


def _attribute(b: Builder, name: str, owner: str = "GEOMETRY") -> Socket:
    node = b.node("ShaderNodeAttribute", attribute_name=name, attribute_type=owner)
    return output(node, "Vector")


def _noise(b: Builder, at: Socket, scale: tuple[float, ...], detail: float = 2) -> Any:
    stretched = b.vector_math("MULTIPLY", at, scale)
    inputs = {"Vector": stretched, "Scale": 1, "Detail": detail, "Roughness": 0.62}
    return b.node("ShaderNodeTexNoise", inputs)


def _ridges(b: Builder, at: Socket, grain: Socket) -> Socket:
    """0 in a furrow and 1 on a ridge. Furrows run along the wood, and break it into plates."""
    wobble = output(_noise(b, at, (0.9, 0.9, 0.45), 3), "Color")
    at = b.vector_math("MULTIPLY_ADD", wobble, (0.9, 0.9, 0.9), at)
    cells = {"Vector": b.vector_math("MULTIPLY", at, (1, 1, 0.13)), "Scale": 1}
    edge = b.add("ShaderNodeTexVoronoi", cells, feature="DISTANCE_TO_EDGE")
    return b.remap(b.math("MULTIPLY", edge, b.math("ADD", grain, 0.5)), (-0.08, 0.26))


def _marks(b: Builder, at: Socket) -> Socket:
    """1 on the dashes and scars that run round a birch."""
    dashes = b.remap(output(_noise(b, at, (0.7, 0.7, 6)), 0), (0.58, 0.66))
    scars = b.remap(output(_noise(b, at, (0.28, 0.28, 0.42), 5), 0), (0.55, 0.6))
    return b.math("MAXIMUM", b.math("MULTIPLY", dashes, 0.8), scars)


def _bark(b: Builder) -> Socket:
    scale, furrows, marks = b.split(_attribute(b, "bark"))
    # The UVs rolled up again into a cylinder, so that the pattern has no seam.
    around, along, _ = b.split(_attribute(b, "UVMap"))
    radius = b.split(_attribute(b, "thickness"))[0]
    angle = b.math("DIVIDE", around, radius)
    across = [b.math("MULTIPLY", b.math(wave, angle), radius) for wave in ("COSINE", "SINE")]
    at = b.vector_math("DIVIDE", b.combine(*across, along), scale)
    # Young wood is smooth: bark cracks only once a limb is wider than its ridges.
    girth = b.math("DIVIDE", radius, scale)
    furrows = b.math("MULTIPLY", furrows, b.remap(girth, (0.2, 2)))
    grain = output(_noise(b, at, (5, 5, 2.2), 4), 0)
    ridges = b.mix("FLOAT", furrows, 0.8, _ridges(b, at, grain))
    patches = output(_noise(b, at, (0.16, 0.16, 0.08), 4), 0)

    shade = b.math("MULTIPLY", b.remap(ridges, (0, 1), (0.22, 1.12)), b.math("ADD", grain, 0.5))
    shade = b.math("MULTIPLY", shade, b.remap(patches, (0.25, 0.75), (0.75, 1.2)))
    color = b.vector_math("SCALE", _attribute(b, "tint"), shade)
    lichen = b.math("MULTIPLY", b.remap(patches, (0.5, 0.72), (0, 0.5)), furrows)
    color = b.mix("RGBA", b.math("MULTIPLY", lichen, ridges), color, (0.17, 0.2, 0.11, 1))
    color = b.mix("RGBA", b.math("MULTIPLY", marks, _marks(b, at)), color, (0.02, 0.018, 0.015, 1))

    height = b.math("MULTIPLY_ADD", grain, 0.35, b.math("MULTIPLY_ADD", patches, 2.5, ridges))
    bump = {"Height": height, "Distance": b.math("MULTIPLY", scale, 0.4), "Strength": 0.9}
    surface = {"Base Color": color, "Roughness": 0.85, "Specular IOR Level": 0.15}
    return b.add("ShaderNodeBsdfPrincipled", surface | {"Normal": b.add("ShaderNodeBump", bump)})


def _leaf(b: Builder) -> Socket:
    # The colour is on the instance, or on the mesh once instances are realized.
    color = b.vector_math("MAXIMUM", _attribute(b, "tint", "INSTANCER"), _attribute(b, "tint"))
    u, v, _ = b.split(_attribute(b, "UVMap"))
    from_rib = b.math("ABSOLUTE", b.math("SUBTRACT", u, 0.5))
    between_veins = b.math("PINGPONG", b.math("MULTIPLY_ADD", from_rib, -0.9, v), 0.07)
    veins = b.remap(b.math("MINIMUM", from_rib, b.math("ADD", between_veins, 0.005)), (0, 0.014))
    color = b.mix("RGBA", veins, b.vector_math("MULTIPLY", color, (2.2, 1.8, 1.6)), color)
    is_stalk = b.math("LESS_THAN", v, -0.5)
    color = b.mix("RGBA", is_stalk, color, (0.07, 0.055, 0.02, 1))
    surface = {"Base Color": color, "Roughness": 0.48, "Specular IOR Level": 0.3}
    glow = b.vector_math("MULTIPLY", color, (1.9, 1.9, 0.8))
    sides = {
        0: b.math("MULTIPLY_ADD", is_stalk, -0.3, 0.3),
        1: b.add("ShaderNodeBsdfPrincipled", surface),
        2: b.add("ShaderNodeBsdfTranslucent", {"Color": glow}),
    }
    return b.add("ShaderNodeMixShader", sides)


def bark(solid_color: tuple[float, ...] = (0.24, 0.17, 0.11)) -> Any:
    """Solid shading cannot read attributes, so plants of another colour get another copy."""
    return _material("Sapwood Bark", solid_color, _bark)


def leaf() -> Any:
    return _material("Sapwood Leaf", (0.15, 0.32, 0.06), _leaf)
