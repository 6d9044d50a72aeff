"""How a plant is made into meshes. docs/meshes.md and docs/assets.md describe the choices."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from ..util import checks
from .surface import MAX_TRIANGLES

LeafDetail = Literal["auto", "simple", "full", "none"]
LEAST_BUDGET, MAX_TEXTURED_BUDGET, MAX_LODS, MAX_BONES = 100, 500_000, 8, 250
GAME_BUDGETS = (20_000, 5_000, 1_500)
TEXTURE_SIZES = (256, 512, 1024, 2048, 4096)


@dataclass(frozen=True, kw_only=True)
class Settings:
    welded: bool = False
    sides: int = 12
    leaves: LeafDetail = "auto"
    triangles: int | Sequence[int] | None = None  # a budget, or one for each of the first levels
    lods: int = 1
    textures: bool = False
    has_billboard: bool = False  # as the last level
    bones: int = 0
    texture_size: int = 2048  # of the first level's atlas; the other pictures have half that

    def __post_init__(self) -> None:
        checks.whole("sides", self.sides, 3, 64)
        if self.leaves not in get_args(LeafDetail):
            raise ValueError(f"leaves must be one of {get_args(LeafDetail)}, not {self.leaves!r}")
        checks.whole("The number of LODs", self.lods, 1, MAX_LODS)
        checks.whole("The number of LODs", self.mesh_count + self.has_billboard, 1, MAX_LODS)
        for budget in self.budgets:
            checks.whole("The triangle budget", budget, LEAST_BUDGET, MAX_TRIANGLES)
            if self.is_textured:
                checks.whole(
                    "A textured mesh's triangle budget", budget, LEAST_BUDGET, MAX_TEXTURED_BUDGET
                )
        if self.bones:
            checks.whole("The number of bones", self.bones, 2, MAX_BONES)
        if self.texture_size not in TEXTURE_SIZES:
            raise ValueError(f"The texture size must be one of {TEXTURE_SIZES}")

    @property
    def is_textured(self) -> bool:
        return bool(self.textures or self.has_billboard or self.bones)

    @property
    def budgets(self) -> tuple[int, ...]:
        """Those that are given. A textured mesh always has one."""
        if self.triangles is None:
            return GAME_BUDGETS[: self.is_textured]
        return tuple(self.triangles) if isinstance(self.triangles, Sequence) else (self.triangles,)

    @property
    def mesh_count(self) -> int:
        """The levels of detail, without the billboard."""
        if self.has_billboard and self.lods == 1 == len(self.budgets):
            return len(GAME_BUDGETS)
        return max(self.lods - self.has_billboard, len(self.budgets), 1)

    def budget(self, level: int, before: int) -> int | None:
        """A level without its own has half the triangles of the one `before`. On the way to a
        billboard they fall as GAME_BUDGETS do."""
        if level < len(self.budgets):
            return self.budgets[level]
        step = min(level, len(GAME_BUDGETS) - 1)
        share = GAME_BUDGETS[step] / GAME_BUDGETS[step - 1] if self.has_billboard else 0.5
        return max(int(before * share), LEAST_BUDGET) if level else None


def for_a_site(plants: int) -> Settings:
    """Of so many different textured plants in one file. The more there are, the coarser."""
    size = 2048 if plants <= 4 else 1024 if plants <= 20 else 512
    return Settings(textures=True, triangles=GAME_BUDGETS[plants > 20], texture_size=size)
