//! The files as another engine sees them: decoded by other libraries, from the format's description alone.

use std::io::Cursor;

use exr::prelude::{ReadChannels, ReadLayers};
use vat_core::format::Manifest;

use crate::reference::frame_times;
use crate::rigs::drawing;
use crate::support::*;

const WIDTH: u32 = 16;

/// An image's width, and its pixels from the top.
fn decode(format: TextureFormat, file: Vec<u8>) -> (u32, Vec<[f32; 4]>) {
    if format == TextureFormat::Png {
        let mut options = png::DecodeOptions::default();
        options.set_ignore_adler32(false);
        let mut reader = png::Decoder::new_with_options(Cursor::new(file), options).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut bytes).unwrap().width;
        reader.finish().unwrap();
        let channels: Vec<_> = bytes.as_chunks().0.iter().map(|&raw| f32::from(u16::from_be_bytes(raw))).collect();
        return (width, channels.as_chunks().0.to_vec());
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().rgba_channels(
        |size, _| (size.width() as u32, vec![[0.0; 4]; size.area()]),
        |(width, pixels), at, (r, g, b, a): (f32, f32, f32, f32)| {
            pixels[at.y() * *width as usize + at.x()] = [r, g, b, a]
        },
    );
    let image = reader.first_valid_layer().all_attributes().pedantic().from_buffered(Cursor::new(file)).unwrap();
    image.layer_data.channel_data.pixels
}

/// The pixels of all pages, one under the other: those of the images, and those of the normals if they are apart.
fn pages(folder: &Folder, Manifest { texture, .. }: &Manifest, limit: u32) -> [Vec<[f32; 4]>; 2] {
    let mut planes = [Vec::new(), Vec::new()];
    for page in &texture.pages {
        for (plane, stored) in planes.iter_mut().zip([&page.image].into_iter().chain(&page.normals)) {
            let (width, pixels) = decode(texture.format, folder.read(&stored.file));
            assert!(width == texture.width && width <= limit && pixels.len() as u32 / width <= limit);
            plane.extend(pixels);
        }
    }
    planes
}

fn octahedral(packed: f32) -> Vec3 {
    let [x, y] = [(packed / 256.0).floor(), packed % 256.0].map(|byte| (byte - 128.0) / 127.0);
    let z = 1.0 - x.abs() - y.abs();
    vec3(x - (-z).max(0.0).copysign(x), y - (-z).max(0.0).copysign(y), z).normalize()
}

/// Bakes a ribbon that turns over, and checks each vertex's texel in each frame.
fn assert_texels(format: TextureFormat, columns: u32, frames: u32, limit: u32) {
    let (axis, folder) = (vec3(0.6, 0.8, 0.0), Folder::new());
    let mut model = drawing(&Shape::ribbon(columns));
    let angle = |frame: u32| 0.4 + frame as f32 * 0.15;
    let keys: Vec<_> = (0..frames).map(|frame| (frame as f32, Quat::from_axis_angle(axis, angle(frame)))).collect();
    model.clip("turn").rotate(0, &keys);
    let written = folder.bake(&model, &BakeOptions { format, max_texture_size: limit, ..fps(1.0) });
    let (manifest, bake) = (&written.manifest, Bake::open(&written.path).unwrap());
    let (clip, width, [image, normals]) =
        (clip(&bake, "turn"), manifest.texture.width, pages(&folder, manifest, limit));
    assert_eq!((manifest.animation.columns, manifest.animation.rows), (columns, frames));
    assert_eq!(image.len() as u32, columns.div_ceil(width) * width * frames);

    let mesh = Model::from_glb(&folder.read(&manifest.mesh.file));
    let attribute =
        |name: &str| mesh.data(mesh.json["meshes"][0]["primitives"][0]["attributes"][name].as_u64().unwrap() as usize);
    let rest: Vec<Vec3> = bytemuck::pod_collect_to_vec(attribute("POSITION"));
    let lookup: Vec<Vec2> = bytemuck::pod_collect_to_vec(attribute("TEXCOORD_1"));
    assert!(rest.len() as u32 >= columns);
    let reach = if format == TextureFormat::ExrHalf { 1e-3 } else { SHARE } * clip.bounds.diagonal();
    for (frame, time) in (0..).zip(frame_times(clip)) {
        let (turn, pose) = (keys[frame as usize].1, bake.pose(0, time));
        for (&rest, uv) in rest.iter().zip(&lookup) {
            assert!(uv.x < 1024.0);
            let column = (uv.x + 1024.0 * uv.y) as u32;
            let at = ((column / width * frames + frame) * width + column % width) as usize;
            let stored = Vec3::from_slice(&image[at]);
            let decoded = match format {
                TextureFormat::Png => {
                    (clip.bounds.min + stored / 65535.0 * clip.bounds.size(), octahedral(image[at][3]))
                }
                _ => (rest + stored, Vec3::from_slice(&normals[at])),
            };
            for (position, normal) in [decoded, (pose.positions[column as usize], pose.normals[column as usize])] {
                let right =
                    position.distance(turn * rest) < reach && normal.distance(turn * Vec3::Z) < DEGREES.to_radians();
                assert!(
                    right,
                    "{format:?}, {columns} by {frames}: column {column}, frame {frame}: {position}, {normal}"
                );
            }
        }
    }
}

