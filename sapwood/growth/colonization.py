"""Space colonization. docs/growth.md states the rule that the C core follows."""

import math
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from ..fields.tables import NO_TABLE
from ..skeleton import Record, Skeleton, Stop
from ..skeleton.thickness import EXPONENT_RANGE, pipe_radii
from ..util import checks
from ..util.arrays import Array, Doubles, Floats, as_vector, diagonal, rows, unit
from ..util.randomness import stream
from ..util.work import Work, finish
from .kernels import kernel_number

DEFAULT_MAX_NODES = 10_000_000
DEFAULT_MAX_ITERATIONS = 100_000
MAX_WAVES = 8
FIRST_WAVE = 12

# Boxes visited between two returns to Python: a few milliseconds.
_EFFORT = 50_000
_TYPO_NODES, _TYPO_STEPS = 200_000, 16
_INT32_MAX = 2**31 - 1


class Progress(NamedTuple):
    nodes: int
    iterations: int
    reached: int
    stop: Stop


class Tables(NamedTuple):
    """Settings that vary, as packed tables. `step` must then be the longest, and `fork_angle` the
    narrowest."""

    root_distances: Floats | None = None
    steps: Floats = NO_TABLE
    path_weights: Floats = NO_TABLE
    tropisms: Floats = NO_TABLE


def auto_step(spacing: float, attractors: Floats, roots: Floats, per_spacing: float = 2) -> float:
    """A step that suits the attractors' spacing, or, if they all coincide, their distance."""
    return (spacing or diagonal(np.concatenate([attractors, roots])) / 8 or 1.0) / per_spacing


def check_step(step: float, spacing: float, nodes: float) -> None:
    """Rejects a likely typo: a step far below the attractors' spacing that makes many nodes."""
    if nodes > _TYPO_NODES and step < spacing / _TYPO_STEPS:
        raise ValueError(
            f"Step {step:.3g} is too short for attractors that lie {spacing:.3g} apart: "
            f"the least is {1.01 * spacing / _TYPO_STEPS:.3g}. For rounder bends, use Subdivide"
        )


def wave_table(count: int, waves: int, first: int, kill: float, influence: float) -> Doubles:
    """One row a wave: the attractors released so far, its kill distance and its reach."""
    if waves == 1:
        return np.array([[count, kill, influence]])
    lateness = np.linspace(0, 1, waves)
    first = min(first, count)
    released = np.round(first * (count / first) ** lateness)
    widening = np.interp(lateness, np.linspace(0, 1, 4), [4, 3, 1.5, 1])
    return np.column_stack([released, kill * widening, influence * np.cbrt(count / released)])


def _root_paths(value: ArrayLike | None, count: int) -> Floats:
    paths = np.zeros(count, np.float32) if value is None else np.asarray(value, np.float32)
    if paths.shape != (count,) or not ((paths >= 0) & (paths <= checks.MAX_LENGTH)).all():
        raise ValueError("root_paths must be one length for each root, none of them negative")
    return paths


def _moved(table: Any, origin: Doubles) -> Floats:
    moved = table.copy()
    moved[0:9:3] -= origin[: len(moved)]
    return moved


