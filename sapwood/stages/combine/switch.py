"""The Switch stage."""

from collections.abc import Collection

from .. import parameters as p
from ..declaration import Context, Input, Kind, Result, Socket, Stage

_BRANCHES = ("first", "second", "third", "fourth")


class Switch(Stage):
    """Hands on one of its inputs. Unless Index is wired, the others are not cooked."""

    category = "Combine"
    inputs = tuple(Input(name, Kind.ANY, is_optional=True) for name in _BRANCHES)
    outputs = (Socket("result", Kind.ANY),)

    index: int = p.integer(0, "Index", "0 is the first input", (0, 3), (0, 3))

    def unused_inputs(self, wired: Collection[str]) -> Collection[str]:
        return () if "index" in wired else {*_BRANCHES} - {_BRANCHES[self.index]}

    def run(self, context: Context, **branches: Result | None) -> Result:
        if (chosen := branches[name := _BRANCHES[self.index]]) is None:
            raise ValueError(f"Index picks its {name.title()} input, which gives nothing")
        return chosen
