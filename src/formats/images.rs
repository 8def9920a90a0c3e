//! Reading and decoding a mesh's images. Only drawing needs the pixels, so this is separate from the readers.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result};
use image::imageops::{self, FilterType};
use image::{DynamicImage, ImageFormat, ImageReader, RgbaImage};

use crate::files::{Files, by_address_space};
use crate::mesh::{Image, Mesh, MipChain};
use crate::panics::contain_panic;
use crate::task::yield_now;
use crate::text::quoted;

/// An image file with a longer side than this is not decoded.
const MAX_SIDE: u32 = 65_536;
const MAX_IMAGE_BYTES: u64 = by_address_space(1 << 30, 256 << 20);

/// The most texels in all textures together, of four bytes each. Textures are halved in size until they fit.
const TEXEL_BUDGET: usize = by_address_space(1 << 28, 1 << 26) as usize;

/// One texture for each image. An image that cannot be read gives `None`, and adds to `warnings`.
pub async fn load_textures(mesh: &Mesh, files: &dyn Files, warnings: &mut Vec<String>) -> Vec<Option<MipChain>> {
    let files = mesh.archive.as_deref().map_or(files, |archive| archive);
    let images = &mesh.images;
    let mut textures = Vec::new();
    let mut texels_left = TEXEL_BUDGET;
    for (index, image) in images.iter().enumerate() {
        yield_now().await;
        match decode(image, files) {
            Ok(pixels) => {
                // Most levels have many small images, so one image may take about four times an even split of
                // the remaining budget, but never more than half of that budget.
                let images_left = images.len() - index;
                let texture = MipChain::new(pixels, texels_left / images_left.div_ceil(4).max(2));
                texels_left = texels_left.saturating_sub(texture.mips[0].pixels().len());
                textures.push(Some(texture));
            }
            Err(error) => {
                warnings.push(format!("{error:#}"));
                textures.push(None);
            }
        }
    }
    textures
}

fn decode(image: &Image, files: &dyn Files) -> Result<RgbaImage> {
    let (path, mask) = match image {
        Image::File { path, mask } => (path, mask),
        Image::Pixels(pixels) => return Ok(pixels.clone()),
        Image::Embedded { name, bytes } => {
            return Ok(decode_bytes(bytes, ImageFormat::from_path(name).ok())
                .with_context(|| format!("the texture {} cannot be read", quoted(name)))?
                .into_rgba8());
        }
    };
    let mut pixels = decode_file(path, files)?.into_rgba8();
    if let Some(mask) = mask {
        let mask = decode_file(mask, files)?;
        let channel = if mask.color().has_alpha() { 1 } else { 0 };
        let mask = imageops::resize(&mask.into_luma_alpha8(), pixels.width(), pixels.height(), FilterType::Triangle);
        pixels.pixels_mut().zip(mask.pixels()).for_each(|(pixel, mask)| pixel[3] = mask[channel]);
    }
    Ok(pixels)
}

fn decode_file(path: &Path, files: &dyn Files) -> Result<DynamicImage> {
    let attempt = || decode_bytes(&files.read(path, MAX_IMAGE_BYTES)?, ImageFormat::from_path(path).ok());
    attempt().with_context(|| format!("the texture {} cannot be read", path.display()))
}

/// The contents decide the format. `fallback` is for TGA, which has no signature.
fn decode_bytes(bytes: &[u8], fallback: Option<ImageFormat>) -> Result<DynamicImage> {
    let format = image::guess_format(bytes).ok().or(fallback).context("save it as PNG, JPEG, WebP, TGA or BMP")?;
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    limits.max_image_width = Some(MAX_SIDE);
    limits.max_image_height = Some(MAX_SIDE);
    limits.max_alloc = Some(MAX_IMAGE_BYTES);
    reader.limits(limits);
    let image = contain_panic(|| reader.decode().map_err(|error| anyhow::anyhow!("{error}")))?;
    anyhow::ensure!(image.width() > 0 && image.height() > 0, "it is empty");
    Ok(image)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn broken_texture_is_a_warning() {
        let files = crate::files::MemoryFiles::default().with("a.png", b"no image");
        let mut warnings = Vec::new();
        let mesh = Mesh { images: vec![Image::File { path: "a.png".into(), mask: None }], ..Mesh::default() };
        let textures = crate::task::run_to_end(load_textures(&mesh, &files, &mut warnings));
        assert!(textures[0].is_none());
        assert!(warnings[0].contains("a.png cannot be read"), "{warnings:?}");
    }
}
