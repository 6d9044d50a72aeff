"""What a field can read of the nodes or points that it is worked out on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ..geometry import Points
from ..skeleton import Skeleton
from ..util.arrays import Array, first_marked, unit


@dataclass(frozen=True)
class Elements:
    count: int
    readers: Mapping[str, Callable[[], Array]]
    # For errors: "the skeleton has no attribute…".
    title: str
    # Each field's values, by its function, since several others may use it.
    known: dict[object, Array] = field(default_factory=dict)

    def attribute(self, name: str) -> Array:
        if name not in self.readers:
            names = ", ".join(sorted(self.readers))
            raise ValueError(f"There is no attribute named {name!r} on {self.title}, only {names}")
        return self.readers[name]()


def _limb_ids(tree: Skeleton) -> Array:
    """The id of the first node of each node's limb."""
    return tree.ids[first_marked(tree.parents, tree.starts_side_branch(tree.main_children))]


def _along(tree: Skeleton) -> Array:
    is_first = tree.starts_side_branch(tree.onward_children)
    heads = first_marked(tree.parents, is_first)
    distances = tree.root_distances - tree.root_distances[tree.parents_or_self[heads]]
    lengths = np.bincount(heads, tree.segment_lengths)
    return distances / np.maximum(lengths[heads], 1e-30)


def _ages(tree: Skeleton) -> Array:
    born = tree.attributes.get("year", tree.birth)
    return born.max() - born


MEASURES: dict[str, tuple[str, Callable[[Skeleton], Array]]] = {
    "height": ("Above the root", lambda t: t.positions[:, 2] - t.positions[t.plant_ids, 2]),
    "position": ("In the plant's own space", lambda t: t.positions),
    "radius": ("Of the wood", lambda t: t.radii),
    "order": ("0 on the trunk, 1 on its limbs, and so on", lambda t: t.branch_orders),
    "age": ("In years after a Years node, and otherwise in steps of growth", _ages),
    "root_distance": ("Along the wood", lambda t: t.root_distances),
    "tip_distance": ("Along the wood, to the farthest tip", lambda t: t.tip_distances),
    "along": ("From 0 to 1 along its limb, or from the first child to the last", _along),
    "direction": ("Of the wood, as a unit vector", lambda t: unit(t.segments)),
    "id": ("A number that stays with its node", lambda t: t.ids),
    "limb": ("A number that a limb's nodes share", _limb_ids),
    "plant": ("A number that a plant's nodes share", lambda t: t.ids[t.plant_ids]),
}


def elements_of(owner: Skeleton | Points) -> Elements:
    readers: dict[str, Callable[[], Array]]
    if isinstance(owner, Skeleton):
        readers = {name: partial(measure, owner) for name, (_, measure) in MEASURES.items()}
    else:
        readers = {"height": lambda: owner.positions[:, 2]}
        readers["id"] = partial(np.arange, owner.element_count)
    readers |= {name: values.view for name, values in owner.attributes.items()}
    readers["position"] = owner.positions.view
    title = "the skeleton" if isinstance(owner, Skeleton) else "the points"
    return Elements(owner.element_count, readers, title)
