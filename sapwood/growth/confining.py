"""Keeps a plant within a shape."""

from dataclasses import replace

import numpy as np

from .. import _core
from ..geometry import Mesh, networks, shapes, solids
from ..geometry.barriers import Barrier, Roadmap
from ..geometry.surfaces import Surface
from ..skeleton import Skeleton, smoothing
from ..skeleton.grafting import add_stem
from ..util.arrays import Array, Mask, norms, rows
from ..util.randomness import uniform
from ..util.work import Work
from . import routing
from .directing import crossers, without, without_joins_through
from .routing import Rule
from .stems import even_distances

_NEIGHBOURS, _AMBIENT = 14, 6000
# A piece of the shape with fewer waypoints is a corner that they happen not to reach.
_LEAST_PIECE, _MOST_PIECES = 12, 1000


def _solid_of(mesh: Mesh) -> tuple[Surface, Mesh | None]:
    """The solid; and for a flat shape, of which that is a prism, the flat shape too."""
    filled = mesh if len(mesh.triangles) or not len(mesh.edges) else shapes.enclosed_by(mesh)
    if filled is None or not len(filled.triangles):
        raise ValueError("The shape has no faces and no closed outline to stay inside")
    if (normal := solids.flat_normal(filled)) is None:
        return filled.surface, None
    depth = normal * mesh.diagonal / 5
    return solids.extruded(filled, -depth, depth).surface, filled


def strays(skeleton: Skeleton, shape: Surface, may_reach_in: bool) -> Mask:
    """The wood outside, but for bare limbs; perhaps only what has left the shape after entering."""
    is_inside = shape.holds(skeleton.positions)
    is_stray = ~(is_inside & ~crossers(skeleton, shape)) & ~skeleton.is_pinned
    if may_reach_in:
        has_entered = skeleton.sum_from_root(is_inside)[skeleton.parents_or_self] > 0
        return is_stray & has_entered & ~skeleton.is_bare
    return is_stray & ~skeleton.is_bare[skeleton.parents_or_self]


def _roadmap(shape: Surface, flat: Mesh | None, goals: Array, step: float) -> Roadmap:
    """Its first waypoints are the goals."""
    among = (
        np.repeat(goals, 2, axis=0) + (uniform(6 * len(goals), 4).reshape(-1, 3) - 0.5) * 5 * step
    )
    ambient = _core.surface_draw(shape.handle, True, 0, step, 5, 0, _AMBIENT)
    others = np.vstack([among, ambient])
    others = others[shape.holds(others)]
    others = flat.surface.closest_points(others).places if flat else others
    points = np.vstack([goals, others]).astype(np.float32)
    links = networks.neighbour_links(points, _NEIGHBOURS)
    links = links[~shape.blocks_links(points, links)]
    return Roadmap(points, links, step, np.zeros_like(points))


def _with_entry_stems(stock: Skeleton, roadmap: Roadmap, goals: int) -> Skeleton:
    """With one stem to each piece of the shape that has goals, and no wood yet."""
    pieces = _core.label_groups(roadmap.links, len(roadmap.points))
    sites = np.flatnonzero(~stock.is_bare)
    entered = pieces[routing.entrances(stock, roadmap, sites)[:, 1]]
    sizes = np.bincount(pieces)
    wanting = np.setdiff1d(pieces[:goals], entered)
    for piece in wanting[sizes[wanting] >= _LEAST_PIECE][:_MOST_PIECES]:
        places = roadmap.points[pieces == piece]
        starts = sites[_core.nearest_points(rows(stock.positions, sites), places)]
        spans = places - rows(stock.positions, starts)
        best = int(norms(spans).argmin())
        length = float(norms(spans)[best]) or roadmap.step
        along = even_distances(length, roadmap.step)[:, None] / length
        path = stock.positions[starts[best]] + along * spans[best]
        is_bare = np.arange(len(path) + 1) % len(path) > 0
        stock = add_stem(stock, int(starts[best]), path, is_bare)
    return stock


def confined(skeleton: Skeleton, mesh: Mesh, rule: Rule, step: float) -> Work[Skeleton]:
    """Cuts what leaves the shape, and regrows within it to the attractors that were lost."""
    shape, flat = _solid_of(mesh)
    stock = without(skeleton, strays(skeleton, shape, not len(skeleton.attractors)))
    stock = replace(stock, barriers=(*stock.barriers, Barrier(shape, 0)))
    stock = without_joins_through(stock, shape)
    goals = np.flatnonzero((stock.reached_by < 0) & (skeleton.reached_by >= 0))
    closest = shape.closest_points(stock.attractors[goals], step / 4)
    is_on_it = np.isfinite(closest.distances)[:, None]
    places = np.where(
        is_on_it, closest.places - closest.normals * step / 4, stock.attractors[goals]
    )
    goals, places = (each[shape.holds(places)] for each in (goals, places))
    yield 0.2
    if len(goals):
        roadmap = _roadmap(shape, flat, places, step)
        for each in skeleton.barriers:
            roadmap = roadmap.clear_of(each)
        yield 0.6
        led = _with_entry_stems(stock, roadmap, len(goals))
        grown = routing.extend(led, roadmap, goals, np.arange(len(goals), dtype=np.int32), rule)
        stock = smoothing.relax(grown, 2, only=~np.isin(grown.ids, led.ids))
    # Later growers cut whatever crosses a barrier, and would cut a trunk that enters the shape.
    is_entered = crossers(stock, shape).any()
    return replace(stock, barriers=skeleton.barriers) if is_entered else stock
