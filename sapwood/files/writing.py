"""Plants into files."""

import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from .. import assets, meshing
from ..assets.engines import Engine, engine_named
from ..assets.film import film
from ..geometry.attributes import unreserved
from ..meshing.mesh_attributes import with_built_in_attributes
from ..meshing.settings import LeafDetail, Settings
from ..meshing.whole_plant import WholePlant
from ..skeleton import Skeleton
from ..util import checks
from ..util.arrays import Array, Doubles
from ..util.atomic_write import replacing_with_side_files
from ..util.libraries import library
from . import cylinders, gltf, meshes, obj, side_files, svg, swc, usd, usd_prims
from .scene import Scene, y_up
from .site import Site

Written = dict[Path, int | None]
_TEXTURED = (".glb", ".obj", *usd.SUFFIXES)
_MESHES = (*_TEXTURED, ".ply", ".stl")
_SUFFIXES = (*_MESHES, ".svg", ".swc", ".csv", ".npz")


def _write_scene(scene: Scene, path: Path) -> None:
    {".glb": gltf, ".obj": obj}.get(path.suffix.lower(), usd).write(scene, path)


def write_scene(scene: Scene, path: Path) -> None:
    """As GLB, OBJ or USD."""
    with replacing_with_side_files(path) as draft:
        _write_scene(replace(scene, named=path), draft)


def check_site_path(path: Path) -> None:
    if path.suffix.lower() not in (".glb", *usd.SUFFIXES):
        raise ValueError(f"{path}: a site is written as GLB or USD")
    if path.is_dir() or not path.parent.is_dir():
        raise ValueError(f"{path}: it is a folder, or its folder does not exist")


def write_site(site: Site, path: Path) -> None:
    check_site_path(path)
    with replacing_with_side_files(path) as draft:
        if path.suffix.lower() == ".glb":
            gltf.write_site(site, draft)
        else:
            usd.write_site(site, draft, path)


