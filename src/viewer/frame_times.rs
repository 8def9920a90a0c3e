//! How long the window's frames take, while a script uses each view with every panel open.

use std::time::{Duration, Instant};

use anyhow::Result;
use glam::{UVec2, Vec2, Vec3};

use super::command::{Activity, Command};
use super::controls::Steering;
use super::offscreen::{FORMAT, LAYOUT_FRAMES, Offscreen};
use super::render::{Scenery, render_target};
use super::session::{Prepared, RewindCommand, Session, StudyCommand, StudyOptions};
use super::settings::Settings;
use super::ui;
use crate::sim::{Mode, TICK_RATE};

#[derive(Clone, Copy, Debug)]
pub struct FrameTime {
    /// By [`thread_clock`], until the frame was submitted.
    pub cpu: Duration,
    /// From then until the device has carried them out.
    pub gpu: Duration,
}

pub struct FrameTimes {
    pub adapter: String,
    /// Each view with its frames, of which the first is the one that opens it.
    pub views: Vec<(&'static str, Vec<FrameTime>)>,
}

pub fn time_frames(prepared: Prepared, size: UVec2, frames: u32) -> Result<FrameTimes> {
    let scenery = Scenery::new(&prepared.level.mesh);
    let mut session = Session::new(prepared, Settings::default());
    let mut offscreen = Offscreen::new(&mut session, size)?;
    ui::open_every_section(&offscreen.context);
    let target = render_target(&offscreen.renderer.gpu, size, FORMAT);
    session.apply(Command::SetMode(Mode::Walk));
    let mut frame =
        |offscreen: &mut _, activity, number| time_frame(offscreen, &mut session, &target, activity, number);
    // The first frames compile the shaders and fill the font atlas.
    (0..LAYOUT_FRAMES).try_for_each(|number| frame(&mut offscreen, Activity::Walk, number).map(drop))?;

    offscreen.renderer.set_scenery(scenery);
    let uploads =
        (0..).map_while(|number| offscreen.renderer.is_behind().then(|| frame(&mut offscreen, Activity::Walk, number)));
    let mut views = vec![("upload", uploads.collect::<Result<_>>()?)];
    for (name, activity) in [("walk", Activity::Walk), ("inspect", Activity::Inspect), ("learn", Activity::Learn)] {
        views.push((name, (0..frames).map(|number| frame(&mut offscreen, activity, number)).collect::<Result<_>>()?));
    }
    let info = offscreen.renderer.gpu.adapter.get_info();
    Ok(FrameTimes { adapter: format!("{} on {}", info.name, info.backend), views })
}

fn time_frame(
    offscreen: &mut Offscreen,
    session: &mut Session,
    target: &wgpu::Texture,
    activity: Activity,
    number: u32,
) -> Result<FrameTime> {
    let started = thread_clock();
    let size = UVec2::new(target.width(), target.height());
    session.finish_jobs(Duration::ZERO)?;
    session.apply(Command::SetActivity(activity));
    let steering = act(session, number);
    session.advance(steering, 1.0 / TICK_RATE);
    let camera = session.camera(size);
    // In Learn the pointer leaves now and then, so that the root shows, with the whole level under it.
    if activity == Activity::Learn && number % 8 >= 4 {
        session.apply(Command::Study(StudyCommand::Hover(None)));
    } else {
        session.aim(&camera, Vec2::splat(0.5) + 0.2 * Vec2::from_angle(number as f32));
    }
    let scene = session.scene(camera);
    let commands = offscreen.run_overlay(session, &scene);
    offscreen.renderer.draw(&scene, &mut offscreen.overlay, target);
    commands.into_iter().for_each(|command| session.apply(command));
    let (cpu, submitted) = (thread_clock() - started, Instant::now());

    offscreen.renderer.gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
    offscreen.renderer.gpu.check()?;
    Ok(FrameTime { cpu, gpu: submitted.elapsed() })
}

/// The time that this thread has run. A software adapter takes the cores away from it, so the
/// clock on the wall would show more.
#[cfg(unix)]
fn thread_clock() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

#[cfg(not(unix))]
fn thread_clock() -> Duration {
    static START: std::sync::LazyLock<Instant> = std::sync::LazyLock::new(Instant::now);
    START.elapsed()
}

/// Walks in a circle, scrubs the history, or drags the map's slice, in every frame.
fn act(session: &mut Session, number: u32) -> Steering {
    match session.view.study().map(|study| study.options.clone()) {
        Some(options) => {
            let slice =
                options.slice + session.level.frame.units(0.01) * if number.is_multiple_of(2) { -1.0 } else { 1.0 };
            session.apply(Command::Study(StudyCommand::Set(StudyOptions { slice, ..options })));
        }
        None if session.activity() == Activity::Inspect => session.apply(Command::Rewind(RewindCommand::StepTicks(-1))),
        None => {
            session.player.turn(Vec2::X * 0.2);
            return Steering { way: Vec3::Z, ..Steering::default() };
        }
    }
    Steering::default()
}
