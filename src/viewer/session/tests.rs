use glam::{UVec2, Vec2, Vec3};

use super::*;
use crate::Builder;
use crate::inspect::draw::Tint;
use crate::level::{Basis, Source, Up};
use crate::viewer::command::{Command, Switch};

const VIEWPORT: UVec2 = UVec2::new(1280, 720);

impl Session {
    pub fn on(scene: &str) -> Self {
        Self::new(Prepared::new(Level::built_in(scene)), Settings::default())
    }

    pub fn wait_for_jobs(&mut self) -> anyhow::Result<()> {
        self.finish_jobs(Duration::from_secs(120))
    }

    pub fn steer(&mut self, way: Vec3, seconds: f32) {
        (0..(seconds * 10.0) as u32).for_each(|_| _ = self.advance(Steering { way, ..Steering::default() }, 0.1));
    }

    pub fn aim_ahead(&mut self) {
        self.aim(&self.camera(VIEWPORT), Vec2::splat(0.5));
    }
}

#[test]
fn rebuild_keeps_the_old_figures_and_recounts_the_pins() {
    let mut session = Session::on("thin-wall");
    let before = session.level.stats;
    session.aim_ahead();
    session.apply(Command::Pin);
    let pinned = session.pins[0];
    session.apply(Command::Rebuild(BuildOptions::default().with_builder(Builder::Classic)));
    session.wait_for_jobs().unwrap();
    assert_eq!(session.previous_tree, Some((BuildOptions::default(), before)));
    assert!(session.level.stats.nodes > before.nodes);
    assert!(session.pins[0].hit == pinned.hit && session.pins[0].cost != pinned.cost);
}

#[test]
fn cancelled_or_failed_rebuild_leaves_the_tree() {
    let mut session = Session::on("courtyard");
    let tree = Arc::clone(&session.level.tree);
    session.apply(Command::Rebuild(BuildOptions::default().with_builder(Builder::Classic)));
    let loading = Arc::clone(&session.jobs.rebuild.as_ref().unwrap().job.loading);
    session.apply(Command::CancelRebuild);
    assert!(loading.building.is_cancelled());
    session.apply(Command::Rebuild(BuildOptions { max_bytes: 1000, ..BuildOptions::default() }));
    assert!(session.wait_for_jobs().unwrap_err().to_string().contains("limit"));
    assert!(Arc::ptr_eq(&tree, &session.level.tree));
}

#[test]
fn only_noclip_passes_a_wall_and_respawn_comes_back() {
    let mut session = Session::on("thin-wall");
    let depth = |session: &Session| session.level.frame.in_file(session.player.sim.state.position).z;
    session.steer(Vec3::Z, 3.0);
    assert_eq!(depth(&session), 0.5);
    session.apply(Command::SetMode(Mode::Noclip));
    session.steer(Vec3::Z, 1.0);
    assert!(depth(&session) < -3.0);
    session.apply(Command::Respawn);
    session.steer(Vec3::ZERO, 0.1);
    assert_eq!(depth(&session), 7.5);
    assert!(session.player.is_at_rest());
}

#[test]
fn third_person_camera_stays_on_the_bodys_side_of_a_wall() {
    let mut session = Session::on("thin-wall");
    session.steer(Vec3::Z, 3.0);
    session.player.turn(Vec2::X * 3.0);
    session.apply(Command::Toggle(Switch::ThirdPerson));
    let camera = session.camera(VIEWPORT);
    assert!(session.level.frame.in_file(camera.eye).z as f32 >= 0.999 * camera.clearance);
}

/// A session on a copy of the pond, with the folder that holds it.
fn on_pond() -> (Session, tempfile::TempDir, std::path::PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pond.obj");
    std::fs::write(&path, POND).unwrap();
    let mut session = Session::on("spike");
    session.apply(Command::Open(Source::File(path.clone())));
    session.wait_for_jobs().unwrap();
    (session, folder, path)
}

const POND: &str = include_str!("../../../tests/fixtures/pond.obj");

