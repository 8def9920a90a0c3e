//! The window's frames, with no window.

use std::time::Duration;

use anyhow::{Context, Result};
use glam::{UVec2, Vec2};
use image::RgbImage;

use super::app::Viewer;
use super::command::Command;
use super::document::LoadedLevel;
use super::frame::{FrameInput, Painter, run_frame};
use super::keys::Steering;
use super::level_check::{CheckStart, LevelCheckCommand};
use super::play::PlayCommand;
use super::tab_command::{CheckCommand, Pointer, TabId};
use super::view::ViewOptions;
use crate::check::CheckSettings;
use crate::level::{Frame, StartBasis};
use crate::render::{Gpu, Renderer};

pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// egui measures its panels in the first frames, and has them in place by this one.
pub const LAYOUT_FRAMES: u32 = 4;

/// Below this many pixels, panels that could be read would cover most of the picture.
const SMALLEST_WITH_CARDS: UVec2 = UVec2::new(800, 450);

const MIN_PIXELS_PER_POINT: f32 = 0.75;

pub struct Offscreen {
    pub viewer: Viewer,
    pub painter: Painter,
    size: UVec2,
    frames: u32,
}

impl Offscreen {
    pub fn new(loaded: LoadedLevel, size: UVec2, view: ViewOptions) -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let gpu = pollster::block_on(Gpu::new(&instance, None))?;
        let has_room_for_cards = size.cmpge(SMALLEST_WITH_CARDS).all();
        let viewer = Viewer::with_level(loaded, ViewOptions { movement_hint: false, has_room_for_cards, ..view });
        Ok(Self { viewer, painter: Painter::new(Renderer::new(gpu, FORMAT)), size, frames: 0 })
    }

    /// The input of the next frame if no time passes in the level, and the crosshair aims.
    ///
    /// egui's own clock goes on by a second, so that no panel is seen half unfolded.
    pub fn next_input(&mut self) -> FrameInput {
        // A picture is the usual window on a sharper or a coarser screen, so its panels take about the same share.
        let pixels_per_point = (self.size.as_vec2() / Vec2::new(1280.0, 720.0)).min_element().max(MIN_PIXELS_PER_POINT);
        let points = egui::vec2(self.size.x as f32, self.size.y as f32) / pixels_per_point;
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, points));
        let mut egui = egui::RawInput { screen_rect, time: Some(self.frames.into()), ..Default::default() };
        egui.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point = Some(pixels_per_point);
        self.frames += 1;
        let steering = Steering::default();
        FrameInput {
            viewport: self.size,
            seconds: 0.0,
            steering,
            pointer: Pointer::Captured,
            egui,
            frame_time: None,
            page_address: None,
        }
    }
}

/// Draws the view from the spawn, or the result of a check from above.
pub fn screenshot(
    loaded: LoadedLevel,
    size: UVec2,
    view: ViewOptions,
    check: Option<CheckSettings>,
) -> Result<RgbImage> {
    let frame = loaded.level.frame;
    let mut offscreen = Offscreen::new(loaded, size, view)?;
    if let Some(settings) = check {
        show_check(&mut offscreen.viewer, &frame, settings)?;
    }
    let mut picture = None;
    for frame in 1..=LAYOUT_FRAMES {
        if frame == LAYOUT_FRAMES {
            offscreen.viewer.apply(Command::Screenshot);
        }
        offscreen.viewer.poll_jobs(Duration::MAX)?;
        let input = offscreen.next_input();
        picture = run_frame(&mut offscreen.viewer, &mut offscreen.painter, input, None)?.picture;
    }
    picture.context("the last frame made no picture")?
}

fn show_check(viewer: &mut Viewer, frame: &Frame, settings: CheckSettings) -> Result<()> {
    viewer.apply(Command::play(PlayCommand::SetWalker(settings.walker)));
    viewer.apply(Command::play(PlayCommand::SetSpeed(frame.metres(settings.speed))));
    let is_given = settings.start_basis == StartBasis::Given;
    let start = if is_given { CheckStart::At(frame.in_file(settings.first_start())) } else { CheckStart::Spawn };
    viewer.apply(Command::level_check(LevelCheckCommand::Start(start)));
    viewer.poll_jobs(Duration::MAX)?;
    viewer.apply(Command::switch_tab(TabId::Check));
    viewer.apply(Command::check(CheckCommand::ShowAllFromAbove));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::viewer::settings::Settings;
    use crate::viewer::testing::loaded;

    #[test]
    #[ignore = "needs a graphics adapter: run it under scripts/headless"]
    fn new_renderer_draws_before_it_has_the_mesh_again() {
        let start = || {
            let level = loaded(crate::level::Level::built_in("keep"));
            Offscreen::new(level, UVec2::splat(64), ViewOptions::new(Settings::default())).unwrap()
        };
        let (mut lost, mut new) = (start(), start());
        lost.viewer.prepare_to_draw();
        lost.viewer.apply(Command::Screenshot);
        let input = new.next_input();
        let picture = run_frame(&mut lost.viewer, &mut new.painter, input, None).unwrap().picture.unwrap();
        assert_eq!(picture.unwrap().dimensions(), (64, 64));
    }

    #[test]
    #[ignore = "needs a graphics adapter: run it under scripts/headless"]
    fn frames_on_a_device_that_has_failed_give_an_error_and_no_panic() {
        for frames_before in [0, 2] {
            let level = loaded(crate::level::Level::built_in("keep"));
            let mut offscreen = Offscreen::new(level, UVec2::splat(64), ViewOptions::new(Settings::default())).unwrap();
            let picture = |offscreen: &mut Offscreen| {
                offscreen.viewer.apply(Command::Screenshot);
                let input = offscreen.next_input();
                run_frame(&mut offscreen.viewer, &mut offscreen.painter, input, None).unwrap().picture.unwrap()
            };
            for _ in 0..frames_before {
                picture(&mut offscreen).unwrap();
            }
            offscreen.painter.renderer.gpu.device.destroy();
            let error = picture(&mut offscreen).unwrap_err().to_string();
            assert!(error.contains("the GPU failed"), "{error}");
        }
    }
}
