"""The stages that reshape grown wood."""

from dataclasses import replace

import numpy as np

from .. import _core
from ..geometry import Mesh, rotations
from ..geometry.surfaces import Surface
from ..growth.confining import strays
from ..growth.directing import without
from ..meshing import leaf_meshes
from ..skeleton import Skeleton, buttresses, smoothing, thickness
from ..skeleton.foliage import Foliage
from ..skeleton.grafting import with_scanned_radii
from ..skeleton.rebuilding import cut_back, move_nodes, with_attributes, with_radii, with_settings
from ..util.arrays import Array, eased, indices_of, norms, rows, unit
from ..util.randomness import stream
from . import parameters as p
from .declaration import Context, Input, Kind, Stage
from .traits import Trait


class Prune(Stage):
    """Cuts off stubs and unwanted side branches."""

    category = "Shape"

    stubs: int = p.integer(
        1,
        "Stubs",
        "Removes side twigs of at most this many segments, which look like thorns",
        (0, 1000),
        (0, 10),
    )
    min_length: float = p.length(
        0,
        "Shortest Branch",
        "Removes side branches that are shorter than this",
        (0, 3),
        varies=True,
    )
    max_order: int = p.integer(
        100,
        "Highest Order",
        "Keeps branches up to this order: 0 is the trunk, 1 its limbs, 2 their branches",
        (0, 10_000),
        (0, 10),
    )
    mask: float = p.mask("It cuts only where this is a half or more")

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        own = context.varied(self, skeleton)
        parents = skeleton.parents
        depths = skeleton.sum_from_root(parents >= 0)
        segments = _core.max_beyond(parents, depths) - depths + 1
        lengths = skeleton.tip_distances + skeleton.segment_lengths
        # The longest way out of a fork always stays, so that no branch loses its end.
        is_side = skeleton.starts_side_branch(_core.main_children(parents, segments, lengths))
        is_cut = is_side & ((segments <= self.stubs) | (lengths < own.min_length))
        if len(skeleton.joins):
            is_cut &= skeleton.joins_beyond == 0  # a twig that closes a loop is no stub
        is_cut &= ~skeleton.is_pinned
        is_cut |= skeleton.branch_orders > self.max_order
        return cut_back(skeleton, skeleton.sum_from_root(is_cut & (own.mask >= 0.5)) == 0)


class Smooth(Stage):
    """Evens out the zigzag of growth, and sets how many segments a limb has."""

    category = "Shape"

    decimate: int = p.integer(
        1, "Decimate", "Keeps one node in this many, for a lighter mesh", (1, 1000), (1, 8)
    )
    relax: int = p.integer(
        2, "Relax", "Passes of smoothing. More makes flowing, calmer limbs", (0, 200), (0, 10)
    )
    subdivide: int = p.integer(
        1,
        "Subdivide",
        "Cuts each segment into this many, for round bends up close",
        (1, 16),
        (1, 4),
    )
    mask: float = p.mask("It acts only where this is a half or more")

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        only = context.selected(self, skeleton)
        if not only.any():
            return skeleton
        if self.decimate > 1:
            ids = skeleton.ids
            skeleton = skeleton if only.all() else with_attributes(skeleton, id=ids)
            skeleton = smoothing.decimate(skeleton, self.decimate, only)
            only = only[: len(skeleton)] if only.all() else only[indices_of(ids, skeleton.ids)]
        if self.relax > 0:
            skeleton = smoothing.relax(skeleton, self.relax, only=only)
        return (
            smoothing.subdivide(skeleton, self.subdivide, only) if self.subdivide > 1 else skeleton
        )


