"""An asset as the named meshes of a file, and its textures as PNG."""

import io
import math
import unicodedata
import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..assets import Asset
from ..assets.engines import Engine, plain_name
from ..assets.parts import Hull, Material, Part
from ..geometry.attributes import AttributeKind
from ..geometry.rotations import about, product
from ..util.arrays import Array, Doubles
from ..util.libraries import library
from ..util.work import core_count
from . import side_files

# From the plant's own space to the file's.
Placing = Callable[[Array], Doubles]


def y_up(vectors: Array) -> Array:
    return vectors[..., [0, 2, 1]] * np.array([1, 1, -1], vectors.dtype)


def turned_y_up(values: Array, kind: AttributeKind) -> Array:
    if kind is AttributeKind.ROTATION:
        return product(about((1, 0, 0), -math.pi / 2), values).astype(np.float32)
    return y_up(values) if kind in (AttributeKind.VECTOR, AttributeKind.DIRECTION) else values


def _in_ascii(name: str) -> str:
    """Without accents. A letter of another script becomes its code, as in u9ad8."""
    letters = (
        each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each)
    )
    return "".join(each if each.isascii() else f"u{ord(each):04x}" for each in letters)


def file_names(
    names: Iterable[str], taken: Iterable[str], form: str, case: Callable[[str], str] = str
) -> dict[str, str]:
    """For each custom attribute, a plain name that is free."""
    used = set(taken)
    found: dict[str, str] = {}
    for name in names:
        shown = form.format(case(plain_name(_in_ascii(name))))
        while shown in used:
            shown += "_"
        used.add(found.setdefault(name, shown))
    return found


def _file_stem(name: str) -> str:
    return "".join(each if each.isalnum() or each in "-." else "_" for each in name)


def _png(pixels: Array) -> bytes:
    file = io.BytesIO()
    image = library("PIL.Image").fromarray(np.squeeze(pixels[::-1]))
    image.save(file, "PNG", compress_type=zlib.Z_RLE)  # quicker and smaller, on these pictures
    return file.getvalue()


def _pngs(images: list[Array]) -> list[bytes]:
    with ThreadPoolExecutor(core_count()) as pool:
        return list(pool.map(_png, images))


def _signed(png: bytes, signature: str) -> bytes:
    """With a text chunk after its 33 bytes of header. Not by Pillow, which Blender lacks."""
    chunk = b"tEXtSoftware\0" + signature.encode()
    size, checksum = (each.to_bytes(4, "big") for each in (len(chunk) - 4, zlib.crc32(chunk)))
    return png[:33] + size + chunk + checksum + png[33:]


@dataclass(frozen=True)
class Scene:
    asset: Asset
    name: str
    origin: Doubles = field(default_factory=lambda: np.zeros(3))
    engine: Engine | None = None
    is_y_up: bool = False  # glTF always is
    encode: Callable[[list[Array]], list[bytes]] = _pngs  # as PNG, with row 0 at the bottom
    named: Path | None = None  # the file that the user asked for, beside which side files go
    batch: str | None = None  # the name of many such files, which share the pictures of their bark

    @property
    def meshes(self) -> dict[str, list[Part]]:
        """For an engine, one for each level. Otherwise the first level's wood and leaves."""
        if self.engine is None:
            return {part.name: [part] for part in self.asset.levels[0]}
        levels = enumerate(self.asset.levels)
        return {self._named(self.engine.level, index): level for index, level in levels}

    @property
    def colliders(self) -> dict[str, Hull]:
        if self.engine is None:
            return {}
        hulls = enumerate(self.asset.colliders)
        return {self._named(self.engine.collider, index): hull for index, hull in hulls}

    @property
    def units_per_metre(self) -> float:
        return self.engine.units_per_metre if self.engine else 1

    def _named(self, form: str, each: int | str) -> str:
        return form.format(name=plain_name(self.name), each=each)

    def material_name(self, material: Material) -> str:
        return self._named(self.engine.material, material.name) if self.engine else material.name

    def turned(self, vectors: Array) -> Array:
        return y_up(vectors) if self.is_y_up else vectors

    def in_world(self, points: Array) -> Doubles:
        return self.turned(points + self.origin) * self.units_per_metre

    def signature(self, path: Path) -> str:
        return side_files.signature(path, self.named or path)

    def side_file(self, label: str, suffix: str) -> str:
        """The name of a file that goes beside the main one. It is numbered if another has it."""
        stem = _file_stem(self.name)
        name, number = stem + label + suffix, 1
        while self.named and not side_files.is_free(self.named.with_name(name), self.named):
            name = f"{stem}{label}_{(number := number + 1)}{suffix}"
        return name

    def shares(self, material: Material) -> bool:
        return self.batch is not None and not material.is_cutout

    def write_textures(self, material: Material, folder: Path) -> dict[str, str]:
        """Returns each map's file name."""
        names = {}
        for role, png in zip(material.maps, self.encode([*material.maps.values()]), strict=True):
            label = f"_{material.name}_{role}"
            if self.shares(material):  # named by its content, so it replaces only its like
                name = f"{_file_stem(self.batch or '')}{label}_{zlib.crc32(png):08x}.png"
                (folder / name).write_bytes(png)
            else:
                name = self.side_file(label, ".png")
                (folder / name).write_bytes(_signed(png, self.signature(folder / name)))
            names[role] = name
        return names
