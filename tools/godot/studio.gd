# A sun, a sky and a camera. A script that extends this fills `found` in `_shoot`.
extends SceneTree

var options: Dictionary = JSON.parse_string(OS.get_cmdline_user_args()[0])
var found := {}
var view := SubViewport.new()
var camera := Camera3D.new()
var sun := DirectionalLight3D.new()


func _initialize() -> void:
	view.size = Vector2i(options.width, options.height)
	view.own_world_3d = true
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	root.disable_3d = true
	root.add_child(view)
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.92, 0.96, 1)
	camera.environment.ambient_light_energy = 0.6
	view.add_child(camera)
	sun.rotation_degrees = Vector3(-32, -45, 0)
	sun.light_energy = 1.6
	sun.shadow_enabled = true
	view.add_child(sun)
	await process_frame
	await _shoot()
	FileAccess.open("res://found.json", FileAccess.WRITE).store_string(JSON.stringify(found))
	quit()


func _shoot() -> void:
	await process_frame


func planted(name: String, has_script := true) -> Node3D:
	var plant: Node3D = load("res://%s.glb" % name).instantiate()
	if has_script:
		plant.set_script(load("res://plant.gd"))
	return plant


func save(name: String) -> void:
	await RenderingServer.frame_post_draw
	await RenderingServer.frame_post_draw
	view.get_texture().get_image().save_png("res://pictures/%s.png" % name)
