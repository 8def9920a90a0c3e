//! Whether a level can be finished: keys, switches, and all that moves or moves the player.

use glam::dvec3;

use super::routing::pilot::Finale;
use super::run::keep_borne_out;
use super::space::wiring::MAX_KEYS;
use super::testing::run_check;
use super::*;
use crate::entity::Phase;
use crate::formats::map_testing::{entity_text, quake_1_of};
use crate::level::tests::{Block, level_with_roles, open_files};
use crate::level::{Level, Start};
use crate::sim::checker::TickChecker;
use crate::sim::history::History;
use crate::sim::{Bodies, Input};
use crate::task::run_to_end;

/// A corridor from x = 0 to 16, 3 m wide and too high to leave. The player starts at its western end.
const WALLS: [Block; 4] = [
    ("Wall", [-0.2, -9.0, -0.2], [16.2, 12.0, 0.0]),
    ("Wall", [-0.2, -9.0, 3.0], [16.2, 12.0, 3.2]),
    ("Wall", [-0.2, -9.0, 0.0], [0.0, 12.0, 3.0]),
    ("Wall", [16.0, -9.0, 0.0], [16.2, 12.0, 3.0]),
];

/// Across the corridor, from one x to another and one height to another.
const fn slab(name: &'static str, [from, to]: [f32; 2], [bottom, top]: [f32; 2]) -> Block<'static> {
    (name, [from, bottom, 0.0], [to, top, 3.0])
}

const fn floor(xs: [f32; 2], height: f32) -> Block<'static> {
    slab("Floor", xs, [-9.0, height])
}

const fn exit_at(height: f32) -> Block<'static> {
    slab("Exit", [15.0, 15.5], [height, height + 2.0])
}

