use std::sync::Arc;
use std::time::Duration;

use approx::assert_abs_diff_eq;
use glam::{Vec2, Vec3, dvec3, vec2, vec3};

use super::testing::{Checked, Room, check_and_replay, run_check};
use super::*;
use crate::WalkerSize;
use crate::level::tests::level_of;
use crate::level::{Level, find_spawn, starts_of_a_check};
use crate::scenes::{floor, strip};
use crate::sim::WalkerConfig;
use crate::sim::WalkerSetting;
use crate::task::{Task, TaskProgress};
use crate::testing::{cuboid, every_tree};

const EAST: Vec3 = vec3(3.0, 0.0, 0.0);

fn rooms() -> impl Iterator<Item = Room> {
    (0..4).map(Room::new)
}

fn cannot_jump() -> WalkerSize {
    WalkerSize { jump_height: 0.0, ..WalkerSize::default() }
}

fn from_the_spawn(level: &Level) -> CheckSettings {
    let starts = starts_of_a_check(level, || find_spawn(level).eye).unwrap();
    CheckSettings::new(level, &starts, WalkerConfig::default_for(&level.frame), 4.0).unwrap()
}

/// Asserts that the only finding is a near miss by `limit`, whose value is within 3% of the one that just serves.
#[track_caller]
fn assert_near_miss(checked: &Checked, limit: WalkerSetting, just_serves: f32) {
    let (found, value) = checked.only(FindingKind::NearMiss).eased.unwrap();
    assert_eq!(found, limit);
    assert_abs_diff_eq!(value, just_serves, epsilon = 0.03 * just_serves);
}

#[test]
fn sealed_room_has_no_finding_and_its_crate_takes_a_jump() {
    for mut room in rooms() {
        room.add_floor();
        let top = room.between(0.5, 0.95);
        room.triangles.extend(cuboid(vec3(0.0, 0.0, -1.0), vec3(1.8, top, 1.0)));
        let checked = room.check(WalkerSize::default());
        assert_eq!(checked.kinds(), []);
        assert_eq!(checked.reach(EAST), Some((Travel::Walk, true)));
        assert_eq!(checked.reach(vec3(0.9, top, 0.0)), Some((Travel::Jump, true)));
        assert_eq!(checked.reach(vec3(0.0, 0.0, 3.6)), None, "that is outside the wall");
    }
}

#[test]
fn hole_is_one_fall_if_the_body_fits_through() {
    for (mut room, side) in rooms().zip([0.76, 1.1, 2.4]) {
        let hole = room.add_floor_with_hole(side);
        let checked = room.check(WalkerSize::default());
        let extent = checked.only(FindingKind::Fall).extent;
        assert_abs_diff_eq!(checked.placement.undo(extent.center()).with_y(0.0).distance(hole), 0.0, epsilon = 0.4);
    }
    let mut room = Room::new(7);
    room.add_floor_with_hole(0.62);
    assert_eq!(room.check(WalkerSize::default()).kinds(), []);
}

#[test]
fn pit_is_a_trap_only_if_no_jump_gets_out() {
    for mut room in rooms() {
        let (side, depth) = (room.between(1.0, 2.6), room.between(1.5, 4.0));
        let bottom = room.add_floor_with_pit(side, depth);
        let checked = room.check(WalkerSize::default());
        let trap = checked.only(FindingKind::Trap);
        assert_abs_diff_eq!(checked.placement.undo(trap.position).y, -depth, epsilon = 0.01);
        assert_abs_diff_eq!(trap.area.unwrap().sqrt(), side - 0.4, epsilon = 0.45);
        assert_eq!(checked.reach(bottom), Some((Travel::Walk, false)));
    }
    for mut room in rooms() {
        let depth = room.between(0.5, 0.95);
        let bottom = room.add_floor_with_pit(2.0, depth);
        let checked = room.check(WalkerSize::default());
        assert_eq!(checked.kinds(), []);
        assert_eq!(checked.reach(bottom), Some((Travel::Walk, true)));
    }
}

