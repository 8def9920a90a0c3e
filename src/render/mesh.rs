//! A mesh made ready for the GPU. Preparing it is slow and needs no device, so it is done while the level loads.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use crate::geom::Aabb;
use crate::mesh::{Lighting, Material, Mesh, MipChain, Wrap};
use crate::task::yield_now;

/// The most triangles in a chunk. Smaller ones cull better, and cost more draws.
const MAX_CHUNK_TRIANGLES: usize = 8192;

/// The sRGB colour of a surface whose material has none.
const DEFAULT_COLOR: Vec3 = Vec3::new(0.92, 0.88, 0.81);

/// Baked light is up to twice as bright as a surface's colour, so it is made for darker colours than the default.
const BAKED_DIMMING: f32 = 0.55;

/// The shading modes that [`Lighting`] lacks: a surface with no colour of its own, and a sky with no texture.
const BARE: i8 = 0;
const PLAIN_SKY: i8 = 6;

/// What is solid never becomes wholly invisible.
const MIN_OPACITY: f32 = 0.12;

/// Mirrors `Vertex` in `shaders/surface.wgsl`. Triangles never share a vertex, so the wireframe shader can
/// tell a triangle's corners apart by the vertex index.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    position: Vec3,
    normal: [i8; 4],
    uv: Vec2,
    color: [u8; 4],
    emission: [u8; 4],
    light_uv: [u16; 2],
    triangle: u32,
    /// One more than the id of the entity that it is a part of, or 0.
    entity: u32,
}

impl Vertex {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Snorm8x4, 2 => Float32x2, 3 => Unorm8x4, 4 => Unorm8x4, 5 => Unorm16x2, 6 => Uint32, 7 => Uint32],
    };
}

/// The part of a material that cannot go into the vertices, and so needs a draw of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialKey {
    pub coverage: Coverage,
    /// `None` for an untextured surface.
    pub image: Option<SampledImage>,
    /// The index of the lightmap, or of the emission's texture.
    pub light_image: Option<usize>,
}

/// How a surface hides what is behind it. Each needs a pipeline of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Coverage {
    Opaque,
    /// It has holes.
    AlphaTested,
    Blended,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SampledImage {
    pub index: usize,
    pub wrap: [Wrap; 2],
    pub is_pixelated: bool,
}

/// Triangles that lie close together.
pub struct Chunk {
    pub bounds: Aabb,
    /// Whether its triangles are those of entities, which may leave `bounds`.
    pub is_posed: bool,
    /// Its part of the mesh's vertices. The draws count from the start of that.
    pub vertices: Range<usize>,
    pub draws: Vec<(MaterialKey, Range<u32>)>,
}

#[derive(Default)]
pub struct RenderMesh {
    pub chunks: Vec<Chunk>,
    /// Those of all the chunks. One large block goes back to the system after the upload, where an allocator would
    /// keep a small one for each chunk.
    pub vertices: Vec<Vertex>,
    /// A texture for each of the mesh's images, or `None` where the image cannot be read.
    pub textures: Vec<Option<MipChain>>,
    pub triangle_count: usize,
    /// Whether this mesh is a new version of the previous one. If so, the previous one is drawn until this
    /// one is uploaded.
    pub is_revision: bool,
}

/// How a material is drawn.
struct DrawMaterial {
    color: Vec3,
    /// One of the constants for it in `shaders/surface.wgsl`.
    shading: i8,
    /// The cutoff of an alpha-tested material, or the opacity of a blended one.
    alpha: f32,
    emission: Vec3,
    /// Whether the texture's alpha counts in the blend.
    blends_texture: bool,
    material_key: MaterialKey,
}

impl RenderMesh {
    /// `textures` has one entry for each of the mesh's images.
    pub async fn new(mesh: &Mesh, textures: Vec<Option<MipChain>>) -> Self {
        let materials: Vec<DrawMaterial> =
            mesh.materials.iter().map(|material| draw_material(material, mesh, &textures)).collect();
        let kept = (0..).zip(&mesh.faces).filter(|(_, face)| !face.is_skipped());
        let mut centers: Vec<(u32, Vec3)> =
            kept.map(|(index, face)| (index, mesh.triangle(face).bounds().center())).collect();

        let mut chunks = Vec::new();
        let mut vertices = Vec::with_capacity(3 * centers.len());
        let is_posed = |(index, _): &mut (u32, Vec3)| mesh.entity_of(*index as usize).is_some();
        let mut posed: Vec<(u32, Vec3)> = centers.extract_if(.., is_posed).collect();
        let mut lists = vec![centers.as_mut_slice(), posed.as_mut_slice()];
        while let Some(list) = lists.pop() {
            yield_now().await;
            if list.len() > MAX_CHUNK_TRIANGLES {
                let bounds = Aabb::around(list.iter().map(|(_, center)| *center));
                let axis = (bounds.max - bounds.min).max_position();
                let half = list.len() / 2;
                list.select_nth_unstable_by(half, |(_, a), (_, b)| a[axis].total_cmp(&b[axis]));
                lists.extend(<[_; 2]>::from(list.split_at_mut(half)));
            } else if !list.is_empty() {
                chunks.push(build_chunk(
                    mesh,
                    &materials,
                    list.iter().map(|(index, _)| *index).collect(),
                    &mut vertices,
                ));
            }
        }
        Self { chunks, vertices, textures, triangle_count: mesh.faces.len(), is_revision: false }
    }
}

