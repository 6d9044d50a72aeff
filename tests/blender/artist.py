"""What an artist does in Blender, and what they see."""

import time

import bpy
import numpy as np

from sapwood.meshing.curves import Part
from sapwood.meshing.instances import parts_of
from tools import extension

ops = bpy.ops.sapwood


def __getattr__(name):
    """`State` is the add-on's, which the window test installs only after this is imported."""
    if name != "State":
        raise AttributeError(name)
    return extension.module("cook.states").State


def select(*objects):
    bpy.context.view_layer.update()
    for each in bpy.context.view_layer.objects:
        each.select_set(each in objects)
    bpy.context.view_layer.objects.active = objects[0] if objects else None


def add(name, data=None):
    added = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(added)
    select(added)
    return added


def ball(location=(0, 0, 3), radius=2):
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=3, radius=radius, location=location)
    return bpy.context.object


def bare_vertices(points):
    mesh = bpy.data.meshes.new("Dots")
    mesh.from_pydata(np.asarray(points).tolist(), [], [])
    return add("Dots", mesh)


def grow(source=None, preset="OAK", count=600):
    """A small plant, made as the two buttons make it."""
    select(*[source] * (source is not None))
    ops.scatter(preset=preset)
    plant = bpy.context.object
    nodes(plant)["Scatter"].count = count
    ops.grow()
    wait()
    return plant


def nodes(plant):
    return plant.sapwood.graph.nodes


def link(plant, feeder, fed, socket=0):
    return plant.sapwood.graph.links.new(
        nodes(plant)[feeder].outputs[0], nodes(plant)[fed].inputs[socket]
    )


def new(plant, stage, name, **values):
    node = nodes(plant).new(f"SapwoodNode{stage}")
    node.name = name
    for key, value in values.items():
        setattr(node, key, value)
    return node


def wrapped(plant):
    return extension.module("plant.plant").Plant(plant)


def state(plant):
    return wrapped(plant).cook


def tick():
    """Timers do not fire without a window, so this stands for the time that passes."""
    return extension.module("live.timer").tick()


def start_cooks():
    """Of what has changed. None is delivered yet."""
    bpy.context.view_layer.update()
    scene, cooking = extension.module("live.upkeep").run(), extension.module("live.cooking")
    subjects = [cooking.PlantSubject(e, e.family) for e in scene.plants]
    with extension.module("nodes.changes").own_writes():
        for each in (*subjects, *map(cooking.ForestSubject, scene.forests)):
            if each.cook.needs_plan:
                each.cook.plan(each)


def is_busy():
    cooks = extension.module("runtime").cooks.values()
    return extension.module("nodes.changes").is_any_noted or any(each.is_busy for each in cooks)


def wait():
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        bpy.context.view_layer.update()
        if not is_busy():
            return
        time.sleep(tick())
    raise AssertionError("The plants never come to rest")


def plants():
    return [each for each in bpy.data.objects if each.type == "CURVES"]


def reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))


def set_input(plant, name, value):
    extension.module("geonodes.skin").set_input(plant, name, value)


def key_input(plant, name, value, frame):
    set_input(plant, name, value)
    owner, path = extension.module("geonodes.skin").input_property(plant, name)
    owner.keyframe_insert(path, frame=frame)


def values(data, name):
    items = data.attributes[name].data
    field = next(each for each in ("vector", "color", "value") if hasattr(items[0], each))
    first = np.array(getattr(items[0], field))
    array = np.empty((len(items), *first.shape), {"f": "f4", "i": "i4", "b": "?"}[first.dtype.kind])
    items.foreach_get(field, array.ravel())
    return array


def wood(plant):
    """The points of the limbs, in the plant's own space."""
    sizes = [curve.points_length for curve in plant.data.curves]
    return values(plant.data, "position")[np.repeat(values(plant.data, "part") == 0, sizes)]


def are_leaves(instances):
    """By point of a plant's hidden mesh: it carries a leaf, or the leaves of a spray."""
    return parts_of(extension.module("output.tables").of_mesh(instances)) == Part.LEAF


def in_world(plant, points=None):
    bpy.context.view_layer.update()
    matrix = np.array(plant.matrix_world)
    return (wood(plant) if points is None else points) @ matrix[:3, :3].T + matrix[:3, 3]


def bits(plant):
    names = ("instances", "spray_wood", "spray_leaves", "shed_wood")
    holders = (getattr(plant.data.sapwood, name) for name in names)
    blocks = [plant.data, *(each.data for each in holders if each)]
    named = ((data, name) for data in blocks for name in sorted(data.attributes.keys()))
    return hash(
        tuple(values(*each).tobytes() for each in named if len(each[0].attributes[each[1]].data))
    )


def regrown_bits(plant):
    """What the values that are shown give, with nothing cached."""
    state(plant).cache = type(state(plant).cache)()
    plant.data.sapwood.stamp = ""
    ops.cook()
    return bits(plant)


def in_a_render(look):
    """What `look` finds in the depsgraph that a render engine gets."""
    seen = []

    class Engine(bpy.types.RenderEngine):
        bl_idname = bl_label = "LOOKING"

        def render(self, depsgraph):
            seen.append(look(depsgraph))

    scene = bpy.context.scene
    scene.camera = scene.camera or set_up_camera()
    bpy.utils.register_class(Engine)
    try:
        scene.render.engine = "LOOKING"
        bpy.ops.render.render()
    finally:
        scene.render.engine = "CYCLES"
        bpy.utils.unregister_class(Engine)
    return seen[0]


def instances(plant, depsgraph=None):
    for each in (depsgraph or bpy.context.evaluated_depsgraph_get()).object_instances:
        if each.is_instance and each.parent.original == plant:
            yield each


def skin_anew(plant):
    """In wind, on each frame, as a render does: no skin is cached after another modifier."""
    if "Other" not in plant.modifiers:
        plant.modifiers.new("Other", "NODES")
        plant.modifiers.move(len(plant.modifiers) - 1, 0)
        wait()


def tubes(plant, depsgraph=None):
    """A copy of the skinned wood, or None."""
    for each in instances(plant, depsgraph):
        data = each.object.data
        if each.object.type == "MESH" and "thickness" in data.attributes and len(data.vertices):
            return data.copy()
    return None


def _is_dot(instance):
    return instance.object.name.startswith("Sapwood Marker")


def leaves(plant):
    """Each leaf's matrix in the world, and its number of faces."""
    return [
        (np.array(each.matrix_world), len(each.object.data.loop_triangles))
        for each in instances(plant)
        if each.object.type == "MESH"
        and "thickness" not in each.object.data.attributes
        and not _is_dot(each)
    ]


def dots(plant):
    clouds = (each.object.data for each in instances(plant) if each.object.type == "POINTCLOUD")
    cloud = next((values(cloud, "position") for cloud in clouds), np.empty((0, 3)))
    inward = plant.matrix_world.inverted()
    balls = [inward @ each.matrix_world.translation for each in instances(plant) if _is_dot(each)]
    return np.concatenate([cloud, np.reshape(balls, (-1, 3))])


def set_up_camera(height=3):
    scene = bpy.context.scene
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.location, scene.camera.rotation_euler = (0, -12, height), (np.pi / 2, 0, 0)
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 4, False
    scene.render.resolution_x = scene.render.resolution_y = 64
    scene.render.film_transparent = True
    return scene.camera


def coverage(path):
    """The share of a rendered picture that is not empty."""
    return float(np.mean(bpy.data.images.load(str(path)).pixels[:][3::4]))


def rendered_coverage(path):
    bpy.context.scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
    return coverage(path)