#[test]
fn meshes_around_the_width_limit_decode_texel_for_texel() {
    for format in [TextureFormat::Png, TextureFormat::Exr, TextureFormat::ExrHalf] {
        for columns in [WIDTH - 1, WIDTH, WIDTH + 1, 2 * WIDTH + 1] {
            [1, 2, 33].into_iter().for_each(|frames| assert_texels(format, columns, frames, WIDTH));
        }
    }
}

#[test]
fn a_texture_of_many_strips_and_over_1024_columns_decodes_texel_for_texel() {
    assert_texels(TextureFormat::Png, 2501, 90, 8192);
    assert_texels(TextureFormat::Png, 2501, 50, 1300);
    assert_texels(TextureFormat::Exr, 1100, 70, 8192);
}

#[test]
fn the_smallest_texture_size_plays_like_the_largest() {
    for (encoding, format) in STORAGES {
        let at =
            |max_texture_size| stored(&stock::arm(), &BakeOptions { encoding, format, max_texture_size, ..fps(1.0) });
        assert_eq!(at(1).pose(0, 0.5), at(8192).pose(0, 0.5), "{encoding:?} {format:?}");
    }
}

#[test]
fn the_mesh_plays_the_same_after_an_engine_shuffles_its_vertices() {
    for encoding in ENCODINGS {
        let folder = Folder::new();
        let mut manifest = folder.bake(&stock::lopsided(), &BakeOptions { encoding, lods: 0, ..fps(30.0) }).manifest;
        let mut mesh = Model::from_glb(&folder.read("a.vat.glb"));
        let primitive = mesh.primitive_mut(0).clone();
        let data = |mesh: &Model, accessor: &Value| mesh.data(accessor.as_u64().unwrap() as usize).to_vec();
        let mut order: Vec<usize> = (0..data(&mesh, &primitive["attributes"]["POSITION"]).len() / 12).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut order);
        for (name, accessor) in primitive["attributes"].as_object().unwrap() {
            let old: Vec<f32> = bytemuck::pod_collect_to_vec(&data(&mesh, accessor));
            let width = old.len() / order.len();
            let new: Vec<_> = order.iter().flat_map(|&vertex| old[vertex * width..][..width].to_vec()).collect();
            mesh.primitive_mut(0)["attributes"][name] = json!(mesh.accessor(width, &new));
        }
        let indices: Vec<u16> = bytemuck::pod_collect_to_vec(&data(&mesh, &primitive["indices"]));
        let place = |&index: &u16| order.iter().position(|&vertex| vertex == usize::from(index)).unwrap() as u32;
        mesh.primitive_mut(0)["indices"] = json!(mesh.accessor(1, &indices.iter().map(place).collect::<Vec<_>>()));
        mesh.json["buffers"] = Value::Null;

        crate::reading::replace(&folder, &mut manifest, "a.vat.glb", &mesh.glb());
        let bake = Bake::open(folder.join("a.vat.json")).unwrap();
        assert_shows(&bake, "x", 0.5, &turned(&stock::lopsided_shape(), Vec3::X, 45.0));
    }
}
