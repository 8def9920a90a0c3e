use glam::{UVec2, Vec2, Vec3};

use super::*;
use crate::Builder;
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
        (0..(seconds * 10.0) as u32).for_each(|_| self.advance(Steering { way, ..Steering::default() }, 0.1));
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
    let loading = Arc::clone(&session.rebuild.as_ref().unwrap().loading);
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
    session.apply(Command::SetBody(Setup { mode: crate::sim::Mode::Noclip, ..session.player.setup() }));
    session.steer(Vec3::Z, 1.0);
    assert!(depth(&session) < -3.0);
    session.apply(Command::Respawn);
    session.steer(Vec3::ZERO, 0.1);
    assert_eq!(depth(&session), 7.5);
    assert!(!session.is_busy());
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
