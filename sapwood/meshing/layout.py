"""A result with all that Blender needs to store it, and checksums that tell what has changed."""

from dataclasses import replace
from typing import NamedTuple

from ..util.arrays import checksum
from .instances import Stored
from .stored_surface import StoredSurface, surface_of


class Layout(NamedTuple):
    stored: Stored
    surface: StoredSurface | None
    tables_in_use: list[str]
    shape_checksum: str  # of the limbs' positions and radii, which an artist can edit
    limbs_checksum: str  # of all that the limbs hold

    @classmethod
    def of(cls, stored: Stored, last: "Layout | None" = None) -> "Layout":
        """What has not changed since the `last` is not made again."""
        limbs = stored.limbs
        if last and limbs.points is last.stored.limbs.points:
            surface, shape, points = last.surface, last.shape_checksum, last.limbs_checksum
        else:
            surface = surface_of(limbs, last and last.surface)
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
