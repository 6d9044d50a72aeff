"""Checks a GLB against Khronos's JSON schema, which trimesh carries, against gltfpack's loader, and
against the specification's rules on data, which neither covers."""

import json
import struct
import subprocess
from urllib.parse import unquote

import jsonschema
import numpy as np
from trimesh.exchange.gltf import get_schema

_TYPES = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Glb:
    def __init__(self, path):
        data = path.read_bytes()
        *header, size, kind = struct.unpack_from("<4sIII4s", data)
        assert header == [b"glTF", 2, len(data)] and kind == b"JSON" and size % 4 == 0
        self.tree, self.data = json.loads(data[20 : 20 + size]), data[28 + size :]
        assert data[20 + size : 28 + size] == struct.pack("<I4s", len(self.data), b"BIN")
        assert self.tree["buffers"] == [{"byteLength": len(self.data)}]

    def view(self, index, target=None):
        view = self.tree["bufferViews"][index]
        assert view.get("target") == target and view["byteOffset"] % 4 == 0
        return self.data[view["byteOffset"] :][: view["byteLength"]]

    def values(self, index, target=None):
        accessor = self.tree["accessors"][index]
        flat = np.frombuffer(
            self.view(accessor["bufferView"], target), _TYPES[accessor["componentType"]]
        )
        values = flat.reshape(accessor["count"], _WIDTHS[accessor["type"]])
        assert np.isfinite(values).all()
        if "min" in accessor:
            assert [accessor["min"], accessor["max"]] == [
                values.min(0).tolist(),
                values.max(0).tolist(),
            ]
        return values

    def columns(self, primitive):
        return {name: self.values(each, 34962) for name, each in primitive["attributes"].items()}

    @property
    def primitives(self):
        return [each for mesh in self.tree["meshes"] for each in mesh["primitives"]]


def _assert_unit(vectors):
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=5e-4)


def _check_primitive(glb, primitive):
    columns, indices = glb.columns(primitive), glb.values(primitive["indices"], 34963)
    (count,) = {len(each) for each in columns.values()}
    assert "min" in glb.tree["accessors"][primitive["attributes"]["POSITION"]]
    assert indices.max() < min(count, np.iinfo(indices.dtype).max)
    assert indices.itemsize == (2 if count < 65536 else 4)
    triangles = indices.reshape(-1, 3)
    assert (triangles != np.roll(triangles, 1, axis=1)).all()
    assert all(each.strides[0] % 4 == 0 and each.dtype != "u4" for each in columns.values())
    if "NORMAL" not in columns:  # a collider
        return
    _assert_unit(columns["NORMAL"])
    assert 0 <= columns["COLOR_0"].min() <= columns["COLOR_0"].max() <= 1
    if "normalTexture" in glb.tree["materials"][primitive["material"]]:
        _assert_unit(columns["TANGENT"][:, :3])
        assert set(columns["TANGENT"][:, 3]) <= {-1, 1}
    if "skins" in glb.tree:
        joints, weights = columns["JOINTS_0"], columns["WEIGHTS_0"]
        np.testing.assert_allclose(weights.sum(axis=1), 1, atol=2e-7)
        assert weights.min() >= 0 and not joints[weights == 0].any()
        assert joints.max() < len(glb.tree["skins"][0]["joints"])
        assert (joints[:, 0] != joints[:, 1])[weights[:, :2].all(axis=1)].all()


def checked(path):
    glb = Glb(path)
    jsonschema.validate(glb.tree, get_schema())
    packing = ["gltfpack", "-i", path, "-o", path.with_name("packed.glb"), "-noq", "-kn"]
    assert subprocess.run(packing, check=True, capture_output=True).stderr == b""
    for primitive in glb.primitives:
        _check_primitive(glb, primitive)
    for image in glb.tree.get("images", ()):
        is_beside = "uri" in image
        png = (
            path.with_name(unquote(image["uri"])).read_bytes()
            if is_beside
            else glb.view(image["bufferView"])
        )
        width, height = struct.unpack_from(">II", png, 16)
        assert png[1:4] == b"PNG" and width.bit_count() == height.bit_count() == 1
    for animation in glb.tree.get("animations", ()):
        for sampler in animation["samplers"]:
            assert (np.diff(glb.values(sampler["input"])[:, 0]) > 0).all()
            _assert_unit(glb.values(sampler["output"]))
    return glb
