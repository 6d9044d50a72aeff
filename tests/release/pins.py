"""What tools/pin_release.py recorded of each release."""

import json
from pathlib import Path

import pytest

RELEASES = sorted((Path(__file__).parents[1] / "fixtures").glob("release_*"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def pinned(release, name):
    return json.loads((release / f"{name}.json").read_text("utf-8"))
