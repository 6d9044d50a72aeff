"""The C core. Its arrays are exactly typed; csrc/core's headers say what each function does."""

from .util.arrays import Array, Doubles, Floats, Ints, Mask, Vector

def can_run(kernel: int, /) -> bool: ...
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
    kernel: int,
    threads: int,
    closed: bool,
    root_distances: Floats,
    fields: tuple[Floats, ...],
) -> object:
    """`fields` are packed tables of the step, the path weight and the tropism."""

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

def years_start(
    *,
    species: dict[str, float],
    seed: int,
    positions: Floats,
    parents: Ints,
    years: Ints,
    bare: Ints,
    groups: Ints,
    attractors: Floats,
    room: Floats,
    room_size: tuple[int, ...],
    room_origin: Vector,
    room_spacing: float,
    obstacles: list[tuple[object, float]],
    fields: tuple[Floats, ...],
    neighbours: Floats,
    waypoints: Ints,
    openings: Floats,
) -> object:
    """The stand at age 0. Each obstacle is a surface and its clearance. `fields` are packed
    tables of the shoot, the limb cosine, the branch cosine and the tropism. A neighbour is a row
    of an `sw_neighbour`'s numbers, and a waypoint one of an `sw_waypoint`'s."""

def years_next(stand: object, /) -> object: ...
def years_status(stand: object, /) -> tuple[int, int, int]:
    """Returns its nodes, its bytes, and whether it met the cap."""

def years_size(stand: object, /) -> tuple[float, float]:
    """Returns its top, and the mean of its widths along X and Y."""

def years_read(
    stand: object, /
) -> tuple[Floats, Ints, Floats, Ints, Ints, Floats, Mask, Floats, Floats]:
    """Returns positions, parents, radii, ids, years, times, dead, light, and its direction."""

def years_shed(stand: object, /) -> tuple[Ints, Ints, Floats, Floats, Floats]:
    """Of what fell in its last year: ids, parents' ids, segments, radii and times."""

def count_wood(
    positions: Floats,
    radii: Floats,
    distances: Floats,
    offsets: Ints,
    sides: Ints,
    anchors: Ints,
    /,
) -> int:
    """The triangles that `mesh_wood` would make."""

def mesh_wood(
    positions: Floats,
    radii: Floats,
    distances: Floats,
    offsets: Ints,
    sides: Ints,
    anchors: Ints,
    /,
) -> tuple[Floats, Floats, Doubles, Ints, Floats, Ints]:
    """Returns vertices, normals, places, welds, uvs and triangles."""

def rasterize(
    corners: Floats,
    uvs: Floats,
    offsets: Ints,
    masked_by: Ints,
    masks: Array,
    mask_size: int,
    kinds: Ints,
    matrices: Floats,
    view: Floats,
    width: int,
    height: int,
    /,
) -> tuple[Ints, Floats, Floats]:
    """By pixel: the copy and the triangle or -1, the UV, and the depth. See mesher/raster.h."""

def unfold(vertices: Floats, triangles: Ints, /) -> tuple[Floats, Floats]:
    """Returns vertices and normals that no face points against."""

def surface_create(vertices: Floats, triangles: Ints, /) -> tuple[object, float, int, int]:
    """Returns it, its area, whether it has an inside, and whether it is one closed skin."""

def surface_draw(
    surface: object,
    is_solid: bool,
    shell_share: float,
    shell_depth: float,
    seed: int,
    first: int,
    count: int,
    /,
) -> Floats: ...
def surface_cover(surface: object, count: int, /) -> tuple[Floats, Floats]: ...
def surface_closest_points(
    surface: object, points: Floats, limit: float, /
) -> tuple[Floats, Floats, Ints]:
    """Returns the nearest points, the outward normals there, and their triangles or -1."""

