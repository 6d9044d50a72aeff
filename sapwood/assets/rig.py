"""Wind as an armature: bones along the heaviest wood, skin weights and a looping action."""

from dataclasses import dataclass

import numpy as np

from .. import _core
from ..geometry.rotations import product
from ..meshing.limbs import Limbs
from ..util.arrays import Array, Floats, first_marked, norms
from ..util.randomness import uniform
from .pieces import Pieces

FRAMES, SECONDS = 48, 4.0  # of the loop, whose last frame is its first again


@dataclass(frozen=True, eq=False)
class Rig:
    """Bone 0 is the fixed root, and a parent comes before its children."""

    heads: Floats
    tails: Floats
    parents: Array
    # (FRAMES + 1, bones, 4): each bone's turn against its parent, about the plant's axes; w first.
    turns: Floats
    # By point of the limbs: its bone and that one's parent, and the weight of the first.
    bones: Array
    weights: Floats

    @staticmethod
    def name(bone: int) -> str:
        return f"Bone{bone:03}" if bone else "Root"


def _joints(limbs: Limbs, loads: Array, count: int) -> Array:
    """Where limbs start, and a third and two thirds along them. Those that carry most win."""
    places = limbs.offsets[:-1, None] + (limbs.sizes[:, None] * np.array([0, 1, 2]) // 3)
    places = np.unique(places[~limbs.is_clinging[places]])
    return np.sort(places[np.argsort(-loads[places], kind="stable")[:count]])


def _turns(angles: Array) -> Floats:
    """Wind along +X bends each bone by about its angle, in whole cycles of the loop."""
    times = 2 * np.pi * np.linspace(0, 1, FRAMES + 1)[:, None]
    phases = 2 * np.pi * uniform(2 * len(angles), 0).reshape(2, -1)
    downwind = 0.5 * np.sin(times) + 0.4 * np.sin(3 * times + phases[0])
    sideways = 0.4 * np.sin(2 * times + phases[1])
    x, y = angles * sideways / 2, angles * downwind / 2
    about_x, about_y = np.zeros((2, *x.shape, 4))
    about_x[..., 0], about_x[..., 1] = np.cos(x), np.sin(x)
    about_y[..., 0], about_y[..., 2] = np.cos(y), np.sin(y)
    return product(about_y, about_x).astype(np.float32)


def rig_of(limbs: Limbs, pieces: Pieces, count: int) -> Rig:
    loads = _core.sum_beyond(limbs.parents, np.bincount(pieces.points, pieces.areas).astype(float))
    joints = _joints(limbs, loads, count - 1)
    numbers = np.zeros(len(loads) + 1, np.intp)
    numbers[joints] = 1 + np.arange(len(joints))
    bones = np.append(numbers[first_marked(limbs.parents, numbers[:-1] > 0)], [0])
    parents = np.append([-1], bones[limbs.parents[joints]])
    joints, bones = np.append([0], joints), bones[:-1]
    # A bone ends at the last point of its own limb that it moves.
    ends = joints.copy()
    own = np.flatnonzero((limbs.owners == limbs.owners[joints][bones]) & (bones > 0))
    np.maximum.at(ends, bones[own], own)
    heads, tails = limbs.positions[joints], limbs.positions[ends]
    lengths = np.maximum(norms(tails - heads), np.maximum(limbs.radii[joints], 1e-6))
    slopes = np.abs(limbs.gives[ends] - limbs.gives[joints]) / lengths
    angles = np.maximum(slopes - slopes[parents], slopes / 2) * (parents >= 0)
    tails[ends == joints, 2] += lengths[ends == joints]
    along = np.abs(limbs.distances - limbs.distances[joints][bones]) / lengths[bones]
    pairs = np.column_stack([bones, np.maximum(parents[bones], 0)])
    weights = np.where(bones > 0, np.minimum(3 * along, 1), 1).astype(np.float32)
    return Rig(heads, tails, parents, _turns(angles), pairs, weights)
