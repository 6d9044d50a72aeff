import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh

import sapwood
from sapwood import graph_json, meshing
from sapwood.cli import batches, main
from sapwood.files.writing import Writer
from tests import meshes
from tests.plants import oak, small

FEW = "--set Scatter.count=300"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def grow(words):
    assert main(["grow", *words.split()]) == 0


def world(path):
    saved = np.load(path)
    return saved["positions"] + saved["origin"]


def test_tubes_are_closed_face_outward_and_hold_the_wood():
    tree = oak()
    wood = meshing.wood(tree, sides=32)
    mesh = trimesh.Trimesh(wood.vertices, wood.triangles, process=False)
    assert mesh.is_watertight and mesh.is_winding_consistent
    assert mesh.volume == pytest.approx(np.pi * (tree.radii**2 * tree.segment_lengths).sum(), 0.08)


@pytest.mark.parametrize("suffix", ["obj", "ply", "stl", "glb", "gltf"])
def test_every_mesh_format_gives_the_same_plant(suffix):
    vertices, triangles = meshes.box((2, 3, 4))
    vertices = vertices + np.array((5, 6, 4))
    trimesh.Trimesh(vertices, triangles, process=False).export("reference.ply")
    if suffix.startswith("gl"):
        scene = trimesh.Scene()
        lying = (vertices - (5, 6, 4))[:, [0, 2, 1]] * (1, 1, -1)
        move = trimesh.transformations.translation_matrix((5, 4, -6))
        scene.add_geometry(trimesh.Trimesh(lying, triangles, process=False), transform=move)
        scene.export(f"box.{suffix}")
    else:
        trimesh.Trimesh(vertices, triangles, process=False).export(f"box.{suffix}")
    grow(f"reference.ply -o reference.npz {FEW}")
    grow(f"box.{suffix} -o plant.npz {FEW}")
    np.testing.assert_array_equal(world("plant.npz"), world("reference.npz"))
    np.testing.assert_allclose(world("plant.npz")[0], (5, 6, 0), atol=1e-6)


def cloud():
    return np.random.default_rng(0).integers(0, 1024, (300, 3)) / 256


def test_every_point_format_gives_the_same_plant():
    np.save("a.npy", cloud())
    np.savetxt("a.xyz", cloud())
    np.savetxt("a.csv", cloud(), delimiter=";", header="x;y;z", newline="\r\n")
    trimesh.PointCloud(cloud()).export("a.ply")
    for suffix in ("npy", "xyz", "csv", "ply"):
        grow(f"a.{suffix} -o {suffix}.npz")
        np.testing.assert_array_equal(world(f"{suffix}.npz"), world("npy.npz"))


def written_points(path):
    if path.endswith("npz"):
        return world(path)
    if path.endswith("swc"):
        return np.loadtxt(path)[:, 2:5]
    return sapwood.files.read(path).vertices


@pytest.mark.parametrize("suffix", ["npz", "swc", "obj", "ply", "glb"])
def test_survey_coordinates_lose_no_detail(suffix):
    far = np.array((512_000, 6_100_000, 0))
    points = cloud()
    points[0] = 0  # far points are measured from the first, so both roots are rounded alike
    for name, offset in (("near", 0), ("far", far)):
        np.savetxt(f"{name}.xyz", points + offset, "%.8f")
        grow(f"{name}.xyz -o {name}.{suffix} --preset vessels --set Gnarl.mute=true")
    near, moved = written_points(f"near.{suffix}"), written_points(f"far.{suffix}") - far
    np.testing.assert_allclose(moved, near, atol=1e-4)


def test_a_glb_is_y_up_with_coloured_wood_and_leaves():
    grow(f"-o oak.glb {FEW}")
    parts = trimesh.load("oak.glb").geometry
    assert (
        parts["wood"].bounds[0, 1] == pytest.approx(0, abs=0.2) and parts["wood"].bounds[1, 1] > 8
    )
    red, green, _ = parts["leaves"].visual.vertex_attributes["color"].mean(axis=0)
    assert green > red > 0


