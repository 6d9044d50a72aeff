"""The forces: vector fields for a grower's Tropism."""

import numpy as np

from ..fields import Field
from ..fields.field import as_numbers, as_vectors
from ..geometry import Mesh
from ..geometry.nearest import nearest_on
from ..util.arrays import Array, Vector, eased, norms, unit
from ..util.randomness import smooth_noise, stream
from . import parameters as p
from .declaration import Context, Input, Kind
from .field import POSITION, FieldStage, check_picked


class _Force(FieldStage):
    category = "Force"

    plus: Vector = p.vector((0, 0, 0), "Plus", "Another force, which is added", 1, varies=True)
    strength: float = p.real(
        0.4,
        "Strength",
        "1 is as strong as the pull of all attractors",
        (-100, 100),
        (-2, 2),
        panel="field",
        varies=True,
    )

    def added(self, context: Context, pushes: Field) -> Field:
        def total(others: Array, strength: Array, own: Array) -> Array:
            return as_vectors(others) + as_vectors(strength) * own

        return Field.of(total, *self.wired(context, "plus", "strength"), pushes)


def _reach() -> float | None:
    return p.length(
        None,
        "Reach",
        "It fades to nothing at this distance",
        (0.01, 30),
        auto="Unlimited",
        manual=5,
    )


def _faded(pushes: Array, offsets: Array, reach: float | None) -> Array:
    return pushes if reach is None else pushes * (1 - eased(norms(offsets), 0, reach))[:, None]


class Wind(_Force):
    """A prevailing wind, which grows stronger with height. Wire it to a grower's Tropism."""

    direction: Vector = p.vector((1, 0, 0), "Direction", "Where it blows to", 1)
    shelter: float = p.length(2, "Shelter", "The height at which it has half its strength", (0, 20))
    gusts: float = p.factor(0, "Gusts", "Makes it stray from place to place", most=5)
    seed: int = p.random_seed("Picks other gusts")

    def run(self, context: Context) -> Field:
        def blown(heights: Array, points: Array | None = None) -> Array:
            pushes = unit(np.array([self.direction]))
            if points is not None:
                seeds = (stream(self.seed, f"gusts {axis}") for axis in "xyz")
                strays = [smooth_noise(points / (self.shelter or 1), seed) for seed in seeds]
                pushes = pushes + 4 * self.gusts * (np.column_stack(strays) - 0.5)
            above = np.maximum(as_numbers(heights, "The height"), 1e-30)
            return pushes * (above / (above + self.shelter))[:, None]

        reads = (Field.attribute("height"), *[POSITION] * (self.gusts > 0))
        return self.added(context, Field.of(blown, *reads))


class Attract(_Force):
    """Pulls toward an object; or, with a Strength below zero, pushes away from it."""

    inputs = (Input("mesh", Kind.MESH),)

    reach: float | None = _reach()

    def run(self, context: Context, mesh: Mesh) -> Field:
        check_picked(mesh)

        def pulled(points: Array) -> Array:
            offsets = nearest_on(mesh, points).offsets
            return _faded(unit(offsets), offsets, self.reach)

        return self.added(context, Field.of(pulled, POSITION))


class Vortex(_Force):
    """Swirls round an axis."""

    centre: Vector = p.vector((0, 0, 0), "Centre", "A point on the axis", 20, unit="length")
    axis: Vector = p.vector((0, 0, 1), "Axis", "It turns anticlockwise, seen from this side", 1)
    inward: float = p.real(0, "Inward", "Also pulls toward the axis", (-10, 10), (-1, 1))
    reach: float | None = _reach()

    def run(self, context: Context) -> Field:
        def swirled(points: Array) -> Array:
            axis = unit(np.array([self.axis]))
            round_it = np.cross(axis, points - self.centre)
            pushes = unit(round_it) + self.inward * np.cross(axis, unit(round_it))
            return _faded(pushes, round_it, self.reach)

        return self.added(context, Field.of(swirled, POSITION))


class CurveFlow(_Force):
    """Flows along the nearest curve, the way that it was drawn."""

    label = "Curve Flow"
    inputs = (Input("curves", Kind.MESH),)

    inward: float = p.real(0.5, "Inward", "Also pulls toward the curve", (-10, 10), (-1, 2))
    reach: float | None = _reach()

    def run(self, context: Context, curves: Mesh) -> Field:
        check_picked(curves)
        if len(curves.triangles) or not len(curves.edges):
            raise ValueError("Its Curves input needs curves or loose edges, and no faces")

        def flowing(points: Array) -> Array:
            offsets, tangents = nearest_on(curves, points)
            return _faded(tangents + self.inward * unit(offsets), offsets, self.reach)

        return self.added(context, Field.of(flowing, POSITION))
