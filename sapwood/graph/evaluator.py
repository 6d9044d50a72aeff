"""Cooks a graph, and keeps each stage's result until its parameters or inputs change."""

import hashlib
import time
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..analysis.advice import Advice
from ..geometry import Mesh
from ..stages import Context, Object, Objects, Value
from ..util.work import finish
from .graph import Graph, GraphError, Node

# From the name of an Object node to its mesh. One that is left out uses its built-in crown.
Sources = Mapping[str, Mesh]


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
    value: Value | None
    report: Report


def fingerprints(graph: Graph, target: str, sources: Sources) -> dict[str, str]:
    """For `target` and each node that it needs, a hash of all that its result depends on."""
    keys: dict[str, str] = {}
    for name in graph.upstream(target):
        node = graph.nodes[name]
        inputs = sorted((key, keys[feeder]) for key, feeder in graph.feeders(name).items())
        source = sources[name].digest if name in sources else None
        recipe = inputs if node.is_muted else (node.stage, node.fault, inputs, source)
        keys[name] = hashlib.sha256(repr(recipe).encode()).hexdigest()
    return keys


def _check_sources(graph: Graph, sources: Sources) -> None:
    takers = [*graph.stages(Object), *graph.stages(Objects)]
    for name, mesh in sources.items():
        if name not in takers:
            raise GraphError(f"sources names {name!r}, and the nodes that take one are {takers}")
        if not isinstance(mesh, Mesh):
            raise TypeError(f"sources[{name!r}] must be a sapwood.Mesh, not {type(mesh).__name__}")


class Evaluator:
    """Keeps one result for each node, so use one evaluator for each plant."""

    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}
        self.reports: dict[str, Report] = {}

    def cook(
        self, graph: Graph, sources: Sources | None = None, target: str | None = None
    ) -> Value:
        """Returns the result of the node `target`, by default the Output. Raises `GraphError`."""
        return finish(self.work(graph, sources, target))

    def work(
        self, graph: Graph, sources: Sources | None = None, target: str | None = None
    ) -> Generator[Status, None, Value]:
        """`cook` in small steps. If it is dropped midway, the finished nodes stay cached."""
        sources, target = sources or {}, target or graph.output()
        _check_sources(graph, sources)
        known = {entry.key: entry for entry in self._entries.values()}
        self._entries = {name: self._entries[name] for name in self._entries.keys() & graph.nodes}
        self.reports = {}
        for name, key in fingerprints(graph, target, sources).items():
            node = graph.nodes[name]
            if node.is_muted:
                passed = (self._entries[feeder].value for feeder in graph.feeders(name).values())
                entry = _Entry(key, next(passed, None), Report("muted"))
            elif key in known:
                entry = known[key]._replace(report=replace(known[key].report, was_cached=True))
            else:
                entry = yield from self._run(name, node, key, Context(sources.get(name)))
            self._entries[name], self.reports[name] = entry, entry.report
        result = self._entries[target].value
        if result is None:
            raise GraphError("It is muted and has nothing to hand on", target)
        return result

    def result(self, name: str) -> Value | None:
        """What a node gave in the last cook; None if that did not get to it."""
        return self._entries[name].value if name in self.reports else None

    def _inputs(self, name: str, node: Node) -> dict[str, Value | None]:
        for stray in node.links.keys() - {each.name for each in node.stage.inputs}:
            raise GraphError(f"It has no input named {stray!r}", name)
        values = {}
        for wanted in node.stage.inputs:
            feeder = node.links.get(wanted.name)
            value = values[wanted.name] = self._entries[feeder].value if feeder else None
            if value is None and not wanted.is_optional:
                why = f"is empty, because {feeder} is muted" if feeder else "is not connected"
                raise GraphError(f"Its {wanted.label} input {why}", name)
            found = type(value).__name__.lower()
            if value is not None and found != wanted.kind.value:
                reason = (
                    f"Its {wanted.label} input takes {wanted.kind.value} data, not {found} data"
                )
                raise GraphError(reason, name)
        return values

    def _run(
        self, name: str, node: Node, key: str, context: Context
    ) -> Generator[Status, None, _Entry]:
        if node.fault:
            raise GraphError(node.fault, name)
        inputs = self._inputs(name, node)
        seconds = 0.0
        steps = _steps(node, context, inputs)
        while True:
            start = time.perf_counter()
            try:
                share = next(steps)
            except StopIteration as end:
                value: Value = end.value
                break
            except ValueError as error:
                raise GraphError(str(error), name) from error
            except MemoryError as error:
                raise GraphError("There is not enough memory for it", name) from error
            finally:
                seconds += time.perf_counter() - start
            yield Status(name, share)
        report = Report(value.summary(), seconds, tuple(context.warnings), context.chosen)
        return _Entry(key, value, replace(report, advice=tuple(context.advice)))


def _steps(
    node: Node, context: Context, inputs: Mapping[str, Value | None]
) -> Generator[float, None, Value]:
    yield 0.0
    result = node.stage.run(context, **inputs)
    return (yield from result) if isinstance(result, Generator) else result
