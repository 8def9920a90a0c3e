//! Draws a draw list's lines and see-through surfaces.

use wgpu::CompareFunction;

use super::Gpu;
use super::resources::{COLOR_FORMAT, Pipeline, buffer, depth_test, shader};
use crate::inspect::draw::{DrawList, FillVertex, Line};

/// A vertex buffer that is rewritten every frame, with two pipelines: one for the parts that the level hides,
/// and one for the visible parts.
struct Batch {
    pipelines: [wgpu::RenderPipeline; 2],
    buffer: wgpu::Buffer,
    count: u32,
}

impl Batch {
    fn new(device: &wgpu::Device, mut pipeline: Pipeline, fragments: [&str; 2]) -> Self {
        let blend = Some(wgpu::BlendState::ALPHA_BLENDING);
        pipeline.target = Some(wgpu::ColorTargetState { blend, ..COLOR_FORMAT.into() });
        let pipelines = [(CompareFunction::Less, fragments[0]), (CompareFunction::GreaterEqual, fragments[1])].map(
            |(test, name)| {
                pipeline.depth = depth_test(test, false);
                pipeline.create(device, Some(name))
            },
        );
        Self { pipelines, buffer: buffer(device, 1 << 12, wgpu::BufferUsages::VERTEX), count: 0 }
    }

    fn upload<T: bytemuck::Pod>(&mut self, gpu: &Gpu, items: &[T]) {
        if size_of_val(items) as u64 > self.buffer.size() {
            self.buffer = buffer(&gpu.device, size_of_val(items).next_power_of_two(), wgpu::BufferUsages::VERTEX);
        }
        gpu.queue.write_buffer(&self.buffer, 0, bytemuck::cast_slice(items));
        self.count = items.len() as u32;
    }

    fn draw(&self, pass: &mut wgpu::RenderPass, vertices: u32, instances: u32) {
        if vertices == 0 || instances == 0 {
            return;
        }
        pass.set_vertex_buffer(0, self.buffer.slice(..));
        for pipeline in &self.pipelines {
            pass.set_pipeline(pipeline);
            pass.draw(0..vertices, 0..instances);
        }
    }
}

pub struct ShapePass {
    lines: Batch,
    fills: Batch,
}

impl ShapePass {
    pub fn new(device: &wgpu::Device, globals: &wgpu::BindGroupLayout, samples: u32) -> Self {
        let module = shader!(device, "globals.wgsl", "shapes.wgsl");
        let groups = [globals];
        let lines = Pipeline {
            vertex: "line_vertex",
            vertices: Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Line>() as u64,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Unorm8x4, 3 => Float32],
            }),
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Pipeline::for_scene(&module, &groups, samples)
        };
        let fills = Pipeline {
            vertex: "fill_vertex",
            vertices: Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<FillVertex>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Unorm8x4],
            }),
            ..Pipeline::for_scene(&module, &groups, samples)
        };
        Self {
            lines: Batch::new(device, lines, ["line_hidden", "line_seen"]),
            fills: Batch::new(device, fills, ["fill_hidden", "fill_seen"]),
        }
    }

    pub fn draw(&mut self, gpu: &Gpu, pass: &mut wgpu::RenderPass, list: &DrawList) {
        self.fills.upload(gpu, &list.fills);
        self.fills.draw(pass, self.fills.count, 1);
        self.lines.upload(gpu, &list.lines);
        self.lines.draw(pass, 4, self.lines.count);
    }
}
