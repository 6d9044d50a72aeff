"""Runs pytest inside Blender, against the installed zip.

Run: tools/in-blender tools/blender_pytest.py tests/blender [PYTEST ARGUMENTS]
"""

import importlib
import sys

import bpy

from tools import extension


def main() -> None:
    extension.install()
    sys.path.append(str(extension.PROJECT / ".venv" / "pytest"))
    # These keep the checkout off the path, where its own `sapwood` would shadow the zip's.
    options = ["-o", "pythonpath=", "-o", "addopts=", "--import-mode=importlib"]
    options += ["--confcutdir", str(extension.PROJECT / "tests" / "blender")]
    print(f"Blender {bpy.app.version_string}")
    sys.exit(importlib.import_module("pytest").main([*options, *extension.script_arguments()]))


if __name__ == "__main__":
    main()
