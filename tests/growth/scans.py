"""Made-up laser scans of known trees."""

import numpy as np


def volume(tree):
    return float(np.pi * np.sum(tree.radii.astype(float) ** 2 * tree.segment_lengths))


def scan_of(tree, count, noise, arc=360, seed=0):
    """Points on its cylinders, by area; with an `arc` in degrees, only on the side toward -Y."""
    random = np.random.default_rng(seed)
    areas = tree.radii * tree.segment_lengths
    nodes = random.choice(len(tree), count, p=areas / areas.sum())
    along = tree.segments[nodes] / tree.segment_lengths[nodes, None]
    front = (0.01, -1, 0.02) - along * (along @ (0.01, -1, 0.02))[:, None]
    front /= np.linalg.norm(front, axis=1, keepdims=True)
    turns = np.radians(arc) * random.uniform(-0.5, 0.5, (count, 1))
    out = front * np.cos(turns) + np.cross(along, front) * np.sin(turns)
    middles = tree.positions[nodes] - tree.segments[nodes] * random.uniform(0, 1, (count, 1))
    return middles + out * tree.radii[nodes, None] + random.normal(0, noise, (count, 3))
