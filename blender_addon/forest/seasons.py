"""Makes all of a forest's species follow a Season that is keyed on one of them."""

from .. import versions
from ..editing import sharing
from ..plant.forest import Forest

_VARIABLE = "forest_season"


def link(forest: Forest) -> None:
    nodes = list(filter(None, map(sharing.season_node, forest.graphs)))
    paths = {node: node.path_from_id("season") for node in nodes}
    curves = {n: [e for e in versions.fcurves(n.id_data) if e.data_path == paths[n]] for n in nodes}
    ours = {
        n: [e for e in curves[n] if e.driver and _VARIABLE in e.driver.variables] for n in nodes
    }
    leaders = [node for node in nodes if len(curves[node]) > len(ours[node])]
    for node in nodes:
        wanted = [(e.id_data, paths[e]) for e in leaders[:1] if node not in leaders]
        targets = (each.driver.variables[_VARIABLE].targets[0] for each in ours[node])
        if [(each.id, each.data_path) for each in targets] == wanted:
            continue
        if ours[node]:
            node.driver_remove("season")
        for tree, path in wanted:
            driver = node.driver_add("season").driver
            variable = driver.variables.new()
            driver.type, variable.name = "SUM", _VARIABLE
            target = variable.targets[0]
            target.id_type, target.id, target.data_path = "NODETREE", tree, path
