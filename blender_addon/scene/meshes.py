"""Writes a plant's triangles into a Mesh."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sapwood import meshing
from sapwood.meshing.copies import Copies
from sapwood.meshing.surface import Edges, edges_of, stiffness
from sapwood.util.arrays import Array, Floats, Ints, rows

from ..shading import plain_materials
from . import attributes, memory

# Measured, with the array that each attribute passes through.
_BYTES_A_TRIANGLE = 220


def set_faces(mesh: Any, vertices: Floats, faces: Ints) -> None:
    """The caller must update the mesh, which makes its edges."""
    mesh.clear_geometry()
    mesh.vertices.add(len(vertices))
    mesh.loops.add(faces.size)
    mesh.polygons.add(len(faces))
    mesh.polygons.foreach_set("loop_start", np.arange(0, faces.size, faces.shape[1], dtype="u4"))
    attributes.write(mesh, "position", "POINT", vertices)
    attributes.write(mesh, ".corner_vert", "CORNER", faces.ravel())


def opaque(colors: Array) -> Array:
    return np.pad(colors, ((0, 0), (0, 1)), constant_values=1)


class _Columns:
    """Writes the wood's values and then the leaves', one attribute at a time."""

    def __init__(self, mesh: Any, leaves: list[Copies]) -> None:
        self.mesh, self.leaves = mesh, leaves
        self.sizes = {"POINT": len(mesh.vertices), "EDGE": len(mesh.edges)}
        self.sizes |= {"FACE": len(mesh.polygons), "CORNER": len(mesh.loops)}

    def joined(
        self, domain: str, wood: Array, of_leaves: Callable[[Copies], Array] | None
    ) -> Array:
        """Without `of_leaves`, they get zeros."""
        whole, end = np.zeros((self.sizes[domain], *wood.shape[1:]), wood.dtype), len(wood)
        whole[:end] = wood
        for values in map(of_leaves, self.leaves) if of_leaves else ():
            whole[end : (end := end + len(values))] = values
        return whole

    def write(
        self,
        name: str,
        domain: str,
        wood: Array,
        of_leaves: Callable[[Copies], Array] | None = None,
    ) -> None:
        attributes.write(self.mesh, name, domain, self.joined(domain, wood, of_leaves))


def _write_topology(columns: _Columns, triangles: Ints, edges: Edges, vertex_count: int) -> None:
    """Each leaf has the edges of its form, which is much faster than Blender's search for them."""
    leaves = columns.leaves

    def starts(first: int, counts: list[int]) -> dict[Copies, int]:
        return dict(zip(leaves, np.cumsum([first, *counts])[:-1].tolist(), strict=True))

    vertex = starts(vertex_count, [each.vertex_count for each in leaves])
    edge = starts(len(edges.ends), [each.edge_count for each in leaves])
    columns.write(
        ".corner_vert", "CORNER", triangles.ravel(), lambda c: c.triangles.ravel() + vertex[c]
    )
    columns.write(".corner_edge", "CORNER", edges.by_corner, lambda c: c.corner_edges + edge[c])
    columns.write(".edge_verts", "EDGE", edges.ends, lambda c: c.edge_ends + vertex[c])
    firsts = np.arange(0, columns.sizes["CORNER"], 3, dtype="u4")
    columns.mesh.polygons.foreach_set("loop_start", firsts)


def _write_uv_map(columns: _Columns, wood: meshing.Surface) -> None:
    own = rows(wood.uvs, wood.wedge_triangles.ravel())
    columns.write("UVMap", "CORNER", own, lambda c: c.corner_uvs)


def _write_uvs(columns: _Columns, draft: meshing.Draft) -> None:
    """UV maps are the only extra data that both FBX and glTF carry unasked."""
    wood = draft.wood
    _write_uv_map(columns, wood)

    def write_pair(name: str, pair: slice) -> None:
        def wind(pivots: Array, gives: Floats) -> Array:
            return np.column_stack([pivots, stiffness(gives, draft.most_give)])[:, pair]

        own = rows(wind(wood.pivots, wood.gives), wood.triangles.ravel())
        columns.write(name, "CORNER", own, lambda c: c.by_corner(wind(c.positions, c.gives)))

    write_pair("PivotXY", slice(2))
    write_pair("PivotZStiffness", slice(2, 4))


