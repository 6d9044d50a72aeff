"""What a field adds to a cook. Run: python -m benchmarks.fields"""

from copy import deepcopy
from functools import partial

from sapwood import Evaluator, Graph, presets
from sapwood.graph import varying

from .timing import ms, race, row, table

_VARIED = (("Droop", "amount"), ("Gnarl", "amount"), ("Leaves", "size"))


def _cook(graph: Graph) -> None:
    Evaluator().cook(graph)


def _tweak(graph: Graph, evaluator: Evaluator, name: str) -> None:
    """Cooks that node and those after it."""
    graph.set(name, mask=1.999 - graph.nodes[name].stage.values()["mask"])
    evaluator.cook(graph)


def main() -> None:
    table("The Oak, with a Ramp by height on", "Whole cook", "Added", "A tweak there", "Added")
    for count in (10_000, 100_000):
        plain = presets.load("OAK")
        plain.set("Scatter", count=count)
        plain.set("Droop", amount=0.3)
        for name, key in _VARIED:
            graphs = deepcopy(plain), deepcopy(plain)
            _, ramp = varying.vary(graphs[1], name, key, "height")
            graphs[1].set(ramp, curve=((0, 0.55), (0.4, 0.7), (1, 0.6)))
            cooks = race(*(partial(_cook, each) for each in graphs), rounds=15)
            tweaks = race(*(partial(_tweak, each, Evaluator(), name) for each in graphs), rounds=15)
            cells = (
                cell
                for without, with_it in (cooks, tweaks)
                for cell in (ms(with_it), f"{with_it / without - 1:+.0%}")
            )
            row(f"{name}, {count:,} attractors", *cells)


if __name__ == "__main__":
    main()
