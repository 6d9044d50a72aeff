"""The inputs of a wind modifier that follow from others. Drivers keep them right on any frame.

None of those needs Python, so a render needs neither the add-on nor scripts.
"""

import bpy
import numpy as np
from bpy.types import FCurve, Object
from mathutils import Vector

from sapwood.wind.response import Breeze

from .. import units, versions
from ..geonodes import wind
from ..geonodes.falling_nodes import DRIFTS
from ..sources import keyed_wind

_STEADY = 1e-3  # in m/s: a wind that changes by less has not changed
# Those that a forest hands on to its trees.
_OF_A_FOREST = (*wind.SHOWN, "Field Strength", "Keyed Frame", "Keyed Speed")


def _drivers(owner: Object, name: str) -> list[FCurve]:
    path = wind.modifier_for(owner).input_path(owner, name)
    every = owner.animation_data.drivers if owner.animation_data else ()
    return [each for each in every if each.data_path == path]


def _new_drivers(owner: Object, name: str) -> list[FCurve]:
    _set(owner, name, None)
    owner.driver_add(wind.modifier_for(owner).input_path(owner, name))
    for curve in (made := _drivers(owner, name)):
        curve.keyframe_points.clear()
        for each in list(curve.modifiers):
            curve.modifiers.remove(each)
    return made


def _set(owner: Object, name: str, value: object) -> None:
    """Without a driver. None leaves its value."""
    if found := _drivers(owner, name):
        owner.driver_remove(found[0].data_path)
    if value is not None:
        wind.modifier_for(owner).set_input(owner, name, value)


def _follow(owner: Object, name: str, leader: Object, path: str) -> None:
    paths = [f"{path}[{each}]" for each in range(3)] if name == "Direction" else [path]
    targets = (v.targets[0] for each in _drivers(owner, name) for v in each.driver.variables)
    if [(each.id, each.data_path) for each in targets] != [(leader, each) for each in paths]:
        for curve, own in zip(_new_drivers(owner, name), paths, strict=True):
            curve.driver.type, target = "SUM", curve.driver.variables.new().targets[0]
            target.id, target.data_path = leader, own


def _follow_keyed_speed(owner: Object, scene: bpy.types.Scene) -> None:
    """The time times a keyed Speed would race. What counts is the sum of the Speed so far."""
    if (progress := keyed_wind.progress(owner, scene)) is None:
        _set(owner, "Keyed Frame", None)
        _set(owner, "Keyed Speed", 0.0)
        return
    keys, mean = progress
    _set(owner, "Keyed Speed", float(np.float32(mean)))
    for curve in _drivers(owner, "Keyed Frame"):
        curve.keyframe_points.foreach_get(
            "co", old := np.zeros(2 * len(curve.keyframe_points), "f")
        )
        if np.array_equal(old, keys.ravel()):
            return
    (curve,) = _new_drivers(owner, "Keyed Frame")
    curve.driver.expression, curve.extrapolation = "frame", "LINEAR"
    curve.keyframe_points.add(len(keys))
    curve.keyframe_points.foreach_set("co", keys.ravel())
    linear = bpy.types.Keyframe.bl_rna.properties["interpolation"].enum_items["LINEAR"].value
    curve.keyframe_points.foreach_set("interpolation", [linear] * len(keys))
    curve.update()


def _follow_keyed_drift(owner: Object, field: Object | None, scene: bpy.types.Scene) -> None:
    modifier, step = wind.MODIFIER, 0.0
    has_leaves = modifier.get_input(owner, "Falling Leaves") and modifier.input_path(
        owner, DRIFTS[-1]
    )
    if has_leaves and any(map(versions.is_keyed, filter(None, (owner, field)))):
        drift = keyed_wind.drift(owner, field, scene, len(DRIFTS))
        if np.ptp(drift.velocities, axis=0).max() > _STEADY:
            step = float(np.float32(drift.step))
            modifier.set_input(owner, "Drift Start", float(np.float32(drift.start)))
            for name, each in zip(DRIFTS, drift.velocities.tolist(), strict=True):
                if not np.allclose(modifier.get_input(owner, name), each, atol=_STEADY):
                    modifier.set_input(owner, name, each)
    modifier.set_input(owner, "Drift Step", step)


def may_be_keyed(owner: Object) -> bool:
    """The drivers that Sapwood adds do not count."""
    own = owner.animation_data
    return bool(
        own and wind.is_in_use(owner) and (own.action or own.nla_tracks or _drivers(owner, "Speed"))
    )


def _is_whole(owner: Object) -> bool:
    """Not if the artist has edited inputs out of its group."""
    modifier = wind.modifier_for(owner)
    return wind.is_in_use(owner) and all(modifier.input_path(owner, e) for e in _OF_A_FOREST)


def update(owner: Object) -> None:
    """Of a plant or a forest."""
    if not (_is_whole(owner) and (scenes := owner.users_scene)):
        return
    field = scenes[0].sapwood_force_field
    field = field if field and field.users_scene else None
    wind.modifier_for(owner).set_input(owner, "Force Field", field)
    if field and field.field:
        _follow(owner, "Field Strength", field, "field.strength")
    else:
        _set(owner, "Field Strength", 1.0)
    _set(owner, "Metre", units.metre())
    _follow_keyed_speed(owner, scenes[0])
    _follow_keyed_drift(owner, field, scenes[0])


def hand_on(forest: Object, trees: list[Object]) -> None:
    """Its trees follow what is keyed or driven, and get a copy of the rest."""
    modifier, trees = wind.FOREST_MODIFIER, list(filter(_is_whole, trees))
    animated = {each.data_path for each in versions.fcurves(forest)}
    for name in (*_OF_A_FOREST, "Metre") if _is_whole(forest) else ():
        path, value = modifier.input_path(forest, name), modifier.get_input(forest, name)
        for tree in trees:
            if path in animated:
                _follow(tree, name, forest, path)
            elif _drivers(tree, name) or not np.array_equal(
                value, wind.MODIFIER.get_input(tree, name)
            ):
                _set(tree, name, value[:] if name == "Direction" else value)
    for tree in trees:
        _set(tree, "Steadiness", 0.0)


def breeze(plant: Object) -> Breeze:
    """As it is on this frame, in the plant's space. With no Loop, it has the usual one."""
    if not _is_whole(plant):
        return Breeze()
    own = {name: wind.MODIFIER.get_input(plant, name) for name in (*wind.SHOWN, "Force Field")}
    direction, speed = Vector(own["Direction"]), own["Wind Speed"]
    if (field := own["Force Field"]) and field.field:
        direction = field.matrix_world.col[2].xyz * np.sign(field.field.strength)
        speed *= abs(field.field.strength)
    render = bpy.context.scene.render
    return Breeze(
        speed=speed,
        strength=own["Strength"],
        direction=(plant.matrix_world.to_3x3().inverted_safe() @ direction)[:],
        pace=own["Speed"],
        seconds=own["Loop"] * render.fps_base / render.fps or Breeze.seconds,
    )
