"""Runs the core's tests under the sanitizers, and fails its allocations. Run: make sanitize"""

import os
import subprocess
import sys
from pathlib import Path

from . import instrumented
from .platforms import PROJECT, run

# The copy is imported before pytest puts the checkout on the path.
_PYTEST = "import sys; sys.path[0] = sys.argv.pop(1); import sapwood, pytest; exit(pytest.main())"
_ON_PURPOSE = "WARNING: AddressSanitizer failed to allocate"
# Those that call the core most directly. The whole suite would take too long under the checks.
_MEMORY_TESTS = (
    "faults/allocations.py",
    "faults/test_fuzzing.py",
    "faults/test_limits.py",
    "geometry",
    "skeleton",
    "growth",
    "meshing",
)
_WRAPPED = ("realloc", "calloc", "free", "sw_make", "sw_make_copy", "pthread_create")


def _test(folder: Path, runtime: str, options: dict[str, str], *tests: str) -> None:
    # Python is not built with the runtime, which must be first. It looks for C++'s at its start.
    libraries = (
        run("gcc", f"-print-file-name={each}").strip() for each in (runtime, "libstdc++.so")
    )
    environment = os.environ | options | {"LD_PRELOAD": " ".join(libraries)}
    command = [sys.executable, "-c", _PYTEST, str(folder), "-q", "--capture=sys", *tests]
    done = subprocess.run(command, env=environment, cwd=PROJECT, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        report = (line for line in done.stderr.splitlines() if _ON_PURPOSE not in line)
        sys.exit("\n".join([*report, f"The tests failed under {runtime}"]))


def memory(*tests: str) -> None:
    # Without -fno-builtin the compiler turns realloc(NULL) into malloc, which is not wrapped.
    flags = [*instrumented.MEMORY_CHECKS, "-fno-builtin-realloc"]
    flags += [f"-Wl,--wrap={each}" for each in _WRAPPED]
    folder = instrumented.build(
        "memory", "gcc", flags, PROJECT / "tests/faults/failing_allocator.c"
    )
    usual = [f"tests/{each}" for each in _MEMORY_TESTS]
    _test(folder, "libasan.so", instrumented.MEMORY_OPTIONS, *(tests or usual))


def threads(*tests: str) -> None:
    # The portable kernel is SSE2 on x86-64, so only this build tests its plain C there.
    folder = instrumented.build("threads", "gcc", ["-fsanitize=thread", "-DSW_PLAIN_C"])
    options = {"TSAN_OPTIONS": "halt_on_error=1", "OPENBLAS_NUM_THREADS": "1"}
    _test(folder, "libtsan.so", options, *(tests or ["tests/growth/test_threads.py"]))


if __name__ == "__main__":
    {"memory": memory, "threads": threads}[sys.argv[1]](*sys.argv[2:])
