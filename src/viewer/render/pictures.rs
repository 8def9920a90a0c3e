//! Decoding textures and making their mip levels.

use std::io::Cursor;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use glam::Vec4;
use image::imageops::{self, FilterType};
use image::{DynamicImage, ImageFormat, ImageReader, Rgba, RgbaImage};

use crate::files;
use crate::mesh::Image;

/// An image file with a longer side than this is not decoded.
const MAX_SIDE: u32 = 65_536;
const MAX_IMAGE_BYTES: u64 = 1 << 30;

/// Textures are halved until together they have no more texels than this, which take 1 GiB.
const TEXEL_BUDGET: usize = 1 << 28;

pub struct Picture {
    /// From the largest down to one texel.
    pub mips: Vec<RgbaImage>,
    pub least_alpha: u8,
}

/// A picture for each image that can be read, and a warning for each that cannot.
pub fn decode_all(images: &[Image]) -> (Vec<Option<Picture>>, Vec<String>) {
    let (mut warnings, mut texels_left) = (Vec::new(), TEXEL_BUDGET);
    let decode_next = |(done, image): (usize, &Image)| {
        let pixels = decode(image).map_err(|error| warnings.push(format!("{error:#}"))).ok()?;
        // An image may take more than an even share, since most levels have many small ones.
        let picture = with_mips(pixels, texels_left / (images.len() - done).div_ceil(4).max(2));
        texels_left -= texels_left.min(picture.mips[0].pixels().len());
        Some(picture)
    };
    let pictures = images.iter().enumerate().map(decode_next).collect();
    (pictures, warnings)
}

fn decode(image: &Image) -> Result<RgbaImage> {
    let (path, mask) = match image {
        Image::File { path, mask } => (path, mask),
        Image::Embedded { name, bytes } => {
            return Ok(decode_bytes(bytes, None)
                .with_context(|| format!("the texture {name} cannot be read"))?
                .into_rgba8());
        }
    };
    let mut pixels = decode_file(path)?.into_rgba8();
    if let Some(mask) = mask {
        let mask = decode_file(mask)?;
        let channel = if mask.color().has_alpha() { 1 } else { 0 };
        let mask = imageops::resize(&mask.into_luma_alpha8(), pixels.width(), pixels.height(), FilterType::Triangle);
        pixels.pixels_mut().zip(mask.pixels()).for_each(|(pixel, mask)| pixel[3] = mask[channel]);
    }
    Ok(pixels)
}

fn decode_file(path: &Path) -> Result<DynamicImage> {
    let attempt = || decode_bytes(&files::read(path, MAX_IMAGE_BYTES)?, ImageFormat::from_path(path).ok());
    attempt().with_context(|| format!("the texture {} cannot be read", path.display()))
}

/// The contents decide the format. `fallback` is for TGA, which has no signature.
fn decode_bytes(bytes: &[u8], fallback: Option<ImageFormat>) -> Result<DynamicImage> {
    let format = image::guess_format(bytes).ok().or(fallback).context("save it as PNG, JPEG, WebP, TGA or BMP")?;
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height, limits.max_alloc) =
        (Some(MAX_SIDE), Some(MAX_SIDE), Some(MAX_IMAGE_BYTES));
    reader.limits(limits);
    let image = reader.decode().map_err(|error| anyhow::anyhow!("{error}"))?;
    anyhow::ensure!(image.width() > 0 && image.height() > 0, "it is empty");
    Ok(image)
}

fn with_mips(mut pixels: RgbaImage, max_texels: usize) -> Picture {
    // Some programs write an alpha channel and leave it all zero. That means none, not invisible.
    if pixels.pixels().all(|pixel| pixel[3] == 0) {
        pixels.pixels_mut().for_each(|pixel| pixel[3] = 255);
    }
    let least_alpha = pixels.pixels().map(|pixel| pixel[3]).min().unwrap_or(255);
    let mips = std::iter::successors(Some(pixels), |larger| (larger.pixels().len() > 1).then(|| halve(larger)));
    Picture { mips: mips.filter(|mip| mip.pixels().len() <= max_texels.max(1)).collect(), least_alpha }
}

/// Averages light, not sRGB values, and leaves out the colour of holes.
fn halve(larger: &RgbaImage) -> RgbaImage {
    static LINEAR: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|byte| egui::ecolor::linear_f32_from_gamma_u8(byte as u8)));
    let (linear, (width, height)) = (&*LINEAR, larger.dimensions());
    RgbaImage::from_fn((width / 2).max(1), (height / 2).max(1), |x, y| {
        let weighted = |(dx, dy): (u32, u32)| {
            let Rgba([r, g, b, a]) = *larger.get_pixel((2 * x + dx).min(width - 1), (2 * y + dy).min(height - 1));
            Vec4::new(linear[r as usize], linear[g as usize], linear[b as usize], 1.0) * (f32::from(a) + 0.01)
        };
        let sum: Vec4 = [(0, 0), (1, 0), (0, 1), (1, 1)].map(weighted).into_iter().sum();
        let [r, g, b] = (sum.truncate() / sum.w).to_array().map(egui::ecolor::gamma_u8_from_linear_f32);
        Rgba([r, g, b, (sum.w / 4.0).round() as u8])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mips_average_light_and_ignore_the_colour_of_holes() {
        let texels = [[255, 255, 255, 255], [0, 0, 0, 255], [255, 0, 0, 0], [255, 0, 0, 0]];
        let picture = with_mips(RgbaImage::from_raw(2, 2, texels.concat()).unwrap(), 4);
        assert_eq!((picture.mips[1].as_raw().as_slice(), picture.least_alpha), ([188, 188, 188, 128].as_slice(), 0));
    }

    #[test]
    fn picture_over_its_budget_starts_at_a_smaller_level() {
        let sizes: Vec<_> = with_mips(RgbaImage::new(20, 3), 10).mips.iter().map(RgbaImage::dimensions).collect();
        assert_eq!(sizes, [(10, 1), (5, 1), (2, 1), (1, 1)]);
    }

    #[test]
    fn broken_texture_is_a_warning() {
        let (pictures, warnings) = decode_all(&[Image::File { path: file!().into(), mask: None }]);
        assert!(pictures[0].is_none() && warnings[0].contains("pictures.rs cannot be read"), "{warnings:?}");
    }
}
