//! Reads back what the decoder gives a game's vertex shader: each vertex of each instance is drawn as one pixel.

use std::ops::Range;

use vat_runtime::glam::Vec3;
use vat_runtime::offscreen::{Canvas, Gpu};
use vat_runtime::{Batch, Stage, StageOptions, Target, VERTEX_LAYOUTS, wgpu};

const SIDE: u32 = 256;

const SHADER: &str = "
struct Span { first: u32, count: u32, output: u32, unused: u32 }
@group(0) @binding(0) var<uniform> span: Span;
var<private> rows_read = vec2u(0xffffffffu, 0u);

fn vat_texel(row: u32, column: u32) -> vec4u {
    rows_read = vec2u(min(rows_read.x, row), max(rows_read.y, row));
    return watched_texel(row, column);
}

struct Pixel { @builtin(position) clip: vec4f, @location(0) @interpolate(flat) value: vec4u }

@vertex
fn place(vertex: VatVertex, @builtin(vertex_index) index: u32) -> Pixel {
    let pose = vat_world(vertex);
    let rows = vec3f(vec2f(rows_read), f32(vertex.column));
    let look = vec3f(vat_tint(vertex.instance).x, vat_user(vertex.instance).w, f32(vat_level()));
    var values = array(pose.position, pose.normal, vat_previous_position(vertex), rows, look);
    let pixel = select(vertex.instance * span.count + index - span.first, vertex.instance, span.count == 0u);
    let at = (vec2f(vec2u(pixel % 256u, pixel / 256u)) + 0.5) / 128.0 - 1.0;
    return Pixel(vec4f(at.x, -at.y, 0.5, 1.0), vec4u(bitcast<vec3u>(values[span.output]), 1u));
}

@fragment
fn keep(pixel: Pixel) -> @location(0) vec4u { return pixel.value; }";

#[derive(Clone, Debug)]
pub struct Probed {
    pub instance: usize,
    pub column: usize,
    pub position: Vec3,
    pub normal: Vec3,
    pub previous: Vec3,
    /// The lowest and the highest row that were read.
    pub rows: [u32; 2],
    /// The tint's red and the last user number.
    pub look: [f32; 2],
}

pub struct Probe<'a> {
    pub stage: Stage,
    gpu: &'a Gpu,
    pipeline: wgpu::RenderPipeline,
    span: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
    canvas: Canvas,
}

impl<'a> Probe<'a> {
    /// One pipeline for every kind of model, with the decoder at an index other than the default.
    pub fn new(gpu: &'a Gpu) -> Probe<'a> {
        let (device, format) = (&gpu.device, wgpu::TextureFormat::Rgba32Uint);
        let stage = Stage::with_options(device, &gpu.queue, StageOptions { group: 1, motion_vectors: true });
        let source = stage.wgsl().replace("fn vat_texel(", "fn watched_texel(") + SHADER;
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });

        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let span =
            device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 16, usage, mapped_at_creation: false });
        let ty =
            wgpu::BindingType::Buffer { ty: Default::default(), has_dynamic_offset: false, min_binding_size: None };
        let entries =
            &[wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::VERTEX, ty, count: None }];
        let layout = &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource: span.as_entire_binding() }];
        let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });

        let bind_group_layouts = &[Some(layout), Some(stage.layout())];
        let layout =
            device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() });
        let (entry_point, buffers, targets) = (None, &VERTEX_LAYOUTS, &[Some(format.into())]);
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::PointList, ..Default::default() },
            vertex: wgpu::VertexState { module, entry_point, buffers, compilation_options: Default::default() },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point,
                targets,
                compilation_options: Default::default(),
            }),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let canvas = Canvas::new(device, &Target { depth: None, ..Target::color(format) }, [SIDE; 2]).unwrap();
        Probe { stage, gpu, pipeline, span, bind_group, canvas }
    }

    fn output(
        &self,
        batches: &[Batch],
        vertices: &Range<u32>,
        output: usize,
        draw: impl Fn(&mut wgpu::RenderPass, &Batch),
    ) -> Vec<[f32; 4]> {
        let span = [vertices.start, vertices.len() as u32, output as u32, 0];
        self.gpu.queue.write_buffer(&self.span, 0, bytemuck::bytes_of(&span));
        self.gpu.submit(|encoder| {
            let mut pass = self.canvas.pass(encoder);
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &self.bind_group, &[]);
            for batch in batches {
                batch.bind(&mut pass);
                draw(&mut pass, batch);
            }
        });
        let bytes = self.gpu.read(self.canvas.color.as_ref().unwrap().texture()).unwrap();
        bytemuck::pod_collect_to_vec::<u8, [f32; 4]>(&bytes)
    }

    /// The number of each instance that the batches' own draws show, and the level that its shader is told.
    pub fn levels<'b>(&self, batches: impl IntoIterator<Item = Batch<'b>>) -> Vec<(usize, usize)> {
        let batches: Vec<_> = batches.into_iter().collect();
        let looks = self.output(&batches, &(0..0), 4, |pass, batch| batch.draw(pass, &batch.model.parts()[0]));
        let drawn = looks.iter().enumerate().filter(|(_, look)| look[3].to_bits() == 1);
        drawn.map(|(instance, look)| (instance, look[2] as usize)).collect()
    }

    /// Some vertices of every instance in the batches, by instance number and then in the mesh's order.
    pub fn read<'b>(&self, batches: impl IntoIterator<Item = Batch<'b>>, vertices: Range<u32>) -> Vec<Probed> {
        let batches: Vec<_> = batches.into_iter().collect();
        let [position, normal, previous, rows, look] = std::array::from_fn(|output| {
            self.output(&batches, &vertices, output, |pass, batch| pass.draw(vertices.clone(), 0..batch.count))
        });
        let probed = |at: usize| Probed {
            instance: at / vertices.len(),
            column: rows[at][2] as usize,
            position: Vec3::from_slice(&position[at]),
            normal: Vec3::from_slice(&normal[at]),
            previous: Vec3::from_slice(&previous[at]),
            rows: [rows[at][0] as u32, rows[at][1] as u32],
            look: [look[at][0], look[at][1]],
        };
        let all: Vec<_> = (0..position.len()).filter(|&at| position[at][3].to_bits() == 1).map(probed).collect();
        assert_eq!(all.len(), batches.iter().map(|batch| batch.count as usize * vertices.len()).sum::<usize>());
        all
    }
}
