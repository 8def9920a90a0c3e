//! The texture that holds each entity's pose, so that one draw can hold many movers.

use glam::{UVec2, Vec4, uvec2};
use wgpu::TextureUsages;

use super::Gpu;
use super::resources::{extent, plain_texture};
use super::scene::PosedPart;
use crate::entity::MAX_ENTITIES;
use crate::geom::Aabb;

/// Mirrors `POSES_A_ROW` in `shaders/surface.wgsl`. A pose is two texels: its rotation, and its translation with a 1 if it is hidden.
const POSES_A_ROW: usize = 64;

pub struct PoseTexture {
    texture: wgpu::Texture,
    pub view: wgpu::TextureView,
    written: Vec<PosedPart>,
}

impl PoseTexture {
    pub fn new(gpu: &Gpu) -> Self {
        let size = uvec2(2 * POSES_A_ROW as u32, MAX_ENTITIES.div_ceil(POSES_A_ROW) as u32);
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let texture = gpu.device.create_texture(&plain_texture(size, wgpu::TextureFormat::Rgba32Float, usage));
        Self { view: texture.create_view(&Default::default()), texture, written: Vec::new() }
    }

    /// Returns the bounds of each part that has moved since the last call.
    pub fn update(&mut self, gpu: &Gpu, parts: &[PosedPart]) -> Vec<Aabb> {
        let has_changed = |(index, part): &(usize, &PosedPart)| self.written.get(*index) != Some(part);
        let changed: Vec<Aabb> = parts.iter().enumerate().filter(has_changed).map(|(_, part)| part.bounds).collect();
        if changed.is_empty() {
            return changed;
        }
        let texels_of = |part: &PosedPart| match part.pose {
            Some(pose) => [pose.rotation.into(), pose.translation.extend(0.0)],
            None => [Vec4::W, Vec4::W],
        };
        let mut texels: Vec<[Vec4; 2]> = parts.iter().map(texels_of).collect();
        let rows = parts.len().div_ceil(POSES_A_ROW);
        texels.resize(rows * POSES_A_ROW, Default::default());
        let bytes_per_row = Some((POSES_A_ROW * size_of::<[Vec4; 2]>()) as u32);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None };
        let size = extent(UVec2::new(self.texture.width(), rows as u32));
        gpu.queue.write_texture(self.texture.as_image_copy(), bytemuck::cast_slice(&texels), layout, size);
        self.written = parts.into();
        changed
    }
}
