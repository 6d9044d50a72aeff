"""The Transform stage."""

from dataclasses import replace

import numpy as np

from ...geometry.rotations import rotated
from ...skeleton import Skeleton
from ..declaration import Context
from ..placement import Placement, _product


class Transform(Placement):
    """Moves, turns and scales a skeleton, with its leaves."""

    category = "Combine"

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        leaves, marker = skeleton.foliage, skeleton.marker
        lengths = {"time", "bark_scale", "pipe_radius"} & skeleton.attributes.keys()
        scaled = {name: skeleton.attributes[name] * self.scale for name in lengths}
        if "normal" in skeleton.attributes:
            scaled["normal"] = rotated(self._rotation(), skeleton.attributes["normal"]).astype("f")
        return replace(
            skeleton,
            positions=self._placed(skeleton.positions),
            radii=skeleton.radii * self.scale,
            attractors=self._placed(skeleton.attractors),
            attributes={**skeleton.attributes, **scaled},
            barriers=(),  # they stay behind
            marker=marker and marker._replace(radius=marker.radius * self.scale),
            foliage=replace(
                leaves,
                positions=self._placed(leaves.positions),
                rotations=_product(self._rotation(), leaves.rotations).astype(np.float32),
                sizes=leaves.sizes * self.scale,
            ),
        )
