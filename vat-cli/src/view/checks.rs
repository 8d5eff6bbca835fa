//! Views for checking a bake, which replace the characters' materials: normals, levels of detail and error.

use std::sync::Arc;

use anyhow::ensure;
use bytemuck::{Pod, Zeroable};
use egui::Color32;
use vat_core::glam::{Mat4, Vec3};
use vat_core::{Bake, Scene};
use vat_runtime::offscreen::Gpu;
use vat_runtime::{Batch, VERTEX_LAYOUTS, wgpu};

use super::watch::Watch;
use crate::paint;
use crate::showcase::{Orbit, Studio, size};

const LABEL: Option<&str> = Some("vat checks");
/// From the full mesh on.
pub const LEVEL_COLORS: [Color32; 8] = [
    Color32::from_rgb(245, 245, 245),
    Color32::from_rgb(70, 130, 255),
    Color32::from_rgb(40, 200, 110),
    Color32::from_rgb(250, 220, 40),
    Color32::from_rgb(255, 130, 30),
    Color32::from_rgb(235, 45, 60),
    Color32::from_rgb(200, 70, 220),
    Color32::from_rgb(110, 80, 60),
];
/// Errors as shares of the model's diagonal. The scale is fixed, so a good bake is blue and not red where it is worst.
pub const ERROR_COLORS: [(f32, Color32); 4] = [
    (3e-4, Color32::from_rgb(50, 100, 240)),
    (1e-3, Color32::from_rgb(40, 200, 130)),
    (3e-3, Color32::from_rgb(250, 220, 40)),
    (1e-2, Color32::from_rgb(240, 40, 40)),
];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shading {
    #[default]
    Materials = 0,
    Normals = 1,
    Levels = 2,
    Error = 3,
}

impl Shading {
    pub const ALL: [Shading; 4] = [Shading::Materials, Shading::Normals, Shading::Levels, Shading::Error];
}

/// The error of every vertex in every clip, which is measured when it is first looked at.
pub enum ErrorColors {
    NoSource,
    NotAsked(Arc<Scene>),
    Measuring(Watch<wgpu::Texture>),
    Ready(wgpu::Texture),
    Failed(String),
}

impl ErrorColors {
    pub fn new(scene: Option<Scene>) -> ErrorColors {
        scene.map(Arc::new).map_or(ErrorColors::NoSource, ErrorColors::NotAsked)
    }

    /// Begins the measurement, or takes in its result.
    pub fn ask(&mut self, gpu: &Gpu, bake: &Arc<Bake>) {
        match self {
            ErrorColors::NotAsked(scene) => {
                let (gpu, bake, scene) = (gpu.clone(), Arc::clone(bake), Arc::clone(scene));
                *self = ErrorColors::Measuring(Watch::start(Vec::new(), move |_, progress| {
                    upload_errors(&gpu, &bake, &bake.column_errors(&scene, progress)?)
                }));
            }
            ErrorColors::Measuring(watch) => {
                if let Some(result) = watch.take() {
                    *self = result.map_or_else(|error| ErrorColors::Failed(format!("{error:#}")), ErrorColors::Ready);
                }
            }
            _ => {}
        }
    }
}

fn error_color(share: f32) -> Color32 {
    let above = ERROR_COLORS.partition_point(|&(stop, _)| stop < share).clamp(1, ERROR_COLORS.len() - 1);
    let [(low, from), (high, to)] = [ERROR_COLORS[above - 1], ERROR_COLORS[above]];
    from.lerp_to_gamma(to, (share / low).log(high / low).clamp(0.0, 1.0))
}

fn upload_errors(gpu: &Gpu, bake: &Bake, clips: &[Vec<f32>]) -> anyhow::Result<wgpu::Texture> {
    let (diagonal, side) = (size(bake.animation().bounds), gpu.device.limits().max_texture_dimension_2d as usize);
    let mut colors: Vec<_> = clips.iter().flatten().map(|error| error_color(error / diagonal)).collect();
    let [width, height] = [colors.len().min(side), colors.len().div_ceil(side)];
    ensure!(height <= side, "there are too many clips and vertices to show at once; choose some with --clip");
    colors.resize(width * height, Color32::BLACK);
    let size = [width as u32, height as u32];
    let texture = paint::texture(gpu, size);
    paint::write(gpu, &texture, [0, 0], size, &colors);
    Ok(texture)
}

/// `Check` in `checks.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniform {
    world_to_clip: Mat4,
    eye: Vec3,
    shading: u32,
    levels: [[f32; 4]; 8],
    columns: u32,
    padding: [u32; 3],
}

pub struct Checks {
    gpu: Gpu,
    /// For smooth parts and for flat ones.
    pipelines: [wgpu::RenderPipeline; 2],
    layout: wgpu::BindGroupLayout,
    uniform: wgpu::Buffer,
    /// Stands in until errors are measured.
    grey: wgpu::Texture,
}

