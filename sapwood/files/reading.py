"""Meshes and points from files."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..skeleton import Skeleton
from ..util import checks
from ..util.arrays import Array, Doubles
from . import swc
from .extras import text_of
from .gltf_reading import read_gltf
from .las import read_las
from .mesh_reading import read_obj, read_ply, read_stl, says_y_up
from .table_columns import check_not_degrees
from .tables import read_table

_MESH_READERS = {
    ".obj": read_obj, ".ply": read_ply, ".stl": read_stl, ".glb": read_gltf, ".gltf": read_gltf,
}  # fmt: skip
MESHES = tuple(_MESH_READERS)
TABLES = (".xyz", ".csv", ".tsv", ".txt", ".asc", ".pts")
_LASER_SCANS = (".las", ".laz")
_SUFFIXES = (*MESHES, *TABLES, *_LASER_SCANS, ".swc", ".npy")
MAX_BYTES = 2_000_000_000


class Source(NamedTuple):
    """With Z up, and in the file's own precision. Bare points have no triangles."""

    vertices: Doubles
    triangles: Array


def _read_points(path: Path, columns: Sequence[int] | None) -> Array:
    suffix = path.suffix.lower()
    if suffix in TABLES:
        return read_table(text_of(path), columns)
    if suffix in _LASER_SCANS:
        return read_las(path)
    if suffix == ".swc":
        skeleton = swc.read(path)
        return skeleton.positions + skeleton.origin
    try:
        array = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError) as error:
        raise ValueError(f"it is no NPY array of numbers ({error})") from None
    if array.dtype.names and {"x", "y", "z"} <= set(array.dtype.names):
        return np.column_stack([array[name] for name in "xyz"])
    if array.ndim != 2 or array.shape[1] <= max(columns or [1]):
        raise ValueError(f"its shape is {array.shape}, and points are rows of x, y and z")
    if array.shape[0] <= 3 and array.shape[1] > 10:
        raise ValueError(f"its shape is {array.shape}: transpose it, so that each point is a row")
    return array[:, columns] if columns else array[:, :3]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_BYTES // 10**9} GB")
        yield
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path}: {error}") from None


def read_skeleton(path: str | os.PathLike[str], is_y_up: bool = False) -> Skeleton:
    """From an SWC file. It raises as `read` does."""
    with _reading(Path(path)):
        return swc.read(Path(path), is_y_up)


def read(
    path: str | os.PathLike[str], columns: Sequence[int] | None = None, is_y_up: bool | None = None
) -> Source:
    """`columns` are those of x, y and z in a table or an array, from 0.

    glTF is always Y up. Unless `is_y_up` is given, so is an OBJ that Blender saved.

    Raises:
        ValueError: naming the file, the cause and, in a table, the line.
        OSError: if it cannot be opened.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    with _reading(path):
        if suffix not in _SUFFIXES:
            raise ValueError(f"Sapwood reads {', '.join(_SUFFIXES)} files")
        if suffix in MESHES:
            vertices, triangles = _MESH_READERS[suffix](path)
        else:
            vertices, triangles = _read_points(path, columns), np.empty((0, 3), np.int32)
        if not len(vertices):
            raise ValueError("it has no points")
        vertices = np.array(checks.in_3d(checks.points("it", vertices)), np.float64)
        triangles = checks.indices("a face", triangles, 3, len(vertices))
        if not (len(triangles) or columns or suffix in TABLES or suffix == ".swc"):
            check_not_degrees(vertices, (0, 1, 2))
    if (says_y_up(path) if is_y_up is None else is_y_up) or suffix in (".glb", ".gltf"):
        vertices = vertices[:, [0, 2, 1]] * (1, -1, 1)
    return Source(vertices, triangles)
