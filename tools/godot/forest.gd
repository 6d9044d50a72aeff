# So many plants on a hillside, in wind, and how many draw calls they take.
extends "studio.gd"

const SIDE = 420.0


func _ground_at(x: float, z: float) -> Vector3:
	return Vector3(x, 0.00075 * z * z + 3.0 * sin(0.021 * x + 0.03 * z), z)


func _add_ground() -> void:
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	for x in range(-600, 600, 10):
		for z in range(-430, 40, 10):
			for corner in [[0, 0], [10, 0], [10, 10], [0, 0], [10, 10], [0, 10]]:
				surface.add_vertex(_ground_at(x + corner[0], z + corner[1]))
	surface.generate_normals()
	var ground := MeshInstance3D.new()
	var turf := StandardMaterial3D.new()
	turf.albedo_color = Color(0.36, 0.41, 0.22)
	turf.metallic_specular = 0
	ground.mesh = surface.commit()
	ground.material_override = turf
	view.add_child(ground)


func _shoot() -> void:
	_add_ground()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color(0.74, 0.83, 0.93)
	camera.fov = 42
	camera.look_at_from_position(Vector3(0, 19, 10), Vector3(0, 20, -100))
	sun.directional_shadow_max_distance = SIDE
	view.scaling_3d_scale = options.get("samples", 1)
	sun.rotation_degrees = Vector3(-30, -80, 0)
	sun.light_energy = 2.2
	seed(1)
	var count := 0
	for wanted: float in options.counts:
		while count < wanted:
			var depth := 26 + (SIDE - 26) * pow(randf(), 0.6)
			var plant := planted(options.plants[count % options.plants.size()])
			plant.position = _ground_at(randf_range(-0.9, 0.9) * depth, -depth)
			plant.rotation.y = TAU * randf()
			plant.scale = Vector3.ONE * randf_range(0.85, 1.2)
			view.add_child(plant)
			count += 1
		await save("forest%d" % count)
		found[str(count)] = view.get_render_info(
			Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME
		)
