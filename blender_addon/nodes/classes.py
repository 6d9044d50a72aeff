"""Keeps one node class registered with Blender for each registered stage."""

import bpy

from sapwood import stages
from sapwood.graph.graph import Missing
from sapwood.stages.registry import STAGES

from .. import versions
from . import changes
from .stage_nodes import node_class
from .tree import all_trees

_classes: dict[type[stages.Stage], type] = {}


def sync_with_registry(is_enabled: bool = True) -> None:
    wanted = [*STAGES.values(), Missing] if is_enabled else []
    gone = [stage for stage in _classes if stage not in wanted]
    with changes.own_writes():
        with versions.unevaluated(all_trees() if gone and is_enabled else []):
            for stage in reversed(gone):
                bpy.utils.unregister_class(_classes.pop(stage))
        for stage in wanted:
            if stage not in _classes:
                made = node_class(stage)
                bpy.utils.register_class(made)
                _classes[stage] = made
