"""Checks of a plant against the scene that owe nothing to Sapwood's own geometry queries."""

import bpy
import numpy as np
from mathutils import kdtree
from mathutils.bvhtree import BVHTree

from tests.blender import artist


def bvh(thing):
    evaluated = thing.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh = evaluated.to_mesh()
    points = artist.in_world(thing, artist.values(mesh, "position"))
    return BVHTree.FromPolygons(points.tolist(), [face.vertices[:] for face in mesh.loop_triangles])


def crossings(plant, thing):
    """How many segments pass through the thing's faces. A root may stand on one."""
    tree, points = bvh(thing), artist.in_world(plant)
    firsts = [curve.first_point_index for curve in plant.data.curves]
    ends = np.setdiff1d(np.arange(len(points)), firsts)
    spans = points[ends] - points[ends - 1]
    is_root = artist.values(plant.data, "root_distance")[ends - 1, None] == 0
    rays = zip(
        points[ends], -spans, np.linalg.norm(spans * (1 - 0.02 * is_root), axis=1), strict=True
    )
    return sum(tree.ray_cast(*ray)[0] is not None for ray in rays if ray[2] > 0)


def distances(points, thing):
    tree = bvh(thing)
    return np.array([tree.find_nearest(point)[3] for point in points])


def gaps(points, others):
    """From each point to the nearest of the others."""
    tree = kdtree.KDTree(len(others))
    for index, other in enumerate(others):
        tree.insert(other, index)
    tree.balance()
    return np.array([tree.find(point)[2] for point in points])


def attractors(plant):
    """In the world, as the Scatter button shows them."""
    artist.select(plant)
    artist.ops.scatter()
    points = artist.in_world(plant, artist.dots(plant))
    artist.ops.grow()
    return points
