"""The triangles and points of a glTF file's scene, as its nodes place them."""

import itertools
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from ..geometry.rotations import rotated
from ..util import checks
from ..util.arrays import Array, Doubles
from ..util.libraries import library
from .extras import parsing, text_of

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_COMPRESSIONS = {"draco": "Draco", "meshopt": "meshopt"}
_MOST_NODES = 1_000_000


class _Document:
    def __init__(self, gltf: Any, folder: Path) -> None:
        self.gltf, self.folder = gltf, folder
        self.buffer = cache(self._buffer)

    def _buffer(self, index: int) -> bytes:
        uri = self.gltf.buffers[index].uri
        if uri is None:
            return self.gltf.binary_blob()
        if uri.startswith("data:"):
            return self.gltf.decode_data_uri(uri)
        return (self.folder / unquote(uri)).read_bytes()

    def _table(self, part: Any, component: int, count: int, width: int) -> Array:
        view, dtype = self.gltf.bufferViews[part.bufferView], np.dtype(_COMPONENTS[component])
        start = (view.byteOffset or 0) + (part.byteOffset or 0)
        strides = (view.byteStride or width * dtype.itemsize, dtype.itemsize)
        return np.ndarray((count, width), dtype, self.buffer(view.buffer), start, strides)

    def values(self, index: int) -> Array:
        accessor = self.gltf.accessors[index]
        component, width = accessor.componentType, _WIDTHS[accessor.type]
        checks.room_for(accessor.count, checks.MAX_POINTS, "values")
        found = np.zeros((accessor.count, width), _COMPONENTS[component])
        if accessor.bufferView is not None:
            found[:] = self._table(accessor, component, accessor.count, width)
        if sparse := accessor.sparse:
            rows = self._table(sparse.indices, sparse.indices.componentType, sparse.count, 1)
            found[rows[:, 0]] = self._table(sparse.values, component, sparse.count, width)
        return np.maximum(found / np.iinfo(found.dtype).max, -1) if accessor.normalized else found

    def primitive(self, primitive: Any) -> tuple[Array, Array]:
        vertices = self.values(primitive.attributes.POSITION)
        has_indices = primitive.indices is not None
        order = self.values(primitive.indices)[:, 0] if has_indices else np.arange(len(vertices))
        triangles = order[_corners(primitive.mode, len(order))]
        return vertices, checks.indices("a face", triangles, 3, len(vertices))

    def instances(self, node: Any) -> Doubles:
        instancing = (node.extensions or {}).get("EXT_mesh_gpu_instancing", {})
        named = instancing.get("attributes", {})
        keys = ("TRANSLATION", "ROTATION", "SCALE")
        return _matrices(*(self.values(named[key]) if key in named else None for key in keys))

    def placed_nodes(self) -> list[tuple[int, Doubles]]:
        """Those of the scene, each with its matrix in the world."""
        gltf = self.gltf
        children = {child for node in gltf.nodes for child in node.children}
        roots = [index for index in range(len(gltf.nodes)) if index not in children]
        roots = gltf.scenes[gltf.scene or 0].nodes if gltf.scenes else roots
        placed = [(index, _own_matrix(gltf.nodes[index])) for index in roots]
        for index, matrix in placed:
            checks.room_for(len(placed), _MOST_NODES, "nodes, or its nodes form a cycle")
            below = gltf.nodes[index].children
            placed += [(each, matrix @ _own_matrix(gltf.nodes[each])) for each in below]
        return placed

    def posed(self, points: Array, named: Any, skin: Any, world: dict[int, Doubles]) -> Doubles:
        """Where its joints put a skinned mesh. `named` are its primitive's attributes."""
        joints = np.array([world.get(each, np.eye(4)) for each in skin.joints])
        if skin.inverseBindMatrices is not None:
            inverses = self.values(skin.inverseBindMatrices)[: len(joints)]
            joints = joints @ inverses.reshape(-1, 4, 4).transpose(0, 2, 1)
        points, found = np.column_stack([points, np.ones(len(points))]), np.zeros((len(points), 4))
        for number in itertools.count():
            if (index := getattr(named, f"JOINTS_{number}", None)) is None:
                break
            weights = self.values(getattr(named, f"WEIGHTS_{number}"))
            for own, weight in zip(self.values(index).T, weights.T, strict=True):
                found += np.einsum("n,nij,nj->ni", weight, joints[own], points)
        # The last column is the sum of the weights, which rounding keeps from being 1.
        return np.divide(found, found[:, 3:], out=points, where=found[:, 3:] > 0)[:, :3]

    def parts(self) -> Iterator[tuple[Array, Array, Doubles]]:
        """Each primitive's points and faces, and the matrices of its instances."""
        world = dict(placed := self.placed_nodes())
        for index, matrix in placed:
            node = self.gltf.nodes[index]
            for primitive in () if node.mesh is None else self.gltf.meshes[node.mesh].primitives:
                points, faces = self.primitive(primitive)
                if node.skin is None or primitive.attributes.JOINTS_0 is None:
                    yield points, faces, matrix @ self.instances(node)
                else:  # the format says to ignore a skinned node's own transform
                    skin = self.gltf.skins[node.skin]
                    points = self.posed(points, primitive.attributes, skin, world)
                    yield points, faces, self.instances(node)


