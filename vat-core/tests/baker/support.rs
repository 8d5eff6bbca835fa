//! Baking in one line, and comparing what plays with a shape worked out by hand.

use std::path::Path;

pub use vat_core::format::{Clip, Encoding, TextureFormat};
pub use vat_core::glam::{Mat4, Quat, Vec2, Vec3, vec3};
pub use vat_core::{Bake, BakeOptions, Error, ImportOptions, Output, Progress, Rate, Result, RootMotion, Scene};
pub use vat_core::{Tolerance, Warning, Written};
pub use vat_testkit::{Folder, Model, Shape, Value, assert_says, json, stock};

pub const ENCODINGS: [Encoding; 2] = [Encoding::Vertices, Encoding::Bones];
/// Every way to store a bake.
pub const STORAGES: [(Encoding, TextureFormat); 5] = [
    (Encoding::Vertices, TextureFormat::Png),
    (Encoding::Vertices, TextureFormat::Exr),
    (Encoding::Vertices, TextureFormat::ExrHalf),
    (Encoding::Bones, TextureFormat::Png),
    (Encoding::Bones, TextureFormat::Exr),
];
/// What is promised at stored frames: a share of the model's diagonal, and an angle.
pub const SHARE: f32 = 1e-4;
pub const DEGREES: f32 = 1.5;

pub fn fps(fps: f32) -> BakeOptions {
    BakeOptions { rate: Rate::Fps(fps), ..BakeOptions::default() }
}

pub fn within(length: f32) -> BakeOptions {
    BakeOptions { rate: Rate::MaxError(Tolerance::Length(length)), ..BakeOptions::default() }
}

pub fn strings(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}

pub fn from_bytes(file: impl Into<Vec<u8>>) -> Result<Scene> {
    Scene::from_bytes(file.into(), &ImportOptions::default())
}

pub fn import(model: &Model) -> Result<Scene> {
    from_bytes(model.glb())
}

pub fn open(path: &Path) -> Result<Scene> {
    Scene::open(path, &ImportOptions::default())
}

pub fn try_bake(model: &Model, options: &BakeOptions) -> Result<Bake> {
    Ok(import(model)?.bake(options, Progress::NONE)?.bake)
}

pub fn bake(model: &Model, options: &BakeOptions) -> Bake {
    try_bake(model, options).unwrap()
}

/// At 30 frames a second.
pub fn bake_scene(scene: &Scene) -> Bake {
    scene.bake(&fps(30.0), Progress::NONE).unwrap().bake
}

pub fn clip<'a>(bake: &'a Bake, name: &str) -> &'a Clip {
    &bake.animation().clips[bake.animation().clip_index(name).unwrap()]
}

pub fn clip_names(scene: &Scene) -> Vec<String> {
    scene.summary().clips.into_iter().map(|clip| clip.name).collect()
}

pub trait BakeFolder {
    /// Where `a.vat.json` and its files go.
    fn output(&self) -> Output;

    fn bake(&self, model: &Model, options: &BakeOptions) -> Written {
        import(model).unwrap().bake_to_files(options, &self.output(), Progress::NONE).unwrap()
    }
}

impl BakeFolder for Folder {
    fn output(&self) -> Output {
        Output::new(self.join(""), "a")
    }
}

/// Bakes to files and reads them.
pub fn stored(model: &Model, options: &BakeOptions) -> Bake {
    let folder = Folder::new();
    Bake::open(folder.bake(model, options).path).unwrap()
}

/// Asserts that something failed with a message that has all the words.
#[track_caller]
pub fn assert_refused<T>(result: Result<T>, words: &[&str]) {
    let Err(error) = result else { panic!("accepted, instead of refused with {words:?}") };
    assert_says(error, words);
}

/// Each corner's position and normal.
type Triangle = [(Vec3, Vec3); 3];

/// Leaves out triangles that have collapsed, as hidden parts do. Without normals, faces are flat.
fn triangles(positions: &[Vec3], normals: Option<&[Vec3]>, corners: &[u32]) -> Vec<Triangle> {
    let triangle = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| positions[corner as usize]);
        let face = (b - a).cross(c - a);
        let normal = |corner: usize| normals.map_or(face.normalize(), |normals| normals[corner]);
        (face.length() > 1e-7).then(|| corners.map(|corner| (positions[corner as usize], normal(corner as usize))))
    };
    corners.as_chunks().0.iter().filter_map(triangle).collect()
}

/// Asserts that a clip shows exactly the triangles of `wanted` at `time`, wound and lit the same way.
#[track_caller]
pub fn assert_shows(bake: &Bake, clip: &str, time: f64, wanted: &Shape) {
    let pose = bake.pose(bake.animation().clip_index(clip).unwrap(), time);
    let mut played = Vec::new();
    for primitive in &bake.mesh().primitives {
        let corners: Vec<_> = primitive.indices.iter().map(|&vertex| primitive.columns[vertex as usize]).collect();
        played.extend(triangles(&pose.positions, primitive.normals.as_ref().map(|_| &pose.normals[..]), &corners));
    }
    let normals = Some(&wanted.normals[..]).filter(|normals| !normals.is_empty());
    let (wanted, reach) = (triangles(&wanted.positions, normals, &wanted.indices), bake.animation().bounds.diagonal());
    let context = format!("{:?}, clip {clip:?} at {time} s", bake.animation().encoding);
    assert_eq!(played.len(), wanted.len(), "triangles in {context}");
    for triangle in wanted {
        let close = |(a, b): (&(Vec3, Vec3), &(Vec3, Vec3))| {
            a.0.distance(b.0) <= SHARE * reach && a.1.distance(b.1) <= DEGREES.to_radians()
        };
        let same =
            |other: &Triangle| (0..3).any(|turn| triangle.iter().zip(other.iter().cycle().skip(turn)).all(close));
        let found = played.iter().position(same);
        played.swap_remove(found.unwrap_or_else(|| panic!("{context} lacks {triangle:?}; it has {played:?}")));
    }
}

pub fn turned(shape: &Shape, axis: Vec3, degrees: f32) -> Shape {
    shape.clone().transformed(Mat4::from_axis_angle(axis, degrees.to_radians()))
}

pub fn scaled(shape: &Shape, scale: Vec3) -> Shape {
    shape.clone().transformed(Mat4::from_scale(scale))
}

/// Asserts that the clip `slide` of [`stock::sliding`] plays `shape`.
#[track_caller]
pub fn assert_slides(bake: &Bake, shape: &Shape) {
    assert_shows(bake, "slide", 0.5, &shape.clone().moved(Vec3::X * 0.5));
}
