"""A quick stand-in for a heavy plant's graph, to show while a slider is dragged."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from ..skeleton import Skeleton
from ..stages import Buttresses, Colour, Kind, Leaves, Scatter, Stage, Trait, Years
from ..stages.proxy import MOST_LEAVES, Proxy
from .graph import Graph

# A plant of more nodes takes too long to show for a slider to feel live.
HEAVY = 30_000
_ATTRACTORS, _INTERNODES = 8000, 10_000
_LAYERS = (Trait.BLOSSOM, Trait.FRUIT, Trait.LITTER)


class Recipe(NamedTuple):
    graph: Graph  # prepared
    keys: Mapping[str, str]  # its `fingerprints`, of which the target's is last

    @property
    def stamp(self) -> str:
        return [*self.keys.values()][-1]


def _scaled(stage: Stage, **factors: float) -> dict[str, Any]:
    products = {name: getattr(stage, name) * factor for name, factor in factors.items()}
    return {name: min(each, stage.parameters[name].limits[1]) for name, each in products.items()}


def _has_only_aged(name: str, new: Recipe, old: Recipe) -> bool:
    """Then the true tree is near at hand, in a checkpoint."""
    node, before = new.graph.nodes[name], old.graph.nodes.get(name)
    if before is None or any(new.keys[each] != old.keys.get(each) for each in node.links.values()):
        return False
    return node.stage.values() | {"age": 0} == before.stage.values() | {"age": 0}


def _coarsen(graph: Graph, changed: list[str], new: Recipe, old: Recipe, node_count: int) -> None:
    """Gives the growers that must run again less to do, for a plant of the same habit."""
    for name in (each for each in changed if each in graph.with_trait(Trait.GROWER)):
        stage, feeder = graph.nodes[name].stage, graph.nodes[name].links.get("attractors")
        if isinstance(stage, Years) and not _has_only_aged(name, new, old):
            k = min((node_count / _INTERNODES) ** 0.6, 5)
            factors = {"internode": k, "leaf_area": k, "branching": k**-0.4, "tip_radius": k**0.6}
            graph.set(name, **_scaled(stage, **factors))
            for other, leaves in graph.stages(Leaves).items():
                graph.set(other, per_twig=round(_scaled(leaves, per_twig=k)["per_twig"]))
        elif not isinstance(stage, Years) and Trait.CLINGS not in stage.traits:
            scatter = graph.stages(Scatter).get(feeder or "")
            if feeder and scatter and scatter.count > _ATTRACTORS:
                graph.set(feeder, count=_ATTRACTORS)


def _needs_all_wood(stage: Stage, is_changed: bool) -> bool:
    """Blossom, fruit and litter come out sparse on less, which matters while they are tweaked."""
    if any(trait in stage.traits for trait in _LAYERS):
        return is_changed
    is_last = Trait.OUTPUT in stage.traits or Trait.STRANDS in stage.traits
    return not (is_last or isinstance(stage, Colour | Buttresses))


def _place_fewer_leaves(graph: Graph, changed: list[str], whole: Skeleton) -> float:
    """Returns the share that is left. It is all, unless all the leaves are to be placed again."""
    stages = graph.stages(Leaves)
    if any(name not in changed or "mask" in graph.nodes[name].links for name in stages):
        return 1
    share = min(MOST_LEAVES / max(len(whole.foliage), 1), 1)
    for name, stage in stages.items():
        graph.set(name, mask=stage.mask * share)
    return share


def proxy_of(new: Recipe, old: Recipe, whole: Skeleton) -> tuple[Graph, str]:
    """Returns it and its target. `old` was last cooked in full, and gave `whole`."""
    graph = replace(new.graph, nodes=dict(new.graph.nodes))
    changed = [name for name, key in new.keys.items() if key != old.keys.get(name)]
    _coarsen(graph, changed, new, old, len(whole))
    is_coarse = graph.nodes != new.graph.nodes
    placed = 1 if is_coarse else _place_fewer_leaves(graph, changed, whole)
    for name, node in new.graph.nodes.items():
        is_tweaked = node.stage != old.graph.nodes.get(name, node).stage
        if Trait.STRANDS in node.stage.traits or (
            isinstance(node.stage, Buttresses) and name in changed and not is_tweaked
        ):
            graph.mute(name)
    place = target = list(new.keys)[-1]
    while place in changed and (feeder := graph.nodes[place].links.get("skeleton")):
        node = graph.nodes[place]
        is_first = feeder not in changed or node.stage != old.graph.nodes.get(place, node).stage
        if "skeleton" in node.sockets or (
            not node.is_muted and _needs_all_wood(node.stage, is_first)
        ):
            break
        place = feeder
    if graph.nodes[place].stage.output is not Kind.SKELETON:
        return graph, target
    added = graph.insert_after(place, "\tProxy", Proxy(placed=placed))
    return graph, added if place == target else target
