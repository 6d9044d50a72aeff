"""The Transform and Transform Points stages."""

from dataclasses import replace

import numpy as np

from ..geometry import Points, attributes, rotations
from ..geometry.barriers import Barrier, Roadmap
from ..geometry.surfaces import Surface
from ..growth.directing import cleared
from ..skeleton import Skeleton
from ..util.arrays import Array, Floats, Vector
from . import parameters as p
from .declaration import Context, Input, Kind, Stage


class Placement(Stage):
    move: Vector = p.vector((0, 0, 0), "Move", "Shifts the result", 20, unit="length")
    rotate: Vector = p.vector(
        (0, 0, 0), "Rotate", "Turns it about the plant's origin: X, Y, then Z", 180, unit="angle"
    )
    scale: float = p.real(
        1,
        "Scale",
        "Enlarges it from the plant's origin",
        (0, 1000),
        (0.1, 5),
        must_be_positive=True,
    )

    def _placed(self, points: Floats) -> Floats:
        turned = rotations.rotated(rotations.from_euler(self.rotate), points)
        return (turned * self.scale + self.move).astype(np.float32)

    def _attributes(self, owner: attributes.Attributed) -> dict[str, Array]:
        return attributes.transformed(owner, rotations.from_euler(self.rotate), self.scale)


class Transform(Placement):
    """Moves, turns and scales a skeleton, with its leaves and its vector attributes. Obstacles and
    the ground stay where they are, and a surface that it clings to goes along."""

    category = "Combine"

    def _moved(self, surface: Surface) -> Surface:
        return Surface(self._placed(surface.vertices), surface.triangles)

    def _carried(self, host: Barrier) -> Barrier:
        roadmap, turn = host.roadmap, rotations.from_euler(self.rotate)
        assert roadmap is not None
        moved = Roadmap(
            self._placed(roadmap.points),
            roadmap.links,
            roadmap.step * self.scale,
            rotations.rotated(turn, roadmap.normals).astype(np.float32),
            roadmap.height * self.scale,
        )
        return Barrier(self._moved(host.surface), host.clearance * self.scale, moved)

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        leaves, marker = skeleton.foliage, skeleton.marker
        season = skeleton.leaf_season
        turn = rotations.from_euler(self.rotate)
        placed = replace(
            skeleton,
            positions=self._placed(skeleton.positions),
            radii=skeleton.radii * self.scale,
            attractors=self._placed(skeleton.attractors),
            attributes=self._attributes(skeleton),
            shed=skeleton.shed and skeleton.shed.transformed(turn, self.scale),
            barriers=tuple(
                each for each in skeleton.barriers if each.clearance and not each.roadmap
            ),
            outlines=tuple(map(self._moved, skeleton.outlines)),
            leaf_season=season and season._replace(size=season.size * self.scale),
            marker=marker and marker._replace(radius=marker.radius * self.scale),
            foliage=replace(
                leaves,
                positions=self._placed(leaves.positions),
                rotations=rotations.product(turn, leaves.rotations).astype(np.float32),
                sizes=leaves.sizes * self.scale,
                attributes=self._attributes(leaves),
            ),
        )
        hosts = (self._carried(each) for each in skeleton.barriers if each.roadmap)
        return replace(cleared(placed), barriers=(*hosts, *placed.barriers))


class TransformPoints(Placement):
    """Moves, turns and scales a cloud of attractors."""

    label = "Transform Points"
    category = "Points"
    inputs = (Input("points", Kind.POINTS),)
    output = Kind.POINTS

    def run(self, context: Context, points: Points) -> Points:
        return Points(self._placed(points.positions), self._attributes(points), points.kinds)
