"""How far wind bends each stretch of wood, and at what rate each limb swings. All is in SI."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .. import _core
from ..meshing.limbs import Limbs
from ..util.arrays import Array, Doubles, Floats, Ints, Mask, dots, first_marked, norms, rows, unit
from .loads import Loads
from .response import NUMPY, limited

MODULUS, DENSITY = 9e9, 900  # of green wood
_GRAVITY = 9.81
# The drag of a square metre in a wind of response.REFERENCE_SPEED.
_PRESSURE = 60
# That speed is measured at this height. Drag rises with this power of the height, from _LOWEST up.
_MAST, _PROFILE, _LOWEST = 10, 0.35, 0.2
# A trunk that is thicker than this and carries fronds is a palm's, which is softer than wood.
_PALM_RADIUS, _PALM_MODULUS, _FROND_MODULUS = 0.06, 1.5e9, 0.4e9
# Wood this thin weighs double, for its leaves. The true ones would change the rates with a keyed
# Season, and the motion would race.
_TWIG_RADIUS, _TWIG_WEIGHT = 0.005, 2
_BLADE_MASS = 2  # for each square metre that faces the wind
# Without leaves, most trees turn by more than this in a reference wind. A stouter plant, as a
# preset may be, is made as soft, or it would not move.
_LEAST_TURN, _MOST_SOFTENING = 0.014, 1000
# One that needs more softening than this also swings no faster than this over its size in metres.
_SOFTENING_OF_TREES, _RATE_OF_TREES = 4, 14
_SLOWEST, _FASTEST = 0.12, 4.5
# A limb's rate takes account of the wood that is up to this many forks beyond it.
_ORDERS = 6
_PAIRS = (0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)
_TENSOR = np.array([(0, 3, 4), (3, 1, 5), (4, 5, 2)])


class _Beyond(NamedTuple):
    """By point, of all that it carries."""

    masses: Doubles
    centres: Doubles
    spreads: Doubles  # the second moments about the centre, in the order of _PAIRS


@dataclass(frozen=True, eq=False)
class Beams:
    """By point of the limbs, which stands for the segment that it ends."""

    limbs: Limbs
    loads: Loads
    metre: float = 1  # its length in their units

    @cached_property
    def places(self) -> Doubles:
        return self.limbs.positions.astype(float) / self.metre

    @cached_property
    def lengths(self) -> Doubles:
        return self.limbs.lengths.astype(float) / self.metre

    @cached_property
    def _radii(self) -> Doubles:
        return np.maximum(self.limbs.radii.astype(float) / self.metre, 1e-5)

    @cached_property
    def _middles(self) -> Doubles:
        before = np.arange(len(self.places)) - (self.lengths > 0)
        return (self.places + rows(self.places, before)) / 2

    @cached_property
    def roots(self) -> Array:
        return first_marked(self.limbs.parents, self.limbs.parents < 0)

    @cached_property
    def _carriers(self) -> Array:
        """For each segment and then each load."""
        return np.append(np.arange(len(self.places)), self.loads.points)

    @cached_property
    def _centres(self) -> Doubles:
        return np.vstack([self._middles, self.loads.centres / self.metre])

    def _summed(self, values: Array) -> Doubles:
        """Over the segments and the loads that each point carries."""
        count, parents = len(self.places), self.limbs.parents
        return _core.sum_beyond(parents, np.bincount(self._carriers, values, count).astype(float))

    def _moments(self, weights: Array) -> Doubles:
        return np.column_stack([self._summed(weights * each) for each in self._centres.T])

    @cached_property
    def _open_areas(self) -> Doubles:
        wood = np.pi / 2 * self._radii * self.lengths
        return np.append(wood, self.loads.areas / self.metre**2)

    @cached_property
    def _is_lasting(self) -> Mask:
        """What no season takes away."""
        is_lasting = (self.loads.volumes > 0) | self.loads.is_attached
        return np.append(np.ones(len(self.places), bool), is_lasting)

    @cached_property
    def lasting_areas(self) -> Doubles:
        """Of all that each point carries."""
        return self._summed(self._open_areas * self._is_lasting)

    @cached_property
    def leafiness(self) -> Doubles:
        """The share of the area beyond each point that is foliage."""
        return 1 - self.lasting_areas / np.maximum(self._summed(self._open_areas), 1e-30)

    def _exposed(self, areas: Array) -> Doubles:
        """They shelter each other, and together catch no more than the crown's outline."""
        plants = self.roots[self._carriers]
        totals = np.maximum(np.bincount(plants, areas), 1e-30)
        x, y, z = (
            np.bincount(plants, areas * each**2) / totals
            - (np.bincount(plants, areas * each) / totals) ** 2
            for each in self._centres.T
        )
        outlines = 5 * np.pi * np.sqrt(np.abs((x + y) / 2 * z))  # of an even ellipsoid
        depths = totals / np.maximum(outlines, 0.1 * totals)
        heights = np.maximum(self._centres[:, 2] - self.places[plants, 2], _LOWEST)
        return areas * (-np.expm1(-depths) / depths)[plants] * (heights / _MAST) ** _PROFILE

    @cached_property
    def _areas(self) -> Doubles:
        return self._exposed(self._open_areas)

    @cached_property
    def _beyond(self) -> _Beyond:
        gains = np.where(self._radii < _TWIG_RADIUS, _TWIG_WEIGHT, 1)
        wood = DENSITY * np.pi * self._radii**2 * self.lengths * gains
        twigs = DENSITY * _TWIG_WEIGHT * self.loads.volumes / self.metre**3
        blades = _BLADE_MASS * self.loads.areas * self.loads.is_attached / self.metre**2
        own, x = np.append(wood, twigs + blades), self._centres.T
        masses = np.maximum(self._summed(own), 1e-30)
        centres = self._moments(own) / masses[:, None]
        spreads = [
            self._summed(own * x[i] * x[j]) - masses * centres[:, i] * centres[:, j]
            for i, j in zip(*_PAIRS, strict=True)
        ]
        return _Beyond(masses, centres, np.column_stack(spreads))

    @cached_property
    def _drops(self) -> Doubles:
        """How far what it carries hangs below it."""
        return np.maximum(self._middles[:, 2] - self._beyond.centres[:, 2], 0)

    @cached_property
    def hanging_lengths(self) -> Doubles:
        """Of the hanging wood between it and the root."""
        steepness = self._drops / np.maximum(norms(self._middles - self._beyond.centres), 1e-30)
        return _core.sum_from_root(self.limbs.parents, self.lengths * steepness**2)

    @cached_property
    def is_free(self) -> Mask:
        """Wood that clings or is a surface root holds all the wood before it."""
        limbs = self.limbs
        steps = (np.diff(each, prepend=each[:1]) for each in (limbs.gives, limbs.distances))
        clings = (next(steps) == 0) & (next(steps) > 0) & (self.lengths > 0)
        return (_core.max_beyond(limbs.parents, clings.astype(float)) == 0) & (self.lengths > 0)

    @cached_property
    def _flexibilities(self) -> Doubles:
        """In radians for each newton metre. Its weight stiffens what hangs, as it does a chain."""
        weight = 1.4 * _GRAVITY * self._beyond.masses * self._drops**2
        owners, loads = self.limbs.owners, self.loads
        has_fronds = np.bincount(owners[loads.points], loads.is_attached, owners[-1] + 1) > 0
        is_palm = has_fronds & (self._radii[self._starts] > _PALM_RADIUS)
        is_frond = _core.sum_from_root(self.limbs.parents, is_palm[owners].astype(float)) > 0
        moduli = np.select([is_palm[owners], is_frond], [_PALM_MODULUS, _FROND_MODULUS], MODULUS)
        stiffness = moduli * np.pi / 4 * self._radii**4
        # The stub under a blade is as thin as a hair, but the blade's foot is not.
        blades = self._summed(self._open_areas * np.pad(loads.is_attached, (len(owners), 0)))
        least = _PRESSURE * blades * norms(self._beyond.centres - self._middles) ** 2
        return self.lengths * self.is_free / (np.maximum(stiffness, least) + weight)

    def _turns(self, areas: Array, flexibilities: Array) -> Doubles:
        levers = self._moments(areas) - self._summed(areas)[:, None] * self._middles
        return _core.sum_from_root(self.limbs.parents, _PRESSURE * flexibilities[:, None] * levers)

    @cached_property
    def _softening(self) -> float:
        own, weights = self._flexibilities, self.lengths * self._radii * self.is_free
        turns = norms(self._turns(self._exposed(self._open_areas * self._is_lasting), own))
        usual = weights @ turns / (weights.sum() or 1)
        return float(np.clip(_LEAST_TURN / (usual or 1), 1, _MOST_SOFTENING))

    @cached_property
    def gives(self) -> Doubles:
        """Its cross product with the wind's direction is how the segment turns, in all."""
        return self._turns(self._areas, self._flexibilities * self._softening)

    @cached_property
    def _starts(self) -> Ints:
        return self.limbs.offsets[:-1]

    def _inertia(self, points: Array, pivots: Array, bases: Array) -> Doubles:
        """Tensors from a turn about `bases` to the moment about `pivots` of what they carry."""
        masses, centres, spreads = (rows(each, points) for each in self._beyond)
        products = ((centres - bases) * masses[:, None])[:, :, None] * (centres - pivots)[:, None]
        products += spreads[:, _TENSOR]
        return np.einsum("nii->n", products)[:, None, None] * np.eye(3) - products

    @cached_property
    def rates(self) -> Doubles:
        """By limb, in hertz. It is the Rayleigh quotient of the load that a turn about the limb's
        base gives, in which a light, slack twig counts for little."""
        limbs, count = self.limbs, len(self._starts)
        hosts = np.where(limbs.anchors[:, 0] < 0, -1, limbs.owners[limbs.anchors[:, 0]])
        points = np.flatnonzero(self.is_free)
        owners, energies = limbs.owners[points], np.zeros(count)
        bases = rows(self.places, self._starts)
        axes = unit(rows(self._beyond.centres, self._starts) - bases)
        # Each sum is over two turns, which are across the limb's axis and each other.
        for _ in range(_ORDERS):
            tensors = self._inertia(points, rows(self._middles, points), rows(bases, owners))
            twists = np.einsum("nij,nj->ni", tensors, rows(axes, owners))
            squares = np.einsum("nij,nij->n", tensors, tensors) - dots(twists, twists)
            energies += np.bincount(owners, self._flexibilities[points] * squares, count)
            has_host = (owners := hosts[owners]) >= 0
            points, owners = points[has_host], owners[has_host]
        tensors = self._inertia(self._starts, bases, bases)
        inertias = np.einsum("nii->n", tensors) - np.einsum("ni,nij,nj->n", axes, tensors, axes)
        rates = np.sqrt(np.maximum(inertias, 0) / np.maximum(energies, 1e-200)) / (2 * np.pi)
        if self._softening > _SOFTENING_OF_TREES:
            size = _core.sum_from_root(limbs.parents, self.lengths).max()
            rates *= min(_RATE_OF_TREES / (size * rates[limbs.girths.argmax()] or 1), 1)
        return np.clip(rates, _SLOWEST, _FASTEST)

    def shifts(self, load: float) -> Floats:
        """About how far each point moves under this mean load, in the plant's units."""
        turns = limited(NUMPY, norms(self.gives)[:, None] * load)[:, 0]
        steps = self.limbs.lengths * turns * self.is_free
        return _core.sum_from_root(self.limbs.parents, steps).astype(np.float32)

    @cached_property
    def lean(self) -> float:
        """The angle about its foot that would move its area as far as a reference wind does."""
        rises = np.diff(self.places[:, 2], prepend=0) * (self.lengths > 0)
        turns = np.clip(self.gives[:, 2], -1, 1)
        shifts, heights = (
            _core.sum_from_root(self.limbs.parents, e) for e in (rises * turns, rises)
        )
        moved, height = (self._areas @ each[self._carriers] for each in (shifts, np.abs(heights)))
        return float(moved / (height or 1))
