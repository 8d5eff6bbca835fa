// The decoder. A game's vertex shader takes a `VatVertex` and calls `vat_world`, `vat_tint` and `vat_user`.

struct VatVertex {
    @location(0) column: u32,
    // The source's first two UV sets, in xy and zw.
    @location(1) uvs: vec4f,
    // Linear RGBA. White where the source has none.
    @location(2) color: vec4f,
    @location(3) instance: u32,
}

struct VatPose {
    position: vec3f,
    // Of unit length. It means nothing in a flat part.
    normal: vec3f,
}

// The vertex in the world.
fn vat_world(vertex: VatVertex) -> VatPose {
    let local = vat_animate(vertex.column, vat_entry(vertex.instance), vat_clock.xy);
    return vat_moved(vat_transform(vertex.instance), local);
}

// The vertex in the model's space.
fn vat_local(vertex: VatVertex) -> VatPose {
    let local = vat_animate(vertex.column, vat_entry(vertex.instance), vat_clock.xy);
    return VatPose(local.position, vat_unit(local.normal));
}

// The rows of an instance's transform: a point moves as `vec4f(point, 1.0) * transform`.
fn vat_transform(instance: u32) -> mat3x4f {
    return vat_transform_at(vat_entry(instance));
}

fn vat_tint(instance: u32) -> vec4f {
    return bitcast<vec4f>(textureLoad(vat_looks, vat_entry(instance) * vec2u(2u, 1u), 0));
}

fn vat_user(instance: u32) -> vec4f {
    return bitcast<vec4f>(textureLoad(vat_looks, vat_entry(instance) * vec2u(2u, 1u) + vec2u(1u, 0u), 0));
}

// The level of detail that is being drawn, from 0 for the full mesh. For vertex shaders.
fn vat_level() -> u32 {
    return vat_model.level;
}

// Left alone, one pipeline draws every model. Set to `Batch::features`, it is faster and draws only that kind.
override VAT_FEATURES: u32 = 0u;

const VAT_BONES = 2u;
const VAT_ATTACHED = 4u;
const VAT_MORPHS = 8u;
const VAT_JUMPS = 16u;

struct VatModel {
    offset: mat3x4f,
    still_min: vec4f,
    still_size: vec4f,
    features: u32,
    columns: u32,
    texel_shift: u32,
    constant_shift: u32,
    first_column: u32,
    first_socket_row: u32,
    level: u32,
}

// This frame's ticks in xy, and the last one's in zw.
@group(VAT_GROUP) @binding(0) var<uniform> vat_clock: vec4u;
@group(VAT_GROUP) @binding(1) var<uniform> vat_model: VatModel;
@group(VAT_GROUP) @binding(6) var vat_looks: texture_2d<u32>;

// Two rows of a clip, how to mix them, and the grid that their positions lie on.
struct VatFrame {
    rows: vec2u,
    weight: f32,
    min: vec3f,
    step: vec3f,
}

fn vat_has(feature: u32) -> bool {
    return (select(VAT_FEATURES, vat_model.features, VAT_FEATURES == 0u) & feature) != 0u;
}

fn vat_entry(instance: u32) -> vec2u {
    return vec2u(instance & 255u, instance >> 8u);
}

fn vat_address(index: u32, shift: u32) -> vec3u {
    let mask = (1u << shift) - 1u;
    return vec3u(index & mask, (index >> shift) & mask, index >> (2u * shift));
}

fn vat_texel(row: u32, column: u32) -> vec4u {
    return vat_load_texel(vat_address(row * vat_model.columns + column, vat_model.texel_shift));
}

fn vat_constant(index: u32) -> vec4u {
    return vat_load_constant(vat_address(index, vat_model.constant_shift));
}

fn vat_transform_at(entry: vec2u) -> mat3x4f {
    let at = entry * vec2u(3u, 1u);
    return mat3x4f(
        bitcast<vec4f>(vat_load_transform(at)),
        bitcast<vec4f>(vat_load_transform(at + vec2u(1u, 0u))),
        bitcast<vec4f>(vat_load_transform(at + vec2u(2u, 0u))),
    );
}

fn vat_unit(vector: vec3f) -> vec3f {
    let squared = dot(vector, vector);
    return select(vec3f(0.0, 0.0, 1.0), vector * inverseSqrt(squared), squared > 1e-37);
}

// The inverse transpose by cofactors, which exist for a flattened mesh too.
fn vat_turn_normal(x: vec3f, y: vec3f, z: vec3f, normal: vec3f) -> vec3f {
    let turned = normal * mat3x3f(cross(y, z), cross(z, x), cross(x, y));
    return vat_unit(select(turned, -turned, dot(x, cross(y, z)) < 0.0));
}

fn vat_moved(by: mat3x4f, pose: VatPose) -> VatPose {
    return VatPose(vec4f(pose.position, 1.0) * by, vat_turn_normal(by[0].xyz, by[1].xyz, by[2].xyz, pose.normal));
}

// A normal of this length.
fn vat_unpack_normal(packed: u32, length: f32) -> vec3f {
    let square = vec2f(vec2i(vec2u(packed >> 8u, packed & 255u)) - 128);
    let z = 127.0 - abs(square.x) - abs(square.y);
    let fold = vec2f(max(-z, 0.0));
    let normal = vec3f(square + select(-fold, fold, square < vec2f()), z);
    return normal * (length * inverseSqrt(dot(normal, normal)));
}