impl Checks {
    pub fn new(Studio { gpu, stage, .. }: &Studio) -> Checks {
        let (device, target) = (&gpu.device, Studio::target());
        let (ty, sample_type) =
            (wgpu::BufferBindingType::Uniform, wgpu::TextureSampleType::Float { filterable: false });
        let bindings = [
            (0, wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }),
            (1, wgpu::BindingType::Texture { sample_type, view_dimension: Default::default(), multisampled: false }),
        ];
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let entries =
            &bindings.map(|(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None });
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: LABEL, entries });
        let bind_group_layouts = &[Some(stage.layout()), Some(&layout)];
        let groups =
            device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() });
        let source = wgpu::ShaderSource::Wgsl((stage.wgsl() + include_str!("checks.wgsl")).into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: LABEL, source });
        let pipelines = [0.0, 1.0].map(|flat| {
            let compilation_options =
                wgpu::PipelineCompilationOptions { constants: &[("FLAT", flat)], ..Default::default() };
            let (entry_point, buffers, targets) = (None, &VERTEX_LAYOUTS, &[target.color.map(Into::into)]);
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: LABEL,
                layout: Some(&groups),
                vertex: wgpu::VertexState { module, entry_point, buffers, compilation_options: Default::default() },
                fragment: Some(wgpu::FragmentState { module, entry_point, targets, compilation_options }),
                depth_stencil: target.depth.clone(),
                multisample: target.multisample,
                primitive: Default::default(),
                cache: None,
                multiview_mask: None,
            })
        });
        let (size, usage) = (size_of::<Uniform>() as u64, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        let uniform =
            device.create_buffer(&wgpu::BufferDescriptor { label: LABEL, size, usage, mapped_at_creation: false });
        let grey = paint::texture(gpu, [1, 1]);
        paint::write(gpu, &grey, [0, 0], [1, 1], &[Color32::GRAY]);
        Checks { gpu: gpu.clone(), pipelines, layout, uniform, grey }
    }

    /// Gives what draws a batch of this frame and counts its draws.
    pub fn disguise(
        &self,
        shading: Shading,
        orbit: &Orbit,
        errors: &ErrorColors,
        bake: &Bake,
    ) -> impl Fn(&mut wgpu::RenderPass, &Batch) -> usize + use<> {
        let last_column = bake.mesh().primitives.iter().flat_map(|primitive| &primitive.columns).max();
        let uniform = Uniform {
            world_to_clip: orbit.world_to_clip(),
            eye: orbit.eye(),
            shading: shading as u32,
            levels: LEVEL_COLORS.map(Color32::to_normalized_gamma_f32),
            columns: last_column.map_or(0, |last| last + 1),
            padding: [0; 3],
        };
        self.gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&uniform));
        let errors = if let ErrorColors::Ready(texture) = errors { texture } else { &self.grey };
        let errors = errors.create_view(&Default::default());
        let resources = [self.uniform.as_entire_binding(), wgpu::BindingResource::TextureView(&errors)];
        let (group, pipelines) = (paint::bind_group(&self.gpu.device, &self.layout, resources), self.pipelines.clone());
        move |pass, batch| {
            pass.set_bind_group(1, &group, &[]);
            batch.bind(pass);
            let parts = batch.model.parts().iter().filter(|part| !batch.indices(part).is_empty());
            parts.fold(0, |draws, part| {
                pass.set_pipeline(&pipelines[usize::from(part.flat)]);
                batch.draw(pass, part);
                draws + 1
            })
        }
    }
}

#[cfg(test)]
mod tests {
    use vat_core::format::Encoding;
    use vat_core::{BakeOptions, ImportOptions, Progress, Rate};

    use super::*;

    #[test]
    fn a_coarse_wave_is_off_at_the_hand_as_far_as_verify_says_and_not_at_the_feet() {
        let import = ImportOptions { clips: vec!["wave".into()], ..Default::default() };
        let scene = Scene::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/robot.glb"), &import).unwrap();
        for encoding in [Encoding::Vertices, Encoding::Bones] {
            let options = BakeOptions { rate: Rate::Fps(4.0), lods: 0, encoding, ..Default::default() };
            let bake = scene.bake(&options, Progress::NONE).unwrap().bake;
            let errors = bake.column_errors(&scene, Progress::NONE).unwrap().remove(0);
            let worst = bake.verify(&scene, Progress::NONE).unwrap()[0].position.max;
            let places = bake.pose(0, 0.0).positions;
            let within = |heights: std::ops::Range<f32>| {
                let inside = errors.iter().zip(&places).filter(|(_, place)| heights.contains(&place.y));
                inside.map(|(&error, _)| error).reduce(f32::max).unwrap()
            };
            assert!((within(0.3..9.0) / worst - 1.0).abs() < 1e-5 && within(-1.0..0.03) < worst / 10.0);
        }
    }

    #[test]
    fn the_legend_s_errors_get_the_legend_s_colours_and_the_scale_has_two_ends() {
        ERROR_COLORS.iter().for_each(|&(share, color)| assert_eq!(error_color(share), color));
        assert_eq!([0.0, f32::INFINITY].map(error_color), [ERROR_COLORS[0].1, ERROR_COLORS[3].1]);
    }
}
