@tool
extends MultiMeshInstance3D
## Instances of one bake, drawn with one call for each material. Playing costs the CPU nothing from frame to frame.
##
## Place and tint them through [member MultiMeshInstance3D.multimesh].

const Materials := preload("materials.gd")
const Playback := preload("playback.gd")
const Words := preload("words.gd")
const Mode := Playback.Mode
const _VERSION := 1

## Setting it stands all the instances on a grid, looping [member first_clip] out of step.
@export_range(0, 10000, 1, "or_greater") var count := 1:
	set(value):
		count = maxi(value, 0)
		_populate()
## What instances loop until they are told otherwise. The bake's first clip if empty.
@export var first_clip := "":
	set(value):
		first_clip = value
		_populate()
## How fast [member time] runs. At 0 the game sets it.
@export_range(0.0, 4.0, 0.01, "or_greater") var time_scale := 1.0

@export_group("Bake")
@export var manifest: JSON:
	set(value):
		manifest = value
		_load_bake()
@export var model: PackedScene:
	set(value):
		model = value
		_load_bake()
@export var texels: Texture2D:
	set(value):
		texels = value
		_load_bake()

## Seconds on the crowd's clock.
var time := 0.0:
	set(value):
		time = maxf(value, 0.0)
		var parts := PackedInt64Array([Playback.ticks(time)]).to_byte_array()
		_clock = Vector4i(parts.decode_u16(0), parts.decode_u16(2), parts.decode_u16(4), parts.decode_u16(6))
		_set_uniform(&"vat_clock", _clock)
## The names of the bake's clips.
var clips := PackedStringArray()

var _clock := Vector4i.ZERO
var _durations := PackedFloat64Array()
var _playbacks: Array[Playback] = []
var _playheads: Words
var _table: Words
## Those of the mesh's surfaces, and those given to [method drive].
var _materials: Array[ShaderMaterial] = []


func _process(delta: float) -> void:
	time += delta * time_scale


func _validate_property(property: Dictionary) -> void:
	if property.name == "multimesh":
		# It is made from the bake, and must not be saved with the scene.
		property.usage = PROPERTY_USAGE_NONE
	elif property.name == "first_clip":
		property.hint = PROPERTY_HINT_ENUM_SUGGESTION
		property.hint_string = ",".join(clips)


## Crossfades an instance to a clip, given by name or number. The options, with times in seconds:[br]
## [code]mode[/code]: [code]Mode.LOOP[/code], [code]ONCE[/code] or [code]PING_PONG[/code].[br]
## [code]speed[/code]: 1 is the source's pace, 0 stands still, and below 0 plays backwards.[br]
## [code]start[/code]: the [member time] at which it begins, if not at once.[br]
## [code]time[/code]: where in the clip it begins. Without this or [code]start[/code], loops are out of step.[br]
## [code]fade[/code]: how long it takes to replace what was playing; 0.2 unless given.[br]
## [code]then[/code]: the clip that loops once this one has played once.
func play(instance: int, clip: Variant, options := {}) -> Error:
	var index := _clip_index(clip)
	var then := _clip_index(options.then) if "then" in options else -1
	if index < 0 or ("then" in options and then < 0) or not _has(instance) or not _are_valid(options):
		return ERR_INVALID_PARAMETER
	_playbacks[instance].play(index, then, options, Playback.ticks(time))
	_playheads.write(instance * Playback.BYTES, _playbacks[instance].to_bytes())
	return OK


## Goes on from the same pose at another speed.
func set_speed(instance: int, speed: float) -> Error:
	if not _has(instance) or not _are_valid({speed = speed}):
		return ERR_INVALID_PARAMETER
	_playbacks[instance].set_speed(speed, Playback.ticks(time))
	_playheads.write(instance * Playback.BYTES, _playbacks[instance].to_bytes())
	return OK


## Whether an instance's last request was a one-shot that has ended.
func has_finished(instance: int) -> bool:
	return _has(instance) and _playbacks[instance].has_finished(Playback.ticks(time))


## Keeps the uniforms of vat.gdshaderinc up to date in a material of your own, such as an override or an overlay.
func drive(material: ShaderMaterial) -> void:
	_materials.append(material)
	_bind()