def test_joins_reach_every_format_that_can_hold_them():
    for suffix in ("npz", "swc", "svg"):
        grow(f"-o leaf.{suffix} --preset leaf_veins {FEW} --set Grow.influence_distance=auto")
    saved = np.load("leaf.npz")
    with open("leaf.swc") as file:  # noqa: PTH123
        noted = [list(map(int, line.split()[2:])) for line in file if line.startswith("# join")]
    assert noted == (saved["joins"] + 1).tolist() != []
    np.testing.assert_array_equal(np.loadtxt("leaf.swc")[1:, 6] - 1, saved["parents"][1:])
    paths = ElementTree.parse("leaf.svg").iter("{http://www.w3.org/2000/svg}path")
    assert sum(path.get("d").count("L") for path in paths) == len(saved["parents"]) - 1 + len(noted)


def test_seeds_give_numbered_plants_that_repeat(tmp_path):
    grow(f"-o a.npz --seeds 8-10 {FEW}")
    grow(f"-o b{{seed}}.npz --seeds 9 {FEW}")
    assert sorted(p.stem for p in tmp_path.iterdir()) == ["a_08", "a_09", "a_10", "b9"]
    assert world("a_09.npz").tobytes() == world("b9.npz").tobytes() != world("a_10.npz").tobytes()


def test_seeds_side_by_side_report_in_order_and_give_the_files_of_single_runs(tmp_path, capsys):
    grow(f"-o a{{seed}}.glb --seeds 1-6 --report {FEW}")
    together = capsys.readouterr().out
    files = {each: each.read_bytes() for each in tmp_path.iterdir()}
    for seed in range(1, 7):
        grow(f"-o a{{seed}}.glb --seeds {seed} --report {FEW}")
    assert capsys.readouterr().out == together
    assert len(files) == 6 and all(each.read_bytes() == data for each, data in files.items())


def test_a_seed_that_fails_stops_the_others():
    finished = []

    def cook(seed):
        if seed == 0:
            raise ValueError("the first")
        for _ in range(5000):
            time.sleep(0.001)
            yield ("Grow", 0.5)
        finished.append(seed)
        yield None

    with pytest.raises(ValueError, match="the first"):
        batches.run([cook(seed) for seed in range(4)], is_thread_safe=True)
    assert not finished


def test_ctrl_c_stops_a_batch_in_the_middle_of_a_write(tmp_path, monkeypatch, capsys):
    real, finished, is_drafted = Writer.write, [], threading.Event()

    def write(writer, *arguments):
        written = real(writer, *arguments)
        if writer.path.stem == "a_3":
            is_drafted.set()
        if writer.path.stem == "a_2":
            while not (is_drafted.wait(0.01) and Path("a_1.npz").exists()):
                time.sleep(0.01)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            for _ in range(2000):
                time.sleep(0.01)
            finished.append(writer.path)
        return written

    monkeypatch.setattr(Writer, "write", write)
    monkeypatch.setattr(batches, "core_count", lambda: 2)
    assert main(f"grow -o a.npz --seeds 1-3 {FEW}".split()) == 130
    listed = [line.partition(":")[0] for line in capsys.readouterr().out.splitlines()]
    assert listed == [each.name for each in tmp_path.iterdir()] == ["a_1.npz"] and not finished


def test_a_file_that_goes_into_place_during_ctrl_c_is_listed(monkeypatch, capsys):
    real = Path.replace
    monkeypatch.setattr(
        Path, "replace", lambda *paths: (real(*paths), signal.raise_signal(signal.SIGINT))
    )
    assert main(f"grow -o a.npz {FEW}".split()) == 130
    assert Path("a.npz").exists() and capsys.readouterr().out.startswith("a.npz: ")


@pytest.mark.parametrize("header", ["# Blender 4.2.0", "# Blender v2.93.1 OBJ File: 'a.blend'"])
def test_an_obj_from_blender_stands_upright_and_gets_an_obj_that_fits_it(header):
    vertices, triangles = meshes.box((2, 3, 8))
    vertices = vertices + np.array((5, 6, 9))
    lying = trimesh.Trimesh(vertices[:, [0, 2, 1]] * (1, 1, -1), triangles, process=False)
    Path("a.obj").write_text(f"{header}\n{lying.export(file_type='obj')}")
    np.testing.assert_array_equal(written_points("a.obj"), vertices)
    np.testing.assert_array_equal(
        sapwood.files.read("a.obj", is_y_up=False).vertices, lying.vertices
    )
    for name in ("b.obj", "b.ply", "z.obj --up z"):
        grow(f"a.obj -o {name} {FEW} --triangles 500")
    for name, up, top in (("b.obj", 1, 13), ("b.ply", 2, 13), ("z.obj", 2, -4.5)):
        assert trimesh.load(name).bounds[1, up] == pytest.approx(top, abs=0.7)
    assert written_points("b.obj")[:, 2].max() == pytest.approx(13, abs=0.7)