class Grower:
    """Growth that the caller steps. To cancel it, stop stepping.

    The arguments are those of `grow`.
    """

    def __init__(
        self,
        attractors: ArrayLike,
        roots: ArrayLike,
        *,
        step: float | None = None,
        kill_distance: float | None = None,
        influence_distance: float = math.inf,
        tropism: ArrayLike = (0, 0, 0),
        noise: float = 0.0,
        fork_angle: float = 90.0,
        waves: int = 1,
        first_wave: int = FIRST_WAVE,
        closed: bool = False,
        plane_normal: ArrayLike | None = None,
        tip_radius: float | None = None,
        exponent: float = 2.0,
        max_nodes: int = DEFAULT_MAX_NODES,
        max_iterations: int = DEFAULT_MAX_ITERATIONS,
        seed: int = 0,
        threads: int | None = None,
        root_paths: ArrayLike | None = None,
        kernel: str = "fastest",
        tables: Tables | None = None,
    ) -> None:
        tables = tables or Tables()
        cloud, starts = checks.points("attractors", attractors), checks.points("roots", roots)
        is_flat = cloud.shape[1] == 2 and not checks.in_3d(starts)[:, 2].any()
        cloud, starts = checks.in_3d(cloud), checks.in_3d(starts)
        self._origin = checks.nearby_origin(starts, cloud)
        if self._origin.any():
            cloud, starts = cloud - self._origin, starts - self._origin
        self._attractors = cloud = cloud.astype(np.float32, order="C")
        starts = starts.astype(np.float32)

        if step is None:
            step = auto_step(_core.point_spacing(cloud), cloud, starts)
        self.step = checks.positive("step", step)
        self.kill_distance = checks.number(
            "kill_distance", 2 * step if kill_distance is None else kill_distance, 0, math.inf
        )
        self._tip_radius = checks.positive(
            "tip_radius", step / 10 if tip_radius is None else tip_radius
        )
        self._exponent = checks.number("exponent", exponent, *EXPONENT_RANGE)
        fork_angle = checks.number("fork_angle", fork_angle, 10, 90)
        waves = checks.whole("waves", waves, 1, MAX_WAVES)

        normal = (0, 0, int(is_flat)) if plane_normal is None else plane_normal
        self._roots = starts
        self._reach = checks.positive("influence_distance", influence_distance, math.inf)
        self._max_nodes = checks.whole("max_nodes", max_nodes, len(starts), checks.MAX_NODES)
        self._max_iterations = checks.whole("max_iterations", max_iterations, 0, _INT32_MAX)
        self._order = _core.shuffle(len(cloud), stream(seed, "waves")) if waves > 1 else None
        self._grower = _core.grower_create(
            attractors=cloud if self._order is None else rows(cloud, self._order),
            roots=starts,
            root_paths=_root_paths(root_paths, len(starts)),
            waves=wave_table(
                len(cloud),
                waves,
                checks.whole("first_wave", first_wave, 1, checks.MAX_POINTS),
                self.kill_distance,
                self._reach,
            ),
            step=self.step,
            path_weight=math.sin(math.radians(90 - fork_angle)),  # exactly 0 at 90 degrees
            noise=checks.number("noise", noise, 0, 1e6),
            tropism=as_vector(checks.vector("tropism", tropism)),
            plane_normal=as_vector(unit(checks.vector("plane_normal", normal)[None])[0]),
            seed=stream(seed, "noise"),
            max_nodes=self._max_nodes,
            max_iterations=self._max_iterations,
            closed=bool(closed),
            kernel=kernel_number(kernel),
            root_distances=_root_paths(tables.root_distances, len(starts)),
            fields=tuple(_moved(each, self._origin) for each in tables[1:]),
            threads=0 if threads is None else checks.whole("threads", threads, 1, 1024),
        )
        self.progress = Progress(len(starts), 0, 0, "growing")

    def _advance(self, iterations: int) -> None:
        nodes, done, reached, stop = _core.grower_advance(self._grower, iterations, _EFFORT)
        self.progress = Progress(nodes, done, reached, get_args(Stop)[stop])

    def advance(self, iterations: int = 1) -> bool:
        """Runs this many iterations. Returns whether there is more to grow."""
        last = self.progress.iterations + checks.whole("iterations", iterations, 0, _INT32_MAX)
        while self.progress.stop == "growing" and self.progress.iterations < last:
            self._advance(last - self.progress.iterations)
        return self.progress.stop == "growing"

    def work(self) -> Work[Skeleton]:
        """Grows to the end, yielding the share of attractors reached every few milliseconds."""
        while self.progress.stop == "growing":
            yield self.progress.reached / len(self._attractors)
            self._advance(_INT32_MAX)
        return self.skeleton()

    def skeleton(self) -> Skeleton:
        """What has grown so far."""
        positions, parents, birth, reached_by, joins = _core.grower_read(self._grower)
        if self._order is not None:
            reached_by[self._order] = reached_by.copy()
        # Waves make all limbs before any twig, which looks wrong in a growth animation.
        steps: Array = birth
        if self._order is not None:
            steps = _core.sum_from_root(parents, (parents >= 0).astype(np.float64))
        ids, times = np.arange(len(parents), dtype=np.int32), (steps * self.step).astype(np.float32)
        return Skeleton(
            positions,
            parents,
            (pipe_radii(parents, self._exponent) * self._tip_radius).astype(np.float32),
            birth,
            self._attractors,
            reached_by,
            joins,
            attributes={"id": ids, "time": times},
            origin=self._origin,
            stop=self.progress.stop,
            exponent=self._exponent,
            record=Record(
                self._attractors,
                self._roots,
                self.step,
                self.kill_distance,
                self._reach,
                self._max_nodes,
                self._max_iterations,
                self.progress.stop,
                self.progress.iterations,
                birth,
                reached_by,
            ),
        )


def grow(attractors: ArrayLike, roots: ArrayLike, **settings: Any) -> Skeleton:
    """Grows branches from `roots` toward `attractors`, both (m, 3) or (m, 2) array-likes.

    With no settings this is the plain rule, with lengths chosen from the attractors' spacing.

    Args:
        step: the length of a segment; by default half the spacing.
        kill_distance: an attractor this near a node is reached; by default two steps.
        influence_distance: an attractor pulls only nodes this near.
        tropism: a vector added to every pull, whose own length is at most 1.
        noise: the standard deviation, per axis, of a random vector added to every pull.
        fork_angle: degrees, 10 to 90, at which side branches leave; 90 is the plain rule.
        waves: how many growing batches the attractors are released in.
        first_wave: the size of the first batch, which makes the heavy limbs.
        closed: veins of the last wave join in loops, which the result's `joins` holds.
        plane_normal: tropism and noise are flattened into this plane; for 2D points, XY.
        tip_radius, exponent: of the pipe model; by default a tenth of a step, and 2.
        max_nodes, max_iterations: caps; the result's `stop` says if one was met.
        seed: for the noise and the waves.
        threads: the most to use; by default one for each processor, up to eight.
        root_paths: the length of branch that already leads to each root, for the fork angle.
        tables: for the Grow stage, whose step, fork angle and tropism can be fields.
        kernel: the instruction set to use. Neither it nor `threads` changes the result.

    Raises:
        ValueError, TypeError: naming the argument at fault.
    """
    return finish(Grower(attractors, roots, **settings).work())
