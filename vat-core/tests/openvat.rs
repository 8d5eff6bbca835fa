//! OpenVAT's files, decoded as its players decode them, against motion that is known in closed form.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::fs;

use exr::prelude::read_first_flat_layer_from_file;
use vat_core::format::TextureFormat;
use vat_core::glam::{Affine3A, Quat, Vec2, Vec3, vec3};
use vat_core::{BakeOptions, ImportOptions, OpenVatPlayer, Output, Progress, Rate, Result, Scene, Target, Warning};
use vat_testkit::{Model, Shape, Value, stock};

/// Out of alphabetical order. The last is a loop.
const TURNS: [(&str, Vec3, f32); 4] = [
    ("z \"走る\" </script>", Vec3::Z, FRAC_PI_2),
    ("x", Vec3::X, FRAC_PI_2),
    ("y", Vec3::Y, FRAC_PI_2),
    ("spin", Vec3::X, TAU),
];

/// A lopsided body and a flat-shaded block. Each clip lasts a second.
fn model(turns: &[(&str, Vec3, f32)]) -> Model {
    let mut model = Model::new();
    let body = model.part("body", &stock::lopsided_shape());
    let flat = model.part("flat", &Shape { normals: Vec::new(), ..Shape::cube().moved(Vec3::X) });
    model.attach(flat, body);
    for &(name, axis, angle) in turns {
        model.clip(name).turn(body, axis, angle.to_degrees(), 1.0);
    }
    model
}

struct Vertex {
    position: Vec3,
    normal: Vec3,
    lookup: Vec2,
}

struct Files {
    text: String,
    info: Value,
    node: Affine3A,
    vertices: Vec<Vertex>,
    size: (usize, usize),
    pixels: Vec<Vec3>,
    warnings: Vec<Warning>,
}

fn export(model: &Model, player: OpenVatPlayer, change: impl FnOnce(&mut BakeOptions)) -> Result<Files> {
    let (folder, target) = (tempfile::tempdir().unwrap(), Target::OpenVat(player));
    let scene = Scene::open(model.write(folder.path().join("m.glb")), &ImportOptions::default())?;
    let mut options = target.defaults();
    change(&mut options);
    let output = Output::new(folder.path(), "m").for_target(target, Vec::new());
    let warnings = scene.bake_to_files(&options, &output, Progress::NONE)?.warnings;
    let file = |name: &str| folder.path().join("m_vat").join(name);
    assert_eq!(fs::read_dir(file("")).unwrap().count(), if player == OpenVatPlayer::Godot { 5 } else { 3 });

    let layer = read_first_flat_layer_from_file(file("m_vat.exr")).unwrap().layer_data;
    let [b, g, r] = [0, 1, 2].map(|at| layer.channel_data.list[at].sample_data.values_as_f32());
    let pixels = r.zip(g).zip(b).map(|((r, g), b)| vec3(r, g, b)).collect();
    let text = fs::read_to_string(file("m-remap_info.json")).unwrap();
    let (node, vertices) = read_mesh(&fs::read(file("m.glb")).unwrap());
    Ok(Files { info: text.parse().unwrap(), text, node, vertices, size: layer.size.into(), pixels, warnings })
}

fn read_mesh(glb: &[u8]) -> (Affine3A, Vec<Vertex>) {
    let (json, binary) = glb[20..].split_at(bytemuck::pod_read_unaligned::<u32>(&glb[12..16]) as usize);
    let json: Value = serde_json::from_slice(json).unwrap();
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let mut vertices = Vec::new();
    for primitive in json["meshes"][0]["primitives"].as_array().unwrap() {
        let [positions, normals, _, lookups] = ["POSITION", "NORMAL", "TEXCOORD_0", "TEXCOORD_1"].map(|name| {
            let view =
                &json["bufferViews"][number(&json["accessors"][number(&primitive["attributes"][name])]["bufferView"])];
            bytemuck::pod_collect_to_vec::<u8, f32>(
                &binary[8 + number(&view["byteOffset"])..][..number(&view["byteLength"])],
            )
        });
        vertices.extend((0..lookups.len() / 2).map(|at| Vertex {
            position: Vec3::from_slice(&positions[at * 3..]),
            normal: Vec3::from_slice(&normals[at * 3..]),
            lookup: Vec2::from_slice(&lookups[at * 2..]),
        }));
    }
    let node = &json["nodes"][0];
    let scale = serde_json::from_value(node["scale"].clone()).unwrap_or(Vec3::ONE);
    let rotation = serde_json::from_value(node["rotation"].clone()).unwrap_or(Quat::IDENTITY);
    (Affine3A::from_scale_rotation_translation(scale, rotation, Vec3::ZERO), vertices)
}

