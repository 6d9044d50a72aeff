"""The names of the files when several plants are exported. The artist has typed none of them, so
one replaces only a file that this scene exported, and that has not changed since."""

import itertools
import os
import zlib
from pathlib import Path

import bpy
from bpy.types import Scene

_WRITTEN = "sapwood_exported"


def _key(path: Path) -> str:
    """Not the path itself, which would go wherever the .blend does."""
    return f"{zlib.crc32(os.fsencode(path.resolve())):08x}"


def _state(path: Path) -> str:
    return f"{path.lstat().st_size} {path.lstat().st_mtime_ns}"


def free(scene: Scene, named: Path, plant: str, taken: set[Path]) -> Path:
    stem, written = f"{named.stem}_{bpy.path.clean_name(plant)}", scene.get(_WRITTEN, {})
    stems = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
    paths = (each for each in map(named.with_stem, stems) if each not in taken)
    return next(p for p in paths if not os.path.lexists(p) or written.get(_key(p)) == _state(p))


def note_written(scene: Scene, path: Path) -> None:
    scene[_WRITTEN] = {**scene.get(_WRITTEN, {}), _key(path): _state(path)}
