@tool
extends RefCounted
## Turns the materials that Godot imports from glTF into ones that play.

const STANDARD: ShaderInclude = preload("standard.gdshaderinc")
## The properties of BaseMaterial3D that the shader has as uniforms.
const COPIED: Array[StringName] = [
	&"albedo_color", &"albedo_texture", &"metallic", &"metallic_texture", &"roughness", &"roughness_texture",
	&"emission", &"emission_energy_multiplier", &"emission_texture", &"normal_texture", &"normal_scale",
	&"ao_texture", &"alpha_scissor_threshold", &"uv1_scale", &"uv1_offset",
]
## In the order of BaseMaterial3D's enums.
const CULLING: Array[String] = ["cull_back", "cull_front", "cull_disabled"]
const FILTERS: Array[String] = [
	"filter_nearest", "filter_linear", "filter_nearest_mipmap", "filter_linear_mipmap",
	"filter_nearest_mipmap_anisotropic", "filter_linear_mipmap_anisotropic",
]

## By their code, so that materials which are alike share one.
static var _shaders: Dictionary[String, Shader] = {}


## A ShaderMaterial is taken to play already, by including vat.gdshaderinc.
static func animated(source: Material, flat: bool) -> ShaderMaterial:
	if source is ShaderMaterial:
		return source.duplicate()
	var standard: BaseMaterial3D = source if source is BaseMaterial3D else StandardMaterial3D.new()
	var code := _code(standard, flat)
	if code not in _shaders:
		_shaders[code] = Shader.new()
		_shaders[code].code = code
	var material := ShaderMaterial.new()
	material.resource_name = standard.resource_name
	material.shader = _shaders[code]
	for property in COPIED:
		material.set_shader_parameter(property, standard.get(property))
	return material


static func _code(source: BaseMaterial3D, flat: bool) -> String:
	var modes: Array[String] = [CULLING[source.cull_mode], "diffuse_burley", "specular_schlick_ggx"]
	if source.shading_mode == BaseMaterial3D.SHADING_MODE_UNSHADED:
		modes.append("unshaded")
	if source.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA_DEPTH_PRE_PASS:
		modes.append("depth_prepass_alpha")
	var multiplied := source.emission_operator == BaseMaterial3D.EMISSION_OP_MULTIPLY
	var features: Dictionary[String, bool] = {
		"EMISSION_ADDED": source.emission_enabled and not multiplied,
		"EMISSION_MULTIPLIED": source.emission_enabled and multiplied,
		"OCCLUDED": source.ao_enabled,
		"TRANSPARENT": source.transparency != BaseMaterial3D.TRANSPARENCY_DISABLED,
		"CUT_OUT": source.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR,
		"FLAT_SHADED": flat,
		"NORMAL_MAPPED": source.normal_enabled,
	}
	var lines: Array[String] = ["shader_type spatial;", "render_mode %s;" % ", ".join(modes)]
	var repeat := "repeat_enable" if source.texture_repeat else "repeat_disable"
	lines.append("#define SAMPLING %s, %s" % [FILTERS[source.texture_filter], repeat])
	for feature in features:
		if features[feature]:
			lines.append("#define " + feature)
	lines.append('#include "%s"\n' % STANDARD.resource_path)
	return "\n".join(lines)
