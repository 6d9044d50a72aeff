"""Sapwood for Blender: branching growth from the N-panel or a node graph."""

import importlib
import platform
import sys


def _download_name() -> str:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    machine = platform.machine().lower()
    machine = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}.get(machine, machine)
    return f"sapwood-<version>-{system}-{machine}.zip"


def register() -> None:
    # Imported late, so that a binary that cannot load gives advice and not a traceback.
    try:
        importlib.import_module("sapwood._core")
    except ImportError as error:
        raise ImportError(
            f"Sapwood's compiled core does not load here: download {_download_name()}, "
            f"install it and restart Blender ({error})"
        ) from None
    from . import registration, released_names

    released_names.install()
    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()
