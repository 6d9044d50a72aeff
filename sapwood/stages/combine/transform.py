"""The Transform stage."""

from dataclasses import replace

import numpy as np

from ...geometry import rotations
from ...skeleton import Skeleton
from ..declaration import Context
from ..placement import Placement


class Transform(Placement):
    """Moves, turns and scales a skeleton, with its leaves and its vector attributes."""

    category = "Combine"

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        leaves, marker = skeleton.foliage, skeleton.marker
        season = skeleton.leaf_season
        turn = rotations.from_euler(self.rotate)
        return replace(
            skeleton,
            positions=self._placed(skeleton.positions),
            radii=skeleton.radii * self.scale,
            attractors=self._placed(skeleton.attractors),
            attributes=self._attributes(skeleton),
            shed=skeleton.shed and skeleton.shed.transformed(turn, self.scale),
            barriers=(),  # they stay behind, as the ground does
            ground=None,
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
