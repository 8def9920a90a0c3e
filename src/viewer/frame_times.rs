//! How long the window's frames take, while a script uses each tab with every panel open.

use std::time::Duration;

use anyhow::Result;
use glam::{UVec2, Vec2, Vec3};
use web_time::Instant;

use super::app::Viewer;
use super::command::Command;
use super::document::{DocumentCommand, LoadedLevel};
use super::frame::{FrameInput, run_frame};
use super::level_check::{CheckStart, LevelCheckCommand};
use super::offscreen::{FORMAT, LAYOUT_FRAMES, Offscreen};
use super::play::PlayCommand;
use super::settings::Settings;
use super::tab_command::{InspectCommand, LearnCommand, Pointer, TabId};
use super::tabs::learn::LearnTab;
use super::view::{ViewCommand, ViewOptions};
use super::widgets::open_every_section;
use crate::render::render_target;
use crate::sim::{Mode, TICK_RATE};

#[derive(Clone, Copy, Debug)]
pub struct FrameTime {
    /// The time that the UI thread ran until the frame was submitted.
    pub cpu: Duration,
    /// From the submission until the device has finished the frame.
    pub gpu: Duration,
}

pub struct FrameTimes {
    pub adapter: String,
    /// Each view with its frames. The first frame is the one that opens the view.
    pub views: Vec<(&'static str, Vec<FrameTime>)>,
}

/// Plays the user in the frame of this number, by commands and by changing the frame's input.
type Script = fn(&mut Viewer, &mut FrameInput, u32);

const VIEWS: [(&str, Script); 5] = [
    ("walk, no occlusion or lines", walk_without_cavity),
    ("walk", walk_with_cavity),
    ("inspect", scrub_the_history),
    ("learn", drag_the_slice),
    ("check", watch_a_check),
];

pub fn time_frames(loaded: LoadedLevel, size: UVec2, frames: u32) -> Result<FrameTimes> {
    let mut offscreen = Offscreen::new(loaded, size, ViewOptions::new(Settings::default()))?;
    open_every_section(&offscreen.painter.egui);
    let target = render_target(&offscreen.painter.renderer.gpu, size, FORMAT);
    offscreen.viewer.apply(Command::play(PlayCommand::SetMode(Mode::Walk)));
    // The first frames compile the shaders and fill the font atlas, so the level is uploaded again after them.
    for number in 0..LAYOUT_FRAMES {
        time_frame(&mut offscreen, &target, walk_in_a_circle, number)?;
    }
    offscreen.viewer.apply(Command::document(DocumentCommand::ResendMesh));
    offscreen.viewer.poll_jobs(Duration::MAX)?;
    let mut uploads = Vec::new();
    while uploads.is_empty() || offscreen.painter.renderer.is_uploading() {
        uploads.push(time_frame(&mut offscreen, &target, walk_in_a_circle, uploads.len() as u32)?);
    }

    let mut views = vec![("upload", uploads)];
    for (name, script) in VIEWS {
        let times = (0..frames).map(|number| time_frame(&mut offscreen, &target, script, number));
        views.push((name, times.collect::<Result<_>>()?));
    }
    let info = offscreen.painter.renderer.gpu.adapter.get_info();
    Ok(FrameTimes { adapter: format!("{} on {}", info.name, info.backend), views })
}

fn time_frame(offscreen: &mut Offscreen, target: &wgpu::Texture, script: Script, number: u32) -> Result<FrameTime> {
    let started = thread_clock();
    let pointer = Pointer::OverScene(Vec2::splat(0.5) + 0.2 * Vec2::from_angle(number as f32));
    let mut input = FrameInput { seconds: 1.0 / TICK_RATE, pointer, ..offscreen.next_input() };
    script(&mut offscreen.viewer, &mut input, number);
    run_frame(&mut offscreen.viewer, &mut offscreen.painter, input, Some(target))?;
    let cpu = thread_clock() - started;

    let submitted = Instant::now();
    offscreen.painter.renderer.gpu.wait()?;
    Ok(FrameTime { cpu, gpu: submitted.elapsed() })
}

fn walk_in_a_circle(viewer: &mut Viewer, input: &mut FrameInput, _: u32) {
    viewer.apply(Command::play(PlayCommand::Turn(Vec2::X * 0.2)));
    input.steering.direction = Vec3::Z;
}

fn walk_without_cavity(viewer: &mut Viewer, input: &mut FrameInput, number: u32) {
    walk_from_the_spawn(
        viewer,
        input,
        number,
        Settings { ambient_occlusion: false, edge_lines: false, ..Settings::default() },
    );
}

fn walk_with_cavity(viewer: &mut Viewer, input: &mut FrameInput, number: u32) {
    walk_from_the_spawn(viewer, input, number, Settings::default());
}

/// Every such walk sees the same views, so that their times can be compared.
fn walk_from_the_spawn(viewer: &mut Viewer, input: &mut FrameInput, number: u32, settings: Settings) {
    if number == 0 {
        viewer.apply(Command::View(ViewCommand::SetSettings(settings)));
        viewer.apply(Command::play(PlayCommand::Respawn));
    }
    walk_in_a_circle(viewer, input, number);
}

fn scrub_the_history(viewer: &mut Viewer, _: &mut FrameInput, _: u32) {
    viewer.apply(Command::switch_tab(TabId::Inspect));
    viewer.apply(Command::inspect(InspectCommand::StepTicks(-1)));
}

fn drag_the_slice(viewer: &mut Viewer, input: &mut FrameInput, number: u32) {
    viewer.apply(Command::switch_tab(TabId::Learn));
    if let Some(workspace) = viewer.workspace()
        && let Some(learn) = workspace.tabs.active_as::<LearnTab>()
    {
        let mut options = learn.state.options.clone();
        options.slice += workspace.document.level.frame.units(if number.is_multiple_of(2) { -0.01 } else { 0.01 });
        viewer.apply(Command::learn(LearnCommand::Set(options.into())));
    }
    // The pointer leaves now and then, so that the root shows, with the whole level under it.
    if number % 8 >= 4 {
        input.pointer = Pointer::OutsideWindow;
        viewer.apply(Command::learn(LearnCommand::Hover(None)));
    }
}

/// The search runs on every core meanwhile.
fn watch_a_check(viewer: &mut Viewer, _: &mut FrameInput, number: u32) {
    if number == 0 {
        viewer.apply(Command::switch_tab(TabId::Check));
        viewer.apply(Command::level_check(LevelCheckCommand::Start(CheckStart::Spawn)));
    }
}

/// The time for which this thread has run. A software adapter takes the cores away from the thread,
/// so the wall clock would show more.
#[cfg(unix)]
fn thread_clock() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// Only the wall clock, on a system that is not Unix.
#[cfg(not(unix))]
fn thread_clock() -> Duration {
    static START: std::sync::LazyLock<web_time::Instant> = std::sync::LazyLock::new(web_time::Instant::now);
    START.elapsed()
}
