//! One frame, from input to picture. The window, the screenshot and the benchmark all run this.

use std::time::Duration;

use anyhow::Result;
use glam::{UVec2, Vec2, Vec3};
use image::RgbImage;

use super::app::Viewer;
use super::command::Command;
use super::keys::Steering;
use super::overlay::show_overlay;
use super::tab_command::Pointer;
use super::tabs::{FrameInfo, TabScene};
use super::widgets::new_egui_context;
use crate::entity::Phase;
use crate::geom::Aabb;
use crate::inspect::entities::{draw_entities, draw_markers};
use crate::level::Frame;
use crate::render::{Camera, Overlay, PosedPart, Renderer, Scene, TintMap, capture};

/// What draws the viewer. After a lost device it is made again, and the viewer lives on.
pub struct Painter {
    pub renderer: Renderer,
    pub egui: egui::Context,
    overlay: Overlay,
}

impl Painter {
    pub fn new(renderer: Renderer) -> Self {
        Self { renderer, egui: new_egui_context(), overlay: Overlay::default() }
    }
}

pub struct FrameInput {
    /// In pixels.
    pub viewport: UVec2,
    /// Since the last frame.
    pub seconds: f32,
    pub steering: Steering,
    pub pointer: Pointer,
    pub egui: egui::RawInput,
    /// How long the last few frames took, for the panels to show.
    pub frame_time: Option<Duration>,
    /// The address that a link starts with, where the viewer has one.
    pub page_address: Option<String>,
}

pub struct FrameOutput {
    /// Whether a tick ran, and so used the steering.
    pub has_used_steering: bool,
    /// When the panels need their next frame, such as to show a tooltip.
    pub next_frame_in: Duration,
    pub egui: egui::PlatformOutput,
    /// There is one if [`Command::Screenshot`] asked for it.
    pub picture: Option<Result<RgbImage>>,
}

/// With no `target` the frame is run but not drawn. Fails only if the first level cannot be opened.
pub fn run_frame(
    viewer: &mut Viewer,
    painter: &mut Painter,
    input: FrameInput,
    target: Option<&wgpu::Texture>,
) -> Result<FrameOutput> {
    viewer.poll_jobs(Duration::ZERO)?;
    let has_used_steering = viewer.advance(input.steering, input.seconds);
    viewer.apply(Command::aim(input.pointer, input.viewport));
    if let Some(mesh) = viewer.prepare_to_draw() {
        painter.renderer.set_mesh(mesh);
    }
    let wants_picture = viewer.take_screenshot_request();

    let (camera, tab_scene) = look(viewer, input.viewport);
    let info = FrameInfo {
        is_captured: input.pointer == Pointer::Captured,
        frame_time: input.frame_time,
        page_address: input.page_address.as_deref(),
        memory: viewer.memory(),
    };
    let mut commands = Vec::new();
    let mut egui_output =
        painter.egui.run_ui(input.egui, |ui| show_overlay(ui, viewer, &camera, &tab_scene.shapes, info, &mut commands));
    painter.overlay.update(&painter.egui, &mut egui_output);

    let no_tints = TintMap::default();
    let workspace = viewer.workspace();
    let level = workspace.map(|workspace| &workspace.document.level);
    let entities = level.into_iter().flat_map(|level| level.entities.with_ids());
    let parts: Vec<PosedPart> = entities
        .map(|(id, entity)| PosedPart { pose: entity.drawn_pose(id, &tab_scene.moment), bounds: entity.bounds })
        .collect();
    let scene = Scene {
        parts: &parts,
        liquid: level.and_then(|level| level.liquid_at(camera.eye)),
        bounds: workspace.map_or(Aabb::around([Vec3::ZERO]), |workspace| workspace.document.level.bounds()),
        camera,
        focus: tab_scene.focus,
        cutaway: tab_scene.cutaway,
        ground: tab_scene.ground.as_ref(),
        options: viewer.view().render_options(workspace.is_some_and(|workspace| workspace.tints.shows_collision())),
        tint_map: workspace.map_or(&no_tints, |workspace| workspace.tints.map()),
        shapes: &tab_scene.shapes,
    };
    let picture = wants_picture.then(|| capture(&mut painter.renderer, &scene, &mut painter.overlay));
    if let Some(target) = target {
        painter.renderer.draw(&scene, &mut painter.overlay, target);
    }

    let root = egui_output.viewport_output.get(&egui::ViewportId::ROOT);
    let egui_delay = root.map_or(Duration::MAX, |root| root.repaint_delay);
    // This frame was drawn before its commands take effect, so they need one more.
    let next_frame_in = if commands.is_empty() { egui_delay } else { Duration::ZERO };
    for command in commands {
        viewer.apply(command);
    }
    Ok(FrameOutput { has_used_steering, next_frame_in, egui: egui_output.platform_output, picture })
}

/// The camera, and what the active tab draws over the level. With no level yet, it looks at the sky.
pub fn look(viewer: &Viewer, viewport: UVec2) -> (Camera, TabScene) {
    let Some(workspace) = viewer.workspace() else {
        let field_of_view = viewer.view().settings.field_of_view;
        let frame = Frame::default();
        let camera = Camera {
            frame,
            eye: Vec3::ZERO,
            clearance: 0.25,
            yaw: 0.6,
            pitch: -0.4,
            field_of_view,
            lens_shift: Vec2::ZERO,
            viewport,
        };
        return (camera, TabScene::default());
    };
    let camera = workspace.camera(viewer.view(), viewport);
    let level = &workspace.document.level;
    let mut scene = workspace.tabs.active().draw(&workspace.tab_view(viewer.view()), &camera);
    scene
        .shapes
        .pose_highlights(|index| level.mover_of(index).map(|(id, mover)| mover.motion.pose_between(id, &scene.moment)));
    if viewer.view().collision {
        draw_entities(level, &scene.moment.after, camera.eye, &mut scene.shapes);
    }
    if scene.moment.after.phase != Phase::Paused {
        draw_markers(level, &scene.moment.after, camera.eye, &mut scene.shapes);
    }
    (camera, scene)
}
