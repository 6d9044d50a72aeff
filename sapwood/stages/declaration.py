"""How a stage is declared. Blender's nodes, the panels and the reference all come from this."""

import inspect
import uuid
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from enum import Enum
from functools import partial
from types import SimpleNamespace
from typing import Any, ClassVar, TypeVar, dataclass_transform

import numpy as np

from ..analysis.advice import Advice
from ..fields import Elements, Field, elements_of
from ..fields.tables import Lattice, Table
from ..geometry import Mesh, Points
from ..skeleton import Skeleton
from ..util.arrays import Array, Mask
from .parameters import Condition, Parameter
from .traits import Trait

Value = Mesh | Points | Skeleton
Result = Value | Field
AnyStage = TypeVar("AnyStage", bound="Stage")


class Kind(Enum):
    MESH = "mesh"
    POINTS = "points"
    SKELETON = "skeleton"
    FIELD = "field"
    ANY = "any"

    def admits(self, value: object) -> bool:
        return self is Kind.ANY or type(value).__name__.lower() == self.value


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
    # What is wired to the parameters that vary. A constant has become the plain value instead.
    fields: Mapping[str, Field] = field(default_factory=dict)

    def field_of(self, stage: "Stage", name: str) -> Field:
        return self.fields.get(name) or Field.constant(getattr(stage, name))

    def _values(self, stage: "Stage", name: str, elements: Elements) -> Array:
        return stage.parameters[name].fitted(self.fields[name].on(elements))

    def varied(self, stage: "Stage", owner: Skeleton | Points) -> Any:
        """The stage's values, as attributes. One that a field varies is an array by element."""
        return self.varied_on(stage, elements_of(owner), self.fields) if self.fields else stage

    def varied_on(self, stage: "Stage", elements: Elements, names: Collection[str]) -> Any:
        """The same on any elements, for only these fields."""
        found = {name: self._values(stage, name, elements) for name in self.fields if name in names}
        found = {name: _plain_if_uniform(values) for name, values in found.items()}
        return SimpleNamespace(**stage.values() | found)

    def selected(self, stage: "Stage", owner: Skeleton | Points, name: str = "mask") -> Mask:
        """By element, whether this parameter is a half or more."""
        values = getattr(self.varied(stage, owner), name)
        return np.broadcast_to(values >= 0.5, owner.element_count)

    def tabled(self, stage: AnyStage, lattice: Lattice) -> tuple[AnyStage, dict[str, Table]]:
        """For a grower in C: a table of each field that varies, and the stage with their means."""
        tables: dict[str, Table] = {}
        means = {}
        for name, wired in self.fields.items():
            table = lattice.table(wired.reads, partial(self._values, stage, name))
            is_varied = isinstance(_plain_if_uniform(table.values), np.ndarray)
            typical = table.values.mean(axis=0) if is_varied else table.values[0]
            means[name] = stage.parameters[name].plain(np.asarray(typical))
            tables |= {name: table} if is_varied else {}
        return type(stage)(**stage.values() | means), tables


def _plain_if_uniform(values: Array) -> Any:
    """A field that turns out the same everywhere gives the very bits of a plain value."""
    if (values[0] != values[-1]).any() or (values != values[0]).any():
        return values
    return tuple(values[0].tolist()) if values.ndim > 1 else float(values[0])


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
    # Its parameters that vary take numbers and vectors alike, so it reads even constants as fields.
    takes_any_field: ClassVar[bool] = False
    # For a grower: the measures that its fields can read, besides the height and the position.
    knows_while_growing: ClassVar[tuple[str, ...]] = ()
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
        if cls.output is Kind.FIELD:
            names = (name for name, parameter in cls.parameters.items() if parameter.varies)
            return next((Input(name, Kind.FIELD, is_optional=True) for name in names), None)
        return next((each for each in cls.inputs if each.kind == cls.output), None)

    @classmethod
    def link_keys(cls) -> list[str]:
        """All that a link can feed: the inputs, and then the parameters."""
        wired = (name for name, parameter in cls.parameters.items() if parameter.can_be_wired)
        return list(dict.fromkeys([*(each.name for each in cls.inputs), *wired]))

    def unused_inputs(self, wired: Collection[str]) -> Collection[str]:
        """What feeds these is not cooked."""
        return ()

    @classmethod
    def has_trait(cls, trait: Trait, settings: object) -> bool:
        """`settings` has the parameters as attributes: it is a stage, or a Blender node."""
        if trait in cls.traits_if:
            name, values = cls.traits_if[trait]
            return getattr(settings, name) in values
        return trait in cls.traits

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.parameters}
