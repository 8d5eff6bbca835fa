//! The ready renderer: glTF materials under a sun, with shadows.

mod maps;
mod material;
mod pipeline;
mod view;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

pub use maps::MaterialWarning;
#[cfg(feature = "budget")]
pub(crate) use maps::map_bytes;
pub(crate) use material::Materials;
use vat_core::Bake;
use vat_core::format::{Appearance, Mesh};
pub use view::{Light, Target, View};

use crate::{Batch, Crowd, Model, Result, Stage, gpu};
use material::{MAPS, Material};
use pipeline::PipelineKey;

// The bind groups of `lit.wgsl`.
const VIEW_GROUP: u32 = 0;
const DECODER_GROUP: u32 = 1;
const MATERIAL_GROUP: u32 = 2;

/// Draws crowds with their glTF materials. One serves every crowd and view of a stage, and they share its pipelines.
#[derive(Debug)]
pub struct Renderer {
    stage: Stage,
    shader: wgpu::ShaderModule,
    view_layout: wgpu::BindGroupLayout,
    material_layout: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    /// For models that were uploaded without their materials.
    plain: Material,
    pipelines: Mutex<HashMap<PipelineKey, wgpu::RenderPipeline>>,
}

impl Renderer {
    /// A renderer with no pipelines yet. Each is made when it is first drawn with.
    pub fn new(stage: &Stage) -> Renderer {
        use wgpu::{BindingType::Sampler, SamplerBindingType, ShaderStages, TextureSampleType};
        let device = &stage.device;
        let texture = |sample_type| gpu::texture_binding(sample_type, wgpu::TextureViewDimension::D2);
        let view = [gpu::UNIFORM, texture(TextureSampleType::Depth), Sampler(SamplerBindingType::Comparison)];
        let view_layout = gpu::layout(device, "vat view", ShaderStages::VERTEX_FRAGMENT, view);
        let map = [texture(TextureSampleType::Float { filterable: true }), Sampler(SamplerBindingType::Filtering)];
        let material = [gpu::UNIFORM].into_iter().chain(map.repeat(MAPS));
        let material_layout = gpu::layout(device, "vat material", ShaderStages::VERTEX_FRAGMENT, material);
        let layout = gpu::pipeline_layout(device, "vat renderer", &[&view_layout, stage.layout(), &material_layout]);
        let shader =
            gpu::shader(device, "vat renderer", stage.wgsl_at(DECODER_GROUP) + include_str!("../shaders/lit.wgsl"));
        let plain = Material::plain(stage, &material_layout);
        Renderer {
            stage: stage.clone(),
            shader,
            view_layout,
            material_layout,
            layout,
            plain,
            pipelines: Mutex::default(),
        }
    }

    /// Uploads a bake with its materials. [`Model::warnings`] lists the maps that could not be used.
    pub fn load(&self, bake: &Bake) -> Result<Model> {
        Ok(self.dress(Model::new(&self.stage, bake)?, &bake.mesh().appearance))
    }

    /// Uploads a [still](Model::still) mesh with its materials.
    pub fn load_still(&self, mesh: &Mesh) -> Result<Model> {
        Ok(self.dress(Model::still(&self.stage, mesh)?, &mesh.appearance))
    }

    fn dress(&self, model: Model, appearance: &Appearance) -> Model {
        Model { materials: Some(Arc::new(Materials::new(&self.stage, &self.material_layout, appearance))), ..model }
    }

    /// Records the draws for some crowds: all that is opaque, and then what is blended, unsorted.
    ///
    /// It sets bind groups 0 to 2, vertex buffers 0 and 1, and the pipeline. Gives the number of draws.
    pub fn render(&self, pass: &mut wgpu::RenderPass<'_>, view: &View, crowds: &[&Crowd]) -> usize {
        self.render_batches(pass, view, crowds.iter().flat_map(|crowd| crowd.batches()))
    }

    /// Like [`Renderer::render`], for any batches: above all, a `Culler`'s.
    pub fn render_batches<'a>(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        view: &View,
        batches: impl IntoIterator<Item = Batch<'a>>,
    ) -> usize {
        pass.set_bind_group(VIEW_GROUP, &view.bind_group, &[]);
        let batches: Vec<_> = batches.into_iter().collect();
        let mut draw = |blended| batches.iter().map(|batch| self.draw(pass, view, batch, blended)).sum::<usize>();
        draw(false) + draw(true)
    }

    /// How many pipelines have been made.
    pub fn pipeline_count(&self) -> usize {
        self.pipelines.lock().unwrap_or_else(PoisonError::into_inner).len()
    }

    fn draw(&self, pass: &mut wgpu::RenderPass<'_>, view: &View, batch: &Batch, blended: bool) -> usize {
        let mut draws = 0;
        for part in batch.model.parts().iter().filter(|part| !batch.indices(part).is_empty()) {
            let own = batch.model.materials.as_ref().zip(part.material).and_then(|(all, index)| all.list.get(index));
            let material = own.unwrap_or(&self.plain);
            if material.is_blended() == blended {
                if draws == 0 {
                    batch.bind_at(pass, DECODER_GROUP);
                }
                let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
                let pipeline = pipelines.entry(PipelineKey::new(view, batch, part, material));
                pass.set_pipeline(pipeline.or_insert_with_key(|key| key.create(self)));
                pass.set_bind_group(MATERIAL_GROUP, &material.bind_group, &[]);
                batch.draw(pass, part);
                draws += 1;
            }
        }
        draws
    }
}
