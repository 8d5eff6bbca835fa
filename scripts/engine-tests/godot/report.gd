extends SceneTree
## Draws what job.txt asks for, and writes pictures and a report for godot.test.mjs to judge.

const MODES: Array[String] = ["loop", "once", "ping-pong"]

var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://job.txt"))


func _initialize() -> void:
	# An error in a script ends its function but not the engine.
	create_timer(60).timeout.connect(quit.bind(1))
	await _report()
	quit()


func _report() -> void:
	var report := {meshes = []}
	for index: int in job.subjects.size():
		var crowd := _crowd(job.subjects[index].bake)
		report.meshes.append(_describe(crowd.multimesh.mesh))
		_write("%d texels.bin" % index, crowd.texels.get_image().get_data())
		await _photograph(crowd, job.subjects[index], index)
	var crowd := _crowd(job.subjects[0].bake)
	report.clips = crowd.clips
	report.answers = await _answer(crowd, job.table)

	root.add_child(load("res://%s.vat.example.tscn" % job.subjects[1].bake).instantiate())
	for index in 2:
		await _save(root, "example %d" % index)
		await create_timer(0.5).timeout
	_write("report.json", JSON.stringify(report, "", false, true).to_utf8_buffer())


func _crowd(bake: String) -> MultiMeshInstance3D:
	var crowd: MultiMeshInstance3D = load("res://%s.vat.tscn" % bake).instantiate()
	crowd.time_scale = 0.0
	return crowd


func _describe(mesh: Mesh) -> Dictionary:
	var lookups := []
	for surface in mesh.get_surface_count():
		lookups.append_array(mesh.surface_get_arrays(surface)[Mesh.ARRAY_TEX_UV2])
	var whole := lookups.filter(func(lookup: Vector2) -> bool: return lookup == lookup.round())
	return {vertices = lookups.size(), surfaces = mesh.get_surface_count(), whole_lookups = whole.size()}


func _photograph(crowd: MultiMeshInstance3D, subject: Dictionary, index: int) -> void:
	var viewport := _viewport(Vector2i(job.view.side, job.view.side))
	viewport.own_world_3d = true
	viewport.transparent_bg = true
	var camera := Camera3D.new()
	camera.set_orthogonal(job.view.size, 1.0, 9.0)
	camera.position.z = 5.0
	var sun := DirectionalLight3D.new()
	sun.rotation = Vector3(-0.7, -0.6, 0.0)
	sun.shadow_enabled = true
	for node: Node in [camera, sun, crowd]:
		viewport.add_child(node)
	var turn := Basis(Vector3.RIGHT, job.view.pitch) * Basis(Vector3.UP, job.view.yaw)
	var place := Transform3D(turn).translated_local(Vector3.DOWN * job.view.lift)

	crowd.multimesh.set_instance_transform(0, place)
	for shot: Array in subject.shots:
		crowd.play(0, shot[0], {start = 0.0, fade = 0.0})
		crowd.time = shot[1]
		await _save(viewport, "%d %s" % [index, shot[0]])
	crowd.free()

	var source: Node3D = load("res://" + subject.source).instantiate()
	source.transform = place
	viewport.add_child(source)
	var player: AnimationPlayer = source.get_node("AnimationPlayer")
	player.play(subject.shots[0][0], 0.0, 0.0)
	player.seek(subject.shots[0][1], true)
	await _save(viewport, "%d %s source" % [index, subject.shots[0][0]])
	viewport.queue_free()


func _answer(crowd: MultiMeshInstance3D, table: Dictionary) -> Array:
	crowd.count = table.cases.size()
	for index: int in crowd.count:
		for step: Dictionary in table.cases[index].steps:
			crowd.time = step.at
			if "speed" in step:
				crowd.set_speed(index, step.speed)
				continue
			step.options.mode = MODES.find(step.options.mode)
			if "then" in step.options:
				step.options.then = int(step.options.then)
			crowd.play(index, int(step.clip), step.options)

	var viewport := _viewport(Vector2i(1024, 6))
	var probe := ColorRect.new()
	probe.size = viewport.size
	probe.material = ShaderMaterial.new()
	probe.material.shader = load("res://probe.gdshader")
	probe.material.set_shader_parameter("columns", int(crowd.manifest.data.columns))
	crowd.drive(probe.material)
	viewport.add_child(probe)
	var answers := []
	for clock: float in table.clocks:
		crowd.time = clock
		var image := await _picture(viewport)
		answers.append(range(crowd.count).map(func(x: int) -> Dictionary:
			var numbers := range(6).map(func(y: int) -> float: return (image.get_pixel(x, y).to_rgba32() >> 8) / 2097152.0 - 4.0)
			return {position = numbers.slice(0, 3), normal = numbers.slice(3), finished = crowd.has_finished(x)}))
	viewport.queue_free()
	crowd.free()
	return answers


func _viewport(size: Vector2i) -> SubViewport:
	var viewport := SubViewport.new()
	viewport.size = size
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	root.add_child(viewport)
	return viewport


func _picture(viewport: Viewport) -> Image:
	await process_frame
	await process_frame
	await RenderingServer.frame_post_draw
	var image := viewport.get_texture().get_image()
	image.convert(Image.FORMAT_RGBA8)
	return image


func _save(viewport: Viewport, label: String) -> void:
	var image := await _picture(viewport)
	image.save_png(job.out.path_join(label + ".png"))
	_write(label + ".bin", image.get_data())


func _write(file: String, bytes: PackedByteArray) -> void:
	FileAccess.open(job.out.path_join(file), FileAccess.WRITE).store_buffer(bytes)
