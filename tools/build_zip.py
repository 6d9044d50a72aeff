"""Packs the add-on and a wheel of the core into a Blender extension. Run: make zip"""

import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
DIST = PROJECT / "dist"
ADDON = PROJECT / "blender_addon"


def version() -> str:
    return tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]["version"]


def blender_platform(wheel: Path) -> str:
    tag = wheel.stem.rpartition("-")[2]
    system = "windows" if tag.startswith("win") else "macos" if "macosx" in tag else "linux"
    return f"{system}-{'arm64' if tag.endswith(('arm64', 'aarch64')) else 'x64'}"


def build_wheel() -> Path:
    """By way of an sdist, so that no stale file of an earlier build gets in."""
    with tempfile.TemporaryDirectory() as folder:
        command = [
            sys.executable,
            "-m",
            "build",
            "--no-isolation",
            "--outdir",
            folder,
            str(PROJECT),
        ]
        built = subprocess.run(command, capture_output=True, text=True, cwd=folder)
        if built.returncode:
            sys.exit(built.stdout + built.stderr)
        shutil.rmtree(DIST, ignore_errors=True)
        shutil.copytree(folder, DIST)
    return next(DIST.glob("*.whl"))


def build_zip(wheel: Path, folder: Path = DIST) -> Path:
    platform = blender_platform(wheel)
    manifest = (ADDON / "manifest.toml").read_text("utf-8").partition("\n")[2]
    manifest += f'version = "{version()}"\nplatforms = ["{platform}"]\n'
    manifest += f'wheels = ["./wheels/{wheel.name}"]\n'
    path = folder / f"sapwood-{version()}-{platform}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("blender_manifest.toml", manifest)
        archive.write(PROJECT / "LICENSE", "LICENSE")
        archive.write(wheel, f"wheels/{wheel.name}")
        for file in sorted(ADDON.rglob("*.py")):
            archive.write(file, file.relative_to(ADDON))
    return path


if __name__ == "__main__":
    print(build_zip(build_wheel()))
