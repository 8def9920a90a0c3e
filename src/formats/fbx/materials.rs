//! An FBX file's materials, and their textures: embedded, or beside the file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{DMat4, Vec3, dvec3};

use crate::files::{FileFinder, Files, folder_of};
use crate::mesh::{Image, Material, Mesh, Texture, Wrap, short_name, srgb_from_linear};
use crate::text::quoted;

pub struct FbxMaterials<'a> {
    folder: &'a Path,
    /// The name of the folder into which Autodesk's programs unpack the file's textures.
    media_folder: String,
    finder: FileFinder<'a>,
    /// Blender writes linear colours, where other programs write sRGB.
    is_linear: bool,
    /// By ufbx's number for each. `None` is the default material.
    added: HashMap<Option<u32>, (u32, DMat4)>,
    /// By ufbx's number for the image's file. A file that is missing has no image.
    images: HashMap<u32, Option<usize>>,
}

impl<'a> FbxMaterials<'a> {
    pub fn new(scene: &ufbx::Scene, files: &'a dyn Files, path: &'a Path) -> Self {
        let is_linear = scene.metadata.creator.contains("Blender");
        Self {
            folder: folder_of(path),
            media_folder: format!("{}.fbm", path.file_stem().unwrap_or_default().to_string_lossy()),
            finder: FileFinder::new(files),
            is_linear,
            added: HashMap::new(),
            images: HashMap::new(),
        }
    }

    /// The material's index in `mesh`, and the transform of its texture coordinates.
    pub fn add(&mut self, source: Option<&ufbx::Material>, mesh: &mut Mesh) -> (u32, DMat4) {
        let key = source.map(|source| source.element.typed_id);
        if let Some(&added) = self.added.get(&key) {
            return added;
        }
        let material = source.map(|source| self.material(source, mesh)).unwrap_or_default();
        let texture = source.and_then(|source| file_texture(&source.pbr.base_color));
        let uv_transform = texture.map_or(DMat4::IDENTITY, |texture| matrix(&texture.uv_to_texture));
        mesh.materials.push(material);
        *self.added.entry(key).or_insert((mesh.materials.len() as u32 - 1, uv_transform))
    }

    /// The paths at which missing textures were expected.
    pub fn into_missing_files(self) -> Vec<PathBuf> {
        self.finder.missing
    }

    fn material(&mut self, source: &ufbx::Material, mesh: &mut Mesh) -> Material {
        let (base, glow) = (&source.pbr.base_color, &source.pbr.emission_color);
        let wrap = |mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat };
        let texture = file_texture(base).and_then(|texture| {
            let wrap = [texture.wrap_u, texture.wrap_v].map(wrap);
            Some(Texture { cutoff: 0.5, wrap, ..Texture::of(self.image(texture, mesh)?) })
        });
        let emission_texture = file_texture(glow).and_then(|texture| self.image(texture, mesh));
        let emission =
            self.color(glow).unwrap_or_default() * (source.pbr.emission_factor.value_vec4.x as f32).clamp(0.0, 1.0);
        // Programs disagree on the meaning of the properties for transparency, but not on this one.
        let opacity = source.element.props.find_prop("Opacity").map_or(1.0, |own| own.value_vec4.x as f32);
        Material {
            name: short_name(&source.element.name).into(),
            // Maya writes a black colour beside each texture, which must not show if the texture is missing.
            color: self.color(base).filter(|color| base.texture.is_none() || *color != Vec3::ZERO),
            texture,
            opacity: if opacity > 0.0 { opacity.min(1.0) } else { 1.0 },
            emission: match (emission_texture, &glow.texture) {
                (Some(_), _) => Vec3::ONE,
                (None, Some(_)) => Vec3::ZERO,
                (None, None) => emission,
            },
            emission_texture,
            ..Material::default()
        }
    }

    /// In sRGB.
    fn color(&self, map: &ufbx::MaterialMap) -> Option<Vec3> {
        let color = dvec3(map.value_vec4.x, map.value_vec4.y, map.value_vec4.z).as_vec3();
        let in_srgb = || if self.is_linear { srgb_from_linear(color) } else { color.clamp(Vec3::ZERO, Vec3::ONE) };
        (map.has_value && color.is_finite()).then(in_srgb)
    }

    fn image(&mut self, texture: &ufbx::Texture, mesh: &mut Mesh) -> Option<usize> {
        *self.images.entry(texture.file_index).or_insert_with(|| {
            let names = [&texture.relative_filename, &texture.absolute_filename].map(|name| name.as_ref());
            let name = names.into_iter().find(|name: &&str| !name.is_empty()).unwrap_or_default();
            let name = name.rsplit(['/', '\\']).next().unwrap_or(name);
            let image = if texture.content.is_empty() {
                let in_media_folder = format!("{}/{name}", self.media_folder);
                let found = names
                    .into_iter()
                    .chain([in_media_folder.as_str()])
                    .find_map(|name| self.finder.find(self.folder, name));
                found.map(|path| Image::File { path, mask: None })
            } else {
                Some(Image::Embedded { name: name.to_string(), bytes: texture.content.to_vec() })
            };
            let Some(image) = image else {
                mesh.warnings.push(format!("the texture {} is missing", quoted(name)));
                return None;
            };
            mesh.images.push(image);
            Some(mesh.images.len() - 1)
        })
    }
}

/// Of a layered or procedural texture, this is the first image that it is made from.
fn file_texture(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    map.texture.as_ref()?.file_textures.iter().next().map(|texture| &**texture)
}

pub fn matrix(m: &ufbx::Matrix) -> DMat4 {
    let columns = [m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23];
    glam::DAffine3::from_cols_array(&columns).into()
}
