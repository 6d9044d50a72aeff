"""Prints docs/nodes.md, from the stages' declarations. Run: make reference"""

from typing import Any

from sapwood.stages import Stage, Trait
from sapwood.stages.parameters import Parameter
from sapwood.stages.registry import STAGES

_INTRODUCTION = """# Nodes

`make reference` makes this page from the stages' declarations. A name in code type is the
parameter in Python, in JSON and on the Blender node. Lengths are scene units. Angles are degrees,
but radians on a Blender node, as everywhere in Blender's Python. Auto is `None` in Python, `null`
in JSON, and the node's `auto_<name>` switch. Presets set their own values. A value marked ◇ takes
a [field](fields.md) that varies along the plant.
"""


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_shown, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


def _row(name: str, parameter: Parameter) -> str:
    default = parameter.auto if parameter.default is None else _shown(parameter.default)
    if parameter.type == "picture":
        default = "None"
    if parameter.type == "rows":
        default = "; ".join(map(_shown, parameter.default))
    unit = {"angle": "°", "length": " m", "metres": " m"}.get(parameter.unit, "") * (
        parameter.default is not None
    )
    label = parameter.label + " ◇" * parameter.varies
    choices = "".join(f"<br>`{key}`: {text}" for key, text in parameter.choices.items())
    return f"| {label} | `{name}` | {default}{unit} | {parameter.tooltip}{choices} |"


def _section(stage: type[Stage]) -> str:
    lines = [f"\n## {stage.label}\n", f"{stage.description()}.\n"]
    inputs = [f"`{i.name}` ({i.kind.value}{', optional' * i.is_optional})" for i in stage.inputs]
    takes = f"Takes {', '.join(inputs)}. " if inputs else ""
    gives = "" if Trait.OUTPUT in stage.traits else f"Gives: {stage.output.value}."
    lines.append(f"{takes}{gives}".strip())
    if stage.parameters:
        lines.append("\n| Value | Name | Default | What it does |\n|---|---|---|---|")
        lines += [_row(*item) for item in stage.parameters.items()]
    return "\n".join(lines) + "\n"


def page() -> str:
    return _INTRODUCTION + "".join(map(_section, STAGES.values()))


if __name__ == "__main__":
    print(page(), end="")
