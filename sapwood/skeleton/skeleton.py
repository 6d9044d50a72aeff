"""The branching structure that every grower returns and every later stage works on."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from .. import _core
from ..geometry.attributes import Attributed, Kinds, Values
from ..geometry.barriers import Barrier
from ..geometry.mesh import Mesh
from ..geometry.surfaces import Surface
from ..util import checks
from ..util.arrays import Array, Doubles, Floats, Ints, Mask, Vector, first_marked, rows
from ..util.freezing import cached_measure
from ..util.pictures import Picture
from .bark import BarkPictures
from .foliage import Foliage
from .history import ShedWood
from .leaf_design import LeafDesign
from .levels import LEVEL
from .seasons import LeafSeason
from .spray_recipe import SprayRecipe
from .strand_recipe import StrandRecipe

Stop = Literal["growing", "all_reached", "out_of_reach", "node_cap", "iteration_cap"]

# How wood looks that no Colour stage has touched.
PLAIN_WOOD = {"color": (0.2, 0.13, 0.08), "bark_scale": 0.06, "furrows": 1.0, "marks": 0.0}


@dataclass(frozen=True, eq=False)
class Record:
    """How the last growth by space colonization went. Later stages leave it as it is."""

    attractors: Floats
    roots: Floats
    step: float
    kill_distance: float
    influence_distance: float
    max_nodes: int
    max_iterations: int
    stop: Stop
    iterations: int
    birth: Ints
    reached_by: Ints


class Marker(NamedTuple):
    """How attractors are drawn with the plant."""

    radius: float
    color: Vector
    keeps_reached: bool


@dataclass(frozen=True, eq=False)
class Skeleton(Attributed):
    """Nodes joined to their parents. docs/python.md describes the fields.

    It is checked when made. Skeletons share arrays, and those of a cooked one are read-only.
    """

    positions: Floats
    parents: Ints
    radii: Floats
    birth: Ints
    attractors: Floats = field(default_factory=lambda: np.empty((0, 3), np.float32))
    reached_by: Ints = field(default_factory=lambda: np.empty(0, np.int32))
    joins: Ints = field(default_factory=lambda: np.empty((0, 2), np.int32))
    attributes: Values = field(default_factory=dict)
    origin: Doubles = field(default_factory=lambda: np.zeros(3))
    foliage: Foliage = field(default_factory=Foliage)
    stop: Stop = "all_reached"
    # Of the pipe model that gave the radii; None if none did.
    exponent: float | None = None
    record: Record | None = None
    marker: Marker | None = None
    barriers: tuple[Barrier, ...] = ()
    kinds: Kinds = field(default_factory=dict)
    shed: ShedWood | None = None
    strands: StrandRecipe | None = None
    ground: Mesh | None = None
    leaf_season: LeafSeason | None = None
    leaf_design: LeafDesign | None = None
    leaf_picture: Picture | None = None
    bark_pictures: BarkPictures | None = None
    sprays: SprayRecipe | None = None
    outlines: tuple[Surface, ...] = ()  # what it was clipped to
    comments: tuple[str, ...] = ()  # of the SWC file that it was read from

    def __post_init__(self) -> None:
        def check(name: str, dtype: type, shape: tuple[int, ...], low: float, high: float) -> None:
            vars(self)[name] = checks.column(name, vars(self)[name], dtype, shape, low, high)

        check("parents", np.int32, (-1,), -1, checks.MAX_NODES)
        count, far = len(self), checks.MAX_EXTENT
        if not count or (self.parents >= np.arange(count, dtype=np.int32)).any():
            raise ValueError("parents must begin with a root, and each be -1 or a lower index")
        check("positions", np.float32, (count, 3), -far, far)
        check("radii", np.float32, (count,), 0, far)
        check("birth", np.int32, (count,), 0, 2**31 - 1)
        check("attractors", np.float32, (-1, 3), -far, far)
        check("reached_by", np.int32, (len(self.attractors),), -1, count - 1)
        check("joins", np.int32, (-1, 2), 0, count - 1)

    @classmethod
    def of_roots(cls, positions: Array) -> "Skeleton":
        count = len(positions)
        parents, radii = np.full(count, -1, np.int32), np.full(count, 0.01, np.float32)
        return cls(positions.astype(np.float32), parents, radii, np.zeros(count, np.int32))

    def __len__(self) -> int:
        return len(self.parents)

    @property
    def element_count(self) -> int:
        return len(self)

    def check_attributes(self) -> None:
        super().check_attributes()
        self.foliage.check_attributes()

    def __repr__(self) -> str:
        return f"<Skeleton: {self.summary()}>"

    def summary(self) -> str:
        leaves = f", {len(self.foliage):,} leaves" if len(self.foliage) else ""
        joins = f", {len(self.joins):,} joins" if len(self.joins) else ""
        return f"{len(self):,} node{'s' * (len(self) != 1)}{leaves}{joins}"

    def attribute(self, name: str, like: Array | None = None) -> Array:
        """The named attribute or its default. Unknown names give zeros, with rows `like` these."""
        if name == "time":
            return self.times
        if name in self.attributes:
            return self.attributes[name]
        if name == "pipe_radius":
            return self.radii
        row = np.zeros_like(like[0]) if like is not None else np.zeros((), np.float32)
        row = np.array(PLAIN_WOOD.get(name, row), row.dtype)
        return np.broadcast_to(row, (len(self), *row.shape))

    @cached_measure
    def ids(self) -> Ints:
        """Unique numbers that stay with their nodes, for hashing."""
        return self.attributes.get("id", np.arange(len(self), dtype=np.int32))

    @cached_measure
    def is_bare(self) -> Mask:
        """Where neither a branch nor a leaf may start, as on a trunk."""
        return self.attributes.get("bare", np.zeros(len(self), bool))

    @cached_measure
    def is_pinned(self) -> Mask:
        """What the artist drew, and so no stage moves or prunes."""
        return self.attributes.get("pinned", np.zeros(len(self), bool))

    @property
    def normals(self) -> Floats:
        """Away from the surface that a node clings to, or zero."""
        return self.attribute("normal", np.zeros((1, 3), np.float32))

    @cached_measure
    def plant_ids(self) -> Ints:
        """The index of each node's root."""
        if (self.parents[1:] >= 0).all():
            return np.zeros(len(self), np.int32)
        return self.at_root(np.arange(len(self))).astype(np.int32)

    @cached_measure
    def times(self) -> Floats:
        """When each node appears, as the length that a shoot would have grown by then."""
        if "time" in self.attributes:
            return self.attributes["time"]
        return self.root_distances.astype(np.float32)

    @cached_measure
    def parents_or_self(self) -> Ints:
        return np.where(self.parents < 0, np.arange(len(self), dtype=np.int32), self.parents)

    @cached_measure
    def child_counts(self) -> Array:
        return np.bincount(self.parents + 1, minlength=len(self) + 1)[1:]

    @cached_measure
    def is_tip(self) -> Mask:
        return self.child_counts == 0

    @cached_measure
    def is_joined(self) -> Mask:
        return np.bincount(self.joins.ravel(), minlength=len(self)) > 0

    @cached_measure
    def joins_beyond(self) -> Doubles:
        """How many joined nodes each node leads to, itself included."""
        return self.sum_beyond(self.is_joined)

    @cached_measure
    def segments(self) -> Floats:
        """The vector from each node's parent to it; zero at a root."""
        return self.positions - rows(self.positions, self.parents_or_self)

    @cached_measure
    def segment_lengths(self) -> Doubles:
        return _core.segment_lengths(self.parents, self.positions)

    @cached_measure
    def root_distances(self) -> Doubles:
        return self.sum_from_root(self.segment_lengths)

    @cached_measure
    def tip_distances(self) -> Doubles:
        """The length of the longest way from each node out to a tip."""
        return _core.max_beyond(self.parents, self.root_distances) - self.root_distances

    @cached_measure
    def tip_counts(self) -> Doubles:
        """How many tips each node feeds."""
        return self.sum_beyond(self.is_tip)

    def _children_by(self, weights: Doubles) -> Ints:
        """A stem that was built as one stays one, however heavy its children are."""
        if (levels := self.attributes.get(LEVEL)) is not None:
            carries_on = (levels > 0) & (levels == rows(levels, self.parents_or_self))
            weights = weights + carries_on * (2 * weights.max() + 1)
        return _core.main_children(self.parents, weights, self.tip_distances)

    @cached_measure
    def main_children(self) -> Ints:
        """Each node's thickest child, or -1 at a tip. Of equals, the longest."""
        return self._children_by(self.radii.astype(np.float64))

    @cached_measure
    def leading_children(self) -> Ints:
        """The child that feeds most tips: the main child, before any thickness is settled."""
        return self._children_by(self.tip_counts)

    @cached_measure
    def branch_orders(self) -> Ints:
        """0 on the trunk, 1 on the limbs that leave it, and so on."""
        orders = self.sum_from_root(self.starts_side_branch(self.main_children)).astype(np.int32)
        if (levels := self.attributes.get(LEVEL)) is None:
            return orders
        built = first_marked(self.parents, levels > 0)
        return orders + (np.maximum(levels - 1, 0) - orders)[built].astype(np.int32)

    @cached_measure
    def onward_children(self) -> Ints:
        """The main child, but -1 at a root and where a built stem ends."""
        onward = np.where(self.parents < 0, np.int32(-1), self.main_children)
        if (levels := self.attributes.get(LEVEL)) is not None:
            onward[(rows(levels, onward) > 0) & (rows(levels, onward) != levels)] = -1
        return onward

    def starts_side_branch(self, main_children: Ints) -> Mask:
        return (self.parents >= 0) & (
            rows(main_children, self.parents) != np.arange(len(self), dtype=np.int32)
        )

    def sum_from_root(self, values: Array) -> Doubles:
        """For each node, the sum of `values` (one number or one vector a node) on the way to it."""
        return _core.sum_from_root(self.parents, values.astype(np.float64, copy=False))

    def sum_beyond(self, values: Array) -> Doubles:
        """For each node, the sum of `values` over it and all that it leads to."""
        return _core.sum_beyond(self.parents, values.astype(np.float64, copy=False))

    def at_root(self, values: Array) -> Doubles:
        """For each node, the value at its own root."""
        if np.shape(values) == (len(self),) and (self.parents[1:] >= 0).all():
            return np.full(len(self), values[0], np.float64)
        return self.sum_from_root(np.where(self.parents < 0, values, 0))

    def limbs(self) -> tuple[Ints, Ints]:
        """Splits the skeleton into unbroken runs that follow the thickest child.

        Returns `nodes` and `offsets`: limb i is `nodes[offsets[i]:offsets[i + 1]]`.
        A side limb starts with the node that it leaves from.
        """
        return _core.split_limbs(self.parents, self.main_children)
