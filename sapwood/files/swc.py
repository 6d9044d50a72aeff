"""SWC: a row for each node of a tree, with its place, its radius and its parent."""

import re
import warnings
from pathlib import Path
from typing import BinaryIO

import numpy as np

from .. import _core
from ..skeleton import Skeleton
from ..util import checks
from ..util.arrays import indices_of
from .extras import parsing, text_of
from .scene import Placing

_SOMA, _DENDRITE = 1, 3
_JOIN = re.compile(r"^# join (\d+) (\d+)$", re.M)
# A header in another encoding than UTF-8 keeps its bytes.
_ERRORS = "surrogateescape"


def write(skeleton: Skeleton, in_world: Placing, file: BinaryIO) -> None:
    """The format holds only trees, so joins are comments. It allows one soma, so of several roots
    none is that."""
    is_root = skeleton.parents < 0
    types = np.where(is_root & (is_root.sum() == 1), _SOMA, _DENDRITE)
    table = np.column_stack([
        np.arange(len(skeleton)) + 1, skeleton.attributes.get("swc_type", types),
        in_world(skeleton.positions), skeleton.radii, np.where(is_root, -1, skeleton.parents + 1),
    ])  # fmt: skip
    header = [*(skeleton.comments or ["# id type x y z radius parent"])]
    header += [f"# join {a} {b}" for a, b in skeleton.joins + 1]
    file.writelines(f"{line}\n".encode(errors=_ERRORS) for line in header)
    np.savetxt(file, table, "%d %d %.14g %.14g %.14g %.8g %d")


def read(path: Path, is_y_up: bool = False) -> Skeleton:
    """Its rows may be in any order."""
    text = text_of(path, errors=_ERRORS)
    with parsing(path), warnings.catch_warnings(action="error"):
        table = np.loadtxt(text.split("\n"), usecols=range(7), ndmin=2)
    ids, count = table[:, 0], len(table)
    parents = indices_of(ids, table[:, 6])
    if len(lost := np.flatnonzero((parents < 0) & (table[:, 6] > 0))):
        raise ValueError(f"the parent of node {ids[lost[0]]:.0f} is not in it")
    links = np.column_stack([parents, np.arange(count)])[parents >= 0].astype(np.int32)
    starts = np.where(parents < 0, 0, np.inf)
    depths = _core.shortest_paths(links, np.ones(len(links), np.float32), starts)[0]
    if len(np.unique(ids)) < count or not np.isfinite(depths).all():
        raise ValueError("an id is given twice, or its parents form a cycle")
    is_in_order = (parents < np.arange(count)).all()
    order = np.argsort(depths > 0 if is_in_order else depths, kind="stable")
    nodes = np.append(np.argsort(order), [-1]).astype(np.int32)
    places = checks.points("it", table[order, 2:5])
    places = places[:, [0, 2, 1]] * (1, -1, 1) if is_y_up else places
    joins = np.array(_JOIN.findall(text), float).reshape(-1, 2)
    origin = checks.nearby_origin(places)
    return Skeleton(
        (places - origin).astype(np.float32),
        nodes[parents[order]],
        table[order, 5].astype(np.float32),
        depths[order].astype(np.int32),
        joins=nodes[indices_of(ids, joins)],
        attributes={"swc_type": table[order, 1].astype(np.int32)},
        origin=origin,
        comments=tuple(re.findall(r"^[ \t]*(#.*)", _JOIN.sub("", text), re.M)),
    )
