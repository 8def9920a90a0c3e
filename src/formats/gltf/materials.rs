//! Colours, emission and their textures. A missing or broken one gives a warning, and never an error.

use std::collections::HashMap;

use anyhow::{Context, Result};
use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf_json::Root;
use gltf_json::material::AlphaMode;
use gltf_json::texture::{Info, MagFilter, WrappingMode};
use gltf_json::validation::Checked::Valid;

use super::buffers::{Buffers, Resource};
use super::lists::item;
use crate::mesh::{Image, Lighting, Material, Mesh, Texture, Wrap, srgb_from_linear};

/// Exporters mark leaves and fences as blended. Such a texture is alpha-tested at this cutoff, which needs no sorting.
const BLEND_CUTOFF: f32 = 0.25;

/// Which set of texture coordinates a material uses, and the transform that is applied to them.
#[derive(Clone, Copy, Default)]
pub struct UvMapping {
    pub set: u32,
    pub transform: Affine2,
}

/// Adds the document's materials to `mesh`, and then a default material. Returns the UV mapping of each.
pub fn read_materials(root: &Root, buffers: &mut Buffers, mesh: &mut Mesh) -> Vec<UvMapping> {
    let mut mappings = Vec::new();
    let mut images = HashMap::new();
    // Embedded images are copied out of the buffers. Many images that point at the same bytes could use up
    // the memory, so the total that is copied has a limit.
    let mut bytes_left = buffers.total_length.saturating_mul(4);
    for (number, material) in root.materials.iter().enumerate() {
        let (factor, info) = match material.extensions.as_ref().and_then(|all| all.pbr_specular_glossiness.as_ref()) {
            Some(specular_glossiness) => (specular_glossiness.diffuse_factor.0, &specular_glossiness.diffuse_texture),
            None => (
                material.pbr_metallic_roughness.base_color_factor.0,
                &material.pbr_metallic_roughness.base_color_texture,
            ),
        };
        let tint = srgb_from_linear(Vec4::from(factor).truncate());
        let is_blended = material.alpha_mode == Valid(AlphaMode::Blend);
        let cutoff = match material.alpha_mode {
            Valid(AlphaMode::Mask) => material.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0),
            Valid(AlphaMode::Blend) => BLEND_CUTOFF,
            _ => 0.0,
        };
        let mut open_texture = |info: &Info| {
            let texture = item(&root.textures, info.index.value(), "textures")
                .map_err(|error| mesh.warnings.push(format!("materials[{number}]: {error}")))
                .ok()?;
            let cached = images
                .entry(source(texture))
                .or_insert_with_key(|&source| add_image(source, buffers, &mut bytes_left, mesh));
            Some(sampled((*cached)?, root, texture))
        };
        let texture =
            info.as_ref().and_then(&mut open_texture).map(|plain| Texture { tint, cutoff, is_blended, ..plain });
        let emission_texture = material.emissive_texture.as_ref().and_then(open_texture);
        let extensions = material.extensions.as_ref();
        let strength =
            extensions.and_then(|all| all.emissive_strength.as_ref()).map_or(1.0, |own| own.emissive_strength.0);
        // Without its texture, the factor alone would make the whole surface glow.
        let has_lost_its_texture = material.emissive_texture.is_some() && emission_texture.is_none();
        let emission = Vec3::from(material.emissive_factor.0) * if has_lost_its_texture { 0.0 } else { strength };
        mesh.materials.push(Material {
            collider: None,
            name: material.name.clone().unwrap_or_else(|| format!("material {number}")),
            color: Some(tint),
            texture,
            opacity: if is_blended { factor[3].clamp(0.0, 1.0) } else { 1.0 },
            emission: srgb_from_linear(emission / emission.max_element().max(1.0)),
            emission_texture: emission_texture.map(|texture| texture.image),
            lighting: if extensions.is_some_and(|all| all.unlit.is_some()) { Lighting::Unlit } else { Lighting::Scene },
        });
        mappings.push(info.as_ref().or(material.emissive_texture.as_ref()).map(mapping).unwrap_or_default());
    }
    // If a primitive has vertex colours but no material, make the default material white so that they show
    // unchanged.
    let has_colors = root.meshes.iter().flat_map(|mesh| &mesh.primitives).any(|primitive| {
        primitive.material.is_none() && primitive.attributes.contains_key(&Valid(gltf_json::mesh::Semantic::Colors(0)))
    });
    mesh.materials.push(Material { color: has_colors.then_some(Vec3::ONE), ..Material::default() });
    mappings.push(UvMapping::default());
    mappings
}

/// The index of the texture's image, if the texture has one in a supported format.
fn source(texture: &gltf_json::Texture) -> Option<usize> {
    let webp = || texture.extensions.as_ref()?.others.get("EXT_texture_webp")?.get("source")?.as_u64();
    // gltf-json marks a missing source with the largest index.
    webp().map(|index| index as usize).or(Some(texture.source.value()).filter(|&index| index != u32::MAX as usize))
}

fn add_image(source: Option<usize>, buffers: &mut Buffers, bytes_left: &mut usize, mesh: &mut Mesh) -> Option<usize> {
    let image = source
        .context("it is in a format such as KTX2; export textures as PNG, JPEG or WebP")
        .and_then(|index| image(index, buffers, bytes_left));
    match image {
        Ok(image) => {
            mesh.images.push(image);
            Some(mesh.images.len() - 1)
        }
        Err(error) => {
            mesh.warnings.push(format!("a texture cannot be used: {error:#}"));
            None
        }
    }
}

fn image(index: usize, buffers: &mut Buffers, bytes_left: &mut usize) -> Result<Image> {
    let json = item(&buffers.root.images, index, "images")?;
    let resource = match (json.buffer_view, &json.uri) {
        (Some(view), _) => {
            let (bytes, _) = buffers.view(view.value())?;
            *bytes_left = bytes_left.checked_sub(bytes.len()).context("too many images share the same bytes")?;
            Resource::Bytes(bytes.to_vec())
        }
        (None, uri) => buffers.locate(uri.as_deref().unwrap_or_default())?,
    };
    Ok(match resource {
        Resource::File(path) => Image::File { path, mask: None },
        Resource::Bytes(bytes) => {
            Image::Embedded { name: json.name.clone().unwrap_or_else(|| index.to_string()), bytes }
        }
    })
}

/// An image, sampled as `texture` says.
fn sampled(image: usize, root: &Root, texture: &gltf_json::Texture) -> Texture {
    let Some(sampler) = texture.sampler.and_then(|index| root.get(index)) else { return Texture::of(image) };
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    Texture { wrap, is_pixelated: sampler.mag_filter == Some(Valid(MagFilter::Nearest)), ..Texture::of(image) }
}

fn mapping(info: &Info) -> UvMapping {
    match info.extensions.as_ref().and_then(|all| all.texture_transform.as_ref()) {
        None => UvMapping { set: info.tex_coord, transform: Affine2::IDENTITY },
        Some(transform) => UvMapping {
            set: transform.tex_coord.unwrap_or(info.tex_coord),
            // The angle is counter-clockwise as the image is seen, where v points down.
            transform: Affine2::from_scale_angle_translation(
                Vec2::from(transform.scale.0),
                -transform.rotation.0,
                Vec2::from(transform.offset.0),
            ),
        },
    }
}
