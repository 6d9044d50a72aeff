"""How a stage is declared. Blender's nodes, the panels and the reference all come from this."""

import inspect
import uuid
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from enum import Enum
from typing import Any, ClassVar, dataclass_transform

from ..analysis.advice import Advice
from ..geometry import Mesh, Points
from ..skeleton import Skeleton
from .parameters import Condition, Parameter
from .traits import Trait

Value = Mesh | Points | Skeleton


class Kind(Enum):
    MESH = "mesh"
    POINTS = "points"
    SKELETON = "skeleton"


@dataclass(frozen=True)
class Socket:
    name: str
    kind: Kind
    is_optional: bool = False

    @property
    def label(self) -> str:
        return self.name.title()


Input = Socket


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
    `run(context, **inputs)` returns the output, or is a generator (see `work`) that does. A stage
    that declares several `outputs` returns a tuple.
    """

    label: ClassVar[str]
    category: ClassVar[str] = "Custom"
    inputs: ClassVar[tuple[Input, ...]] = (Input("skeleton", Kind.SKELETON),)
    output: ClassVar[Kind] = Kind.SKELETON
    outputs: ClassVar[tuple[Socket, ...]] = (Socket("skeleton", Kind.SKELETON),)
    traits: ClassVar[Collection[Trait]] = ()
    # Traits that it has only while a parameter has one of some values.
    traits_if: ClassVar[Mapping[Trait, Condition]] = {}
    # Tells its results from those of other classes in the cache.
    cache_name: ClassVar[str]
    parameters: ClassVar[Mapping[str, Parameter]]
    run: ClassVar[Any]

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)
        declared = {each.name: each.metadata for each in fields(cls)}  # type: ignore[arg-type]
        for name in (name for name, metadata in declared.items() if "parameter" not in metadata):
            raise TypeError(f"{cls.__name__}.{name} must be made by sapwood.stages.parameters")
        cls.parameters = {name: metadata["parameter"] for name, metadata in declared.items()}
        if "outputs" in vars(cls):
            cls.output = cls.outputs[0].kind
        elif "output" in vars(cls):
            cls.outputs = (Socket(cls.output.value, cls.output),)
        # A user's class may be edited and run again under the same name.
        cls.cache_name = cls.__name__ if cls.is_built_in() else uuid.uuid4().hex
        if "label" not in vars(cls):
            cls.label = cls.__name__

    def __post_init__(self) -> None:
        for name, parameter in self.parameters.items():
            object.__setattr__(self, name, parameter.checked(getattr(self, name)))

    @classmethod
    def is_built_in(cls) -> bool:
        return cls.__module__.startswith("sapwood.")

    @classmethod
    def description(cls) -> str:
        return " ".join(inspect.cleandoc(cls.__doc__ or "").split()).removesuffix(".")

    @classmethod
    def bypass(cls) -> Input | None:
        """The input that a muted node hands on."""
        return next((each for each in cls.inputs if each.kind == cls.output), None)

    @classmethod
    def has_trait(cls, trait: Trait, settings: object) -> bool:
        """`settings` has the parameters as attributes: it is a stage, or a Blender node."""
        if trait in cls.traits_if:
            name, values = cls.traits_if[trait]
            return getattr(settings, name) in values
        return trait in cls.traits

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.parameters}
