// The benchmark's three ways to place a vertex, and the fragment shader that they share. The camera and
// `LINE` are put before this as constants.

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
}

struct Placement {
    @location(2) x: vec4f,
    @location(3) y: vec4f,
    @location(4) z: vec4f,
    // The clip's first frame, its number of intervals, its laps a second, and its place at time 0.
    @location(5) clip: vec4f,
}

fn placed(by: Placement, position: vec3f, normal: vec3f) -> Surface {
    let rows = mat3x4f(by.x, by.y, by.z);
    return Surface(WORLD_TO_CLIP * vec4f(vec4f(position, 1.0) * rows, 1.0), vec4f(normal, 0.0) * rows);
}

@vertex
fn still(@location(0) position: vec3f, @location(1) normal: vec3f, by: Placement) -> Surface {
    return placed(by, position, normal);
}

@group(0) @binding(7) var<uniform> seconds: vec4f;
@group(0) @binding(8) var positions: texture_2d<f32>;
@group(0) @binding(9) var normals: texture_2d<f32>;

@vertex
fn reference(@builtin(vertex_index) vertex: u32, by: Placement) -> Surface {
    let frame = fract(by.clip.w + by.clip.z * seconds.x) * by.clip.y;
    let first = (u32(by.clip.x) + u32(frame)) * VERTICES + vertex;
    let a = vec2u(first % LINE, first / LINE);
    let b = vec2u((first + VERTICES) % LINE, (first + VERTICES) / LINE);
    let position = mix(textureLoad(positions, a, 0).xyz, textureLoad(positions, b, 0).xyz, fract(frame));
    let normal = mix(textureLoad(normals, a, 0).xyz, textureLoad(normals, b, 0).xyz, fract(frame));
    return placed(by, position, normal);
}

@vertex
fn vat(vertex: VatVertex) -> Surface {
    let pose = vat_world(vertex);
    return Surface(WORLD_TO_CLIP * vec4f(pose.position, 1.0), pose.normal);
}

@fragment
fn shade(surface: Surface) -> @location(0) vec4f {
    return vec4f(vec3f(0.15 + 0.8 * saturate(dot(vat_unit(surface.normal), vec3f(-0.48, 0.7, 0.53)))), 1.0);
}
