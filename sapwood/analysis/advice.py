"""What went wrong with a growth, in a sentence, and the settings that fix it."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from .. import _core
from ..skeleton import Record, Skeleton
from ..util import checks
from ..util.arrays import norms, rows


class Advice(NamedTuple):
    topic: str
    sentence: str
    # Settings that both `grow` and the Grow stage take, except for `max_iterations`.
    cure: Mapping[str, float]


def advise(skeleton: Skeleton, spacing: float | None = None) -> list[Advice]:
    """Empty if all is well. `spacing` is the attractors', if it is known already."""
    record = skeleton.record
    if record is None:
        return []
    spacing = _core.point_spacing(record.attractors) if spacing is None else spacing
    return [*_on_lengths(record, spacing), *_on_the_end(record, spacing)]


def _on_lengths(record: Record, spacing: float) -> Iterator[Advice]:
    step, kill, reach = record.step, record.kill_distance, record.influence_distance
    if kill < step:
        yield Advice(
            "kill_distance",
            f"The kill distance ({kill:.3g}) is under the step ({step:.3g}), "
            "so branches overshoot their attractors and turn back.",
            {"kill_distance": 2 * step},
        )
    if reach < spacing:
        yield Advice(
            "reach",
            f"The reach ({reach:.3g}) is under the attractors' spacing ({spacing:.3g}), "
            "so branches stop at the first gap.",
            {"influence_distance": max(4 * spacing, 2 * kill)},
        )
    if 0 < 1.5 * spacing < step:
        yield Advice(
            "crowded",
            f"The attractors lie {spacing:.3g} apart, too close for a step of {step:.3g}: "
            "most are reached in passing, and add no twigs.",
            {"step": spacing / 2, "kill_distance": spacing},
        )


def _on_the_end(record: Record, spacing: float) -> Iterator[Advice]:
    if record.stop == "node_cap":
        yield Advice(
            "cap",
            f"Growth stopped at the cap of {record.max_nodes:,} nodes, before it was done.",
            {"max_nodes": min(4 * record.max_nodes + 1000, checks.MAX_NODES)},
        )
    elif record.stop == "iteration_cap":
        yield Advice(
            "cap",
            f"Growth stopped at the cap of {record.max_iterations:,} iterations.",
            {"max_iterations": min(4 * record.max_iterations + 100, 2**31 - 1)},
        )
    if record.influence_distance < math.inf and np.mean(record.reached_by >= 0) < 0.5:
        nearest = rows(record.roots, _core.nearest_points(record.roots, record.attractors))
        distance = float(norms(record.attractors - nearest).min())
        if distance > record.influence_distance:
            yield out_of_reach(distance, record.influence_distance, spacing)


def out_of_reach(distance: float, reach: float, spacing: float) -> Advice:
    return Advice(
        "root",
        f"The root is {distance:.3g} from the nearest attractor, beyond the reach ({reach:.3g}).",
        {"influence_distance": distance + 4 * spacing},
    )