#[test]
fn door_is_passed_or_only_just_missed_or_no_door() {
    for mut room in rooms() {
        room.add_floor();
        room.add_partition(0.73, 2.2);
        assert_eq!(room.check(WalkerSize::default()).reach(EAST), Some((Travel::Walk, true)));
    }
    for mut room in rooms() {
        room.add_floor();
        let width = room.between(0.58, 0.68);
        let door = room.add_partition(width, 2.2);
        let checked = room.check(WalkerSize::default());
        assert_near_miss(&checked, WalkerSetting::Radius, width / 2.0);
        let miss = &checked.report.findings[0];
        assert_abs_diff_eq!(checked.placement.undo(miss.position).distance(door), 0.0, epsilon = 0.7);
        assert!(miss.summary.ends_with(" m²."), "{}", miss.summary);
        assert_eq!(checked.reach(EAST), None);
    }
    let mut room = Room::new(7);
    room.add_floor();
    room.add_partition(0.5, 2.2);
    assert_eq!(room.check(WalkerSize::default()).kinds(), []);
}

#[test]
fn low_opening_takes_crouching_or_is_only_just_missed() {
    for mut room in rooms() {
        room.add_floor();
        let height = room.between(1.25, 1.7);
        room.add_partition(1.3, height);
        assert_eq!(room.check(WalkerSize::default()).reach(EAST), Some((Travel::Crouch, true)));
    }
    for mut room in rooms() {
        room.add_floor();
        let height = room.between(1.0, 1.17);
        room.add_partition(1.3, height);
        assert_near_miss(&room.check(WalkerSize::default()), WalkerSetting::Height, 1.5 * height);
    }
}

#[test]
fn step_ledge_and_slope_that_are_a_little_too_much_are_near_misses() {
    for mut room in rooms() {
        room.add_floor();
        let rise = room.between(0.31, 0.35);
        room.add_platform(rise);
        assert_near_miss(&room.check(cannot_jump()), WalkerSetting::StepHeight, rise);
    }
    for mut room in rooms() {
        room.add_floor();
        let height = room.between(1.14, 1.27);
        room.add_platform(height);
        // The round foot catches an edge that is 0.29 radii higher than the jump.
        assert_near_miss(&room.check(WalkerSize::default()), WalkerSetting::JumpHeight, height - 0.102);
    }
    for mut room in rooms() {
        let degrees = room.between(47.0, 53.0);
        let top = vec2(2.0 / degrees.to_radians().tan(), 2.0);
        room.triangles.extend(strip(&[vec2(-8.0, 0.0), Vec2::ZERO, top, vec2(8.0, 2.0)]));
        assert_near_miss(&room.check(cannot_jump()), WalkerSetting::MaxSlope, degrees);
    }
}

#[test]
fn report_is_the_same_in_any_tree_and_on_any_number_of_threads() {
    let mut room = Room::new(11);
    room.add_floor_with_pit(1.6, 2.5);
    room.triangles.extend(cuboid(vec3(-2.0, 0.0, 0.5), vec3(-1.0, 0.7, 1.5)));
    let Checked { level, report, .. } = room.check(WalkerSize::default());
    let outline = |report: &Report| format!("{} {} {:?}", report.ticks, report.reached_area(), report.findings);
    for (tree, threads) in every_tree(level.tree.triangles()).into_iter().zip([1, 2, 3, 7]) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let again = pool.install(|| run_check(&level.with_tree(tree), report.settings.clone()));
        assert_eq!(outline(&again), outline(&report));
    }
}

