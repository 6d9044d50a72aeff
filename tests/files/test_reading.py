"""Meshes, laser scans and skeletons, as other programs write them."""

import base64
import json

import laspy
import morphio
import numpy as np
import pytest
import trimesh

import sapwood
from sapwood import Evaluator, files
from tests import meshes
from tests.plants import small

CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T * (2, 3, 4)
QUADS = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)
TRIANGLES = QUADS[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
ELL = [(4, 0), (4, 1), (1, 1), (1, 4), (0, 4), (0, 0)]


def measured(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    mesh = trimesh.Trimesh(*files.read(path), process=False)
    return pytest.approx((mesh.volume, mesh.area), rel=1e-3)


def obj(vertices=CORNERS, faces=QUADS + 1, gap=" ", start="", end=""):
    lines = [["v", *each] for each in vertices] + [["f", *each] for each in faces]
    return "".join(start + gap.join(map(str, line)) + end + "\n" for line in lines)


@pytest.mark.parametrize(
    "content",
    [
        obj(start="  "),
        obj(gap="\t"),
        obj(end=" # note"),
        obj(gap="\t", end="\t# note\r"),
        obj(gap=" \\\n "),
        ("o Gebüsch\n" + obj()).encode("latin-1"),
        obj().encode("utf-16"),
        obj().encode("utf-8-sig"),
        "mtllib gone.mtl\nusemtl a\nvt 0 0\n"
        + obj(faces=[[f"{i}/1" for i in q] for q in QUADS + 1]),
    ],
    ids=lambda content: repr(content[:12]),
)
def test_an_obj_as_people_save_it_is_the_box(tmp_path, content):
    assert measured(tmp_path / "a.obj", content) == (24, 52)


def test_negative_indices_count_from_each_objects_own_vertices(tmp_path):
    text = f"o a\n{obj(faces=QUADS - 8)}o b\n{obj(CORNERS / 2 + 9, QUADS - 8)}"
    assert measured(tmp_path / "a.obj", text) == (27, 65)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (obj().replace("v 2 3 4", "v 2,5 3 4"), "line 8 is no vertex"),
        (obj().replace("v 2 3 4", "v 2 3"), "line 8 is no vertex"),
        (obj(faces=QUADS + 2), "a face has an index outside"),
    ],
    ids=["comma", "short", "index"],
)
def test_a_broken_obj_names_its_fault(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        measured(tmp_path / "a.obj", text)


def ply(vertices, faces):
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(vertices)}\n"
    header += "".join(f"property float {axis}\n" for axis in "xyz")
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    lists = (bytes([len(face)]) + np.array(face, "<i4").tobytes() for face in faces)
    return b"".join([header.encode(), np.array(vertices, "<f4").tobytes(), *lists])


@pytest.mark.parametrize(
    "faces", [[*TRIANGLES[:2], *QUADS[1:]], [*QUADS[1:], *TRIANGLES[:2]], QUADS]
)
def test_a_binary_ply_may_mix_triangles_and_quads(tmp_path, faces):
    assert measured(tmp_path / "a.ply", ply(CORNERS, faces)) == (24, 52)


@pytest.mark.parametrize("suffix", ["obj", "ply"])
@pytest.mark.parametrize("axes", [[0, 1, 2], [1, 2, 0], [2, 0, 1]])
def test_a_concave_face_keeps_its_notch(tmp_path, suffix, axes):
    vertices = np.array([(x, y, z) for z in (0, 2) for x, y in ELL])[:, axes]
    faces = [[5, 4, 3, 2, 1, 0], [6, 7, 8, 9, 10, 11]]
    faces += [[i, (i + 1) % 6, (i + 1) % 6 + 6, i + 6] for i in range(6)]
    content = (
        obj(vertices, [np.add(f, 1) for f in faces]) if suffix == "obj" else ply(vertices, faces)
    )
    assert measured(tmp_path / f"a.{suffix}", content) == (14, 46)


def test_an_stl_may_have_any_name(tmp_path):
    text = trimesh.Trimesh(CORNERS, TRIANGLES).export(file_type="stl_ascii")
    assert measured(
        tmp_path / "a.stl", text.replace("solid", "solid Gebüsch").encode("latin-1")
    ) == (24, 52)