impl Files {
    /// The position and normal that a player shows for a row, in the scene.
    fn decode(&self, player: OpenVatPlayer, vertex: &Vertex, row: usize) -> (Vec3, Vec3) {
        let (width, height) = self.size;
        let centre = vertex.lookup * Vec2::new(width as f32, height as f32);
        assert!(centre.fract().abs_diff_eq(Vec2::splat(0.5), 1e-3), "{centre} is not the centre of a texel");
        let pixel = |down: usize| self.pixels[(centre.y as usize + row + down) * width + centre.x as usize];
        let [min, max]: [Vec3; 2] =
            ["Min", "Max"].map(|end| serde_json::from_value(self.info["os-remap"][end].clone()).unwrap());
        let (offset, normal) = (min + pixel(0) * (max - min), pixel(height / 2) * 2.0 - 1.0);
        // Unity mirrors X in both the mesh and the offset, which cancels.
        let y_up = |stored: Vec3| vec3(stored.x, stored.z, -stored.y);
        let (offset, normal) =
            if player == OpenVatPlayer::Unity { (offset * 0.01, normal) } else { (y_up(offset), y_up(normal)) };
        (self.node.transform_point3(vertex.position + offset), self.node.transform_vector3(normal).normalize())
    }

    /// The rows that a player steps through, from the clip's time 0.
    fn rows(&self, player: OpenVatPlayer, clip: &str) -> Vec<usize> {
        let entry = &self.info["animations"][clip];
        let [start, end] = ["startFrame", "endFrame"].map(|key| entry[key].as_u64().unwrap() as usize);
        match (player, entry["looping"].as_bool().unwrap()) {
            (OpenVatPlayer::Bevy, true) => [end].into_iter().chain(start + 1..end).collect(),
            (OpenVatPlayer::Bevy, false) => (start..=end).collect(),
            (OpenVatPlayer::Godot, true) => (start - 1..end - 1).collect(),
            _ => (start - 1..end).collect(),
        }
    }

    /// The farthest that any vertex is from the source's in any frame.
    fn worst_error(&self, player: OpenVatPlayer, turns: &[(&str, Vec3, f32)]) -> f32 {
        let source = stock::lopsided_shape().and(&Shape::cube().moved(Vec3::X)).positions;
        let mut worst = 0f32;
        for &(clip, axis, angle) in turns {
            let rows = self.rows(player, clip);
            assert_eq!(self.info["animations"][clip]["framerate"], 30);
            assert_eq!(rows.len(), if angle == TAU { 30 } else { 31 }, "{player:?} {clip}");
            for (vertex, (frame, &row)) in
                self.vertices.iter().flat_map(|v| rows.iter().enumerate().map(move |row| (v, row)))
            {
                let rest = self.node.transform_point3(vertex.position);
                assert!(source.iter().any(|corner| corner.distance(rest) < 1e-5));
                let turn = Quat::from_axis_angle(axis, angle * frame as f32 / 30.0);
                let (position, normal) = self.decode(player, vertex, row);
                worst = worst.max(position.distance(turn * rest));
                let degrees = normal.angle_between(turn * self.node.transform_vector3(vertex.normal)).to_degrees();
                assert!(degrees < 1.5, "{player:?} {clip} frame {frame}: a normal is {degrees} degrees off");
            }
        }
        worst
    }
}

