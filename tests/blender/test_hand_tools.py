"""The hand tools as a script calls them, and Grease Pencil guides."""

import bpy
import numpy as np
import pytest

from tests.blender import artist
from tests.blender.artist import bits, grow, nodes, ops, wait, wood
from tests.blender.inspection import gaps

FRONT = (50, 0, 0, 0, 0, 0, 50, 0, 0, 0.01, 0, 0, 0, 0, 0, 1)


def use(tool, *places):
    stroke = [{"name": "", "loc": (50 * x, 50 * z), "time": 0} for x, z in places]
    tool(stroke=stroke, projection=FRONT)


def test_each_tool_adds_a_node_that_outlives_a_tweak():
    plant = grow()
    before, height = bits(plant), wood(plant)[:, 2].max()
    use(ops.prune_branch, (-20, 8), (20, 8))
    assert wood(plant)[:, 2].max() <= 8
    use(ops.draw_limb, (0, 1.5), (5, 1.5), (10, 2))
    x, _, z = wood(plant)[wood(plant)[:, 0].argmax()]
    assert x > 9.5
    use(ops.bend_limb, (x, z), (x, z + 4))
    assert wood(plant)[wood(plant)[:, 0].argmax(), 2] > z + 2
    nodes(plant)["Gnarl"].seed += 1
    wait()
    assert wood(plant)[:, 2].max() < height - 1 and wood(plant)[:, 0].max() > 8.5
    nodes(plant)["Gnarl"].seed -= 1
    for name in ("Snip", "Drawn Limb", "Bend"):
        nodes(plant)[name].mute = True
    wait()
    assert bits(plant) == before


def test_a_miss_says_so_and_adds_nothing():
    plant = grow(count=300)
    names = nodes(plant).keys()
    for tool in (ops.prune_branch, ops.bend_limb, ops.draw_limb):
        with pytest.raises(RuntimeError, match="no branch"):
            use(tool, (30, 0), (31, 0))
        with pytest.raises(RuntimeError, match="needs a stroke"):
            tool()
    assert nodes(plant).keys() == names


def pencil(points):
    if bpy.app.version < (4, 3):
        data = bpy.data.grease_pencils.new("Sketch")
        stroke = data.layers.new("Lines").frames.new(1, active=True).strokes.new()
        stroke.points.add(len(points))
        stroke.points.foreach_set("co", np.ravel(points))
    else:
        data = getattr(bpy.data, "grease_pencils_v3", bpy.data.grease_pencils).new("Sketch")
        drawing = data.layers.new("Lines").frames.new(1).drawing
        drawing.add_strokes([len(points)])
        drawing.attributes["position"].data.foreach_set("vector", np.ravel(points))
    return artist.add("Sketch", data)


def test_a_grease_pencil_stroke_is_a_guide():
    plant, heights = grow(count=300), np.linspace(0, 6, 30)
    points = np.column_stack([np.sin(heights), 0 * heights, heights])
    sketch = pencil(points)
    artist.select(plant, sketch)
    ops.direct(role="GUIDES")
    assert gaps(points, artist.in_world(plant)).max() < 0.3
    sketch.scale.x = -1
    wait()
    assert gaps(points * (-1, 1, 1), artist.in_world(plant)).max() < 0.3
