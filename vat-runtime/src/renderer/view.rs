//! A camera, its light, and what it draws into.

use bytemuck::{Pod, Zeroable};
use vat_core::glam::{Mat3, Mat4, Vec3, Vec4};

use super::Renderer;
use crate::{Stage, gpu};

/// The attachments of the passes that a view is drawn in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// None draws depth alone. Float formats get linear light, and all others sRGB.
    pub color: Option<wgpu::TextureFormat>,
    /// The whole depth state: `Greater` gives reversed depth, and a bias suits shadow maps.
    pub depth: Option<wgpu::DepthStencilState>,
    /// The number of samples, and the rest of that state.
    pub multisample: wgpu::MultisampleState,
}

impl Target {
    /// Colours in this format, `Depth32Float` where less is nearer, and one sample.
    pub fn color(format: wgpu::TextureFormat) -> Target {
        Target { color: Some(format), ..Target::depth_only() }
    }

    /// `Depth32Float` alone: a shadow map, one face of a point light's, or a depth pre-pass.
    pub fn depth_only() -> Target {
        let depth = gpu::depth_state(wgpu::CompareFunction::LessEqual);
        Target { color: None, depth: Some(depth), multisample: Default::default() }
    }

    /// Sets the number of samples.
    #[must_use]
    pub fn samples(mut self, count: u32) -> Target {
        self.multisample.count = count;
        self
    }

    /// Makes greater depths nearer.
    #[must_use]
    pub fn reversed_depth(mut self) -> Target {
        self.depth.iter_mut().for_each(|depth| depth.depth_compare = Some(wgpu::CompareFunction::GreaterEqual));
        self
    }

    pub(crate) fn has_reversed_depth(&self) -> bool {
        use wgpu::CompareFunction::{Greater, GreaterEqual};
        self.depth.as_ref().is_some_and(|depth| matches!(depth.depth_compare, Some(Greater | GreaterEqual)))
    }
}

/// A sun and ambient light, in linear RGB. A white matte surface that faces a light shows that light's colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// The direction in which the sun stands.
    pub to_sun: Vec3,
    /// The sun's colour.
    pub sun: Vec3,
    /// Ambient light from above.
    pub sky: Vec3,
    /// Ambient light from below.
    pub ground: Vec3,
}

impl Default for Light {
    fn default() -> Light {
        let (sky, ground) = (Vec3::new(0.36, 0.41, 0.5), Vec3::new(0.22, 0.2, 0.18));
        Light { to_sun: Vec3::new(-0.5, 0.75, 0.55), sun: Vec3::new(0.9, 0.83, 0.72), sky, ground }
    }
}

/// `View` in `lit.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Uniform {
    world_to_clip: Mat4,
    world_to_shadow: Mat4,
    eye: Vec4,
    light: [Vec4; 4],
    /// The size of a shadow texel in the map, and then in the world.
    shadow_texel: Vec4,
}

/// One way of looking at crowds: the player's camera, an eye of a headset, a light. Use one for each in a frame.
#[derive(Debug)]
pub struct View {
    pub(super) target: Target,
    pub(super) bind_group: wgpu::BindGroup,
    /// Whether the camera shows a mirror image, as the faces of a cube map do.
    pub(super) mirrored: bool,
    shadow: Option<(wgpu::TextureView, bool)>,
    stage: Stage,
    layout: wgpu::BindGroupLayout,
    uniform: Uniform,
    buffer: wgpu::Buffer,
}

impl View {
    /// A view with this camera and the default light.
    pub fn new(renderer: &Renderer, target: Target, world_to_clip: Mat4) -> View {
        let (stage, layout) = (renderer.stage.clone(), renderer.view_layout.clone());
        let buffer = gpu::buffer(&stage.device, "vat view", size_of::<Uniform>(), wgpu::BufferUsages::UNIFORM);
        let no_shadow = gpu::texture("vat no shadow", [1; 3], wgpu::TextureFormat::Depth16Unorm);
        let no_shadow = stage.device.create_texture(&no_shadow).create_view(&Default::default());
        let (bind_group, uniform) = (bind(&stage, &layout, &buffer, &no_shadow, false), Uniform::zeroed());
        let mut view = View { target, bind_group, mirrored: false, shadow: None, stage, layout, uniform, buffer };
        view.set_light(Light::default());
        view.set_camera(world_to_clip);
        view
    }

