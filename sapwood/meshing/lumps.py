"""Knots, stubs, burls and a hollow, as capsules that the core adds to the wood or cuts from it.

All lengths are in cells.
"""

import itertools
import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..util.arrays import Array, dots, indices_of, unit
from ..util.randomness import stream, uniform
from .age_marks import CloseUp
from .axes import Axes, tangents

# A branch that fell within this share of the tree's life has not healed over.
_HEALING = 0.2


@dataclass
class Lumps:
    # Rows of start, end, two radii and the fillet's width, which is negative for a cut.
    capsules: list[tuple[float, ...]] = field(default_factory=list)
    # Rows of a centre and a radius, within which the bark is scarred.
    scars: list[tuple[float, ...]] = field(default_factory=list)

    def add(self, start: Array, end: Array, radii: tuple[float, float], blend: float) -> None:
        self.capsules.append((*start, *end, *radii, blend))


class _Site(NamedTuple):
    """A place on a limb's axis, and a way out of it."""

    centre: Array
    radius: float
    along: Array
    out: Array
    side: Array

    def at(self, out: float, along: float = 0, side: float = 0) -> Array:
        """`out` is from the bark."""
        return self.centre + (self.radius + out) * self.out + along * self.along + side * self.side


def _sites(axes: Axes, samples: Array, towards: Array) -> list[_Site]:
    alongs = tangents(axes, samples)
    outs = unit(towards - alongs * dots(towards, alongs)[:, None])
    columns = axes.positions[samples], axes.radii[samples], alongs, outs, np.cross(alongs, outs)
    return [_Site(*each) for each in zip(*columns, strict=True)]


def _add_knot(lumps: Lumps, site: _Site, size: float) -> None:
    """A ring of callus round a dimple."""
    lumps.add(site.at(-site.radius, -size), site.at(-0.45 * size), (size, size), size)
    if size > 1.8:
        dimple = site.at(0.72 * size)
        lumps.add(dimple, dimple, (0.45 * size,) * 2, -0.3 * size)
    lumps.scars.append((*site.at(0.35 * size), 1.35 * size))


def _add_stub(lumps: Lumps, site: _Site, size: float, lean: float, draws: Array) -> None:
    """Snapped off at a slant, with a splinter on one side."""
    length = size * (1.5 + 2.5 * draws[0])
    end = site.at(length, lean * length)
    lumps.add(site.at(-site.radius, -lean * site.radius), end, (1.4 * size, size), 1.5 * size)
    aside = size * (np.cos(6.3 * draws[1]) * site.along + np.sin(6.3 * draws[1]) * site.side)
    socket = end + 0.75 * size * site.out + 0.45 * aside
    lumps.add(socket, socket + size * site.out, (0.95 * size, 1.2 * size), -0.2)
    lumps.scars.append((*end, 2.5 * size))


def _add_marks(lumps: Lumps, axes: Axes, nodes: Array, close_up: CloseUp) -> None:
    thick = np.flatnonzero(axes.is_thick)
    seats = indices_of(nodes[thick], close_up.nodes)
    draws = uniform(3 * len(seats), stream(close_up.recipe.seed, "knots")).reshape(-1, 3)
    chosen = np.flatnonzero((seats >= 0) & (draws[:, 2] < close_up.recipe.knots))
    samples, radii = axes.nearest_to(thick[seats[chosen]]), close_up.radii[chosen] / axes.cell
    girths = axes.radii[samples]
    sizes = np.minimum(
        np.maximum(2.2 * radii, girths * (0.12 + 0.12 * draws[chosen, 0])), girths / 2
    )
    sites = _sites(axes, samples, close_up.directions[chosen])
    for i, site, radius, size in zip(chosen, sites, radii.tolist(), sizes.tolist(), strict=True):
        at = site.at(0).tolist()
        is_crowded = any(math.dist(at, each[:3]) < 2.2 * (each[3] + size) for each in lumps.scars)
        if size < 1 or is_crowded or not site.out.any():
            continue
        if close_up.ages[i] < _HEALING and radius > 0.6:
            lean = float(close_up.directions[i] @ site.along)
            _add_stub(lumps, site, min(max(radius, 1.2), size), lean, draws[i])
        else:
            _add_knot(lumps, site, size)


def _on_trunk(axes: Axes, radii_up: float, turns: float) -> _Site:
    """So many of its own radii up the first trunk."""
    sample = min(round(2 * radii_up), int(axes.offsets[1]) - 1)  # samples are half a radius apart
    angle = 2 * np.pi * turns
    return _sites(axes, np.array([sample]), np.array([(np.sin(angle), -np.cos(angle), 1e-3)]))[0]


def _add_burl(lumps: Lumps, axes: Axes, seed: int) -> None:
    draws = uniform(63, seed).reshape(-1, 3)
    site = _on_trunk(axes, 2 + 5 * draws[0, 0], draws[0, 1])
    size = site.radius * (0.35 + 0.25 * draws[0, 2])
    lumps.add(site.at(-0.35 * size), site.at(-0.35 * size), (size, size), 0.5 * size)
    for way in unit(draws[1:] - (0.1, 0.5, 0.5)) * size:
        wart = site.at(0.85 * way[0] - 0.35 * size, 0.95 * way[1], 0.85 * way[2])
        lumps.add(wart, wart, (max(0.28 * size, 0.1),) * 2, 0.1 * size)


def _add_hollow(lumps: Lumps, axes: Axes, share: float) -> None:
    """A chamber in the trunk, behind an upright opening with rolled lips. It faces -Y."""
    site = _on_trunk(axes, 3.2, 0)
    width, inward = site.radius * (0.15 + 0.27 * share), -site.radius
    angles = np.linspace(0, 2 * np.pi, 17)
    sides = 1.15 * width * np.sin(angles) * (1 - 0.25 * np.cos(angles))
    sunk = np.sqrt(site.radius**2 - sides**2) - site.radius - 0.2 * width
    lips = [site.at(*each) for each in zip(sunk, 2.3 * width * np.cos(angles), sides, strict=True)]
    for start, end in itertools.pairwise(lips):
        lumps.add(start, end, (max(0.36 * width, 0.1),) * 2, 0.15 * width)
    for height in np.linspace(-1.2, 1.4, 7) * width:
        radius = max(width * (0.85 - 0.2 * (height / width) ** 2), 0.1)
        lumps.add(site.at(inward, height), site.at(width, height), (radius, radius), -0.1 * width)
    chamber = (site.radius * (0.35 + 0.25 * share),) * 2
    lumps.add(site.at(inward, -2 * width), site.at(inward, 2 * width), chamber, -0.3 * width)
    lumps.scars += [(*site.at(inward, up * width), 1.15 * site.radius) for up in (-2, 0, 2)]


def lumps_on(axes: Axes, nodes: Array, close_up: CloseUp) -> Lumps:
    """`nodes` has the skeleton's node at each point of the limbs."""
    lumps, recipe = Lumps(), close_up.recipe
    _add_marks(lumps, axes, nodes, close_up)
    for number in range(recipe.burls):
        _add_burl(lumps, axes, stream(recipe.seed, f"burl {number}"))
    if recipe.hollow:
        _add_hollow(lumps, axes, recipe.hollow)
    return lumps