class Gnarl(Stage):
    """Makes limbs twist and elbow, as old wood does."""

    category = "Shape"

    amount: float = p.factor(
        0.3, "Gnarl", "How sharply the limbs bend", most=3, panel="main", varies=True
    )
    wavelength: float = p.length(
        0.4,
        "Bend Length",
        "The length of a twig's bends. Heavy limbs take longer",
        (0.001, 3),
        varies=True,
    )
    seed: int = p.random_seed("Picks other bends")
    mask: float = p.mask()

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        own = context.varied(self, skeleton)
        amount = own.amount * own.mask
        if not np.any(amount):
            return skeleton
        # Young twigs are still nearly straight, and so is the trunk, which carries most tips.
        ages = 1 - 0.6 / np.sqrt(skeleton.tip_counts)
        shares = skeleton.tip_counts / skeleton.at_root(skeleton.tip_counts)
        positions = _core.gnarl(
            skeleton.parents,
            skeleton.leading_children,
            skeleton.ids,
            skeleton.positions,
            own.wavelength * np.sqrt(np.sqrt(skeleton.tip_counts)),
            amount * ages * (1 - 0.85 * np.sqrt(shares)) * ~skeleton.is_pinned,
            stream(self.seed, "gnarl"),
        )
        return move_nodes(skeleton, positions)


class Droop(Stage):
    """Lets thin branches sag under their own weight, the more the nearer their tips."""

    category = "Shape"

    amount: float = p.real(
        0.2,
        "Droop",
        "How far the twigs bend down; below zero they sweep up",
        (-1, 1),
        (-1, 1),
        unit="factor",
        panel="main",
        varies=True,
    )
    bend_length: float = p.length(
        0.5,
        "Bend Length",
        "How long a twig takes to bend over. Short is limp",
        (0.001, 5),
        varies=True,
    )
    stiffness: float = p.factor(
        0.5,
        "Limb Stiffness",
        "High keeps limbs in place, so that only twigs hang",
        most=2,
        varies=True,
    )
    trail: float = p.real(
        0,
        "Trail",
        "Lengthens what hangs into streamers, as on a willow",
        (0, 50),
        (0, 10),
        varies=True,
    )
    mask: float = p.mask()

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        own = context.varied(self, skeleton)
        amount = own.amount * own.mask
        if not np.any(amount):
            return skeleton
        lengths = skeleton.segment_lengths
        give = skeleton.tip_counts ** (-2 * own.stiffness) * ~(
            skeleton.is_bare | skeleton.is_pinned
        )
        load = skeleton.sum_from_root(lengths * give / own.bend_length)
        sag = abs(amount) * (1 - np.exp(-load))
        directions = unit(skeleton.segments) * (1 - sag[:, None])
        directions[:, 2] -= np.copysign(sag, amount)
        stretch = lengths * (1 + own.trail * sag**2) / np.maximum(norms(directions), 1e-9)
        bent = directions * stretch[:, None]
        positions = skeleton.positions + skeleton.sum_from_root(bent - skeleton.segments)
        # What stood above its root comes to rest on the ground, and does not sink in.
        ground = skeleton.at_root(skeleton.positions[:, 2])
        floor = np.where(skeleton.positions[:, 2] >= ground, ground, -np.inf)
        sunk = positions[:, 2] < floor
        positions[sunk, 2] = floor[sunk]
        moved = move_nodes(skeleton, positions)
        if skeleton.barriers:  # what its wall or an obstacle has held up has not reached the ground
            sunk &= (moved.positions[:, 2] <= floor + 0.01 * lengths) & ~skeleton.normals.any(
                axis=1
            )
        is_lying = sunk & sunk[skeleton.parents_or_self]
        return cut_back(moved, skeleton.sum_from_root(is_lying) == 0)


