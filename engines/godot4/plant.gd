@tool
extends Node3D
## Attach to the root of an imported Sapwood plant. It adds wind, and shows one LOD by distance.

const SHADER = preload("plant.gdshader")

@export var wind := Vector3(1, 0, 0):
	set(value):
		wind = value
		for material in _materials:
			material.set_shader_parameter("wind", wind)
## In heights of the plant. Each later switch is twice as far.
@export var first_switch := 2.0

var _materials: Array[ShaderMaterial] = []


func _ready() -> void:
	var levels := find_children("*_LOD?", "MeshInstance3D")
	if levels.is_empty():
		push_error("%s has no LODs: export it for Godot" % name)
		return
	var height: float = levels[0].get_aabb().end.y
	var switch_at: float = first_switch * height * global_transform.basis.get_scale().y
	for index in levels.size():
		var level := levels[index] as MeshInstance3D
		level.visibility_range_begin = switch_at * pow(2, index - 1) if index > 0 else 0.0
		level.visibility_range_end = switch_at * pow(2, index) if index + 1 < levels.size() else 0.0
		level.custom_aabb = levels[0].get_aabb()  # so that all measure their distance alike
		level.extra_cull_margin = 0.1 * height
		level.lod_bias = 128  # Godot's own LODs would drop cards
		for surface in level.mesh.get_surface_count():
			var imported := level.mesh.surface_get_material(surface) as BaseMaterial3D
			level.set_surface_override_material(surface, _with_wind(imported, height))


func _with_wind(imported: BaseMaterial3D, height: float) -> ShaderMaterial:
	var material := ShaderMaterial.new()
	material.shader = SHADER
	material.set_shader_parameter("color_map", imported.albedo_texture)
	material.set_shader_parameter("normal_map", imported.normal_texture)
	material.set_shader_parameter("is_card", imported.cull_mode == BaseMaterial3D.CULL_DISABLED)
	material.set_shader_parameter("is_billboard", imported.resource_name.ends_with("_Billboard"))
	material.set_shader_parameter("height", height)
	material.set_shader_parameter("wind", wind)
	_materials.append(material)
	return material
