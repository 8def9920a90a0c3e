//! How a surface looks: its colours, its textures, and where its light comes from.

use std::path::PathBuf;

use glam::Vec3;
use image::RgbaImage;

use super::ColliderKind;

#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub name: String,
    /// In sRGB, from 0 to 1. It is used where there is no texture, or the texture cannot be read.
    pub color: Option<Vec3>,
    pub texture: Option<Texture>,
    /// From 0 for clear to 1.
    pub opacity: f32,
    /// The light that the surface gives off, in sRGB. It multiplies `emission_texture`.
    pub emission: Vec3,
    /// An index into the mesh's images.
    pub emission_texture: Option<usize>,
    pub lighting: Lighting,
    /// `None` for the file's own materials.
    pub collider: Option<ColliderKind>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            color: None,
            texture: None,
            opacity: 1.0,
            emission: Vec3::ZERO,
            emission_texture: None,
            lighting: Lighting::Scene,
            collider: None,
        }
    }
}

/// `shaders/surface.wgsl` has the same numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lighting {
    /// The viewer's own sun and sky.
    Scene = 1,
    /// The colour is shown as it is.
    Unlit = 2,
    Lightmap = 3,
    /// The same, but a texel with an alpha of one half is unlit, as are Quake's brightest palette entries.
    LightmapWithGlow = 4,
    /// The surface is a window on the sky, which is its texture if it has one.
    Sky = 5,
    /// The surface is itself the sky. It is unlit, and casts no shadow.
    Backdrop = 7,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texture {
    /// An index into the mesh's images.
    pub image: usize,
    /// In sRGB. It multiplies the image.
    pub tint: Vec3,
    /// Texels with less alpha than this are holes. 0 for a material with none.
    pub cutoff: f32,
    /// Whether the image's alpha also makes texels partly clear.
    pub is_blended: bool,
    /// The wrap modes along u and along v.
    pub wrap: [Wrap; 2],
    /// Whether texels are drawn as sharp squares from close by.
    pub is_pixelated: bool,
}

impl Texture {
    /// Opaque, smooth, untinted and repeating.
    pub fn of(image: usize) -> Self {
        Self { image, tint: Vec3::ONE, cutoff: 0.0, is_blended: false, wrap: [Wrap::Repeat; 2], is_pixelated: false }
    }
}

/// How texture coordinates outside 0 to 1 are sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

/// Only drawing needs an image's pixels, so a file is not decoded until then.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Image {
    /// `mask` is a second file that holds the alpha.
    File {
        path: PathBuf,
        mask: Option<PathBuf>,
    },
    /// The bytes of an image file.
    Embedded {
        name: String,
        bytes: Vec<u8>,
    },
    Pixels(RgbaImage),
}

pub fn srgb_from_linear(color: Vec3) -> Vec3 {
    color
        .clamp(Vec3::ZERO, Vec3::ONE)
        .map(|c| if c <= 0.003_130_8 { 12.92 * c } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 })
}