class Thickness(Stage):
    """Gives every branch its radius. A traced trunk under a grown crown keeps its own."""

    category = "Shape"

    size_by: str = p.choice(
        "Set By",
        "Which end of the plant has the radius that you type",
        {"TIP": "The trunk follows from the twigs", "TRUNK": "The twigs follow from the trunk"},
    )
    tip_radius: float = p.length(
        0.008,
        "Tip Radius",
        "How thick the finest twigs are, before the taper",
        (0.0001, 0.1),
        only_if=("size_by", ("TIP",)),
        varies=True,
        panel="main",
    )
    trunk_radius: float = p.length(
        0.3,
        "Trunk Radius",
        "How thick the trunk is, before the flare",
        (0.0001, 2),
        only_if=("size_by", ("TRUNK",)),
        varies=True,
        panel="main",
    )
    exponent: float = p.real(
        2.2,
        "Exponent",
        "Low gives a stout trunk and fine twigs; high makes all branches alike",
        thickness.EXPONENT_RANGE,
        (1.5, 4),
    )
    model: str = p.choice(
        "Model",
        "What a branch's thickness follows",
        {
            "PIPE": "The number of tips that it feeds",
            "DESCENDANTS": "The number of nodes beyond it, so that it also tapers between forks",
        },
    )
    taper: float = p.factor(0, "Tip Taper", "Narrows each twig toward its point", most=0.96875)
    flare: float = p.factor(0, "Root Flare", "Widens the trunk where it meets the ground", most=5)
    blend: float = p.factor(
        0, "Fork Blend", "Lets a limb narrow gradually after a fork, not in a step", most=5
    )
    mask: float = p.mask()

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        own = context.varied(self, skeleton)
        if not np.any(own.mask):
            return skeleton
        radii = thickness.pipe_radii(skeleton.parents, self.exponent, self.model == "DESCENDANTS")
        radii *= own.tip_radius if self.size_by == "TIP" else own.trunk_radius / radii.max()
        plain = radii.astype(np.float32)
        for change, amount in (
            (thickness.blended, self.blend),
            (thickness.tapered, self.taper),
            (thickness.flared, self.flare),
        ):
            if amount > 0:
                radii = change(skeleton, radii, amount)
        is_pipe = self.model == "PIPE" and not context.fields and own.mask == 1
        if np.any(own.mask < 1):
            radii = skeleton.radii + (radii - skeleton.radii) * own.mask
            old = skeleton.attribute("pipe_radius")
            plain = (old + (plain - old) * own.mask).astype(np.float32)
        thick = with_radii(skeleton, radii, self.exponent if is_pipe else None)
        scanned = skeleton.attributes.get("scanned_radius")
        if scanned is not None and not scanned.all():
            return with_scanned_radii(thick)
        return with_attributes(thick, pipe_radius=plain)


class Buttresses(Stage):
    """Adds roots that run out of the trunk and into the ground, and a foot that never floats.
    Put it after whatever sets the thickness."""

    category = "Shape"
    traits = (Trait.USES_GROUND,)

    count: int = p.integer(
        7, "Roots", "For each trunk. With none, it gets only its foot", (0, 32), (0, 12)
    )
    size: float = p.real(
        0.42, "Root Size", "Their radius, over the trunk's", (0.02, 0.8), (0.1, 0.6)
    )
    reach: float = p.real(
        3,
        "Reach in Radii",
        "How far they run over the ground, in radii of the trunk",
        (0.2, 100),
        (1, 15),
    )
    seed: int = p.random_seed("Picks other roots")
    mask: float = p.mask("Only the trunks whose foot has a half or more get roots")
    sink: float = p.factor(0, "Sink", "Lets roots slope into the ground, and not lie on it as toes")
    dive: float = p.factor(
        0, "Dive", "Roots fall by this slope, so that the tree can stand on as steep a hill", most=2
    )

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        seed = stream(self.seed, "buttresses") >> 1
        form = buttresses.Buttresses(self.count, self.size, self.reach, seed, self.sink, self.dive)
        return buttresses.with_buttresses(skeleton, form, context.selected(self, skeleton))


# Of a leaf's extremes: the tip, and the leftmost and rightmost.
_PROBES = [-1, 4, 21]
_UP = np.array([0, 0, 1], np.float32)


