"""Sapwood for Blender: branching growth from the N-panel or a node graph."""

import importlib
import platform
import sys
import tomllib
from pathlib import Path
from types import ModuleType

_RELEASED_FOR = ("linux-x64", "windows-x64", "macos-arm64")


def _where_to_get_it() -> str:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    machine = platform.machine().lower()
    machine = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}.get(machine, machine)
    if (name := f"{system}-{machine}") in _RELEASED_FOR:
        return f"download sapwood-<version>-{name}.zip"
    return f"there is no download for {name}, so build a zip from the source with `make zip`"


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
            f"Sapwood's compiled core does not load here: {_where_to_get_it()}, "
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


def glTF2_pre_export_callback(settings: dict[str, object]) -> None:
    """Blender's glTF exporter looks for this name, and the next, in every add-on."""
    if _registered and _registered[0].__name__.endswith(".registration"):
        importlib.import_module(".live.gltf_export", __name__).add_meshes(settings)


def glTF2_post_export_callback(settings: dict[str, object]) -> None:
    if _registered and _registered[0].__name__.endswith(".registration"):
        importlib.import_module(".live.gltf_export", __name__).remove_meshes()
