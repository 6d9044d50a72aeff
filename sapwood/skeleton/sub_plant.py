"""A plant that the Copy stage has made into one leaf form."""

import base64
import json
from typing import NamedTuple

import numpy as np

from ..util.arrays import Floats
from .foliage import LeafForm

_WOOD_COLUMNS, _LEAF_COLUMNS = 8, 12


class SubPlant(NamedTuple):
    """As a leaf, it is about one unit long along +Y, and faces +Z. A gain is a colour over the
    instance's, less 1. A .blend stores its text, so the layout must stay."""

    wood: Floats  # by node: parent, position, radius and gain
    leaves: Floats  # by leaf: form, position, rotation, size and gain
    forms: tuple[LeafForm, ...]

    def as_text(self) -> str:
        tables = [base64.b64encode(e.astype("<f4").tobytes()).decode() for e in self[:2]]
        return json.dumps([*tables, self.forms])

    @classmethod
    def of_text(cls, text: str) -> "SubPlant":
        *tables, forms = json.loads(text)
        wood, leaves = (np.frombuffer(base64.b64decode(each), "<f4") for each in tables)
        own = tuple(LeafForm(*each) for each in forms)
        return cls(wood.reshape(-1, _WOOD_COLUMNS), leaves.reshape(-1, _LEAF_COLUMNS), own)
