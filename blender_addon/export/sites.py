"""Writes a forest as instances of its variants, in metres and where it stands in the scene."""

from pathlib import Path

import numpy as np

from sapwood.assets.film import Film, film_of
from sapwood.files.scene import Scene
from sapwood.files.site import Site
from sapwood.files.writing import write_site
from sapwood.meshing.settings import Settings

from .. import units, versions
from ..forest import points
from ..output import geometry, modelling
from ..plant.forest import Forest
from ..plant.plant import Plant
from ..shading import textured
from . import baking


def _prototype(plant: Plant, name: str, settings: Settings) -> tuple[Scene, Film | None]:
    if settings.is_textured:
        return Scene(baking.asset(plant, settings), name, encode=textured.pngs), None
    whole, forms, _ = modelling.read(plant)
    pictures = whole.leaf_picture, whole.bark_pictures
    film = film_of(geometry.read_stored(plant.data), settings, False, *pictures, forms)
    return Scene(film.wood, name, encode=textured.pngs), film


def write(forest: Forest, path: Path, settings: Settings) -> int:
    """Returns the number of plants. Its floor is left out, since that follows the camera."""
    picks, positions, turns, scales = points.read(forest.data)
    if not len(picks):
        raise ValueError(f"'{forest.name}' has no trees")
    versions.expose_usd()
    world, metre, plants = forest.object.matrix_world, units.metre(), forest.trees
    used, picks = np.unique(picks, return_inverse=True)
    prototypes = (
        _prototype(plants[each], f"{plants[each].tree.name} {each + 1}", settings) for each in used
    )
    positions = (positions @ np.array(world.to_3x3()).T + world.translation) / metre
    placing = (positions, turns + world.to_euler().z, scales * np.abs(world.to_scale()) / metre)
    write_site(Site(path.stem, prototypes, picks, *placing), path)
    return len(picks)
