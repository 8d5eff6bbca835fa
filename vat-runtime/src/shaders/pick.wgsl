// Writes the place and the number of whatever is nearest in one pixel.

@group(1) @binding(0) var<uniform> world_to_clip: mat4x4f;

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) @interpolate(flat, either) instance: u32,
}

@vertex
fn place(vertex: VatVertex) -> Surface {
    let position = vat_world(vertex).position;
    return Surface(world_to_clip * vec4f(position, 1.0), position, vertex.instance);
}

// A pixel that is left at zero shows nothing.
@fragment
fn identify(surface: Surface) -> @location(0) vec4u {
    return vec4u(bitcast<vec3u>(surface.position), surface.instance + 1u);
}
