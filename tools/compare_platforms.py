"""Grows the same skeletons here, under Wine and under qemu, and compares their bits.

Run: make platforms
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from .platforms import LINUX, LINUX_ARM, PROJECT, WINDOWS, Platform, run

_SCRIPT = "import sys; sys.path[:0] = sys.argv[1:]; import fingerprints; fingerprints.main()"


def _python(platform: Platform) -> list[str | Path]:
    if platform.is_windows:
        # Wine's Python wants a real standard input.
        return ["sh", "-c", 'echo | wine "$@"', "wine", platform.python / "python.exe"]
    emulator = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"] * (platform is LINUX_ARM)
    return [*emulator, platform.python / "bin" / "python3.11"]


def _grown_on(platform: Platform) -> Any:
    with tempfile.TemporaryDirectory(dir=PROJECT / "build") as folder:
        platform.compile(Path(shutil.copytree(PROJECT / "sapwood", f"{folder}/sapwood")))
        shutil.copy(PROJECT / "tools" / "fingerprints.py", folder)
        paths = (os.path.relpath(each, PROJECT) for each in (folder, platform.packages))
        return json.loads(run(*_python(platform), "-c", _SCRIPT, *paths))


def main(wine_folder: str) -> None:
    os.environ.update(WINEPREFIX=wine_folder, WINEDEBUG="-all")
    # Microsoft's own C library, which comes with that Python: Wine's lacks what numpy calls.
    os.environ["WINEDLLOVERRIDES"] = "ucrtbase=n,b"
    (PROJECT / "build").mkdir(exist_ok=True)
    here = json.loads(run(sys.executable, "-m", "tools.fingerprints"))["skeletons"]
    has_failed = False
    for platform in (LINUX, WINDOWS, LINUX_ARM):
        there = _grown_on(platform)
        unlike = {
            name: [part for part in parts if parts[part] != there["skeletons"][name][part]]
            for name, parts in here.items()
            if parts != there["skeletons"][name]
        }
        print(
            f"{platform.name} ({there['kernel']}): {len(here) - len(unlike)} of {len(here)} alike"
        )
        for name, parts in unlike.items():
            print(f"  {name} differs in {', '.join(parts)}")
        has_failed |= bool(unlike)
    sys.exit(has_failed)


if __name__ == "__main__":
    # Not in the checkout, since it holds a link to the whole disk.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        main(scratch)
