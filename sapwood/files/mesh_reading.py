"""Reads OBJ, PLY and STL, each with a library. They return vertices and triangles."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from ..util.arrays import Array, Doubles
from ..util.libraries import library
from .extras import parsing, text_of
from .polygons import triangulated

_DECIMAL = r"[ \t]+[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_BROKEN_VERTEX = re.compile(rf"^[ \t]*v(?=[ \t])(?!({_DECIMAL}){{3}}(\s|$)).*", re.M)


def says_y_up(path: Path) -> bool:
    """Blender's OBJs do not name their up axis, which is Y unless the user has changed it."""
    is_obj = path.suffix.lower() == ".obj"
    return is_obj and bool(re.match(r"# (Blender|Sapwood.*, Y up)", text_of(path, 80)))


def read_obj(path: Path) -> tuple[Doubles, Array]:
    """The library takes neither a comment after a face nor a continued line, and reads a broken
    number as zero."""
    tinyobj, text = library("tinyobjloader"), re.sub(r"#.*|\\\n", " ", text_of(path))
    if broken := _BROKEN_VERTEX.search(text):
        line = text.count("\n", 0, broken.start()) + 1
        raise ValueError(f"line {line} is no vertex of three numbers: {broken[0].strip()!r:.60}")
    reader, settings = tinyobj.ObjReader(), tinyobj.ObjReaderConfig()
    settings.triangulate = False
    if not reader.ParseFromString(text, "", settings):
        raise ValueError(f"it is no valid OBJ file ({' '.join(reader.Error().split())})")
    # As lists, since its arrays are wrong under numpy 2.
    vertices = np.reshape(reader.GetAttrib().vertices, (-1, 3))
    meshes = [shape.mesh for shape in reader.GetShapes()]
    corners = [corner.vertex_index for mesh in meshes for corner in mesh.indices]
    sizes = [size for mesh in meshes for size in mesh.num_face_vertices]
    return vertices, triangulated(vertices, np.array(corners, np.int64), np.array(sizes, np.intp))


def read_ply(path: Path) -> tuple[Doubles, Array]:
    plyfile, names = library("plyfile"), ("vertex_indices", "vertex_index")
    with parsing(path):
        try:  # many times faster, if all its faces are triangles
            data = plyfile.PlyData.read(path, known_list_len={"face": dict.fromkeys(names, 3)})
        except plyfile.PlyElementParseError:
            data = plyfile.PlyData.read(path)
        vertices = np.column_stack([data["vertex"][axis] for axis in "xyz"]).astype(np.float64)
        table: Any = data["face"].data if "face" in data else ()
        faces = table[next(n for n in table.dtype.names if n in names)] if len(table) else ()
    sizes = np.fromiter(map(len, faces), np.intp)
    corners = np.concatenate(faces) if len(faces) else np.empty(0)
    return vertices, triangulated(vertices, corners.astype(np.int64), sizes)


def read_stl(path: Path) -> tuple[Doubles, Array]:
    trimesh = library("trimesh")
    with parsing(path):
        mesh = trimesh.load(path, force="mesh", process=False)
    with path.open("rb") as file:
        origin = re.match(rb"Sapwood.*, origin (-?\d+) (-?\d+) (-?\d+)", file.read(80))
    return mesh.vertices + np.array(origin.groups() if origin else 0, float), mesh.faces
