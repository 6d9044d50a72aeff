"""Cooks a graph, and keeps each stage's result until its parameters or inputs change."""

import functools
import hashlib
import json
import time
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..analysis.advice import Advice
from ..fields import Field, FieldError
from ..geometry import Mesh, Points
from ..skeleton import Skeleton
from ..stages import Context, GroupOutput, Kind, Stage, Trait
from ..stages.declaration import Result, Value
from ..stages.field import Preview
from ..stages.registry import STAGES
from ..util.freezing import frozen
from ..util.tracebacks import fault_of
from ..util.work import finish
from . import groups, lengths
from .graph import Graph, GraphError, Node

# From the name of an Object node to its mesh. One that is left out uses its built-in crown.
Sources = Mapping[str, Mesh]
# The node that colours the plant by a field. No file or Blender node can have this name.
PREVIEW = "\tPreview"


@dataclass(frozen=True)
class Report:
    """What happened at one node."""

    summary: str = ""
    seconds: float = 0.0
    warnings: tuple[str, ...] = ()
    chosen: Mapping[str, float] = field(default_factory=dict)
    was_cached: bool = False
    advice: tuple[Advice, ...] = ()


class Status(NamedTuple):
    node: str
    share: float


class _Entry(NamedTuple):
    key: str
    values: tuple[Result | None, ...]  # one for each output
    outputs: tuple[str, ...]
    report: Report


def prepared(graph: Graph, target: str | None = None) -> tuple[Graph, str]:
    """What is really cooked: groups are expanded, Scale is applied, and a field is shown."""
    flat, target = groups.expanded(graph), target or graph.output()
    lengths.apply_scale(flat)
    if target in flat.nodes and groups.kind_given(flat, target) is Kind.FIELD:
        path = flat.nodes[target].path or (target,)
        flat.nodes[PREVIEW] = Node(
            Preview(), {"skeleton": flat.output(), "shown": target}, path=path
        )
        return flat, PREVIEW
    return flat, target


@functools.lru_cache(maxsize=1024)
def _fingerprint(
    name: str, stage: Stage | None, inputs: tuple[tuple[str, str, str | None], ...], source: object
) -> str:
    recipe: dict[str, Any] = {"stage": name, "inputs": {key: rest for key, *rest in inputs}}
    if stage is not None:
        recipe |= {"parameters": stage.values(), "source": source}
    return hashlib.sha256(json.dumps(recipe, sort_keys=True, default=repr).encode()).hexdigest()


def fingerprints(graph: Graph, target: str, sources: Sources) -> dict[str, str]:
    """For `target` and each node that it needs, a hash of all that its result depends on."""
    keys: dict[str, str] = {}
    for name in graph.upstream(target):
        node = graph.nodes[name]
        feeders = graph.feeders(name).items()
        inputs = tuple((key, keys[feeder], node.sockets.get(key)) for key, feeder in feeders)
        source = sources[name].digest if name in sources and not node.is_muted else None
        stage = None if node.is_muted else node.stage
        keys[name] = _fingerprint(node.fault or node.stage.cache_name, stage, inputs, source)
    return keys


def _check_sources(graph: Graph, sources: Sources) -> None:
    takers = [*graph.with_trait(Trait.SOURCE), *graph.with_trait(Trait.PICKS)]
    for name, mesh in sources.items():
        if name not in takers:
            raise GraphError(f"sources names {name!r}, and the nodes that take one are {takers}")
        if not isinstance(mesh, Mesh):
            raise TypeError(f"sources[{name!r}] must be a sapwood.Mesh, not {type(mesh).__name__}")


