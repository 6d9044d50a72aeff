"""The Noise and Random stages."""

import numpy as np

from ... import _core
from ...fields import Field
from ...fields.field import as_numbers
from ...util.arrays import Array
from ...util.randomness import smooth_noise, stream
from .. import parameters as p
from ..declaration import Context
from ..field_stage import POSITION, FieldStage


class _Drawn(FieldStage):
    in_its_result_unit = ("to_min", "to_max")

    to_min: float = p.number(0, "Min", "The least result")
    to_max: float = p.number(1, "Max", "The greatest result")
    is_vector: bool = p.switch(False, "Vector", "Gives three numbers that differ")
    seed: int = p.random_seed("Picks other values")

    def shares(self, keys: Array, seed: int) -> Array:
        raise NotImplementedError

    def drawn(self, keys: Array) -> Array:
        seeds = (
            stream(self.seed, f"{self.label} {axis}") for axis in range(1 + 2 * self.is_vector)
        )
        parts = [self.shares(keys, seed) for seed in seeds]
        shares = np.column_stack(parts) if self.is_vector else parts[0]
        return self.to_min + (self.to_max - self.to_min) * shares


class Noise(_Drawn):
    """Smooth random patches in space."""

    size: float = p.length(2, "Size", "About the width of a patch", (0.01, 20))
    detail: int = p.integer(1, "Detail", "Layers, each twice as fine as the last", (1, 8), (1, 4))

    def shares(self, keys: Array, seed: int) -> Array:
        layers = range(self.detail)
        total = sum(
            (smooth_noise(keys * (2**i / self.size), seed ^ i) - 0.5) / 2**i for i in layers
        )
        # Stretched, since the noise itself seldom comes near its ends.
        return np.clip(0.5 + 1.3 * total, 0, 1)

    def run(self, context: Context) -> Field:
        return Field.of(self.drawn, POSITION)


class Random(_Drawn):
    """A random value that stays with its node, limb or plant."""

    each: str = p.choice(
        "For Each",
        "What gets a value of its own",
        {"ELEMENT": "Every node or point", "LIMB": "Every limb or twig", "PLANT": "Every root"},
    )

    def shares(self, keys: Array, seed: int) -> Array:
        return _core.uniform_by_key(as_numbers(keys, "Its id").astype(np.int32), seed)

    def run(self, context: Context) -> Field:
        key = "id" if self.each == "ELEMENT" else self.each.lower()
        return Field.of(self.drawn, Field.attribute(key))