def surface_holds(surface: object, points: Floats, /) -> Mask: ...
def surface_blocks(surface: object, starts: Floats, ends: Floats, /) -> Mask: ...
def surface_opens(surface: object, points: Floats, links: Ints, room: float, /) -> Mask: ...
def link_neighbours(points: Floats, wanted: int, /) -> Ints: ...
def measure_links(points: Floats, links: Ints, /) -> tuple[Floats, Floats]: ...
def price_links(lengths: Floats, biases: Array, noise: float, seed: int, /) -> Floats: ...
def route(
    links: Ints,
    lengths: Floats,
    costs: Floats,
    start_costs: Doubles,
    targets: Ints,
    path_weight: float,
    kill_distance: float,
    reach: float,
    /,
) -> tuple[Ints, Ints, Ints]:
    """Returns parents, the order of growth padded with -1, and reached_by."""

def point_spacing(points: Floats, /) -> float: ...
def thin_evenly(points: Floats, wanted: int, /) -> Ints: ...
def nearest_points(points: Floats, queries: Floats, columns: int = 0, /) -> Ints:
    """One index for each query; or, with `columns`, a row of that many."""

def label_groups(links: Ints, count: int, /) -> Ints: ...
def shortest_paths(links: Ints, lengths: Floats, starts: Doubles, /) -> tuple[Doubles, Ints]:
    """Returns each point's distance, and the point before it."""

def shuffle(count: int, seed: int, /) -> Ints: ...
def smooth_noise(points: Doubles, seed: int, /) -> Doubles: ...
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
def relax(parents: Ints, main_children: Ints, passes: Ints, positions: Floats, /) -> Floats: ...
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
    normals: Floats | None,
    lights: Floats | None,
    seed: int,
) -> tuple[Ints, Floats, Floats, Floats]:
    """Returns nodes, positions, rotations and three random draws for each leaf."""

def mesh_strands(
    positions: Floats,
    radii: Floats,
    offsets: Ints,
    hosts: Ints,
    lumps: Floats,
    flutes: float,
    twist: float,
    seed: int,
    /,
) -> tuple[Floats, Ints, Floats, Floats, Floats, Ints, Floats, Floats]:
    """Returns the arrays of `sw_strand_mesh`. A lump is a row of an `sw_capsule`'s numbers."""

def gather_rows(array: Array, indices: Array, /) -> Array: ...
def dot_rows(first: Floats, second: Floats, /) -> Floats: ...
def find_sprays(
    parents: Ints, positions: Floats, radii: Floats, dead: Floats, is_fixed: Mask, length: float, /
) -> tuple[Ints, Floats, Ints, Floats, Floats, Floats, Floats]:
    """Returns each node's spray and longest path, and then the arrays of `sw_spray_measures`."""

def cluster_sprays(features: Floats, weights: Floats, fitted: int, clusters: int, /) -> Ints: ...
def mark_bends(
    positions: Floats, radii: Floats, tolerances: Floats, is_kept: Mask, longest: int, /
) -> Mask: ...
def simplify(
    vertices: Floats, triangles: Ints, longest: Floats, tolerance: float, /
) -> tuple[Ints, Ints]:
    """Returns triangles, and one number: how many of the first of them are the new mesh."""

def measure_limbs(
    parents: Ints,
    onward: Ints,
    positions: Floats,
    sides: Floats,
    weights: Doubles,
    heads: Ints,
    start: float,
    end: float,
    span: float,
    /,
) -> Doubles: ...
def find_seats(
    parents: Ints,
    onward: Ints,
    positions: Floats,
    sides: Floats,
    weights: Doubles,
    heads: Ints,
    offsets: Ints,
    measures: Doubles,
    /,
) -> tuple[Ints, Floats, Floats, Floats, Floats]:
    """Returns the arrays of `sw_seats`."""

def aim_children(
    directions: Floats, sides: Floats, aims: Doubles, keys: Ints, is_flat: bool, seed: int, /
) -> tuple[Floats, Floats, Floats, Floats]:
    """Returns the arrays of `sw_children`. An aim is a row of an `sw_aim`'s numbers."""

def grow_stems(
    origins: Floats,
    directions: Floats,
    sides: Floats,
    shapes: Doubles,
    keys: Ints,
    offsets: Ints,
    shares: Doubles,
    stiffness: float,
    seed: int,
    /,
) -> tuple[Floats, Floats]:
    """Returns each point's position and side. A shape is a row of an `sw_stem_shape`'s numbers."""
