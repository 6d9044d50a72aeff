"""Growth by years. docs/years.md states the rule that the C core follows.

The core works in metres, at a tree's true size. This scales the scene to that, and the tree back.
"""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .. import _core
from ..fields.tables import NO_TABLE
from ..geometry import attributes, networks
from ..geometry.barriers import Barrier
from ..geometry.surfaces import Surface
from ..skeleton import Skeleton, history
from ..skeleton.clearance import uncrossed
from ..skeleton.grafting import with_scanned_radii
from ..skeleton.rebuilding import cut_back, with_attributes, with_positions, with_settings
from ..util.arrays import Array, Doubles, Floats, Ints, Vector, as_vector, norms, rows
from ..util.randomness import stream
from ..util.work import Work
from . import boughs, checkpoints, crown_space
from .crown_routes import Routes
from .directing import cleared

MAX_AGE, MAX_PLANTS = 500, 1000

# This many attractors are enough to lead limbs to every part of a crown. All mark its room.
_MOST_GUIDING = 2000
# A drawn limb is complete by this age.
_DRAWING_YEARS = 25
_NO_SPACE = crown_space.Space(np.empty((0, 0, 0), np.float32), np.zeros(3), 0)


@dataclass(frozen=True, eq=False)
class Site:
    """All that a stand depends on but its age."""

    species: Mapping[str, float]
    seed: int
    stock: Skeleton
    attractors: Floats
    scale: float  # scene units to a metre of the tree
    # Packed, in metres: of the shoot, the limb cosine, the branch cosine and the tropism.
    tables: tuple[Floats, ...] = (NO_TABLE,) * 4
    # In metres from the first root: each one's x, y, z, height and radius, and the stand's ages
    # at which it was planted and is that large.
    neighbours: tuple[tuple[float, ...], ...] = ()
    # Into the attractors, and following from them. Without, the crown is enlarged year by year.
    routes: Routes | None = None
    stretch: Vector = (1, 1, 1)  # of the tree that the core grows, beyond the scale

    @cached_property
    def origin(self) -> Doubles:
        return self.stock.positions[0].astype(np.float64)

    def in_metres(self, points: Array) -> Floats:
        return ((points - self.origin) / self.scale / self.stretch).astype(np.float32)

    @property
    def is_alone(self) -> bool:
        """Such a tree grows the same at any scale."""
        others = self.stock.barriers or self.neighbours or len(self.attractors)
        return len(self.stock) == 1 and not others

    @cached_property
    def key(self) -> tuple[object, ...]:
        digest = hashlib.sha256()
        stock = self.stock
        for array in (stock.positions, stock.parents, stock.is_bare, self.attractors):
            digest.update(array.tobytes())
        for table in self.tables:
            digest.update(hashlib.sha256(table.tobytes()).digest())
        obstacles = tuple((each.surface, each.clearance) for each in self.stock.barriers)
        values = tuple(self.species.items())
        size = None if self.is_alone else (self.scale, self.stretch, self.routes is None)
        return values, self.seed, size, obstacles, self.neighbours, digest.digest()

    def _groups(self, roots: Floats) -> Ints:
        """Plants that are too far apart to shade each other get light grids of their own."""
        pairs = np.column_stack(np.triu_indices(len(roots), 1)).astype(np.int32)
        is_near = networks.link_lengths(roots, pairs) < 1.5 * self.species["reach"]
        return _core.label_groups(pairs[is_near], len(roots))

    def _obstacle(self, barrier: Barrier) -> tuple[object, float]:
        surface = Surface(self.in_metres(barrier.surface.vertices), barrier.surface.triangles)
        return surface.handle, barrier.clearance / self.scale

    def _enlarging_crown(self, cloud: Floats) -> tuple[dict[str, float], boughs.Plan]:
        space = crown_space.of(cloud, self.species["reach"] / 100) if len(cloud) else _NO_SPACE
        guiding = _core.shuffle(len(cloud), stream(self.seed, "calls"))[:_MOST_GUIDING]
        values = {"crown_base": float(np.quantile(cloud[:, 2], 0.005)) if len(cloud) else 0.0}
        if (self.stock.parents >= 0).any():  # drawn limbs lead to the crown as it is
            values |= {"fill_years": 0.0, "crown_base": 0.0}
        none = np.empty((0, 3), np.int32)
        return values, boughs.Plan(rows(cloud, guiding), none, space, np.empty(0, np.float32), 0)

    def _routed_crown(self, cloud: Floats, routes: Routes) -> tuple[dict[str, float], boughs.Plan]:
        routes = routes._replace(
            points=self.in_metres(routes.points),
            distances=routes.distances / self.scale,
            fork_height=(routes.fork_height - self.origin[2]) / self.scale,
        )
        plan = boughs.plan(routes, cloud, self.species)
        return {"fill_years": 0.0, "crown_base": routes.fork_height}, plan

    def start(self) -> object:
        stock, cloud = self.stock, self.in_metres(self.attractors)
        positions, paths = self.in_metres(stock.positions), stock.root_distances / self.scale
        drawing_years = min(_DRAWING_YEARS, self.species.get("prime", math.inf) / 2)
        pace = max(self.species["shoot"], paths.max() / drawing_years)
        values, plan = (
            self._routed_crown(cloud, self.routes) if self.routes else self._enlarging_crown(cloud)
        )
        return _core.years_start(
            species={**self.species, **values, "visit_distance": plan.visit_distance},
            seed=stream(self.seed, "years"),
            positions=positions,
            parents=stock.parents,
            years=(paths / pace).astype(np.int32),
            bare=stock.is_bare.astype(np.int32),
            groups=self._groups(positions[stock.parents < 0]),
            attractors=plan.points,
            room=plan.space.room.ravel(),
            room_size=plan.space.room.shape[::-1],
            room_origin=as_vector(plan.space.origin),
            room_spacing=plan.space.spacing,
            obstacles=[self._obstacle(each) for each in stock.barriers],
            fields=self.tables,
            neighbours=np.array(self.neighbours, np.float32).reshape(-1, 7),
            waypoints=plan.waypoints,
            openings=plan.openings,
        )


