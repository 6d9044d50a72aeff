"""The times of `benchmarks.tweaks`, for this checkout's zip and for an earlier commit's, in turns.

Run: python -m benchmarks.against_release [COMMIT] [oak] [large_oaks] [ivy]
"""

import os
import subprocess
import sys
from pathlib import Path

from tools.build_zip import DIST, PROJECT

from .timing import row, table

RELEASE, ROUNDS = "d602cf2", 3


def zip_of(commit: str) -> Path:
    folder = PROJECT / "build" / f"release-{commit}"
    if not (folder / "dist").exists():
        folder.mkdir(parents=True, exist_ok=True)
        files = subprocess.check_output(["git", "archive", commit], cwd=PROJECT)
        subprocess.run(["tar", "-x"], input=files, cwd=folder, check=True)
        subprocess.check_output([sys.executable, "tools/build_zip.py"], cwd=folder)
    return next((folder / "dist").glob("*.zip"))


def tweaks(archive: Path, scenes: list[str]) -> dict[str, list[float]]:
    """Each row's milliseconds."""
    command = ["tools/in-blender", "benchmarks/tweaks.py", *scenes]
    environment = os.environ | {"SAPWOOD_ZIP": str(archive)}
    lines = subprocess.check_output(command, cwd=PROJECT, env=environment, text=True).splitlines()
    rows = (line.strip("| ").split(" | ") for line in lines if line.endswith(" ms |"))
    return {name: [float(each[:-3].replace(",", "")) for each in times] for name, *times in rows}


def main(commit: str = RELEASE, *scenes: str) -> None:
    archives = (zip_of(commit), next(DIST.glob("*.zip")))
    runs = [tweaks(each, list(scenes)) for _ in range(ROUNDS) for each in archives]
    table("Milliseconds", commit, "Now", "Gain", "Stages", "Writing", "Geometry Nodes")
    for name in runs[0]:
        old, new = (min(run[name] for run in runs[side::2]) for side in (0, 1))
        parts = (f"{was:,.0f} → {now:,.0f}" for was, now in zip(old[1:], new[1:], strict=True))
        row(name, f"{old[0]:,.0f}", f"{new[0]:,.0f}", f"{old[0] / new[0]:.1f}×", *parts)


if __name__ == "__main__":
    main(*sys.argv[1:])