#[test]
fn every_player_finds_the_source_in_every_frame() {
    for player in [OpenVatPlayer::Unity, OpenVatPlayer::Unreal, OpenVatPlayer::Godot, OpenVatPlayer::Bevy] {
        let turns = if player == OpenVatPlayer::Unreal { &TURNS[3..] } else { &TURNS };
        let files = export(&model(turns), player, |_| ()).unwrap();
        let worst = files.worst_error(player, turns);
        println!("{player:?}: {worst}");
        // Half floats are good to a 4096th of each axis's range, which here is under 3.
        assert!(worst < 3f32.sqrt() * 3.0 / 4096.0, "{player:?}: {worst}");
        assert_eq!(files.info["os-remap"]["Frames"], 31 * turns.len());
        assert_eq!(files.size.1, 2 * 31 * turns.len());
        assert!(turns.iter().map(|turn| files.text.find(&Value::from(turn.0).to_string()).unwrap()).is_sorted());
    }
}

#[test]
fn a_wide_mesh_wraps_into_bands_and_floats_are_finer() {
    let turns = &TURNS[..1];
    let mut model = model(turns);
    let second = model.part("more", &Shape { normals: Vec::new(), ..stock::lopsided_shape() });
    model.attach(second, 0);
    let narrow = |options: &mut BakeOptions| (options.max_texture_size, options.format) = (130, TextureFormat::Exr);
    let files = export(&model, OpenVatPlayer::Bevy, narrow).unwrap();
    assert_eq!(files.size.1, 2 * 2 * 31);
    assert!(files.worst_error(OpenVatPlayer::Bevy, turns) < 5e-5);
}

#[test]
fn still_axes_single_poses_and_jumps_stay_playable() {
    let mut model = stock::sliding(&Shape::cube());
    model.clip("pose").translate(0, &[(0.0, Vec3::X)]);
    model.clip("jump").interpolation("STEP").translate(0, &[(0.0, Vec3::ZERO), (0.31, Vec3::X), (1.0, Vec3::X)]);
    let files = export(&model, OpenVatPlayer::Godot, |_| ()).unwrap();
    assert!(files.pixels.iter().all(|pixel| pixel.is_finite()));
    let moved = |clip: &str, frame: usize| {
        let (vertex, row) = (&files.vertices[0], files.rows(OpenVatPlayer::Godot, clip)[frame]);
        files.decode(OpenVatPlayer::Godot, vertex, row).0 - vertex.position
    };
    for (clip, frame, offset) in [("pose", 0, Vec3::X), ("jump", 9, Vec3::ZERO), ("jump", 10, Vec3::X)] {
        assert!(moved(clip, frame).abs_diff_eq(offset, 1e-3), "{clip} {frame}");
    }
    assert!(files.warnings.contains(&Warning::SmoothedJumps(vec!["jump".into()])));
}

#[test]
fn what_a_player_would_play_wrong_is_refused() {
    let refusal =
        |player, change: fn(&mut BakeOptions)| export(&model(&TURNS), player, change).err().unwrap().to_string();
    assert!(refusal(OpenVatPlayer::Unreal, |_| ()).contains("choose one with --clip"));
    assert!(refusal(OpenVatPlayer::Bevy, |options| options.max_texture_size = 200).contains("--max-texture-size"));

    let mut slow = Model::new();
    let node = slow.part("part", &Shape::cube());
    slow.clip("slow").turn(node, Vec3::Y, 10.0, 0.8);
    let at_one_fps = |player| export(&slow, player, |options| options.rate = Rate::Fps(1.0));
    assert!(at_one_fps(OpenVatPlayer::Godot).err().unwrap().to_string().contains("raise --fps"));
    let rate = at_one_fps(OpenVatPlayer::Bevy).unwrap().info["animations"]["slow"]["framerate"].as_f64().unwrap();
    assert!((rate - 1.25).abs() < 1e-6);
}
