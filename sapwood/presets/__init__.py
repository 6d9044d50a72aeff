"""The built-in plants. Each is a saved graph in this folder."""

from pathlib import Path

from ..geometry import Mesh
from ..graph import Graph, fitting, graph_json

# Identifier to description, in the order of the picker.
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
}


def load(name: str, mesh: Mesh | None = None) -> Graph:
    """The preset's graph, fitted to `mesh` if one is given."""
    identifier = name.upper().replace(" ", "_").replace("-", "_")
    if identifier not in PRESETS:
        raise ValueError(f"preset must be one of {', '.join(PRESETS)}, not {name!r}")
    graph = graph_json.load(Path(__file__).with_name(f"{identifier.lower()}.json"))
    if mesh is not None:
        fitting.fit(graph, mesh)
    return graph
