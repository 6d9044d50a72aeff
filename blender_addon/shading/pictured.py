"""The built-in bark and leaf, with an artist's pictures."""

from collections.abc import Mapping
from functools import partial

import bpy
from bpy.types import Image, Material

from sapwood.util.pictures import LUMINANCE, Picture

from ..node_builder import Builder
from ..node_maths import Socket, dot, maximum
from . import bark, foliage, materials

# On such a material: its Images by their roles, and how often the bark's repeat.
IMAGES, REPEATS = "sapwood_images", "sapwood_repeats"


def _recolored(b: Builder, color: Socket, picture: Picture) -> Socket:
    """As `Picture.recolored`."""
    mean, weights = picture.mean_color, tuple(LUMINANCE.tolist())
    share = dot(color, weights) / max(float(LUMINANCE @ mean), 1e-3)
    return maximum((bark.tint(b) - mean) * share + color, (0, 0, 0))


def _leaf_shader(image: Image, picture: Picture, b: Builder) -> Socket:
    texture = b.node("ShaderNodeTexImage", {0: bark.attribute(b, "UVMap")}, image=image)
    return foliage.shader(b, (_recolored(b, texture["Color"], picture), texture["Alpha"]))


def _bark_shader(
    images: Mapping[str, Image], picture: Picture, repeats: tuple[int, int], b: Builder
) -> Socket:
    at = bark.attribute(b, "UVMap") * (*repeats, 1)
    maps = {role: b.add("ShaderNodeTexImage", {0: at}, image=each) for role, each in images.items()}
    return bark.pictured_shader(b, _recolored(b, maps["color"], picture), maps)


def _solid_color(picture: Picture) -> tuple[float, ...]:
    return tuple(min(2.4 * each, 0.9) for each in picture.mean_color)


def leaf(image: Image, picture: Picture) -> Material:
    build = partial(_leaf_shader, image, picture)
    made = materials.built(
        "Pictured Leaf", _solid_color(picture), build, f"{image.name} {picture.digest}"
    )
    made[IMAGES] = {"color": image}
    return made


def bark_of(images: Mapping[str, Image], picture: Picture, repeats: tuple[int, int]) -> Material:
    for role, image in images.items():
        # Another colour space would discard what has been painted and not saved.
        if role != "color" and not (
            image.is_dirty or image.library or image.colorspace_settings.is_data
        ):
            image.colorspace_settings.is_data = True
    key = f"{[(role, each.name) for role, each in images.items()]} {picture.digest} {repeats}"
    build = partial(_bark_shader, images, picture, repeats)
    made = materials.built("Pictured Bark", _solid_color(picture), build, key)
    made[IMAGES], made[REPEATS] = dict(images), repeats[0]
    return made


def images_of(material: bpy.types.Material | None) -> dict[str, Image]:
    held = material.get(IMAGES, {}) if material and materials.TAG in material else {}
    return {role: image for role, image in held.items() if image}
