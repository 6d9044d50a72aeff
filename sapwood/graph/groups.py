"""Makes groups of nodes, takes them apart, and expands them for a cook."""

from collections.abc import Collection
from dataclasses import replace

from ..stages import Constant, Group, GroupInput, GroupOutput, Kind, Trait
from ..stages.traits import TIED_TO_THE_SCENE
from .graph import Graph, GraphError, Node, Source
from .lengths import is_same, lengths_of, scale_node

__all__ = ["make_group", "ungroup"]

MAX_EXPANDED_NODES, MAX_DEPTH = 5000, 32


def can_be_grouped(node: Node) -> bool:
    ends = (Trait.GROUP_INPUT, Trait.GROUP_OUTPUT)
    return not any(trait in node.stage.traits for trait in (*TIED_TO_THE_SCENE, *ends))


def _relay(path: tuple[str, ...]) -> Node:
    """Muted, since that hands on whatever comes in, even nothing."""
    return Node(GroupOutput(), is_muted=True, path=path)


def _fault(node: Node, groups: dict[str, Graph], within: tuple[str, ...]) -> str | None:
    name = node.stage.values()["group"]
    if name in within:
        return f"The group {name!r} is inside itself"
    if name not in groups:
        return f"There is no group named {name!r}" if name else "Pick a group"
    if len(within) == MAX_DEPTH:
        return f"Groups can be at most {MAX_DEPTH} deep"
    if not groups[name].stages(GroupOutput):
        return f"The group {name!r} has no Group Output node"
    strays = sorted(node.links.keys() - groups[name].stages(GroupInput).keys())
    return f"The group has no input named {strays[0]!r}" if strays else None


def _expand(flat: Graph, name: str, within: tuple[str, ...], sizes: dict[str, float]) -> None:
    """Afterwards the node hands on the group's first output. `sizes` gains the size that each new
    node's lengths suit."""
    node = flat.nodes[name]
    assert isinstance(node.stage, Group)
    path = node.path or (name,)
    try:
        if fault := node.fault or _fault(node, flat.groups, within):
            raise GraphError(fault)
        group = flat.groups[node.stage.group]
        inner = Graph(dict(group.nodes), group.size)
        if node.stage.seed:
            inner.reseed(node.stage.seed)
    except GraphError as error:
        flat.nodes[name] = replace(node, fault=str(error))
        return
    if len(flat.nodes) + len(inner.nodes) > MAX_EXPANDED_NODES:
        raise flat.blamed(f"With its groups, a graph can have {MAX_EXPANDED_NODES:,} nodes", name)
    names = {each: f"{name}/{each}" for each in inner.nodes}
    if taken := sorted(each for each in names.values() if each in flat.nodes):
        raise flat.blamed(f"Another node is named {taken[0]!r}, as one in this group is", name)
    for own, each in inner.nodes.items():
        links = {key: f"{name}/{feeder}" for key, feeder in each.links.items()}
        made, is_wired = replace(each, links=links, path=(*path, own)), own in node.links
        if any(trait in each.stage.traits for trait in TIED_TO_THE_SCENE):
            made = replace(made, fault="It cannot be in a group: use a Group Input or Output")
        elif isinstance(each.stage, GroupOutput):
            made = replace(made, is_muted=True)
        elif isinstance(each.stage, GroupInput) and each.stage.takes == "FIELD" and not is_wired:
            value = dict(node.stage.numbers).get(own, each.stage.value)
            made = replace(made, stage=Constant(value=value), links={})
        elif isinstance(each.stage, GroupInput):
            made = _relay(made.path)
        flat.nodes[names[own]] = made
        is_typed = own in dict(node.stage.numbers)
        sizes[names[own]] = sizes.get(name, flat.size) if is_typed else inner.size
        if is_wired:
            flat.link(names[own], "result", node.source(own))
    outputs = {each: names[each] for each in inner.stages(GroupOutput)}
    flat.nodes[name] = _relay(path)
    flat.link(name, "result", next(iter(outputs.values())))
    for user, each in [pair for pair in flat.nodes.items() if pair[1].sockets]:
        for key in (key for key in each.sockets if each.links[key] == name):
            if each.sockets[key] in outputs:
                flat.link(user, key, outputs[each.sockets[key]])
    for own in inner.stages(Group):
        if not inner.nodes[own].is_muted:
            _expand(flat, names[own], (*within, node.stage.group), sizes)


def expanded(graph: Graph) -> Graph:
    """With each group's nodes in place of its Group node, named as in `Group/Droop`."""
    flat = replace(graph, nodes=dict(graph.nodes))
    sizes: dict[str, float] = {}
    for name in graph.stages(Group):
        if not graph.nodes[name].is_muted:
            _expand(flat, name, (), sizes)
    resized = [name for name, size in sizes.items() if not is_same(flat.size / size)]
    lengths = lengths_of(flat) if resized else {}
    for name in resized:
        scale_node(flat, name, lengths[name], flat.size / sizes[name])
    for name, node in list(flat.nodes.items()):
        for key in node.sockets:  # a group that is muted or at fault has but one output
            feeder = flat.nodes.get(node.links[key])
            if feeder and isinstance(feeder.stage, Group):
                flat.link(name, key, node.links[key])
    return flat


def kind_given(graph: Graph, source: Source) -> Kind:
    """Of an expanded graph. It looks past the nodes that hand on anything."""
    for _ in graph.nodes:
        name, output = source if isinstance(source, tuple) else (source, None)
        node = graph.nodes[name]
        kind = next((e.kind for e in node.stage.outputs if e.name == output), node.stage.output)
        if isinstance(node.stage, GroupInput):
            return Kind[node.stage.takes]
        keys = [key for key in graph.feeders(name) if key not in node.stage.parameters]
        if kind is not Kind.ANY or not keys or node.links[keys[0]] not in graph.nodes:
            return kind
        source = node.source(keys[0])
    return Kind.ANY


