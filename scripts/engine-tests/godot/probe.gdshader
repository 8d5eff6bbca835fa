// A column of pixels for each case, with the position's and the normal's six numbers in 24 bits each.
shader_type canvas_item;

#include "some folder/crowds/vat_player/vat.gdshaderinc"

uniform int columns;

void fragment() {
	uvec2 at = uvec2(UV * vec2(1024.0, 6.0));
	VatPose pose = vat_pose(vec2(float(at.x % uint(columns)), 0.0), int(at.x));
	vec3 vector = at.y < 3u ? pose.position : pose.normal;
	float number = dot(vector, vec3(equal(uvec3(at.y % 3u), uvec3(0u, 1u, 2u))));
	uint steps = uint((number + 4.0) * 2097152.0);
	COLOR = vec4(vec3((uvec3(steps) >> uvec3(16u, 8u, 0u)) & uvec3(255u)) / 255.0, 1.0);
}
