//! The scene that shows a bake off: a crowd on a floor, under a sun with shadows.

use serde_json::json;
use vat_core::Bake;
use vat_core::format::{Appearance, Bounds, Mesh, Primitive};
use vat_core::glam::camera::rh::proj::directx::{orthographic, perspective_infinite_reverse};
use vat_core::glam::camera::rh::view::{look_at_mat4, look_to_mat4};
use vat_core::glam::{Affine3A, BVec3, Mat4, Quat, Vec3, vec3};
use vat_runtime::offscreen::Canvas;
use vat_runtime::{Crowd, Instance, Light, Play, Renderer, Result, Stage, Target, View, wgpu};

const SHADOW_SIDE: u32 = 2048;
const FIELD_OF_VIEW: f32 = 0.5;
const TO_CAMERA: Vec3 = vec3(0.22, 0.58, 1.0);
const TEAMS: [[f32; 4]; 5] =
    [[1.0; 4], [0.12, 0.42, 0.95, 1.0], [1.0, 0.72, 0.1, 1.0], [0.1, 0.68, 0.45, 1.0], [0.9, 0.12, 0.14, 1.0]];

/// Who is in the crowd.
#[derive(Clone, Copy)]
pub struct Cast {
    pub count: usize,
    /// Each plays another clip if there is none.
    pub clip: Option<usize>,
    /// All are out of step if there is none.
    pub time: Option<f64>,
}

pub struct Showcase {
    pub crowd: Crowd,
    renderer: Renderer,
    floor: Crowd,
    /// Points round all that the characters do.
    hull: Vec<Vec3>,
    camera: View,
    sun: View,
    shadow_map: Canvas,
}

impl Showcase {
    pub const BACKGROUND: wgpu::Color = wgpu::Color { r: 0.5, g: 0.6, b: 0.72, a: 1.0 };

    /// `target` must have reversed depth.
    pub fn new(device: &wgpu::Device, stage: &Stage, target: Target, bake: &Bake, cast: Cast) -> Result<Showcase> {
        let renderer = Renderer::new(stage);
        let model = renderer.load(bake)?;
        model.tint_only(team_material(&bake.mesh().appearance).as_slice())?;
        let mut crowd = Crowd::new(&model);
        let ground = populate(&mut crowd, bake, cast)?;
        let boxes = crowd.ids().map(|id| crowd.bounds(id)).collect::<Result<Vec<_>>>()?;
        let hull: Vec<_> = boxes.into_iter().flat_map(corners).collect();

        let bounds = Bounds::around(hull.iter().copied());
        let mut floor = Crowd::new(&renderer.load_still(&floor_mesh())?);
        let (reach, centre) = (Vec3::splat(size(bounds) * 20.0), bounds.centre().with_y(ground));
        let place = Affine3A::from_scale_rotation_translation(reach, Quat::IDENTITY, centre);
        floor.spawn(Instance::new(place, Play::looping(0)))?;

        let to_sun = look_to_mat4(Vec3::ZERO, -Light::default().to_sun.normalize(), Vec3::Y);
        let Bounds { min, max } = Bounds::around(hull.iter().map(|&point| to_sun.transform_point3(point)));
        let margin = size(bounds) * 0.02;
        // Shadows reach past the characters, so the far plane does too.
        let (min, max, far) = (min - margin, max + margin, size(bounds) * 2.0 - min.z);
        let sun =
            View::new(&renderer, Target::depth_only(), orthographic(min.x, max.x, min.y, max.y, -max.z, far) * to_sun);
        let shadow_map = Canvas::new(device, sun.target(), [SHADOW_SIDE; 2])?;
        let mut camera = View::new(&renderer, target, Mat4::IDENTITY);
        shadow_map.depth.iter().for_each(|map| camera.set_shadow(map, &sun));
        Ok(Showcase { crowd, renderer, floor, hull, camera, sun, shadow_map })
    }

