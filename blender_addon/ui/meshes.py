"""Make Mesh, and the panels for export and for wind."""

from typing import Any

import bpy
from bpy.props import IntProperty

from sapwood import meshing, stages
from sapwood.stages import Trait

from ..geonodes import skin, wind
from ..nodes import activity, drawing, properties, translation
from ..plants import cooking, finding, modelling, outputs, particles
from ..scene import meshes
from .base import Operator, PlantOperator, hide, select_only
from .panels import Tab, modifier_inputs, say

_OUTPUT: Any = next(each for each in stages.STAGES.values() if Trait.OUTPUT in each.traits)
_CHOICES = ("welded", "triangles", "sides", "leaves")


def _skinned(context: Any) -> Any | None:
    """A plant; or a part that was split off one, and has no graph."""
    chosen = finding.chosen_object(context)
    if chosen and chosen.type == "CURVES" and skin.find(chosen):
        return chosen
    return finding.active_plant(context)


class SAPWOOD_OT_make_mesh(Operator):
    """Add a plain mesh copy, with UVs, materials and real leaves. FBX and glTF need it"""

    bl_idname = "sapwood.make_mesh"
    bl_label = "Make Mesh"

    welded: properties.plain(_OUTPUT.parameters["welded"])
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
    hide_plant: bpy.props.BoolProperty(
        name="Hide Plant", description="Hide the plant, which stands in the same place as its copy"
    )

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Select a plant")
        return _skinned(context) is not None

    def invoke(self, context: Any, event: Any) -> set[Any]:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Make Mesh")

    def run(self, context: Any) -> None:
        plant = _skinned(context)
        assert plant is not None
        _catch_up(plant)
        settings = _OUTPUT(**{name: getattr(self, name) for name in _CHOICES}).mesh_settings()
        models, materials = modelling.levels(plant, settings, self.lods)
        made: list[Any] = []
        for level, model in enumerate(models):
            name = f"{plant.name}_LOD{level}" if self.lods > 1 else f"{plant.name} Mesh"
            mesh = bpy.data.meshes.new(name)
            for material in made[0].data.materials if made else ():
                mesh.materials.append(material)
            meshes.write(mesh, model, materials)
            made.append(bpy.data.objects.new(name, mesh))
            made[-1].matrix_world = plant.matrix_world
            _collection_for(context, plant).objects.link(made[-1])
        select_only(context, made[0])
        for each in made:
            each.select_set(True)
        if self.hide_plant:
            hide(plant)
        self.report({"INFO"}, f"{made[0].name} has {models[0].triangle_count:,} triangles")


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
        state = activity.of(plant.sapwood.graph)
        is_behind = state.job or (state.is_dirty and plant.data.sapwood.auto_update)
        if is_behind and (error := cooking.cook(plant.sapwood.graph, finding.twins(plant))):
            raise error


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

    def draw_header(self, context: Any) -> None:
        if plant := _skinned(context):
            self.layout.prop(plant.sapwood, "wind", text="")

    def draw(self, context: Any) -> None:
        layout, plant = self.layout, _skinned(context)
        if not wind.is_on(plant):
            say(layout, context, "Tick Wind, and play the animation")
            return
        if outputs.of(plant):
            say(layout, context, "Wind moves wood only if Output As is Tubes", "ERROR")
        layout.use_property_split = True
        modifier_inputs(layout.column(), plant, *wind.INPUTS, modifier=wind.MODIFIER)


class SAPWOOD_PT_export(_Skinned):
    bl_label = "Export"
    bl_options = set()

    def draw(self, context: Any) -> None:
        layout, plant = self.layout, _skinned(context)
        assert plant is not None
        layout.operator("sapwood.make_mesh", icon="MESH_DATA")
        say(
            layout,
            context,
            "Export this mesh: FBX and glTF skip curves, and Convert to Mesh drops leaves",
        )
        is_live = finding.is_plant(plant) and finding.is_editable(plant)
        if is_live and (node := finding.first_node(plant.sapwood.graph, Trait.OUTPUT)):
            layout.use_property_split, layout.use_property_decorate = True, False
            drawing.parameters(layout.column(), node, node.shown_parameters())


CLASSES = [SAPWOOD_OT_make_mesh, SAPWOOD_OT_mesh_for_particles, SAPWOOD_PT_wind, SAPWOOD_PT_export]
