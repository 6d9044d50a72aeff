"""Replaces a file only once the new one is complete."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yields a temporary path to write, which replaces the file if no exception is raised."""
    temporary = Path(f"{path}.{os.getpid()}.part")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def replacing_with_side_files(path: Path) -> Iterator[Path]:
    """As `replacing`, for a writer that also puts files beside the one that it is given."""
    with tempfile.TemporaryDirectory(".part", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        yield draft
        for each in sorted(draft.parent.iterdir(), key=lambda each: each == draft):
            if each.is_dir():
                shutil.copytree(each, path.with_name(each.name), dirs_exist_ok=True)
            else:
                each.replace(path.with_name(each.name))
