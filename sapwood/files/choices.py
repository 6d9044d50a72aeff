"""What `write` is asked to make, and which formats can hold it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .. import assets, meshing
from ..assets.engines import engine_named
from ..util import checks
from . import svg, usd

TEXTURED_SUFFIXES = (".glb", ".obj", *usd.SUFFIXES)
MESH_SUFFIXES = (*TEXTURED_SUFFIXES, ".ply", ".stl")


@dataclass(frozen=True, kw_only=True)
class Choices:
    sides: int = 12
    leaves: meshing.LeafDetail = "auto"
    welded: bool = False
    triangles: int | Sequence[int] | None = None
    lods: int = 1
    textures: bool = False
    engine: str | None = None
    bones: int = 0
    texture_size: int = 2048
    curves: bool = False
    drawing: str | None = None
    millimetres: float | None = None

    @property
    def budgets(self) -> tuple[int, ...]:
        if self.triangles is None:
            return ()
        return tuple(self.triangles) if isinstance(self.triangles, Sequence) else (self.triangles,)

    @property
    def is_textured(self) -> bool:
        return bool(self.textures or self.engine or self.bones)

    @property
    def level_count(self) -> int:
        """Without an engine."""
        return max(self.lods, len(self.budgets))

    def mesh_settings(self, level: int = 0) -> meshing.Settings:
        budget = self.budgets[level] if self.budgets else None
        return meshing.Settings(
            sides=self.sides, leaves=self.leaves, welded=self.welded, triangles=budget
        )

    def asset_settings(self) -> assets.Settings:
        return assets.Settings(
            budgets=assets.chain(self.budgets, self.lods, bool(self.engine)),
            has_billboard=bool(self.engine),
            welded=self.welded,
            has_leaves=self.leaves != "none",
            bones=self.bones,
            texture_size=self.texture_size,
        )

    def check(self, path: Path) -> None:
        suffix = path.suffix.lower()
        checks.whole("The number of LODs", self.lods, 1, meshing.MAX_LODS)
        if self.engine is not None:
            engine_named(self.engine)
        if self.is_textured and suffix not in TEXTURED_SUFFIXES:
            raise ValueError(f"{path}: only GLB, OBJ and USD files hold textures")
        if self.bones and suffix != ".glb":
            raise ValueError(f"{path}: only GLB files hold bones")
        if self.curves and (suffix not in usd.SUFFIXES or self.is_textured or self.budgets):
            raise ValueError(f"{path}: wood is curves only in USD, without textures or a budget")
        if (self.drawing or self.millimetres is not None) and suffix != ".svg":
            raise ValueError(f"{path}: only SVG files have a kind of drawing, and millimetres")
        svg.check(self.drawing, self.millimetres)
        if suffix in MESH_SUFFIXES:
            for level in range(len(self.budgets) or 1):
                self.mesh_settings(level)
        if self.is_textured:
            self.asset_settings()
