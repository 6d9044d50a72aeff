# Each plant as it is imported, each of its levels from three sides, a fade, and the wind.
extends "studio.gd"

const VIEWS = {
	"front": Vector3(-0.6, 0.05, 1), "against": Vector3(0.8, 0.05, -1), "above": Vector3(0, 1, 0.05)
}
const DISTANCE = 6.0  # in heights of the plant


func _aim(box: AABB, direction: Vector3) -> void:
	var reach := DISTANCE * box.size.y
	camera.fov = rad_to_deg(1.1 * box.get_longest_axis_size() / reach)
	camera.near = 0.7 * reach
	camera.look_at_from_position(box.get_center() + direction.normalized() * reach, box.get_center())
	sun.directional_shadow_max_distance = 1.5 * reach
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL


func _imported(name: String) -> AABB:
	var plant := planted(name, false)
	view.add_child(plant)
	var levels := plant.find_children("*", "MeshInstance3D")
	var shapes := plant.find_children("*", "CollisionShape3D")
	found[name] = {
		"triangles": levels.map(func(each: Node) -> int: return each.mesh.get_faces().size() / 3),
		"visible": levels.map(func(each: Node) -> bool: return each.visible),
		"shapes": shapes.map(func(each: Node) -> String: return each.shape.get_class()),
	}
	var box: AABB = levels[0].get_aabb()
	for side: String in VIEWS:
		_aim(box, VIEWS[side])
		await save("%s_imported_%s" % [name, side])
	plant.free()
	return box


## `level` is the one that shows from here. Half of one is the middle of a fade.
func _at_level(name: String, level: float) -> Node3D:
	var plant := planted(name)
	plant.first_switch = DISTANCE / pow(2, level - 0.5)
	view.add_child(plant)
	plant.wind = Vector3.ZERO
	return plant


func _shoot() -> void:
	view.transparent_bg = true
	sun.shadow_enabled = options.get("has_shadows", true)
	for name: String in options.plants:
		var box := await _imported(name)
		for level in [0, 1, 2, 2.5, 3]:
			var plant := _at_level(name, level)
			for side: String in VIEWS:
				_aim(box, VIEWS[side])
				await save("%s_%s_%s" % [name, level, side])
			plant.free()
		var swaying := _at_level(name, 0)
		swaying.wind = Vector3(2, 0, 0)
		_aim(box, VIEWS.front)
		await save(name + "_wind0")
		await save(name + "_wind1")
		swaying.free()