#[test]
fn keep_has_its_leak_its_trap_and_its_near_miss() {
    let level = Level::built_in("keep");
    let report = check_and_replay(&level, from_the_spawn(&level));
    let kinds: Vec<_> = report.findings.iter().map(|finding| finding.kind).collect();
    assert_eq!(kinds, [FindingKind::Fall, FindingKind::Trap, FindingKind::NearMiss]);
    let [fall, trap, miss] = [0, 1, 2].map(|index| &report.findings[index]);
    let planted = [dvec3(6.6, 0.0, -11.6), dvec3(10.5, 0.0, -11.9), dvec3(2.8, 4.2, -7.5)];
    for (found, planted) in [fall.position, trap.extent.center(), miss.position].into_iter().zip(planted) {
        assert_abs_diff_eq!(level.frame.in_file(found).distance(planted), 0.0, epsilon = 1.3);
    }
    assert!(report.findings[2].summary.starts_with("This opening is 0.64 m wide, and the body needs 0.70 m."));

    let ground = report.ground_map(&level);
    let under = |x, y, z| ground.under(level.frame.local(dvec3(x, y, z))).map(|(_, access)| access);
    assert_eq!(under(0.0, 1.0, 6.0), Some(Access::By(Travel::Walk)), "the bailey");
    assert_eq!(under(12.0, 1.0, 6.0), Some(Access::By(Travel::Crouch)), "under the woodshed");
    assert_eq!(under(-1.5, 6.0, -7.5), Some(Access::By(Travel::Jump)), "on the table upstairs");
    assert_eq!(under(-1.5, 3.0, -7.5), Some(Access::By(Travel::Walk)), "in the hall under that");
    assert_eq!(under(10.5, 1.0, -11.9), Some(Access::NoWayOn), "behind the stable");
    assert_eq!(under(20.0, 1.0, 0.0), None, "outside");
}

#[test]
fn search_that_ends_early_keeps_its_falls_and_claims_no_trap() {
    let mut room = Room::new(5);
    room.add_floor_with_pit(2.0, 3.0);
    room.remove_western_wall();
    let Checked { level, report, .. } = room.check(WalkerSize::default());
    let kinds = |report: &Report| report.findings.iter().map(|finding| finding.kind).collect::<Vec<_>>();
    assert_eq!(kinds(&report), [FindingKind::Fall, FindingKind::Trap]);

    let limited = run_check(&level, CheckSettings { max_places: 400, ..report.settings.clone() });
    assert_eq!(limited.ending, Ending::TooLarge);
    assert_eq!(kinds(&limited), [FindingKind::Fall]);
    assert!(limited.warning(&level).unwrap().contains("its unit is wrong"));

    let monitor = Arc::new(Monitor::default());
    let (shared, settings) = (Arc::clone(&monitor), report.settings);
    let progress = Arc::new(TaskProgress::default());
    let mut task = Task::new(Arc::clone(&progress), async move |progress| {
        Ok(check_level(&level, settings, progress, &shared).await)
    });
    // The progress moves once in a batch, however many slices that takes.
    for _ in 0..12 {
        let before = progress.fraction();
        while progress.fraction() == before {
            assert!(task.advance(Duration::ZERO).is_none(), "the check has ended before it could be stopped");
        }
    }
    monitor.stop();
    let stopped = task.advance(Duration::MAX).unwrap().unwrap();
    assert_eq!(stopped.ending, Ending::Stopped);
    assert_eq!(kinds(&stopped), [FindingKind::Fall]);
}

#[test]
fn window_that_only_just_fits_the_body_is_a_leak() {
    for mut room in (0..8).map(Room::new) {
        room.triangles.extend(strip(&[vec2(-8.0, 0.0), Vec2::ZERO]));
        let width = room.between(0.76, 0.82);
        room.add_partition(width, 2.9);
        room.triangles.extend(cuboid(vec3(0.0, 0.0, -9.0), vec3(0.1, 0.9, 9.0)));
        room.check(WalkerSize::default()).only(FindingKind::Fall);
    }
}

