"""Gives plants in wind light proxies while the viewport plays, so that it keeps its rate."""

import time
import traceback
from typing import Any

import bpy

from sapwood.graph.proxies import HEAVY
from sapwood.meshing.wind_proxy import wind_proxy

from .. import undo
from ..geonodes import skin, wind
from ..nodes import activity
from ..scene import attributes, curves, hidden_objects, instances
from . import finding

_INPUT, _MADE_FROM = "Wind Proxy", "sapwood_proxy_of"
# All the plants share these, and one alone gets half.
_POINTS, _LEAVES, _MOST_SHARES = 20_000, 16_000, 50
_LEAST_PAUSE = 0.05

_was_playing = False


def _may_be_replaced(plant: Any) -> bool:
    """Not if anything but its skin needs the whole of it."""
    if not (finding.is_editable(plant) and plant.mode == "OBJECT" and instances.exist(plant.data)):
        return False
    stack = [each for each in plant.modifiers if each.show_viewport]
    return (
        stack[:2] == [wind.MODIFIER.find(plant), skin.find(plant)]
        and all(each.input_property(plant, _INPUT) for each in (wind.MODIFIER, skin.MODIFIER))
        and skin.get_input(plant, "Growth") == 1
        and not any(skin.get_input(plant, name) for name in ("Hide Wood", "Viewport Twigs"))
    )


def _proxy(plant: Any, shares: int, key: str) -> list[Any]:
    """Its wood and its leaves."""
    whole = curves.read(plant.data), instances.read(plant.data)
    shown_share = skin.get_input(plant, "Viewport Leaves")
    wood, leaves = wind_proxy(*whole, _POINTS // shares, _LEAVES // shares, shown_share)
    name = f"{plant.name} {_INPUT}"
    made = [hidden_objects.new(name, curves.write(bpy.data.hair_curves.new(name), wood))]
    made.append(hidden_objects.new(name))
    made[1].data.vertices.add(len(leaves.columns["position"]))
    if made[1].data.vertices:
        attributes.write_points(made[1].data, leaves.columns, leaves.kinds)
    for each in made:
        each[_MADE_FROM] = key
    return made


def _point_at(plant: Any, wood: Any, leaves: Any) -> None:
    wind.MODIFIER.set_input(plant, _INPUT, wood)
    skin.set_input(plant, _INPUT, leaves)


@undo.late_writes()
def show(is_playing: bool, seconds: float = 0.03) -> bool:
    """Returns False if it ran out of time, and so needs to be called again."""
    spent, is_done = 0.0, True
    plants = [each for each in finding.plants() if not finding.is_linked(each)]
    swaying = set(filter(_may_be_replaced, plants) if is_playing else ())
    is_heavy = sum(len(each.data.points) for each in swaying) > HEAVY
    shares, used = min(max(len(swaying), 2), _MOST_SHARES), set()
    with activity.own_writes():
        for plant in plants:
            held = [wind.MODIFIER.get_input(plant, _INPUT), skin.get_input(plant, _INPUT)]
            own, shown_share = plant.data.sapwood, skin.get_input(plant, "Viewport Leaves")
            key = f"{own.stamp} {own.checksum} {shares} {shown_share}"
            if not (is_heavy and plant in swaying and len(plant.data.points) > _POINTS / shares):
                held = [None, None]
            elif not all(each and each.get(_MADE_FROM) == key for each in held):
                start, is_done = time.monotonic(), spent < seconds
                held = _proxy(plant, shares, key) if is_done else [None, None]
                spent += time.monotonic() - start
            _point_at(plant, *held)
            used.update(held)
        ours = (each for each in bpy.data.objects if _MADE_FROM in each and not each.library)
        if unused := [each for each in ours if each not in used]:
            hidden_objects.remove(unused)
    return is_done


def tick() -> float:
    """A timer. Scrubbing counts as playing."""
    global _was_playing
    windows = (window for manager in bpy.data.window_managers for window in manager.windows)
    is_playing = any(window.screen.is_animation_playing for window in windows)
    if bpy.app.is_job_running("RENDER") or not (is_playing or _was_playing):
        return _LEAST_PAUSE
    start, _was_playing = time.monotonic(), is_playing
    try:
        is_done = show(is_playing)
    except Exception:  # Blender drops a timer that raises, and the proxies would stay
        traceback.print_exc()
        return 1
    # Looking many plants over takes a while, so it is done less often.
    return min(max(9 * (time.monotonic() - start), _LEAST_PAUSE), 0.5) if is_done else 0
