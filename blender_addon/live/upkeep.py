"""Quick chores after any change to the scene, and telling each cook of it. None of them cooks."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from bpy.types import ID, Scene

from .. import migrations, runtime, undo
from ..cook.states import Event
from ..editing import copying, direction
from ..export import converting
from ..forest import planting
from ..geonodes import skin, wind
from ..nodes import changes, widgets
from ..nodes.changes import BUSY
from ..nodes.tree import SapwoodTree, all_trees, groups_in
from ..output import applied_transforms, children, geometry, hidden_objects, particles
from ..plant import anchoring, crown, finding, handles
from ..plant.forest import HOLDERS, Forest, forests
from ..plant.plant import Plant, families, objects_of
from ..sources import inputs
from . import watching

Families = dict[SapwoodTree, list[Plant]]


class Survey(NamedTuple):
    families: Families
    forests: list[Forest]

    @property
    def owners(self) -> list[Plant | Forest]:
        return [*self.forests, *self.plants]

    @property
    def plants(self) -> list[Plant]:
        return [each for family in self.families.values() for each in family]


def mark_busy(owners: Sequence[Plant | Forest]) -> None:
    for each in owners:
        if each.cook.is_busy:
            each.data[BUSY] = True
        else:
            each.data.pop(BUSY, None)


def _tell_cooks(scene: Survey) -> None:
    trees = all_trees()
    changed = changes.take([*trees, *(each.data for each in scene.forests)])
    for tree in filter(changed.__contains__, trees):
        widgets.unshare(tree)
    if not changed.issubset(scene.families):
        changed |= {tree for tree in trees if changed.intersection(groups_in(tree))}
    owners: list[tuple[Plant | Forest, list[ID]]] = [(each, [each.tree]) for each in scene.plants]
    owners += [(each, [each.data, *each.graphs]) for each in scene.forests]
    for owner, blocks in owners:
        if (BUSY in owner.data and not owner.cook.is_busy) or changed.intersection(blocks):
            owner.cook.send(Event.CHANGE)
            owner.data[BUSY] = True


def _tend(tree: SapwoodTree, family: list[Plant]) -> None:
    for plant in family:
        applied_transforms.keep_as_delta(plant)
    anchoring.track_source(tree, objects_of(family))
    handles.sync(tree, family[0].objects[0])
    for plant in family:
        for each in plant.objects:
            skin.copy_material_slots(each)
            wind.rest_while_off(each)
        geometry.link_parts(plant)
        children.show(plant)


def read_sources_again(by_graph: Families) -> None:
    inputs.read_again(list(by_graph))
    for tree, family in by_graph.items():
        # Reading a hidden source is what makes its matrix true. The plan reports any fault.
        if (node := finding.source_node(tree)) and node.source == tree.anchor is not None:
            with suppress(ValueError):
                inputs.shape(node)
        anchoring.track_source(tree, objects_of(family))


def _tend_scene(scene: Survey) -> None:
    watching.forget()
    converting.complete_all()
    direction.drop_deleted_picks()
    for forest in scene.forests:
        wind.rest_while_off(forest.object)
        planting.link_parts(forest)
        planting.note_site_of_stored(forest)
    handles.remove_orphans()
    crown.release_unused()
    children.show_orphans()
    collections = [each for forest in scene.forests for each in forest.collections]
    holders = [getattr(each.settings, name) for each in scene.forests for name in HOLDERS]
    hidden_objects.take_out_of_scenes(collections, holders)
    particles.keep_curves_of_instanced()
    graphs = {*scene.families, *(tree for forest in scene.forests for tree in forest.graphs)}
    owners = (*(each.objects[0] for each in scene.plants), *(each.data for each in scene.forests))
    runtime.keep_only([*graphs, *owners])
    # A variation that is unlinked gets another cook, and nothing would finish its old one.
    in_use = {each.cook for each in scene.owners}
    for uid in [uid for uid, cook in runtime.cooks.items() if cook.is_busy and cook not in in_use]:
        del runtime.cooks[uid]


def run(chosen: Sequence[Plant | Forest] | None = None) -> Survey:
    """With `chosen`, only those plants' chores are done, but every cook is told."""
    if chosen is None:
        migrations.upgrade_all()
    planting.unshare(woods := forests())
    copying.unshare_graphs()
    scene = Survey(families(), woods)
    owners = scene.plants if chosen is None else chosen
    wanted = {each.tree for each in owners if isinstance(each, Plant)}
    with changes.own_writes(is_heard=True):
        for tree in wanted & scene.families.keys():
            _tend(tree, scene.families[tree])
        if chosen is None:
            _tend_scene(scene)
    _tell_cooks(scene)
    return scene


def after_value(owner: Any, name: str) -> None:
    """A script that ticks Wind may read the plant at once."""
    if name != "wind":
        return
    block = owner.id_data
    is_scene = isinstance(block, Scene)
    with undo.late_writes(), changes.own_writes():
        for plant in (each for family in families().values() for each in family):
            if is_scene or block in plant.objects:
                geometry.link_parts(plant)
        for forest in (each for each in forests() if is_scene or block == each.object):
            planting.link_parts(forest)