class Writer:
    """Making one raises ValueError for all that can be known before a plant is grown."""

    def __init__(
        self,
        path: Path,
        is_y_up: bool = False,
        engine: str | None = None,
        curves: bool = False,
        drawing: str | None = None,
        millimetres: float | None = None,
        batch: str | None = None,
        **mesh_settings: Any,
    ) -> None:
        self.path, self.suffix, self.is_y_up = path, path.suffix.lower(), is_y_up
        self.engine: Engine | None = None if engine is None else engine_named(engine)
        self.curves, self.drawing, self.millimetres = curves, drawing, millimetres
        self.batch = batch  # see `Scene`
        self.settings = Settings(**mesh_settings, has_billboard=bool(self.engine))
        count = 1 if self.engine or self.suffix in usd.SUFFIXES else self.settings.mesh_count
        levels = [path.with_stem(f"{path.stem}_LOD{level}") for level in range(count)]
        self.paths = levels if count > 1 else [path]
        self._check()

    def _check(self) -> None:
        suffix, settings = self.suffix, self.settings
        is_mesh = settings.is_textured or settings.triangles is not None
        is_drawing = self.drawing or self.millimetres is not None
        for is_wrong, fault in (
            (suffix not in _SUFFIXES, f"Sapwood writes {', '.join(_SUFFIXES)} files"),
            (len(self.paths) > 1 and suffix not in _MESHES, "only meshes have LODs"),
            (not self.path.parent.is_dir(), f"there is no folder {self.path.parent}"),
            (any(each.is_dir() for each in self.paths), "it is a folder"),
            (
                settings.is_textured and suffix not in _TEXTURED,
                "only GLB, OBJ and USD files hold textures",
            ),
            (settings.bones and suffix != ".glb", "only GLB files hold bones"),
            (
                self.curves and (suffix not in usd.SUFFIXES or is_mesh),
                "wood is curves only in USD, without textures or a budget",
            ),
            (
                is_drawing and suffix != ".svg",
                "only SVG files have a kind of drawing, and millimetres",
            ),
        ):
            if is_wrong:
                raise ValueError(f"{self.path}: {fault}")
        for path in (each for each in self.paths if not side_files.is_free(each, self.path)):
            raise ValueError(
                f"{path}: a LOD would replace it, and it is not from an export to "
                f"{self.path.name}: move it, or choose another name"
            )
        svg.check(self.drawing, self.millimetres)
        if suffix in usd.SUFFIXES:
            usd_prims.pxr("Usd")
        if settings.is_textured:
            library("PIL.Image")

    def _in_world(self, skeleton: Skeleton, points: Array) -> Doubles:
        return y_up(points + skeleton.origin) if self.is_y_up else points + skeleton.origin

    def _write_npz(self, skeleton: Skeleton, file: BinaryIO) -> None:
        world = self._in_world(skeleton, skeleton.positions)
        origin = checks.nearby_origin(world)
        names = ("parents", "radii", "birth", "reached_by", "joins")
        arrays = {name: getattr(skeleton, name) for name in names}
        arrays["origin"] = origin
        arrays["positions"] = (world - origin).astype(np.float32)
        arrays["attractors"] = (self._in_world(skeleton, skeleton.attractors) - origin).astype("f")
        reserved = {*arrays, "file", "allow_pickle"}  # the last two are numpy's own arguments
        for name, values in skeleton.attributes.items():
            arrays[unreserved(name, name in reserved)] = values
        np.savez_compressed(file, **arrays)

    def _write_skeleton(self, skeleton: Skeleton, paths: list[Path]) -> Sequence[None]:
        with paths[0].open("wb") as file:
            if self.suffix == ".svg":
                file.write(svg.drawing(skeleton, self.drawing, self.millimetres))
            elif self.suffix == ".swc":
                swc.write(skeleton, partial(self._in_world, skeleton), file)
            elif self.suffix == ".csv":
                cylinders.write(skeleton, partial(self._in_world, skeleton), file)
            else:
                self._write_npz(skeleton, file)
        return [None]

    def _write_surfaces(self, skeleton: Skeleton, paths: list[Path]) -> Sequence[int]:
        is_stl, in_world = self.suffix == ".stl", partial(self._in_world, skeleton)
        settings = replace(self.settings, welded=True, leaves="none") if is_stl else self.settings
        models = meshing.models(WholePlant.of(skeleton), settings)
        origin = checks.nearby_origin(in_world(skeleton.positions)).round() + 0
        if is_stl and origin.any():
            shift = ", ".join(f"{each:.0f}" for each in origin)
            warnings.warn(
                f"STL has too few digits for a plant this far out, so it counts from {shift}, as "
                "its header says. PLY and OBJ keep it in place",
                stacklevel=2,
            )
        for path, model in zip(paths, models, strict=True):
            signature = side_files.signature(path, self.path)
            with path.open("wb") as file:
                if is_stl:
                    meshes.write_stl(model, in_world, file, signature, origin)
                else:
                    meshes.write_ply(model, in_world, file, signature, self.is_y_up)
        return [model.triangle_count for model in models]

    def _write_film(self, skeleton: Skeleton, paths: list[Path]) -> Sequence[int]:
        made, (path,) = film(skeleton, self.settings, self.curves), paths
        scene = Scene(
            made.wood,
            path.stem,
            skeleton.origin,
            is_y_up=self.is_y_up,
            named=self.path,
            batch=self.batch,
        )
        usd.write(scene, path, made)
        return made.counts()[:1]

    def _write_asset(self, skeleton: Skeleton, paths: list[Path]) -> Sequence[int]:
        plant, is_y_up = WholePlant.of(skeleton), (self.engine or self).is_y_up
        if self.suffix in usd.SUFFIXES:
            plant = with_built_in_attributes(plant)
        if self.settings.is_textured:
            whole = assets.asset(plant, self.settings)
        else:
            whole = assets.untextured(meshing.models(plant, self.settings))
        for level, path in enumerate(paths):
            own = whole._replace(levels=whole.levels[level : level + 1]) if paths[1:] else whole
            scene = Scene(
                own,
                path.stem,
                skeleton.origin,
                self.engine,
                is_y_up,
                named=self.path,
                batch=self.batch,
            )
            _write_scene(scene, path)
        return whole.counts()[: len(paths)]

    def write(self, skeleton: Skeleton, draft: Path) -> Written:
        """`draft` is what `replacing_with_side_files` gives for its path."""
        if not isinstance(skeleton, Skeleton):
            raise TypeError(f"skeleton must be a sapwood.Skeleton, not {type(skeleton).__name__}")
        write: Callable[[Skeleton, list[Path]], Sequence[int | None]] = self._write_asset
        if self.suffix not in _TEXTURED:
            write = self._write_surfaces if self.suffix in _MESHES else self._write_skeleton
        elif self.suffix in usd.SUFFIXES and self.settings.triangles is None and not self.engine:
            write = self._write_film
        counts = write(skeleton, [draft.with_name(each.name) for each in self.paths])
        return dict(zip(self.paths, counts, strict=True))


def write(
    skeleton: Skeleton,
    path: str | os.PathLike[str],
    *,
    sides: int = 12,
    leaves: LeafDetail = "auto",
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
    writer = Writer(
        Path(path), is_y_up, engine, curves, drawing, millimetres,
        sides=sides, leaves=leaves, welded=welded, triangles=triangles, lods=lods,
        textures=textures, bones=bones, texture_size=texture_size,
    )  # fmt: skip
    with replacing_with_side_files(writer.path) as draft:
        return writer.write(skeleton, draft)