fn change_file(session: &mut Session, path: &std::path::Path, text: &str) -> anyhow::Result<()> {
    std::fs::write(path, text).unwrap();
    session.do_chores();
    assert!(session.jobs.load.is_none(), "it did not wait for the writing to end");
    (0..2).for_each(|_| _ = session.do_chores());
    assert!(session.jobs.load.is_some());
    session.wait_for_jobs()
}

#[test]
fn reload_keeps_the_camera_and_the_users_choices() {
    let (mut session, _folder, path) = on_pond();
    let classic = BuildOptions::default().with_builder(Builder::Classic);
    for command in [
        Command::SetUp(Up::Z),
        Command::SetScale(0.02),
        Command::Rebuild(classic),
        Command::SetSolid("water".into(), false),
        Command::SetVisible("yard".into(), false),
    ] {
        session.apply(command);
    }
    session.wait_for_jobs().unwrap();
    session.steer(Vec3::Y, 0.5);
    let place = |session: &Session| session.level.frame.in_file(session.player.sim.state.position);
    let (before, origin) = (place(&session), session.level.frame.origin);

    let far_shed =
        "o shed\nusemtl stone\nv 108000 0 0\nv 108100 0 0\nv 108000 100 0\n".to_owned() + &"f -3 -2 -1\n".repeat(30);
    change_file(&mut session, &path, &format!("{POND}{far_shed}")).unwrap();
    let level = &session.level;
    assert!(level.frame.origin != origin && place(&session).distance(before) < 0.01);
    assert_eq!((level.frame.up, level.frame.scale, level.scale_basis), (Up::Z, 0.02, Basis::Chosen));
    assert_eq!((level.tree.options(), level.stats.triangles, session.player.setup().size.radius), (classic, 34, 25.0));
    assert_eq!((0..34).filter(|&index| session.coat.tint(index) == Tint::HIDDEN).count(), 4);
}

#[test]
fn broken_or_half_written_file_leaves_the_open_level() {
    let (mut session, _folder, path) = on_pond();
    let mesh = Arc::clone(&session.level.mesh);
    for text in ["", "v 1 2 x\nf 1 1 1\n", &POND[..POND.find(" 9\no pond").unwrap()]] {
        assert!(change_file(&mut session, &path, text).unwrap_err().to_string().contains("pond.obj"));
    }
    session.apply(Command::Open(Source::File("gone.glb".into())));
    assert!(session.wait_for_jobs().is_err() && Arc::ptr_eq(&mesh, &session.level.mesh));
    change_file(&mut session, &path, POND).unwrap();
    assert!(!Arc::ptr_eq(&mesh, &session.level.mesh));
}

#[test]
fn save_replaces_only_a_saved_tree() {
    let (mut session, folder, path) = on_pond();
    let mut save = |path| {
        session.apply(Command::SaveTree(path));
        session.wait_for_jobs()
    };
    assert!((0..2).all(|_| save(folder.path().join("pond.bspw")).is_ok()));
    assert!(save(folder.path().join("fast.bsp")).is_err() && save(path.clone()).is_err());
    assert_eq!((std::fs::read_to_string(path).unwrap().as_str(), folder.path().read_dir().unwrap().count()), (POND, 2));
}

#[test]
fn going_to_a_picked_floor_stands_on_it() {
    let mut session = Session::on("tiled-floor");
    session.aim(&session.camera(VIEWPORT), Vec2::new(0.5, 0.9));
    let point = session.pick.unwrap().hit.unwrap().point;
    session.apply(Command::GoToPick);
    session.steer(Vec3::ZERO, 0.1);
    assert!(session.player.sim.state.position.abs_diff_eq(point + Vec3::Y * 1.7, 0.02));
}

/// The eye in each frame of a second, or of several, with W held.
fn eye_path(session: &mut Session, frames_a_second: u32, seconds: u32) -> Vec<Vec3> {
    let frame = |_| {
        session.advance(Steering { way: Vec3::Z, is_fast: false }, 1.0 / frames_a_second as f32);
        session.camera(VIEWPORT).eye
    };
    (0..frames_a_second * seconds).map(frame).collect()
}

#[test]
fn motion_is_smooth_and_the_same_at_any_frame_rate() {
    let paths = [16, 64, 256].map(|frames| eye_path(&mut Session::on("tiled-floor"), frames, 1));
    assert!(paths.iter().all(|path| path.last() == paths[0].last()));
    assert!(paths[2][128..].windows(2).all(|pair| (pair[0].distance(pair[1]) * 256.0 - 4.0).abs() < 0.01));
}

