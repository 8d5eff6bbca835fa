// The decoder's textures, as every device can read them.

@group(VAT_GROUP) @binding(2) var vat_texels: texture_2d_array<u32>;
@group(VAT_GROUP) @binding(3) var vat_constants: texture_2d_array<u32>;
@group(VAT_GROUP) @binding(4) var vat_transforms: texture_2d<u32>;
@group(VAT_GROUP) @binding(5) var vat_playheads: texture_2d<u32>;

fn vat_load_texel(at: vec3u) -> vec4u { return textureLoad(vat_texels, at.xy, at.z, 0); }
fn vat_load_constant(at: vec3u) -> vec4u { return textureLoad(vat_constants, at.xy, at.z, 0); }
fn vat_load_transform(at: vec2u) -> vec4u { return textureLoad(vat_transforms, at, 0); }
fn vat_load_playhead(at: vec2u) -> vec4u { return textureLoad(vat_playheads, at, 0); }
