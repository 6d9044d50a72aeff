"""Other plants from one graph."""

from typing import NamedTuple

from ..stages import Trait
from ..stages.parameters import Rows
from .graph import Graph


class Variation(NamedTuple):
    seed: int = 0  # added to every seed
    age: int = 0  # or 0 for the graph's own
    neighbours: Rows = ()

    def apply(self, graph: Graph) -> None:
        if self.seed:
            graph.reseed(self.seed)
        own = {"age": self.age, "neighbours": self.neighbours}
        for name in graph.with_trait(Trait.AGES):
            graph.set(name, **{key: value for key, value in own.items() if value})
