"""Things for plants to grow on and round, in pictures, tests and benchmarks."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

Triple = Sequence[float]
# x and z of each opening's middle, its width and its height.
OPENINGS = [(-1.9, 1.5, 1, 1.3), (0.2, 1.06, 1.05, 2.1), (2.0, 1.5, 1, 1.3)]
OPENINGS += [(x, 3.7, 1, 1.2) for x in (-1.9, 0.2, 2.0)]


def block(size: Triple, centre: Triple) -> Any:
    """A box of eight vertices."""
    bpy.ops.mesh.primitive_cube_add(size=1, location=centre)
    bpy.context.object.scale = size
    bpy.ops.object.transform_apply(location=False)
    return bpy.context.object


def house() -> Any:
    """Four walls, 6 by 4.5 m and 30 cm thick, with holes for windows and a door."""
    holes = [block((5.4, 3.9, 7), (0, 0, 2.5))]
    holes += [block((width, 1, height), (x, -2.25, z)) for x, z, width, height in OPENINGS]
    holes += [block((8, 1, 1.2), (0, 0, z)) for z in (1.5, 3.7)]
    walls = block((6, 4.5, 5), (0, 0, 2.5))
    for hole in holes:
        modifier = walls.modifiers.new("Hole", "BOOLEAN")
        modifier.object = hole
        bpy.ops.object.modifier_apply(modifier=modifier.name)
    bpy.data.batch_remove(holes)
    return walls


def boulder(segments: int) -> Any:
    """A rough ring, like a scan, of `segments` squared triangles."""
    bpy.ops.mesh.primitive_torus_add(major_radius=3, minor_radius=1.2, location=(0, 0, 1.2))
    ring = bpy.context.object
    around, across = np.mgrid[:segments, : segments // 2]
    u, v = around * 2 * np.pi / segments, across * 4 * np.pi / segments
    radius = 1.2 + 0.12 * np.sin(9 * u + 2 * np.sin(3 * v)) * np.cos(4 * v)
    radius += 0.02 * np.sin(61 * u) * np.sin(23 * v)
    reach = 3 + radius * np.cos(v)
    points = np.stack([reach * np.cos(u), reach * np.sin(u), radius * np.sin(v)], axis=-1)
    index = np.arange(u.size).reshape(u.shape)
    quads = np.stack([np.roll(index, by, (0, 1)) for by in ((1, 1), (0, 1), (0, 0), (1, 0))], -1)
    ring.data.clear_geometry()
    ring.data.from_pydata(points.reshape(-1, 3).tolist(), [], quads.reshape(-1, 4).tolist())
    return ring


def stroke(*paths: Sequence[Triple]) -> Any:
    """One curve object, with a smooth spline through each path's points."""
    curve = bpy.data.curves.new("Stroke", "CURVE")
    curve.dimensions = "3D"
    for path in paths:
        points = curve.splines.new("BEZIER").bezier_points
        points.add(len(path) - 1)
        for point, place in zip(points, path, strict=True):
            point.co, point.handle_left_type, point.handle_right_type = place, "AUTO", "AUTO"
    drawn = bpy.data.objects.new("Stroke", curve)
    bpy.context.scene.collection.objects.link(drawn)
    return drawn


def window_wall() -> Any:
    """5 by 3.4 m, with a window whose surroundings are painted in the vertex group Window."""
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=50, y_subdivisions=34, size=1)
    wall = bpy.context.object
    for vertex in wall.data.vertices:
        vertex.co = (5 * vertex.co.x, 0, 3.4 * vertex.co.y + 1.7)
    group = wall.vertex_groups.new(name="Window")
    for vertex in wall.data.vertices:
        beyond = np.maximum(np.abs(np.subtract(vertex.co.xz, (0.7, 1.9))) - (0.5, 0.6), 0)
        group.add([vertex.index], 1 - min(float(np.hypot(*beyond)) / 1.3, 1), "REPLACE")
    return wall


def arm() -> tuple[Any, Any]:
    """A skin along X, 0.6 m long, and the pose bone that bends its elbow."""
    rig = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, start in (("Upper", -0.3), ("Fore", 0)):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = (start, 0, 0), (start + 0.3, 0, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.mesh.primitive_uv_sphere_add(segments=32, ring_count=80)
    skin = bpy.context.object
    upper, fore = (skin.vertex_groups.new(name=name) for name in ("Upper", "Fore"))
    for vertex in skin.data.vertices:
        x, round_it = 0.3 * vertex.co.z, vertex.co.xy.normalized()
        muscles = 0.017 * np.exp(-(((x + 0.15) / 0.09) ** 2)) + 0.011 * np.exp(
            -((x / 0.07 - 1) ** 2)
        )
        radius = (0.036 - 0.04 * x + muscles) * (1 - vertex.co.z**16) ** 0.5
        vertex.co = (x, *(round_it * radius))
        share = float(np.clip(0.5 + x / 0.12, 0, 1))
        upper.add([vertex.index], 1 - share, "REPLACE")
        fore.add([vertex.index], share, "REPLACE")
    skin.data.shade_smooth()
    modifier = skin.modifiers.new("Rig", "ARMATURE")
    modifier.object, modifier.use_deform_preserve_volume = rig, True
    elbow = rig.pose.bones["Fore"]
    elbow.rotation_mode = "XYZ"
    return skin, elbow
