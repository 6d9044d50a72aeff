"""The instancer of a film USD's leaves, and its materials."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sapwood.assets import velocities
from sapwood.assets.leaf_colors import pictured_material
from sapwood.assets.parts import Material
from sapwood.files import usd, usd_prims
from sapwood.files.usd_prims import pxr
from sapwood.meshing.leaves import Form, Leaves
from sapwood.meshing.tables import Table
from sapwood.meshing.whole_plant import WholePlant
from sapwood.skeleton.foliage import LeafForm
from sapwood.util.arrays import Array

from ..shading import textured


def textured_look(stage: Any, material: Material, color: Array, folder: Path) -> Any:
    """Its pictures are named by their content, as the artist may have others of the same names."""
    files = {}
    for role, png in zip(material.maps, textured.pngs([*material.maps.values()]), strict=True):
        files[role] = f"textures/{material.name}_{role}_{zlib.crc32(png):08x}.png"
        (folder / "textures").mkdir(exist_ok=True)
        (folder / files[role]).write_bytes(png)
    path = f"/root/Materials/{material.name}"
    return usd_prims.material(stage, path, color, files, material.is_cutout)


class LeafInstancer:
    """It is made when there are leaves. A keyed Season brings new forms, which it adds."""

    def __init__(self, stage: Any, plant: WholePlant, own: Sequence[Form], folder: Path) -> None:
        self._stage, self._plant, self._own, self._folder = stage, plant, own, folder
        self._by_forms = {plant.forms: (first := Leaves.of(plant, own))}
        # Each form's prototype. The key of one of the artist's own is its place among those.
        self._numbers: dict[LeafForm | int, int] = {}
        self._prim: Any = None
        self._looks: list[Any] = []
        self._empty_times: list[int] = []
        if len(first):
            self._numbered(first, plant.forms)

    @property
    def prototypes(self) -> list[Any]:
        return self._prim.GetPrototypesRel().GetTargets() if self._prim else []

    def _define(self, colors: Array) -> None:
        self._prim = pxr("UsdGeom").PointInstancer.Define(self._stage, "/root/Leaves")
        color = colors.mean(0, float)
        self._looks = [usd_prims.material(self._stage, "/root/Materials/Leaves", color, {})]
        if picture := self._plant.leaf_picture:
            material = pictured_material(picture, colors)
            self._looks.append(textured_look(self._stage, material, color, self._folder))
        self._add(self._by_forms[self._plant.forms], self._plant.forms)

    def _add(self, leaves: Leaves, forms: Sequence[LeafForm]) -> Array:
        """Returns each kind's number. Blender has written those with the artist's materials."""
        keys = [*forms, *range(len(leaves.full) - len(forms))]
        for kind, (key, form) in enumerate(zip(keys, leaves.full, strict=True)):
            if key not in self._numbers:
                if not self._stage.GetPrimAtPath(path := f"/root/Leaves/Form{len(self._numbers)}"):
                    colors = (
                        leaves.colors[leaves.kinds == kind] if len(leaves) else np.empty((0, 3))
                    )
                    usd.prototype(self._stage, path, form, colors, *self._looks)
                self._numbers[key] = len(self._numbers)
                self._prim.CreatePrototypesRel().AddTarget(path)
        return np.array([self._numbers[each] for each in keys], np.int32)

    def _numbered(self, leaves: Leaves, forms: Sequence[LeafForm]) -> Leaves:
        if self._prim is None:
            self._define(leaves.colors)
        return replace(leaves, kinds=self._add(leaves, forms)[leaves.kinds])

    def set(self, points: Table, forms: tuple[LeafForm, ...], time: int | None) -> Leaves:
        if forms not in self._by_forms:
            self._by_forms[forms] = Leaves.of(WholePlant(self._plant.wood, forms=forms), self._own)
        leaves = self._by_forms[forms].at(points, self._own)
        if not (len(leaves) or self._prim):
            self._empty_times += [] if time is None else [time]
            return leaves
        leaves = self._numbered(leaves, forms)
        none = leaves.subset(np.empty(0, np.intp))
        for each in self._empty_times:
            usd_prims.set_leaves(self._prim, none, points.kinds, each)
            usd_prims.set_motion(self._prim, none.kinds, none.positions, none.positions, each)
        self._empty_times.clear()
        usd_prims.set_leaves(self._prim, leaves, points.kinds, time)
        return leaves

    def set_motion(
        self, leaves: Leaves, now: Table, later: Table, seconds: float, time: int
    ) -> None:
        """`leaves` are what `set` made of `now`."""
        if self._prim:
            ids = velocities.leaf_ids(now)[leaves.points]
            moves = velocities.of_leaves(leaves, ids, later, seconds)
            usd_prims.set_motion(self._prim, ids, *moves, time)
