"""The times of `benchmarks.tweaks`, for this checkout's zip and for an earlier commit's.

The two Blenders take turns at each change, so that the machine's load is the same for both.

Run: python -m benchmarks.against_release [COMMIT] [oak] [large_oaks] [ivy]
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from tools.build_zip import DIST, PROJECT

from .timing import TAKES_TURNS, row, table

RELEASE, ROUNDS = "d602cf2", 3


def zip_of(commit: str) -> Path:
    folder = PROJECT / "build" / f"release-{commit}"
    if not (folder / "dist").exists():
        folder.mkdir(parents=True, exist_ok=True)
        files = subprocess.check_output(["git", "archive", commit], cwd=PROJECT)
        subprocess.run(["tar", "-x"], input=files, cwd=folder, check=True)
        subprocess.check_output([sys.executable, "tools/build_zip.py"], cwd=folder)
    return next((folder / "dist").glob("*.zip"))


def turns(archive: Path, scenes: list[str]) -> Iterator[dict[str, list[float]]]:
    """Yields before each change, and at the end: the milliseconds of the rows so far."""
    command = ["tools/in-blender", "benchmarks/tweaks.py", *scenes]
    environment = os.environ | {"SAPWOOD_ZIP": str(archive), TAKES_TURNS: "1"}
    rows: dict[str, list[float]] = {}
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
            elif line.endswith(" ms |"):
                name, *times = line.strip("| ").split(" | ")
                rows[name] = [float(each[:-3].replace(",", "")) for each in times]
    if blender.returncode:
        sys.exit(f"Blender failed with {archive}")
    yield rows


def main(commit: str = RELEASE, *scenes: str) -> None:
    archives, runs = (zip_of(commit), next(DIST.glob("*.zip"))), []
    for _ in range(ROUNDS):
        *_, last = zip(*(turns(each, list(scenes)) for each in archives), strict=True)
        runs.append(last)
    table("Milliseconds", commit, "Now", "Gain", "Stages", "Writing", "Geometry Nodes")
    for name in runs[0][0]:
        middle = sorted(runs, key=lambda run: run[0][name][0] / run[1][name][0])[len(runs) // 2]
        old, new = (side[name] for side in middle)
        parts = (f"{was:,.0f} → {now:,.0f}" for was, now in zip(old[1:], new[1:], strict=True))
        row(name, f"{old[0]:,.0f}", f"{new[0]:,.0f}", f"{old[0] / new[0]:.1f}×", *parts)


if __name__ == "__main__":
    main(*sys.argv[1:])
