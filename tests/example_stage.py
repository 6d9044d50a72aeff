"""The stage that docs/development.md shows, and a graph that uses it."""

import re
from pathlib import Path

from sapwood import Graph, stages
from sapwood.stages.registry import STAGES

PAGE = Path(__file__).parents[1] / "docs" / "development.md"


def script(folder):
    """Saves it as a user would, outside the project."""
    path = folder / "exposure.py"
    path.write_text(re.search(r"## Add a stage.*?```python\n(.*?)```", PAGE.read_text(), re.S)[1])
    return path


def graph():
    made = Graph()
    add = made.add
    add("Object", stages.Object())
    add("Scatter", stages.Scatter(count=300), mesh="Object")
    add("Root", stages.Root())
    add("Grow", stages.Grow(), attractors="Scatter", roots="Root")
    add("Exposure", STAGES["Exposure"](strength=2), skeleton="Grow")
    add("Prune", stages.Prune(), skeleton="Exposure")
    add("Smooth", stages.Smooth(subdivide=2), skeleton="Prune")
    add("Merge", stages.Merge(), first="Root", second="Smooth")
    add("Transform", stages.Transform(rotate=(0, 0, 90)), skeleton="Merge")
    add("Leaves", stages.Leaves(), skeleton="Transform")
    add("Output", stages.Output(), skeleton="Leaves")
    return made
