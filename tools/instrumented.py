"""Copies of the package whose core is built with sanitizers and assertions."""

import os
import shutil
import subprocess
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from .platforms import C_FLAGS, PROJECT, core_sources

MEMORY_CHECKS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
# Python does not free all at its exit, so the tests count the core's blocks themselves.
MEMORY_OPTIONS = {
    "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1:max_allocation_size_mb=500",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}


def build(name: str, compiler: str, flags: list[str], *more_sources: Path) -> Path:
    """Returns the folder that has the package in it."""
    folder = PROJECT / "build" / "instrumented" / name
    shutil.rmtree(folder / "sapwood", ignore_errors=True)
    shutil.copytree(PROJECT / "sapwood", folder / "sapwood", ignore=shutil.ignore_patterns("*.so"))
    includes = (*PROJECT.glob("csrc/*"), sysconfig.get_path("include"), np.get_include())
    command = [compiler, *C_FLAGS, "-O1", "-g", "-DSW_DEBUG", "-fPIC", *flags]
    compiling = [each for each in command if not each.startswith("-Wl,")]

    def compiled(source: Path) -> Path:
        made = folder / f"{source.parent.name}_{source.stem}.o"
        paths = (f"-I{each}" for each in includes)
        subprocess.run([*compiling, *paths, "-c", source, "-o", made], check=True)
        return made

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(pool.map(compiled, [*core_sources(), *more_sources]))
    binary = folder / "sapwood" / "_core.abi3.so"
    subprocess.run([*command, "-shared", *objects, "-o", binary], check=True)
    return folder
