"""Drives a real Blender window under Xvfb. BLENDER names it, or else tools/window-blender."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
PATIENCE = 4 * 3600 if "SAPWOOD_WALK" in os.environ else 1800


@pytest.fixture
def display():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


def take_wanted_screenshots(folder, environment):
    for wish in folder.glob("*.wanted"):
        draft = wish.with_suffix(".draft")
        command = ["import", "-window", "root", "-quality", "88", f"jpg:{draft}"]
        subprocess.run(command, env=environment, check=True)
        wish.unlink()
        draft.rename(wish.with_suffix(".jpg"))


def steps_done(script, display, folder, size=(1600, 1000)):
    (folder / "user").mkdir()
    environment = os.environ | {"DISPLAY": display, "BLENDER_USER_RESOURCES": f"{folder}/user"}
    environment["MALLOC_PERTURB_"] = "165"  # so that a use of freed memory crashes every time
    command = [
        os.environ.get("BLENDER") or PROJECT / "tools" / "window-blender",
        *("--offline-mode", "--factory-startup", "--enable-event-simulate"),
        *("--window-geometry", "0", "0", *map(str, size)),
        *("--python", Path(__file__).with_name(script), "--", folder),
    ]
    log, deadline = folder / "log", time.monotonic() + PATIENCE
    with log.open("w") as file:
        blender = subprocess.Popen(command, env=environment, stdout=file, stderr=file)
    while blender.poll() is None and time.monotonic() < deadline:
        take_wanted_screenshots(folder, environment)
        time.sleep(0.1)
    blender.kill()
    assert blender.wait() == 0 and "Traceback" not in log.read_text(), log.read_text()[-9000:]
    return (folder / "steps").read_text().splitlines()


@pytest.mark.slow
def test_neither_an_early_disabling_nor_a_random_walk_with_undo_crashes(display, tmp_path):
    display_size = (700, 600)  # quicker to draw
    assert steps_done("undo_walk.py", display, tmp_path, display_size) == ["disable", "walk"]


@pytest.mark.slow
def test_an_artist_grows_drags_undoes_cancels_and_opens_the_graph(display, tmp_path):
    assert steps_done("artist_at_work.py", display, tmp_path) == [
        *("draw a limb", "bend a limb", "prune", "vary"),
        *("take advice", "read out", "direct", "render", "render keys", "paint", "forest"),
        *("grow", "drag", "undo", "cancel", "open graph", "add by search", "draw every node"),
        "group",
    ]
    if folder := os.environ.get("SAPWOOD_SCREENSHOTS"):
        for name in (
            "panel.jpg",
            "editor.jpg",
            "readouts.jpg",
            "direction.jpg",
            "vary.jpg",
            "forest.jpg",
            "hand_tools.jpg",
        ):
            shutil.copy(tmp_path / name, folder)
