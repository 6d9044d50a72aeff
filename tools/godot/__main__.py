import tempfile
from pathlib import Path

from PIL import Image

from sapwood import Evaluator, Skeleton, files, presets

from . import PROJECT, render

SPECIES = ("ENGLISH_OAK", "SILVER_BIRCH", "NORWAY_SPRUCE")
PIXELS, LEVELS = 400, 4


def main() -> None:
    sheet = Image.new("RGB", (LEVELS * PIXELS, len(SPECIES) * PIXELS), (196, 212, 230))
    for row, species in enumerate(SPECIES):
        plant = Evaluator().cook(presets.load(species))
        assert isinstance(plant, Skeleton)
        with tempfile.TemporaryDirectory() as folder:
            files.write(plant, Path(folder, "plant.glb"), engine="godot")
            render(Path(folder), 3 * PIXELS)
            for level in range(LEVELS):
                picture = Image.open(Path(folder, f"level{level}.png")).reduce(3)
                sheet.paste(picture, (level * PIXELS, row * PIXELS), picture)
    sheet.save(PROJECT / "docs" / "images" / "godot.jpg", quality=88)


main()
