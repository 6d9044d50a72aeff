"""A house, a pergola and terrains, for the scenes of docs/sites.md."""

from typing import Any

import bmesh
import bpy
import numpy as np

from tools import props


def _cut(solid: Any, holes: list[Any]) -> Any:
    bpy.ops.object.select_all(action="DESELECT")
    for each in holes:
        each.select_set(True)
    bpy.context.view_layer.objects.active = holes[0]
    bpy.ops.object.join()
    modifier = solid.modifiers.new("Holes", "BOOLEAN")
    modifier.object, modifier.use_self = holes[0], True
    bpy.context.view_layer.objects.active = solid
    bpy.ops.object.modifier_apply(modifier=modifier.name)
    bpy.data.objects.remove(holes[0])
    return solid


def _named(name: str, made: Any) -> Any:
    made.name = name
    return made


def _hull(name: str, corners: list[tuple[float, float, float]]) -> Any:
    solid, mesh = bmesh.new(), bpy.data.meshes.new(name)
    bmesh.ops.convex_hull(solid, input=[solid.verts.new(each) for each in corners])
    solid.to_mesh(mesh)
    bpy.context.scene.collection.objects.link(made := bpy.data.objects.new(name, mesh))
    return made


# x and z of the middle of each window of the manor's front. Each is 1.2 by 1.7 m.
WINDOWS = [(x, z) for x in np.arange(-12.8, 13, 3.2).round(1).tolist() for z in (1.9, 5.1)]
WINDOWS.remove((0, 1.9))


def manor() -> list[Any]:
    """Walls of 30 by 9 by 7 m with openings, a roof with eaves, and a free arch in front."""
    holes = [props.block((1.2, 1, 1.7), (x, -4.5, z)) for x, z in WINDOWS]
    holes += [props.block((1.6, 1, 2.8), (0, -4.5, 1.3)), props.block((29.4, 8.4, 9), (0, 0, 3.5))]
    walls = _named("Walls", _cut(props.block((30, 9, 7), (0, 0, 3.5)), holes))
    eaves = [(x, y, z) for x in (-15.4, 15.4) for y in (-5, 5) for z in (7, 7.15)]
    roof = _hull("Roof", [*eaves, (-11, 0, 10.2), (11, 0, 10.2)])
    bpy.ops.mesh.primitive_cylinder_add(
        radius=1.1, depth=2, location=(-17.5, -7.5, 1.7), rotation=(np.pi / 2, 0, 0)
    )
    gate = [bpy.context.object, props.block((2.2, 1.9, 1.8), (-17.5, -7.5, 0.8))]
    return [
        walls,
        roof,
        _named("Arch", _cut(props.block((4.4, 0.5, 3.4), (-17.5, -7.5, 1.7)), gate)),
    ]


def pergola() -> list[Any]:
    """Six posts, two beams and eleven rafters, each an object."""
    posts = [
        props.block((0.14, 0.14, 2.4), (x, y, 1.2)) for x in (-2.4, 0, 2.4) for y in (-1.4, 1.4)
    ]
    beams = [props.block((5.8, 0.1, 0.18), (0, y, 2.49)) for y in (-1.4, 1.4)]
    rafters = [props.block((0.06, 3.6, 0.12), (x, 0, 2.64)) for x in np.linspace(-2.6, 2.6, 11)]
    return [*posts, *beams, *rafters]


def _terrain(size: float, heights: Any) -> Any:
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=120, y_subdivisions=120, size=size)
    ground = _named("Terrain", bpy.context.object)
    points = np.array([each.co for each in ground.data.vertices])
    points[:, 2] = heights(points[:, 0], points[:, 1])
    ground.data.vertices.foreach_set("co", points.ravel())
    ground.data.shade_smooth()
    ground.data.update()
    return ground


def slope() -> Any:
    """400 m across, and rising by about one in ten along Y."""
    return _terrain(400, lambda x, y: 9 * np.tanh(y / 80) + 0.8 * np.sin(x / 17) * np.cos(y / 23))


def hill(size: float = 600) -> Any:
    """With a vertex group Wood, which leaves a meadow on its near side."""

    def heights(x: Any, y: Any) -> Any:
        u, v = x / size, y / size
        dome = np.exp(-((u - 0.05) ** 2 + (v - 0.12) ** 2) / 0.07)
        return size * (0.13 * dome + 0.008 * np.sin(17 * u + 2) * np.cos(13 * v))

    ground = _terrain(size, heights)
    group = ground.vertex_groups.new(name="Wood")
    for vertex in ground.data.vertices:
        u, v = vertex.co.x / size, vertex.co.y / size
        edge = v + 0.2 + 0.05 * np.sin(14 * u + 1) + 0.02 * np.sin(41 * u) + 0.9 * u * u
        group.add([vertex.index], float(np.clip(edge / 0.05, 0, 1)), "REPLACE")
    return ground


def woodland_walk() -> tuple[Any, Any]:
    """Two hectares of rolling ground, and a path 1.8 m wide that winds across it along Y."""

    def heights(x: Any, y: Any) -> Any:
        return 1.1 * np.sin(x / 19 + 1) * np.cos(y / 27) + 0.0016 * (x * x + (y + 30) ** 2)

    y = np.linspace(-69, 69, 277)[:, None]
    edges = 0.9 + 0.08 * np.sin(1.7 * y + (0, 2)) + 0.05 * np.sin(4.3 * y + (1, 0))
    x = 4 * np.sin(y / 9 + 3.3) + edges * (-1, 1)
    points = np.stack(np.broadcast_arrays(x, y, heights(x, y) + 0.02), axis=-1).reshape(-1, 3)
    quads = [(each, each + 1, each + 3, each + 2) for each in range(0, len(points) - 2, 2)]
    (mesh := bpy.data.meshes.new("Path")).from_pydata(points.tolist(), [], quads)
    bpy.context.scene.collection.objects.link(path := bpy.data.objects.new("Path", mesh))
    return _terrain(140, heights), path
