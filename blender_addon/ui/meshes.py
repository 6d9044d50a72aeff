"""Make Mesh and Export, and the panels for export and for wind."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, IntVectorProperty, StringProperty
from bpy_extras.io_utils import ExportHelper

from sapwood import assets, meshing, stages
from sapwood.assets.rig import MAX_BONES
from sapwood.stages import Trait

from ..geonodes import skin, wind
from ..nodes import drawing, properties, translation
from ..plants import cooking, film_export, finding, game_export, mesh_copies, particles
from .base import Operator, PlantOperator, hide, select_only
from .panels import Tab, modifier_inputs, say

_OUTPUT: Any = next(each for each in stages.STAGES.values() if Trait.OUTPUT in each.traits)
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


def _skinned(context: Any) -> Any | None:
    """A plant; or a part that was split off one, and has no graph."""
    chosen = finding.chosen_object(context)
    if chosen and chosen.type == "CURVES" and skin.find(chosen):
        return chosen
    return finding.active_plant(context)


def _swayed(context: Any) -> Any:
    return finding.active_forest(context) or _skinned(context)


class _Meshing(Operator):
    """What Make Mesh and Export share."""

    welded: properties.plain(_OUTPUT.parameters["welded"])
    texture_size: EnumProperty(
        name="Texture Size",
        description="Of the first level's leaves. The other textures have half that",
        items=[(str(each), str(each), "", each) for each in assets.TEXTURE_SIZES],
        default="2048",
    )
    bones: IntProperty(
        name="Bones",
        description="The most bones of an armature with looping wind; 0 for no armature",
        min=0,
        max=MAX_BONES,
    )

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Select a plant")
        return _skinned(context) is not None

    def plants(self, context: Any) -> list[Any]:
        """All that are selected, with the active one first."""
        selected = (finding.owner(each) or each for each in context.view_layer.objects.selected)
        skinned = (each for each in selected if each.type == "CURVES" and skin.find(each))
        plants = list(dict.fromkeys([_skinned(context), *skinned]))
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        return plants

    def asset_settings(self, **more: Any) -> assets.Settings:
        size, bones = int(self.texture_size), self.bones and max(self.bones, 2)
        return assets.Settings(welded=self.welded, bones=bones, texture_size=size, **more)

    def draw_choices(self, *names: str) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        for name in names:
            self.layout.prop(self, name)


class SAPWOOD_OT_make_mesh(_Meshing):
    """Add a plain mesh copy, with UVs, materials and real leaves. FBX and glTF need it"""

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
        max=meshing.MAX_LODS,
    )
    hide_plant: BoolProperty(
        name="Hide Plant", description="Hide the plant, which stands in the same place as its copy"
    )
    textures: BoolProperty(
        name="Textures",
        description="Bake bark and leaves into images, with cards for twigs and leaves. "
        "Without a budget, it gets 20,000 triangles",
    )

    def invoke(self, context: Any, event: Any) -> set[Any]:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Make Mesh")

    def draw(self, context: Any) -> None:
        own = ("texture_size", "bones") if self.textures else ("sides", "leaves")
        self.draw_choices("textures", "triangles", "lods", *own, "welded", "hide_plant")

    def run(self, context: Any) -> None:
        copies: list[list[Any]] = []
        self.for_each(self.plants(context), lambda each: copies.append(self._copy(context, each)))
        for made in copies[:1]:
            select_only(context, made[0])
        for each in (each for made in copies for each in made):
            each.select_set(True)
        for made in copies:
            self.report({"INFO"}, f"{made[0].name} has {len(made[0].data.polygons):,} triangles")

    def _copy(self, context: Any, plant: Any) -> list[Any]:
        _catch_up(plant)
        settings = _OUTPUT(**{name: getattr(self, name) for name in _CHOICES}).mesh_settings()
        if self.textures:
            budgets = assets.chain(
                [settings.triangles] if settings.triangles else [], self.lods, False
            )
            wanted = self.asset_settings(budgets=budgets, has_leaves=settings.leaves != "none")
            made = mesh_copies.with_textures(context, plant, wanted)
        else:
            made = mesh_copies.plain(plant, settings, self.lods)
        for each in made:
            for collection in each.users_collection:
                collection.objects.unlink(each)
            _collection_for(context, plant).objects.link(each)
            if each.parent is None:
                each.matrix_world = plant.matrix_world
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
        size=len(assets.BUDGETS),
        default=assets.BUDGETS,
        min=meshing.LEAST_BUDGET,
        max=assets.MAX_BUDGET,
    )

    @property
    def filename_ext(self) -> str:
        """The one that is typed, if the target can write it."""
        suffixes, typed = _TARGETS[self.target][2], Path(self.filepath).suffix
        return typed if typed.lower() in suffixes else suffixes[0]

    def invoke(self, context: Any, event: Any) -> set[Any]:
        name = bpy.path.clean_name(_skinned(context).name) + self.filename_ext  # type: ignore[union-attr]
        self.filepath = str(Path(self.filepath or bpy.data.filepath).parent / name)
        return super().invoke(context, event)

    def draw(self, context: Any) -> None:
        for_games = ("budgets", "texture_size", "bones", "welded")
        self.draw_choices("target", *(() if self.target in _FILM else for_games))

    def run(self, context: Any) -> None:
        plants, path = self.plants(context), Path(bpy.path.abspath(self.filepath))
        if path.suffix != self.filename_ext:
            raise ValueError(f"{path.name}: the name must end in {self.filename_ext}")
        if not path.parent.is_dir():
            raise ValueError(f"There is no folder {path.parent}")
        stems: dict[Any, str] = {}
        for plant in plants:
            stem = f"{path.stem}_{bpy.path.clean_name(plant.name)}" if plants[1:] else path.stem
            stems[plant] = f"{stem}_{len(stems)}" if stem in stems.values() else stem
        self.for_each(plants, lambda each: self._write(context, each, path.with_stem(stems[each])))

    def _write(self, context: Any, plant: Any, path: Path) -> None:
        _catch_up(plant)
        if self.target in _FILM:
            made = f"{film_export.write(context, plant, path):,} frames"
        else:
            settings = self.asset_settings(budgets=tuple(self.budgets), has_billboard=True)
            counts = game_export.write(context, plant, path, self.target.lower(), settings)
            made = " / ".join(f"{each:,}" for each in counts) + " triangles"
        self.report({"INFO"}, f"{path.name}: {made}")


class SAPWOOD_OT_mesh_for_particles(PlantOperator):
    """Output the plant as a mesh, and give that to the particle systems that instance the plant"""

    bl_idname = "sapwood.mesh_for_particles"
    bl_label = "Give Particles a Mesh"

    def run(self, context: Any) -> None:
        plant = finding.active_plant(context)
        if plant.data.sapwood.frozen:
            raise ValueError(f"'{plant.name}' is frozen: use Make Mesh, and instance that")
        tree = plant.sapwood.graph
        tree.nodes[translation.to_graph(tree).output()].form = "MESH"
        if error := cooking.cook(tree, finding.twins(plant)):
            raise error
        particles.hand_over(plant)


def _catch_up(plant: Any) -> None:
    """Finishes a cook that is under way."""
    if finding.is_plant(plant) and finding.is_editable(plant):
        state = finding.state(plant)
        is_behind = state.job or (state.is_dirty and plant.data.sapwood.auto_update)
        if is_behind and (error := cooking.cook(plant.sapwood.graph, finding.twins(plant))):
            raise error
        cooking.complete(plant.sapwood.graph, finding.twins(plant))


def _collection_for(context: Any, plant: Any) -> Any:
    local = (each for each in plant.users_collection if not (each.library or each.override_library))
    shown = context.scene.collection.children_recursive
    return next((each for each in local if each in shown), context.scene.collection)


class _Skinned(Tab):
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _skinned(context) is not None


class SAPWOOD_PT_wind(_Skinned):
    bl_label = "Wind"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _swayed(context) is not None

    def draw_header(self, context: Any) -> None:
        if plant := _swayed(context):
            self.layout.prop(plant.sapwood, "wind", text="")

    def draw(self, context: Any) -> None:
        layout, plant = self.layout, _swayed(context)
        if not wind.is_on(plant):
            say(layout, context, "Tick Wind, and play the animation")
            return
        layout.use_property_split = True
        modifier_inputs(layout.column(), plant, *wind.INPUTS, modifier=wind.modifier_for(plant))


class SAPWOOD_PT_export(_Skinned):
    bl_label = "Export"
    bl_options = set()

    def draw(self, context: Any) -> None:
        layout, plant = self.layout, _skinned(context)
        assert plant is not None
        row = layout.row(align=True)
        row.operator("sapwood.export", text="Export…", icon="EXPORT")
        row.operator("sapwood.make_mesh", icon="MESH_DATA")
        say(layout, context, "Blender's own exporters skip a plant: use one of these")
        is_live = finding.is_plant(plant) and finding.is_editable(plant)
        if is_live and (node := finding.first_node(plant.sapwood.graph, Trait.OUTPUT)):
            layout.use_property_split, layout.use_property_decorate = True, False
            drawing.parameters(layout.column(), node, node.shown_parameters())


CLASSES = [
    SAPWOOD_OT_make_mesh,
    SAPWOOD_OT_export,
    SAPWOOD_OT_mesh_for_particles,
    SAPWOOD_PT_wind,
    SAPWOOD_PT_export,
]