def _add_input(graph: Graph, inner: Graph, user: str, key: str) -> str:
    stage = graph.nodes[user].stage
    if parameter := stage.parameters.get(key):
        value = getattr(stage, key) if parameter.type in ("int", "float") else 0
        return inner.add(
            inner.free_name(parameter.label), GroupInput(takes="FIELD", value=value or 0)
        )
    probe = Graph(dict(graph.nodes), graph.size, graph.groups)
    end = probe.add(probe.free_name("Probe"), GroupOutput(), result=graph.nodes[user].source(key))
    kind = kind_given(expanded(probe), end)
    takes = (Kind.SKELETON if kind is Kind.ANY else kind).name
    return inner.add(inner.free_name(key.title()), GroupInput(takes=takes))


def make_group(graph: Graph, names: Collection[str], title: str = "Group") -> str:
    """Moves nodes into a new group, and returns the Group node that takes their place.

    Nodes that read the scene stay outside, and so does the Output.
    """
    members = {n: node for n, node in graph.nodes.items() if n in names and can_be_grouped(node)}
    if not members:
        raise GraphError(
            "Select nodes to group. Those that read the scene, and the Output, stay out"
        )
    trial = Graph({n: node for n, node in graph.nodes.items() if n not in members}, graph.size)
    inner = Graph(dict(members), graph.size)
    fed: dict[Source, str] = {}
    for user, node in members.items():
        for key in (key for key, feeder in node.links.items() if feeder not in members):
            source = node.source(key)
            fed[source] = fed.get(source) or _add_input(graph, inner, user, key)
            inner.link(user, key, fed[source])
    title = Graph(dict.fromkeys(graph.groups, _relay(()))).free_name(title)
    name = trial.add(trial.free_name(title), Group(group=title))
    given: dict[Source, str] = {}
    for user, node in list(trial.nodes.items()):
        for key in (key for key, feeder in node.links.items() if feeder in members):
            source = node.source(key)
            if source not in given:
                given[source] = inner.add(inner.free_name("Result"), GroupOutput(), result=source)
            trial.link(user, key, name if len(given) == 1 else (name, given[source]))
    if not given:
        used = {feeder for node in members.values() for feeder in node.links.values()}
        last = next((each for each in members if each not in used), next(iter(members)))
        inner.add(inner.free_name("Result"), GroupOutput(), result=last)
    for source, key in fed.items():
        trial.link(name, key, source)
    try:
        trial.upstream(name)
    except GraphError:
        raise GraphError(
            "A node between those selected is left out, and would form a cycle"
        ) from None
    graph.nodes, graph.groups[title] = trial.nodes, inner
    return name


def _as_cooked(flat: Graph, path: str, node: Node, seed: int, ratio: float) -> Node:
    """A group's node, with the seed and the lengths that it had within the group."""
    if node.fault:
        return node
    if not isinstance(node.stage, Group):
        return replace(node, stage=flat.nodes[path].stage)
    lengths = lengths_of(flat)
    numbers = {
        key: number * (ratio if "value" in lengths.get(f"{path}/{key}", ()) else 1)
        for key, number in node.stage.numbers
    }
    seed = (node.stage.seed + seed) % 2**31 if seed else node.stage.seed
    return replace(
        node, stage=Group(group=node.stage.group, numbers=tuple(numbers.items()), seed=seed)
    )


def ungroup(graph: Graph, name: str) -> dict[str, str]:
    """Puts a Group node's nodes in its place, and the plant stays as it is. A value that was typed
    on it becomes a Constant node.

    Returns the new nodes' names, by those that they had in the group.
    """
    node = graph.nodes.get(name)
    if node is None or not isinstance(node.stage, Group):
        raise GraphError(f"The graph has no Group node named {name!r}")
    if node.is_muted:
        raise GraphError("It is muted: unmute it to ungroup it", name)
    if fault := (flat := expanded(graph)).nodes[name].fault:
        raise GraphError(fault, name)
    inner, own = graph.groups[node.stage.group], replace(graph, nodes=dict(graph.nodes))
    ratio = 1 if is_same(graph.size / inner.size) else graph.size / inner.size
    names: dict[str, str] = {}
    for key, each in inner.nodes.items():
        made = _as_cooked(flat, f"{name}/{key}", each, node.stage.seed, ratio)
        if not isinstance(made.stage, GroupInput | GroupOutput):
            own.nodes[names.setdefault(key, own.free_name(key))] = made

    def outside(source: Source | None) -> Source | None:
        feeder, output = source if isinstance(source, tuple) else (source, None)
        if feeder in names:
            return (names[feeder], output) if output else names[feeder]
        return node.source(feeder) if feeder is not None and feeder in node.links else None

    ends = {
        key: outside(end.source("result") if "result" in end.links else None)
        for key, end in inner.nodes.items()
        if isinstance(end.stage, GroupOutput)
    }
    for key, new in names.items():
        for link in inner.nodes[key].links:
            own.link(new, link, outside(inner.nodes[key].source(link)))
    for user, each in graph.nodes.items():
        for link in (link for link, feeder in each.links.items() if feeder == name):
            own.link(user, link, ends.get(each.sockets.get(link, next(iter(ends)))))
    del own.nodes[name]  # only now, so that no new node has its name
    graph.nodes = own.nodes
    users = (e for each in (graph, *graph.groups.values()) for e in each.stages(Group).values())
    if all(each.group != node.stage.group for each in users):
        del graph.groups[node.stage.group]
    return names
