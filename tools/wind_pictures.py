"""Joins the frames and the tracks of `tools/wind_films.py` into the pictures of docs/wind.md."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

FOLDER, IMAGES = Path("build/wind"), Path("docs/images")
WINDS = {"breeze": "6 m/s", "gale": "18 m/s"}
TREES = ("English Oak", "Silver Birch", "Weeping Willow", "Norway Spruce", "Coconut Palm")


def film() -> None:
    rows = zip(*(sorted(FOLDER.glob(f"{name}_*.png")) for name in WINDS), strict=True)
    first, *rest = (
        Image.fromarray(np.vstack([np.array(Image.open(each).convert("RGB")) for each in paths]))
        for paths in rows
    )
    first.save(IMAGES / "wind.webp", save_all=True, append_images=rest, duration=83, quality=62)


def tracks() -> None:
    figure = Figure((11, 7), layout="constrained")
    columns = figure.subplots(len(TREES), len(WINDS), sharex=True).T
    for plots, (name, speed) in zip(columns, WINDS.items(), strict=True):
        moves = np.load(FOLDER / f"{name}.npy")
        for number, (plot, tree) in enumerate(zip(plots, TREES, strict=True)):
            plot.plot(np.arange(len(moves)) / 24, moves[:, number, :, 0], linewidth=0.9)
            plot.set(title=f"{tree}, {speed}", ylabel="m downwind")
        plots[-1].set_xlabel("Seconds")
    columns[0, 0].legend(["Its top", "The tip farthest out"], fontsize="small", loc="lower left")
    figure.savefig(IMAGES / "wind_tracks.png", dpi=90)


if __name__ == "__main__":
    film()
    tracks()
