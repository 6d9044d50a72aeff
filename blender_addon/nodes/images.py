"""Blender's Images as the pictures that stages take, and back."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import cast

import bpy
import numpy as np
from bpy.types import Image

from sapwood import Graph
from sapwood.util.arrays import as_srgb
from sapwood.util.pictures import MAX_BYTES, Picture

from ..shading import textured
from .tree import SapwoodTree, StageNode, groups_in

_DIGEST = "sapwood_picture"  # on an Image that came from a graph file
# Those that every reader of a graph file can decode.
_SIGNATURES = {b"\x89PN": ".png", b"\xff\xd8\xff": ".jpg"}


def _path(image: Image) -> Path:
    return Path(bpy.path.abspath(image.filepath, library=image.library))


@functools.lru_cache(maxsize=12)
def _read(uid: int, name: str, *state: object) -> Picture:
    image = next(each for each in bpy.data.images if each.session_uid == uid)
    (width, height), channels = image.size, image.channels
    if not (width and height and channels):
        return Picture(name)
    values = np.empty((height, width, channels), np.float32)
    image.pixels.foreach_get(values.ravel())
    pixels = np.full((height, width, 4), 255, np.uint8)
    pixels[..., : max(channels, 3)] = np.rint(255 * values.clip(0, 1))
    if image.is_float and not image.colorspace_settings.is_data:
        pixels[..., :3] = as_srgb(values[..., :3])
    return Picture(name, pixels=pixels)


def picture_of(image: Image | None) -> Picture | None:
    """It is empty if the file is missing, or no picture."""
    if image is None:
        return None
    image = cast(Image, image.original)
    state: list[object] = [image.filepath, image.is_dirty, *image.size, image.generated_color[:]]
    if image.packed_file:
        state.append(image.packed_file.size)
    elif image.source == "FILE" and _path(image).is_file():
        state.append(_path(image).stat().st_mtime_ns)
    return _read(image.session_uid, image.name, *state)


def are_used(tree: SapwoodTree) -> bool:
    nodes = (
        node
        for own in (tree, *groups_in(tree))
        for node in own.nodes
        if isinstance(node, StageNode)
    )
    return any(
        each.type == "picture" and getattr(node, name)
        for node in nodes
        for name, each in node.stage.parameters.items()
    )


def forget() -> None:
    """After an Image was painted on, or reloaded."""
    _read.cache_clear()


def image_of(picture: Picture | None) -> Image | None:
    """The one that it was read from; or for one from a graph file, a packed one."""
    if picture is None:
        return None
    if not picture.data:
        named = (each for each in bpy.data.images if each.name == picture.name)
        return next((each for each in named if picture_of(each) == picture), None)
    for each in bpy.data.images:
        if each.get(_DIGEST) == picture.digest and not (each.is_dirty or each.library):
            return each
    made = bpy.data.images.new(picture.name, 1, 1)
    made.pack(data=picture.data, data_len=len(picture.data))  # type: ignore[arg-type]
    made.source, made[_DIGEST] = "FILE", picture.digest
    stem, suffix = bpy.path.clean_name(Path(picture.name).stem), _SIGNATURES.get(picture.data[:3])
    made.filepath_raw = f"//textures/{stem}{suffix or ''}"
    return made


def _with_file(picture: Picture) -> Picture:
    image, data = image_of(picture), b""
    if image and not image.is_dirty and image.packed_file:
        data = image.packed_file.data
    elif image and not image.is_dirty and image.source == "FILE" and _path(image).is_file():
        data = _path(image).read_bytes()
    if data[:3] not in _SIGNATURES or len(data) > MAX_BYTES:
        (data,) = textured.pngs([picture.pixels])
    return Picture(picture.name, data)


def pictures_in(graph: Graph) -> Iterator[tuple[str, str, Picture]]:
    """Each with its node and its parameter."""
    for name, node in list(graph.nodes.items()):
        for key, value in node.stage.values().items():
            if isinstance(value, Picture):
                yield name, key, value


def add_files(graph: Graph) -> None:
    """Gives its pictures the bytes that a graph file holds."""
    for own in (graph, *graph.groups.values()):
        for name, key, picture in pictures_in(own):
            own.set(name, **{key: _with_file(picture)})
