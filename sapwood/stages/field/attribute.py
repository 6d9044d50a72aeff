"""The Attribute stage."""

import numpy as np

from ...fields import Elements, Field
from ...util.arrays import Array
from .. import parameters as p
from ..declaration import Context
from ..field_stage import FieldStage


class Attribute(FieldStage):
    """Reads a measure or an attribute of the nodes or points that the field is used on."""

    attribute: str = p.text(
        "height",
        "Attribute",
        "height, position, radius, order, age, light, root_distance, tip_distance, direction; "
        "or a source's vertex group or attribute, or one of your own",
        panel="field",
    )
    part: str = p.choice(
        "Part",
        "Of a vector or a colour",
        {
            "WHOLE": "As it is",
            "X": "Or red",
            "Y": "Or green",
            "Z": "Or blue",
            "AVERAGE": "Of its three parts, as a colour's brightness",
        },
    )
    fallback: float | None = p.number(
        None, "If Missing", "The value if there is no such attribute", auto="Error"
    )

    def _read(self, elements: Elements) -> Array:
        if self.fallback is not None and self.attribute not in elements.readers:
            return np.full(elements.count, self.fallback)
        values = elements.attribute(self.attribute).reshape(elements.count, -1)
        if values.shape[1] == 1:
            return values[:, 0]
        values = values[:, :3] if values.shape[1] > 2 else np.pad(values, ((0, 0), (0, 1)))
        if self.part == "AVERAGE":
            return values.mean(axis=1)
        return values if self.part == "WHOLE" else values[:, "XYZ".index(self.part)]

    def run(self, context: Context) -> Field:
        return Field(self._read, frozenset([self.attribute]))
