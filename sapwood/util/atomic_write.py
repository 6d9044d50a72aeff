"""Replaces files only once the new ones are complete."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def _naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """A full disk names no file, and other faults name the temporary one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yields a temporary path to write, which replaces the file if no exception is raised."""
    temporary = Path(f"{path}.{os.getpid()}.part")
    try:
        with _naming(path):
            yield temporary
            temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _move_out(draft: Path, path: Path) -> None:
    for each in sorted(draft.parent.iterdir(), key=lambda each: each == draft):
        if each.is_dir():
            shutil.copytree(each, path.with_name(each.name), dirs_exist_ok=True)
        else:
            each.replace(path.with_name(each.name))


@contextmanager
def replacing_with_side_files(path: Path) -> Iterator[Path]:
    """As `replacing`, for a writer that also puts files beside the one that it is given. They all
    replace the old ones, or none does."""
    with _naming(path), tempfile.TemporaryDirectory(".part", dir=path.parent) as folder:
        yield (draft := Path(folder, path.name))
        try:
            _move_out(draft, path)
        except KeyboardInterrupt:  # to stop now would leave a set of old and new files
            _move_out(draft, path)
            raise
