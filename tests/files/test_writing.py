"""Drawings for plotters and cutters, and what a failed write leaves."""

import re
import resource
import signal
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely

from sapwood import Evaluator, files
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


def test_only_an_svg_takes_a_kind_of_drawing(tmp_path):
    with pytest.raises(ValueError, match="only SVG"):
        files.write(veins(), tmp_path / "a.swc", drawing="lines")


def old_set(folder):
    for level in range(3):
        (folder / f"a_LOD{level}.glb").write_text("old")


def is_old(folder):
    return [each.read_bytes() == b"old" for each in sorted(folder.iterdir())]


@pytest.mark.parametrize(
    ("owner", "name", "stays"), [(gltf, "write", True), (Path, "replace", False)]
)
def test_an_interrupt_between_lods_leaves_a_whole_set(tmp_path, monkeypatch, owner, name, stays):
    old_set(tmp_path)
    real, calls = getattr(owner, name), []

    def interrupted(*arguments):
        calls.append(real(*arguments))
        if len(calls) == 2:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(owner, name, interrupted)
    with pytest.raises(KeyboardInterrupt):
        files.write(oak(), tmp_path / "a.glb", lods=3, triangles=2000)
    assert is_old(tmp_path) == [stays] * 3


@pytest.mark.parametrize(
    "suffix", ["glb", "obj", "ply", "stl", "swc", "npz", "usda", "usdc", "usdz"]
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
