"""Plants into files."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from .. import meshing
from ..geometry.attributes import unreserved
from ..meshing.curves import to_curves
from ..skeleton import Skeleton
from ..util import checks
from ..util.arrays import Array, Doubles
from ..util.atomic_write import replacing
from . import meshes, svg
from .extras import library


@dataclass(frozen=True)
class _Plant:
    skeleton: Skeleton
    is_y_up: bool

    def in_world(self, points: Array) -> Doubles:
        world = points + self.skeleton.origin
        return meshes.y_up(world) if self.is_y_up else world


def _write_swc(plant: _Plant, file: BinaryIO) -> None:
    """SWC holds only trees, so joins are comments. Type 1 is a root, and 3 a branch."""
    skeleton = plant.skeleton
    is_root = skeleton.parents < 0
    table = np.column_stack([
        np.arange(len(skeleton)) + 1, np.where(is_root, 1, 3), plant.in_world(skeleton.positions),
        skeleton.radii, np.where(is_root, -1, skeleton.parents + 1),
    ])  # fmt: skip
    notes = ["id type x y z radius parent", *(f"join {a} {b}" for a, b in skeleton.joins + 1)]
    np.savetxt(file, table, "%d %d %.14g %.14g %.14g %.8g %d", header="\n".join(notes))


def _write_npz(plant: _Plant, file: BinaryIO) -> None:
    skeleton = plant.skeleton
    world = plant.in_world(skeleton.positions)
    origin = checks.nearby_origin(world)
    arrays = {
        name: getattr(skeleton, name)
        for name in ("parents", "radii", "birth", "reached_by", "joins")
    }
    arrays["positions"] = (world - origin).astype(np.float32)
    arrays["attractors"] = (plant.in_world(skeleton.attractors) - origin).astype(np.float32)
    arrays["origin"] = origin
    reserved = {*arrays, "file", "allow_pickle"}  # the last two are numpy's own arguments
    for name, values in skeleton.attributes.items():
        arrays[unreserved(name, name in reserved)] = values
    np.savez_compressed(file, **arrays)


def _write_svg(plant: _Plant, file: BinaryIO) -> None:
    file.write(svg.drawing(plant.skeleton))


_MESH_WRITERS: dict[str, Callable[[meshing.Model, _Plant, BinaryIO], None]] = {
    ".glb": lambda model, plant, file: meshes.write_glb(model, plant.skeleton.origin, file),
    ".obj": lambda model, plant, file: meshes.write_obj(model, plant.in_world, file),
    ".ply": lambda model, plant, file: meshes.write_ply(model, plant.in_world, file, plant.is_y_up),
}
_OTHER_WRITERS = {".svg": _write_svg, ".swc": _write_swc, ".npz": _write_npz}


def check_writable(path: Path) -> None:
    """Raises ValueError for what can be known before a plant is grown."""
    suffixes = [*_MESH_WRITERS, *_OTHER_WRITERS]
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"{path}: Sapwood writes {', '.join(suffixes)} files")
    if not path.parent.is_dir():
        raise ValueError(f"{path}: there is no folder {path.parent}")
    if path.is_dir():
        raise ValueError(f"{path}: it is a folder")
    if path.suffix.lower() == ".glb":
        library("trimesh")


def lod_paths(path: Path, lods: int) -> list[Path]:
    if checks.whole("The number of LODs", lods, 1, meshing.MAX_LODS) == 1:
        return [path]
    if path.suffix.lower() not in _MESH_WRITERS:
        raise ValueError(f"{path}: only meshes have LODs")
    return [path.with_stem(f"{path.stem}_LOD{level}") for level in range(lods)]


def write(
    skeleton: Skeleton,
    path: str | os.PathLike[str],
    *,
    sides: int = 12,
    leaves: meshing.LeafDetail = "auto",
    welded: bool = False,
    triangles: int | None = None,
    lods: int = 1,
    is_y_up: bool = False,
) -> dict[Path, int | None]:
    """The suffix picks the format. An existing file is replaced only once the new one is whole.

    Returns the files, and how many triangles are in each that holds a mesh.
    """
    path, plant = Path(path), _Plant(skeleton, is_y_up)
    suffix, paths = path.suffix.lower(), lod_paths(path, lods)
    for each in paths:
        check_writable(each)
    if suffix in _OTHER_WRITERS:
        with replacing(path) as draft, draft.open("wb") as file:
            _OTHER_WRITERS[suffix](plant, file)
        return {path: None}
    settings = meshing.Settings(sides=sides, leaves=leaves, welded=welded, triangles=triangles)
    models = dict(zip(paths, meshing.levels(to_curves(skeleton), settings, lods), strict=True))
    for each, model in models.items():
        with replacing(each) as draft, draft.open("wb") as file:
            _MESH_WRITERS[suffix](model, plant, file)
    return {each: model.triangle_count for each, model in models.items()}
