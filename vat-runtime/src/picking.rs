//! Finding the instance under a pixel, by drawing that one pixel.

use std::sync::atomic::Ordering::Relaxed;

use vat_core::glam::{Mat4, Vec2, Vec3, vec2};
use wgpu::TextureFormat::{Depth32Float, Rgba32Uint};

use crate::error::check_limit;
use crate::readback::Readback;
use crate::roster::SPAWNED;
use crate::{Crowd, Culler, InstanceId, Result, Sight, Stage, VERTEX_LAYOUTS, gpu};

const LABEL: &str = "vat picking";
/// Each crowd is drawn into a pixel of its own, so that no draw has to be told its crowd.
const MOST_CROWDS: u32 = 1024;

/// The answer to [`Picker::request`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    /// The pixel that was asked about.
    pub pixel: [u32; 2],
    /// What was nearest there, if anything.
    pub hit: Option<Hit>,
}

/// A point on an instance or on one of its attachments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The place of the instance's crowd in the list that [`Picker::poll`] was given.
    pub crowd: usize,
    /// The instance.
    pub instance: InstanceId,
    /// The point in the world, on the full mesh in the pose of that frame.
    pub position: Vec3,
}

#[derive(Debug)]
struct Request {
    pixel: [u32; 2],
    sight: Sight,
    spawned: u64,
    /// The roster that each pixel shows.
    rosters: Vec<u64>,
}

/// Finds what is under a pixel, without making the frame wait. Every triangle counts as solid, from both sides.
#[derive(Debug)]
pub struct Picker {
    stage: Stage,
    culler: Culler,
    /// For plain depth and for reversed.
    pipelines: [wgpu::RenderPipeline; 2],
    camera: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
    attachments: [wgpu::TextureView; 2],
    answers: Readback<Request>,
}

