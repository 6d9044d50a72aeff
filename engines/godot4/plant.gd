@tool
extends Node3D
## Attach to the root of an imported Sapwood plant. It adds wind, and fades from one LOD to the
## next by distance. Copies of a plant share their materials, so Godot draws them together.

const SHADER = preload("plant.gdshader")
## The share of a switch's distance, to each side, over which two LODs fade.
const FADE = 0.1

static var _wind := Vector3(1, 0, 0)
static var _is_wind_set := false
static var _materials := {}

## Of all plants, in the world. A length of 1 is a fresh breeze.
@export var wind := Vector3(1, 0, 0):
	get:
		return _wind
	set(value):
		# What a scene has stored must not undo what the game has set since.
		if _is_wind_set and not is_inside_tree():
			return
		_is_wind_set = is_inside_tree()
		_wind = value
		for material: ShaderMaterial in _materials.values():
			material.set_shader_parameter("wind", value)
## In heights of the plant. Each later switch is twice as far.
@export var first_switch := 2.0


func _ready() -> void:
	var levels := find_children("*_LOD?", "MeshInstance3D")
	if levels.is_empty():
		push_error("%s has no LODs: export it for Godot" % name)
		return
	levels.sort_custom(func(a: Node, b: Node) -> bool: return str(a.name) < str(b.name))
	var box: AABB = levels[0].mesh.get_aabb()
	for index in levels.size():
		var level := levels[index] as MeshInstance3D
		level.scale = levels[0].scale  # the file hides the later ones from viewers
		level.visible = true
		var switches := Vector2(0.5 if index > 0 else 0.0, 1.0 if index + 1 < levels.size() else 0.0)
		switches *= first_switch * box.size.y * pow(2, index)
		var world := switches * level.global_basis.get_scale().y
		level.visibility_range_begin = world.x * (1 - FADE)
		level.visibility_range_end = world.y * (1 + FADE)
		level.custom_aabb = box.grow(0.2 * box.size.y)  # so that all measure their distance alike
		level.lod_bias = 128  # Godot's own LODs would drop cards
		for surface in level.mesh.get_surface_count():
			level.set_surface_override_material(surface, _material(level.mesh, surface, box, switches))


static func _material(mesh: Mesh, surface: int, box: AABB, switches: Vector2) -> ShaderMaterial:
	var key := [mesh.get_instance_id(), surface, switches]
	if key not in _materials:
		var imported := mesh.surface_get_material(surface) as BaseMaterial3D
		var corners: PackedVector3Array = mesh.surface_get_arrays(surface)[Mesh.ARRAY_VERTEX]
		var is_impostor := imported.resource_name.ends_with("_Billboard") and corners.size() == 16
		var values := {
			"color_map": imported.albedo_texture,
			"normal_map": imported.normal_texture,
			"is_card": imported.cull_mode == BaseMaterial3D.CULL_DISABLED,
			"translucency": imported.get_meta("extras", {}).get("translucency", 0.0),
			"impostor_middle": mesh.get_aabb().get_center(),
			"impostor_size": mesh.get_aabb().size if is_impostor else Vector3.ZERO,
			"middle": box.get_center(),
			"size": box.size,
			"switches": switches,
			"fade": FADE,
			"wind": _wind,
		}
		_materials[key] = ShaderMaterial.new()
		_materials[key].shader = SHADER
		for each: String in values:
			_materials[key].set_shader_parameter(each, values[each])
	return _materials[key]
