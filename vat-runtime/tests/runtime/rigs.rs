//! The models that the tests play.

use std::convert::identity;
use std::io::Cursor;
use std::sync::LazyLock;
use std::time::Duration;

use vat_runtime::Bake;
use vat_runtime::glam::{Mat4, Vec3, vec2, vec3};
use vat_runtime::offscreen::RgbaImage;
use vat_runtime::vat_core::format::Encoding;
use vat_runtime::vat_core::{BakeOptions, Progress, Rate, Scene};
use vat_testkit::{Model, Shape, data_uri, json};

pub const ENCODINGS: [Encoding; 2] = [Encoding::Vertices, Encoding::Bones];
pub const MONTH: Duration = Duration::from_secs(30 * 24 * 3600);
pub const ROBOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/robot.glb");
/// What every texel of the limb's normal map says.
pub const LEAN: Vec3 = Vec3::new(0.48, -0.6, 0.64);

pub fn robot_scene() -> &'static Scene {
    static SCENE: LazyLock<Scene> = LazyLock::new(|| Scene::open(ROBOT, &Default::default()).unwrap());
    &SCENE
}

pub fn robot_as(encoding: Encoding) -> Bake {
    robot_scene().bake(&BakeOptions { encoding, ..Default::default() }, Progress::NONE).unwrap().bake
}

pub fn robot() -> &'static Bake {
    static BAKE: LazyLock<Bake> = LazyLock::new(|| robot_as(Encoding::Vertices));
    &BAKE
}

/// A square image.
pub fn png(texels: &[[u8; 4]]) -> Vec<u8> {
    let (side, mut file) = (texels.len().isqrt() as u32, Cursor::new(Vec::new()));
    RgbaImage::from_raw(side, side, texels.concat()).unwrap().write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

fn bake(model: &Model, options: BakeOptions) -> Bake {
    Scene::from_bytes(model.glb(), &Default::default()).unwrap().bake(&options, Progress::NONE).unwrap().bake
}

/// Twelve vertices with no symmetry, on six joints and five morph targets.
///
/// Its clips turn about X, Y and Z while stretching and morphing; jump on a frame, between frames and at the end;
/// and last no time at all.
pub fn lopsided(encoding: Encoding) -> Bake {
    let mut random = fastrand::Rng::with_seed(5);
    let mut vectors = |count, map: fn(Vec3) -> Vec3| -> Vec<Vec3> {
        (0..count).map(|_| map(Vec3::from([(); 3].map(|()| random.f32() - 0.4)))).collect()
    };
    let all_six = (0..).zip([0.6, 0.1, 0.1, 0.1, 0.06, 0.04]).collect();
    let shape = Shape {
        positions: vectors(12, identity),
        normals: vectors(12, Vec3::normalize),
        indices: (0..12).collect(),
        influences: [all_six, vec![(1, 1.0)], vec![(2, 0.8), (3, 0.2)]].into_iter().cycle().take(12).collect(),
        morphs: (0..5).map(|_| (vectors(12, |nudge| nudge * 0.2), vectors(12, |nudge| nudge * 0.2))).collect(),
        ..Shape::default()
    };
    let mut model = Model::new();
    let body = model.part("body", &shape);
    let joints = ["x", "y", "z", "stretch", "shift", "tumble"].map(|name| model.joint(name, body, Vec3::ZERO));
    model.skin(body, &joints.map(|joint| (joint, Mat4::IDENTITY)));

    let ([x, y, z, stretch, shift, tumble], times) = (joints, [0.0, 0.4, 1.0]);
    let mut turn = model.clip("turn");
    for (joint, axis) in [(x, Vec3::X), (y, Vec3::Y), (z, Vec3::Z), (tumble, Vec3::ONE.normalize())] {
        turn.turn(joint, axis, 130.0, 1.0);
    }
    turn.values(stretch, "scale", &times, &vectors(3, |scale| scale + 1.0));
    turn.values(shift, "translation", &times, &vectors(3, identity));
    turn.values(body, "weights", &times, &std::array::from_fn::<_, 15, _>(|at| (at * 7 % 10) as f32 / 10.0));
    let leaps = [0.0, 0.25, 0.3137, 0.32, 0.5];
    model.clip("leap").turn(z, Vec3::Z, 80.0, 0.5).interpolation("STEP").values(
        y,
        "translation",
        &leaps,
        &vectors(5, identity),
    );
    model.clip("pose").translate(z, &[(0.0, Vec3::ONE)]);
    bake(&model, BakeOptions { encoding, rate: Rate::Fps(12.0), sockets: vec!["y".into()], ..Default::default() })
}

/// A normal-mapped plank facing +Z that rolls half a turn about Z in one second.
pub fn rolling_limb() -> Bake {
    let plank = Shape::ribbon(6).mapped(|at| vec2(at.x, 1.0 - at.y)).transformed(Mat4::from_scale(vec3(1.0, 2.0, 1.0)));
    let (mut model, texel) =
        (Model::new(), (LEAN * 127.5 + 128.0).extend(255.0).to_array().map(|channel| channel as u8));
    let limb = model.part("limb", &plank.moved(vec3(-0.4, -0.7, 0.0)));
    model.add("images", json!({ "uri": data_uri("image/png", &png(&[texel])) }));
    model.add("textures", json!({ "source": 0 }));
    model.add("materials", json!({ "normalTexture": { "index": 0 }, "pbrMetallicRoughness": { "metallicFactor": 0 } }));
    model.primitive_mut(limb)["material"] = json!(0);
    model.clip("roll").turn(limb, Vec3::Z, 180.0, 1.0);
    bake(&model, BakeOptions::default())
}
