// What StandardMaterial3D does for a glTF material, on an animated vertex. materials.gd defines the features.

#include "vat.gdshaderinc"

uniform vec4 albedo_color : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white, SAMPLING;
uniform float metallic;
uniform sampler2D metallic_texture : hint_default_white, SAMPLING;
uniform float roughness = 1.0;
uniform sampler2D roughness_texture : hint_default_white, SAMPLING;
uniform vec3 emission : source_color;
uniform float emission_energy_multiplier = 1.0;
uniform sampler2D emission_texture : source_color, hint_default_black, SAMPLING;
uniform sampler2D normal_texture : hint_normal, SAMPLING;
uniform float normal_scale = 1.0;
uniform sampler2D ao_texture : hint_default_white, SAMPLING;
uniform float alpha_scissor_threshold = 0.5;
uniform vec3 uv1_scale = vec3(1.0);
uniform vec3 uv1_offset;

void vertex() {
	VatPose pose = vat_pose(UV2, INSTANCE_ID);
	VERTEX = pose.position;
	NORMAL = pose.normal;
	UV = UV * uv1_scale.xy + uv1_offset.xy;
}

void fragment() {
	vec4 color = albedo_color * COLOR * texture(albedo_texture, UV);
	ALBEDO = color.rgb;
	METALLIC = metallic * texture(metallic_texture, UV).b;
	ROUGHNESS = roughness * texture(roughness_texture, UV).g;
#ifdef EMISSION_ADDED
	EMISSION = (emission + texture(emission_texture, UV).rgb) * emission_energy_multiplier;
#endif
#ifdef EMISSION_MULTIPLIED
	EMISSION = emission * texture(emission_texture, UV).rgb * emission_energy_multiplier;
#endif
#ifdef OCCLUDED
	AO = texture(ao_texture, UV).r;
#endif
#ifdef TRANSPARENT
	ALPHA = color.a;
#endif
#ifdef CUT_OUT
	ALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold;
#endif
#ifdef FLAT_SHADED
	vec3 face = vat_unit(cross(vat_unit(dFdx(VERTEX)), vat_unit(dFdy(VERTEX))));
	NORMAL = dot(face, VIEW) < 0.0 ? -face : face;
#endif
#ifdef NORMAL_MAPPED
	// A tangent from the rest pose is wrong once its vertex turns, so the frame comes from the pixel's neighbours.
	vec2 uv_dx = dFdx(UV);
	vec2 uv_dy = dFdy(UV);
	float hand = sign(uv_dx.x * uv_dy.y - uv_dy.x * uv_dx.y);
	vec3 along_u = (dFdx(VERTEX) * uv_dy.y - dFdy(VERTEX) * uv_dx.y) * hand;
	vec3 along_v = (dFdy(VERTEX) * uv_dx.x - dFdx(VERTEX) * uv_dy.x) * hand;
	TANGENT = vat_unit(along_u - NORMAL * dot(NORMAL, along_u));
	// Green points up the image, and v runs down it.
	BINORMAL = cross(NORMAL, TANGENT) * -sign(dot(cross(NORMAL, TANGENT), along_v));
	NORMAL_MAP = texture(normal_texture, UV).rgb;
	NORMAL_MAP_DEPTH = normal_scale * abs(hand);
#endif
}