fn vat_frame(clip: u32, phase: u32) -> VatFrame {
    let low = vat_constant(clip * 3u);
    let size = vat_constant(clip * 3u + 1u);
    let intervals = size.w;
    let row = low.w + vat_multiply_high(phase, intervals);
    let rows = vec2u(row, row + min(intervals, 1u));
    let step = bitcast<vec3f>(size.xyz) * (1.0 / 65535.0);
    var frame = VatFrame(rows, f32((phase * intervals) >> 8u) / 16777216.0, bitcast<vec3f>(low.xyz), step);
    if vat_has(VAT_JUMPS) {
        var spans = vat_constant(clip * 3u + 2u).xy;
        while spans.x < spans.y {
            let middle = (spans.x + spans.y) / 2u;
            let span = vat_constant(middle);
            if span.x <= phase {
                frame.rows = span.zw;
                frame.weight = f32(phase - span.x) / f32(span.y);
                spans.x = middle + 1u;
            } else {
                spans.y = middle;
            }
        }
    }
    return frame;
}

fn vat_vertex(frame: VatFrame, column: u32) -> VatPose {
    let a = vat_texel(frame.rows.x, column);
    let b = vat_texel(frame.rows.y, column);
    let position = frame.min + (vec3f(a.xyz) + vec3f(vec3i(b.xyz - a.xyz)) * frame.weight) * frame.step;
    let normal = vat_unpack_normal(a.w, 1.0 - frame.weight) + vat_unpack_normal(b.w, frame.weight);
    return VatPose(position, vat_unit(normal));
}

fn vat_mixed_texel(frame: VatFrame, column: u32) -> vec4f {
    return mix(vec4f(vat_texel(frame.rows.x, column)), vec4f(vat_texel(frame.rows.y, column)), frame.weight);
}

fn vat_signed(texel: vec4f) -> vec4f {
    return (texel - 32768.0) * (1.0 / 32767.0);
}

fn vat_skinned(frame: VatFrame, column: u32) -> VatPose {
    let first = vat_constant(vat_model.first_column + column * 2u);
    let second = vat_constant(vat_model.first_column + column * 2u + 1u);
    var rest = VatPose(bitcast<vec3f>(first.xyz), bitcast<vec3f>(second.xyz));
    if vat_has(VAT_MORPHS) {
        for (var at = first.w - second.w * 2u; at < first.w; at += 2u) {
            let offset = vat_constant(at);
            let weight = vat_signed(vat_mixed_texel(frame, offset.w / 4u))[offset.w % 4u];
            rest.position += bitcast<vec3f>(offset.xyz) * weight;
            rest.normal += bitcast<vec3f>(vat_constant(at + 1u).xyz) * weight;
        }
    }
    var position = vec3f();
    var linear = mat3x3f();
    var at = first.w;
    loop {
        let influence = vat_constant(at);
        let bone = bitcast<vec4f>(vat_constant(at + 1u));
        let x = vat_mixed_texel(frame, influence.x);
        let y = vat_mixed_texel(frame, influence.x + 1u);
        let z = vat_mixed_texel(frame, influence.x + 2u);
        let weight = bitcast<f32>(influence.y);
        let rows = mat3x3f(vat_signed(x).xyz, vat_signed(y).xyz, vat_signed(z).xyz) * (bone.w * weight);
        let translation = frame.min + vec3f(x.w, y.w, z.w) * frame.step;
        position += (rest.position - bone.xyz) * rows + translation * weight;
        linear += rows;
        at += 2u;
        if influence.z == 0u { break; }
    }
    return VatPose(position, vat_turn_normal(linear[0], linear[1], linear[2], rest.normal));
}

fn vat_socket_row(frame: VatFrame, row: u32) -> vec4f {
    let at = vat_model.first_socket_row + frame.rows * 3u + row;
    return mix(bitcast<vec4f>(vat_constant(at.x)), bitcast<vec4f>(vat_constant(at.y)), frame.weight);
}

fn vat_attached(frame: VatFrame, column: u32) -> VatPose {
    let still = vat_vertex(VatFrame(vec2u(), 0.0, vat_model.still_min.xyz, vat_model.still_size.xyz / 65535.0), column);
    let socket = mat3x4f(vat_socket_row(frame, 0u), vat_socket_row(frame, 1u), vat_socket_row(frame, 2u));
    return vat_moved(socket, vat_moved(vat_model.offset, still));
}

fn vat_playhead_at(entry: vec2u, index: u32, now: vec2u) -> VatPlayhead {
    let at = vec2u(entry.x * 6u + index * 2u, entry.y);
    return vat_playhead(vat_load_playhead(at), vat_load_playhead(at + vec2u(1u, 0u)), now);
}

// An instance that is not in a crossfade leaves this loop after one turn. The normal has any length.
fn vat_animate(column: u32, entry: vec2u, now: vec2u) -> VatPose {
    var sum = VatPose();
    var left = 1.0;
    var index = 0u;
    loop {
        let head = vat_playhead_at(entry, index, now);
        let weight = select(left * head.share, left, index == 2u);
        if weight > 0.0 {
            let frame = vat_frame(head.clip, head.phase);
            var pose: VatPose;
            if vat_has(VAT_BONES) {
                pose = vat_skinned(frame, column);
            } else if vat_has(VAT_ATTACHED) {
                pose = vat_attached(frame, column);
            } else {
                pose = vat_vertex(frame, column);
            }
            sum = VatPose(sum.position + pose.position * weight, sum.normal + pose.normal * weight);
        }
        left -= weight;
        index += 1u;
        if left <= 0.0 || index == 3u { break; }
    }
    return sum;
}
