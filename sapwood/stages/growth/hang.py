"""The Hang stage."""

from dataclasses import replace

import numpy as np

from ... import _core
from ...geometry.barriers import blocked
from ...growth.directing import cleared
from ...skeleton import Skeleton
from ...skeleton.rebuilding import append_nodes, with_attributes
from ...util import checks
from ...util.arrays import Array, at, rows, unit
from ...util.randomness import stream
from .. import parameters as p
from ..declaration import Context, Stage

_SEGMENTS = 12
_DOWN = np.array([0, 0, -1.0])


class Hang(Stage):
    """Adds loose shoots that arch out from the wood and hang: from eaves, arches and beams, or
    from a tree's limbs. Put it before Leaves."""

    category = "Growth"

    gap: float = p.length(
        0.3, "Shoot Gap", "The length of wood for each shoot", (0.005, 3), varies=True
    )
    shoot_length: float = p.length(
        1, "Shoot Length", "Of the longest shoots", (0.01, 5), varies=True
    )
    arch: float = p.length(0.1, "Arch", "How far a shoot stands out before it hangs", (0.001, 2))
    room: float = p.length(
        0.4, "Room Below", "Shoots start only over this much open air; 0 for anywhere", (0, 2)
    )
    noise: float = p.factor(0.15, "Noise", "Makes the shoots wander")
    seed: int = p.random_seed("Picks other shoots")
    mask: float = p.mask("The share of the shoots that are there")

    def _draws(self, keys: Array, purpose: str, columns: int = 1) -> Array:
        seeds = (stream(self.seed, f"{purpose} {column}") for column in range(columns))
        return np.column_stack([_core.uniform_by_key(keys, seed) for seed in seeds])

    def _over_open_air(self, skeleton: Skeleton, nodes: Array) -> Array:
        places = rows(skeleton.positions, nodes)
        below = places + _DOWN * self.room
        is_open = ~blocked(skeleton.barriers, places, below)
        is_open &= below[:, 2] > skeleton.positions[skeleton.plant_ids[nodes], 2]
        for barrier in skeleton.barriers:  # beside a wall is not open air
            near = barrier.clearance + self.room / 4
            is_open &= np.isinf(barrier.surface.closest_points(below, near).distances)
        return nodes[is_open]

    def _paths(self, skeleton: Skeleton, nodes: Array, steps: Array) -> Array:
        keys, here = skeleton.ids[nodes], rows(skeleton.positions, nodes)
        way = rows(skeleton.normals, nodes) + 0.7 * unit(rows(skeleton.segments, nodes))
        way = unit(way + 1.4 * (self._draws(keys, "way", 3) - 0.5))
        points, pull = [], (steps / (steps + self.arch))[:, None]
        for segment in range(_SEGMENTS):
            points.append(here := here + way * steps[:, None])
            stray = 4 * self.noise * (self._draws(keys, f"stray {segment}", 3) - 0.5)
            way = unit(way * (1 - pull) + _DOWN * pull + stray)
        return np.stack(points, axis=1)

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        own = context.varied(self, skeleton)
        chances = skeleton.segment_lengths / own.gap * own.mask * ~skeleton.is_bare
        nodes = np.flatnonzero(self._draws(skeleton.ids, "shoots")[:, 0] < chances)
        nodes = self._over_open_air(skeleton, nodes) if self.room and len(nodes) else nodes
        if not len(nodes):
            return skeleton
        checks.room_for(len(skeleton) + _SEGMENTS * len(nodes), checks.MAX_NODES, "nodes")
        # Most are short.
        shares = 0.2 + 0.8 * self._draws(skeleton.ids[nodes], "length")[:, 0] ** 2
        steps = at(own.shoot_length, nodes) * shares / _SEGMENTS
        paths = self._paths(skeleton, nodes, steps)
        floors = skeleton.positions[skeleton.plant_ids[nodes], 2]
        is_kept = np.logical_and.accumulate(paths[..., 2] > floors[:, None], axis=1)
        shoots, ranks = np.nonzero(is_kept)
        old, origins = len(skeleton), nodes[shoots]
        parents = np.where(ranks == 0, origins, old - 1 + np.arange(len(ranks)))
        grown = append_nodes(skeleton, paths[is_kept], parents, origins)
        tip = float(skeleton.radii[skeleton.is_tip].mean())
        radii = np.minimum(skeleton.radii[origins], tip) * (1 - ranks / (2 * _SEGMENTS))
        times = skeleton.times[origins] + steps[shoots] * (ranks + 1)
        grown = replace(
            grown,
            radii=np.append(skeleton.radii, radii).astype(np.float32),
            birth=np.append(skeleton.birth, skeleton.birth[origins] + ranks + 1).astype(np.int32),
            exponent=None,
        )
        values = {"time": np.append(skeleton.times, times).astype(np.float32)}
        if "normal" in skeleton.attributes:  # so that they are free to sway
            values["normal"] = np.pad(skeleton.normals, ((0, len(ranks)), (0, 0)))
        return cleared(with_attributes(grown, **values))