#[test]
fn eye_rises_over_stairs_more_evenly_than_the_body() {
    let mut session = Session::on("stairs");
    session.apply(Command::SetMode(Mode::Walk));
    let path = eye_path(&mut session, 60, 2);
    let rises: Vec<f32> = path.windows(2).map(|pair| pair[1].y - pair[0].y).collect();
    assert!(rises[40..].windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.02), "{rises:?}");
    session.steer(Vec3::ZERO, 1.0);
    let height = |point| session.level.frame.in_file(point).y;
    assert!((height(session.player.sim.state.position) - 1.8).abs() < 1e-5 && session.player.is_at_rest());
    assert!((height(session.camera(VIEWPORT).eye) - 1.8 * 1.92).abs() < 1e-5);
}

#[test]
fn walker_that_falls_out_comes_back_to_safe_ground_with_a_notice() {
    let mut session = Session::on("tiled-floor");
    session.apply(Command::SetMode(Mode::Walk));
    session.steer(Vec3::NEG_Z, 0.5);
    session.steer(Vec3::ZERO, 2.0);
    let state = session.player.sim.state;
    assert!(state.grounded && (7.5..=8.0).contains(&session.level.frame.in_file(state.position).z));
    assert!(session.notice.unwrap().text.contains("fell out"));
}

#[test]
fn passes_over_a_large_level_run_in_the_background_and_then_the_window_rests() {
    let floor = crate::scenes::floor(100);
    let mesh = Arc::new(crate::mesh::Soup::of_triangles(&floor, glam::DVec3::ZERO).finish().unwrap());
    let level = Level { mesh, ..Level::empty(Source::File("floor.obj".into())) };
    let level = level.rebuilt(BuildOptions::default(), &crate::Progress::new()).unwrap();
    let mut session = Session::new(Prepared::new(level), Settings::default());
    let tinted =
        |session: &Session| (0..floor.len()).filter(|&index| session.coat.tint(index) != Tint::default()).count();
    let settle = |session: &mut Session| {
        assert!(session.is_busy());
        (0..3).for_each(|_| session.wait_for_jobs().unwrap());
        session.steer(Vec3::ZERO, 1.0);
        assert!(!session.is_busy());
    };

    session.apply(Command::SetActivity(Activity::Learn));
    assert_eq!(tinted(&session), 0);
    settle(&mut session);
    assert_eq!(tinted(&session), floor.len());

    session.apply(Command::Study(StudyCommand::GoToFront));
    session.apply(Command::Study(StudyCommand::GoToBack));
    settle(&mut session);
    let study = session.view.study().unwrap();
    assert_eq!(tinted(&session), study.atlas.division(study.options.node).sides.len());

    session.apply(Command::Study(StudyCommand::GoToParent));
    session.apply(Command::SetActivity(Activity::Inspect));
    settle(&mut session);
    assert_eq!(tinted(&session), 0);

    session.apply(Command::SetScale(2.0));
    session.apply(Command::SetUp(Up::Z));
    assert_eq!(session.level.frame.scale, 1.0);
    settle(&mut session);
    assert_eq!((session.level.frame.scale, session.level.frame.up, session.spawn), (2.0, Up::Z, session.level.spawn()));
}

#[test]
fn learn_keeps_its_tool_over_a_reload() {
    let (mut session, _folder, path) = on_pond();
    session.apply(Command::SetActivity(Activity::Learn));
    let (tool, before) = (crate::viewer::lessons::Tool::Build, session.level.stats.triangles);
    session.apply(Command::Study(StudyCommand::Set(StudyOptions {
        tool,
        ..session.view.study().unwrap().options.clone()
    })));
    change_file(&mut session, &path, &format!("{POND}f 1 2 3\n")).unwrap();
    let study = session.view.study().unwrap();
    assert!(study.options.tool == tool && Arc::ptr_eq(&study.atlas.tree, &session.level.tree));
    assert_eq!(session.level.stats.triangles, before + 1);
}
