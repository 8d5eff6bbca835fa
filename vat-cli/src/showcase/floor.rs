//! A faintly chequered floor, against which a sliding foot shows.

use std::io::Cursor;

use image::{GrayImage, ImageFormat, Luma};
use serde_json::json;
use vat_core::format::{Appearance, Image, Mesh, Primitive};
use vat_core::glam::{Vec3, Vec3Swizzles, vec3};

/// A square that goes `reach` each way from `centre`, with tiles that are `tile` wide.
pub fn mesh(centre: Vec3, reach: f32, tile: f32) -> Mesh {
    let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)];
    let positions = corners.map(|(x, z)| centre + vec3(x, 0.0, z) * reach);
    let primitive = Primitive {
        material: Some(0),
        indices: vec![0, 1, 2, 0, 2, 3],
        normals: Some(vec![Vec3::Y; 4]),
        uv_sets: vec![positions.map(|position| position.xz() / tile / 2.0).into()],
        positions: positions.into(),
        ..Default::default()
    };
    let pbr =
        json!({ "baseColorFactor": [0.5, 0.52, 0.55, 1.0], "baseColorTexture": { "index": 0 }, "metallicFactor": 0 });
    let appearance = Appearance {
        materials: vec![json!({ "pbrMetallicRoughness": pbr })],
        textures: vec![json!({ "source": 0 })],
        images: vec![Image { name: None, mime_type: "image/png".into(), bytes: four_tiles().into() }],
        ..Default::default()
    };
    Mesh { primitives: vec![primitive], appearance }
}

fn four_tiles() -> Vec<u8> {
    const HALF: u32 = 64;
    let shade = |x, y| Luma([if (x < HALF) == (y < HALF) { 255 } else { 243 }]);
    let mut png = Cursor::new(Vec::new());
    GrayImage::from_fn(2 * HALF, 2 * HALF, shade).write_to(&mut png, ImageFormat::Png).expect("memory takes a PNG");
    png.into_inner()
}
