"""Every kind of change that an artist makes in one click, for the random walk.

Plants stay small, since a window without a graphics card is slow to draw them.
"""

import bmesh
import bpy

from tests.blender.artist import nodes, ops, select
from tools import extension

# The radius that marks a point as edited by hand.
EDITED = 0.25
_PRESETS = ("BUSH", "OAK", "DEAD_TREE", "CORAL", "HAZEL", "SILVER_BIRCH", "ENGLISH_OAK")
_PROP, _MOVED = "walk_prop", "walk_moved"
_MOST_PLANTS = 4


def _in_scene():
    return sorted(bpy.context.scene.objects, key=lambda each: each.name)


def plants():
    return [each for each in _in_scene() if each.type == "CURVES" and each.sapwood.graph]


def forests():
    return list(filter(extension.module("plant.forest").is_forest, _in_scene()))


def props():
    return [each for each in _in_scene() if _PROP in each]


def moved_handles():
    roots = (nodes(plant)["Root"] for plant in plants())
    return [root.handle for root in roots if root.handle and root.handle.get(_MOVED)]


def _click(operator, **values):
    operator("INVOKE_DEFAULT", **values)


def _keep_small(tree, chance):
    if "Years" in tree.nodes:
        tree.nodes["Years"].age = chance.randint(8, 14)
        tree.nodes["Strands"].triangles = 3000
        tree.nodes["Sprays"].prototypes = chance.choice((2, 4, 32))
    tree.nodes["Scatter"].count = chance.randint(150, 400)


def _add_prop(chance):
    place = (chance.uniform(-6, 6), chance.uniform(-6, 6), 3)
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=1, radius=2, location=place)
    bpy.context.object[_PROP] = True
    return bpy.context.object


def grow(chance):
    select(*[_add_prop(chance)] * (len(props()) < 3 and chance.random() < 0.6))
    _click(ops.scatter, preset=chance.choice(_PRESETS))
    _keep_small(bpy.context.object.sapwood.graph, chance)
    _click(ops.grow)


def plant_forest(chance):
    bpy.ops.mesh.primitive_plane_add(size=10)
    terrain = bpy.context.object
    terrain[_PROP] = True
    select()
    forest = extension.module("forest.planting").create(bpy.context, 1.0)
    own = forest.settings
    own.source, own.ages, own.variants, own.place_by, own.count = terrain, (5, 7), 1, "COUNT", 3
    extension.module("forest.settings").set_preset(own.mix.add(), "HAZEL")


def switch_preset(chance, plant):
    plant.sapwood_preset = chance.choice(_PRESETS)
    _keep_small(plant.sapwood.graph, chance)


def set_output(chance, plant):
    nodes(plant)["Output"].form = chance.choice(("TUBES", "CURVE", "MESH", "SKELETON"))


def set_size(chance, plant):
    _keep_small(plant.sapwood.graph, chance)


def set_leaves(chance, plant):
    leaves = nodes(plant).get("Leaves") or nodes(plant)["Colour"]
    for name, choices in (("shape", ("OAK", "BROAD", "IVY")), ("season", (0.2, 0.5, 0.8, 1))):
        if hasattr(leaves, name):
            setattr(leaves, name, chance.choice(choices))


def bypass(chance, plant):
    node = chance.choice([each for each in nodes(plant) if each.stage.category == "Look"])
    node.mute = not node.mute


def new_seed(chance, plant):
    _click(ops.new_seed)


def add_variation(chance, plant):
    _click(ops.variations, count=1, linked=chance.random() < 0.5)


def unlink_variation(chance, plant):
    _click(ops.unlink_variation)


def duplicate(chance, plant):
    bpy.ops.object.duplicate(linked=chance.random() < 0.3)


def delete(chance, plant):
    bpy.ops.object.delete()


def toggle_wind(chance, owner):
    owner.sapwood.wind = not owner.sapwood.wind


def toggle_freeze(chance, plant):
    if plant.data.points and plant.data.points[-1].radius == EDITED:
        plant.data.points[-1].radius = EDITED / 2  # thawing discards it, but only at the cook
    plant.data.sapwood.frozen = not plant.data.sapwood.frozen


def toggle_auto_update(chance, plant):
    plant.data.sapwood.auto_update = not plant.data.sapwood.auto_update


def edit_by_hand(chance, plant):
    if plant.data.points and plant.data.sapwood.checksum:
        plant.data.points[-1].radius = EDITED
        plant.data.update_tag()


