// The decoder's textures, as a software adapter reads them fastest: it calls a function for each sampled fetch.

@group(VAT_GROUP) @binding(2) var vat_texels: texture_storage_2d_array<rgba16uint, read>;
@group(VAT_GROUP) @binding(3) var vat_constants: texture_storage_2d_array<rgba32uint, read>;
@group(VAT_GROUP) @binding(4) var vat_transforms: texture_storage_2d<rgba32uint, read>;
@group(VAT_GROUP) @binding(5) var vat_playheads: texture_storage_2d<rgba32uint, read>;

fn vat_load_texel(at: vec3u) -> vec4u { return textureLoad(vat_texels, at.xy, at.z); }
fn vat_load_constant(at: vec3u) -> vec4u { return textureLoad(vat_constants, at.xy, at.z); }
fn vat_load_transform(at: vec2u) -> vec4u { return textureLoad(vat_transforms, at); }
fn vat_load_playhead(at: vec2u) -> vec4u { return textureLoad(vat_playheads, at); }
