"""Make Mesh and Export, and the panels for export and for wind."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, IntVectorProperty, StringProperty
from bpy.types import Context, Event, Object
from bpy_extras.io_utils import ExportHelper

from sapwood.files import writing
from sapwood.meshing.settings import (
    GAME_BUDGETS,
    LEAST_BUDGET,
    MAX_BONES,
    MAX_LODS,
    MAX_TEXTURED_BUDGET,
    TEXTURE_SIZES,
    Settings,
    for_a_site,
)
from sapwood.stages import Trait
from sapwood.stages.registry import STAGES

from .. import migrations
from ..export import derived_names, film, game, mesh_copies, sites
from ..geonodes import skin, wind
from ..live import door
from ..nodes import drawing, properties, translation
from ..nodes.stage_nodes import first_node
from ..output import particles
from ..plant import finding
from ..plant.forest import Forest, active_forest, is_forest
from ..plant.plant import Plant
from .base import Operator, PlantOperator, hide, select_only
from .panels import Tab, modifier_inputs, say

_OUTPUT: Any = next(each for each in STAGES.values() if Trait.OUTPUT in each.traits)
_CHOICES = ("welded", "triangles", "sides", "leaves")
# The label, the tooltip, and the suffixes that it can write, of which the first is the default.
_TARGETS = {
    "GODOT": ("Godot", "A textured GLB with LODs and a collider", (".glb",)),
    "UNITY": ("Unity", "A textured FBX with LODs and a collider", (".fbx", ".glb")),
    "UNREAL": ("Unreal", "A textured FBX with a LOD group and a collider", (".fbx", ".glb")),
    "USD": (
        "Film: USD",
        "All the wood, and instanced twigs, as they move",
        (".usdc", ".usda", ".usd"),
    ),
    "ALEMBIC": ("Film: Alembic", "Wood and real leaves, as they move", (".abc",)),
}
_FILM = ("USD", "ALEMBIC")
_LOSING_EXPORTERS = (
    "EXPORT_SCENE_OT_fbx",
    *(f"WM_OT_{each}_export" for each in ("obj", "ply", "stl", "usd", "alembic")),
)


def _is_skinned(candidate: Object) -> bool:
    """A plant; or a part that was split off one, and has no graph."""
    return candidate.type == "CURVES" and skin.find(candidate) is not None


def _skinned(context: Context) -> Plant | None:
    chosen = finding.chosen_object(context)
    return Plant(chosen) if chosen and _is_skinned(chosen) else finding.active_plant(context)


def _swayed(context: Context) -> Object | None:
    owner = active_forest(context) or _skinned(context)
    return owner.object if owner else None


class _Meshing(Operator):
    """What Make Mesh and Export share."""

    welded: properties.plain(_OUTPUT.parameters["welded"])
    texture_size: EnumProperty(
        name="Texture Size",
        description="Of the first level's leaves. The other textures have half that",
        items=[(str(each), str(each), "", each) for each in TEXTURE_SIZES],
        default="2048",
    )
    bones: IntProperty(
        name="Bones",
        description="The most bones of an armature with looping wind; 0 for no armature",
        min=0,
        max=MAX_BONES,
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a plant")
        return _skinned(context) is not None

    def plants(self, context: Context) -> list[Plant]:
        """All that are selected, with the active one first."""
        selected = (finding.owner(each) or each for each in context.view_layer.objects.selected)
        active = [each.object for each in [_skinned(context)] if each]
        plants = list(map(Plant, dict.fromkeys([*active, *filter(_is_skinned, selected)])))
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        return plants

    def with_textures(self, settings: Settings) -> Settings:
        size, bones = int(self.texture_size), self.bones and max(self.bones, 2)
        return replace(settings, textures=True, bones=bones, texture_size=size)

    def draw_choices(self, *names: str) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        for name in names:
            self.layout.prop(self, name)


class SAPWOOD_OT_make_mesh(_Meshing):
    """Add a plain mesh copy, with UVs, materials and real leaves"""

    bl_idname = "sapwood.make_mesh"
    bl_label = "Make Mesh"

    triangles: properties.plain(_OUTPUT.parameters["triangles"])
    sides: properties.plain(_OUTPUT.parameters["sides"])
    leaves: properties.plain(_OUTPUT.parameters["leaves"])
    lods: IntProperty(
        name="LODs",
        description="How many meshes to make, each with half the triangles of the last",
        default=1,
        min=1,
        max=MAX_LODS,
    )
    hide_plant: BoolProperty(
        name="Hide Plant", description="Hide the plant, which stands in the same place as its copy"
    )
    textures: BoolProperty(
        name="Textures",
        description="Bake bark and leaves into images, with cards for twigs and leaves. "
        "Without a budget, it gets 20,000 triangles",
    )

    def invoke(self, context: Context, event: Event) -> set[Any]:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Make Mesh")

    def draw(self, context: Context) -> None:
        own = ("texture_size", "bones") if self.textures else ("sides", "leaves")
        self.draw_choices("textures", "triangles", "lods", *own, "welded", "hide_plant")

    def run(self, context: Context) -> None:
        copies: list[list[Object]] = []
        self.for_each(self.plants(context), lambda each: copies.append(self._copy(context, each)))
        for made in copies[:1]:
            select_only(context, made[0])
        for each in (each for made in copies for each in made):
            each.select_set(True)
        for made in copies:
            self.report({"INFO"}, f"{made[0].name} has {len(made[0].data.polygons):,} triangles")

    def _copy(self, context: Context, plant: Plant) -> list[Object]:
        settings = _OUTPUT(**{name: getattr(self, name) for name in _CHOICES}).mesh_settings()
        settings = replace(settings, lods=self.lods)
        with migrations.readable(door.current(plant)) as read:
            if self.textures:
                made = mesh_copies.with_textures(context, read, self.with_textures(settings))
            else:
                made = mesh_copies.plain(read, settings)
        for each in made:
            each[mesh_copies.MADE_FROM] = plant.settings.stamp
            for collection in each.users_collection:
                collection.objects.unlink(each)
            _collection_for(context, plant).objects.link(each)
            if each.parent is None:
                each.matrix_world = plant.object.matrix_world
        context.view_layer.update()
        mesh_copies.copy_modifiers(context, plant, made[: self.lods])
        if self.hide_plant:
            hide(plant)
        return made


class SAPWOOD_OT_export(_Meshing, ExportHelper):
    """Write each selected plant as one file: for a game, or with its wind and growth for film"""

    bl_idname = "sapwood.export"
    bl_label = "Export"
    bl_options = set()

    filepath: StringProperty(name="File Path", subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.glb;*.fbx;*.usd*;*.abc", options={"HIDDEN"})
    target: EnumProperty(name="For", items=[(key, *each[:2]) for key, each in _TARGETS.items()])
    budgets: IntVectorProperty(
        name="Triangles",
        description="Of each level of detail. A billboard follows them",
        size=len(GAME_BUDGETS),
        default=GAME_BUDGETS,
        min=LEAST_BUDGET,
        max=MAX_TEXTURED_BUDGET,
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_forest(context) is not None or super().poll(context)

    @property
    def filename_ext(self) -> str:
        """The one that is typed, if the target can write it."""
        suffixes, typed = _TARGETS[self.target][2], Path(self.filepath).suffix
        if active_forest(bpy.context) and self.target not in _FILM:
            suffixes = (".glb",)
        return typed if typed.lower() in suffixes else suffixes[0]

    def invoke(self, context: Context, event: Event) -> set[Any]:
        owner = active_forest(context) or self.plants(context)[0]
        name = bpy.path.clean_name(owner.name) + self.filename_ext
        self.filepath = str(Path(self.filepath or bpy.data.filepath).parent / name)
        return super().invoke(context, event)

    def draw(self, context: Context) -> None:
        for_games = ("budgets", "texture_size", "bones", "welded")
        is_plain = self.target in _FILM or active_forest(context)
        self.draw_choices("target", *(() if is_plain else for_games))

    def run(self, context: Context) -> None:
        plants, path = self.plants(context), Path(bpy.path.abspath(self.filepath))
        if path.suffix != self.filename_ext:
            raise ValueError(f"{path.name}: the name must end in {self.filename_ext}")
        if not path.parent.is_dir():
            raise ValueError(f"There is no folder {path.parent}")
        if forest := active_forest(context):
            self._write_forest(forest, path)
        elif plants[1:]:
            self.for_each(plants, partial(self._write_beside, context, path, set()))
        else:
            self._write(context, plants[0], path)

    def _write_forest(self, forest: Forest, path: Path) -> None:
        writing.check_site_path(path)
        door.update([forest])
        settings = Settings() if self.target in _FILM else for_a_site(len(forest.canopy))
        self.report({"INFO"}, f"{path.name}: {sites.write(forest, path, settings):,} plants")

    def _write_beside(self, context: Context, named: Path, taken: set[Path], plant: Plant) -> None:
        path = derived_names.free(context.scene, named, plant.name, taken)
        self._write(context, plant, path)
        derived_names.note_written(context.scene, path)
        taken.add(path)

    def _write(self, context: Context, plant: Plant, path: Path) -> None:
        with migrations.readable(door.current(plant)) as read:
            if self.target in _FILM:
                made = f"{film.write(context, read.object, path):,} frames"
            else:
                own = Settings(welded=self.welded, triangles=self.budgets[:], has_billboard=True)
                counts = game.write(
                    context, read, path, self.target.lower(), self.with_textures(own)
                )
                made = " / ".join(f"{each:,}" for each in counts) + " triangles"
        self.report({"INFO"}, f"{path.name}: {made}")


class SAPWOOD_OT_mesh_for_particles(PlantOperator):
    """Output the plant as a mesh, and give that to the particle systems that instance the plant"""

    bl_idname = "sapwood.mesh_for_particles"
    bl_label = "Give Particles a Mesh"

    def run(self, context: Context) -> None:
        plant = finding.the_plant(context)
        if plant.settings.frozen:
            raise ValueError(f"'{plant.name}' is frozen: use Make Mesh, and instance that")
        tree = plant.tree
        tree.nodes[translation.to_graph(tree).output()].form = "MESH"
        particles.hand_over(door.current(plant, is_asked=True).object)


def _collection_for(context: Context, plant: Plant) -> bpy.types.Collection:
    local = (
        each
        for each in plant.object.users_collection
        if not (each.library or each.override_library)
    )
    shown = context.scene.collection.children_recursive
    return next((each for each in local if each in shown), context.scene.collection)


class _Skinned(Tab):
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _skinned(context) is not None


class SAPWOOD_PT_wind(_Skinned):
    bl_label = "Wind"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _swayed(context) is not None

    def draw_header(self, context: Context) -> None:
        if plant := _swayed(context):
            self.layout.prop(plant.sapwood, "wind", text="")

    def draw(self, context: Context) -> None:
        layout, plant = self.layout, _swayed(context)
        if not (plant and wind.is_on(plant)):
            say(layout, context, "Tick Wind, and play the animation")
            return
        layout.use_property_split = True
        field, values = context.scene.sapwood_force_field, layout.column()
        names = (each for each in wind.SHOWN if not (field and each == "Direction"))
        modifier_inputs(values, plant, *names, modifier=wind.modifier_for(plant))
        values.prop(context.scene, "sapwood_force_field")


class SAPWOOD_PT_export(_Skinned):
    bl_label = "Export"
    bl_options = set()

    def draw(self, context: Context) -> None:
        layout, plant = self.layout, _skinned(context)
        assert plant is not None
        row = layout.row(align=True)
        row.operator("sapwood.export", text="Export…", icon="EXPORT")
        row.operator("sapwood.make_mesh", icon="MESH_DATA")
        if plant.is_editable and (node := first_node(plant.tree, Trait.OUTPUT)):
            layout.use_property_split, layout.use_property_decorate = True, False
            drawing.parameters(layout.column(), node, node.shown_parameters())


class SAPWOOD_PT_other_exporters(bpy.types.Panel):
    """These offer an add-on no way to put a mesh in the plant's place."""

    bl_space_type, bl_region_type, bl_label = "FILE_BROWSER", "TOOL_PROPS", "Sapwood"

    @classmethod
    def poll(cls, context: Context) -> bool:
        exporter = getattr(getattr(context.space_data, "active_operator", None), "bl_idname", "")
        plants = (each for each in context.scene.objects if _is_skinned(each) or is_forest(each))
        return exporter in _LOSING_EXPORTERS and any(plants)

    def draw(self, context: Context) -> None:
        if any(map(_is_skinned, context.scene.objects)):
            text = "This exporter can leave out wood or leaves. Press Make Mesh first"
            say(self.layout, context, f"{text}, or use File, Export, Sapwood Plant", "ERROR")
        if any(map(is_forest, context.scene.objects)):
            text = "This exporter can leave out a forest's trees. Use Export in the forest's panel"
            say(self.layout, context, text, "ERROR")


def draw_export_menu(menu: bpy.types.Menu, context: Context) -> None:
    menu.layout.operator("sapwood.export", text="Sapwood Plant (.glb, .fbx, .usd, .abc)")


CLASSES = [
    SAPWOOD_PT_other_exporters,
    SAPWOOD_OT_make_mesh,
    SAPWOOD_OT_export,
    SAPWOOD_OT_mesh_for_particles,
    SAPWOOD_PT_wind,
    SAPWOOD_PT_export,
]