const fn key(name: &'static str, x: f32, height: f32) -> Block<'static> {
    (name, [x, height + 0.9, 2.7], [x + 0.2, height + 1.1, 2.9])
}

/// Each role is `Name=role` and perhaps more fields of its JSON.
fn corridor(blocks: &[Block], roles: &[&str]) -> (Level, Report) {
    let as_json = |role: &&str| {
        let (name, rest) = role.split_once('=').unwrap();
        let (kind, fields) =
            rest.split_once(' ').map_or((rest, String::new()), |(kind, fields)| (kind, format!(",{fields}")));
        format!(r#""{name}":{{"role":"{kind}"{fields}}}"#)
    };
    let roles: Vec<String> = roles.iter().map(as_json).collect();
    let level = level_with_roles(&[&WALLS, blocks].concat(), &format!("{{{}}}", roles.join(","))).unwrap();
    let report = check_from(&level, [1.0, 0.0, 0.8]);
    (level, report)
}

pub(super) fn check_from(level: &Level, feet: [f64; 3]) -> Report {
    let (start, bodies) = (Start::given(level.frame.local(feet.into())), Bodies::first_in(level));
    run_check(level, CheckSettings::new(level, &[start], bodies.walker, bodies.speed).unwrap())
}

/// Replays a route afresh, and asserts that it is played by the rules. Returns its events.
pub(super) fn events_of(level: &Level, route: &History) -> Vec<String> {
    let (mut sim, mut checker, mut events) = (route.sim_before(0), TickChecker::new(level, false), Vec::new());
    assert_eq!(sim.state.level, level.first_state());
    for input in route.inputs() {
        assert!(matches!(input, Input { teleport: None, body: None, restart: false, .. }), "{input:?}");
        assert_eq!(
            checker.tick(&mut sim, &input).verdict.marks.solver_faults().names(),
            [""; 0],
            "at {}",
            sim.state.position
        );
        events.extend(sim.report.events.iter().map(|event| event.describe(level)));
    }
    assert_eq!(sim.state, route.end());
    events
}

/// Asserts that the first exit's recording ends there.
#[track_caller]
fn steps_to_the_exit((level, report): &(Level, Report)) -> Vec<String> {
    let exit = &report.exits[0];
    assert!(exit.is_reached(), "{}", exit.summary);
    let route = report.route(level, &exit.witness).unwrap();
    events_of(level, &route);
    assert_eq!(route.end().level.phase, Phase::Exited);
    exit.steps.iter().map(|step| step.text.replace('"', "")).collect()
}

#[track_caller]
fn why_not_finished((_, report): &(Level, Report)) -> String {
    assert!(!report.exits[0].is_reached(), "{:?}", report.exits[0].steps);
    report.exits[0].summary.replace('"', "")
}

fn kinds((_, report): &(Level, Report)) -> Vec<FindingKind> {
    report.findings.iter().map(|finding| finding.kind).filter(|kind| *kind != FindingKind::NearMiss).collect()
}

fn needs((level, report): &(Level, Report), [x, y]: [f64; 2]) -> Option<Travel> {
    report.prove(level, &Spot::at(dvec3(x, y, 1.5)), false).map(|proof| proof.reach.needs)
}

const LOCKED: [&str; 3] = ["Exit=exit", "Key=key", r#"Door=door "needs":"Key""#];

fn doorway(height: f32) -> [Block<'static>; 2] {
    [slab("Door", [10.0, 10.2], [height, height + 2.5]), slab("Lintel", [10.0, 10.2], [height + 2.5, 12.0])]
}

#[test]
fn key_is_fetched_for_its_door_and_one_behind_the_door_is_blamed() {
    let with_key_at = |x| {
        corridor(&[&doorway(0.0)[..], &[floor([0.0, 16.0], 0.0), exit_at(0.0), key("Key", x, 0.0)]].concat(), &LOCKED)
    };
    let sound = with_key_at(4.0);
    assert_eq!(steps_to_the_exit(&sound), ["take Key", "unlock Door", "leave by Exit"]);
    assert_eq!(kinds(&sound), []);

    let broken = with_key_at(13.0);
    assert_eq!(
        why_not_finished(&broken),
        "The player cannot get here. The way is shut by Door. For that the player must take Key, which lies behind Door itself."
    );
    let closest = broken.0.frame.in_file(broken.1.exits[0].closest.unwrap());
    assert!((9.0..10.0).contains(&closest.x), "{closest}");
    assert_eq!(needs(&broken, [12.0, 0.0]), None);
    assert_eq!(kinds(&broken), []);
}

#[test]
fn drop_strands_a_player_without_the_key_unless_the_key_cannot_be_missed() {
    let with = |key| {
        corridor(
            &[&doorway(-3.0)[..], &[floor([0.0, 6.0], 0.0), floor([6.0, 16.0], -3.0), exit_at(-3.0), key]].concat(),
            &LOCKED,
        )
    };
    let checked @ (level, report) = &with(key("Key", 3.0, 0.0));
    assert_eq!(steps_to_the_exit(checked)[0], "take Key");
    assert_eq!(kinds(checked), [FindingKind::Trap]);
    let trap = &report.findings[0];
    assert!(trap.summary.contains("only with \"Key\""), "{}", trap.summary);
    let route = report.route(level, &trap.witness).unwrap();
    assert_eq!(events_of(level, &route), [""; 0]);
    assert!(level.frame.in_file(route.end().position).y < -2.9);

    assert_eq!(kinds(&with(slab("Key", [3.0, 3.2], [0.0, 6.0]))), []);
    assert_eq!(kinds(&with(key("Key", 8.0, -3.0))), []);
}

#[test]
fn either_of_two_keys_saves_a_player_who_drops() {
    let blocks = [
        floor([0.0, 6.0], 0.0),
        floor([6.0, 16.0], -3.0),
        exit_at(-3.0),
        key("Red", 2.0, 0.0),
        key("Blue", 4.0, 0.0),
        ("Left", [10.0, -3.0, 0.0], [10.2, -0.5, 1.5]),
        ("Right", [10.0, -3.0, 1.5], [10.2, -0.5, 3.0]),
        doorway(-3.0)[1],
    ];
    let checked = corridor(
        &blocks,
        &["Exit=exit", "Red=key", "Blue=key", r#"Left=door "needs":"Red""#, r#"Right=door "needs":"Blue""#],
    );
    assert_eq!(steps_to_the_exit(&checked).iter().filter(|step| step.starts_with("take")).count(), 1);
    assert_eq!(kinds(&checked), [FindingKind::Trap]);
    let summary = checked.1.findings[0].summary.replace('"', "");
    assert!(summary.contains("Blue or Red") || summary.contains("Red or Blue"), "{summary}");
}

#[test]
fn trap_that_the_pilot_cannot_play_is_kept_unless_it_rests_on_something_left_behind() {
    let pit = [floor([0.0, 4.0], 0.0), floor([4.0, 6.0], -4.0), floor([6.0, 16.0], 0.0), key("Key", 2.0, 0.0)];
    let (level, report) = corridor(&[&doorway(0.0)[..], &pit, &[exit_at(0.0)]].concat(), &LOCKED);
    let played = report.findings.iter().find(|finding| finding.witness.left_behind.is_empty()).unwrap();
    // A body that rests at the start has a way on, so no run bears this out.
    let witness = Witness::new(0, Finale::StayLockedOut);
    let plain = Finding { witness, spare_witnesses: Vec::new(), ..played.clone() };
    let mut stranding = plain.clone();
    stranding.witness.left_behind = report.wiring.keys.clone();
    let kept = run_to_end(keep_borne_out(&report.pilot(&level), &[played.clone(), plain, stranding]));
    let kept: Vec<_> = kept.iter().map(|finding| (finding.kind, finding.is_played)).collect();
    assert_eq!(kept, [(FindingKind::Trap, true), (FindingKind::Trap, false)]);
}

#[test]
fn key_in_a_pit_with_no_way_out_opens_nothing() {
    let pit =
        [floor([0.0, 4.0], 0.0), floor([4.0, 6.0], -4.0), floor([6.0, 16.0], 0.0), exit_at(0.0), key("Key", 5.0, -4.0)];
    let checked = corridor(&[&doorway(0.0)[..], &pit].concat(), &LOCKED);
    assert!(why_not_finished(&checked).contains("Key"), "{}", why_not_finished(&checked));
    assert_eq!(needs(&checked, [12.0, 0.0]), None);
    assert_eq!(kinds(&checked), [FindingKind::Trap]);
}

#[test]
fn each_way_up_a_cliff_is_taken_and_named() {
    let cliff = [floor([0.0, 10.0], 0.0), floor([10.0, 16.0], 5.0), exit_at(5.0)];
    let pad = slab("Way", [7.0, 8.0], [0.0, 0.3]);
    for (way, role, step, travel) in [
        (("Way", [9.9, 0.0, 1.0], [10.0, 5.0, 2.0]), "Way=ladder", "climb Way", Travel::Ladder),
        (slab("Way", [8.0, 10.0], [0.0, 0.1]), r#"Way=lift "rise":4.9"#, "ride Way", Travel::Ride),
        (slab("Way", [8.0, 10.0], [-0.2, 0.0]), r#"Way=lift "rise":5"#, "ride Way", Travel::Ride),
        (slab("Way", [0.0, 10.0], [0.0, 4.8]), "Way=water", "swim through Way", Travel::Swim),
        (pad, r#"Way=launcher "to":[12,5,1.5]"#, "be launched by Way", Travel::Launch),
        (pad, r#"Way=teleporter "to":[12,5,1.5]"#, "teleport by Way", Travel::Teleport),
        (slab("Way", [5.0, 5.3], [2.3, 2.6]), r#"Way=teleporter "to":[12,5,1.5]"#, "teleport by Way", Travel::Teleport),
    ] {
        let checked = corridor(&[&cliff[..], &[way]].concat(), &["Exit=exit", role]);
        assert_eq!(steps_to_the_exit(&checked), [step, "leave by Exit"], "{role}");
        assert_eq!(needs(&checked, [13.0, 5.0]), Some(travel), "{role}");
        assert_eq!(kinds(&checked), [], "{role}");
    }
}

#[test]
fn lift_that_is_too_short_is_where_the_player_gets_nearest() {
    let blocks =
        [floor([0.0, 13.0], 0.0), floor([13.0, 16.0], 5.0), exit_at(5.0), slab("Lift", [11.0, 13.0], [0.0, 0.1])];
    let summary = why_not_finished(&corridor(&blocks, &["Exit=exit", r#"Lift=lift "rise":2"#]));
    assert!(summary.ends_with("lower, on Lift, with Floor in the way."), "{summary}");
}

#[test]
fn platform_is_waited_for_and_a_pit_is_a_trap_unless_it_kills() {
    let gap = [
        floor([0.0, 3.0], 0.0),
        floor([3.0, 13.0], -5.0),
        floor([13.0, 16.0], 0.0),
        exit_at(0.0),
        slab("Ferry", [11.0, 13.0], [-0.2, 0.0]),
    ];
    let roles = ["Exit=exit", r#"Ferry=platform "to":[4,-0.2,1.5]"#, "Spikes=kill"];
    for (spikes, expected) in [
        (slab("Spikes", [3.0, 13.0], [-5.0, -4.0]), &[][..]),
        (slab("Spikes", [3.0, 6.0], [-5.0, -4.0]), &[FindingKind::DeadEnd]),
        (slab("Spikes", [3.0, 6.0], [-8.0, -7.0]), &[FindingKind::Trap]),
    ] {
        let checked = corridor(&[&gap[..], &[spikes]].concat(), &roles);
        assert_eq!(steps_to_the_exit(&checked), ["ride Ferry", "leave by Exit"]);
        assert_eq!(kinds(&checked), expected);
    }
}

#[test]
fn level_with_too_many_keys_never_passes() {
    let names = |prefix: &str| -> Vec<&'static str> {
        (0..=MAX_KEYS).map(|number| &*format!("{prefix}{number}x").leak()).collect()
    };
    let (mut blocks, mut roles) = (vec![floor([0.0, 16.0], 0.0)], Vec::new());
    for ((key_name, door), x) in names("Key").into_iter().zip(names("Door")).zip(20u8..) {
        blocks.extend([key(key_name, x.into(), 0.0), slab(door, [x.into(), f32::from(x) + 0.1], [0.0, 2.0])]);
        roles.extend([format!("{key_name}=key"), format!(r#"{door}=door "needs":"{key_name}""#)]);
    }
    let (level, report) = corridor(&blocks, &roles.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(report.ending, Ending::TooManySwitches);
    assert_eq!(report.reasons_to_fail(&report.matches(&[], &level.frame), &[], 0), ["the search is not complete"]);
}

/// Four doors round the origin, which sink when `a` is fired.
fn fence(door: &str) -> String {
    ["40,0", "-40,0", "0,40", "0,-40"]
        .map(|at| format!("func_door model=*1 origin={at},0 angle=-2 speed=900 targetname=a {door};"))
        .concat()
}

/// A floor whose exit is fenced in.
fn quake_room(door: &str, more: &str) -> (Level, Report) {
    let text = format!("worldspawn; {} trigger_changelevel model=*1; {more}", fence(door));
    let level = open_files(&[("a.bsp", &quake_1_of(29, &entity_text(&text), None))]).unwrap();
    let report = check_from(&level, [-200.0, 0.0, 2.0]);
    (level, report)
}

#[test]
fn counter_needs_its_button_its_shot_and_its_monster() {
    let switches = "func_button model=*1 origin=-200,-200,0 target=c wait=-1; func_button model=*1 origin=0,-300,120 target=c wait=-1 health=1;
                    trigger_counter targetname=c target=a count=3;";
    let steps = steps_to_the_exit(&quake_room("wait=-1", &format!("{switches} monster_dog origin=110,0,24 target=c")));
    let mut verbs: Vec<&str> = steps.iter().filter_map(|step| step.split(' ').next()).collect();
    verbs.sort_unstable();
    assert_eq!(verbs, ["kill", "leave", "press", "shoot"]);
    let summary = why_not_finished(&quake_room("wait=-1", switches));
    assert!(summary.contains("Nothing sets func_door"), "{summary}");
}

#[test]
fn teleporter_into_a_fence_strands_a_player_who_has_skipped_its_button() {
    let text = format!(
        "worldspawn; {} func_button model=*1 origin=-200,-200,0 target=a wait=-1;
         trigger_teleport model=*1 origin=-200,200,0 target=t; info_teleport_destination targetname=t origin=0,0,0",
        fence("wait=-1")
    );
    let level = open_files(&[("a.bsp", &quake_1_of(29, &entity_text(&text), None))]).unwrap();
    let report = check_from(&level, [-200.0, 0.0, 2.0]);
    let traps: Vec<&Finding> = report.findings.iter().filter(|finding| finding.kind == FindingKind::Trap).collect();
    let [trap] = traps[..] else { panic!("{:#?}", report.findings) };
    assert!(trap.summary.contains("may have been skipped: press \"func_button"), "{}", trap.summary);
    let events = events_of(&level, &report.route(&level, &trap.witness).unwrap());
    assert!(!events.iter().any(|event| event.contains("func_button")), "{events:?}");
}

#[test]
fn door_that_shuts_again_counts_only_if_the_player_is_in_time() {
    let button = "func_button model=*1 origin=-300,-300,0 target=a speed=900";
    assert!(steps_to_the_exit(&quake_room("wait=3", button))[0].starts_with("press func_button"));
    let summary = why_not_finished(&quake_room("wait=0.1", button));
    assert!(summary.ends_with("in time."), "{summary}");
}

#[test]
fn lift_that_stops_a_little_too_low_is_a_near_miss() {
    let blocks = [floor([0.0, 10.0], 0.0), floor([10.0, 16.0], 5.0), slab("Lift", [8.0, 10.0], [0.0, 0.1])];
    let (_, report) = corridor(&blocks, &[r#"Lift=lift "rise":3.73"#]);
    assert_eq!(report.findings.iter().map(|finding| finding.kind).collect::<Vec<_>>(), [FindingKind::NearMiss]);
}

#[test]
fn exit_is_played_from_the_start_that_has_the_key_and_the_other_start_is_stranded() {
    let blocks = [floor([0.0, 6.0], 0.0), floor([6.0, 16.0], -3.0), exit_at(-3.0), slab("Key", [3.0, 3.2], [0.0, 6.0])];
    let (level, _) = corridor(&[&doorway(-3.0)[..], &blocks].concat(), &LOCKED);
    let starts = [dvec3(1.0, 0.0, 1.0), dvec3(8.0, -3.0, 1.0)].map(|feet| Start::given(level.frame.local(feet)));
    let report = run_check(&level, CheckSettings::new(&level, &starts, Bodies::first_in(&level).walker, 4.0).unwrap());
    let checked = (level, report);
    assert_eq!(steps_to_the_exit(&checked)[0], "take Key");
    assert_eq!(kinds(&checked), [FindingKind::Trap]);
    assert!(checked.1.findings[0].summary.starts_with("The player can start in"), "{}", checked.1.findings[0].summary);
}
