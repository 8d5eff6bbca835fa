// Include this in a shader of your own, and call in vertex():
//   VatPose pose = vat_pose(UV2, INSTANCE_ID);
//   VERTEX = pose.position;
//   NORMAL = pose.normal;
// The crowd sets these uniforms.

uniform highp sampler2D vat_texels : filter_nearest, repeat_disable;
uniform highp sampler2D vat_clips : filter_nearest, repeat_disable;
uniform highp sampler2D vat_playheads : filter_nearest, repeat_disable;
// The width of a band of columns, and the number of rows.
uniform ivec2 vat_layout = ivec2(1, 1);
// Microseconds, in four parts of 16 bits from the lowest.
uniform ivec4 vat_clock;

// Godot has no integer textures on every renderer, so a float holds half a word.
uvec4 vat_entry(highp sampler2D halves, uint entry) {
	ivec2 at = ivec2(int(entry & 1023u) * 2, int(entry >> 10u));
	uvec4 first = uvec4(texelFetch(halves, at, 0));
	uvec4 second = uvec4(texelFetch(halves, at + ivec2(1, 0), 0));
	return uvec4(first.xz, second.xz) | (uvec4(first.yw, second.yw) << 16u);
}

uvec4 vat_table(uint entry) {
	return vat_entry(vat_clips, entry);
}

uvec4 vat_words(uint member, uint part) {
	return vat_entry(vat_playheads, member * 6u + part);
}

// Two pixels of bytes, the high byte of each channel first.
uvec4 vat_texel(uint row, uint column) {
	int band = int(column) / vat_layout.x;
	ivec2 at = ivec2((int(column) - band * vat_layout.x) * 2, band * vat_layout.y + int(row));
	uvec4 first = uvec4(texelFetch(vat_texels, at, 0) * 255.0 + 0.5);
	uvec4 second = uvec4(texelFetch(vat_texels, at + ivec2(1, 0), 0) * 255.0 + 0.5);
	return (uvec4(first.xz, second.xz) << 8u) | uvec4(first.yw, second.yw);
}

#include "decoder.gdshaderinc"

VatPose vat_pose(vec2 lookup, int member) {
	return vat_animate(vat_column(lookup), uint(member), uvec2(vat_clock.xz) | (uvec2(vat_clock.yw) << 16u));
}