    /// Puts the camera as near as it can be with everyone in the picture, whatever the model's units.
    pub fn frame_all(&mut self, aspect: f32) {
        let bounds = Bounds::around(self.hull.iter().copied());
        let turn = look_at_mat4(bounds.centre(), bounds.centre() - TO_CAMERA.normalize(), Vec3::Y);
        let slope = vec3(aspect, 1.0, 0.0) * (FIELD_OF_VIEW / 2.0).tan() * 0.97;
        // Each side of the view's pyramid touches the crowd; the apex is where the sides meet.
        let turned = self.hull.iter().map(|&point| turn.transform_point3(point));
        let sides = Bounds::around(turned.flat_map(|point| [point - slope * point.z, point + slope * point.z]));
        let distance = (sides.size() / slope / 2.0).truncate().max_element().max(size(bounds) * 0.1);
        let eye = Mat4::from_translation(-sides.centre().with_z(distance));
        self.camera.set_camera(perspective_infinite_reverse(FIELD_OF_VIEW, aspect, distance / 100.0) * eye * turn);
    }

    pub fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, canvas: &Canvas) {
        self.crowd.prepare();
        self.floor.prepare();
        self.renderer.render(&mut self.shadow_map.pass(encoder), &self.sun, &[&self.crowd]);
        self.renderer.render(&mut canvas.pass(encoder), &self.camera, &[&self.crowd, &self.floor]);
    }
}

/// A length to scale the scene by, even for a model that is a point.
fn size(bounds: Bounds) -> f32 {
    if bounds.diagonal() > 0.0 { bounds.diagonal() } else { 1.0 }
}

fn corners(bounds: Bounds) -> [Vec3; 8] {
    std::array::from_fn(|at| Vec3::select(BVec3::new(at & 1 > 0, at & 2 > 0, at & 4 > 0), bounds.max, bounds.min))
}

/// Fills staggered rows, and gives the height of the ground.
fn populate(crowd: &mut Crowd, bake: &Bake, cast: Cast) -> Result<f32> {
    let clips = &bake.animation().clips;
    let clip_of = |index: usize| cast.clip.unwrap_or(index % clips.len());
    // The median, so that one clip that leaps or sinks does not set the scale for all.
    let typical = |measure: &dyn Fn(Bounds) -> f32| {
        let mut all: Vec<_> =
            (0..cast.count.min(clips.len())).map(|index| measure(clips[clip_of(index)].bounds)).collect();
        all.sort_by(f32::total_cmp);
        all[(all.len() - 1) / 2]
    };
    let across = typical(&|bounds| bounds.size().x.max(size(bounds) * 0.55)) * 1.15;
    let along = typical(&|bounds| bounds.size().z.max(size(bounds) * 0.65)) * 1.15;
    let columns = ((cast.count as f32 * 1.15 * along / across).sqrt().round() as usize).clamp(1, cast.count);
    for index in 0..cast.count {
        let (column, row, clip) = (index % columns, index / columns, clip_of(index));
        let place = vec3((column as f32 + (row % 2) as f32 / 2.0) * across, 0.0, row as f32 * -along);
        let play =
            cast.time.map_or(Play::looping(clip), |time| Play::once(clip).time(time.clamp(0.0, clips[clip].duration)));
        crowd.spawn(Instance {
            tint: TEAMS[(index + index / clips.len() + row) % TEAMS.len()],
            ..Instance::new(place, play)
        })?;
    }
    Ok(typical(&|bounds| bounds.min.y - size(bounds) * 1e-3))
}

/// A pale material with no map takes a team's colour well. Tinting any other would only muddy the model.
fn team_material(appearance: &Appearance) -> Option<&str> {
    let pale = appearance.materials.iter().find(|material| {
        let pbr = &material["pbrMetallicRoughness"];
        pbr["baseColorTexture"].is_null() && (0..3).all(|channel| pbr["baseColorFactor"][channel].as_f64() > Some(0.75))
    });
    pale?["name"].as_str()
}

fn floor_mesh() -> Mesh {
    let positions = vec![vec3(-1.0, 0.0, -1.0), vec3(-1.0, 0.0, 1.0), vec3(1.0, 0.0, 1.0), vec3(1.0, 0.0, -1.0)];
    let (indices, normals) = (vec![0, 1, 2, 0, 2, 3], Some(vec![Vec3::Y; 4]));
    let pbr = json!({ "baseColorFactor": [0.46, 0.48, 0.5, 1.0], "metallicFactor": 0 });
    Mesh {
        primitives: vec![Primitive { material: Some(0), indices, positions, normals, ..Default::default() }],
        appearance: Appearance { materials: vec![json!({ "pbrMetallicRoughness": pbr })], ..Default::default() },
    }
}
