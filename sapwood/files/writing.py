"""Plants into files."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Literal

import numpy as np

from .. import checks, meshing
from ..arrays import Array, Doubles, as_srgb
from ..drafts import replacing
from ..skeleton import Skeleton
from . import svg
from .extras import library

Leaves = Literal["simple", "full", "none"]


def _y_up(vectors: Array) -> Array:
    return vectors[..., [0, 2, 1]] * np.array([1, 1, -1], vectors.dtype)


@dataclass(frozen=True)
class _Plant:
    skeleton: Skeleton
    sides: int
    leaves: Leaves
    is_y_up: bool

    def in_world(self, points: Array) -> Doubles:
        world = points + self.skeleton.origin
        return _y_up(world) if self.is_y_up else world

    def surfaces(self) -> dict[str, meshing.Surface]:
        found = {"wood": meshing.wood(self.skeleton, self.sides)}
        if not len(found["wood"].triangles):
            raise ValueError("nothing grew, so there is no mesh to write")
        if self.leaves != "none" and len(self.skeleton.foliage):
            found["leaves"] = meshing.leaves(self.skeleton, self.leaves == "simple")
        return found


def _write_glb(plant: _Plant, file: BinaryIO) -> None:
    """The origin goes on the node, where it keeps the digits that float32 vertices would lose."""
    trimesh = library("trimesh")
    scene = trimesh.Scene()
    place = trimesh.transformations.translation_matrix(_y_up(plant.skeleton.origin))
    for name, (vertices, triangles, colors, normals) in plant.surfaces().items():
        material = trimesh.visual.material.PBRMaterial(
            name=name, metallicFactor=0.0, roughnessFactor=0.8, doubleSided=name == "leaves"
        )
        visual = trimesh.visual.TextureVisuals(material=material)
        mesh = trimesh.Trimesh(_y_up(vertices), triangles, visual=visual, process=False)
        rgba = np.column_stack([colors, np.ones(len(colors))])
        visual.vertex_attributes["color"] = np.round(255 * rgba).astype(np.uint8)
        if normals is not None:
            mesh.vertex_normals = _y_up(normals)
        scene.add_geometry(mesh, name, name, transform=place)
    file.write(scene.export(file_type="glb"))


def _write_obj(plant: _Plant, file: BinaryIO) -> None:
    trimesh = library("trimesh")
    scene = trimesh.Scene()
    for name, (vertices, triangles, colors, _) in plant.surfaces().items():
        mesh = trimesh.Trimesh(
            plant.in_world(vertices), triangles, vertex_colors=as_srgb(colors), process=False
        )
        mesh.metadata["name"] = name
        scene.add_geometry(mesh, name, name)
    file.write(scene.export(file_type="obj", header=None).encode())


_PLY_HEADER = """ply
format binary_little_endian 1.0
element vertex {}
property double x
property double y
property double z
property uchar red
property uchar green
property uchar blue
element face {}
property list uchar int vertex_indices
end_header
"""


def _write_ply(plant: _Plant, file: BinaryIO) -> None:
    """Not by trimesh, whose float32 would round survey coordinates to half a metre."""
    vertices, triangles, colors, _ = meshing.joined(list(plant.surfaces().values()))
    table = np.empty(len(vertices), [("place", "<f8", 3), ("color", "u1", 3)])
    table["place"], table["color"] = plant.in_world(vertices), as_srgb(colors)
    faces = np.empty(len(triangles), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, triangles
    file.writelines([_PLY_HEADER.format(len(table), len(faces)).encode(), table.data, faces.data])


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
    np.savez_compressed(file, **{**skeleton.attributes, **arrays, "origin": origin})


def _write_svg(plant: _Plant, file: BinaryIO) -> None:
    file.write(svg.drawing(plant.skeleton))


_WRITERS: dict[str, tuple[Callable[[_Plant, BinaryIO], None], str]] = {
    ".glb": (_write_glb, "trimesh"),
    ".obj": (_write_obj, "trimesh"),
    ".ply": (_write_ply, ""),
    ".svg": (_write_svg, ""),
    ".swc": (_write_swc, ""),
    ".npz": (_write_npz, ""),
}


def check_writable(path: Path) -> None:
    """Raises ValueError for what can be known before a plant is grown."""
    if path.suffix.lower() not in _WRITERS:
        raise ValueError(f"{path}: Sapwood writes {', '.join(_WRITERS)} files")
    if not path.parent.is_dir():
        raise ValueError(f"{path}: there is no folder {path.parent}")
    if path.is_dir():
        raise ValueError(f"{path}: it is a folder")
    if needed := _WRITERS[path.suffix.lower()][1]:
        library(needed)


def write(
    skeleton: Skeleton,
    path: str | os.PathLike[str],
    *,
    sides: int = 12,
    leaves: Leaves = "simple",
    is_y_up: bool = False,
) -> None:
    """The suffix picks the format. An existing file is replaced only once the new one is whole."""
    path = Path(path)
    check_writable(path)
    with replacing(path) as draft, draft.open("wb") as file:
        _WRITERS[path.suffix.lower()][0](_Plant(skeleton, sides, leaves, is_y_up), file)