def _own_matrix(node: Any) -> Doubles:
    if node.matrix:
        return np.reshape(node.matrix, (4, 4)).T
    return _matrices(node.translation, node.rotation, node.scale)[0]


def _corners(mode: int | None, count: int) -> Array:
    """Points and lines have no triangles."""
    steps = np.arange(count - 2)
    if mode == _STRIP:
        return np.column_stack([steps, steps + 1 + steps % 2, steps + 2 - steps % 2])
    if mode == _FAN:
        return np.column_stack([steps + 1, steps + 2, 0 * steps])
    return np.arange(count // 3 * 3 if mode in (None, _TRIANGLES) else 0).reshape(-1, 3)


def _matrices(moves: Any, turns: Any, scales: Any) -> Doubles:
    """Each is one value, rows of them, or None. A quaternion has w last."""
    given = zip((moves, turns, scales), ((0, 0, 0), (0, 0, 0, 1), (1, 1, 1)), strict=True)
    moves, turns, scales = (
        np.atleast_2d(rest if own is None else own).astype(float) for own, rest in given
    )
    found = np.tile(np.eye(4), (max(len(moves), len(turns), len(scales)), 1, 1))
    axes = rotated(turns[:, None, [3, 0, 1, 2]], np.eye(3) * scales[:, :, None])
    found[:, :3, :3], found[:, :3, 3] = axes.transpose(0, 2, 1), moves
    return found


def read_gltf(path: Path) -> tuple[Doubles, Array]:
    """With Y up, as it is stored."""
    loader = library("pygltflib").GLTF2
    with parsing(path):
        is_binary = path.suffix.lower() == ".glb"
        gltf = loader.load_binary(path) if is_binary else loader.gltf_from_json(text_of(path))
        required = " ".join(gltf.extensionsRequired or ()).lower()
    for name in (name for word, name in _COMPRESSIONS.items() if word in required):
        raise ValueError(f"its meshes are compressed with {name}: export it without compression")
    document, count = _Document(gltf, path.parent), 0
    vertices, triangles = [np.empty((0, 3))], [np.empty((0, 3), np.int64)]
    with parsing(path):
        for points, faces, matrices in document.parts():
            starts = count + len(points) * np.arange(len(matrices))
            count += len(points) * len(matrices)
            checks.room_for(max(count, len(faces) * len(matrices)), checks.MAX_POINTS, "vertices")
            placed = np.einsum("nij,pj->npi", matrices[:, :3, :3], points)
            vertices.append((placed + matrices[:, None, :3, 3]).reshape(-1, 3))
            triangles.append((faces + starts[:, None, None]).reshape(-1, 3))
    return np.concatenate(vertices), np.concatenate(triangles)
