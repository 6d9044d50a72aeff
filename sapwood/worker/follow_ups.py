"""What the worker makes from a plant as Blender stores it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from .. import meshing
from ..meshing import mesh_layers
from ..meshing.instances import Stored
from ..meshing.leaves import Form
from ..meshing.mesh_attributes import with_built_in_attributes
from ..meshing.mesh_layers import MeshLayers
from ..meshing.settings import Settings
from ..meshing.stand_ins import stand_ins
from ..meshing.whole_plant import WholePlant


def mesh_output(plant: WholePlant, forms: Sequence[Form], settings: Settings) -> MeshLayers | None:
    """None if nothing has grown."""
    if not len(plant.wood.sizes):
        return None
    (draft,) = meshing.drafts(with_built_in_attributes(plant, is_anchored=True), settings, forms)
    return mesh_layers.whole(draft).made_ahead()


def stand_in_meshes(
    trees: Sequence[tuple[Stored, Sequence[Form], bool]], budgets: Sequence[int]
) -> list[list[MeshLayers]]:
    """By tree and by budget. A tree has the artist's leaves, and whether its bark is theirs."""

    def meshes(stored: Stored, forms: Sequence[Form], has_own_bark: bool) -> list[MeshLayers]:
        made = stand_ins(stored, budgets, forms, has_own_bark)
        return [mesh_layers.light(*each).made_ahead() for each in made]

    with ThreadPoolExecutor() as pool:
        return list(pool.map(meshes, *zip(*trees, strict=True)))
