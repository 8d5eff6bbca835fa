//! Culling by compute shaders, which leave the arguments of indirect draws.

use bytemuck::{bytes_of, cast_slice};
use wgpu::BufferUsages as Usages;

use super::choice::Savings;
use super::job::Job;
use crate::{Crowd, Stage, gpu};

const LABEL: &str = "vat culling";
/// The workgroup size in `cull.wgsl`, and the most groups in a row there.
const GROUP: u32 = 64;
const WIDEST: u32 = 1024;
/// Where the step is in `Work`. The counts and the draws follow it.
pub const RESULTS: u64 = size_of::<Savings>() as u64;

/// The pipelines, which all the cullers of a stage share.
#[derive(Debug)]
pub struct Kernels {
    layout: wgpu::BindGroupLayout,
    pipelines: [wgpu::ComputePipeline; 4],
}

impl Kernels {
    fn new(stage: &Stage) -> Kernels {
        let storage = |read_only| wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only },
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let device = &stage.device;
        let layout = gpu::layout(device, LABEL, wgpu::ShaderStages::COMPUTE, [true, true, false, false].map(storage));
        let groups = gpu::pipeline_layout(device, LABEL, &[stage.layout(), &layout]);
        let module = &gpu::shader(device, LABEL, stage.wgsl_at(0) + include_str!("../shaders/cull.wgsl"));
        let pipelines = ["weigh", "settle", "choose", "publish"].map(|name| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(LABEL),
                layout: Some(&groups),
                module,
                entry_point: Some(name),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        Kernels { layout, pipelines }
    }
}

/// One view's buffers, kept between frames.
#[derive(Debug, Default)]
pub struct Scratch {
    work: Option<wgpu::Buffer>,
    jobs: Vec<Kept>,
}

/// A job's settings, and its bind group with the buffers in it.
#[derive(Clone, Debug, Default)]
struct Kept {
    settings: Option<wgpu::Buffer>,
    bound: Option<([wgpu::Buffer; 4], wgpu::BindGroup)>,
}

fn refill<'a>(stage: &Stage, kept: &'a mut Option<wgpu::Buffer>, bytes: &[u8]) -> &'a wgpu::Buffer {
    kept.take_if(|buffer| buffer.size() != bytes.len() as u64);
    let usage = Usages::STORAGE | Usages::INDIRECT | Usages::COPY_SRC;
    let buffer = kept.get_or_insert_with(|| gpu::buffer(&stage.device, LABEL, bytes.len(), usage));
    stage.queue.write_buffer(buffer, 0, bytes);
    buffer
}

impl Scratch {
    /// Records the work for at least one job. Gives `Work`, and where each job's counts are among its results.
    pub fn cull(
        &mut self,
        stage: &Stage,
        encoder: &mut wgpu::CommandEncoder,
        crowds: &[&Crowd],
        jobs: &mut [Job],
        may_exceed: bool,
    ) -> (&wgpu::Buffer, Vec<usize>) {
        let (mut results, mut places, mut draws) = (vec![0u32], Vec::new(), Vec::new());
        for job in jobs.iter() {
            places.push(results.len());
            results.extend(job.levels.iter().map(|_| 0));
            let parts = job.batches().flat_map(|batch| batch.model.parts().iter().map(move |part| batch.indices(part)));
            let before = results.len();
            results.extend(parts.flat_map(|indices| [indices.len() as u32, 0, indices.start, 0, 0]));
            draws.push((results.len() - before) as u32 / 5);
        }
        let work = refill(stage, &mut self.work, &[&[0; RESULTS as usize], cast_slice(&results)].concat());

        let kernels = stage.kernels.get_or_init(|| Kernels::new(stage));
        self.jobs.resize(jobs.len(), Kept::default());
        let mut bound = Vec::new();
        for (((job, kept), &place), draws) in jobs.iter_mut().zip(&mut self.jobs).zip(&places).zip(draws) {
            let (source, levels) = (job.source(crowds), job.levels.len());
            job.indirect = Some((work.clone(), RESULTS + ((place + levels) * size_of::<u32>()) as u64));
            let sizes = [source.uploaded, job.room as u32, place as u32 - 1, draws / levels as u32];
            let corners: Vec<_> = job.boxes.iter().map(|own| [own.min.extend(0.0), own.max.extend(0.0)]).collect();
            let settings = refill(
                stage,
                &mut kept.settings,
                &[bytes_of(&job.rule), bytes_of(&sizes), cast_slice(&corners)].concat(),
            );
            let buffers = [settings, &source.buffer, work, &job.lists].map(wgpu::Buffer::clone);
            kept.bound.take_if(|(before, _)| *before != buffers);
            let (_, group) = &*kept.bound.get_or_insert_with(|| {
                let resources = buffers.iter().map(wgpu::Buffer::as_entire_binding);
                (buffers.clone(), gpu::bind_group(&stage.device, LABEL, &kernels.layout, resources))
            });
            // The threads that each kernel needs. One job settles the step for all.
            let weighed = if may_exceed { source.uploaded } else { 0 };
            let threads = [weighed, u32::from(may_exceed && bound.is_empty()), source.uploaded, draws];
            bound.push((&job.layers[0].bind_groups[0], group, threads));
        }

        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(LABEL), ..Default::default() });
        for (kernel, pipeline) in kernels.pipelines.iter().enumerate() {
            pass.set_pipeline(pipeline);
            for (decoder, group, threads) in bound.iter().filter(|(.., threads)| threads[kernel] > 0) {
                pass.set_bind_group(0, *decoder, &[]);
                pass.set_bind_group(1, *group, &[]);
                let groups = threads[kernel].div_ceil(GROUP);
                pass.dispatch_workgroups(groups.min(WIDEST), groups.div_ceil(WIDEST), 1);
            }
        }
        (work, places)
    }
}
