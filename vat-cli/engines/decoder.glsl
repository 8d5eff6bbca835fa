// vat's decoder, in the part of GLSL that WebGL 2 and Godot share. It follows vat-core's format/playback.rs.
// Declare these before it:
//   uvec4 vat_table(uint entry)                  an entry of the clip table
//   uvec4 vat_words(uint member, uint part)      one of the six parts of an instance's three playheads
//   uvec4 vat_texel(uint row, uint column)

struct VatPose {
	vec3 position;
	vec3 normal;
};

const float VAT_LAP = 4294967296.0;
const uint VAT_ONCE = 1u;
const uint VAT_PING_PONG = 2u;

uint vat_column(vec2 lookup) {
	return uint(lookup.y + 0.5) * 1024u + uint(lookup.x + 0.5);
}

// The upper half of a 64-bit product.
uint vat_multiply_high(uint a, uint b) {
	uint middle = (a >> 16u) * (b & 65535u) + (((a & 65535u) * (b & 65535u)) >> 16u);
	uint carried = (a & 65535u) * (b >> 16u) + (middle & 65535u);
	return (a >> 16u) * (b >> 16u) + (middle >> 16u) + (carried >> 16u);
}

// From 0 at a clip's start to all ones at its end. 64-bit numbers have their lower half first.
uint vat_phase(uvec2 rate, uint offset, uint mode, uvec2 elapsed) {
	uint place = offset + vat_multiply_high(rate.x, elapsed.x) + rate.x * elapsed.y + rate.y * elapsed.x;
	if (mode == VAT_PING_PONG) {
		return (place >> 31u) == 1u ? ~(place << 1u) : (place << 1u);
	}
	if (mode == VAT_ONCE) {
		// Floats cannot give the place in a lap, but beside the exact place they tell which lap it is.
		float laps_per_tick = (float(int(rate.y)) + float(rate.x) / VAT_LAP) / VAT_LAP;
		float ticks = float(elapsed.y) * VAT_LAP + float(elapsed.x);
		float lap = (float(offset) - float(place)) / VAT_LAP + laps_per_tick * ticks;
		if (abs(lap) > 0.5) {
			return lap < 0.0 ? 0u : ~0u;
		}
	}
	return place;
}

vec3 vat_unit(vec3 direction) {
	float squared = dot(direction, direction);
	return squared > 1e-30 ? direction * inversesqrt(squared) : vec3(0.0, 0.0, 1.0);
}

vec3 vat_unpack_normal(uint code) {
	vec2 square = (vec2(float(code >> 8u), float(code & 255u)) - 128.0) / 127.0;
	float z = 1.0 - abs(square.x) - abs(square.y);
	return normalize(vec3(square - (step(0.0, square) * 2.0 - 1.0) * max(-z, 0.0), z));
}

VatPose vat_sample(uint clip, uint phase, uint column) {
	uvec4 corner = vat_table(clip * 3u);
	uvec4 size = vat_table(clip * 3u + 1u);
	uint row = corner.w + vat_multiply_high(phase, size.w);
	uvec2 rows = uvec2(row, row + min(size.w, 1u));
	float weight = float(phase * size.w) / VAT_LAP;
	// Only a clip that jumps has spans. The last one to have begun counts.
	uvec2 spans = vat_table(clip * 3u + 2u).xy;
	while (spans.x < spans.y) {
		uint middle = (spans.x + spans.y) / 2u;
		uvec4 span = vat_table(middle);
		if (span.x <= phase) {
			rows = span.zw;
			weight = float(phase - span.x) / float(span.y);
			spans.x = middle + 1u;
		} else {
			spans.y = middle;
		}
	}
	uvec4 a = vat_texel(rows.x, column);
	uvec4 b = vat_texel(rows.y, column);
	vec3 fractions = mix(vec3(a.xyz), vec3(b.xyz), weight) / 65535.0;
	vec3 normal = mix(vat_unpack_normal(a.w), vat_unpack_normal(b.w), weight);
	return VatPose(uintBitsToFloat(corner.xyz) + fractions * uintBitsToFloat(size.xyz), vat_unit(normal));
}

// A vertex in the model's space. An instance that is not in a crossfade takes one turn of the loop.
VatPose vat_animate(uint column, uint member, uvec2 now) {
	vec3 position = vec3(0.0);
	vec3 normal = vec3(0.0);
	float left = 1.0;
	for (uint head = 0u; head < 3u; head++) {
		uvec4 timing = vat_words(member, head * 2u);
		uvec4 rest = vat_words(member, head * 2u + 1u);
		uvec2 elapsed = uvec2(0u);
		float share = 0.0;
		if (now.y > timing.y || (now.y == timing.y && now.x >= timing.x)) {
			elapsed = now - timing.xy - uvec2(0u, now.x < timing.x ? 1u : 0u);
			float ticks = float(elapsed.y) * VAT_LAP + float(elapsed.x);
			share = min(uintBitsToFloat(rest.z) + uintBitsToFloat(rest.w) * ticks, 1.0);
		}
		float weight = head == 2u ? left : left * share;
		if (weight > 0.0) {
			VatPose pose = vat_sample(rest.y & 65535u, vat_phase(timing.zw, rest.x, rest.y >> 16u, elapsed), column);
			position += pose.position * weight;
			normal += pose.normal * weight;
		}
		left -= weight;
		if (left <= 0.0) {
			break;
		}
	}
	return VatPose(position, vat_unit(normal));
}
