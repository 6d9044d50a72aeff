"""The stages of groups. `graph.groups` replaces them before a cook."""

from ..fields import Field
from . import parameters as p
from .declaration import Context, Input, Kind, Result, Socket, Stage
from .traits import Trait

_RESULT = (Socket("result", Kind.ANY),)


class Group(Stage):
    """Cooks another graph. Its sockets are that graph's Group Input and Group Output nodes."""

    category = "Group"
    traits = (Trait.GROUP,)
    inputs = ()
    outputs = _RESULT

    group: str = p.text("", "Group", "The name of one of the graph's groups")
    numbers: tuple[tuple[str, float], ...] = p.named_numbers(
        "Numbers", "For the inputs that are numbers, and are not wired"
    )
    seed: int = p.random_seed("Is added to every seed in the group")

    @classmethod
    def link_keys(cls) -> list[str]:
        return []

    def run(self, context: Context) -> Result:
        raise ValueError("Group: it is cooked only as a part of a graph")


class GroupInput(Stage):
    """One input of a group, which has this node's name."""

    label = "Group Input"
    category = "Group"
    traits = (Trait.GROUP_INPUT,)
    inputs = ()
    outputs = _RESULT

    takes: str = p.choice(
        "Takes",
        "What can be wired to it",
        {
            "SKELETON": "Wood",
            "POINTS": "Attractors",
            "MESH": "A shape",
            "FIELD": "A number or a field",
        },
    )
    value: float = p.number(0, "Default", "Until another is typed", only_if=("takes", ("FIELD",)))

    def run(self, context: Context) -> Result:
        if self.takes != "FIELD":
            raise ValueError("It takes its data from a Group node, so it must be in a group")
        return Field.constant(self.value)


class GroupOutput(Stage):
    """One output of a group, which has this node's name."""

    label = "Group Output"
    category = "Group"
    traits = (Trait.GROUP_OUTPUT,)
    inputs = (Input("result", Kind.ANY),)
    outputs = _RESULT

    def run(self, context: Context, result: Result) -> Result:
        return result
