"""Sapwood for Blender: branching growth from the N-panel or a node graph."""

import importlib
import platform
import sys
import tomllib
from pathlib import Path
from types import ModuleType


def _download_name() -> str:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    machine = platform.machine().lower()
    machine = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}.get(machine, machine)
    return f"sapwood-<version>-{system}-{machine}.zip"


def _version() -> str:
    manifest = Path(__file__).with_name("blender_manifest.toml").read_text("utf-8")
    return tomllib.loads(manifest)["version"]


def _parts() -> ModuleType:
    """A compiled core cannot be unloaded, so after an update only a notice can be registered."""
    loaded = sys.modules.get("sapwood")
    is_stale = loaded is not None and getattr(loaded, "__version__", "") != _version()
    if is_stale or ("sapwood._core" in sys.modules and loaded is None):
        return importlib.import_module(".restart_notice", __name__)
    # Imported late, so that a binary that cannot load gives advice and not a traceback.
    try:
        importlib.import_module("sapwood._core")
    except ImportError as error:
        raise ImportError(
            f"Sapwood's compiled core does not load here: download {_download_name()}, "
            f"install it and restart Blender ({error})"
        ) from None
    return importlib.import_module(".registration", __name__)


_registered: list[ModuleType] = []


def register() -> None:
    (parts := _parts()).register()
    _registered.append(parts)


def unregister() -> None:
    while _registered:
        _registered.pop().unregister()