func _load_bake() -> void:
	if not (manifest and model and texels):
		return
	var data: Dictionary = manifest.data if manifest.data is Dictionary else {}
	var is_ours: bool = data.get("version") == _VERSION and data.get("export", {}).get("target") == "godot"
	if not _check(is_ours, "%s is not from this vat's --target godot" % manifest.resource_path):
		return
	var size := Vector2(data.texture.width * 2, data.texture.page_height)
	if not _check(texels.get_size() == size, "%s was resized, or belongs to another bake" % texels.resource_path):
		return
	clips = PackedStringArray(data.clips.map(func(clip: Dictionary) -> String: return clip.name))
	_durations = PackedFloat64Array(data.clips.map(func(clip: Dictionary) -> float: return clip.duration))
	var table: PackedByteArray = data.export.clip_table.hex_decode()
	_table = Words.new(table.size())
	_table.write(0, table)

	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.use_colors = true
	multimesh.mesh = _animated_mesh(data.bounds)
	_populate()


func _animated_mesh(bounds: Dictionary) -> ArrayMesh:
	var scene := model.instantiate()
	var mesh: ArrayMesh = scene.find_children("*", "MeshInstance3D")[0].mesh.duplicate()
	scene.free()
	var corner := Vector3(bounds.min[0], bounds.min[1], bounds.min[2])
	mesh.custom_aabb = AABB(corner, Vector3(bounds.max[0], bounds.max[1], bounds.max[2]) - corner)
	for surface in mesh.get_surface_count():
		var flat := not (mesh.surface_get_format(surface) & Mesh.ARRAY_FORMAT_NORMAL)
		_materials.append(Materials.animated(mesh.surface_get_material(surface), flat))
		mesh.surface_set_material(surface, _materials.back())
	return mesh


func _populate() -> void:
	if not _table:
		return
	multimesh.instance_count = count
	_playheads = Words.new(count * Playback.BYTES)
	_playbacks.resize(count)
	var clip := maxi(_clip_index(first_clip), 0) if first_clip else 0
	var size: Vector3 = multimesh.mesh.custom_aabb.size
	var side := ceilf(sqrt(count))
	for instance in count:
		var cell := Vector3(fmod(instance, side), 0.0, floorf(instance / side)) - Vector3(1, 0, 1) * (side - 1.0) / 2.0
		multimesh.set_instance_transform(instance, Transform3D(Basis(), cell * maxf(size.x, size.z)))
		multimesh.set_instance_color(instance, Color.WHITE)
		_playbacks[instance] = Playback.new(_durations, instance)
		play(instance, clip)
	_bind()


func _bind() -> void:
	if not _table:
		return
	_set_uniform(&"vat_texels", texels)
	_set_uniform(&"vat_clips", _table.texture)
	_set_uniform(&"vat_playheads", _playheads.texture)
	_set_uniform(&"vat_layout", Vector2i(manifest.data.texture.width, manifest.data.rows))
	_set_uniform(&"vat_clock", _clock)


func _set_uniform(uniform: StringName, value: Variant) -> void:
	for material in _materials:
		material.set_shader_parameter(uniform, value)


func _clip_index(clip: Variant) -> int:
	var index: int = clip if clip is int else clips.find(str(clip))
	if index < 0 or index >= clips.size():
		push_error("no clip %s among %s" % [var_to_str(clip), clips])
		return -1
	return index


func _has(instance: int) -> bool:
	if instance < 0 or instance >= _playbacks.size():
		push_error("no instance %d in a crowd of %d" % [instance, _playbacks.size()])
		return false
	return true


func _are_valid(options: Dictionary) -> bool:
	for key: String in options:
		var value: Variant = options[key]
		var is_number: bool = (value is int or value is float) and is_finite(value)
		var valid := false
		match key:
			"speed", "time": valid = is_number
			"start", "fade": valid = is_number and value >= 0
			"mode": valid = value in Mode.values()
			"then": valid = options.get("mode", Mode.ONCE) == Mode.ONCE
		if not valid:
			push_error("cannot play with %s = %s" % [key, var_to_str(value)])
			return false
	return true


func _check(condition: bool, problem: String) -> bool:
	if not condition:
		push_error(problem + "; bake the model again")
	return condition