class Evaluator:
    """Keeps one result for each node, so use one evaluator for each plant."""

    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}
        # It is replaced and never changed, so another thread may read it during a cook.
        self.reports: dict[str, Report] = {}

    def copy(self) -> "Evaluator":
        """For a cook that may overlap this one's."""
        other = Evaluator()
        other._entries, other.reports = self._entries.copy(), self.reports
        return other

    def cook(
        self, graph: Graph, sources: Sources | None = None, target: str | None = None
    ) -> Value:
        """Returns the result of the node `target`, by default the Output. Raises `GraphError`."""
        return finish(self.work(graph, sources, target))

    def work(
        self, graph: Graph, sources: Sources | None = None, target: str | None = None
    ) -> Generator[Status, None, Value]:
        """`cook` in small steps. If it is dropped midway, the finished nodes stay cached."""
        sources, (graph, target) = sources or {}, prepared(graph, target)
        _check_sources(graph, sources)
        # All meshes count from the origin of the first source, so that they stay together.
        shape = next((sources[n] for n in graph.with_trait(Trait.SOURCE) if n in sources), None)
        origin = (shape or Mesh.empty()).origin
        sources = {name: mesh.counted_from(origin) for name, mesh in sources.items()}
        try:
            result = yield from self._work(graph, sources, target)
        except GraphError as error:
            if error.inner or error.node not in graph.nodes or not graph.nodes[error.node].path:
                raise
            raise graph.blamed(error.reason, error.node) from error.__cause__
        if origin.any() and isinstance(result, Skeleton):
            return frozen(replace(result, origin=origin))
        return result

    def _work(self, graph: Graph, sources: Sources, target: str) -> Generator[Status, None, Value]:
        known = {entry.key: entry for entry in self._entries.values()}
        self.reports = {}
        self._entries = {name: self._entries[name] for name in self._entries.keys() & graph.nodes}
        for name, key in fingerprints(graph, target, sources).items():
            node = graph.nodes[name]
            if node.is_muted:
                passed = next((self._fed(node, each) for each in graph.feeders(name)), None)
                outputs = tuple(each.name for each in node.stage.outputs)
                is_relay = passed is not None and isinstance(node.stage, GroupOutput)
                report = Report(passed.summary() if passed and is_relay else "muted")
                entry = _Entry(key, (passed, *[None] * (len(outputs) - 1)), outputs, report)
            # A field costs nothing to make, and holds its node's name, which may have changed.
            elif key in known and not isinstance(known[key].values[0], Field):
                entry = known[key]._replace(report=replace(known[key].report, was_cached=True))
            else:
                in_use = replace(node, links=graph.feeders(name))
                entry = yield from self._run(name, in_use, key, sources.get(name))
            self._entries[name] = entry
            self.reports = {**self.reports, name: entry.report}
        result = self._entries[target].values[0]
        if result is None or isinstance(result, Field):
            raise GraphError("It is muted and has nothing to hand on", target)
        return result

    def result(self, name: str, output: str | None = None) -> Any:
        """A node's first or named output in the last cook; None if that did not get to it."""
        if name not in self.reports:
            return None
        entry = self._entries[name]
        if output is not None and output not in entry.outputs:
            raise GraphError(f"It has no output named {output!r}", name)
        return entry.values[entry.outputs.index(output) if output else 0]

    def _fed(self, node: Node, key: str) -> Result | None:
        return self.result(node.links[key], node.sockets.get(key)) if key in node.links else None

    def _inputs(self, name: str, node: Node) -> dict[str, Result | None]:
        for stray in node.links.keys() - node.stage.link_keys():
            raise GraphError(f"It has no input named {stray!r}", name)
        values = {}
        for wanted in node.stage.inputs:
            feeder = node.links.get(wanted.name)
            value = values[wanted.name] = self._fed(node, wanted.name)
            if isinstance(value, Points) and not value.element_count:
                if not wanted.is_optional:
                    raise GraphError(
                        f"Its {wanted.label} input has no points: pick a source or a crown", name
                    )
                value = values[wanted.name] = None
            if value is None and not wanted.is_optional:
                is_relay = node.path and feeder and self.reports[feeder].summary == "muted"
                cause = "gets nothing or is muted" if is_relay else "is muted"
                why = f"is empty, because {feeder} {cause}" if feeder else "is not connected"
                raise GraphError(f"Its {wanted.label} input {why}", name)
            found = type(value).__name__.lower()
            if value is not None and not wanted.kind.admits(value):
                reason = (
                    f"Its {wanted.label} input takes {wanted.kind.value} data, not {found} data"
                )
                raise GraphError(reason, name)
        return values

    def _fields(self, name: str, node: Node) -> dict[str, Field]:
        fields = {}
        for key in node.links.keys() - {each.name for each in node.stage.inputs}:
            if isinstance(value := self._fed(node, key), Field):
                fields[key] = value
            elif value is not None:  # a muted field leaves the typed value
                label, found = node.stage.parameters[key].label, type(value).__name__.lower()
                raise GraphError(f"Its {label} takes a field, not {found} data", name)
        return fields

    def _run(
        self, name: str, node: Node, key: str, source: Mesh | None
    ) -> Generator[Status, None, _Entry]:
        if node.fault:
            raise GraphError(node.fault, name)
        inputs = self._inputs(name, node)
        context, seconds = Context(source, fields=self._fields(name, node)), 0.0
        steps = _steps(name, node.stage, context, inputs)
        while True:
            start = time.perf_counter()
            try:
                share = next(steps)
            except StopIteration as end:
                values, summary = end.value
                break
            except FieldError as error:
                raise GraphError(str(error), error.node) from error
            except MemoryError as error:
                raise GraphError("There is not enough memory for it", name) from error
            except Exception as error:
                # Any fault in a user's stage is shown on its node.
                users = tuple(each for each in STAGES.values() if not each.is_built_in())
                if isinstance(node.stage, users):
                    raise GraphError(fault_of(node.stage.run, error), name) from error
                if isinstance(error, ValueError):
                    raise GraphError(str(error), name) from error
                raise
            finally:
                seconds += time.perf_counter() - start
            yield Status(name, share)
        warnings, advice = tuple(context.warnings), tuple(context.advice)
        report = Report(summary, seconds, warnings, context.chosen, advice=advice)
        return _Entry(key, values, tuple(each.name for each in node.stage.outputs), report)


