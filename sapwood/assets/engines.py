"""What each game engine expects of a file: names, units and axes."""

import re
from dataclasses import dataclass


def plain_name(name: str) -> str:
    """Only letters, digits and underscores, which every format takes and no engine reads a
    command from."""
    return re.sub(r"\W", "_", name, flags=re.ASCII)


@dataclass(frozen=True)
class Engine:
    # Each is formatted with the asset's name, and with a number or the material's name.
    level: str = "{name}_LOD{each}"
    collider: str = "{name}_Collider{each}"
    material: str = "{name}_{each}"
    units_per_metre: float = 1
    is_y_up: bool = True
    finds_levels_outside_the_scene: bool = True  # of a GLB


ENGINES = {
    "unreal": Engine(
        "SM_{name}_LOD{each}", "UCX_SM_{name}_LOD0_{each:02}", "M_{name}_{each}", 100, False
    ),
    "unity": Engine(),
    "godot": Engine(
        collider="{name}_Collider{each}-convcolonly", finds_levels_outside_the_scene=False
    ),
}


def engine_named(name: str) -> Engine:
    if not isinstance(name, str) or name.lower() not in ENGINES:
        raise ValueError(f"The engine must be one of {', '.join(ENGINES)}, not {name!r}")
    return ENGINES[name.lower()]
