"""Gives a plant that has Wind a hidden copy of its curves, on which its skin is cached.

The skin itself notices if that is not of its shape and settings, and then does without.
"""

import bpy
import numpy as np
from bpy.types import Object

from sapwood.util.arrays import Array

from ..geonodes import skin, skin_cache, wind, wind_attributes
from ..geonodes.modifiers import Modifier
from ..plant.plant import Plant
from . import attributes, hidden_objects

# On the copy, since an undo may mix two cooks.
_MADE_FROM = "sapwood_cache_made_from"


def _can_use(own: Object) -> bool:
    """Not if another modifier comes before the skin, since that may change any attribute. Nor
    without a graph, since nothing would then keep the cache up to date."""
    if own.sapwood.graph is None:
        return False
    is_plain = own.modifiers[:2] == [wind.MODIFIER.find(own), skin.find(own)]
    return is_plain and wind.is_in_use(own) and skin.get_input(own, "Hide Leaves") is False


def _inputs(own: Object, modifier: Modifier) -> dict[str, object]:
    return {name: modifier.get_input(own, name) for name in skin_cache.INPUTS}


def _bare_copy(data: bpy.types.Curves, stamp: str) -> bpy.types.Curves:
    copy = data.copy()
    copy.name, copy.use_fake_user = f"{data.name} Skin Cache", False
    copy.property_unset("sapwood")
    for key in list(copy.keys()):
        del copy[key]
    copy.animation_data_clear()
    copy.materials.clear()
    copy[_MADE_FROM] = stamp
    return copy


def remove(data: bpy.types.Curves) -> None:
    hidden_objects.release(data, "skin_cache")


def forget(data: bpy.types.Curves) -> None:
    """The next `update` copies its curves again."""
    if (holder := data.sapwood.skin_cache) and not holder.library:
        holder.data[_MADE_FROM] = ""


def _columns(data: bpy.types.Curves) -> dict[str, Array]:
    every = attributes.read_all(data, "POINT") | attributes.read_all(data, "CURVE")
    return {name: each for name, each in every.items() if name not in wind_attributes.ALL}


def forget_if_edited(plant: Plant) -> None:
    """The skin notices only moved and thickened points, and not a colour that was set by hand."""
    if (holder := plant.settings.skin_cache) and plant.object.mode == "OBJECT":
        now, then = _columns(plant.data), _columns(holder.data)
        if now.keys() != then.keys() or not all(np.array_equal(now[n], then[n]) for n in now):
            forget(plant.data)


def _fill(data: bpy.types.Curves, stamp: str, inputs: dict[str, object]) -> None:
    holder, modifier = data.sapwood.skin_cache, skin_cache.MODIFIER
    is_current = holder and holder.data.get(_MADE_FROM) == stamp
    if is_current and _inputs(holder, modifier) == inputs:
        return
    if holder is None or hidden_objects.is_shared(data, "skin_cache"):
        copy = _bare_copy(data, stamp)
        holder = data.sapwood.skin_cache = hidden_objects.new(copy.name, copy)
        modifier.ensure(holder, "Cache")
        holder.modifiers[0].show_render = False
    elif not is_current:
        old, holder.data = holder.data, _bare_copy(data, stamp)
        bpy.data.hair_curves.remove(old)
        holder.data.name = holder.name
    for name, value in inputs.items():
        modifier.set_input(holder, name, value)


def update(plant: Plant, stamp: str) -> None:
    """`stamp` stands for all that its curves hold. Of linked duplicates, those that have the first
    one's settings use it."""
    if (data := plant.data).library or plant.object.mode != "OBJECT":
        return
    inputs = {each: _inputs(each, skin.MODIFIER) for each in filter(_can_use, plant.objects)}
    if first := next(iter(inputs.values()), None):
        _fill(data, stamp, first)
    else:
        remove(data)
    for each in plant.objects:
        is_user = each in inputs and inputs[each] == first
        skin.set_input(each, "Cache", data.sapwood.skin_cache if is_user else None)