def _with_constants(stage: Stage, context: Context) -> Stage:
    """A constant field becomes the plain value, and so gives the same bits."""
    plain = {}
    for key, wired in sorted(context.fields.items()):
        parameter = stage.parameters[key]
        if wired.reads and not parameter.varies:
            raise ValueError(
                f"{parameter.label} is one value for the whole plant, "
                f"and cannot take a field that varies {wired.summary()}"
            )
        if not (wired.reads or (parameter.varies and stage.takes_any_field)):
            plain[key] = parameter.plain(wired.everywhere())
    context.fields = {key: each for key, each in context.fields.items() if key not in plain}
    return type(stage)(**stage.values() | plain) if plain else stage


def _steps(
    name: str, stage: Stage, context: Context, inputs: Mapping[str, Result | None]
) -> Generator[float, None, tuple[tuple[Result, ...], str]]:
    """Returns the outputs, and a summary of the first."""
    yield 0.0
    result = _with_constants(stage, context).run(context, **inputs)
    result = (yield from result) if isinstance(result, Generator) else result
    values = list(result) if isinstance(result, tuple) else [result]
    kinds = [each.kind for each in stage.outputs]
    if len(values) != len(kinds) or not all(map(Kind.admits, kinds, values)):
        wanted = ", ".join(kind.value for kind in kinds)
        found = ", ".join(type(value).__name__.lower() for value in values)
        raise ValueError(f"Its run method must give {wanted}, not {found}")
    for index, value in enumerate(values):
        if isinstance(value, Field):
            values[index] = replace(value, node=value.node or name)
        else:
            value.check_attributes()
    return tuple(map(frozen, values)), values[0].summary()