    /// What the view draws into.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Sets the projection times the view matrix, with depths from 0 to 1. Perspective or not, of either hand.
    pub fn set_camera(&mut self, world_to_clip: Mat4) {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| world_to_clip.row(row));
        let orthographic = w.truncate() == Vec3::ZERO;
        let forward = if !orthographic {
            w
        } else if self.target.has_reversed_depth() {
            -z
        } else {
            z
        }
        .truncate();
        let axes = Mat3::from_cols(x.truncate(), y.truncate(), forward).transpose();
        self.mirrored = axes.determinant() > 0.0;
        let eye = axes.inverse() * if orthographic { Vec3::NEG_Z } else { -Vec3::new(x.w, y.w, w.w) };
        self.uniform = Uniform { world_to_clip, eye: eye.extend((!orthographic).into()), ..self.uniform };
        self.upload();
    }

    /// This camera over so many pixels, for culling and picking.
    #[cfg(feature = "culling")]
    pub fn sight(&self, size: [u32; 2]) -> crate::Sight {
        let reversed_depth = self.target.has_reversed_depth();
        crate::Sight { reversed_depth, ..crate::Sight::new(self.uniform.world_to_clip, size) }
    }

    /// Sets the light.
    pub fn set_light(&mut self, Light { to_sun, sun, sky, ground }: Light) {
        self.uniform.light = [to_sun.normalize_or(Vec3::Y), sun, sky, ground].map(|vector| vector.extend(0.0));
        self.upload();
    }

    /// Shades the sun with `map`, the depths that the view `sun` draws. Call it again when that view's camera moves.
    pub fn set_shadow(&mut self, map: &wgpu::TextureView, sun: &View) {
        let (reversed, world_to_shadow) = (sun.target.has_reversed_depth(), sun.uniform.world_to_clip);
        let shadow = Some((map.clone(), reversed));
        if self.shadow != shadow {
            (self.bind_group, self.shadow) = (bind(&self.stage, &self.layout, &self.buffer, map, reversed), shadow);
        }
        let [x, y] = [map.texture().width(), map.texture().height()].map(|side| 1.0 / side as f32);
        let in_world = |texel: f32, axis| 2.0 * texel / world_to_shadow.row(axis).truncate().length();
        let shadow_texel = Vec4::new(x, y, in_world(x, 0).max(in_world(y, 1)), 0.0);
        self.uniform = Uniform { world_to_shadow, shadow_texel, ..self.uniform };
        self.upload();
    }

    /// Lets the sun shine everywhere again.
    pub fn clear_shadow(&mut self) {
        self.shadow = None;
    }

    pub(super) fn is_shadowed(&self) -> bool {
        self.shadow.is_some()
    }

    fn upload(&self) {
        self.stage.queue.write_buffer(&self.buffer, 0, bytemuck::bytes_of(&self.uniform));
    }
}

fn bind(
    stage: &Stage,
    layout: &wgpu::BindGroupLayout,
    buffer: &wgpu::Buffer,
    shadow: &wgpu::TextureView,
    reversed: bool,
) -> wgpu::BindGroup {
    use wgpu::{BindingResource, CompareFunction, FilterMode};
    let sampler = stage.device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("vat shadow"),
        mag_filter: FilterMode::Linear,
        min_filter: FilterMode::Linear,
        compare: Some(if reversed { CompareFunction::GreaterEqual } else { CompareFunction::LessEqual }),
        ..Default::default()
    });
    let resources =
        [buffer.as_entire_binding(), BindingResource::TextureView(shadow), BindingResource::Sampler(&sampler)];
    gpu::bind_group(&stage.device, "vat view", layout, resources)
}
