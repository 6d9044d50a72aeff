"""The data of a plant's charts. Blender's panel and `plots` each draw them."""

from typing import Literal, NamedTuple

import numpy as np

from ..skeleton import Record, Skeleton
from ..util.arrays import Array
from . import measures

_MOST_DOTS = 3000


class Series(NamedTuple):
    name: str
    style: Literal["line", "bars", "dots"]
    x: Array
    y: Array


class Chart(NamedTuple):
    """Both axes start at zero."""

    title: str
    x_label: str
    y_label: str
    series: list[Series]


def growth_chart(record: Record) -> Chart:
    """An attractor counts as live until the node that reaches it is born."""
    length = record.iterations + 1
    reached = np.bincount(record.birth[record.reached_by[record.reached_by >= 0]], minlength=length)
    live = len(record.reached_by) - np.cumsum(reached)
    nodes = np.cumsum(np.bincount(record.birth, minlength=length))
    lines = {"live attractors": live, "nodes": nodes}
    series = [Series(name, "line", np.arange(length), values) for name, values in lines.items()]
    return Chart("Growth", "iteration", "count", series)


def fork_chart(skeleton: Skeleton) -> Chart:
    counts, edges = np.histogram(measures.fork_angles(skeleton), 36, (0, 180))
    return Chart(
        "Fork angles", "degrees", "forks", [Series("forks", "bars", edges[1:] - 2.5, counts)]
    )


def radius_chart(skeleton: Skeleton) -> Chart:
    """Under the pipe model, an even fork lies on the line, and an uneven one either side of it."""
    parents, radii = skeleton.parents, skeleton.attribute("pipe_radius")
    children = np.flatnonzero((parents >= 0) & (skeleton.child_counts[parents] > 1))
    pairs = np.unique(np.column_stack([radii[parents[children]], radii[children]]), axis=0)
    series = [Series("forks", "dots", *pairs[:: len(pairs) // _MOST_DOTS + 1].T)]
    if skeleton.exponent:
        ends = np.array([0, pairs.max(initial=0)])
        series.append(Series("pipe model", "line", ends, ends * 2 ** (-1 / skeleton.exponent)))
    return Chart("Radii at forks", "parent", "child", series)


def charts(skeleton: Skeleton) -> list[Chart]:
    growth = [growth_chart(skeleton.record)] if skeleton.record else []
    return [*growth, fork_chart(skeleton), radius_chart(skeleton)]
