"""A game asset from the command. Run: python -m benchmarks.assets"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from .timing import race, row, table

_RUNS = {"The skeleton alone": ("a.npz",), "Four textured LODs": ("a.glb", "--engine", "godot")}


def main() -> None:
    command = [Path(sys.executable).with_name("sapwood"), "grow", "--preset", "english_oak", "-o"]
    with tempfile.TemporaryDirectory() as folder:
        run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
        times = race(*(partial(run, [*command, *words]) for words in _RUNS.values()), rounds=3)
    table("The English Oak, from the command", "Time", "Against the skeleton")
    for name, time in zip(_RUNS, times, strict=True):
        row(name, f"{time:.1f} s", f"{time / times[0]:.1f}×")


if __name__ == "__main__":
    main()
