"""The module names that releases had, and where each is now."""

from sapwood.util import aliases

_MOVES: aliases.Moves = {
    "scene.builder": ["node_builder", "geonodes.builder"],
    "scene.leaf_nodes": "geonodes.leaf_nodes",
    "scene.materials": "shading.materials",
    "scene.modifiers": "geonodes.modifiers",
    "scene.plain_materials": "shading.plain_materials",
    "scene.skin": "geonodes.skin",
    "scene.tube_nodes": "geonodes.tube_nodes",
    "scene.wind": "geonodes.wind",
}


def install() -> None:
    aliases.install(__name__.rpartition(".")[0], _MOVES)
