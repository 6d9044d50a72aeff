"""Gives a plant the built-in materials that suit its graph. The artist's own stay."""

import numpy as np
from bpy.types import Material

from sapwood import Graph
from sapwood.skeleton.bark import BarkPictures
from sapwood.stages import Trait
from sapwood.util.arrays import as_vector
from sapwood.util.pictures import Picture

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


def _look(
    is_bark: bool, by_role: dict[str, Picture | None], repeats: int = 1
) -> pictured.Look | None:
    pictures = {role: each for role, each in by_role.items() if each}
    found = {role: image for role, each in pictures.items() if (image := images.image_of(each))}
    if "color" not in found:
        return None
    along = BarkPictures(pictures["color"], None, None, repeats).repeats_along if is_bark else 1
    return pictured.Look(is_bark, found, pictures, (repeats, along))


def _looks(graph: Graph, target: str) -> list[pictured.Look | None]:
    """The bark's and the leaf's."""
    bark = leaf = None
    for node in (graph.nodes[name] for name in graph.upstream(target)):
        values = {} if node.is_muted else node.stage.values()
        if Trait.BARK_COLOR in node.stage.traits and values.get("bark_image"):
            bark = _look(
                True,
                {role: values[key] for role, key in _BARK_ROLES.items()},
                values["bark_repeats"],
            )
        elif Trait.LEAVES in node.stage.traits and values.get("image"):
            leaf = _look(False, {"color": values["image"]})
    return [bark, leaf]


def show_pictures(plant: Plant, graph: Graph, target: str) -> None:
    """Those that the prepared graph has, or none."""
    for index, look in enumerate(_looks(graph, target)):
        for own, slot in (
            (o, s) for o in plant.objects for s in o.material_slots[index : index + 1]
        ):
            old = slot.material
            if not (
                pictured.is_pictured(old) or (look and (not old or materials.is_as_built(old)))
            ):
                continue
            undo.require_full_read()
            wanted = pictured.material_for(look, old) if look else materials_for(plant.tree)[index]
            if wanted != old:
                if old and not (old.library or materials.is_as_built(old)):
                    old.use_fake_user = True  # the artist has edited it
                slot.material = wanted
                skin.copy_material_slots(own)
