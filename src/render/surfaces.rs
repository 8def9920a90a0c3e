//! The level's triangles and materials on the GPU, which the level pass and the shadow pass both draw.

use std::collections::HashMap;
use std::ops::Range;

use glam::{BVec3, Mat4, Vec3};
use wgpu::{BindingResource, TextureSampleType, TextureViewDimension};

use super::Gpu;
use super::mesh::{Coverage, MaterialKey, RenderMesh, Vertex};
use super::poses::PoseTexture;
use super::resources::{Pipeline, UNFILTERED, buffer, group, group_layout, texture_binding};
use super::textures::Texture;
use super::tints::TintTexture;
use crate::geom::Aabb;
use crate::mesh::Wrap;

/// Groups 1 and 2 of `shaders/surface.wgsl`.
pub struct SurfaceLayouts {
    pub tints: wgpu::BindGroupLayout,
    pub material: wgpu::BindGroupLayout,
}

impl SurfaceLayouts {
    pub fn new(device: &wgpu::Device) -> Self {
        let image = texture_binding(TextureSampleType::Float { filterable: true }, TextureViewDimension::D2);
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        Self {
            tints: group_layout(
                device,
                &[texture_binding(TextureSampleType::Uint, TextureViewDimension::D2), UNFILTERED],
            ),
            material: group_layout(device, &[image, sampler, image, sampler]),
        }
    }
}

/// One pipeline for opaque surfaces, and one for alpha-tested surfaces, which have holes.
pub struct SurfacePipelines {
    opaque: wgpu::RenderPipeline,
    cut_out: wgpu::RenderPipeline,
}

impl SurfacePipelines {
    pub fn new(device: &wgpu::Device, pipeline: Pipeline, opaque: Option<&str>, cut_out: &str) -> Self {
        let pipeline = Pipeline { vertices: Some(Vertex::LAYOUT), ..pipeline };
        Self { opaque: pipeline.create(device, opaque), cut_out: pipeline.create(device, Some(cut_out)) }
    }
}

struct Chunk {
    bounds: Aabb,
    is_posed: bool,
    vertices: wgpu::Buffer,
    draws: Vec<(MaterialKey, Range<u32>)>,
}

pub struct Surfaces {
    pub tints: TintTexture,
    pub poses: PoseTexture,
    tints_and_poses: wgpu::BindGroup,
    chunks: Vec<Chunk>,
    material_groups: HashMap<MaterialKey, wgpu::BindGroup>,
    /// The textures by their image's index. The key `None` holds the white texture of untextured surfaces.
    textures: HashMap<Option<usize>, Texture>,
    /// By their wrap modes, and whether they are pixelated.
    samplers: HashMap<([Wrap; 2], bool), wgpu::Sampler>,
    /// What is yet to be uploaded.
    pending: RenderMesh,
}

impl Surfaces {
    pub fn new(gpu: &Gpu, layouts: &SurfaceLayouts, mesh: RenderMesh) -> Self {
        let (tints, poses) = (TintTexture::new(gpu, mesh.triangle_count), PoseTexture::new(gpu));
        Self {
            tints_and_poses: group(
                &gpu.device,
                &layouts.tints,
                [&tints.view, &poses.view].map(BindingResource::TextureView),
            ),
            tints,
            poses,
            chunks: Vec::new(),
            material_groups: HashMap::new(),
            textures: HashMap::new(),
            samplers: HashMap::new(),
            pending: mesh,
        }
    }

    pub fn is_uploading(&self) -> bool {
        !self.pending.chunks.is_empty()
    }

    /// Uploads about `budget` bytes of the waiting chunks, nearest to `eye` first. A chunk's textures go
    /// before its vertices. Returns whether any chunk has become ready to draw.
    pub fn upload_some(&mut self, gpu: &Gpu, layouts: &SurfaceLayouts, eye: Vec3, mut budget: usize) -> bool {
        let distance = |bounds: Aabb| eye.distance_squared(eye.max(bounds.min).min(bounds.max));
        self.pending.chunks.sort_by(|a, b| distance(b.bounds).total_cmp(&distance(a.bounds)));
        let before = self.chunks.len();
        while budget > 0
            && let Some(chunk) = self.pending.chunks.pop()
        {
            let has_materials =
                chunk.draws.iter().all(|(key, _)| self.upload_material(gpu, layouts, *key, &mut budget));
            if !has_materials {
                self.pending.chunks.push(chunk);
                break;
            }
            let contents: &[u8] = bytemuck::cast_slice(&self.pending.vertices[chunk.vertices]);
            budget = budget.saturating_sub(contents.len());
            // `create_buffer_init` would panic where the GPU has run out of memory.
            let vertices = buffer(&gpu.device, contents.len(), wgpu::BufferUsages::VERTEX);
            gpu.queue.write_buffer(&vertices, 0, contents);
            self.chunks.push(Chunk { bounds: chunk.bounds, is_posed: chunk.is_posed, vertices, draws: chunk.draws });
        }
        if !self.is_uploading() {
            self.pending.vertices = Vec::new();
        }
        self.chunks.len() > before
    }

