"""A plant's triangles as the attributes of a Blender mesh."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..geometry.attributes import AttributeKind, Kinds
from ..util.arrays import Array, Floats, rows
from . import Draft
from .copies import Copies
from .curves import opaque
from .surface import Edges, Surface, edges_of, stiffness

LEAVES_IN_ONE = "leaves_in_one"  # on a stand-in's faces; 0 on its limbs


class Layer(NamedTuple):
    name: str
    domain: str
    values: Array
    kind: AttributeKind | None = None


class MeshLayers(NamedTuple):
    sizes: dict[str, int]  # by domain
    # Each is made only when it is asked for, so that the mesh need not be in memory twice.
    layers: Iterable[Layer]
    kinds: Kinds
    # The mean colours of the wood and the leaves, and how many material slots the faces use.
    colors: list[Array]
    slot_count: int

    def made_ahead(self) -> "MeshLayers":
        return self._replace(layers=list(self.layers))


class _Joiner(NamedTuple):
    """Puts the wood's values before the leaves'."""

    sizes: dict[str, int]
    leaves: list[Copies]

    def layer(
        self,
        name: str,
        domain: str,
        wood: Array,
        of_leaves: Callable[[Copies], Array] | None = None,
    ) -> Layer:
        """Without `of_leaves`, they get zeros."""
        whole, end = np.zeros((self.sizes[domain], *wood.shape[1:]), wood.dtype), len(wood)
        whole[:end] = wood
        for values in map(of_leaves, self.leaves) if of_leaves else ():
            whole[end : (end := end + len(values))] = values
        return Layer(name, domain, whole)


def _shape(join: _Joiner, wood: Surface, edges: Edges) -> Iterator[Layer]:
    """Each leaf has the edges of its form, which is much faster than Blender's search for them."""
    leaves = join.leaves

    def starts(first: int, counts: list[int]) -> dict[Copies, int]:
        return dict(zip(leaves, np.cumsum([first, *counts])[:-1].tolist(), strict=True))

    vertex = starts(len(wood.vertices), [each.vertex_count for each in leaves])
    edge = starts(len(edges.ends), [each.edge_count for each in leaves])
    yield join.layer(
        ".corner_vert", "CORNER", wood.triangles.ravel(), lambda c: c.triangles.ravel() + vertex[c]
    )
    yield join.layer(".corner_edge", "CORNER", edges.by_corner, lambda c: c.corner_edges + edge[c])
    yield join.layer(".edge_verts", "EDGE", edges.ends, lambda c: c.edge_ends + vertex[c])
    yield join.layer("position", "POINT", wood.vertices, lambda c: c.vertices)
    yield join.layer("material_index", "FACE", wood.materials, lambda c: c.materials)
    yield join.layer("tint", "POINT", opaque(wood.colors), lambda c: opaque(c.vertex_colors))


def _uv_map(join: _Joiner, wood: Surface) -> Iterator[Layer]:
    yield join.layer(
        "UVMap", "CORNER", rows(wood.uvs, wood.wedge_triangles.ravel()), lambda c: c.corner_uvs
    )


def _wind_maps(join: _Joiner, draft: Draft) -> Iterator[Layer]:
    """UV maps are the only extra data that both FBX and glTF carry unasked."""
    wood = draft.wood

    def pair_layer(name: str, pair: slice) -> Layer:
        def wind(pivots: Array, gives: Floats) -> Array:
            return np.column_stack([pivots, stiffness(gives, draft.most_give)])[:, pair]

        own = rows(wind(wood.pivots, wood.gives), wood.triangles.ravel())
        return join.layer(name, "CORNER", own, lambda c: c.by_corner(wind(c.positions, c.gives)))

    yield pair_layer("PivotXY", slice(2))
    yield pair_layer("PivotZStiffness", slice(2, 4))


def _looks(join: _Joiner, wood: Surface) -> Iterator[Layer]:
    wedges = wood.wedge_triangles.ravel()
    yield join.layer("thickness", "CORNER", wood.radii[wedges])
    yield join.layer("bark", "POINT", wood.barks)
    for name, values in wood.shading.items():
        by_vertex = np.zeros((len(wood.vertices), *values.shape[1:]), values.dtype)
        by_vertex[wood.welds] = values
        # Only a welded fork needs corners, which take four times the memory.
        if np.allclose(rows(by_vertex, wood.welds), values, atol=1e-5):
            yield join.layer(name, "POINT", by_vertex)
        else:
            yield join.layer(name, "CORNER", rows(values, wedges))


def _custom(join: _Joiner, draft: Draft) -> Iterator[Layer]:
    def layer(name: str) -> Layer:
        wood = draft.wood.attributes[name]
        whole = join.layer(name, "POINT", wood, lambda c: c.by_vertex(c.attributes[name]))
        return whole._replace(kind=draft.kinds[name])

    return map(layer, draft.wood.attributes)


def _sized(draft: Draft) -> tuple[_Joiner, Edges]:
    wood, leaves, count = draft.wood, draft.leaves, draft.triangle_count
    edges = edges_of(wood.triangles)
    sizes = {
        "POINT": len(wood.vertices) + sum(each.vertex_count for each in leaves),
        "EDGE": len(edges.ends) + sum(each.edge_count for each in leaves),
        "CORNER": 3 * count,
        "FACE": count,
    }
    return _Joiner(sizes, leaves), edges


def light(draft: Draft, leaves_in_one: int) -> MeshLayers:
    """With only what shows from afar."""
    join, edges = _sized(draft)
    counts = np.zeros(len(draft.wood), np.int32)
    marks = join.layer(LEAVES_IN_ONE, "FACE", counts, lambda c: np.full(len(c), leaves_in_one))
    layers = chain(_uv_map(join, draft.wood), _shape(join, draft.wood, edges), [marks])
    return MeshLayers(join.sizes, layers, {}, [], 0)


def whole(draft: Draft) -> MeshLayers:
    wood, leaves, (join, edges) = draft.wood, draft.leaves, _sized(draft)
    # The largest arrays pass through while the mesh is still small.
    uvs = chain(_uv_map(join, wood), _wind_maps(join, draft))
    layers = chain(uvs, _shape(join, wood, edges), _looks(join, wood), _custom(join, draft))
    # By thickness, or the twigs' many vertices would outvote the trunk's.
    weights = np.square(wood.radii, dtype=np.float64) + 1e-30
    colors = [np.average(rows(wood.colors, wood.welds), axis=0, weights=weights)]
    if blades := [each for each in leaves if each.shape.materials.any()]:  # and not stalks
        colors.append(np.concatenate([each.colors for each in blades]).mean(axis=0, dtype=float))
    slot_count = max([0, *(int(each.shape.materials.max()) for each in leaves)]) + 1
    return MeshLayers(join.sizes, layers, draft.kinds, colors, slot_count)