fn draw_material(material: &Material, mesh: &Mesh, textures: &[Option<MipChain>]) -> DrawMaterial {
    let (texture, mip_chain) =
        material.texture.and_then(|texture| Some((texture, textures[texture.image].as_ref()?))).unzip();
    let has_baked_light = matches!(material.lighting, Lighting::Lightmap | Lighting::LightmapWithGlow);
    let cutoff = texture.map_or(0.0, |texture| texture.cutoff);
    let blends_texture = texture.is_some_and(|texture| texture.is_blended);
    let (coverage, alpha) =
        if material.opacity < 1.0 || (blends_texture && mip_chain.is_some_and(|mips| mips.is_translucent)) {
            (Coverage::Blended, material.opacity.max(MIN_OPACITY))
        } else if mip_chain.is_some_and(|mips| f32::from(mips.min_alpha) < 255.0 * cutoff) {
            (Coverage::AlphaTested, cutoff)
        } else {
            (Coverage::Opaque, 0.0)
        };
    let light_image =
        if has_baked_light { mesh.lightmap.as_ref().map(|lightmap| lightmap.image) } else { material.emission_texture };
    let readable_light_image = light_image.filter(|image| textures[*image].is_some());
    let fallback = || fallback_color(&material.name) * if mesh.lightmap.is_some() { BAKED_DIMMING } else { 1.0 };
    DrawMaterial {
        color: texture.map(|texture| texture.tint).or(material.color).unwrap_or_else(fallback),
        shading: match material.lighting {
            Lighting::Scene if texture.is_none() && material.color.is_none() => BARE,
            Lighting::Sky if texture.is_none() => PLAIN_SKY,
            lighting => lighting as i8,
        },
        alpha,
        emission: if light_image == readable_light_image { material.emission } else { Vec3::ZERO },
        blends_texture,
        material_key: MaterialKey {
            coverage,
            image: texture.map(|texture| SampledImage {
                index: texture.image,
                wrap: texture.wrap,
                is_pixelated: texture.is_pixelated,
            }),
            light_image: readable_light_image,
        },
    }
}

/// A pale colour made from a material's name, so that materials can be told apart even if their files are missing.
fn fallback_color(name: &str) -> Vec3 {
    if name.is_empty() {
        return DEFAULT_COLOR;
    }
    let hash = name.bytes().fold(0u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x9e37_79b1).rotate_left(13));
    let [hue, shade, ..] = hash.to_le_bytes().map(|byte| f32::from(byte) / 255.0);
    let wheel = Vec3::new(0.0, 1.0, 2.0).map(|third| ((hue + third / 3.0) * std::f32::consts::TAU).cos());
    DEFAULT_COLOR * (0.85 + 0.2 * shade) + 0.035 * wheel
}

fn build_chunk(mesh: &Mesh, materials: &[DrawMaterial], mut faces: Vec<u32>, vertices: &mut Vec<Vertex>) -> Chunk {
    let material_of = |index: &u32| &materials[mesh.faces[*index as usize].material as usize];
    faces.sort_unstable_by_key(|index| (material_of(index).material_key, *index));
    let start = vertices.len();
    let mut draws = Vec::new();
    for batch in faces.chunk_by(|a, b| material_of(a).material_key == material_of(b).material_key) {
        let first = (vertices.len() - start) as u32;
        vertices.extend(batch.iter().flat_map(|index| corners(mesh, *index, material_of(index))));
        draws.push((material_of(&batch[0]).material_key, first..(vertices.len() - start) as u32));
    }
    Chunk {
        bounds: Aabb::around(vertices[start..].iter().map(|vertex| vertex.position)),
        is_posed: vertices[start].entity > 0,
        vertices: start..vertices.len(),
        draws,
    }
}

fn corners(mesh: &Mesh, triangle: u32, material: &DrawMaterial) -> [Vertex; 3] {
    let face = &mesh.faces[triangle as usize];
    let face_normal = mesh.triangle(face).normal();
    face.corners.map(|corner| {
        let shading = mesh.shading[corner as usize];
        // The shader flips a normal to the side that is seen, so each normal must start on the front of its
        // face. One that lies almost in the face's plane is replaced by the face's normal.
        let cosine = shading.normal.dot(face_normal);
        let normal = if cosine.abs() > 0.2 { shading.normal * cosine.signum() } else { face_normal };
        let color = (material.color * Vec3::from(shading.color.map(f32::from))).extend(255.0 * material.alpha);
        let light_uv = mesh.lightmap.as_ref().map_or(Vec2::ZERO, |lightmap| lightmap.uvs[corner as usize]);
        Vertex {
            position: mesh.positions[corner as usize],
            normal: (normal * 127.0).extend(material.shading.into()).round().as_i8vec4().into(),
            uv: shading.uv,
            color: color.round().as_u8vec4().into(),
            emission: (material.emission.extend(material.blends_texture.into()) * 255.0).round().as_u8vec4().into(),
            light_uv: (light_uv * f32::from(u16::MAX)).round().as_u16vec2().into(),
            triangle,
            entity: mesh.entity_of(triangle as usize).map_or(0, |id| id + 1),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::MeshBuilder;
    use crate::scenes;

    #[test]
    fn chunks_hold_each_triangle_once_and_lie_apart() {
        let mesh = crate::task::run_to_end(RenderMesh::new(
            &MeshBuilder::of_triangles(&scenes::floor(100), glam::DVec3::ZERO).finish().unwrap(),
            Vec::new(),
        ));
        let mut triangles: Vec<u32> = mesh
            .chunks
            .iter()
            .flat_map(|c| mesh.vertices[c.vertices.clone()].iter().step_by(3))
            .map(|v| v.triangle)
            .collect();
        triangles.sort_unstable();
        assert_eq!(triangles, (0..20_000).collect::<Vec<u32>>());
        for chunk in &mesh.chunks {
            let size = chunk.bounds.max - chunk.bounds.min;
            assert!(size.max_element() < 8.5, "{size}");
        }
    }
}
