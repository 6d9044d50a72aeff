"""Figures that explain a plant."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..geometry import networks, planes
from ..skeleton import Skeleton, Stop
from ..skeleton.proximity import offsets_from_wood
from ..util.arrays import norms
from . import measures

_STOPS: dict[Stop, str] = {
    "growing": "still growing",
    "all_reached": "all reached",
    "out_of_reach": "the rest are out of reach",
    "node_cap": "at the node cap",
    "iteration_cap": "at the iteration cap",
}
# Parallel veins one unit apart are on average this far from the points between them.
_MEAN_GAP_IN_A_PLANE, _MEAN_GAP_IN_SPACE = 0.25, 0.383
_MOST_PROBES = 20_000
BREAST_HEIGHT = 1.3  # in metres, where foresters measure a trunk


class PipeIdentity(NamedTuple):
    """Both sides of root radius^n = tips x tip radius^n, before any flare or taper."""

    exponent: float
    roots: float
    tips: float


@dataclass(frozen=True)
class Readout:
    """A figure that does not apply to the plant is None."""

    nodes: int
    tips: int
    forks: int
    joins: int
    leaves: int
    iterations: int
    total_length: float
    reached_share: float | None
    stop: Stop | None
    vein_spacing: float | None
    median_fork_angle: float | None
    pipe: PipeIdentity | None
    height: float | None
    breast_diameter: float | None
    wood_volume: float

    def rows(self) -> list[tuple[str, str]]:
        """Labels and values, for display."""
        pipe = self.pipe
        entries = [
            ("Nodes", self.nodes, ","),
            ("Tips", self.tips, ","),
            ("Forks", self.forks, ","),
            ("Joins", self.joins or None, ","),
            ("Leaves", self.leaves or None, ","),
            ("Iterations", self.iterations, ","),
            ("Total length", self.total_length, ",.5g"),
            ("Height", self.height, ".4g"),
            ("Diameter at 1.3", self.breast_diameter, ".3g"),
            ("Wood volume", self.wood_volume, ".3g"),
            ("Reached", self.reached_share, ".1%"),
            ("Stopped", self.stop and _STOPS[self.stop], ""),
            ("Vein spacing", self.vein_spacing, ".3g"),
            ("Median fork", self.median_fork_angle and f"{self.median_fork_angle:.1f}°", ""),
            (f"Root r^{pipe.exponent:.3g}" if pipe else "", pipe and pipe.roots, ".4g"),
            (f"Tips × r^{pipe.exponent:.3g}" if pipe else "", pipe and pipe.tips, ".4g"),
        ]
        return [(label, format(value, form)) for label, value, form in entries if value is not None]


def _vein_spacing(skeleton: Skeleton) -> float | None:
    """From how far the reached attractors lie from the nearest segment."""
    probes = skeleton.attractors[skeleton.reached_by >= 0]
    if not len(probes):
        return None
    probes = probes[:: len(probes) // _MOST_PROBES + 1]
    gaps = norms(offsets_from_wood(skeleton, probes)[1])
    is_flat = planes.normal_of(probes) is not None
    return float(gaps.mean() / (_MEAN_GAP_IN_A_PLANE if is_flat else _MEAN_GAP_IN_SPACE))


def _pipe_identity(skeleton: Skeleton) -> PipeIdentity | None:
    if skeleton.exponent is None:
        return None
    powers = skeleton.attribute("pipe_radius").astype(np.float64) ** skeleton.exponent
    roots, tips = (float(powers[each].sum()) for each in (skeleton.parents < 0, skeleton.is_tip))
    return PipeIdentity(skeleton.exponent, roots, tips)


def read_out(skeleton: Skeleton) -> Readout:
    record, angles = skeleton.record, measures.fork_angles(skeleton)
    join_lengths = networks.link_lengths(skeleton.positions, skeleton.joins)
    is_reached = skeleton.reached_by >= 0
    return Readout(
        nodes=len(skeleton),
        tips=int(skeleton.is_tip.sum()),
        forks=int((skeleton.child_counts > 1).sum()),
        joins=len(skeleton.joins),
        leaves=len(skeleton.foliage),
        iterations=record.iterations if record else int(skeleton.birth.max()),
        total_length=float(skeleton.segment_lengths.sum() + join_lengths.sum()),
        reached_share=float(is_reached.mean()) if len(is_reached) else None,
        stop=skeleton.stop if record or skeleton.stop != "all_reached" else None,
        vein_spacing=_vein_spacing(skeleton),
        median_fork_angle=float(np.median(angles)) if len(angles) else None,
        pipe=_pipe_identity(skeleton),
        height=measures.height(skeleton) or None,
        breast_diameter=measures.diameter_at(skeleton, BREAST_HEIGHT),
        wood_volume=measures.wood_volume(skeleton),
    )
