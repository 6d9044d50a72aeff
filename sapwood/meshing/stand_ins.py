"""Light meshes that stand for a tree far from the camera."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..geometry import rotations
from ..skeleton.layers import Layer, is_attached
from ..util.arrays import Array, Floats, diagonal, norms, unit
from . import Draft, reduction
from .combining import combine
from .copies import Copies
from .dark_feet import with_dark_feet
from .instances import Stored
from .leaves import Budgeted, Form, Leaves
from .limbs import Limbs
from .plant_parts import TWIG_COLOR, Tissue, is_of
from .tables import NO_TABLE

# Of a budget, with leaves and without.
_WOOD_SHARE, _BARE_WOOD_SHARE = 0.2, 0.5
# A triangle that stands for twigs: its width over its length, and that over the plant's size.
_TWIG_WIDTH, _LONGEST_TWIG = 0.04, 0.08
# If fewer whole fronds or tufts fit, or under a tenth of them, each becomes two triangles.
_LEAST_FRONDS = 12
# Left out: husks shorter than this share of the plant, and fruit under this share of all area.
_SHORTEST_HUSK, _LEAST_FRUIT = 0.04, 0.02
# The two needles that stand for a shoot are this share of its length.
_NEEDLES_LENGTH = 0.7
# Each limb that is kept costs about this many triangles, or more.
_TRIANGLES_A_LIMB = 8
# Real leaves, and needles most, shade each other more than a few large ones do.
_SHADE, _NEEDLES_SHADE = 0.95, 0.67


class StandIn(NamedTuple):
    draft: Draft
    # For how many real leaves each of its own stands. It is 1 for blades, which must stay whole.
    leaves_in_one: int


class _Seen(NamedTuple):
    """Areas, as seen from a side on average."""

    foliage: float
    needles: float  # of that
    twigs: float  # of sprays and sprigs
    twig_color: Array

    @classmethod
    def of(cls, leaves: Leaves, stored: Stored) -> "_Seen":
        squares = np.bincount(leaves.kinds, leaves.sizes**2, len(leaves.full))

        def area(tissue: Tissue | None = None) -> float:
            own = (
                norms(form.normals)[is_of(form.uvs[1::3, 1], tissue) if tissue else ...].sum() / 2
                for form in leaves.full
            )
            return float(np.fromiter(own, float) @ squares)

        wood, table = stored.spray_wood, stored.instances
        lengths = norms(np.diff(wood["position"], axis=0)) * (np.diff(wood["limb_id"]) == 0)
        count = table["spray"].max(initial=0) + 1
        sprays = np.bincount(wood["spray"][1:], lengths * wood["radius"][1:], count)[table["spray"]]
        sprays = sprays * table["leaf_size"] ** 2 * (np.pi / 2)
        # A blade shows half of its area, and a twig a quarter.
        sprigs = area(Tissue.WOOD) / 4
        twigs = sprigs + sprays.sum() + 1e-30
        color = sprigs * np.array(TWIG_COLOR) + np.einsum("i,ij", sprays, table["tint"][:, :3])
        return cls(area() / 2 - 2 * sprigs, area(Tissue.NEEDLE) / 2, twigs, color / twigs)

    def mixed(self, colors: Array) -> Floats:
        """The leaves' colours from afar, where twigs that a stand-in lacks show among them."""
        shade = _SHADE + (_NEEDLES_SHADE - _SHADE) * self.needles / self.foliage
        share = self.twigs / (self.foliage + self.twigs)
        return ((colors + (self.twig_color - colors) * share) * shade).astype(np.float32)


def _few_needles(form: Form) -> Form:
    """A conifer's single leaf is a whole shoot. So few of those fit that they would leave gaps."""
    if not is_of(form.uvs[1::3, 1], Tissue.NEEDLE).all():
        return form
    # A leaf may only grow to a certain size, which two needles would not fill.
    gain = _NEEDLES_LENGTH * diagonal(form.corners) / diagonal(form.corners[:6])
    return Form(form.corners[:6] * np.float32(gain), form.uvs[:6], form.materials[:2], form.layer)


def _wider(form: Form, times: float) -> Form:
    """Each triangle, across its longest edge, until it is about as wide as it is long."""
    corners = form.corners.reshape(-1, 3, 3)
    edges = corners - np.roll(corners, 1, axis=1)
    longest = edges[np.arange(len(edges)), np.square(edges).sum(axis=2).argmax(axis=1)]
    across = unit(np.cross(form.normals, longest))[:, None]
    gains = np.minimum(norms(longest) ** 2 / (norms(form.normals) + 1e-30), times) - 1
    sideways = np.sum((corners - corners.mean(axis=1, keepdims=True)) * across, axis=2)
    corners = corners + across * (sideways * gains[:, None])[..., None]
    return replace(form, corners=corners.reshape(-1, 3).astype(np.float32))


