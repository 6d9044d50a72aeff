"""Makes a skeleton of any curves, point for point."""

from dataclasses import replace

import numpy as np

from .. import _core
from ..geometry import Mesh, attributes, networks
from ..skeleton import Skeleton
from ..skeleton.grafting import with_pipe_radii
from ..util.arrays import Array, Floats, Ints, diagonal, norms

# The attribute of a mesh that holds the radius of its curves.
RADIUS = "curve_radius"
_CANDIDATES, _MOST_PAIRS = 24, 5_000_000


def _welded(mesh: Mesh, radii: Array) -> tuple[Array, Ints, Array]:
    """Of the vertices at one place, the thickest stands for all. Returns those, the edges, and
    whether a curve ends at each."""
    degrees = np.bincount(mesh.edges.ravel())
    used = np.flatnonzero(degrees)
    used = used[np.argsort(-radii[used], kind="stable")]
    _, firsts, welds = np.unique(mesh.vertices[used] + 0, True, True, axis=0)
    order = np.argsort(used[firsts])
    renumbered = np.empty(len(mesh.vertices), np.int32)
    renumbered[used] = np.argsort(order)[welds.ravel()]
    edges = renumbered[mesh.edges]
    is_end = np.bincount(renumbered[np.flatnonzero(degrees == 1)], minlength=len(order)) > 0
    return used[firsts][order], edges[edges[:, 0] != edges[:, 1]], is_end


def _attachments(points: Floats, pieces: Ints, bases: Array, snap: float) -> Ints:
    """For each piece, the shortest link within `snap` from one of its bases to another piece."""
    near = _core.nearest_points(points, points[bases], min(_CANDIDATES, len(points)))
    near = near.reshape(len(bases), -1)
    gaps = norms((points[near] - points[bases, None]).reshape(-1, 3)).reshape(near.shape)
    gaps[pieces[near] == pieces[bases, None]] = np.inf
    links = np.column_stack([bases, near[np.arange(len(bases)), gaps.argmin(axis=1)]])
    best = networks.least_of_each(pieces[bases], gaps.min(axis=1))
    return links[best[gaps[best].min(axis=1) <= snap]].astype(np.int32)


def _joined(
    points: Floats, radii: Array, edges: Ints, is_end: Array, snap: float
) -> tuple[Ints, Array]:
    """The edges with those that attach pieces, and each plant's root: its thickest end, or of
    equals the lowest."""
    ranks = np.argsort(np.lexsort([points[:, 2], -radii, ~is_end]))
    # Two twigs of one fork may be nearest to each other, and find their limb only as a pair.
    while True:
        pieces = _core.label_groups(edges, len(points))
        roots = networks.least_of_each(pieces, ranks)
        own = roots[np.unique(pieces, return_inverse=True)[1]]
        bases = np.flatnonzero((radii == radii[own]) & (is_end == is_end[own]))
        if not len(links := _attachments(points, pieces, bases, snap)):
            return edges, roots
        edges = np.concatenate([edges, links])


def _split_near(mesh: Mesh, loose: Array, snap: float) -> Mesh:
    """With a new vertex wherever one of these lies beside an edge, but far from its ends."""
    vertices, edges, sources = mesh.vertices, mesh.edges.copy(), np.arange(len(mesh.vertices))
    radii = mesh.attributes.get(RADIUS, np.zeros(len(vertices), np.float32))
    is_long = networks.link_lengths(vertices, edges) > snap
    pieces = _core.label_groups(edges, len(vertices))
    for vertex in loose[: _MOST_PAIRS // len(edges)]:
        own = np.flatnonzero(is_long & (pieces[sources[edges[:, 0]]] != pieces[vertex]))
        starts, spans = vertices[edges[own, 0]], np.diff(vertices[edges[own]], axis=1)[:, 0]
        shares = np.einsum("ij,ij->i", vertices[vertex] - starts, spans) / (
            norms(spans) ** 2 + 1e-30
        )
        places = starts + spans * shares.clip(0, 1)[:, None]
        gaps = norms(places - vertices[vertex])
        if len(own) and gaps[best := gaps.argmin()] <= snap and 0 < shares[best] < 1:
            (first, second), share, new = edges[own[best]], shares[best], len(vertices)
            vertices = np.vstack([vertices, places[best]])
            radii = np.append(radii, radii[first] + (radii[second] - radii[first]) * share)
            sources = np.append(sources, sources[first])
            edges = np.vstack([edges, np.array([new, second], np.int32)])
            is_long = np.append(is_long, True)
            edges[own[best], 1] = new
    values = attributes.taken(mesh.attributes, sources) | {RADIUS: radii}
    return replace(Mesh.of(vertices, edges=edges), attributes=values, kinds=mesh.kinds)


def _linked(mesh: Mesh, snap: float) -> tuple[Array, Array, Ints, Array]:
    """The vertices that are used, their radii, the links between them, and the roots."""
    given = np.abs(mesh.attributes.get(RADIUS, np.zeros(len(mesh.vertices))))
    sources, edges, is_end = _welded(mesh, given)
    radii = given[sources]
    return sources, radii, *_joined(mesh.vertices[sources], radii, edges, is_end, snap)


def skeleton_of(mesh: Mesh, snap: float, keeps_radii: bool) -> Skeleton:
    """Curves that touch make one plant. A loop is opened where it is farthest from the root."""
    sources, radii, links, roots = _linked(mesh, snap)
    if len(roots) > 1:
        mesh = _split_near(mesh, sources[roots], snap)
        sources, radii, links, roots = _linked(mesh, snap)
    points = mesh.vertices[sources]
    size = diagonal(points) or 1
    lengths = networks.link_lengths(points, links) + np.float32(size * 1e-7)
    order, parents = networks.shortest_path_tree(links, lengths, roots, len(points))
    own = attributes.custom({k: v for k, v in mesh.attributes.items() if k != RADIUS})
    tree = Skeleton(
        points[order],
        parents,
        np.maximum(radii[order], size * 1e-7),
        _core.sum_from_root(parents, (parents >= 0).astype(float)).astype(np.int32),
        attributes=attributes.taken(own, sources[order]),
        kinds=mesh.kinds,
    )
    return tree if keeps_radii and np.ptp(radii) > 0 else with_pipe_radii(tree, size / 80)
