"""A skeleton as a CSV table, with a row for each cylinder."""

from typing import BinaryIO

import numpy as np

from ..skeleton import Skeleton
from ..util.arrays import norms
from .scene import Placing

_HEADER = "id,parent,start_x,start_y,start_z,end_x,end_y,end_z,radius,length,order"


def write(skeleton: Skeleton, in_world: Placing, file: BinaryIO) -> None:
    """A segment has the radius of the node at its end, as in the readouts. Joins come last."""
    is_end = skeleton.parents >= 0
    ids = np.where(is_end, np.cumsum(is_end), -1)  # by node, of the cylinder that ends there
    segments = np.column_stack([skeleton.parents, np.arange(len(skeleton))])[is_end]
    starts, ends = np.concatenate([segments, skeleton.joins]).T
    places = in_world(skeleton.positions)
    table = np.column_stack([
        np.arange(len(ends)) + 1, ids[starts], places[starts], places[ends], skeleton.radii[ends],
        norms(places[ends] - places[starts]), skeleton.branch_orders[ends],
    ])  # fmt: skip
    np.savetxt(file, table, "%d,%d" + ",%.14g" * 6 + ",%.8g,%.8g,%d", header=_HEADER, comments="")
