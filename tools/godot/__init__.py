"""Imports GLBs in Godot 4, and draws them with the script and shader of engines/godot4.

Run: python -m tools.godot, for the docs' pictures and figures.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from sapwood.util.pictures import as_linear

_HERE = Path(__file__).parent
PROJECT = _HERE.parents[1]
VIEWS = ("front", "against", "above")
_LUMINANCE = (0.2126, 0.7152, 0.0722)


def _run(folder: Path, *arguments: str) -> str:
    done = subprocess.run(
        ["xvfb-run", "-a", _HERE / "run", "--audio-driver", "Dummy", "--path", folder, *arguments],
        env=os.environ | {"HOME": str(folder / ".home")},
        check=False,
        text=True,
        timeout=900,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    if done.returncode or "ERROR" in done.stdout:
        raise RuntimeError(f"Godot failed:\n{done.stdout}")
    return done.stdout


def import_all(folder: Path) -> None:
    """Makes a project of a folder of GLBs."""
    for each in (*(PROJECT / "engines" / "godot4").iterdir(), *_HERE.glob("*.gd")):
        shutil.copy(each, folder)
    (folder / "project.godot").write_text("config_version=5\n")
    _run(folder, "--headless", "--import")


def run(folder: Path, script: str, **options: Any) -> dict[str, Any]:
    """Returns what the script found. Its pictures go to the folder's `pictures`."""
    (folder / "pictures").mkdir(exist_ok=True)
    _run(folder, "--fixed-fps", "2", "--script", f"{script}.gd", "--", json.dumps(options))
    return json.loads((folder / "found.json").read_text("utf-8"))


def picture(folder: Path, name: str) -> np.ndarray:
    return np.array(Image.open(folder / "pictures" / f"{name}.png").convert("RGBA"))


def area_and_brightness(pixels: np.ndarray) -> tuple[int, float]:
    covered = as_linear(pixels)[pixels[..., 3] > 127]
    return len(covered), float(covered[:, :3].mean(axis=0) @ _LUMINANCE)
