//! The texture that holds a tint for each triangle. Every way of colouring triangles goes through it.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{UVec2, uvec2};
use wgpu::TextureUsages;

use super::Gpu;
use super::resources::{extent, group, plain_texture, rows_of};
use crate::inspect::draw::Tint;

fn hidden(tints: &[Tint]) -> impl Iterator<Item = usize> {
    (0..tints.len()).filter(|&index| tints[index] == Tint::HIDDEN)
}

pub struct Tints {
    texture: wgpu::Texture,
    pub group: wgpu::BindGroup,
    /// What the texture holds: these, with `highlights` over them. Empty for no tint at all.
    base: Arc<[Tint]>,
    highlights: HashMap<usize, Tint>,
}

impl Tints {
    pub fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout, triangles: usize) -> Self {
        let side = triangles.isqrt() as u32 + 1;
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let texture =
            gpu.device.create_texture(&plain_texture(UVec2::splat(side), wgpu::TextureFormat::R32Uint, usage));
        let view = texture.create_view(&Default::default());
        let group = group(&gpu.device, layout, [wgpu::BindingResource::TextureView(&view)]);
        Self { texture, group, base: Arc::default(), highlights: HashMap::new() }
    }

    /// Writes only what has changed. Returns whether other triangles are hidden now.
    pub fn update(&mut self, gpu: &Gpu, base: &Arc<[Tint]>, highlights: &[(usize, Tint)]) -> bool {
        let side = self.texture.width();
        let is_new = !Arc::ptr_eq(base, &self.base);
        let hides_others = is_new && !hidden(base).eq(hidden(&self.base));
        if is_new {
            let mut all = base.to_vec();
            all.resize((side * side) as usize, Tint::default());
            self.write(gpu, UVec2::ZERO, UVec2::splat(side), &all);
            (self.base, self.highlights) = (Arc::clone(base), HashMap::new());
        }
        let wanted: HashMap<usize, Tint> = highlights.iter().copied().collect();
        let ended = self.highlights.keys().filter(|index| !wanted.contains_key(index));
        let restored = ended.map(|&index| (index, base.get(index).copied().unwrap_or_default()));
        let changed = wanted.iter().filter(|(index, tint)| self.highlights.get(index) != Some(tint));
        for (index, tint) in restored.chain(changed.map(|(&index, &tint)| (index, tint))) {
            self.write(gpu, uvec2(index as u32 % side, index as u32 / side), UVec2::ONE, &[tint]);
        }
        self.highlights = wanted;
        hides_others
    }

    fn write(&self, gpu: &Gpu, corner: UVec2, size: UVec2, tints: &[Tint]) {
        let origin = wgpu::Origin3d { x: corner.x, y: corner.y, z: 0 };
        let target = wgpu::TexelCopyTextureInfo { origin, ..self.texture.as_image_copy() };
        gpu.queue.write_texture(target, bytemuck::cast_slice(tints), rows_of(size.x), extent(size));
    }
}
