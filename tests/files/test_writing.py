"""Drawings for plotters and cutters, and what a failed write leaves."""

import itertools
import re
import resource
import signal
from dataclasses import replace
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from PIL import Image

from sapwood import Evaluator, Skeleton, files, read_out
from sapwood.files import gltf
from tests.plants import oak, small


@cache
def veins():
    return Evaluator().cook(small("LEAF_VEINS", 1500))


def drawn(tmp_path, **choices):
    """The root element, and each stroke's points in millimetres."""
    files.write(veins(), tmp_path / "a.svg", **choices)
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    scale = float(root.get("height").removesuffix("mm")) / float(root.get("viewBox").split()[3])
    paths = "".join(each.get("d") for each in root.iter("{http://www.w3.org/2000/svg}path"))
    numbers = (re.findall(r"[\d.]+", each) for each in paths.split("M")[1:])
    return root, [np.array(each, float).reshape(-1, 2) * scale for each in numbers]


@pytest.mark.parametrize(("kind", "most"), [(None, 1.1), ("lines", 1), ("tapered", 9)])
def test_strokes_are_joined_and_draw_every_segment_once(tmp_path, kind, most):
    root, strokes = drawn(tmp_path, drawing=kind, millimetres=150)
    assert root.get("height") == "150.000mm"
    assert len(strokes) <= most * (veins().is_tip.sum() + len(veins().joins))
    assert sum(len(each) - 1 for each in strokes) == len(veins()) - 1 + len(veins().joins)


def test_an_outline_is_closed_rings_round_all_the_wood(tmp_path):
    (_, lines), (_, rings) = drawn(tmp_path, drawing="lines"), drawn(tmp_path, drawing="outline")
    outer, *holes = sorted(rings, key=lambda ring: -shapely.Polygon(ring).area)
    wood = shapely.Polygon(outer, holes)
    assert len(holes) > 20 and wood.area < 0.3 * shapely.Polygon(outer).convex_hull.area
    assert shapely.contains_xy(wood.buffer(0.01), *np.vstack(lines).T).all()


@pytest.mark.parametrize(("kind", "most"), [("lines", 0.6), ("outline", 0.4)])
def test_the_pen_travels_less_up_than_down(tmp_path, kind, most):
    strokes = drawn(tmp_path, drawing=kind)[1]
    down = sum(np.linalg.norm(np.diff(each, axis=0), axis=1).sum() for each in strokes)
    last = -1 if kind == "lines" else 0
    up = sum(np.linalg.norm(b[0] - a[last]) for a, b in itertools.pairwise(strokes))
    assert up < most * down


def test_only_an_svg_takes_a_kind_of_drawing(tmp_path):
    with pytest.raises(ValueError, match="only SVG"):
        files.write(veins(), tmp_path / "a.swc", drawing="lines")


def contents(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir()}


@pytest.mark.parametrize(
    ("owner", "name", "stays"), [(gltf, "write", True), (Path, "replace", False)]
)
def test_an_interrupt_between_lods_leaves_a_whole_set(tmp_path, monkeypatch, owner, name, stays):
    files.write(oak(), tmp_path / "a.glb", lods=3, triangles=1000)
    old = contents(tmp_path)
    real, calls = getattr(owner, name), []

    def interrupted(*arguments):
        calls.append(real(*arguments))
        if len(calls) == 2:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(owner, name, interrupted)
    with pytest.raises(KeyboardInterrupt):
        files.write(oak(), tmp_path / "a.glb", lods=3, triangles=2000)
    assert [data == old[name] for name, data in contents(tmp_path).items()] == [stays] * 3


@pytest.mark.parametrize(
    "suffix", ["glb", "obj", "ply", "stl", "swc", "csv", "npz", "usda", "usdc", "usdz"]
)
def test_a_write_that_runs_out_of_room_names_the_file_and_leaves_nothing(tmp_path, suffix):
    plant, limits = oak(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(OSError) as raised:
            files.write(plant, tmp_path / f"a.{suffix}", leaves="none")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert raised.value.filename == str(tmp_path / f"a.{suffix}") and not list(tmp_path.iterdir())


def test_a_csv_has_a_row_for_each_cylinder(tmp_path):
    places = [(0, 0, 0), (0, 0, 2), (0, 0, 3), (0.375, 0, 2.5)]
    fork = Skeleton(places, [-1, 0, 1, 1], [0.5, 0.5, 0.25, 0.125], [0, 1, 2, 2])
    files.write(replace(fork, origin=np.array([500_000.001, 5_400_000.002, 0])), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().splitlines() == [
        "id,parent,start_x,start_y,start_z,end_x,end_y,end_z,radius,length,order",
        "1,-1,500000.001,5400000.002,0,500000.001,5400000.002,2,0.5,2,0",
        "2,1,500000.001,5400000.002,2,500000.001,5400000.002,3,0.25,1,0",
        "3,1,500000.001,5400000.002,2,500000.376,5400000.002,2.5,0.125,0.625,1",
    ]


def test_the_cylinders_hold_the_wood_of_the_readouts(tmp_path):
    files.write(oak(), tmp_path / "a.csv")
    table = np.genfromtxt(tmp_path / "a.csv", delimiter=",", names=True)
    assert np.pi * table["radius"] ** 2 @ table["length"] == pytest.approx(
        read_out(oak()).wood_volume
    )


TEXTURED = {"textures": True, "texture_size": 256, "triangles": 500}


@pytest.mark.parametrize(
    ("first", "second"), [("my_tree.obj", "my tree.obj"), ("a.obj", "a.usda"), ("a.usda", "a.usdc")]
)
def test_an_export_replaces_its_own_side_files_and_no_others(tmp_path, first, second):
    files.write(oak(), tmp_path / first, **TEXTURED)
    old = contents(tmp_path)
    files.write(veins(), tmp_path / second, **TEXTURED)
    both = contents(tmp_path)
    files.write(veins(), tmp_path / second, **TEXTURED)
    assert old.items() < both.items() and contents(tmp_path).keys() == both.keys()
    for name in (name for name in both if name.endswith(".png")):
        Image.open(tmp_path / name).verify()
    if not second.endswith(".usdc"):
        text = b"".join(both[name] for name in both.keys() - old if not name.endswith(".png"))
        named = {each.decode() for each in re.findall(rb"\w+\.(?:png|mtl)", text)}
        assert named and named <= both.keys() - old


def test_a_material_library_of_the_users_own_is_kept(tmp_path):
    (tmp_path / "a.mtl").write_text("mine")
    files.write(oak(), tmp_path / "a.obj", triangles=500)
    assert (tmp_path / "a.mtl").read_text() == "mine"
    assert "mtllib a_2.mtl" in (tmp_path / "a.obj").read_text()


@pytest.mark.parametrize("suffix", ["glb", "obj", "ply", "stl"])
def test_lods_replace_their_own_earlier_files_and_no_others(tmp_path, suffix):
    for _ in range(2):
        files.write(oak(), tmp_path / f"a.{suffix}", lods=2, triangles=500)
    files.write(oak(), tmp_path / f"a_LOD1.{suffix}", triangles=300)
    old = contents(tmp_path)
    with pytest.raises(ValueError, match=f"a_LOD1.{suffix}: a LOD would replace it.*move it"):
        files.write(oak(), tmp_path / f"a.{suffix}", lods=2, triangles=400)
    assert contents(tmp_path) == old