def _widened(few: Budgeted, area: float) -> list[Copies]:
    """Where leaves may get no longer, they get wider, up to this area in all."""
    times = area / (few.leaves.area(few.forms) or 1)
    return few.leaves.copies([_wider(form, times) for form in few.forms])


def _blades(leaves: Leaves, triangles: int) -> list[Copies]:
    """They make a plant's outline, so there must be enough of them."""
    few = leaves.within(triangles, False)
    if len(few.leaves) < min(max(len(leaves) // 10, _LEAST_FRONDS), len(leaves)):
        few = replace(leaves, simple=leaves.single).within(triangles, False)
    return _widened(few, leaves.area(leaves.full))


def _without_details(leaves: Leaves, size: float) -> Leaves:
    """Once they were few and large, husks would double a trunk, and one cone would stand out."""
    is_left_out = (leaves.layers == Layer.HUSKS) & (leaves.sizes < _SHORTEST_HUSK * size)
    is_fruit = leaves.layers == Layer.FRUIT
    fruit = leaves.subset(np.flatnonzero(is_fruit))
    if fruit.area(leaves.simple) < _LEAST_FRUIT * leaves.area(leaves.simple):
        is_left_out |= is_fruit
    return leaves.subset(np.flatnonzero(~is_left_out)) if is_left_out.any() else leaves


def _twigs(limbs: Limbs, kept: int, count: int) -> list[Copies]:
    """Thin triangles with the area of all but so many of the largest limbs, and along those."""
    sizes = reduction.patches_of(limbs)
    is_dropped = (sizes < np.sort(sizes)[-kept])[limbs.owners]
    seen = np.cumsum(limbs.lengths * limbs.radii * is_dropped, dtype=float) * (np.pi / 2)
    if not (seen[-1] and count):
        return []
    points = np.searchsorted(seen, (np.arange(count) + 0.5) * (seen[-1] / count))
    before, places = limbs.positions[points - 1], limbs.positions[points]
    length = min((4 * seen[-1] / (_TWIG_WIDTH * count)) ** 0.5, _LONGEST_TWIG * diagonal(places))
    half = _TWIG_WIDTH / 2
    corners = np.array([(-half, -0.5, 0), (half, -0.5, 0), (0, 0.5, 0)], np.float32)
    shape = Form(corners, corners[:, :2], np.zeros(1, np.int32)).shape
    turns = rotations.between(np.broadcast_to(2 * corners[2], places.shape), unit(places - before))
    lengths = np.full(count, length, np.float32)
    return [Copies(shape, places, turns, lengths, limbs.colors[points], limbs.gives[points], {})]


def stand_ins(
    stored: Stored,
    budgets: Sequence[int],
    own_leaves: Sequence[Form] = (),
    has_own_bark: bool = False,
) -> list[StandIn]:
    """One for each budget, from the largest down. Its few leaves have the area of all."""
    plant = combine(replace(stored, spray_wood=NO_TABLE))
    leaves = Leaves.of(plant, own_leaves)
    seen = _Seen.of(leaves, stored)
    is_leafy, real = seen.foliage > seen.twigs, 0
    # Leaves hide the twigs of their sprays.
    shown = (plant if is_leafy else combine(stored)).wood
    stoutest = limbs = Limbs.of(shown if has_own_bark else with_dark_feet(shown))
    has_blades = any(is_attached(form.shape) for form in stored.forms)
    if is_leafy and not has_blades:
        single = list(map(_few_needles, leaves.single))
        leaves = replace(leaves, colors=seen.mixed(leaves.colors), single=single)
        real = int(leaves.costs(leaves.simple).sum())
    leaves, made = _without_details(leaves, diagonal(limbs.positions)), []
    for budget in budgets:
        wood = int(budget * (_WOOD_SHARE if is_leafy else _BARE_WOOD_SHARE))
        stoutest = reduction.largest(stoutest, wood // _TRIANGLES_A_LIMB)
        kept, sides = reduction.within(stoutest, wood, False)
        bark = kept.mesh(sides, False)
        rest = max(budget - len(bark), 0)
        share, crown = rest if is_leafy else rest // 2, []
        if leaves and has_blades:
            crown = _blades(leaves, share)
        elif leaves:
            crown = _widened(leaves.within(share, False), leaves.area(leaves.simple))
        if not is_leafy:
            crown += _twigs(limbs, len(kept.sizes), rest - sum(map(len, crown)))
        draft = Draft(bark, crown, float(stoutest.gives.max()), {})
        made.append(StandIn(draft, max(real // (sum(map(len, crown)) or 1), 1)))
    return made
