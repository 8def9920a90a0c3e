//! The texture that holds a tint for each triangle. Every way of colouring triangles goes through it.

use std::collections::HashMap;

use glam::{UVec2, uvec2};
use wgpu::TextureUsages;

use super::resources::{plain_texture, write_texels};
use super::{Gpu, TintMap};
use crate::inspect::draw::Tint;

pub struct TintTexture {
    texture: wgpu::Texture,
    pub view: wgpu::TextureView,
    /// The checksums of the [`TintMap`] rows that the texture now holds.
    row_checksums: Vec<u32>,
    /// The single texels that have been written over those rows, by triangle.
    highlights: HashMap<usize, Tint>,
    hidden_checksum: u32,
    /// Whether some rows of the latest tint map are yet to be written.
    pub is_uploading: bool,
}

impl TintTexture {
    pub fn new(gpu: &Gpu, triangles: usize) -> Self {
        let side = TintMap::side(triangles) as u32;
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let texture =
            gpu.device.create_texture(&plain_texture(UVec2::splat(side), wgpu::TextureFormat::R32Uint, usage));
        let view = texture.create_view(&Default::default());
        Self {
            texture,
            view,
            row_checksums: vec![0; side as usize],
            highlights: HashMap::new(),
            hidden_checksum: 0,
            is_uploading: false,
        }
    }

    /// Writes what has changed, up to about `bytes`. Returns true if the upload is complete and the set of
    /// hidden triangles has changed.
    pub fn update(&mut self, gpu: &Gpu, tint_map: &TintMap, highlights: &[(usize, Tint)], bytes: usize) -> bool {
        // A renderer that has replaced a lost one is given the level's tints before it has the level's mesh again.
        if tint_map.row_checksums.len() > self.row_checksums.len() {
            return false;
        }
        self.write_rows(gpu, tint_map, bytes);
        self.write_highlights(gpu, tint_map, highlights);
        if self.is_uploading {
            return false;
        }
        let hidden_changed = self.hidden_checksum != tint_map.hidden_checksum;
        self.hidden_checksum = tint_map.hidden_checksum;
        hidden_changed
    }

    fn write_rows(&mut self, gpu: &Gpu, tint_map: &TintMap, bytes: usize) {
        let side = self.row_checksums.len();
        let mut stale: Vec<usize> = (0..tint_map.row_checksums.len())
            .filter(|&row| tint_map.row_checksums[row] != self.row_checksums[row])
            .collect();
        let max_rows = bytes.div_ceil(side * size_of::<Tint>());
        self.is_uploading = stale.len() > max_rows;
        stale.truncate(max_rows);
        for run in stale.chunk_by(|a, b| a + 1 == *b) {
            let rows = run[0]..run[0] + run.len();
            self.write(
                gpu,
                uvec2(0, rows.start as u32),
                uvec2(side as u32, rows.len() as u32),
                tint_map.rows(rows.clone()),
            );
            self.row_checksums[rows.clone()].copy_from_slice(&tint_map.row_checksums[rows]);
        }
        // Writing a row has erased the highlights in it.
        self.highlights.retain(|index, _| stale.binary_search(&(index / side)).is_err());
    }

    fn write_highlights(&mut self, gpu: &Gpu, tint_map: &TintMap, highlights: &[(usize, Tint)]) {
        let side = self.texture.width();
        let wanted: HashMap<usize, Tint> =
            highlights.iter().copied().filter(|(index, _)| tint_map.tint(*index) != Tint::HIDDEN).collect();
        let ended = self.highlights.keys().filter(|index| !wanted.contains_key(index));
        let restored = ended.map(|&index| (index, tint_map.tint(index)));
        let changed = wanted.iter().filter(|(index, tint)| self.highlights.get(index) != Some(tint));
        for (index, tint) in restored.chain(changed.map(|(&index, &tint)| (index, tint))) {
            self.write(gpu, uvec2(index as u32 % side, index as u32 / side), UVec2::ONE, &[tint]);
        }
        self.highlights = wanted;
    }

    fn write(&self, gpu: &Gpu, corner: UVec2, size: UVec2, tints: &[Tint]) {
        write_texels(gpu, &self.texture, 0, corner, size, bytemuck::cast_slice(tints));
    }
}
