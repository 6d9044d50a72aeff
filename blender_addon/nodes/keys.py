"""Moves keyframes and drivers from one node to another."""

from bpy.types import FCurve

from .. import versions
from .tree import SapwoodTree, StageNode

_STYLES = ("interpolation", "easing", "handle_left_type", "handle_right_type")


def rename(tree: SapwoodTree, old_path: str, new_path: str) -> None:
    for curve in versions.fcurves(tree):
        if curve.data_path == old_path:
            curve.data_path = new_path


def _copy_keys(source: FCurve, tree: SapwoodTree, path: str, index: int, gain: float) -> None:
    tree.keyframe_insert(path, index=index)
    curves = versions.fcurves(tree)
    curve = next(e for e in curves if (e.data_path, e.array_index) == (path, source.array_index))
    curve.keyframe_points.clear()
    curve.keyframe_points.add(len(source.keyframe_points))
    for old, new in zip(source.keyframe_points, curve.keyframe_points, strict=True):
        for name in _STYLES:
            setattr(new, name, getattr(old, name))
        for name in ("co", "handle_left", "handle_right"):
            setattr(new, name, (getattr(old, name).x, getattr(old, name).y * gain))
    curve.extrapolation, curve.mute = source.extrapolation, source.mute
    for modifier in source.modifiers:
        made = curve.modifiers.new(modifier.type)
        for each in (each for each in modifier.bl_rna.properties if not each.is_readonly):
            setattr(made, each.identifier, getattr(modifier, each.identifier))


def copy(source: StageNode, target: StageNode) -> None:
    """Keys on a length are scaled as the trees' sizes differ."""
    prefix, tree = f"{source.path_from_id()}.", target.id_data
    for curve in [e for e in versions.fcurves(source.id_data) if e.data_path.startswith(prefix)]:
        name = curve.data_path.removeprefix(prefix)
        path, parameter = f"{target.path_from_id()}.{name}", source.stage.parameters.get(name)
        if curve.driver:
            tree.animation_data_create().drivers.from_existing(src_driver=curve).data_path = path
        elif curve.keyframe_points:
            is_length = parameter and parameter.unit == "length"
            index = curve.array_index if hasattr(getattr(source, name, 0), "__len__") else -1
            _copy_keys(
                curve, tree, path, index, tree.size / source.id_data.size if is_length else 1
            )