def set_material(chance, plant):
    plant.material_slots[0].material = bpy.data.materials.new("Own Bark")


def pick_source(chance, plant):
    handle = nodes(plant)["Root"].handle
    if handle:
        handle[_MOVED] = False  # a new source moves the root
    nodes(plant)["Object"].source = _add_prop(chance) if len(props()) < 4 else None


def add_obstacle(chance, plant):
    select(plant, *chance.sample(props(), min(len(props()), 1)))
    _click(ops.direct, role="OBSTACLES")


def move_root(chance, plant):
    if (handle := nodes(plant)["Root"].handle) and handle.users_collection:
        handle.location.x, handle[_MOVED] = chance.uniform(-0.5, 0.5), True


def vary(chance, plant):
    ops.vary(node="Colour", parameter="moss")


def prune(chance, plant):
    stroke = [{"name": "", "loc": (x, 60), "time": 0} for x in (10, 900)]
    ops.prune_branch(stroke=stroke, projection=(50, 0, 0, 0, 0, 0, 50, 0, 0, 1, 0, 0, 0, 0, 0, 1))


def set_variants(chance, forest):
    forest.data.sapwood_forest.variants = chance.randint(1, 3)


def toggle_unique(chance, forest):
    forest.data.sapwood_forest.is_unique = not forest.data.sapwood_forest.is_unique


def toggle_woodland(chance, forest):
    own, name = forest.data.sapwood_forest, chance.choice(("is_woodland", "has_floor"))
    setattr(own, name, not getattr(own, name))


def set_count(chance, forest):
    forest.data.sapwood_forest.count = chance.randint(1, 4)


def change_species(chance, forest):
    own, preset = forest.data.sapwood_forest, chance.choice(("HAZEL", "BEECH", "SCOTS_PINE"))
    if len(own.mix) > 1:
        _click(ops.remove_species)
    elif chance.random() < 0.5:
        ops.add_species(preset=preset)
    else:
        own.mix[0].preset = preset


def set_forest_season(chance, forest):
    forest.data.sapwood_forest.mix[0].graph.nodes["Leaves"].season = chance.choice((0.5, 0.8, 1))


def move_prop(chance, prop):
    prop.location.x += chance.uniform(-1, 1)


def scale_prop(chance, prop):
    prop.scale.y = chance.uniform(0.7, 1.4)


def toggle_edit_mode(chance, prop):
    bpy.ops.object.editmode_toggle()


def move_vertex(chance, prop):
    chance.choice(list(bmesh.from_edit_mesh(prop.data).verts)).co.x += 0.3
    bmesh.update_edit_mesh(prop.data)


_ON_PLANTS = (
    *(switch_preset, set_output, set_size, set_leaves) * 3,
    *(bypass, new_seed, unlink_variation, delete, toggle_wind, toggle_freeze, toggle_auto_update),
    *(edit_by_hand, set_material, pick_source, add_obstacle, move_root, vary, prune),
)
_ON_FORESTS = (
    *(set_variants, toggle_unique) * 2,
    *(set_count, change_species, set_forest_season, new_seed, toggle_wind, toggle_woodland, delete),
)
_ON_PROPS = (move_prop, scale_prop, toggle_edit_mode, delete)


def _choices():
    """Pairs of a change and the objects that it could be made to."""
    if bpy.context.mode != "OBJECT":
        return [(each, [bpy.context.object]) for each in (move_vertex, toggle_edit_mode)]
    has_room = len(plants()) < _MOST_PLANTS
    found = [(each, plants()) for each in (*_ON_PLANTS, *(add_variation, duplicate) * has_room)]
    found += [(each, forests()) for each in (*_ON_FORESTS, *[duplicate] * (len(forests()) < 2))]
    found += [(each, props()) for each in _ON_PROPS]
    found += [(grow, [None])] * 2 * has_room + [(plant_forest, [None])] * 3 * (not forests())
    return [(change, targets) for change, targets in found if targets]


def make_one(chance):
    """Returns the name of the change."""
    change, targets = chance.choice(_choices())
    target = chance.choice(targets)
    try:
        if target is None:
            change(chance)
        else:
            if bpy.context.mode == "OBJECT":
                select(target)
            change(chance, target)
    except RuntimeError as error:  # an operator has refused, with a message
        if "Traceback" in str(error):
            raise
    return change.__name__
