//! The colours of the ground, on the GPU. It is group 3 of `shaders/reach.wgsl`.

use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, UVec2, Vec4, uvec2};
use wgpu::{BindingResource, TextureUsages};

use super::resources::{UNIFORM, buffer, group, group_layout, plain_texture, texture_binding, write_texels};
use super::{Gpu, Scene};
use crate::inspect::cutaway::{Cutaway, ROOF_HEIGHT};

/// Beyond `FAR` in the shader, which then cuts no roofs.
const NO_ROOF_CUT: f32 = 1e30;

/// Every GPU has textures of this width.
const WIDTH: usize = 2048;

/// In metres. Without it, the bumps of a level with one storey would be shaded as storeys are.
const MIN_HEIGHT_RANGE: f32 = 5.0;

/// Mirrors `Reach` in `shaders/reach.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ReachUniforms {
    colors: [Vec4; 9],
    origin: IVec2,
    size: IVec2,
    lowest: f32,
    height_range: f32,
    cell: f32,
    cut_height: f32,
    roof_height: f32,
    padding: [f32; 3],
}

pub struct ReachTexture {
    pub layout: wgpu::BindGroupLayout,
    group: wgpu::BindGroup,
    uniforms: wgpu::Buffer,
    uploaded: Weak<[u32]>,
}

impl ReachTexture {
    pub fn new(gpu: &Gpu) -> Self {
        let words = texture_binding(wgpu::TextureSampleType::Uint, wgpu::TextureViewDimension::D2);
        let layout = group_layout(&gpu.device, &[UNIFORM, words]);
        let uniforms = buffer(&gpu.device, size_of::<ReachUniforms>(), wgpu::BufferUsages::UNIFORM);
        Self { group: upload(gpu, &layout, &uniforms, &[0]), layout, uniforms, uploaded: Weak::<[u32; 0]>::new() }
    }

    /// Uploads what has changed, and sets the group.
    pub fn bind(&mut self, gpu: &Gpu, pass: &mut wgpu::RenderPass, Scene { ground, cutaway, camera, .. }: &Scene) {
        if let Some(ground) = ground.filter(|ground| !self.uploaded.ptr_eq(&Arc::downgrade(&ground.words))) {
            self.group = upload(gpu, &self.layout, &self.uniforms, &ground.words);
            self.uploaded = Arc::downgrade(&ground.words);
        }
        let [lowest, highest] = ground.map_or([0.0; 2], |ground| ground.heights);
        let uniforms = ReachUniforms {
            colors: ground.map_or([Vec4::ZERO; 9], |ground| {
                ground.colors.map(|color| Vec4::from(color.0.map(f32::from)) / 255.0)
            }),
            origin: ground.map_or(IVec2::ZERO, |ground| ground.origin),
            size: ground.map_or(IVec2::ZERO, |ground| ground.size),
            lowest,
            height_range: (highest - lowest).max(MIN_HEIGHT_RANGE),
            cell: ground.map_or(1.0, |ground| ground.cell),
            cut_height: if let Cutaway::Above(height) = cutaway { camera.frame.metres(*height) } else { f32::MAX },
            roof_height: if *cutaway == Cutaway::Roofs { ROOF_HEIGHT } else { NO_ROOF_CUT },
            padding: [0.0; 3],
        };
        gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&uniforms));
        pass.set_bind_group(3, &self.group, &[]);
    }
}

fn upload(gpu: &Gpu, layout: &wgpu::BindGroupLayout, uniforms: &wgpu::Buffer, words: &[u32]) -> wgpu::BindGroup {
    let size = uvec2(WIDTH as u32, words.len().div_ceil(WIDTH) as u32);
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
    let texture = gpu.device.create_texture(&plain_texture(size, wgpu::TextureFormat::R32Uint, usage));
    let mut whole_rows = words.to_vec();
    whole_rows.resize(size.element_product() as usize, 0);
    write_texels(gpu, &texture, 0, UVec2::ZERO, size, bytemuck::cast_slice(&whole_rows));
    let view = texture.create_view(&Default::default());
    group(&gpu.device, layout, [uniforms.as_entire_binding(), BindingResource::TextureView(&view)])
}
