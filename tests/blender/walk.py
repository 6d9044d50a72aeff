"""A seeded random walk of changes, undos and redos. The window and the headless tests share it.

Each change's undo step is recorded at once, as Blender does on a click, and the cook comes later.
"""

import os
import random

import bmesh
import bpy
import numpy as np

from tests.blender import artist, changes, expectations
from tools import extension

# Fewer than the undo steps that Blender keeps.
_REMEMBERED = 20


def _rounded(numbers):
    return tuple(np.round(numbers, 3).tolist())


def _graph_values(tree):
    """Without lengths and values on Auto, which a cook fits to the source."""
    nodes = extension.module("nodes.stage_nodes").nodes_of(tree)
    return tree.preset, {
        (node.name, name): getattr(node, name)
        for node in nodes
        for name in ("mute", *node.stage.parameters)
        if name == "mute"
        or (
            node.stage.parameters[name].type in ("int", "bool", "choice", "float")
            and node.stage.parameters[name].unit != "length"
            and not (node.stage.parameters[name].auto or node.stage.parameters[name].widget)
        )
    }


def _plant_values(plant):
    own, tree = plant.data.sapwood, plant.sapwood.graph
    is_edited = bool(len(plant.data.points)) and plant.data.points[-1].radius == changes.EDITED
    return {
        "graph": _graph_values(tree),
        "source": tree.nodes["Object"].source_name,
        "own": (own.auto_update, own.frozen or is_edited, is_edited, own.seed, plant.sapwood.wind),
        "material": plant.material_slots[0].name,
    }


def _forest_values(forest):
    own = forest.data.sapwood_forest
    mix = [_graph_values(each.graph) for each in own.mix]
    names = ("variants", "is_unique", "count", "seed", "is_woodland", "has_floor")
    return [getattr(own, name) for name in names], forest.sapwood.wind, mix


def _prop_values(prop):
    mesh = bmesh.from_edit_mesh(prop.data).verts if prop.mode == "EDIT" else prop.data.vertices
    return prop.mode, _rounded([*prop.location, *prop.scale, sum(each.co.x for each in mesh)])


def values():
    """What the artist has set."""
    return {
        **{each.name: _plant_values(each) for each in changes.plants()},
        **{each.name: _forest_values(each) for each in changes.forests()},
        **{each.name: _prop_values(each) for each in changes.props()},
        **{each.name: _rounded(each.location) for each in changes.moved_handles()},
    }


def _differences(now, then, path=()):
    if isinstance(now, dict) and isinstance(then, dict):
        keys = now.keys() | then.keys()
        return [e for key in keys for e in _differences(now.get(key), then.get(key), (*path, key))]
    return [] if now == then else [(path, now, then)]


def _log(number, name):
    """Unbuffered, since a crash would lose the last steps."""
    os.write(2, f"{number} {name}\n".encode())


def walk(step_back, step_on, steps):
    """Yields whenever time should pass. `step_back` and `step_on` are generators that undo and
    redo. SAPWOOD_WALK=seed,steps asks for another walk."""
    seed, steps = map(int, os.environ.get("SAPWOOD_WALK", f"1,{steps}").split(","))
    chance = random.Random(seed)
    bpy.ops.ed.undo_push()
    history, place = [values()], 0
    for number in range(steps):
        draw = chance.random()
        if draw < 0.27 and place > 0:
            place -= 1
            _log(number, "undo")
            yield from step_back()
        elif draw < 0.6 and place < len(history) - 1:
            place += 1
            _log(number, "redo")
            yield from step_on()
        else:
            name = changes.make_one(chance)
            _log(number, name)
            bpy.ops.ed.undo_push(message=name)
            history = [*history[: place + 1], values()][-_REMEMBERED:]
            place = len(history) - 1
        assert not _differences(values(), history[place]), _differences(values(), history[place])
        if chance.random() < 0.5:
            for _ in range(chance.choice((0, 1, 2, 6))):
                yield
            continue
        yield
        while artist.is_busy():
            yield
        assert not _differences(values(), history[place]), _differences(values(), history[place])
        expectations.check_scene()