def _write_looks(columns: _Columns, wood: meshing.Surface) -> None:
    wedges = wood.wedge_triangles.ravel()
    columns.write("thickness", "CORNER", wood.radii[wedges])
    columns.write("bark", "POINT", wood.barks)
    for name, values in wood.shading.items():
        by_vertex = np.zeros((len(wood.vertices), *values.shape[1:]), values.dtype)
        by_vertex[wood.welds] = values
        # Only a welded fork needs corners, which take four times the memory.
        if np.allclose(rows(by_vertex, wood.welds), values, atol=1e-5):
            columns.write(name, "POINT", by_vertex)
        else:
            columns.write(name, "CORNER", rows(values, wedges))


def _sized(mesh: Any, draft: meshing.Draft) -> tuple[_Columns, Edges]:
    wood, leaves, count = draft.wood, draft.leaves, draft.triangle_count
    memory.check(
        count * _BYTES_A_TRIANGLE,
        f"A mesh of {count:,} triangles",
        "use simple leaves or a triangle budget",
    )
    edges = edges_of(wood.triangles)
    mesh.clear_geometry()
    mesh.vertices.add(len(wood.vertices) + sum(each.vertex_count for each in leaves))
    mesh.edges.add(len(edges.ends) + sum(each.edge_count for each in leaves))
    mesh.loops.add(3 * count)
    mesh.polygons.add(count)
    return _Columns(mesh, leaves), edges


def _write_shape(columns: _Columns, wood: meshing.Surface, edges: Edges) -> None:
    _write_topology(columns, wood.triangles, edges, len(wood.vertices))
    columns.write("position", "POINT", wood.vertices, lambda c: c.vertices)
    columns.write("material_index", "FACE", wood.materials, lambda c: c.materials)
    columns.write("tint", "POINT", opaque(wood.colors), lambda c: c.by_vertex(opaque(c.colors)))


def write_light(mesh: Any, draft: meshing.Draft, materials: Sequence[Any]) -> None:
    """With only what shows from afar, and with the plant's materials as they are."""
    columns, edges = _sized(mesh, draft)
    _write_uv_map(columns, draft.wood)
    _write_shape(columns, draft.wood, edges)
    finish(mesh, "tint")
    for index, material in enumerate(materials):
        if index == len(mesh.materials):
            mesh.materials.append(None)
        mesh.materials[index] = material


def write(mesh: Any, draft: meshing.Draft, materials: Sequence[Any]) -> None:
    wood, leaves, (columns, edges) = draft.wood, draft.leaves, _sized(mesh, draft)
    # The largest arrays pass through while the mesh is still small.
    _write_uvs(columns, draft)
    _write_shape(columns, wood, edges)
    _write_looks(columns, wood)
    attributes.write_points(mesh, {}, draft.kinds)
    for name, values in wood.attributes.items():
        whole = columns.joined("POINT", values, lambda c, n=name: c.by_vertex(c.attributes[n]))  # type: ignore[misc]
        attributes.write(mesh, name, "POINT", whole, draft.kinds[name])
    finish(mesh, "tint")

    # By thickness, or the twigs' many vertices would outvote the trunk's.
    weights = np.square(wood.radii, dtype=np.float64) + 1e-30
    colors = [np.average(rows(wood.colors, wood.welds), axis=0, weights=weights)]
    colors += (
        [np.concatenate([c.colors for c in leaves]).mean(axis=0, dtype=float)] if leaves else []
    )
    used = materials[: max([0, *(int(each.shape.materials.max()) for each in leaves)]) + 1]
    plain_materials.fill_slots(mesh, used, colors, has_tints=True)


def finish(mesh: Any, color: str) -> None:
    mesh.update()
    mesh.shade_smooth()
    mesh.uv_layers.active = mesh.uv_layers["UVMap"]
    mesh.uv_layers["UVMap"].active_render = True
    mesh.attributes.active_color_name = mesh.attributes.default_color_name = color


def checksum(mesh: Any) -> str:
    positions = attributes.read(mesh, "position", "POINT", len(mesh.vertices), np.float32, 3)
    return attributes.checksum(positions, np.array([len(mesh.loops), len(mesh.polygons)]))
