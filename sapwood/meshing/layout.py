"""A result with all that Blender needs to store it, and checksums that tell what has changed."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from ..geometry import Mesh, Points
from ..skeleton import Skeleton
from ..util.arrays import checksum
from .instances import Stored, separate
from .stored_surface import StoredSurface, surface_of
from .stored_wood import wood_of


class Layout(NamedTuple):
    stored: Stored
    surface: StoredSurface | None
    tables_in_use: list[str]
    shape_checksum: str  # of the limbs' positions and radii, which an artist can edit
    limbs_checksum: str  # of all that the limbs hold

    @classmethod
    def of_result(cls, value: Mesh | Points | Skeleton, last: "Layout | None") -> "Layout":
        """What has not changed since the `last` is not made again."""
        old = last and last.stored.wood
        wood = wood_of(value, old) if isinstance(value, Skeleton) else None
        if wood is None:
            return cls.of(separate(value))
        if last and wood is old:
            return cls._of(separate(value, wood), last.surface, last)
        with ThreadPoolExecutor(1) as pool:  # the core works outside the interpreter's lock
            surface = pool.submit(surface_of, wood.limbs, last and last.surface)
            return cls._of(separate(value, wood), surface.result())

    @classmethod
    def of(cls, stored: Stored) -> "Layout":
        return cls._of(stored, surface_of(stored.limbs))

    @classmethod
    def _of(
        cls, stored: Stored, surface: StoredSurface | None, alike: "Layout | None" = None
    ) -> "Layout":
        """`alike` has the same points."""
        limbs = stored.limbs
        if alike:
            shape, points = alike.shape_checksum, alike.limbs_checksum
        else:
            points = checksum(*limbs.points.values())
            shape = checksum(limbs.points["position"], limbs.points["radius"])
        rest = checksum(limbs.sizes, *limbs.curves.values(), *(limbs.close_up or [0])[1:])
        every = (
            f"{points.split()[0]} {rest} {limbs.kinds} {limbs.close_up and limbs.close_up.recipe}"
        )
        return cls(stored, surface, stored.tables_in_use, shape, every)

    def to_send(self) -> "Layout":
        """Without the skeleton, and with the tables' checksums worked out."""
        for table in filter(None, [getattr(self.stored, name) for name in self.tables_in_use]):
            table.checksum  # noqa: B018
        return self._replace(stored=replace(self.stored, wood=None))
