//! The benchmark's scene: a square of characters, seen from above the middle of one edge.

use vat_runtime::glam::camera::rh::proj::directx::perspective_infinite_reverse;
use vat_runtime::glam::camera::rh::view::look_at_mat4;
use vat_runtime::glam::{Mat4, Vec3, vec3};
use vat_runtime::offscreen::Gpu;
use vat_runtime::vat_core::format::Bounds;
use vat_runtime::{Bake, Crowd, Instance, Model, Play, Stage, Target, wgpu};

use crate::Result;

pub const SIZE: [u32; 2] = [1920, 1080];
/// The width of the reference's textures.
pub const LINE: usize = 8192;

pub struct Character {
    pub place: Vec3,
    pub clip: usize,
    /// From 0 to 1.
    pub phase: f64,
}

pub struct Field {
    pub characters: Vec<Character>,
    pub world_to_clip: Mat4,
}

pub fn target() -> Target {
    Target::color(wgpu::TextureFormat::Rgba8UnormSrgb).reversed_depth()
}

impl Field {
    pub fn new(bake: &Bake, count: usize) -> Field {
        let rest = bake.mesh().primitives.iter().flat_map(|primitive| primitive.positions.iter().copied());
        let (height, side) = (Bounds::around(rest).size().y, (count as f64).sqrt().ceil() as usize);
        let (spacing, middle, mut random) = (height * 1.5, (side - 1) as f32 / 2.0, fastrand::Rng::with_seed(1));
        let character = |index: usize| Character {
            place: vec3((index % side) as f32 - middle, 0.0, (index / side) as f32 - middle) * spacing,
            clip: random.usize(..bake.animation().clips.len()),
            phase: random.f64(),
        };
        let camera = look_at_mat4(vec3(0.0, height * 3.0, (middle + 0.5) * spacing), Vec3::ZERO, Vec3::Y);
        let lens = perspective_infinite_reverse(60f32.to_radians(), SIZE[0] as f32 / SIZE[1] as f32, height / 20.0);
        Field { characters: (0..count).map(character).collect(), world_to_clip: lens * camera }
    }

    pub fn crowd(&self, model: &Model) -> Result<Crowd> {
        let mut crowd = Crowd::new(model);
        for &Character { place, clip, phase } in &self.characters {
            let time = phase * model.animation().clips[clip].duration;
            crowd.spawn(Instance::new(place, Play::looping(clip).start(Default::default()).time(time)))?;
        }
        crowd.prepare();
        Ok(crowd)
    }
}

/// The benchmark's shaders for one field.
pub struct Shaders<'a> {
    pub gpu: &'a Gpu,
    module: wgpu::ShaderModule,
}

impl<'a> Shaders<'a> {
    pub fn new(gpu: &'a Gpu, stage: &Stage, field: &Field, source_vertices: usize) -> Shaders<'a> {
        let camera = field.world_to_clip.to_cols_array().map(|number| format!("{number:?}")).join(", ");
        let constants = format!(
            "const WORLD_TO_CLIP = mat4x4f({camera}); const LINE = {LINE}u; const VERTICES = {source_vertices}u;"
        );
        let source = wgpu::ShaderSource::Wgsl((stage.wgsl() + &constants + include_str!("shaders.wgsl")).into());
        Shaders { gpu, module: gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }) }
    }

    pub fn pipeline(
        &self,
        name: &str,
        group: Option<&wgpu::BindGroupLayout>,
        buffers: &[Option<wgpu::VertexBufferLayout>],
        features: u32,
    ) -> wgpu::RenderPipeline {
        let (device, module, Target { color, depth, multisample }) = (&self.gpu.device, &self.module, target());
        let descriptor = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[group], ..Default::default() };
        let (constants, targets) = (&[("VAT_FEATURES", f64::from(features))], &[color.map(Into::into)]);
        let options = || wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(name),
            layout: group.map(|_| device.create_pipeline_layout(&descriptor)).as_ref(),
            primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
            vertex: wgpu::VertexState { module, entry_point: Some(name), compilation_options: options(), buffers },
            depth_stencil: depth,
            fragment: Some(wgpu::FragmentState { module, entry_point: None, compilation_options: options(), targets }),
            multisample,
            multiview_mask: None,
            cache: None,
        })
    }
}