def test_a_graph_file_and_the_listed_settings_give_that_plant(capsys):
    graph_json.save(small(), "oak.json")
    grow("-o a.npz --graph oak.json")
    np.testing.assert_array_equal(world("a.npz"), oak().positions)
    capsys.readouterr()
    main(["presets", "oak"])
    settings = " ".join(f"--set {line}" for line in capsys.readouterr().out.split())
    grow(f"-o b.npz --preset birch {settings} --set scatter.count=1.5e3")
    np.testing.assert_array_equal(world("b.npz"), oak().positions)


def test_the_report_advises_and_the_charts_are_drawn(capsys, tmp_path):
    grow("-o a.swc --preset mycelium --set Grow.kill_distance=0.01 --report --charts c.png")
    printed = capsys.readouterr().out
    assert "Vein spacing" in printed and "--set Grow.kill_distance=0.08" in printed
    assert (tmp_path / "c.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("nothing.obj -o old.svg", "nothing.obj: No such file"),
        ("junk.ply -o old.svg", "junk.ply: it is no valid PLY"),
        ("junk.glb -o old.svg", "junk.glb: it is no valid GLB"),
        ("junk.obj -o old.svg", "junk.obj: it has no points"),
        ("junk.npy -o old.svg", "no NPY"),
        ("junk.doc -o old.svg", "Sapwood reads"),
        ("junk.obj -o junk.obj", "would be overwritten"),
        ("-o a.fbx", "Sapwood writes"),
        ("-o no/a.glb", "no folder"),
        ("-o old.svg --preset elm", "preset must be one of"),
        ("-o old.svg --graph junk.obj", "junk.obj: The file is not valid JSON"),
        ("-o old.svg --set step=1", "is not like Grow.step=0.1"),
        ("-o old.svg --set Grew.step=1", "no node 'Grew'"),
        ("-o old.svg --set Grow.stop=1", "no parameter 'stop'"),
        ("-o old.svg --set Grow.step=0", "Step must be above zero"),
        ("-o old.svg --set Grow.step=big", "Step must be a number"),
        ("-o old.svg --sides 1", "--sides must be between"),
        (f"-o old.svg {FEW}", "this plant is not flat"),
    ],
)
def test_a_mistake_gets_one_line_and_touches_no_file(words, cause, tmp_path, capsys):
    for name in ("old.svg", *(f"junk.{each}" for each in ("ply", "glb", "obj", "npy", "doc"))):
        (tmp_path / name).write_text("junk")
    assert main(["grow", *words.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert [path.read_text() for path in tmp_path.iterdir()] == ["junk"] * 6


def test_a_long_run_shows_progress_and_ctrl_c_leaves_nothing(tmp_path):
    words = ["-m", "sapwood", "grow", "-o", "big.npz", "--set", "Scatter.count=30000000"]
    with subprocess.Popen([sys.executable, *words], stderr=subprocess.PIPE, text=True) as run:
        assert run.stderr.readline().startswith("Scatter ")
        run.send_signal(signal.SIGINT)
        assert "Traceback" not in run.stderr.read()
    assert run.returncode == 130 and not list(tmp_path.iterdir())


def test_sigterm_while_writing_leaves_nothing(tmp_path):
    words = ["-m", "sapwood", "grow", "-o", "big.obj", "--set", "Scatter.count=20000"]
    with subprocess.Popen([sys.executable, *words], stderr=subprocess.PIPE, text=True) as run:
        while not list(tmp_path.rglob("*.obj")) and run.poll() is None:
            time.sleep(0.01)
        run.terminate()
        assert "Traceback" not in run.stderr.read()
    assert run.returncode == 143 and not list(tmp_path.iterdir())


def test_an_swc_is_meshed_as_it_is_unless_a_preset_is_named(capsys):
    grow(f"-o a.swc {FEW}")
    grow("a.swc -o same.npz --report")
    printed = capsys.readouterr().out
    assert all(each in printed for each in ("Height", "Diameter at 1.3", "Wood volume"))
    np.testing.assert_allclose(world("same.npz"), np.loadtxt("a.swc")[:, 2:5], atol=1e-6)
    grow("a.swc -o other.npz --preset bush")
    assert len(world("other.npz")) != len(world("same.npz"))