impl Picker {
    /// A picker for any crowds of a stage.
    pub fn new(stage: &Stage) -> Picker {
        let device = &stage.device;
        let layout = gpu::layout(device, LABEL, wgpu::ShaderStages::VERTEX, [gpu::UNIFORM]);
        let groups = gpu::pipeline_layout(device, LABEL, &[stage.layout(), &layout]);
        let module = &gpu::shader(device, LABEL, stage.wgsl_at(0) + include_str!("shaders/pick.wgsl"));
        let (entry_point, buffers, targets) = (None, &VERTEX_LAYOUTS, &[Some(Rgba32Uint.into())]);
        let pipelines = [wgpu::CompareFunction::LessEqual, wgpu::CompareFunction::GreaterEqual].map(|compare| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(LABEL),
                layout: Some(&groups),
                vertex: wgpu::VertexState { module, entry_point, buffers, compilation_options: Default::default() },
                primitive: Default::default(),
                depth_stencil: Some(gpu::depth_state(compare)),
                multisample: Default::default(),
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point,
                    targets,
                    compilation_options: Default::default(),
                }),
                multiview_mask: None,
                cache: None,
            })
        });
        let attachments = [Rgba32Uint, Depth32Float].map(|format| {
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
            let descriptor = wgpu::TextureDescriptor { usage, ..gpu::texture(LABEL, [MOST_CROWDS, 1, 1], format) };
            device.create_texture(&descriptor).create_view(&Default::default())
        });
        let camera = gpu::buffer(device, LABEL, size_of::<Mat4>(), wgpu::BufferUsages::UNIFORM);
        let bind_group = gpu::bind_group(device, LABEL, &layout, [camera.as_entire_binding()]);
        let (culler, answers) = (Culler::new(stage), Readback::new());
        Picker { stage: stage.clone(), culler, pipelines, camera, bind_group, attachments, answers }
    }

    /// Asks about a pixel, counted from the top left. Call it at most once for each submit, after [`Crowd::prepare`].
    pub fn request(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        sight: &Sight,
        pixel: [u32; 2],
        crowds: &[&Crowd],
    ) -> Result<()> {
        check_limit("crowds to pick from", crowds.len() as u64, MOST_CROWDS.into(), "use several pickers")?;
        let crowds = if pixel[0] < sight.size[0] && pixel[1] < sight.size[1] { crowds } else { &[] };
        let [size, corner] = [sight.size, pixel].map(|pair| Vec2::from(pair.map(|side| side as f32)));
        let shift = (size - 2.0 * corner - 1.0) * vec2(1.0, -1.0);
        let zoom = Mat4::from_translation(shift.extend(0.0)) * Mat4::from_scale(size.extend(1.0));
        let narrow = Sight { pixel_error: 0.0, ..Sight::new(zoom * sight.world_to_clip, [1, 1]) };
        self.culler.cull(encoder, &narrow, crowds)?;
        self.stage.queue.write_buffer(&self.camera, 0, bytemuck::bytes_of(&narrow.world_to_clip));

        let [color, depth] = &self.attachments;
        let color_attachment = wgpu::RenderPassColorAttachment {
            view: color,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let load = wgpu::LoadOp::Clear(if sight.reversed_depth { 0.0 } else { 1.0 });
        let depth_ops = Some(wgpu::Operations { load, store: wgpu::StoreOp::Discard });
        let depth_attachment = wgpu::RenderPassDepthStencilAttachment { view: depth, depth_ops, stencil_ops: None };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(LABEL),
            color_attachments: &[Some(color_attachment)],
            depth_stencil_attachment: Some(depth_attachment),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipelines[usize::from(sight.reversed_depth)]);
        pass.set_bind_group(1, &self.bind_group, &[]);
        for crowd in 0..crowds.len() {
            pass.set_viewport(crowd as f32, 0.0, 1.0, 1.0, 0.0, 1.0);
            pass.set_scissor_rect(crowd as u32, 0, 1, 1);
            for batch in self.culler.batches_of(crowd).filter(|batch| batch.level == 0) {
                batch.bind_at(&mut pass, 0);
                batch.model.parts().iter().for_each(|part| batch.draw(&mut pass, part));
            }
        }
        drop(pass);

        let (rosters, pixels) = (crowds.iter().map(|crowd| crowd.roster.serial).collect(), crowds.len().max(1));
        let request = Request { pixel, sight: *sight, spawned: SPAWNED.load(Relaxed), rosters };
        self.answers.request(
            &self.stage.device,
            encoder,
            pixels * size_of::<[u32; 4]>(),
            request,
            |encoder, buffer| {
                let target = wgpu::TexelCopyBufferInfo { buffer, layout: Default::default() };
                encoder.copy_texture_to_buffer(
                    color.texture().as_image_copy(),
                    target,
                    gpu::extent([pixels as u32, 1, 1]),
                );
            },
        );
        Ok(())
    }

    /// The newest answer that has arrived since the last call, among these crowds.
    ///
    /// An instance that was removed in the meantime is not hit.
    pub fn poll(&mut self, crowds: &[&Crowd]) -> Option<Pick> {
        let (Request { pixel, sight, spawned, rosters }, words) = self.answers.newest(&self.stage.device)?;
        let hits = words.as_chunks().0.iter().zip(rosters).filter_map(|(&[x, y, z, number], roster)| {
            let (number, position) = (number.checked_sub(1)?, Vec3::from([x, y, z].map(f32::from_bits)));
            let crowd = crowds.iter().position(|crowd| crowd.roster.serial == roster)?;
            Some(Hit { crowd, instance: crowds[crowd].roster.id(number, spawned)?, position })
        });
        let away = if sight.reversed_depth { -1.0 } else { 1.0 };
        let depth = |hit: &Hit| sight.world_to_clip.project_point3(hit.position).z * away;
        Some(Pick { pixel, hit: hits.min_by(|a, b| depth(a).total_cmp(&depth(b))) })
    }
}
