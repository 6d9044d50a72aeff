"""Gives a plant the built-in materials that suit its graph. The artist's own stay."""

import numpy as np
from bpy.types import Material

from sapwood import Graph
from sapwood.skeleton.bark import BarkPictures
from sapwood.stages import Trait
from sapwood.util.arrays import as_vector

from .. import undo
from ..geonodes import skin
from ..nodes import images
from ..nodes.stage_nodes import first_node
from ..nodes.tree import SapwoodTree
from ..plant.plant import Plant
from ..shading import materials, pictured

_BARK_ROLES = {
    "color": "bark_image",
    "normal": "bark_normal_image",
    "roughness": "bark_roughness_image",
}


def materials_for(tree: SapwoodTree) -> tuple[Material, Material]:
    """The bark and the leaf, in the graph's colours in Solid view. All greens share one."""
    colour, leaves = first_node(tree, Trait.BARK_COLOR), first_node(tree, Trait.LEAVES)
    bark = [as_vector(np.minimum(np.multiply(colour.trunk_color, 2.4), 0.9))] if colour else []
    own = np.array(getattr(leaves, "leaf_color", (0, 1, 0)))
    leaf = [as_vector(0.5 * own / own.max())] if own.max() > own[1] else []
    return materials.bark(*bark), materials.leaf(*leaf)


def recolor(plant: Plant) -> None:
    """After a change of preset."""
    for slot, wanted in zip(plant.object.material_slots, materials_for(plant.tree), strict=False):
        if slot.material not in (None, wanted) and materials.is_untouched(slot.material):
            slot.material = wanted


def _pictured(graph: Graph, target: str) -> list[Material | None]:
    wanted: list[Material | None] = [None, None]
    for name in graph.upstream(target):
        node = graph.nodes[name]
        values = {} if node.is_muted else node.stage.values()
        if Trait.BARK_COLOR in node.stage.traits and (color := values.get("bark_image")):
            found = {role: images.image_of(values[key]) for role, key in _BARK_ROLES.items()}
            own = BarkPictures(color, None, None, values["bark_repeats"])
            given = {role: each for role, each in found.items() if each}
            wanted[0] = pictured.bark_of(given, color, (own.repeats, own.repeats_along))
        elif Trait.LEAVES in node.stage.traits and (image := images.image_of(values.get("image"))):
            wanted[1] = pictured.leaf(image, values["image"])
    return wanted


def show_pictures(plant: Plant, graph: Graph, target: str) -> None:
    """Those that the prepared graph has, or none."""
    for index, wanted in enumerate(_pictured(graph, target)):
        for own in plant.objects:
            for slot in own.material_slots[index : index + 1]:
                old = slot.material
                is_ours = old is None or materials.TAG in old
                if is_ours and old != wanted and (wanted or (old and pictured.IMAGES in old)):
                    undo.require_full_read()
                    if old and not (old.library or materials.is_as_built(old)):
                        old.use_fake_user = True  # the artist has edited it
                    slot.material = wanted or materials_for(plant.tree)[index]
                    skin.copy_material_slots(own)
