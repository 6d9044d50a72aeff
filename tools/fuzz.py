"""Fuzzes the core's entry points, the graph loader and the stages. Run: make fuzz FUZZ_SECONDS=300

It needs clang. What it finds is left in build/fuzz, and `python -m tools.fuzz FILE` runs it again.
"""

import os
import subprocess
import sys
from pathlib import Path

import atheris

from . import instrumented
from .platforms import PROJECT

FOLDER = PROJECT / "build" / "fuzz"
_TARGETS = ["core", "graph", "wiring"]
_OPTIONS = [
    *("-verbosity=0", "-print_funcs=0", "-print_final_stats=1", "-detect_leaks=0"),
    *("-timeout=30", "-rss_limit_mb=6000", "-malloc_limit_mb=1000000"),
]
_START = """
import sys, atheris
sys.path.insert(0, sys.argv.pop(1))
with atheris.instrument_imports(include=["sapwood"]):
    import sapwood
from tests.faults import fuzzing
atheris.Setup(sys.argv, getattr(fuzzing, sys.argv.pop(1)))
atheris.Fuzz()
"""


def _corpus(target: str) -> Path:
    folder = FOLDER / target
    folder.mkdir(parents=True, exist_ok=True)
    for preset in PROJECT.glob("sapwood/presets/*.json") if target == "graph" else ():
        (folder / preset.name).write_text("".join(preset.read_text("utf-8").split()), "utf-8")
    return folder


def main(wish: str) -> None:
    flags = [*instrumented.MEMORY_CHECKS, "-fsanitize=fuzzer-no-link"]
    flags += ["-fno-sanitize-coverage=trace-cmp"]  # it slows the inner loops many times over
    package = instrumented.build("fuzz", "clang", flags)
    environment = os.environ | instrumented.MEMORY_OPTIONS
    environment["LD_PRELOAD"] = str(Path(atheris.path(), "asan_with_fuzzer.so"))
    targets = _TARGETS if wish.isdigit() else [Path(wish).name.partition("-")[0]]
    runs = []
    for target in targets:
        command = [sys.executable, "-c", _START, str(package), target, *_OPTIONS]
        command += [f"-artifact_prefix={FOLDER / target}-"]
        command += [f"-max_total_time={wish}", str(_corpus(target))] if wish.isdigit() else [wish]
        runs.append(subprocess.Popen(command, env=environment, cwd=PROJECT))
    sys.exit(max(run.wait() != 0 for run in runs))


if __name__ == "__main__":
    main(sys.argv[1])
