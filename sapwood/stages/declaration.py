"""How a stage is declared. Blender's nodes, the panels and the reference all come from this."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import Enum
from typing import Any, ClassVar, dataclass_transform

from ..analysis.advice import Advice
from ..geometry import Mesh, Points
from ..skeleton import Skeleton
from .parameters import Parameter

Value = Mesh | Points | Skeleton


class Kind(Enum):
    MESH = "mesh"
    POINTS = "points"
    SKELETON = "skeleton"


@dataclass(frozen=True)
class Input:
    name: str
    kind: Kind
    is_optional: bool = False

    @property
    def label(self) -> str:
        return self.name.title()


@dataclass
class Context:
    """What a stage may learn from the world outside the graph, and tell it."""

    source: Mesh | None = None
    warnings: list[str] = field(default_factory=list)
    advice: list[Advice] = field(default_factory=list)
    # The values that the stage chose for parameters left on Auto.
    chosen: dict[str, float] = field(default_factory=dict)


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Stage:
    """A step of a graph, with its settings. It is immutable, and checked when made.

    A subclass's fields are its parameters, and its docstring is its tooltip. Its method
    `run(context, **inputs)` returns the output, or is a generator (see `work`) that does.
    """

    label: ClassVar[str]
    category: ClassVar[str]
    inputs: ClassVar[tuple[Input, ...]] = (Input("skeleton", Kind.SKELETON),)
    output: ClassVar[Kind] = Kind.SKELETON
    parameters: ClassVar[Mapping[str, Parameter]]
    run: ClassVar[Any]

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)
        cls.parameters = {each.name: each.metadata["parameter"] for each in fields(cls)}  # type: ignore[arg-type]
        if "label" not in vars(cls):
            cls.label = cls.__name__

    def __post_init__(self) -> None:
        for name, parameter in self.parameters.items():
            object.__setattr__(self, name, parameter.checked(getattr(self, name)))

    @classmethod
    def description(cls) -> str:
        return " ".join(inspect.cleandoc(cls.__doc__ or "").split()).removesuffix(".")

    @classmethod
    def bypass(cls) -> Input | None:
        """The input that a muted node hands on."""
        return next((each for each in cls.inputs if each.kind == cls.output), None)

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.parameters}
