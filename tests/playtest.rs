//! The interface for a game's own tests, on the level that `docs/check.md` follows.

use bspwalk::playtest::{FindingKind, Level};
use bspwalk::{WalkState, Walker, WalkerSize, Wish, glam::Vec3};

const CELLAR: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/cellar.setup.json");

#[test]
fn cellar_can_be_finished_but_strands_a_player_who_cannot_jump_back_up() {
    let level = Level::open(CELLAR).unwrap();
    let report = level.check().unwrap();
    assert_eq!(report.exits[0].steps, ["take \"Brass_Key\"", "unlock \"Door\"", "leave by \"Exit\""]);
    assert_eq!(report.findings.iter().map(|finding| finding.kind).collect::<Vec<_>>(), [FindingKind::Trap]);
    assert_eq!(report.failures, ["1 trap"]);
    assert!(level.with_player(WalkerSize::default(), 0.0).is_err());
}

#[test]
fn world_is_in_the_files_coordinates_and_has_the_shut_door() {
    let level = Level::open(CELLAR).unwrap();
    let (world, mut walker) = (level.world(), Walker::new(level.walker_size(), level.up()).unwrap());
    let mut state = WalkState::at(level.start().unwrap() + Vec3::Z);
    for _ in 0..240 {
        state = walker.step_in(world.view(), state, Wish::new(Vec3::X * 4.0), 1.0 / 60.0).state;
    }
    assert!(state.feet.abs_diff_eq(Vec3::new(9.7, -3.0, 3.0), 0.01), "{}", state.feet);
    assert!(Level::open("no such level.obj").is_err_and(|error| error.to_string().contains("no such level.obj")));
}
