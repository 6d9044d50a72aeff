"""What the stages that give fields share."""

from typing import ClassVar

from ..fields import Field
from ..geometry import Mesh
from .declaration import Context, Input, Kind, Stage

POSITION = Field.attribute("position")


class FieldStage(Stage):
    category = "Field"
    inputs: ClassVar[tuple[Input, ...]] = ()
    output = Kind.FIELD
    takes_any_field = True
    # The parameters that are in the unit of what it feeds, and so scale with a length.
    in_its_result_unit: ClassVar[tuple[str, ...]] = ()

    def in_its_input_unit(self) -> tuple[str, ...]:
        """The parameters that scale with a length that is wired to its first one."""
        return ()

    def wired(self, context: Context, *names: str) -> list[Field]:
        return [context.field_of(self, name) for name in names]


def check_picked(mesh: Mesh) -> None:
    if not len(mesh.vertices):
        raise ValueError("Its mesh is empty: pick an object in the node before it")
