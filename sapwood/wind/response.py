"""Gusts, and how a bone answers them. Each is a sum of sines, so any frame can be had alone.

The same arithmetic makes Geometry Nodes, and runs on arrays of one or three columns.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..util import checks

# A number, a vector or a field of either.
Value = Any

REFERENCE_SPEED, USUAL_SPEED, MOST_SPEED = 10, 8, 40  # in m/s
# Foliage folds up in a gale, so drag rises more slowly than with the speed's square.
_DRAG_POWER = 1.5
# In hertz, and as shares of the mean load.
GUST_RATES, GUST_SHARES = (0.047, 0.113, 0.271), (0.34, 0.3, 0.2)
# Gusts cross a site at this many m/s. If that followed a keyed Wind Speed, they would race.
GUST_TRAVEL = 8
# A damped beam answers turbulence within a narrow band round its own rate.
_ALONG, _ACROSS = (0.9, 1, 1.13), (0.95, 1.04, 1.22)
_ALONG_LEADS, _ACROSS_LEADS = (0, 2.1, 4.4), (1.3, 5.2, 3)
_SWING = 0.42  # of one that has a rate of 1 Hz, over its mean bend
_MOST_TURN = 1.25  # in radians: wood that streams in the wind turns no further


class Maths(NamedTuple):
    sin: Callable[..., Value]
    floor: Callable[..., Value]
    minimum: Callable[..., Value]
    maximum: Callable[..., Value]
    dot: Callable[..., Value]
    cross: Callable[..., Value]


def _dot(first: Value, second: Value) -> Value:
    return np.sum(np.multiply(first, second), axis=-1, keepdims=True)


NUMPY = Maths(np.sin, np.floor, np.minimum, np.maximum, _dot, np.cross)


def mean_load(speed: Value, strength: Value) -> Value:
    """Over that of a steady wind of the reference speed."""
    return (speed / REFERENCE_SPEED) ** _DRAG_POWER * strength


@dataclass(frozen=True, kw_only=True)
class Breeze:
    """The settings of a wind that is baked into an armature."""

    speed: float = USUAL_SPEED
    strength: float = 1
    direction: tuple[float, float, float] = (1, 0, 0)
    pace: float = 1
    seconds: float = 4  # of its loop

    def __post_init__(self) -> None:
        checks.number("The wind's speed", self.speed, 0, math.inf)
        checks.number("An armature's loop, in seconds,", self.seconds, 1e-3, 120)

    @property
    def load(self) -> float:
        return float(mean_load(self.speed, self.strength))


@dataclass(frozen=True)
class Clock:
    maths: Maths
    span: Value  # the seconds of motion in a loop, or else in a second
    time: Value  # the share of the loop that has passed, or else the seconds
    is_loop: Value  # 1 or 0

    def wave(self, hertz: Value, lead: Value) -> Value:
        """A sine. A loop holds whole cycles, and one that it has to hurry is weaker."""
        maths, cycles = self.maths, self.span * hertz
        whole = maths.maximum(maths.floor(cycles + 0.5), 1)
        turns = ((whole - cycles) * self.is_loop + cycles) * self.time
        return maths.sin(turns * math.tau + lead) * maths.minimum(cycles + (1 - self.is_loop), 1)


@dataclass(frozen=True)
class Wind:
    clock: Clock
    along: Value  # a unit vector
    speed: Value
    strength: Value
    steadiness: Value = 1  # 0 leaves only the swinging

    @cached_property
    def across(self) -> Value:
        return self.clock.maths.cross(self.along, (0, 0, 1))

    @cached_property
    def mean_load(self) -> Value:
        return mean_load(self.speed, self.strength)

    def load(self, downwind: Value, aside: Value) -> Value:
        """With its gusts, at a place in metres."""
        maths = self.clock.maths
        downwind = maths.sin(aside * 0.09) * 7 + downwind  # no front is straight
        leads = downwind * tuple(-math.tau * each / GUST_TRAVEL for each in GUST_RATES)
        gusts = self.clock.wave(GUST_RATES, leads)
        return (maths.dot(gusts, GUST_SHARES) + 1) * self.mean_load

    def turn(self, load: Value, give: Value, rate: Value, phase: Value) -> Value:
        """A bone's against its parent, as an axis times an angle."""
        wave, dot = self.clock.wave, self.clock.maths.dot
        along = wave(rate * _ALONG, phase + _ALONG_LEADS)
        across = wave(rate * _ACROSS, phase + _ACROSS_LEADS)
        swing = self.along * dot(along, (0.35, 0.7, 0.3)) + self.across * dot(
            across, (0.3, 0.4, 0.15)
        )
        swing = swing + dot(along - across, (0.25, 0.2, -0.15)) * (0, 0, 1)
        # Turbulence has less energy at higher rates.
        push = swing * (rate**-0.3 * _SWING) + self.along * self.steadiness
        return self.clock.maths.cross(give, push * load)


def limited(maths: Maths, turn: Value, most: float = _MOST_TURN) -> Value:
    return turn * (maths.dot(turn, turn) / most**2 + 1) ** -0.5
