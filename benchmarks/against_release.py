"""The figures of `benchmarks.light_trees`, for this checkout's zip and for an earlier commit's.

The two Blenders take turns at each change, so that the machine's load is the same for both.

Run: python -m benchmarks.against_release [COMMIT] [render] [files] [tweaks] [export] [forest]
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from tools.build_zip import DIST, PROJECT

from .timing import TAKES_TURNS, row, table

RELEASE, ROUNDS = "c41572f", 3


def zip_of(commit: str) -> Path:
    folder = PROJECT / "build" / f"release-{commit}"
    if not (folder / "dist").exists():
        folder.mkdir(parents=True, exist_ok=True)
        files = subprocess.check_output(["git", "archive", commit], cwd=PROJECT)
        subprocess.run(["tar", "-x"], input=files, cwd=folder, check=True)
        subprocess.check_output([sys.executable, "tools/build_zip.py"], cwd=folder)
    return next((folder / "dist").glob("*.zip"))


def turns(archive: Path, scenes: list[str]) -> Iterator[dict[str, str]]:
    """Yields before each change, and at the end: the rows so far."""
    command = ["tools/in-blender", "benchmarks/light_trees.py", *scenes]
    environment = os.environ | {"SAPWOOD_ZIP": str(archive), TAKES_TURNS: "1"}
    rows: dict[str, str] = {}
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=PROJECT,
        env=environment,
        text=True,
    ) as blender:
        assert blender.stdout
        for line in map(str.strip, blender.stdout):
            if line == TAKES_TURNS:
                yield rows
                print(file=blender.stdin, flush=True)
            elif line.endswith((" ms |", " MB |")):
                name, figure = line.strip("| ").split(" | ")
                rows[name] = figure
    if blender.returncode:
        sys.exit(f"Blender failed with {archive}")
    yield rows


def _gain(figures: list[str]) -> float:
    old, new = (float(each.split()[0].replace(",", "")) for each in figures)
    return old / new


def main(commit: str = RELEASE, *scenes: str) -> None:
    archives, runs = (zip_of(commit), next(DIST.glob("*.zip"))), []
    for _ in range(ROUNDS):
        *_, last = zip(*(turns(each, list(scenes)) for each in archives), strict=True)
        runs.append(last)
    table("", commit, "Now", "Gain")
    for name in runs[0][0]:
        pairs = sorted(([side[name] for side in run] for run in runs), key=_gain)
        middle = pairs[len(pairs) // 2]
        row(name, *middle, f"{_gain(middle):.1f}×")


if __name__ == "__main__":
    main(*sys.argv[1:])
