"""A plant's recipe: named stages and the links between them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from ..stages import Stage, Trait

AnyStage = TypeVar("AnyStage", bound=Stage)


class GraphError(ValueError):
    """A graph cannot be read or cooked. `node` names the node at fault, if one is. If that is a
    group, `inner` names the nodes within it, from the outermost."""

    def __init__(self, reason: str, node: str | None = None, inner: tuple[str, ...] = ()) -> None:
        self.reason, self.node, self.inner = ": ".join([*inner, reason]), node, inner
        super().__init__(f"{node}: {self.reason}" if node else self.reason)


# A node's name, for its first output; or that and the name of an output.
Source = str | tuple[str, str]


class Missing(Stage):
    """Stands in for a stage that is not registered."""

    inputs = ()


class SavedStage(NamedTuple):
    """What a file holds of a stage that is not registered."""

    name: str
    parameters: Mapping[str, Any]


def missing_fault(stage_name: str) -> str:
    return f"The stage {stage_name!r:.60} is missing: load the script or package that registers it"


@dataclass(frozen=True)
class Node:
    stage: Stage
    # From an input's or a parameter's name to the name of the node that feeds it.
    links: Mapping[str, str] = field(default_factory=dict)
    is_muted: bool = False
    location: tuple[float, float] | None = None
    # Why the node's settings could not be read. It is an error only if the node is needed.
    fault: str | None = None
    # From an input's name to the output that feeds it, where that is not the feeder's first.
    sockets: Mapping[str, str] = field(default_factory=dict)
    saved: SavedStage | None = None
    # The parameters that the N-panel shows, with their labels there.
    promoted: Mapping[str, str] = field(default_factory=dict)
    # Once groups are expanded: the Group nodes that it was in, and then its own name.
    path: tuple[str, ...] = ()

    def source(self, key: str) -> Source:
        return (self.links[key], self.sockets[key]) if key in self.sockets else self.links[key]


def _check_link(name: str, stage: Stage, key: str, source: object) -> None:
    names = source if isinstance(source, tuple) and len(source) == 2 else (source,)
    if not all(isinstance(each, str | None) for each in names):
        cure = f"{type(stage).__name__}({key}=...), or graph.set({name!r}, {key}=...)"
        cure = f": a value goes in {cure}" if key in stage.parameters else ""
        raise TypeError(f"{name}: {key} must name the node that feeds it, not {source!r:.40}{cure}")
    has_own_inputs = isinstance(stage, Missing) or Trait.GROUP in stage.traits
    if not (has_own_inputs or key in stage.link_keys()):
        known = ", ".join(each.name for each in stage.inputs) or "none"
        raise GraphError(f"It has no input named {key!r}; {stage.label} has {known}", name)


@dataclass
class Graph:
    nodes: dict[str, Node] = field(default_factory=dict)
    # The diagonal of the source that the lengths suit.
    size: float = 1.0
    # What Group nodes name, at any depth.
    groups: dict[str, "Graph"] = field(default_factory=dict)
    # The `size` at which the lengths are the real plant's. A larger source leaves them as they
    # are. With None, they follow the size of any source.
    true_size: float | None = None
    # How long a metre was in the scene that it was saved from, if that is known.
    metre: float | None = None

    @property
    def fitted_scale(self) -> float:
        """Below 1 for a miniature."""
        return self.size / (self.true_size or self.size)

    def add(self, name: str, stage: Stage, /, **links: Source) -> str:
        """Adds a node whose inputs are fed by the named nodes, and returns its name."""
        if name in self.nodes:
            raise GraphError("the graph already has a node of this name", name)
        if isinstance(stage, type) and issubclass(stage, Stage):
            raise TypeError(f"{name}: the stage needs its parentheses: {stage.__name__}()")
        if not isinstance(stage, Stage):
            raise TypeError(f"{name}: a stage is one of sapwood.stages, not {stage!r:.40}")
        for key, source in links.items():
            _check_link(name, stage, key, source)
        self.nodes[name] = Node(stage)
        for key, source in links.items():
            self.link(name, key, source)
        return name

    def link(self, name: str, key: str, source: Source | None) -> None:
        """Feeds a node's input or parameter from another node, or with None from nothing."""
        node = self._node(name)
        if key not in node.links or not isinstance(source, str | tuple | None):
            _check_link(name, node.stage, key, source)
        feeder, output = source if isinstance(source, tuple) else (source, None)
        links = {k: v for k, v in {**node.links, key: feeder}.items() if v is not None}
        sockets = {k: v for k, v in {**node.sockets, key: output}.items() if v is not None}
        self.nodes[name] = replace(node, links=links, sockets=sockets)

    def _node(self, name: str) -> Node:
        if name not in self.nodes:
            raise GraphError(f"The graph has no node named {name!r}")
        return self.nodes[name]

    def set(self, name: str, /, **values: Any) -> None:
        """Changes parameters of one node: `graph.set("Grow", step=0.1)`."""
        node = self._node(name)
        if values and isinstance(node.stage, Missing):
            raise GraphError(node.fault or "", name)
        stage = configured(type(node.stage), node.stage.values() | values, name)
        self.nodes[name] = replace(node, stage=stage)

    def promote(self, name: str, parameter: str, label: str | None = "") -> None:
        """Shows a value in the N-panel, under its own label or this one; or with None, no more."""
        node = self._node(name)
        if parameter not in node.stage.parameters:
            raise GraphError(f"There is no parameter {parameter!r} to promote", name)
        promoted = {k: v for k, v in {**node.promoted, parameter: label}.items() if v is not None}
        self.nodes[name] = replace(node, promoted=promoted)

    def free_name(self, name: str) -> str:
        names = (name, *(f"{name}.{number:03}" for number in range(1, len(self.nodes) + 1)))
        return next(each for each in names if each not in self.nodes)

    def insert_after(self, place: str, name: str, stage: Stage) -> str:
        """Adds a node that takes the first output of `place`, and feeds all that took it."""
        users, name = list(self.nodes.items()), self.free_name(name)
        self.add(name, stage, **{stage.inputs[0].name: place})
        for user, node in users:
            for key, feeder in node.links.items():
                if feeder == place and key not in node.sockets:
                    self.link(user, key, name)
        return name

    def dissolve(self, name: str) -> None:
        """Takes out what `insert_after` has put in."""
        place = next(iter(self.nodes.pop(name).links.values()), None)
        for user, node in list(self.nodes.items()):
            for key in (key for key, feeder in node.links.items() if feeder == name):
                self.link(user, key, place)

    def blamed(self, reason: str, name: str) -> GraphError:
        """The error on this node, and on the groups that it came from."""
        first, *inner = (name in self.nodes and self.nodes[name].path) or (name,)
        return GraphError(reason, first, tuple(inner))

    def mute(self, name: str, is_muted: bool = True) -> None:
        self.nodes[name] = replace(self._node(name), is_muted=is_muted)

    def reseed(self, steps: int = 1) -> None:
        """Moves every seed on, for another plant of the same kind."""
        for name, node in list(self.nodes.items()):
            if "seed" in node.stage.parameters and not node.fault:
                self.set(name, seed=(node.stage.values()["seed"] + steps) % 2**31)

    def start_loop(self, number: int) -> None:
        """Gives the nodes that ask for it their seed for this loop of the growth."""
        for name, stage in self.with_trait(Trait.FRESH_EACH_LOOP).items() if number else ():
            self.set(name, seed=(stage.seed + 7919 * number) % 2**31)

    def with_trait(self, trait: Trait) -> dict[str, Any]:
        """The stages that have it, by the names of their nodes."""
        stages = ((name, node.stage) for name, node in self.nodes.items())
        return {name: stage for name, stage in stages if stage.has_trait(trait, stage)}

    def stages(self, kind: type[AnyStage]) -> dict[str, AnyStage]:
        nodes = self.nodes.items()
        return {name: node.stage for name, node in nodes if isinstance(node.stage, kind)}

    def output(self) -> str:
        """The first Output node that is in use."""
        names = list(self.with_trait(Trait.OUTPUT))
        if not names:
            raise GraphError("The graph has no Output node")
        return max(names, key=lambda name: bool(self.nodes[name].links))

    def upstream(self, target: str) -> list[str]:
        """The nodes that `target` needs, each after those that feed it, and `target` last."""
        self._node(target)
        done: dict[str, None] = {}
        path = {target: None}
        while path:
            name = next(reversed(path))
            feeder = next((each for each in self.feeders(name).values() if each not in done), None)
            if feeder is None:
                done[path.popitem()[0]] = None
            elif feeder in path:
                raise self.blamed("Its links form a cycle", name)
            elif feeder not in self.nodes:
                raise self.blamed(f"It is linked to {feeder!r}, which does not exist", name)
            else:
                path[feeder] = None
        return list(done)

    def feeders(self, name: str) -> Mapping[str, str]:
        """The links that a node uses: a muted one needs only what it hands on."""
        node = self.nodes[name]
        if not node.is_muted:
            unused = node.stage.unused_inputs(node.links)
            return {key: value for key, value in node.links.items() if key not in unused}
        key = self.main_input(name)
        return {} if key is None else {key: node.links[key]}

    def main_input(self, name: str) -> str | None:
        """The linked input that the node hands on when muted. A group's is its wood, if it can."""
        node = self.nodes[name]
        if Trait.GROUP in node.stage.traits:
            inner = self.groups.get(node.stage.values()["group"], Graph())
            takes = {key: each.takes for key, each in inner.with_trait(Trait.GROUP_INPUT).items()}
            order = ("SKELETON", "POINTS", "MESH", "FIELD")
            return min(node.links, key=lambda k: order.index(takes.get(k, "FIELD")), default=None)
        if isinstance(node.stage, Missing):
            return next(iter(node.links), None)
        bypass = node.stage.bypass()
        return bypass.name if bypass and bypass.name in node.links else None


def configured(stage: type[Stage], values: Mapping[str, Any], node: str) -> Stage:
    """Makes a stage, or raises a `GraphError` that names the node."""
    for name in values.keys() - stage.parameters.keys():
        known = ", ".join(stage.parameters) or "none"
        raise GraphError(f"There is no parameter {name!r}; {stage.label} has {known}", node)
    try:
        return stage(**values)
    except (ValueError, TypeError) as error:
        raise GraphError(str(error), node) from None
