// glTF's metal and roughness model under one sun and ambient light.

struct View {
    world_to_clip: mat4x4f,
    world_to_shadow: mat4x4f,
    // A point, or with w = 0 the direction to an orthographic camera.
    eye: vec4f,
    to_sun: vec4f,
    sun: vec4f,
    sky: vec4f,
    ground: vec4f,
    shadow_texel: vec4f,
}

struct Material {
    base_color: vec4f,
    emissive: vec3f,
    cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    specular_and_gloss: vec4f,
    uv_transforms: array<vec4f, 10>,
    tinted: f32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;
@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var base_map: texture_2d<f32>;
@group(2) @binding(2) var base_sampler: sampler;
@group(2) @binding(3) var metal_map: texture_2d<f32>;
@group(2) @binding(4) var metal_sampler: sampler;
@group(2) @binding(5) var normal_map: texture_2d<f32>;
@group(2) @binding(6) var normal_sampler: sampler;
@group(2) @binding(7) var emissive_map: texture_2d<f32>;
@group(2) @binding(8) var emissive_sampler: sampler;
@group(2) @binding(9) var occlusion_map: texture_2d<f32>;
@group(2) @binding(10) var occlusion_sampler: sampler;

override SHADING: u32 = 0u;

// The places of bits in SHADING. A map's is also its place in `uv_transforms`.
const BASE_MAP = 0u;
const METAL_MAP = 1u;
const NORMAL_MAP = 2u;
const EMISSIVE_MAP = 3u;
const OCCLUSION_MAP = 4u;
const MASK = 5u;
const BLEND = 6u;
const UNLIT = 7u;
const FLAT = 9u;
const SHADOWED = 10u;
const ENCODE_SRGB = 11u;
const GLOSSY = 15u;

fn has(bit: u32) -> bool {
    return ((SHADING >> bit) & 1u) != 0u;
}

struct Surface {
    @builtin(position) @invariant clip: vec4f,
    @location(0) position: vec3f,
    // Outside its triangle, where a multisampled edge is shaded, a normal can point anywhere.
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    @location(2) uvs: vec4f,
    @location(3) color: vec4f,
}

@vertex
fn place(vertex: VatVertex) -> Surface {
    let pose = vat_world(vertex);
    let color = material.base_color * vertex.color * mix(vec4f(1.0), vat_tint(vertex.instance), material.tinted);
    return Surface(view.world_to_clip * vec4f(pose.position, 1.0), pose.position, pose.normal, vertex.uvs, color);
}

@vertex
fn place_depth(vertex: VatVertex) -> @builtin(position) @invariant vec4f {
    return view.world_to_clip * vec4f(vat_world(vertex).position, 1.0);
}

fn map_uv(surface: Surface, map: u32) -> vec2f {
    let u = material.uv_transforms[map * 2u];
    let uv = vec3f(select(surface.uvs.xy, surface.uvs.zw, u.w > 0.0), 1.0);
    return vec2f(dot(u.xyz, uv), dot(material.uv_transforms[map * 2u + 1u].xyz, uv));
}

fn base_color(surface: Surface) -> vec4f {
    var color = surface.color;
    if has(BASE_MAP) { color *= textureSample(base_map, base_sampler, map_uv(surface, BASE_MAP)); }
    return color;
}

// A tangent from the rest pose is wrong once its vertex turns, so the frame comes from the pixel's neighbours.
fn shading_normal(surface: Surface, to_eye: vec3f, front: bool) -> vec3f {
    let dx = vat_unit(dpdx(surface.position));
    let dy = vat_unit(dpdy(surface.position));
    let side = select(-1.0, 1.0, front);
    var normal = vat_unit(surface.normal);
    if has(FLAT) {
        let face = vat_unit(cross(dx, dy));
        normal = select(-face, face, dot(face, to_eye) >= 0.0) * side;
    }
    if has(NORMAL_MAP) {
        let uv = map_uv(surface, NORMAL_MAP);
        let uv_dx = dpdx(uv) / length(dpdx(surface.position));
        let uv_dy = dpdy(uv) / length(dpdy(surface.position));
        let hand = sign(uv_dx.x * uv_dy.y - uv_dy.x * uv_dx.y);
        let along_u = (dx * uv_dy.y - dy * uv_dx.y) * hand;
        let along_v = (dy * uv_dx.x - dx * uv_dy.x) * hand;
        let tangent = vat_unit(along_u - normal * dot(normal, along_u));
        let across = cross(normal, tangent);
        // Green points up the image, and v runs down it.
        let bitangent = select(across, -across, dot(across, along_v) > 0.0);
        let texel = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
        let bent = vat_unit((tangent * texel.x + bitangent * texel.y) * material.normal_scale + normal * texel.z);
        normal = select(normal, bent, abs(hand) == 1.0);
    }
    return normal * side;
}

fn sunlit(position: vec3f, normal: vec3f) -> f32 {
    // The filter reaches a texel and a half, so a surface looks this far off itself not to shade itself.
    let lifted = position + (normal * 1.5 + view.to_sun.xyz) * view.shadow_texel.z;
    let clip = view.world_to_shadow * vec4f(lifted, 1.0);
    let at = clip.xyz / clip.w * vec3f(0.5, -0.5, 1.0) + vec3f(0.5, 0.5, 0.0);
    let step = view.shadow_texel.xy * 0.5;
    let lit = textureSampleCompareLevel(shadow_map, shadow_sampler, at.xy + step, at.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, at.xy - step, at.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, at.xy + vec2f(step.x, -step.y), at.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, at.xy - vec2f(step.x, -step.y), at.z);
    return select(1.0, lit / 4.0, all(at == saturate(at)));
}

fn ambient(direction: vec3f) -> vec3f {
    return mix(view.ground.rgb, view.sky.rgb, direction.y * 0.5 + 0.5);
}

// GGX with height-correlated Smith masking, as in appendix B of the glTF specification, times pi.
fn highlight(roughness: f32, n_l: f32, n_v: f32, n_h: f32) -> f32 {
    let a2 = pow(roughness, 4.0);
    let spread = n_h * n_h * (a2 - 1.0) + 1.0;
    let masking = n_l * sqrt(n_v * n_v * (1.0 - a2) + a2) + n_v * sqrt(n_l * n_l * (1.0 - a2) + a2);
    return a2 / (spread * spread) * 0.5 / max(masking, 1e-5);
}

struct Finish {
    diffuse: vec3f,
    // What it reflects head on.
    mirror: vec3f,
    roughness: f32,
}

fn finish_of(surface: Surface, base: vec3f) -> Finish {
    var texel = vec4f(1.0);
    if has(METAL_MAP) { texel = textureSample(metal_map, metal_sampler, map_uv(surface, METAL_MAP)); }
    if has(GLOSSY) {
        let gloss = material.specular_and_gloss * texel;
        return Finish(base * (1.0 - max(gloss.r, max(gloss.g, gloss.b))), gloss.rgb, 1.0 - gloss.a);
    }
    let metallic = material.metallic * texel.b;
    return Finish(base * (1.0 - metallic), mix(vec3f(0.04), base, metallic), material.roughness * texel.g);
}

fn lit(surface: Surface, base: vec3f, front: bool) -> vec3f {
    let finish = finish_of(surface, base);
    var emissive = material.emissive;
    var open = 1.0;
    if has(EMISSIVE_MAP) {
        emissive *= textureSample(emissive_map, emissive_sampler, map_uv(surface, EMISSIVE_MAP)).rgb;
    }
    if has(OCCLUSION_MAP) {
        let texel = textureSample(occlusion_map, occlusion_sampler, map_uv(surface, OCCLUSION_MAP));
        open = mix(1.0, texel.r, material.occlusion_strength);
    }
    // Below this a highlight is smaller than a pixel, and sparkles.
    let roughness = clamp(finish.roughness, 0.08, 1.0);

    let to_eye = vat_unit(view.eye.xyz - surface.position * view.eye.w);
    let normal = shading_normal(surface, to_eye, front);
    let halfway = vat_unit(view.to_sun.xyz + to_eye);
    let n_l = saturate(dot(normal, view.to_sun.xyz));
    // WGSL defines `pow` through a logarithm, so it promises nothing for 0.
    let slant = saturate(1.0 - dot(halfway, to_eye));
    let grazing = slant * slant * slant * slant * slant;
    let shine = highlight(roughness, n_l, saturate(dot(normal, to_eye)), saturate(dot(normal, halfway)));
    // Only the dielectric's own reflection dims the diffuse light, however much metal is mixed with it.
    let reflected = finish.diffuse * (0.96 * (1.0 - grazing)) + mix(finish.mirror, vec3f(1.0), grazing) * shine;
    var sun = view.sun.rgb * n_l * reflected;
    if has(SHADOWED) { sun *= sunlit(surface.position, normal); }
    let mirrored = mix(reflect(-to_eye, normal), normal, roughness);
    let around = finish.diffuse * ambient(normal) + finish.mirror * ambient(mirrored);
    return sun + around * open + emissive;
}

@fragment
fn shade(surface: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let base = base_color(surface);
    var color = base.rgb;
    if !has(UNLIT) { color = lit(surface, base.rgb, front); }
    if has(ENCODE_SRGB) {
        color = select(1.055 * pow(saturate(color), vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color < vec3f(0.0031308));
    }
    if has(MASK) && base.a < material.cutoff { discard; }
    return vec4f(color, select(1.0, base.a, has(BLEND)));
}

@fragment
fn cut_out(surface: Surface) {
    if base_color(surface).a < material.cutoff { discard; }
}