def grown_length(species: Mapping[str, float]) -> float:
    """About how far a tree gets from its root by `fill_years`."""
    return min(0.6 * species["reach"], 0.55 * species["shoot"] * species["fill_years"])


def scale_to_fill(stock: Skeleton, attractors: Floats, species: Mapping[str, float]) -> float:
    """The farthest attractor is put as far from its root as the species grows in `fill_years`."""
    roots = stock.positions[stock.parents < 0]
    farthest = norms(attractors - rows(roots, _core.nearest_points(roots, attractors))).max()
    return float(farthest) / grown_length(species) or 1.0


def _shed_wood(grown: checkpoints.Grown, scale: float) -> history.ShedWood | None:
    parts = []
    for year, (ids, parent_ids, *measures) in enumerate(grown.shed, 1):
        scaled: list[Array] = [each * scale for each in (*measures, np.full(len(ids), year, "f"))]
        parts.append(history.ShedWood(ids, parent_ids, *scaled))
    return history.joined(parts)


def _skeleton(site: Site, grown: checkpoints.Grown) -> Skeleton:
    at, parents, radii, ids, years, times, is_dead, light, to_light = _core.years_read(grown.stand)
    stock, scale = site.stock, site.scale
    old, new = len(stock), len(parents) - len(stock)
    positions, factors = np.empty_like(at), np.float64(scale) * np.array(site.stretch)
    for axis, factor in enumerate(factors):  # faster than by rows of three
        positions[:, axis] = at[:, axis].astype(np.float64) * factor + site.origin[axis]
    positions[:old] = stock.positions
    own = {"id": ids, "year": years, "time": times * np.float32(scale), "dead": is_dead}
    own |= {"light": light, "to_light": to_light}
    if old > np.sum(stock.parents < 0):
        own["bare"] = np.pad(stock.is_bare, (0, new))
        own["pinned"] = np.pad(stock.is_pinned, (0, new))
    if "scanned_radius" in stock.attributes:
        own["scanned_radius"] = np.pad(stock.attributes["scanned_radius"], (0, new))
    tree = Skeleton(
        positions, parents, radii * np.float32(scale), years,
        attributes=own, barriers=stock.barriers, shed=_shed_wood(grown, scale),
        stop="node_cap" if _core.years_status(grown.stand)[2] else "all_reached",
    )  # fmt: skip
    if custom := attributes.custom(stock.attributes):
        is_old = np.arange(len(tree)) < old
        steps = np.where(is_old, np.arange(len(tree)) - np.maximum(parents, 0), 0)
        inherited = attributes.taken(custom, tree.sum_from_root(steps).astype(np.intp))
        tree = replace(tree, attributes=inherited | own, kinds=stock.kinds)
    is_grown = years < grown.age
    return tree if is_grown.all() else cut_back(tree, is_grown)


def _with_smoothed_kinks(tree: Skeleton) -> Skeleton:
    """A limb's rings cover any bend that is shorter than its radius."""
    lengths = np.maximum(tree.segment_lengths, 1e-30)
    is_free = (tree.parents >= 0) & ~tree.is_tip & ~tree.is_pinned
    moving = np.flatnonzero(is_free & (tree.radii > 0.25 * lengths))
    spans = lengths + lengths[tree.main_children]
    passes = np.minimum(2 * np.square(4 * tree.radii[moving] / spans[moving]), 120)
    order = np.argsort(-passes, kind="stable")
    moving, passes = moving[order], passes[order]
    onward, back = tree.main_children[moving], tree.parents[moving]
    shares = (lengths[moving] / spans[moving]).astype(np.float32)[:, None]
    positions = tree.positions.copy()
    for done in range(math.ceil(passes.max(initial=0))):
        count = np.count_nonzero(passes > done)
        before, own = rows(positions, back[:count]), rows(positions, moving[:count])
        between = before + (rows(positions, onward[:count]) - before) * shares[:count]
        weights = np.minimum(passes[:count] - done, 1).astype(np.float32)[:, None] / 2
        positions[moving[:count]] = own + (between - own) * weights
    return with_positions(tree, uncrossed(tree, positions) if tree.barriers else positions)


def _with_shaped_ends(tree: Skeleton, flare: float) -> Skeleton:
    """The foot flares, without `exp`, whose last bit differs between platforms. A dead limb ends
    in a splinter, and not as if sawn."""
    foot = 1 + tree.root_distances / (2.5 * tree.at_root(tree.radii))
    radii = tree.radii * (1 + flare / (foot * foot * foot))
    radii[tree.is_tip & (tree.attributes["dead"] > 0)] *= 0.35
    return with_attributes(
        with_settings(tree, radii=radii.astype(np.float32)), pipe_radius=tree.radii
    )


def grown(site: Site, age: int) -> Work[Skeleton]:
    """As the core leaves it."""
    if np.sum(site.stock.parents < 0) > MAX_PLANTS:
        raise ValueError(f"Years grows at most {MAX_PLANTS:,} trees")
    return cleared(_skeleton(site, (yield from checkpoints.grow_to(age, site.key, site.start))))


def finished(tree: Skeleton, flare: float) -> Skeleton:
    return with_scanned_radii(_with_shaped_ends(_with_smoothed_kinks(tree), flare))