    /// Uploads as much of a material's texture as `budget` allows. Returns whether the material is ready to
    /// draw with.
    fn upload_material(
        &mut self,
        gpu: &Gpu,
        layouts: &SurfaceLayouts,
        material_key: MaterialKey,
        budget: &mut usize,
    ) -> bool {
        let indices = [material_key.image.map(|image| image.index), material_key.light_image];
        let mut is_ready = true;
        let [image, light_image] = indices.map(|index| {
            let start = || Texture::new(gpu, index.and_then(|index| self.pending.textures[index].take()));
            let texture = self.textures.entry(index).or_insert_with(start);
            is_ready &= texture.upload_some(gpu, budget);
            texture.view.clone()
        });
        let smooth = ([Wrap::Repeat; 2], false);
        let [own, plain] = [material_key.image.map_or(smooth, |image| (image.wrap, image.is_pixelated)), smooth]
            .map(|key| self.samplers.entry(key).or_insert_with(|| sampler(&gpu.device, key.0, key.1)).clone());
        self.material_groups.entry(material_key).or_insert_with(|| {
            let [image, light_image] = [&image, &light_image].map(BindingResource::TextureView);
            group(
                &gpu.device,
                &layouts.material,
                [image, BindingResource::Sampler(&own), light_image, BindingResource::Sampler(&plain)],
            )
        });
        is_ready
    }

    /// Draws the chunks that are in view, without their blended faces. With `cuts_away`, any face may be
    /// cut away, so every surface uses the pipeline that can discard pixels.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass,
        pipelines: &SurfacePipelines,
        clip_from_level: Mat4,
        cuts_away: bool,
    ) {
        let chunks = self.chunks.iter().filter(|chunk| chunk.is_posed || is_in_view(chunk.bounds, clip_from_level));
        self.draw_chunks(pass, chunks, |coverage| match coverage {
            Coverage::Opaque if !cuts_away => Some(&pipelines.opaque),
            Coverage::Opaque | Coverage::AlphaTested => Some(&pipelines.cut_out),
            Coverage::Blended => None,
        });
    }

    /// Chunks go from the furthest to the nearest. The faces within one are not sorted.
    pub fn draw_blended(&self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline, clip_from_level: Mat4) {
        let has_blended = |chunk: &&Chunk| chunk.draws.last().is_some_and(|(key, _)| key.coverage == Coverage::Blended);
        let mut chunks: Vec<&Chunk> = self
            .chunks
            .iter()
            .filter(has_blended)
            .filter(|chunk| chunk.is_posed || is_in_view(chunk.bounds, clip_from_level))
            .collect();
        let depth = |chunk: &Chunk| clip_from_level.row(3).dot(chunk.bounds.center().extend(1.0));
        chunks.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
        self.draw_chunks(pass, chunks.into_iter(), |coverage| (coverage == Coverage::Blended).then_some(pipeline));
    }

    fn draw_chunks<'a>(
        &self,
        pass: &mut wgpu::RenderPass,
        chunks: impl Iterator<Item = &'a Chunk>,
        pipeline_for: impl Fn(Coverage) -> Option<&'a wgpu::RenderPipeline>,
    ) {
        pass.set_bind_group(1, &self.tints_and_poses, &[]);
        for chunk in chunks {
            pass.set_vertex_buffer(0, chunk.vertices.slice(..));
            for (material_key, vertices) in &chunk.draws {
                let Some(pipeline) = pipeline_for(material_key.coverage) else { continue };
                pass.set_pipeline(pipeline);
                pass.set_bind_group(2, &self.material_groups[material_key], &[]);
                pass.draw(vertices.clone(), 0..1);
            }
        }
    }
}

/// False if the box is wholly outside one of the view's four sides.
pub fn is_in_view(bounds: Aabb, clip_from_level: Mat4) -> bool {
    let [x, y, w] = [0, 1, 3].map(|row| clip_from_level.row(row));
    [w + x, w - x, w + y, w - y].into_iter().all(|side| {
        let towards: BVec3 = side.truncate().cmpgt(Vec3::ZERO);
        side.dot(Vec3::select(towards, bounds.max, bounds.min).extend(1.0)) >= 0.0
    })
}

fn sampler(device: &wgpu::Device, wrap: [Wrap; 2], is_pixelated: bool) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    // Mesa's software driver takes many seconds a frame to filter a far, tiled floor anisotropically.
    let is_software = device.adapter_info().device_type == wgpu::DeviceType::Cpu;
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: if is_pixelated { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear },
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        // wgpu only allows anisotropy if every filter is linear.
        anisotropy_clamp: if is_pixelated || is_software { 1 } else { 8 },
        ..Default::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_boxes_outside_the_view_are_culled() {
        let clip = glam::camera::rh::proj::directx::perspective_infinite_reverse(1.0, 1.0, 0.1);
        let is_seen = |center: Vec3| is_in_view(Aabb::around([center]).grown(1.0), clip);
        for center in [Vec3::ZERO, Vec3::NEG_Z * 1e6, Vec3::new(6.0, 0.0, -10.0)] {
            assert!(is_seen(center), "the box at {center} is culled");
        }
        for center in [Vec3::Z * 10.0, Vec3::new(8.0, 0.0, -10.0), Vec3::new(0.0, -8.0, -10.0)] {
            assert!(!is_seen(center), "the box at {center} is not culled");
        }
    }
}
