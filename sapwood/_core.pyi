"""The C core. Its arrays are exactly typed; csrc/core's headers say what each function does."""

from .arrays import Doubles, Floats, Ints, Vector

def fastest_kernel() -> str: ...
def grower_create(
    *,
    attractors: Floats,
    roots: Floats,
    root_paths: Floats,
    waves: Doubles,
    step: float,
    path_weight: float,
    noise: float,
    tropism: Vector,
    plane_normal: Vector,
    seed: int,
    max_nodes: int,
    max_iterations: int,
    portable: bool,
    closed: bool,
) -> object: ...
def grower_advance(grower: object, iterations: int, effort: int, /) -> tuple[int, int, int, int]:
    """Returns nodes, iterations, attractors reached, and why it stopped."""

def grower_read(grower: object, /) -> tuple[Floats, Ints, Ints, Ints, Ints]:
    """Returns positions, parents, birth, reached_by and joins."""

def flow_create(
    *,
    share: int,
    feed: float,
    fixed_share: float,
    ratio: float,
    split_length: float,
    split_decay: float,
    spread: float,
    avoidance: float,
    canopy_levels: int,
    max_branches: int,
    seed: int,
) -> object: ...
def flow_advance(flow: object, last: int, effort: int, /) -> tuple[int, float, int]:
    """Returns the tick, the feed dropped so far, and whether the cap was met."""

def flow_read(flow: object, /) -> tuple[Ints, Ints, Doubles, Doubles, Floats]:
    """Returns parents, birth, lengths, areas and directions."""

def mesh_tubes(
    positions: Floats, radii: Floats, offsets: Ints, sides: Ints, /
) -> tuple[Floats, Floats, Ints]:
    """Returns vertices, normals and triangles."""

def sampler_create(
    vertices: Floats,
    triangles: Ints,
    is_solid: bool,
    shell_share: float,
    shell_depth: float,
    seed: int,
    /,
) -> object | None:
    """Returns None if a solid is asked of a mesh that has no inside."""

def sampler_draw(sampler: object, first: int, count: int, /) -> Floats: ...
def point_spacing(points: Floats, /) -> float: ...
def thin_evenly(points: Floats, wanted: int, /) -> Ints: ...
def nearest_points(points: Floats, queries: Floats, columns: int = 0, /) -> Ints:
    """One index for each query; or, with `columns`, a row of that many."""

def label_groups(links: Ints, count: int, /) -> Ints: ...
def shortest_ways(links: Ints, lengths: Floats, starts: Doubles, /) -> tuple[Doubles, Ints]:
    """Returns each point's distance, and the point before it."""

def shuffle(count: int, seed: int, /) -> Ints: ...
def uniform_by_key(keys: Ints, seed: int, /) -> Doubles: ...
def sum_beyond(parents: Ints, values: Doubles, /) -> Doubles: ...
def max_beyond(parents: Ints, values: Doubles, /) -> Doubles: ...
def sum_from_root(parents: Ints, values: Doubles, /) -> Doubles: ...
def segment_lengths(parents: Ints, positions: Floats, /) -> Doubles: ...
def relative_radii(parents: Ints, by_descendants: bool, exponent: float, /) -> Doubles: ...
def blend_radii(
    parents: Ints, main_children: Ints, lengths: Doubles, radii: Doubles, reach: float, /
) -> Doubles: ...
def main_children(parents: Ints, weights: Doubles, tie_weights: Doubles, /) -> Ints: ...
def split_limbs(parents: Ints, main_children: Ints, /) -> tuple[Ints, Ints]: ...
def gnarl(
    parents: Ints,
    main_children: Ints,
    ids: Ints,
    positions: Floats,
    wavelengths: Doubles,
    amounts: Doubles,
    seed: int,
    /,
) -> Floats: ...
def place_leaves(
    *,
    parents: Ints,
    positions: Floats,
    bare: Ints,
    nodes: Ints,
    keys: Ints,
    ranks: Ints,
    spread: float,
    splay: float,
    hang: float,
    jitter: float,
    faces_light: bool,
    light: Vector,
    crown_centre: Vector,
    cloud: float,
    seed: int,
) -> tuple[Ints, Floats, Floats, Floats]:
    """Returns nodes, positions, rotations and three random draws for each leaf."""
