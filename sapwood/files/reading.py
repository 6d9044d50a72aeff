"""Meshes and points from files."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..util import checks
from ..util.arrays import Array, Doubles
from .extras import library
from .tables import read_table

MESHES = (".obj", ".ply", ".stl", ".glb", ".gltf")
TABLES = (".xyz", ".csv", ".tsv", ".txt", ".asc", ".pts")
MAX_BYTES = 2_000_000_000


class Source(NamedTuple):
    """With Z up, and in the file's own precision. Bare points have no triangles."""

    vertices: Doubles
    triangles: Array


def _read_mesh(path: Path) -> Source:
    trimesh = library("trimesh")
    try:
        scene = trimesh.load(
            path, force="scene", process=False, skip_materials=True, maintain_order=True
        )
        parts = [scene.graph[name] for name in scene.graph.nodes_geometry]
        parts = [(matrix, scene.geometry[name]) for matrix, name in parts]
        vertices = [trimesh.transform_points(part.vertices, matrix) for matrix, part in parts]
    except Exception as error:  # each of its readers fails in its own way
        raise ValueError(f"it is no valid {path.suffix[1:].upper()} file ({error})") from None
    if not parts:
        raise ValueError("it has no points")
    starts = np.cumsum([0, *map(len, vertices)])
    faces = [np.reshape(getattr(part, "faces", ()), (-1, 3)).astype(np.int64) for _, part in parts]
    triangles = [each + start for each, start in zip(faces, starts, strict=False)]
    return Source(np.concatenate(vertices), np.concatenate(triangles))


def _read_points(path: Path, columns: Sequence[int] | None) -> Array:
    if path.suffix.lower() in TABLES:
        return read_table(path.read_text("utf-8-sig", errors="replace"), columns)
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


def read(
    path: str | os.PathLike[str], columns: Sequence[int] | None = None, is_y_up: bool = False
) -> Source:
    """`columns` are those of x, y and z in a table or an array, from 0. glTF is always Y up.

    Raises:
        ValueError: naming the file, the cause and, in a table, the line.
        OSError: if it cannot be opened.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_BYTES // 10**9} GB")
        if suffix not in (*MESHES, *TABLES, ".npy"):
            raise ValueError(f"Sapwood reads {', '.join(MESHES + TABLES)} and .npy files")
        if suffix in MESHES:
            vertices, triangles = _read_mesh(path)
        else:
            vertices, triangles = _read_points(path, columns), np.empty((0, 3), np.int32)
        vertices = np.array(checks.in_3d(checks.points("it", vertices)), np.float64)
        triangles = checks.indices("a face", triangles, 3, len(vertices))
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path}: {error}") from None
    if is_y_up or suffix in (".glb", ".gltf"):
        vertices = vertices[:, [0, 2, 1]] * (1, -1, 1)
    return Source(vertices, triangles)
