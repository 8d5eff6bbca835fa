// Views for checking a bake. The decoder comes before this text.

struct Check {
    world_to_clip: mat4x4f,
    eye: vec3f,
    // A `Shading` from `checks.rs`.
    shading: u32,
    levels: array<vec4f, 8>,
    columns: u32,
}

const NORMALS = 1u;
const LEVELS = 2u;

@group(1) @binding(0) var<uniform> check: Check;
// A colour for each column in each clip, one clip after another.
@group(1) @binding(1) var errors: texture_2d<f32>;

override FLAT: bool = false;

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    @location(2) @interpolate(perspective, centroid) color: vec3f,
}

@vertex
fn place(vertex: VatVertex) -> Surface {
    let pose = vat_world(vertex);
    let size = textureDimensions(errors);
    let at = u32(vat_user(vertex.instance).x) * check.columns + vertex.column;
    let error = textureLoad(errors, vec2u(at % size.x, min(at / size.x, size.y - 1u)), 0).rgb;
    let color = select(error, check.levels[vat_level()].rgb, check.shading == LEVELS);
    return Surface(check.world_to_clip * vec4f(pose.position, 1.0), pose.position - check.eye, pose.normal, color);
}

@fragment
fn shade(surface: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let face = vat_unit(cross(vat_unit(dpdy(surface.from_eye)), vat_unit(dpdx(surface.from_eye))));
    let normal = select(vat_unit(surface.normal), select(-face, face, front), FLAT);
    // Lit from the camera, so that no colour is lost in shade.
    let lit = surface.color * (0.55 + 0.45 * abs(dot(normal, vat_unit(surface.from_eye))));
    return vec4f(select(lit, normal * 0.5 + 0.5, check.shading == NORMALS), 1.0);
}
