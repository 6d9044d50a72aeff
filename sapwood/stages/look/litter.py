"""The Litter stage."""

import numpy as np

from ... import _core
from ...geometry import ground, rotations
from ...skeleton import Skeleton, layers, seasons
from ...skeleton.foliage import Foliage
from ...skeleton.rebuilding import add_foliage
from ...util import checks
from ...util.arrays import Array, at, diagonal, eased, rows, unit
from ...util.randomness import stream, uniform
from .. import parameters as p
from ..declaration import Context, Stage
from ..traits import Trait
from .colour import blend_colors


def _lying(skeleton: Skeleton, places: Array, draws: Array, size: float) -> tuple[Array, Array]:
    """Positions and rotations on the ground."""
    reach = diagonal(skeleton.positions)
    shifts = ((0, 0, 0), (size, 0, 0), (0, size, 0))
    own, *near = (ground.heights(skeleton.ground, places + each, reach) for each in shifts)
    normals = unit(np.column_stack([own - near[0], own - near[1], np.full(len(own), size)]))
    normals[:, :2] += 0.6 * (draws[:, :2] - 0.5)
    angles = np.pi * draws[:, 2]
    turns = np.column_stack([np.cos(angles), 0 * angles, 0 * angles, np.sin(angles)])
    positions = np.column_stack([places[:, :2], own + size * (0.08 + 0.15 * draws[:, 3])])
    return positions.astype(np.float32), rotations.facing(turns, normals).astype(np.float32)


class Litter(Stage):
    """Lays fallen leaves under the crown in autumn. Put it after Leaves, whose Season it uses."""

    category = "Look"
    traits = (Trait.LITTER, Trait.USES_GROUND)

    amount: float = p.real(2, "Amount", "Fallen leaves for each twig", (0, 100), (0, 10))
    lasting: float = p.factor(0, "Lasting", "The share that lies there all year")
    drift: float = p.factor(0.15, "Drift", "How far a leaf blows as it falls", most=5)
    seed: int = p.random_seed("Shuffles the fallen leaves, and nothing else")
    mask: float = p.mask("The share of a twig's leaves that lie on the ground")

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        if (leaves := skeleton.leaf_season) is None:
            context.warnings.append("Litter needs a Leaves node before it, with Place on Shoots")
            return skeleton
        fresh = eased(leaves.season, 0.74, 0.92) * eased(-leaves.season, -1, -0.96)
        share = max(self.lasting, float(fresh) * (not leaves.is_evergreen))
        tips = np.flatnonzero(skeleton.is_tip & ~skeleton.is_bare)
        count = round(share * self.amount * len(tips))
        if not count:
            return skeleton
        checks.room_for(len(skeleton.foliage) + count, checks.MAX_LEAVES, "leaves")
        draws = uniform(12 * count, stream(self.seed, "litter")).reshape(count, 12)
        tips = tips[(draws[:, 4] * len(tips)).astype(np.intp)]
        is_kept = uniform(count, stream(self.seed, "mask")) < at(
            context.varied(self, skeleton).mask, tips
        )
        tips, draws, count = tips[is_kept], draws[is_kept], int(is_kept.sum())
        if not count:
            return skeleton
        roots = skeleton.plant_ids[tips]
        places = rows(skeleton.positions, tips).astype(np.float64)
        drops = places[:, 2:] - skeleton.positions[roots, 2:]
        places[:, :2] += 2 * self.drift * drops * (draws[:, 5:7] - draws[:, 7:9])
        places[:, 2] = skeleton.positions[roots, 2]
        positions, turns = _lying(skeleton, places, draws, leaves.size)
        dryness = draws[:, 9] ** 0.5 if fresh > self.lasting else 0.8 + 0.2 * draws[:, 9]
        colors = blend_colors(leaves.autumn_color, seasons.WITHERED, dryness)
        fallen = Foliage(
            roots,
            positions,
            turns,
            sizes=(leaves.size * (0.6 + 0.35 * draws[:, 10])).astype(np.float32),
            colors=(colors * (0.55 + 0.6 * draws[:, 11:])).clip(0, 1).astype(np.float32),
            randoms=_core.uniform_by_key(np.arange(count, dtype=np.int32), 0).astype(np.float32),
            faces_camera=np.zeros(count, bool),
            form_indices=np.arange(count, dtype=np.int32) % layers.VARIANTS,
            forms=layers.variants_of(layers.FALLEN + leaves.shape),
        )
        return add_foliage(skeleton, fallen)