class Clip(Stage):
    """Shears a plant to a solid, as a hedge is: no wood or leaf stands out of it, and the leaves
    at its face turn outward. Put it after Leaves."""

    category = "Shape"
    inputs = (Input("skeleton", Kind.SKELETON), Input("shape", Kind.MESH, is_optional=True))

    roughness: float = p.length(0.02, "Roughness", "How far some leaves still stand out", (0, 0.2))
    turn: float = p.factor(0.6, "Turn", "How far the outer leaves turn to lie in the face")
    mask: float = p.mask("It clips only where this is a half or more")

    def _turned(self, leaves: Foliage, shape: Surface, reach: Array) -> Array:
        closest = shape.closest_points(leaves.positions, 2 * float(reach.max()))
        shares = self.turn * eased(-np.minimum(closest.distances / reach, 2), -2, -0.5)[:, None]
        own = rotations.rotated(leaves.rotations, _UP)
        wanted = unit(np.where(shares > 0, closest.normals, 0) + 0.35 * _UP)
        return rotations.facing(leaves.rotations, own + (wanted - own) * shares + 1e-3 * wanted)

    def _sheared(self, leaves: Foliage, shape: Surface) -> Foliage:
        extremes = (
            rows(leaf_meshes.extremes(leaves.forms), leaves.form_indices)
            * leaves.sizes[:, None, None]
        )
        reach = norms(extremes[:, -1]) + 1e-30
        turns = self._turned(leaves, shape, reach).astype(np.float32)
        extremes = rotations.rotated(turns[:, None], extremes)
        positions, allowed = leaves.positions.copy(), self.roughness * (leaves.randoms * 1000 % 1)
        # At an edge of the shape, different corners are nearest to different faces.
        probes = [extremes.mean(axis=1), *extremes.transpose(1, 0, 2)[_PROBES]]
        tried = np.arange(len(leaves))
        for _ in range(2):
            for probe in probes:
                points = (positions + probe)[tried]
                closest = shape.closest_points(points, 1.5 * float(reach.max()))
                is_near = np.isfinite(closest.distances)
                near, normals = tried[is_near], closest.normals[is_near]
                away = unit((points - closest.places)[is_near])
                is_outside = np.einsum("ij,ij->i", away, normals) > 0.1
                normals[is_outside] = away[is_outside]
                offsets = (positions[near] - closest.places[is_near])[:, None]
                out = np.einsum("ijk,ik->ij", extremes[near] + offsets, normals).max(axis=1)
                positions[near] -= normals * np.maximum(out - allowed[near], 0)[:, None]
            tried = np.flatnonzero((positions != leaves.positions).any(axis=1))
        return replace(leaves, positions=positions, rotations=turns)

    def run(self, context: Context, skeleton: Skeleton, shape: Mesh | None) -> Skeleton:
        is_clipped = context.selected(self, skeleton)
        if not (shape and len(shape.vertices) and is_clipped.any()):
            return skeleton
        if not (len(shape.triangles) and shape.surface.has_inside):
            raise ValueError("The shape has no volume to clip to: put a Solid node before it")
        spared_ids = skeleton.ids[~is_clipped]
        skeleton = with_attributes(skeleton, id=skeleton.ids)
        cut = without(skeleton, strays(skeleton, shape.surface, may_reach_in=True) & is_clipped)
        is_spared = np.isin(cut.ids, spared_ids)[cut.foliage.nodes]
        inside = np.flatnonzero(shape.surface.holds(cut.foliage.positions) & ~is_spared)
        leaves, spared = (cut.foliage.subset(each) for each in (inside, np.flatnonzero(is_spared)))
        leaves = self._sheared(leaves, shape.surface) if len(leaves) else leaves
        return with_settings(
            cut, foliage=spared.joined(leaves), outlines=(*cut.outlines, shape.surface)
        )
