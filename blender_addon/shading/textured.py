"""Image materials for a textured asset."""

import zlib
from typing import Any

import bpy
import numpy as np
from bpy.types import Image

from sapwood.assets.parts import Material
from sapwood.util.arrays import Array

from .. import versions
from ..node_builder import Builder
from ..node_maths import rounded

OCCLUSION = "occlusion"  # the vertex colour that the picture is multiplied by
_CONTENT = "sapwood_textures"


def packed_image(name: str, pixels: Array, is_color: bool = True) -> Image:
    """Of bytes, packed as a PNG."""
    height, width, channels = pixels.shape
    made = bpy.data.images.new(name, width, height, alpha=channels == 4, is_data=not is_color)
    values = np.ones((height, width, 4), np.float32)
    np.divide(pixels, np.float32(255), out=values[..., : max(channels, 3)])
    made.pixels.foreach_set(values.ravel())
    made.pack()
    return made


def pngs(pictures: list[Array]) -> list[bytes]:
    made = [packed_image(".Sapwood PNG", each) for each in pictures]
    try:
        return [each.packed_file.data for each in made]
    finally:
        bpy.data.batch_remove(made)


def _build(b: Builder, images: dict[str, Image], textures: Material) -> None:
    """Exporters read the active output, which has no more than they understand."""
    nodes = {name: b.node("ShaderNodeTexImage", image=each) for name, each in images.items()}
    color = nodes["color"]["Color"]
    shared: dict[str, Any] = {"Roughness": nodes["roughness"][0] if "roughness" in nodes else 0.8}
    shared["Normal"] = b.add("ShaderNodeNormalMap", {"Color": nodes["normal"][0]})
    alpha = rounded(nodes["color"]["Alpha"]) if textures.is_cutout else 1
    shade = b.add("ShaderNodeVertexColor", layer_name=OCCLUSION)
    shaded = {"Base Color": color * shade, "Specular IOR Level": shade.xyz.y * 0.3}
    plain = b.add("ShaderNodeBsdfPrincipled", shared | {"Base Color": color, "Alpha": alpha})
    exported = b.node("ShaderNodeOutputMaterial", {"Surface": plain})
    surface = b.add("ShaderNodeBsdfPrincipled", shared | shaded)
    if textures.is_cutout:
        glow = b.add("ShaderNodeBsdfTranslucent", {"Color": shaded["Base Color"]})
        surface = b.add("ShaderNodeMixShader", {0: textures.translucency, 1: surface, 2: glow})
        clear = b.add("ShaderNodeBsdfTransparent")
        surface = b.add("ShaderNodeMixShader", {0: alpha, 1: clear, 2: surface})
    for target in ("CYCLES", "EEVEE"):
        b.node("ShaderNodeOutputMaterial", {"Surface": surface}, target=target)
    exported.raw.is_active_output, b.tree.nodes.active = True, nodes["color"].raw
    b.arrange()


def material(name: str, textures: Material) -> bpy.types.Material:
    """An earlier one, if it has the same pictures."""
    content = " ".join(f"{zlib.crc32(each.tobytes()):08x}" for each in textures.maps.values())
    for each in bpy.data.materials:
        if each.get(_CONTENT) == content and each.library is None:
            return each
    made = bpy.data.materials.new(name)
    made[_CONTENT], made.roughness = content, 0.8
    made.diffuse_color = (*(textures.maps["color"][::8, ::8, :3].mean(axis=(0, 1)) / 255) ** 2.2, 1)
    images = {}
    for kind, pixels in textures.maps.items():
        own = packed_image(f"{name}_{kind}", pixels, kind == "color")
        # FBX tells its embedded pictures apart by their paths.
        own.filepath_raw, images[kind] = f"//textures/{bpy.path.clean_name(own.name)}.png", own
    b = Builder(versions.shader_tree(made))
    b.tree.nodes.clear()
    _build(b, images, textures)
    return made
