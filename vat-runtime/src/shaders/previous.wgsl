// Where the last frame drew the vertex in the world: by that frame's clock, clips and transform.
fn vat_previous_position(vertex: VatVertex) -> vec3f {
    let entry = vat_entry(vertex.instance) + vec2u(0u, textureDimensions(vat_transforms).y / 2u);
    return vec4f(vat_animate(vertex.column, entry, vat_clock.zw).position, 1.0) * vat_transform_at(entry);
}
