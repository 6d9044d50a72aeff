# Writes found.json, and pictures of plant.glb: imported, level0 and on, wind0 and wind1.
extends SceneTree

var _view := Viewport.new()
var _camera := Camera.new()


func _save(name: String) -> void:
	yield(VisualServer, "frame_post_draw")
	yield(VisualServer, "frame_post_draw")
	var image := _view.get_texture().get_data()
	image.flip_y()
	image.convert(Image.FORMAT_RGBA8)
	image.save_png("res://%s.png" % name)


func _set_up(box: AABB) -> void:
	for word in OS.get_cmdline_args():
		if word.begins_with("--pixels="):
			_view.size = Vector2.ONE * int(word.split("=")[1])
	_view.own_world = true
	_view.transparent_bg = true
	_view.render_target_update_mode = Viewport.UPDATE_ALWAYS
	root.add_child(_view)
	var size := 1.1 * box.get_longest_axis_size()
	_camera.set_orthogonal(size, 2 * size, 4 * size)
	_camera.translation = box.position + box.size / 2 + Vector3(0, 0, 3 * size)
	_camera.environment = Environment.new()
	_camera.environment.ambient_light_color = Color(0.8, 0.87, 1)
	_camera.environment.ambient_light_energy = 0.9
	_view.add_child(_camera)
	var sun := DirectionalLight.new()
	sun.rotation_degrees = Vector3(-40, -40, 0)
	sun.light_energy = 1.8
	sun.shadow_enabled = true
	sun.shadow_bias = 0.02 * size
	sun.directional_shadow_mode = DirectionalLight.SHADOW_ORTHOGONAL
	_view.add_child(sun)


func _visible(levels: Array) -> Array:
	var names := []
	for level in levels:
		if level.visible:
			names.append(level.name)
	return names


func _initialize() -> void:
	var plant: Spatial = load("res://plant.glb").instance()
	var found := {"triangles": [], "shapes": []}
	var levels := []
	for child in plant.get_children():
		if child is MeshInstance:
			levels.append(child)
			found.triangles.append(child.mesh.get_faces().size() / 3)
			child.visible = levels.size() == 1
		elif child is StaticBody:
			found.shapes.append(child.get_child(0).shape.get_class())
	found.height = levels[0].get_aabb().end.y
	_set_up(levels[0].get_aabb())
	_view.add_child(plant)
	yield(_save("imported"), "completed")

	_view.remove_child(plant)
	plant.set_script(load("res://plant.gd"))
	plant.request_ready()
	_view.add_child(plant)
	plant.wind = Vector3.ZERO
	for index in levels.size():
		plant.forced_level = index
		yield(_save("level%d" % index), "completed")
	plant.forced_level = 0
	plant.wind = Vector3(2, 0, 0)
	yield(_save("wind0"), "completed")
	yield(_save("wind1"), "completed")

	plant.forced_level = -1
	for place in [["near", 1.5], ["far", 50]]:
		_camera.translation = Vector3(0, 0, place[1] * found.height)
		yield(VisualServer, "frame_post_draw")
		yield(VisualServer, "frame_post_draw")
		found[place[0]] = _visible(levels)
	var file := File.new()
	file.open("res://found.json", File.WRITE)
	file.store_string(to_json(found))
	file.close()
	quit()
