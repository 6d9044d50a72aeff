"""Other plants from one graph."""

from typing import NamedTuple

import numpy as np

from ..stages import Trait
from ..stages.parameters import Rows
from .graph import Graph
from .wiring import in_use

# Each is a stage's class name, one of its parameters, and a value in the graph's own scale.
Overrides = tuple[tuple[str, str, float], ...]


class Variation(NamedTuple):
    seed: int = 0  # added to every seed
    age: int = 0  # or 0 for the graph's own
    neighbours: Rows = ()
    overrides: Overrides = ()  # for the first node of each stage, if the plant has one

    def apply(self, graph: Graph) -> None:
        if self.seed:
            graph.reseed(self.seed)
        own = {"age": self.age, "neighbours": self.neighbours}
        for name in graph.with_trait(Trait.AGES):
            graph.set(name, **{key: value for key, value in own.items() if value})
        for stage, key, value in self.overrides:
            alike = [name for name, e in graph.nodes.items() if type(e.stage).__name__ == stage]
            for name in in_use(graph, alike)[:1]:
                limits = graph.nodes[name].stage.parameters[key].limits
                graph.set(name, **{key: float(np.clip(value, *limits))})