class Gltf(dict):
    def __init__(self):
        super().__init__(
            asset={"version": "2.0"}, accessors=[], bufferViews=[], scenes=[{"nodes": [0]}]
        )
        self.blob = b""

    def view(self, array, **more):
        self["bufferViews"].append(
            {"buffer": 0, "byteOffset": len(self.blob), "byteLength": array.nbytes, **more}
        )
        self.blob += array.tobytes().ljust(-(-array.nbytes // 4) * 4, b"\0")
        return len(self["bufferViews"]) - 1

    def add(self, values, dtype, **more):
        array = np.array(values, dtype)
        component = {"i2": 5122, "u1": 5121, "f4": 5126}[dtype]
        kind = "SCALAR" if array.ndim == 1 else f"VEC{array.shape[1]}"
        accessor = {
            "bufferView": self.view(array),
            "componentType": component,
            "count": len(array),
            "type": kind,
        }
        self["accessors"].append(accessor | more)
        return len(self["accessors"]) - 1

    def text(self, positions, parts=((TRIANGLES.flat[:], 4),), uri=None, **node):
        self["meshes"] = [{"primitives": [
            {"attributes": {"POSITION": positions}, "indices": self.add(order, "u1"), "mode": mode}
            for order, mode in parts
        ]}]  # fmt: skip
        self["nodes"] = [{"children": [1], "rotation": [0.6, 0, 0, 0.8]}, {"mesh": 0, **node}]
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.blob).decode()
        return json.dumps(self | {"buffers": [{"uri": uri, "byteLength": len(self.blob)}]})


def quantized(g):
    positions = g.add(
        np.pad(CORNERS / 4 * 32767, ((0, 0), (0, 1))), "i2", normalized=True, type="VEC3"
    )
    g["bufferViews"][0]["byteStride"], g["extensionsRequired"] = 8, ["KHR_mesh_quantization"]
    return g.text(positions, scale=[4, 4, 4])


def sparse(g):
    changes = {
        "count": 4,
        "indices": {"bufferView": g.view(np.arange(4, 8, dtype="u1")), "componentType": 5121},
        "values": {"bufferView": g.view(CORNERS[4:].astype("f4"))},
    }
    return g.text(g.add(CORNERS * (0.1, 1, 1), "f4", sparse=changes))


def fans(g):
    return g.text(g.add(CORNERS, "f4"), [(quad, 6) for quad in QUADS])


def strips(g):
    return g.text(g.add(CORNERS, "f4"), [(quad[[0, 1, 3, 2]], 5) for quad in QUADS])


@pytest.mark.parametrize("make", [quantized, sparse, fans, strips])
def test_every_way_to_store_a_box_in_gltf_is_the_box(tmp_path, make):
    assert measured(tmp_path / "a.gltf", make(Gltf())) == (24, 52)


def test_gltf_instances_are_all_placed(tmp_path):
    g = Gltf()
    named = {
        "TRANSLATION": g.add([(0, 0, 0), (9, 0, 0)], "f4"),
        "SCALE": g.add([(1, 1, 1), (0.5,) * 3], "f4"),
    }
    text = g.text(
        g.add(CORNERS, "f4"), extensions={"EXT_mesh_gpu_instancing": {"attributes": named}}
    )
    assert measured(tmp_path / "a.gltf", text) == (27, 65)
    assert files.read(tmp_path / "a.gltf").vertices[:, 0].max() == pytest.approx(10)


@pytest.mark.parametrize(("bound_at", "size"), [(0.5, (2, 3, 4)), (1, (1, 1.5, 2))])
def test_a_rigged_gltf_is_placed_by_its_joints_and_not_by_its_node(tmp_path, bound_at, size):
    g = Gltf()
    inverses = [np.diag([1 / bound_at] * 3 + [1]).ravel()] * 2
    g["skins"] = [{"joints": [2, 3], "inverseBindMatrices": g.add(inverses, "f4", type="MAT4")}]
    skinning = {
        "JOINTS_0": g.add([(0, 1, 0, 0)] * 8, "u1"),
        "WEIGHTS_0": g.add([(51, 204, 0, 0)] * 8, "u1", normalized=True),
    }
    tree = json.loads(g.text(g.add(CORNERS, "f4"), skin=0, scale=[0.01] * 3))
    tree["meshes"][0]["primitives"][0]["attributes"] |= skinning
    tree["nodes"] += [{"children": [3], "scale": [0.5] * 3}, {"translation": [10, 0, 0]}]
    tree["scenes"][0]["nodes"].append(2)
    (tmp_path / "a.gltf").write_text(json.dumps(tree))
    expected = CORNERS / (2, 3, 4) * size + (4, 0, 0)
    found = files.read(tmp_path / "a.gltf").vertices
    np.testing.assert_allclose(found, expected[:, [0, 2, 1]] * (1, -1, 1), atol=1e-6)


def test_a_gltf_uri_is_percent_encoded(tmp_path):
    g = Gltf()
    text = g.text(g.add(CORNERS, "f4"), uri="box%20d%C3%A4ta.bin")
    (tmp_path / "box däta.bin").write_bytes(g.blob)
    assert measured(tmp_path / "a.gltf", text) == (24, 52)


def test_draco_is_named(tmp_path):
    g = Gltf()
    g["extensionsRequired"] = ["KHR_draco_mesh_compression"]
    with pytest.raises(ValueError, match="compressed with Draco"):
        measured(tmp_path / "a.gltf", g.text(g.add(CORNERS, "f4")))


def test_a_two_sided_cube_has_a_volume_and_two_that_touch_are_one():
    box = meshes.box()
    for mesh in (
        meshes.joined(box, meshes.flipped(box)),
        (box[0], np.vstack([box[1], box[1][:, ::-1]])),
    ):
        assert np.mean(np.abs(sapwood.scatter(*mesh, 2000)).max(axis=1) < 0.8) == pytest.approx(
            0.51, abs=0.05
        )
    pair = meshes.joined((CORNERS, TRIANGLES), (CORNERS * (-1, 1, 1), TRIANGLES[:, ::-1]))
    assert np.mean(sapwood.scatter(*pair, 2000)[:, 0] > 0) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("suffix", ["las", "laz"])
def test_a_laser_scan_keeps_its_digits_and_loses_its_ground(tmp_path, suffix):
    points = np.random.default_rng(0).uniform(0, 9, (100, 3)).round(3) + np.array(
        [512_000, 6_100_000, 300]
    )
    header = laspy.LasHeader(point_format=3)
    header.scales, header.offsets = np.full(3, 0.001), np.array([512_000, 6_100_000, 0.0])
    scan = laspy.LasData(header)
    scan.xyz, scan.classification = points, np.where(np.arange(100) < 10, 2, 5)
    scan.write(path := tmp_path / f"a.{suffix}")
    with pytest.warns(UserWarning, match="10 points that are classed as ground"):
        np.testing.assert_allclose(files.read(path).vertices, points[10:], rtol=0, atol=1e-6)
    path.write_bytes(path.read_bytes()[:-340])
    with pytest.raises(ValueError, match=f"no valid {suffix.upper()} file"):
        files.read(path)


SCANNED = np.array([(984_000, 200_000, 50), (984_010, 200_020, 75), (984_005, 200_005, 999)], float)
FOOT, SURVEY_FOOT = 0.3048, 1200 / 3937
PLANE = (
    'PROJCS["a",GEOGCS["b",DATUM["c",SPHEROID["d",6378137,298.257]],UNIT["Degree",0.01745]],'
    'PROJECTION["Transverse_Mercator"],UNIT["foot",0.3048,AUTHORITY["EPSG","9002"]]]'
)
PLANE_2 = (
    'PROJCRS["a",BASEGEOGCRS["b",DATUM["c",ELLIPSOID["d",6378137,298.257,LENGTHUNIT["metre",1]]]],'
    'CS[Cartesian,2],AXIS["X",east],AXIS["Y",north],LENGTHUNIT["foot",0.3048]]'
)


def scan_in(path, system=None, withheld=(0, 0, 0)):
    """`system` is WKT, or GeoTIFF keys."""
    scan = laspy.LasData(laspy.LasHeader(point_format=6 if isinstance(system, str) else 3))
    scan.xyz, scan.withheld = SCANNED, withheld
    if isinstance(system, str):
        scan.vlrs.append(laspy.vlrs.known.WktCoordinateSystemVlr(system))
    elif system:
        keys = [(1, 1, 0, len(system)), *((key, 0, 1, value) for key, value in system.items())]
        scan.vlrs.append(laspy.VLR("LASF_Projection", 34735, "", np.array(keys, "<u2").tobytes()))
    scan.write(path)
    return files.read(path).vertices


@pytest.mark.parametrize("system", [None, ""], ids=["format 3", "format 6"])
def test_withheld_points_are_left_out(tmp_path, system):
    np.testing.assert_array_equal(scan_in(tmp_path / "a.las", system, (0, 0, 1)), SCANNED[:2])
    with pytest.raises(ValueError, match="all its points are flagged as withheld"):
        scan_in(tmp_path / "a.las", system, (1, 1, 1))


@pytest.mark.parametrize(
    ("system", "across", "up"),
    [
        ({3076: 9002}, FOOT, FOOT),
        ({3076: 9003, 4099: 9001}, SURVEY_FOOT, 1),
        ({3072: 26918, 4099: 9002}, 1, FOOT),
        ({3072: 2263}, SURVEY_FOOT, SURVEY_FOOT),
        ({3072: 2263, 4096: 5103}, SURVEY_FOOT, SURVEY_FOOT),
        ({3072: 6539, 4096: 5703}, SURVEY_FOOT, 1),
        ({3072: 6538, 4096: 6360}, 1, SURVEY_FOOT),
        (PLANE, FOOT, FOOT),
        (f'COMPD_CS["e",{PLANE},VERT_CS["f",VERT_DATUM["g",2005],UNIT["metre",1.0]]]', FOOT, 1),
        (PLANE_2, FOOT, FOOT),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_laser_scan_in_feet_comes_in_metres(tmp_path, system, across, up):
    found = scan_in(tmp_path / "a.las", system)
    np.testing.assert_allclose(found, SCANNED * (across, across, up), rtol=0, atol=1e-6)


def test_a_laser_scan_in_another_unit_names_it(tmp_path):
    with pytest.raises(ValueError, match=r"EPSG 9036.*project it to metres"):
        scan_in(tmp_path / "a.las", {3076: 9036})


@pytest.mark.parametrize("preset", ["HEDGE", "LEAF_VEINS"])
def test_an_swc_comes_back_whole_and_morphio_reads_it(tmp_path, preset):
    plant = Evaluator().cook(small(preset, 400))
    files.write(plant, path := tmp_path / "a.swc", is_y_up=True)
    back = files.read_skeleton(path, is_y_up=True)
    for name in ("positions", "parents", "radii", "joins"):
        np.testing.assert_allclose(getattr(back, name), getattr(plant, name), atol=1e-6)
    np.testing.assert_allclose(files.read(path, is_y_up=True).vertices, plant.positions, atol=1e-6)
    sections = morphio.Morphology(str(path)).sections
    assert sum(not each.children for each in sections) == np.sum(
        plant.is_tip & (plant.parents >= 0)
    )


def test_an_swc_may_list_children_first_and_a_lost_parent_is_named(tmp_path):
    (path := tmp_path / "a.swc").write_text("7 3 0 0 2 1 5\n5 3 0 0 1 2 9\n9 1 0 0 0 3 -1\n")
    assert files.read_skeleton(path).radii.tolist() == [3, 2, 1]
    for text, cause in (
        ("1 1 0 0 0 1 4", "parent of node 1"),
        ("1 1 0 0 0 1 1", "cycle"),
        ("", "no valid SWC"),
    ):
        path.write_text(text)
        with pytest.raises(ValueError, match=cause):
            files.read_skeleton(path)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_swc_keeps_its_types_and_its_header(tmp_path, encoding):
    header = "# CREATURE rat\n#\n#SCALE 1 1 1 in µm, by Zoë\n# join 3 4\n".encode(encoding)
    rows = b"1 1 0 0 0 5 -1\n2 1 0 5 0 5 1\n3 2 0 0 -9 1 1\n4 4 0 0 9 2 1\n5 7 0 1 12 1 4\n"
    (path := tmp_path / "a.swc").write_bytes(header + rows)
    files.write(files.read_skeleton(path), tmp_path / "b.swc")
    assert (tmp_path / "b.swc").read_bytes() == header + rows
    path.write_bytes(b"".join(rows.splitlines(keepends=True)[::-1]))
    neuron = files.read_skeleton(path)
    assert neuron.attributes["swc_type"][np.argsort(neuron.positions[:, 2])].tolist() == [
        2,
        1,
        1,
        4,
        7,
    ]
