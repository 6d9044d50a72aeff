"""The stages that graph files, Blender's nodes and the command know by name."""

import importlib.metadata
import re
from collections.abc import Callable
from typing import TypeVar

from .declaration import Stage
from .traits import REQUIRED, Trait

AnyStage = TypeVar("AnyStage", bound=type[Stage])

NAME = re.compile(r"[A-Za-z]\w{0,49}", re.ASCII)

# By class name, which is what saved graphs hold.
STAGES: dict[str, type[Stage]] = {}
# Each is called after a stage has come or gone.
listeners: list[Callable[[], None]] = []

_NODE_MEMBERS = """
    color color_tag copy dimensions draw_buttons draw_buttons_ext draw_label free get height hide
    id_data init inputs insert_link internal_links items keys label location location_absolute mute
    name outputs panel_states parent poll pop rna_type select show_options show_preview show_texture
    type update use_custom_color warning_propagation width
    collection density_image density_name error handle is_displayed last_place more_sources object
    promoted
    rest_shape source source_name stage subgraph summary warning widgets
"""
# A parameter becomes a property of a Blender node, beside Blender's own and the add-on's.
RESERVED_NAMES = frozenset([*_NODE_MEMBERS.split(), *dir(Stage), *Stage.__annotations__])


def _check(stage: type[Stage]) -> None:
    if not (isinstance(stage, type) and issubclass(stage, Stage) and hasattr(stage, "run")):
        raise TypeError(
            f"{stage!r:.70} must be a subclass of sapwood.stages.Stage with a run method"
        )
    name = stage.__name__
    if not NAME.fullmatch(name) or name == "Missing":
        raise ValueError(f"{name!r} cannot name a stage: use up to 50 ASCII letters and digits")
    if name in STAGES and STAGES[name].is_built_in():
        raise ValueError(f"There is a built-in stage named {name}: give yours another name")
    for parameter in stage.parameters:
        is_taken = parameter == "density" and Trait.SOURCE in stage.traits
        if is_taken or parameter in RESERVED_NAMES or parameter.startswith(("bl_", "auto_", "_")):
            raise ValueError(f"{name} cannot have a parameter {parameter!r}: nodes use that name")
    conditions = [*stage.traits_if.values(), *(p.only_if for p in stage.parameters.values())]
    needed = [
        each for trait in (*stage.traits, *stage.traits_if) for each in REQUIRED.get(trait, ())
    ]
    for lacking in {*needed, *(each[0] for each in conditions if each)} - stage.parameters.keys():
        raise ValueError(f"{name} needs a parameter {lacking!r} for its traits and conditions")


def register(stage: AnyStage) -> AnyStage:
    """A class decorator. The stage then saves, loads, and gets its node and its panel.

    It replaces an earlier stage of that name, unless that is built in.
    """
    _check(stage)
    STAGES[stage.__name__] = stage
    for listener in listeners:
        listener()
    return stage


def unregister(stage: type[Stage]) -> None:
    if STAGES.get(stage.__name__) is not stage or stage.is_built_in():
        raise ValueError(f"{stage.__name__} is built in, or is not registered")
    del STAGES[stage.__name__]
    for listener in listeners:
        listener()


def load_installed() -> None:
    """Imports the modules that installed packages name in the entry point group sapwood.stages."""
    for entry in importlib.metadata.entry_points(group="sapwood.stages"):
        entry.load()