#[test]
fn chasm_is_one_fall_and_holes_on_two_sides_of_a_wall_are_two() {
    for mut room in rooms() {
        let width = room.between(3.4, 4.4);
        room.triangles.extend(
            [strip(&[vec2(-8.0, 0.0), vec2(-2.0, 0.0)]), strip(&[vec2(width - 2.0, 0.0), vec2(8.0, 0.0)])].concat(),
        );
        let kinds = room.check(WalkerSize::default()).kinds();
        assert_eq!(kinds.iter().filter(|kind| **kind == FindingKind::Fall).count(), 1, "{width} m wide");
    }
    for mut room in rooms() {
        let hole = room.add_floor_with_hole(2.0);
        room.triangles.extend(cuboid(hole - vec3(0.05, 1.0, 1.3), hole + vec3(0.05, 6.0, 1.3)));
        assert_eq!(room.check(WalkerSize::default()).kinds(), [FindingKind::Fall; 2]);
    }
}

#[test]
fn hole_at_the_foot_of_a_parapet_is_apart_from_the_fall_over_it_and_is_not_accepted_with_it() {
    for (mut room, height) in rooms().zip([0.5, 0.8].into_iter().cycle()) {
        let floor = |x: [f32; 2], z: [f32; 2]| cuboid(vec3(x[0], -0.1, z[0]), vec3(x[1], 0.0, z[1]));
        let parapet = cuboid(vec3(1.0, -0.1, -9.0), vec3(1.1, height, 9.0));
        let around_the_hole =
            [floor([-9.0, 0.0], [-9.0, 9.0]), floor([0.0, 1.0], [-9.0, -0.5]), floor([0.0, 1.0], [0.5, 9.0])];
        room.triangles.extend([around_the_hole.concat(), parapet].concat());
        let broken = room.check(WalkerSize::default());
        assert_eq!(broken.kinds(), [FindingKind::Fall; 2], "a parapet of {height} m");

        room.triangles.extend(floor([0.0, 1.0], [-0.5, 0.5]));
        let sound = room.check(WalkerSize::default());
        let matches = broken.report.matches(&sound.report.known_findings(&sound.level.frame), &broken.level.frame);
        assert!(!matches.is_covered[1], "the hole beside a parapet of {height} m is accepted");
    }
}

#[test]
fn of_two_narrow_doors_in_a_row_the_first_is_reported() {
    let mut room = Room::new(3);
    room.add_floor();
    room.add_partition(0.66, 2.2);
    for side in [-1.0, 1.0] {
        room.triangles.extend(cuboid(vec3(2.4, 0.0, 0.3 * side), vec3(2.5, 6.0, 9.0 * side)));
    }
    assert_near_miss(&room.check(WalkerSize::default()), WalkerSetting::Radius, 0.33);
}

#[test]
fn move_that_breaks_a_rule_of_the_solver_is_a_fault_and_a_sound_one_is_not() {
    let level = level_of(&[floor(1), cuboid(vec3(-0.2, 0.0, -3.0), vec3(0.2, 4.0, 3.0))].concat());
    let settings = from_the_spawn(&level);
    let (field, monitor) =
        (space::heightfield::Heightfield::new(&level, settings.walker.size(), 1), Monitor::default());
    let wiring = space::wiring::Wiring::of(&level, settings.walker.size().radius);
    let mut search = exploring::search::Search::from_the_starts(&field, settings, &wiring, &monitor);
    let end = level.frame.local(dvec3(0.0, 0.0, 0.0));
    let too_narrow =
        search.graph.add(places::graph::Place::new(end, glam::IVec2::ZERO, false), places::graph::Footing::default());
    let (layout, tape) = (Arc::clone(&search.layout), places::graph::Tape::from([Default::default()]));
    let suspect = |from, never_lands| exploring::search::Suspect {
        from,
        tape: tape.clone(),
        needs: Default::default(),
        layout: Arc::clone(&layout),
        end,
        never_lands,
    };
    search.suspects = vec![suspect(0, false), suspect(too_narrow, false), suspect(too_narrow, false)];
    let faults = findings::faults::find_faults(&search);
    assert_eq!(faults.len(), 1, "{faults:#?}");
    assert_eq!(faults[0].witness.place, too_narrow);

    search.suspects = vec![suspect(0, true)];
    assert!(findings::faults::find_faults(&search)[0].summary.starts_with("The body has not landed after 30 s"));
}
