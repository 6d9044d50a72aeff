"""Binary glTF 2.0. Not by trimesh, which writes no 16-bit indices, tangents, skins or animation,
and which Blender does not ship."""

import json
import struct
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from ..assets.engines import Engine
from ..assets.parts import Material, Part
from ..assets.rig import Rig
from ..util.arrays import Array, Doubles, unit
from .scene import Scene, file_names, turned_y_up, y_up
from .site import Site

_VERTICES, _INDICES, _LINEAR, _TRILINEAR = 34962, 34963, 9729, 9987
_COMPONENTS = {"uint8": 5121, "uint16": 5123, "uint32": 5125, "float32": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_HIDDEN_SCALE = 1e-4
_CARDS_SPECULAR = 0.3  # a card would mirror more sky than its leaves, which hide each other


class _Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.tree: dict[str, Any] = defaultdict(list)
        self._chunks: list[Any] = []
        self._size = 0

    def add(self, kind: str, **values: Any) -> int:
        self.tree[kind].append(values)
        return len(self.tree[kind]) - 1

    def extend(self, owner: dict[str, Any], name: str, **values: Any) -> None:
        self.tree["extensionsUsed"] = sorted({*self.tree["extensionsUsed"], name})
        owner.setdefault("extensions", {})[name] = values

    def view(self, data: memoryview, **more: Any) -> int:
        start, padding = self._size, -data.nbytes % 4
        self._chunks += [data, bytes(padding)]
        self._size += data.nbytes + padding
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=data.nbytes, **more)

    def accessor(self, values: Array, target: int = 0, has_bounds: bool = False) -> int:
        values = np.ascontiguousarray(values, np.float32 if values.dtype.kind != "u" else None)
        values = values.reshape(len(values), -1)
        bounds = (
            {"min": values.min(0).tolist(), "max": values.max(0).tolist()} if has_bounds else {}
        )
        return self.add(
            "accessors",
            bufferView=self.view(values.data, **({"target": target} if target else {})),
            componentType=_COMPONENTS[values.dtype.name],
            count=len(values),
            type=_TYPES[values.shape[1]],
            **bounds,
        )

    def texture(self, image: int, has_mipmaps: bool) -> dict[str, int]:
        sampler = {"magFilter": _LINEAR, "minFilter": _TRILINEAR if has_mipmaps else _LINEAR}
        if sampler not in self.tree["samplers"]:
            self.add("samplers", **sampler)
        return {
            "index": self.add(
                "textures", source=image, sampler=self.tree["samplers"].index(sampler)
            )
        }

    def write(self, signature: str, top_nodes: list[int]) -> None:
        self.tree["scene"] = self.add("scenes", nodes=top_nodes)
        self.add("buffers", byteLength=self._size)
        tree = {"asset": {"version": "2.0", "generator": signature}, **self.tree}
        text = json.dumps(tree, separators=(",", ":"), allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        total = 28 + len(text) + self._size
        with self.path.open("wb") as file:
            file.write(struct.pack("<4sIII4s", b"glTF", 2, total, len(text), b"JSON") + text)
            file.writelines([struct.pack("<I4s", self._size, b"BIN"), *self._chunks])


def _base_color(part: Part) -> Array:
    """It shows where vertex colours are ignored. They multiply it, and cannot exceed 1."""
    return np.ones(3) if part.material.maps else part.colors.max(axis=0).clip(1e-4, 1)


def _sources(document: _Document, scene: Scene, material: Material) -> list[dict[str, Any]]:
    """Of its pictures, which are in the file unless others share them."""
    if scene.shares(material):
        names = scene.write_textures(material, document.path.parent).values()
        return [{"uri": quote(each)} for each in names]
    pngs = scene.encode([*material.maps.values()])
    return [{"bufferView": document.view(memoryview(e)), "mimeType": "image/png"} for e in pngs]


def _material(document: _Document, scene: Scene, part: Part) -> int:
    name, maps = scene.material_name(part.material), dict(part.material.maps)
    if "roughness" in maps:  # glTF reads it from green
        maps["roughness"] = maps["roughness"] * np.array([0, 1, 0], np.uint8)
    found = {}
    for role, source in zip(
        maps, _sources(document, scene, replace(part.material, maps=maps)), strict=True
    ):
        image = document.add("images", name=f"{name}_{role}", **source)
        # Mipmaps would blur small leaves to below the cutoff, and leave the crown bare.
        found[role] = document.texture(image, not (part.material.is_cutout and role == "color"))
    surface: dict[str, Any] = {"metallicFactor": 0, "roughnessFactor": 0.8}
    more: dict[str, Any] = {"doubleSided": part.name == "leaves"}
    if maps:
        surface["baseColorTexture"], more["normalTexture"] = found["color"], found["normal"]
    else:
        surface["baseColorFactor"] = [*_base_color(part).tolist(), 1]
    if "roughness" in maps:
        surface |= {"metallicRoughnessTexture": found["roughness"], "roughnessFactor": 1}
    if part.material.is_cutout:
        more["alphaMode"] = "MASK"
        document.extend(more, "KHR_materials_specular", specularFactor=_CARDS_SPECULAR)
        document.extend(
            more,
            "KHR_materials_diffuse_transmission",
            diffuseTransmissionFactor=part.material.translucency,
            diffuseTransmissionColorTexture=found["color"],
        )
        # Godot drops that extension, and keeps these.
        more["extras"] = {"translucency": part.material.translucency}
    return document.add("materials", name=name, pbrMetallicRoughness=surface, **more)


def _skinning(rig: Rig, points: Array) -> dict[str, Array]:
    joints, weights = np.zeros((len(points), 4), np.uint8), np.zeros((len(points), 4), np.float32)
    weights[:, 0], weights[:, 1] = rig.weights[points], 1 - rig.weights[points]
    joints[:, :2] = rig.bones[points]
    return {"JOINTS_0": joints * (weights > 0), "WEIGHTS_0": weights}


def _geometry(document: _Document, columns: dict[str, Array], triangles: Array) -> dict[str, Any]:
    # The greatest index of its type would restart the primitive.
    index_type = np.uint16 if len(columns["POSITION"]) <= 0xFFFF else np.uint32
    return {
        "attributes": {
            name: document.accessor(values, _VERTICES, name == "POSITION")
            for name, values in columns.items()
        },
        "indices": document.accessor(triangles.astype(index_type).ravel(), _INDICES),
    }


def _columns(scene: Scene, part: Part) -> dict[str, Array]:
    normals = unit(part.normals)
    normals[~normals.any(axis=1)] = (0, 0, 1)
    columns = {"POSITION": y_up(part.vertices), "NORMAL": y_up(normals)}
    columns["COLOR_0"] = np.clip(part.colors / _base_color(part), 0, 1)
    for index, pairs in enumerate((part.uvs, part.wind[:, :2], part.wind[:, 2:])):
        columns[f"TEXCOORD_{index}"] = np.column_stack([pairs[:, 0], 1 - pairs[:, 1]])
    if part.material.maps:
        tangents = part.tangents()
        columns["TANGENT"] = np.column_stack([y_up(tangents[:, :3]), tangents[:, 3]])
    if scene.asset.rig:
        columns |= _skinning(scene.asset.rig, part.points)
    for name, shown in file_names(part.attributes, (), "_{}", str.upper).items():
        values = np.nan_to_num(part.attributes[name].astype(np.float32))
        columns[shown] = turned_y_up(values, scene.asset.kinds[name])
    return columns


def _armature(document: _Document, rig: Rig, origin: Doubles) -> None:
    """Its bones are the first nodes."""
    heads = y_up(rig.heads.astype(float))
    shifts = heads - np.vstack([heads, -y_up(origin)])[rig.parents]
    for bone, shift in enumerate(shifts.tolist()):
        children = np.flatnonzero(rig.parents == bone).tolist()
        more = {"children": children} if children else {}
        document.add("nodes", name=Rig.name(bone), translation=shift, **more)
    inverses = np.tile(np.eye(4), (len(heads), 1, 1))
    inverses[:, 3, :3] = -heads
    bones = list(range(len(heads)))
    document.add("skins", joints=bones, skeleton=0, inverseBindMatrices=document.accessor(inverses))
    times = document.accessor(np.linspace(0, rig.seconds, len(rig.turns)), has_bounds=True)
    turns = np.dstack([y_up(rig.turns[..., 1:]), rig.turns[..., 0]])
    document.add(
        "animations",
        name="Wind-loop",  # Godot loops an animation by this ending
        samplers=[{"input": times, "output": document.accessor(turns[:, i])} for i in bones],
        channels=[{"sampler": i, "target": {"node": i, "path": "rotation"}} for i in bones],
    )


def _mesh(
    document: _Document, scene: Scene, name: str, parts: list[Part], materials: dict[Material, int]
) -> int:
    primitives = []
    for part in parts:
        if part.material not in materials:
            materials[part.material] = _material(document, scene, part)
        geometry = _geometry(document, _columns(scene, part), part.triangles)
        primitives.append(geometry | {"material": materials[part.material]})
    return document.add("meshes", name=name, primitives=primitives)


def _with_later_levels_hidden(document: _Document, levels: list[int], engine: Engine) -> list[int]:
    """So that a viewer draws only the first. Returns the nodes that the scene keeps."""
    nodes, (first, *later) = document.tree["nodes"], levels
    if engine.finds_levels_outside_the_scene:
        document.extend(nodes[first], "MSFT_lod", ids=later)
        return [first]
    for node in (nodes[each] for each in later):
        document.extend(node, "KHR_node_visibility", visible=False)
        if "skin" not in node:  # for the viewers that lack that extension
            node["scale"] = [_HIDDEN_SCALE] * 3
    return levels


def write(scene: Scene, path: Path) -> None:
    """The origin goes on the nodes, where it keeps the digits that float32 vertices would lose."""
    document, rig = _Document(path), scene.asset.rig
    place = {"translation": y_up(scene.origin).tolist()}
    materials: dict[Material, int] = {}
    tops = []
    if rig:
        _armature(document, rig, scene.origin)
    for name, parts in scene.meshes.items():
        mesh = _mesh(document, scene, name, parts, materials)
        tops.append(document.add("nodes", name=name, mesh=mesh, **({"skin": 0} if rig else place)))
    if scene.engine and len(tops) > 1:
        tops = _with_later_levels_hidden(document, tops, scene.engine)
    if scene.colliders:
        clear = {"baseColorFactor": [0, 0, 0, 0]}
        look = document.add(
            "materials", name="Collider", alphaMode="MASK", pbrMetallicRoughness=clear
        )
    for name, hull in scene.colliders.items():
        shape = _geometry(document, {"POSITION": y_up(hull.vertices)}, hull.triangles)
        mesh = document.add("meshes", name=name, primitives=[shape | {"material": look}])
        tops.append(document.add("nodes", name=name, mesh=mesh, **place))
    document.write(scene.signature(path), [0] * bool(rig) + tops)


def write_site(site: Site, path: Path) -> None:
    """A node for each plant. Those share their meshes, which every reader understands."""
    document, names = _Document(path), []
    for scene, _ in site.prototypes:
        _mesh(document, scene, scene.name, scene.asset.levels[0], {})
        names.append(scene.name)
    turns = np.column_stack([y_up(site.rotations[:, 1:]), site.rotations[:, 0]])
    columns = (site.picks, y_up(site.positions), turns, site.scales[:, [0, 2, 1]])
    rows = zip(*(each.round(7).tolist() for each in columns), strict=True)
    plants = [
        document.add(
            "nodes", name=names[mesh], mesh=mesh, translation=at, rotation=turn, scale=scale
        )
        for mesh, at, turn, scale in rows
    ]
    document.write("Sapwood", [document.add("nodes", name=site.name, children=plants)])
