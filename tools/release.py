"""Makes a zip for each platform, and the index of a Blender repository. Run: make release

Given a folder of wheels, it packs those and compiles nothing.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from .build_zip import DIST, build_zip
from .platforms import LINUX, MACOS, PROJECT, WINDOWS, Platform, run

RELEASE = PROJECT / "build" / "release"


def cross_wheel(platform: Platform, folder: Path) -> Path:
    """This machine's wheel, with another core in it."""
    wheel = (sys.executable, "-m", "wheel")
    run(*wheel, "unpack", next(DIST.glob("*.whl")), "--dest", folder)
    (unpacked,) = folder.iterdir()
    platform.compile(unpacked / "sapwood")
    run(*wheel, "pack", unpacked, "--dest-dir", folder)
    run(*wheel, "tags", "--remove", "--platform-tag", platform.wheel, *folder.glob("*.whl"))
    return next(folder.glob("*.whl"))


def blender_extension(*arguments: str | Path) -> None:
    """What `blender --command extension` runs."""
    blender = PROJECT / ".venv" / "bpy-oldest"
    run(blender / "bin" / "python", next(blender.rglob("blender_ext.py")), *arguments)


def main() -> None:
    shutil.rmtree(RELEASE, ignore_errors=True)
    RELEASE.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[1:]:
            wheels = sorted(Path(sys.argv[1]).glob("*.whl"))
        else:
            wheels = [
                cross_wheel(each, Path(folder, each.name)) for each in (LINUX, WINDOWS, MACOS)
            ]
        for wheel in wheels:
            blender_extension("validate", built := build_zip(wheel, RELEASE))
            print(built)
    blender_extension("server-generate", "--repo-dir", RELEASE, "--html")
    print(RELEASE / "index.json")


if __name__ == "__main__":
    main()
