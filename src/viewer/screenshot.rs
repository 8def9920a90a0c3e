//! One frame as a picture.

use std::path::Path;

use anyhow::Result;
use glam::{UVec2, Vec2};
use image::{ImageEncoder, RgbImage};

use super::offscreen::{LAYOUT_FRAMES, Offscreen};
use super::session::{Prepared, Session};
use super::settings::Settings;
use crate::files;

/// Draws the view from the spawn, with the default settings.
pub fn screenshot(prepared: Prepared, size: UVec2, with_overlay: bool) -> Result<RgbImage> {
    let mut session = Session::new(prepared, Settings::default());
    let mut offscreen = Offscreen::new(&mut session, size)?;
    let camera = session.camera(size);
    if with_overlay {
        session.aim(&camera, Vec2::splat(0.5));
    }
    let scene = session.scene(camera);
    for _ in 0..if with_overlay { LAYOUT_FRAMES } else { 0 } {
        offscreen.run_overlay(&session, &scene);
    }
    offscreen.renderer.capture(&scene, &mut offscreen.overlay)
}

pub fn save_png(picture: &RgbImage, path: &Path) -> Result<()> {
    files::write(path, |out| {
        let encoder = image::codecs::png::PngEncoder::new(out);
        Ok(encoder.write_image(picture, picture.width(), picture.height(), image::ExtendedColorType::Rgb8)?)
    })
}
