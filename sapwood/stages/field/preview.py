"""The stage that the display flag puts on a field. No graph holds it."""

from dataclasses import replace

import numpy as np

from ...fields import Field, elements_of, ramps
from ...fields.field import shares_of
from ...skeleton import Skeleton
from ...skeleton.rebuilding import with_attributes, with_settings
from ..declaration import Context, Input, Kind, Stage

_HEAT = np.array(
    [(0, 0.02, 0.05, 0.8), (0.35, 0, 0.6, 0.4), (0.65, 0.9, 0.75, 0), (1, 0.9, 0.02, 0)]
)


class Preview(Stage):
    """Colours the wood and the leaves by a field."""

    inputs = (Input("skeleton", Kind.SKELETON), Input("shown", Kind.FIELD))

    def run(self, context: Context, skeleton: Skeleton, shown: Field) -> Skeleton:
        values = shown.on(elements_of(skeleton))
        context.chosen |= {"least": float(values.min()), "greatest": float(values.max())}
        if values.ndim == 1:
            values = ramps.gradient_at(_HEAT, "LINEAR", shares_of(values, None, None))
        elif values.min() < 0 or values.max() > 1:
            values = 0.5 + 0.5 * values / np.abs(values).max()
        colors, leaves = values.astype(np.float32), skeleton.foliage
        skeleton = with_settings(skeleton, foliage=replace(leaves, colors=colors[leaves.nodes]))
        return with_attributes(skeleton, color=colors)
