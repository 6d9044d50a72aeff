"""The built-in plants. Each is a saved graph in this folder."""

from pathlib import Path

from ..geometry import Mesh
from ..graph import Graph, fitting, graph_json

__all__ = ["PRESETS", "load"]

# Identifier to description. A .blend holds a preset by its position, so only ever append.
PRESETS = {
    "OAK": "A broad crown on a few heavy, crooked limbs",
    "BIRCH": "A slender white stem with fine, hanging twigs",
    "PINE": "A conifer: tiers of branches on a straight leader",
    "WILLOW": "Arching limbs and long, weeping shoots",
    "BUSH": "Many stems from the ground",
    "HEDGE": "A row of stems that share one clipped shape",
    "DEAD_TREE": "Bare, grey and twisted",
    "ROOTS": "A root system that spreads downward",
    "CORAL": "Thick, smooth fingers with pale tips",
    "MYCELIUM": "Fine threads that spread from the middle of a dish",
    "VENATION_PLATE": "A diagram of growth in three bands, with the attractors still to reach",
    "LEAF_VEINS": "A midrib, side veins and a closed net between them",
    "VESSELS": "Blood vessels that feed a volume",
    "FLOW_TREE": "A tree that grows by sharing out its feed, with no attractors",
    "SCAN": "A model of a scanned tree, with settings found from its points",
    "IVY": "Climbs over a wall, a house or any surface",
    "SURFACE_VEINS": "Veins that lie on a skin",
    "CREEPING_ROOTS": "Thick roots that crawl over ground and stones",
    "ENGLISH_OAK": "Heavy, crooked limbs under a broad crown",
    "SILVER_BIRCH": "A white stem, steep limbs and fine, hanging twigs",
    "BEECH": "Smooth grey limbs that sweep up and fan out into flat sprays",
    "NORWAY_SPRUCE": "A spire, with whorls of limbs that droop and turn up at their ends",
    "SCOTS_PINE": "A tall, bare stem under a high, uneven crown",
    "WEEPING_WILLOW": "Arching limbs, and curtains of golden shoots",
    "LOMBARDY_POPLAR": "A tall column of upright branches",
    "JAPANESE_MAPLE": "A small tree of several stems, with layers of red leaves",
    "CHERRY": "An orchard tree, with straight limbs and many short shoots",
    "UMBRELLA_THORN": "Bare, slanting limbs under a flat top",
    "OLIVE": "A short, stout trunk and a tangle of grey-green twigs",
    "HAZEL": "A shrub of many rods from one stool",
    "ENGLISH_IVY": "Lush, at its true size on any wall, and hanging from eaves and arches",
    "WISTERIA": "Twines round posts and beams, and hangs flowers among its leaves",
    "STRANGLER_FIG": "Wraps its host in roots that fuse where they cross",
    "CLIPPED_HEDGE": "A dense, flat face along a path, or on any shape",
    "LETTERS": "Fills each letter of a text, or each piece of a mesh, from its own root",
}

# Graphs that show what fields can do. They load as presets do, and the same holds for their order.
EXAMPLES = {
    "COASTAL_PINE": "A Wind force, and less vigour on the side of the sea, in a group",
    "HALF_DEAD_OAK": "A field marks one side dead, and masks a Prune",
    "AUTUMN_CHERRY": "A ramp colours the leaves by the light that they get",
    "ESPALIER": "Math on the position leaves attractors only along the wires",
    "WINDOW_IVY": "Thins toward what is painted in the source's vertex group Window",
    "ARM_VEINS": "Bound to their source, so that they follow it as it bends",
}

# How the picker groups them.
GROUPS = {
    "Species": tuple(PRESETS)[18:30],
    "Crown Fillers": ("OAK", "BIRCH", "PINE", "WILLOW", "BUSH", "HEDGE", "DEAD_TREE"),
    "Garden": tuple(PRESETS)[30:35],
    "Creepers and Roots": ("IVY", "CREEPING_ROOTS", "ROOTS"),
    "Veins and Nets": (
        "LEAF_VEINS",
        "SURFACE_VEINS",
        "VESSELS",
        "VENATION_PLATE",
        "MYCELIUM",
        "CORAL",
    ),
    "Models": ("FLOW_TREE", "SCAN"),
}


def load(name: str, mesh: Mesh | None = None) -> Graph:
    """The preset's graph, fitted to `mesh` if one is given."""
    identifier = name.upper().replace(" ", "_").replace("-", "_")
    if identifier not in PRESETS | EXAMPLES:
        raise ValueError(f"preset must be one of {', '.join(PRESETS | EXAMPLES)}, not {name!r}")
    graph = graph_json.load(Path(__file__).with_name(f"{identifier.lower()}.json"))
    if mesh is not None:
        fitting.fit(graph, mesh)
    return graph
