// egui's colours are premultiplied, and are mixed as they are stored: in sRGB.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var picture_sampler: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
}

@vertex
fn place(@location(0) fraction: vec2f, @location(1) uv: vec2f, @location(2) color: vec4f) -> Corner {
    return Corner(vec4f(fraction * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), uv, color);
}

fn painted(corner: Corner) -> vec4f {
    return corner.color * textureSample(picture, picture_sampler, corner.uv);
}

@fragment
fn as_given(corner: Corner) -> @location(0) vec4f {
    return painted(corner);
}

// For a surface that encodes sRGB itself.
@fragment
fn linear(corner: Corner) -> @location(0) vec4f {
    let color = painted(corner);
    return vec4f(pow(color.rgb, vec3f(2.2)), color.a);
}
