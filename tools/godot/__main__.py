import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from sapwood import Evaluator, Skeleton, files, presets
from tools import godot

SPECIES = ("ENGLISH_OAK", "SILVER_BIRCH", "NORWAY_SPRUCE", "BEECH", "SCOTS_PINE")
IMAGES = godot.PROJECT / "docs" / "images"
PIXELS, LEVELS, SKY = 360, range(4), (196, 212, 230)


def _levels(folder: Path) -> None:
    godot.run(folder, "levels", plants=SPECIES, width=PIXELS, height=PIXELS)
    for species in SPECIES:
        for view in godot.VIEWS:
            shots = (godot.picture(folder, f"{species}_{level}_{view}") for level in LEVELS)
            measures = np.array([godot.area_and_brightness(each) for each in shots])
            areas, lights = (measures[1:] / measures[0]).T.round(2)
            print(f"{species}, {view}: area {areas}, brightness {lights}")
    shown = [(SPECIES[0], view) for view in godot.VIEWS] + [(e, "front") for e in SPECIES[1:3]]
    pixels = np.block(
        [[[godot.picture(folder, f"{s}_{level}_{view}")] for s, view in shown] for level in LEVELS]
    )
    sheet, plants = Image.new("RGB", pixels.shape[1::-1], SKY), Image.fromarray(pixels)
    sheet.paste(plants, mask=plants)
    sheet.save(IMAGES / "godot.jpg", quality=80)


def _forest(folder: Path) -> None:
    size = {"width": 1500, "height": 700, "samples": 2}
    print("Draw calls:", godot.run(folder, "forest", plants=SPECIES, counts=[1000, 4000], **size))
    Image.fromarray(godot.picture(folder, "forest1000")[..., :3]).save(
        IMAGES / "godot_forest.jpg", quality=85
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for species in SPECIES:
            plant = Evaluator().cook(presets.load(species))
            assert isinstance(plant, Skeleton)
            files.write(plant, folder / f"{species}.glb", engine="godot")
        godot.import_all(folder)
        _levels(folder)
        _forest(folder)


main()
