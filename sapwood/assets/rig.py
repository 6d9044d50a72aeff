"""Wind as an armature: the bones that matter most, skin weights and a looping action."""

from dataclasses import dataclass

import numpy as np

from ..geometry import rotations
from ..util.arrays import Array, Floats, norms, unit
from ..wind import response
from ..wind.beams import Beams
from ..wind.bones import bones_of
from ..wind.response import Breeze

_KEYS_A_SECOND = 24


@dataclass(frozen=True, eq=False)
class Rig:
    """Bone 0 is the fixed root, and a parent comes before its children."""

    heads: Floats
    tails: Floats
    parents: Array
    seconds: float  # of the loop, whose last key is its first again
    # (keys, bones, 4): each bone's turn against its parent, about the plant's axes; w first.
    turns: Floats
    # By point of the limbs: its bone and that one's parent, and the weight of the first.
    bones: Array
    weights: Floats

    @staticmethod
    def name(bone: int) -> str:
        return f"Bone{bone:03}" if bone else "Root"


def _against_parents(turns: Array, parents: Array) -> Floats:
    halves = np.linalg.norm(turns, axis=-1, keepdims=True) / 2
    whole = np.concatenate([np.cos(halves), turns / 2 * np.sinc(halves / np.pi)], axis=-1)
    return rotations.product(rotations.inverted(whole[:, parents.clip(0)]), whole).astype("f")


def rig_of(beams: Beams, count: int, breeze: Breeze) -> Rig:
    limbs, own = beams.limbs, bones_of(beams, count)
    bones, starts = own.by_point, (own.joints - 1).clip(0)
    # A bone ends at the last point of its own limb that it moves.
    ends = own.joints.copy()
    along = np.flatnonzero((limbs.owners == limbs.owners[own.joints][bones]) & (bones > 0))
    np.maximum.at(ends, bones[along], along)
    tails = limbs.positions[ends]
    lengths = np.maximum(norms(tails - own.pivots), np.maximum(limbs.radii[starts], 1e-6))
    tails[0, 2] += lengths[0]
    shares = np.abs(limbs.distances - limbs.distances[starts][bones]) / lengths[bones]
    pairs = np.column_stack([bones, np.maximum(own.parents[bones], 0)])
    weights = np.where(bones > 0, np.minimum(3 * shares, 1), 1).astype(np.float32)

    laps = np.linspace(0, 1, max(round(breeze.seconds * _KEYS_A_SECOND), 1) + 1)[:, None, None]
    clock = response.Clock(response.NUMPY, np.array([breeze.seconds * breeze.pace]), laps, 1)
    wind = response.Wind(
        clock, unit(np.array([breeze.direction], float)), breeze.speed, breeze.strength
    )
    places = own.pivots / beams.metre
    load = wind.load(places @ wind.along.T, places @ wind.across.T)
    turns = wind.turn(load, own.gives, own.rates[:, None], own.phases[:, None])
    for bone, parent in enumerate(own.parents[1:], 1):
        turns[:, bone] += turns[:, parent]
    keys = _against_parents(response.limited(response.NUMPY, turns), own.parents)
    return Rig(own.pivots, tails, own.parents, breeze.seconds, keys, pairs, weights)
