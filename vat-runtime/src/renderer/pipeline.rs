//! Pipelines, one for each combination of features that is drawn.

use super::material::Material;
use super::{Renderer, Target, View};
use crate::{Batch, Part, VERTEX_LAYOUTS};

/// The bits of `SHADING` in `lit.wgsl`. The lowest five say which maps there are.
pub mod shading {
    pub const BASE_MAP: u32 = 1;
    pub const MASK: u32 = 1 << 5;
    pub const BLEND: u32 = 1 << 6;
    pub const UNLIT: u32 = 1 << 7;
    pub const DOUBLE_SIDED: u32 = 1 << 8;
    pub const FLAT: u32 = 1 << 9;
    pub const SHADOWED: u32 = 1 << 10;
    pub const ENCODE_SRGB: u32 = 1 << 11;
}
use shading::*;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    target: Target,
    front_face: wgpu::FrontFace,
    decoding: u32,
    shading: u32,
}

impl PipelineKey {
    pub fn new(view: &View, batch: &Batch, part: &Part, material: &Material) -> PipelineKey {
        use wgpu::{FrontFace, TextureFormat::*};
        let when = |condition: bool, bit| if condition { bit } else { 0 };
        let shading = match view.target.color {
            Some(format) => {
                let stores_as_given = matches!(format, Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm | Rgba16Unorm);
                material.shading
                    | when(part.flat, FLAT)
                    | when(view.is_shadowed(), SHADOWED)
                    | when(stores_as_given, ENCODE_SRGB)
            }
            // Depth cannot be partly there, so a blended material is cut off like a masked one.
            None if material.shading & (MASK | BLEND) != 0 => material.shading & (BASE_MAP | DOUBLE_SIDED) | MASK,
            None => material.shading & DOUBLE_SIDED,
        };
        let front_face =
            if (batch.front_face == FrontFace::Cw) == view.mirrored { FrontFace::Ccw } else { FrontFace::Cw };
        PipelineKey { target: view.target.clone(), front_face, decoding: batch.features, shading }
    }

    pub fn create(&self, renderer: &Renderer) -> wgpu::RenderPipeline {
        let has = |bit: u32| self.shading & bit != 0;
        let constants = [("VAT_FEATURES", f64::from(self.decoding)), ("SHADING", f64::from(self.shading))];
        let options = || wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let color = self.target.color.map(|format| {
            // 32-bit floats blend only with a feature. Without it, opaque is better than a lost device.
            let features = renderer.stage.device.features();
            let flags = format.guaranteed_format_features(features).flags;
            let blends = has(BLEND)
                && (flags.contains(wgpu::TextureFormatFeatureFlags::BLENDABLE)
                    || features.contains(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES));
            Some(wgpu::ColorTargetState { blend: blends.then_some(wgpu::BlendState::ALPHA_BLENDING), ..format.into() })
        });
        let entry_point = if color.is_some() { Some("shade") } else { has(MASK).then_some("cut_out") };
        let mut depth_stencil = self.target.depth.clone();
        if let Some(depth) = depth_stencil.as_mut().filter(|_| has(BLEND)) {
            depth.depth_write_enabled = depth.depth_write_enabled.and(Some(false));
        }
        let module = &renderer.shader;
        renderer.stage.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("vat renderer"),
            layout: Some(&renderer.layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(if entry_point.is_some() { "place" } else { "place_depth" }),
                compilation_options: options(),
                buffers: &VERTEX_LAYOUTS,
            },
            primitive: wgpu::PrimitiveState {
                front_face: self.front_face,
                cull_mode: (!has(DOUBLE_SIDED)).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil,
            multisample: self.target.multisample,
            fragment: entry_point.map(|_| wgpu::FragmentState {
                module,
                entry_point,
                compilation_options: options(),
                targets: color.as_slice(),
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
