"""Installs the built zip in the running Blender, as an artist does."""

import importlib
import os
import sys
from pathlib import Path
from types import ModuleType

import bpy

PACKAGE = "bl_ext.user_default.sapwood"
PROJECT = Path(__file__).resolve().parents[1]
DIST = PROJECT / "dist"


def built_zip() -> Path:
    if chosen := os.environ.get("SAPWOOD_ZIP"):
        return Path(chosen).resolve()
    found = list(DIST.glob("sapwood-*.zip"))
    if len(found) != 1:
        raise FileNotFoundError(f"{DIST} must hold one Sapwood zip: run make zip")
    return found[0]


def install(path: Path | None = None) -> None:
    if not os.environ.get("BLENDER_USER_RESOURCES"):
        raise RuntimeError("Set BLENDER_USER_RESOURCES, so that your own Blender is left alone")
    bpy.ops.extensions.package_install_files(
        filepath=str(path or built_zip()), repo="user_default", enable_on_install=True
    )


def module(name: str) -> ModuleType:
    return importlib.import_module(f"{PACKAGE}.{name}")


def script_arguments() -> list[str]:
    """What tools/in-blender was given after the script."""
    return sys.argv[sys.argv.index("--") + 1 :]
