# Attach to the root of an imported Sapwood plant. It adds wind, and shows one LOD by distance.
extends Spatial

const SHADER = preload("plant.shader")

export var wind := Vector3(1, 0, 0) setget set_wind
export var first_switch := 2.0  # in heights of the plant; each later one is twice as far
export var forced_level := -1

var _levels := []
var _materials := []
var _height := 1.0


func _ready() -> void:
	while find_node("*_LOD%d" % _levels.size()):
		_levels.append(find_node("*_LOD%d" % _levels.size()))
	if _levels.empty():
		push_error("%s has no LODs: export it for Godot" % name)
		return
	_height = _levels[0].get_aabb().end.y
	for level in _levels:
		level.scale = _levels[0].scale  # the file hides the later ones from viewers
		level.extra_cull_margin = 0.1 * _height
		for surface in level.mesh.get_surface_count():
			level.set_surface_material(surface, _with_wind(level.mesh.surface_get_material(surface)))
	set_wind(wind)


func _with_wind(imported: SpatialMaterial) -> ShaderMaterial:
	var material := ShaderMaterial.new()
	material.shader = SHADER
	material.set_shader_param("color_map", imported.albedo_texture)
	material.set_shader_param("normal_map", imported.normal_texture)
	material.set_shader_param("is_card", imported.params_cull_mode == SpatialMaterial.CULL_DISABLED)
	material.set_shader_param("is_billboard", imported.resource_name.ends_with("_Billboard"))
	material.set_shader_param("height", _height)
	_materials.append(material)
	return material


func set_wind(value: Vector3) -> void:
	wind = value
	for material in _materials:
		material.set_shader_param("wind", wind)


func _process(_delta: float) -> void:
	var camera := get_viewport().get_camera()
	var shown := forced_level
	if shown < 0 and camera:
		var distance := to_local(camera.global_transform.origin).length() / _height
		shown = 0
		while shown + 1 < _levels.size() and distance > first_switch * pow(2, shown):
			shown += 1
	for index in _levels.size():
		_levels[index].visible = index == max(shown, 0)
