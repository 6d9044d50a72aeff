"""Plants into files."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from .. import assets, meshing
from ..assets.engines import engine_named
from ..assets.film import film
from ..geometry.attributes import unreserved
from ..meshing.curves import Curves, to_curves
from ..meshing.instances import separate
from ..meshing.mesh_attributes import with_built_in_attributes
from ..skeleton import Skeleton
from ..skeleton.rebuilding import with_settings
from ..util import checks
from ..util.arrays import Array, Doubles
from ..util.atomic_write import replacing_with_side_files
from . import gltf, meshes, obj, svg, swc, usd, usd_prims
from .choices import MESH_SUFFIXES, TEXTURED_SUFFIXES, Choices
from .extras import library
from .scene import Scene, y_up

Written = dict[Path, int | None]


@dataclass(frozen=True)
class _Plant:
    skeleton: Skeleton
    is_y_up: bool

    def in_world(self, points: Array) -> Doubles:
        world = points + self.skeleton.origin
        return y_up(world) if self.is_y_up else world


def _write_swc(plant: _Plant, file: BinaryIO, choices: Choices) -> None:
    swc.write(plant.skeleton, plant.in_world, file)


def _write_npz(plant: _Plant, file: BinaryIO, choices: Choices) -> None:
    skeleton = plant.skeleton
    world = plant.in_world(skeleton.positions)
    origin = checks.nearby_origin(world)
    arrays = {
        name: getattr(skeleton, name)
        for name in ("parents", "radii", "birth", "reached_by", "joins")
    }
    arrays["positions"] = (world - origin).astype(np.float32)
    arrays["attractors"] = (plant.in_world(skeleton.attractors) - origin).astype(np.float32)
    arrays["origin"] = origin
    reserved = {*arrays, "file", "allow_pickle"}  # the last two are numpy's own arguments
    for name, values in skeleton.attributes.items():
        arrays[unreserved(name, name in reserved)] = values
    np.savez_compressed(file, **arrays)


def _write_svg(plant: _Plant, file: BinaryIO, choices: Choices) -> None:
    file.write(svg.drawing(plant.skeleton, choices.drawing, choices.millimetres))


_OTHER_WRITERS = {".svg": _write_svg, ".swc": _write_swc, ".npz": _write_npz}


def check_writable(path: Path) -> None:
    """Raises ValueError for what can be known before a plant is grown."""
    suffixes = [*MESH_SUFFIXES, *_OTHER_WRITERS]
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"{path}: Sapwood writes {', '.join(suffixes)} files")
    if not path.parent.is_dir():
        raise ValueError(f"{path}: there is no folder {path.parent}")
    if path.is_dir():
        raise ValueError(f"{path}: it is a folder")
    if path.suffix.lower() in usd.SUFFIXES:
        usd_prims.pxr("Usd")


def lod_paths(path: Path, lods: int) -> list[Path]:
    """A USD file holds all its levels."""
    is_single = checks.whole("The number of LODs", lods, 1, meshing.MAX_LODS) == 1
    if is_single or path.suffix.lower() in usd.SUFFIXES:
        return [path]
    if path.suffix.lower() not in MESH_SUFFIXES:
        raise ValueError(f"{path}: only meshes have LODs")
    return [path.with_stem(f"{path.stem}_LOD{level}") for level in range(lods)]


def checked_paths(path: Path, choices: Choices) -> list[Path]:
    """The files that `write` would return. Raises ValueError as `check_writable` does."""
    paths = [path] if choices.engine else lod_paths(path, choices.level_count)
    for each in paths:
        check_writable(each)
    choices.check(path)
    if choices.is_textured:
        library("PIL.Image")
    return paths


def _models(curves: Curves, choices: Choices) -> list[meshing.Model]:
    """Those with a budget of their own, and then each with half of the last."""
    last = max(len(choices.budgets) - 1, 0)
    firsts = [meshing.model(curves, choices.mesh_settings(level)) for level in range(last)]
    return firsts + meshing.levels(curves, choices.mesh_settings(last), choices.level_count - last)


def _write_surfaces(plant: _Plant, paths: list[Path], choices: Choices) -> Written:
    is_stl = paths[0].suffix.lower() == ".stl"
    choices = replace(choices, welded=True, leaves="none") if is_stl else choices
    models = dict(zip(paths, _models(to_curves(plant.skeleton), choices), strict=True))
    for path, model in models.items():
        with path.open("wb") as file:
            if is_stl:
                meshes.write_stl(model, plant.in_world, file)
            else:
                meshes.write_ply(model, plant.in_world, file, plant.is_y_up)
    return {path: model.triangle_count for path, model in models.items()}


def _write_scene(scene: Scene, path: Path) -> None:
    if path.suffix.lower() == ".glb":
        with path.open("wb") as file:
            gltf.write(scene, file)
    else:
        (obj if path.suffix.lower() == ".obj" else usd).write(scene, path)


def write_scene(scene: Scene, path: Path) -> None:
    """As GLB, OBJ or USD."""
    with replacing_with_side_files(path) as draft:
        _write_scene(scene, draft)


def _write_film(plant: _Plant, path: Path, choices: Choices) -> Written:
    is_whole = choices.curves or choices.welded  # which instances of tubes would not be
    stored = separate(with_settings(plant.skeleton, sprays=None) if is_whole else plant.skeleton)
    bark_size = choices.texture_size * choices.textures
    made = film(stored, choices.mesh_settings(), choices.lods, bark_size, choices.curves)
    usd.write(Scene(made.wood, path.stem, plant.skeleton.origin, is_y_up=plant.is_y_up), path, made)
    return {path: made.counts()[0]}


def _write_asset(plant: _Plant, paths: list[Path], choices: Choices) -> Written:
    curves, engine = (
        to_curves(plant.skeleton),
        engine_named(choices.engine) if choices.engine else None,
    )
    if paths[0].suffix.lower() in usd.SUFFIXES:
        curves = with_built_in_attributes(curves)
    if choices.is_textured:
        whole = assets.asset(curves, choices.asset_settings())
    else:
        whole = assets.untextured(_models(curves, choices))
    written: Written = {}
    for level, path in enumerate(paths):
        own = whole._replace(levels=whole.levels[level : level + 1]) if len(paths) > 1 else whole
        is_y_up = engine.is_y_up if engine else plant.is_y_up
        _write_scene(Scene(own, path.stem, plant.skeleton.origin, engine, is_y_up), path)
        written[path] = own.counts()[0]
    return written


def _write(plant: _Plant, paths: list[Path], choices: Choices) -> Written:
    suffix = paths[0].suffix.lower()
    if suffix in _OTHER_WRITERS:
        with paths[0].open("wb") as file:
            _OTHER_WRITERS[suffix](plant, file, choices)
        return {paths[0]: None}
    if suffix not in TEXTURED_SUFFIXES:
        return _write_surfaces(plant, paths, choices)
    if suffix in usd.SUFFIXES and not (choices.budgets or choices.engine):
        return _write_film(plant, paths[0], choices)
    return _write_asset(plant, paths, choices)


def write(
    skeleton: Skeleton,
    path: str | os.PathLike[str],
    *,
    sides: int = 12,
    leaves: meshing.LeafDetail = "auto",
    welded: bool = False,
    triangles: int | Sequence[int] | None = None,
    lods: int = 1,
    is_y_up: bool = False,
    textures: bool = False,
    engine: str | None = None,
    bones: int = 0,
    texture_size: int = 2048,
    curves: bool = False,
    drawing: str | None = None,
    millimetres: float | None = None,
) -> Written:
    """The suffix picks the format. Old files are replaced only once all the new ones are whole.

    Returns the files, and how many triangles are in the first level of each that holds a mesh.
    docs/assets.md describes the choices.
    """
    choices = Choices(
        sides=sides, leaves=leaves, welded=welded, triangles=triangles, lods=lods,
        textures=textures, engine=engine, bones=bones, texture_size=texture_size, curves=curves,
        drawing=drawing, millimetres=millimetres,
    )  # fmt: skip
    paths = checked_paths(Path(path), choices)
    with replacing_with_side_files(Path(path)) as draft:
        drafts = [draft.with_name(each.name) for each in paths]
        written = _write(_Plant(skeleton, is_y_up), drafts, choices)
    return dict(zip(paths, written.values(), strict=True))
