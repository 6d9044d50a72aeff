"""Imports a GLB in Godot 3 and renders it with the sample shader. Godot is `godot3` from Debian.

Run: python -m tools.godot, for the docs' picture of the LOD chains.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

_HERE = Path(__file__).parent
PROJECT = _HERE.parents[1]
_SETTINGS = """config_version=4
[editor_plugins]
enabled=PoolStringArray("quit")
"""
_PLUGIN = """[plugin]
name="Quit"
description=""
author=""
version=""
script="quit_when_imported.gd"
"""


def _run(folder: Path, *arguments: str) -> str:
    done = subprocess.run(
        ["xvfb-run", "-a", "godot3", "--audio-driver", "Dummy", "--path", folder, *arguments],
        env=os.environ | {"HOME": str(folder / ".home")},
        check=False,
        text=True,
        timeout=600,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    return done.stdout


def render(folder: Path, pixels: int) -> tuple[dict[str, Any], str]:
    """`folder` holds plant.glb, and gets the pictures that render.gd names. Returns what Godot
    found in the file, and what it printed."""
    shutil.copytree(PROJECT / "engines" / "godot3", folder, dirs_exist_ok=True)
    shutil.copy(_HERE / "render.gd", folder)
    (plugin := folder / "addons" / "quit").mkdir(parents=True)
    shutil.copy(_HERE / "quit_when_imported.gd", plugin)
    (plugin / "plugin.cfg").write_text(_PLUGIN)
    (folder / "project.godot").write_text(_SETTINGS)
    printed = _run(folder, "--editor")
    printed += _run(folder, "--fixed-fps", "1", "--script", "render.gd", f"--pixels={pixels}")
    if not (folder / "found.json").exists():
        raise RuntimeError(f"Godot did not finish:\n{printed}")
    return json.loads((folder / "found.json").read_text("utf-8")), printed
