//! Levels that can be finished, but no longer after a wrong step.

use super::finish_tests::{check_from, events_of};
use super::{Ending, FindingKind};
use crate::formats::map_testing::{entity_text, quake_1_of};
use crate::level::tests::open_files;

const KEY_DOOR: &str = "spawnflags=16";
const EXIT: &str = "trigger_changelevel model=*1";

/// Three walls round a point, and to its west a door that sinks.
fn pen(y: i32, door: &str) -> String {
    let walls = [(40, y), (0, y + 40), (0, y - 40)].map(|(x, y)| format!("func_wall model=*1 origin={x},{y},0;"));
    format!("{} func_door model=*1 origin=-40,{y},0 angle=-2 speed=100 {door};", walls.concat())
}

fn silver_key(y: i32) -> String {
    format!("item_key1 origin=-250,{y},24;")
}

/// The traps and dead ends on an open floor whose exit is reached, each with the events of its recording.
fn lockouts(entities: &[String]) -> Vec<(FindingKind, String, Vec<String>)> {
    lockouts_in_version(29, entities)
}

fn lockouts_in_version(version: u8, entities: &[String]) -> Vec<(FindingKind, String, Vec<String>)> {
    let text = entity_text(&format!("worldspawn; {} {EXIT}", entities.concat()));
    let level = open_files(&[("a.bsp", &quake_1_of(version, &text, None))]).unwrap();
    let report = check_from(&level, [-200.0, 0.0, 2.0]);
    assert_eq!(report.ending, Ending::Complete);
    assert!(report.exits[0].is_reached(), "{}", report.exits[0].summary);
    let found = report.findings.iter().filter(|found| matches!(found.kind, FindingKind::Trap | FindingKind::DeadEnd));
    let events = |witness| events_of(&level, &report.route(&level, witness).unwrap());
    found.map(|found| (found.kind, found.summary.replace('"', ""), events(&found.witness))).collect()
}

#[test]
fn key_that_is_spent_on_the_wrong_door_is_a_trap_unless_there_is_another() {
    let level = [pen(0, KEY_DOOR), pen(200, KEY_DOOR), silver_key(-150)];
    let [(FindingKind::Trap, summary, events)] = &lockouts(&level)[..] else { panic!("{:#?}", lockouts(&level)) };
    assert!(summary.ends_with("no way on: unlock func_door *1 (2). That spends silver key, which is needed elsewhere. The steps before it: take silver key."), "{summary}");
    assert_eq!(events, &["took silver key"]);
    assert_eq!(lockouts(&[&level[..], &[silver_key(150)]].concat()), []);
}

#[test]
fn two_keys_can_be_spent_on_two_wrong_doors() {
    let found =
        lockouts(&[pen(0, KEY_DOOR), pen(200, KEY_DOOR), pen(-200, KEY_DOOR), silver_key(-150), silver_key(150)]);
    assert!(!found.is_empty());
    for (kind, _, events) in found {
        assert_eq!((kind, events.len()), (FindingKind::Trap, 2), "{events:?}");
    }
}

#[test]
fn door_that_shuts_behind_the_player_is_a_trap_unless_it_can_be_opened_again() {
    let with = |trigger: &str| {
        lockouts(&[pen(200, "spawnflags=33 targetname=a"), format!("{trigger} model=*1 origin=20,200,0 target=a;")])
    };
    let [(FindingKind::Trap, summary, _)] = &with("trigger_once")[..] else { panic!("{:#?}", with("trigger_once")) };
    assert!(
        summary.contains("pass trigger_once *1. That moves func_door *1 for good, and the way needs it as it was"),
        "{summary}"
    );
    assert_eq!(with("trigger_multiple wait=4"), []);
}

#[test]
fn button_that_works_once_for_a_timed_door_can_be_wasted() {
    let with = |wait: i32| {
        lockouts(&[
            pen(0, "targetname=a wait=3"),
            format!("func_button model=*1 origin=-200,-200,0 target=a wait={wait};"),
        ])
    };
    // The floor has open edges.
    let [(FindingKind::DeadEnd, summary, events)] = &with(-1)[..] else { panic!("{:#?}", with(-1)) };
    assert!(
        summary.contains("only dying leads on: press func_button *1. That opens the way by func_door *1 only once"),
        "{summary}"
    );
    assert_eq!(events, &["pressed func_button *1"]);
    assert_eq!(with(1), []);
}

/// A door that starts open, and that each signal to `name` opens or shuts.
fn toggled(name: &str) -> String {
    format!("spawnflags=33 targetname={name}")
}

fn button(y: i32, fields: &str) -> String {
    format!("func_button model=*1 origin=-250,{y},0 {fields};")
}

#[test]
fn door_that_a_second_press_opens_again_loses_nothing() {
    assert_eq!(lockouts(&[pen(0, &toggled("a")), button(-200, "target=a wait=2")]), []);
    assert_eq!(lockouts(&[pen(0, &toggled("a")), button(-200, "target=a wait=-1")]).len(), 1);
}

#[test]
fn shut_shortcut_loses_the_way_only_if_the_way_round_is_too_slow_for_a_timed_door() {
    let fence =
        (-3..=3).filter(|step| *step != 0).map(|step| format!("func_wall model=*1 origin={},130,0;", 60 * step - 100));
    let fence: String = fence.collect();
    let shortcut = format!("func_door model=*1 origin=-100,130,0 angle=-2 speed=900 {};", toggled("b"));
    let with = |wait: f32| {
        let opener = "func_button model=*1 origin=-100,260,0 target=a wait=0.5 speed=900;";
        let door = pen(0, &format!("targetname=a wait={wait}")).replace("speed=100", "speed=900");
        lockouts(&[door, fence.clone(), shortcut.clone(), opener.into(), button(-200, "target=b wait=-1")])
    };
    let [(_, summary, _)] = &with(1.0)[..] else { panic!("{:#?}", with(1.0)) };
    assert!(summary.contains("for good, and the way needs it as it was"), "{summary}");
    assert_eq!(with(5.0), []);
}

#[test]
fn losses_add_up_however_many_it_takes() {
    let buttons = [-300, -200, 200, 300].map(|y| button(y, "target=a wait=-1 speed=900"));
    let found = lockouts(&[pen(0, "targetname=a wait=3"), buttons.concat()]);
    let [(_, _, events)] = &found[..] else { panic!("{found:#?}") };
    assert_eq!(events.len(), 4, "{events:?}");
}

#[test]
fn door_that_shuts_after_a_delay_is_said_to() {
    let found = lockouts(&[pen(0, &toggled("a")), button(-200, "target=a wait=-1 delay=5 speed=900")]);
    let [(_, summary, _)] = &found[..] else { panic!("{found:#?}") };
    assert!(summary.contains("for good, after 5 s,"), "{summary}");
}

#[test]
fn of_all_that_a_switch_removes_it_blames_what_the_way_needs() {
    let (decoy, remover) = ("item_health origin=-250,100,24 targetname=k;".to_string(), button(-200, "killtarget=k"));
    let blame = |door: &str, needed: &str| {
        let found = lockouts(&[pen(0, door), decoy.clone(), needed.into(), remover.clone()]);
        let [(kind, summary, _)] = &found[..] else { panic!("{found:#?}") };
        (*kind, summary.split("That removes ").nth(1).unwrap().split([',', ' ']).next().unwrap().to_string())
    };
    assert_eq!(blame(KEY_DOOR, "item_key1 origin=-250,150,24 targetname=k;"), (FindingKind::Trap, "silver".into()));
    let door = "targetname=a wait=-1";
    assert_eq!(blame(door, &button(200, "target=a targetname=k")).1, "func_button");
    assert_eq!(blame(door, &(button(200, "target=k") + "trigger_relay targetname=k target=a;")).1, "trigger_relay");
}

#[test]
fn timed_door_may_open_only_once_though_its_button_works_again() {
    let with =
        |between: &str| lockouts(&[pen(0, "targetname=a wait=3"), button(-200, "target=b wait=1"), between.into()]);
    let found = with("trigger_counter targetname=b target=a count=1;");
    let [(_, summary, _)] = &found[..] else { panic!("{found:#?}") };
    assert!(summary.contains("only once, and only for a while"), "{summary}");
    assert_eq!(with("trigger_relay targetname=b target=a;"), []);
    // Only the door that leads nowhere is lost.
    let other =
        "func_door model=*1 origin=200,200,0 targetname=c wait=3; trigger_counter targetname=b target=c count=1;";
    assert_eq!(with(&format!("{other} trigger_relay targetname=b target=a;")), []);
}

#[test]
fn far_button_gets_no_credit_for_a_trigger_on_its_way() {
    let with = |trigger: &str| {
        let door = pen(0, "targetname=a wait=0.5").replace("speed=100", "speed=900");
        let opener = "func_button model=*1 origin=-290,-290,0 target=a wait=1 speed=900;";
        lockouts(&[door, opener.into(), format!("{trigger} model=*1 origin=-90,0,0 target=a;")])
    };
    let [(_, summary, _)] = &with("trigger_once")[..] else { panic!("{:#?}", with("trigger_once")) };
    assert!(summary.contains("pass trigger_once"), "{summary}");
    assert_eq!(with("trigger_multiple"), []);
}

#[test]
fn push_that_works_once_can_be_wasted() {
    let with = |flags: u8| {
        lockouts(&[
            pen(0, "targetname=never"),
            format!("trigger_push model=*1 origin=-110,0,0 angle=-1 speed=50 spawnflags={flags};"),
        ])
    };
    let [(_, summary, _)] = &with(1)[..] else { panic!("{:#?}", with(1)) };
    assert!(summary.contains("pass trigger_push *1. It is then gone"), "{summary}");
    assert_eq!(with(0), []);
}

#[test]
fn button_can_be_used_up_before_the_doors_master_is_on() {
    // Half-Life's player could jump onto one storey.
    let door = "targetname=a master=m wait=-1";
    let upstairs = pen(0, door).replace(",0 angle", ",56 angle").replace(",0;", ",56;").replace("angle=-2", "angle=-1");
    let with = |wait: i32| {
        let buttons = [button(-200, "target=m wait=-1"), button(200, &format!("target=a wait={wait}"))];
        lockouts_in_version(30, &[pen(0, door), upstairs.clone(), "multisource targetname=m;".into(), buttons.concat()])
    };
    let [(_, summary, _)] = &with(-1)[..] else { panic!("{:#?}", with(-1)) };
    assert!(summary.contains("it is too early to move func_door"), "{summary}");
    assert_eq!(with(1), []);
}

fn walls(points: &[[i32; 2]]) -> String {
    points.iter().map(|[x, y]| format!("func_wall model=*1 origin={x},{y},0;")).collect()
}

/// A door that sinks could be ridden up onto the walls.
fn rising_door(x: i32, fields: &str) -> String {
    format!("func_door model=*1 origin={x},0,0 angle=-1 lip=-16 speed=900 {fields};")
}

#[test]
fn race_to_a_timed_door_may_lead_through_another() {
    let sides = [0, -40, -80, -120].map(|x| walls(&[[x, 40], [x, -40]])).concat();
    let doors = rising_door(-40, "targetname=a wait=3") + &rising_door(-160, "targetname=b wait=1");
    let buttons = button(280, "target=a wait=1 speed=900") + &button(-100, "target=b wait=1 speed=900");
    // Whoever passes only the outer door is shut in.
    let [(_, summary, _)] = &lockouts(&[sides, walls(&[[40, 0]]), doors, buttons])[..] else { panic!() };
    assert!(summary.starts_with("The player can get into"), "{summary}");
}

#[test]
fn button_that_is_brushed_on_the_way_to_its_far_side_still_wins_a_close_race() {
    let pen = [-40, 0, 40, 80].map(|x| walls(&[[x, 40], [x, -40]])).concat() + &walls(&[[-40, 0]]);
    let opener = "func_button model=*1 origin=-150,30,0 angle=-2 lip=50 speed=200 target=a wait=1;";
    assert_eq!(lockouts(&[pen, rising_door(40, "targetname=a wait=1.25"), opener.into()]), []);
}

#[test]
fn counter_or_its_feeder_can_be_removed() {
    let with = |[of_feeder, of_counter]: [&str; 2]| {
        let feeders = button(200, &format!("target=k wait=-1 {of_feeder}")) + &button(100, "target=k wait=-1");
        let counter = "trigger_counter targetname=k target=a;".to_string();
        lockouts(&[pen(0, "targetname=a wait=-1"), feeders, counter, button(-200, of_counter)])
    };
    for (names, lost) in [(["", "killtarget=k"], "trigger_counter"), (["targetname=f", "killtarget=f"], "func_button")]
    {
        let [(_, summary, _)] = &with(names)[..] else { panic!("{:#?}", with(names)) };
        assert!(summary.contains(&format!("That removes {lost}")), "{summary}");
    }
}

/// The steps to the exit of a pen whose door has these fields.
fn steps_through(door: &str, others: &str) -> Vec<String> {
    let sides = walls(&[[40, 0], [0, 40], [0, -40], [-40, 40], [-40, -40]]);
    let text = entity_text(&format!("worldspawn; {sides} {} {others} {EXIT}", rising_door(-40, door)));
    let level = open_files(&[("a.bsp", &quake_1_of(29, &text, None))]).unwrap();
    let exit = &check_from(&level, [-200.0, 0.0, 2.0]).exits[0];
    assert!(exit.is_reached(), "{door}, {others}: {}", exit.summary);
    exit.steps.iter().map(|step| step.text.replace('"', "")).collect()
}

#[test]
fn door_is_waited_for_however_long_its_delay_and_however_often_its_button_must_be_pressed() {
    let sunk = |fields: &str| button(-200, &format!("angle=-2 lip=50 {fields}"));
    for door in ["targetname=a wait=-1", "targetname=a wait=3"] {
        assert_eq!(steps_through(door, &sunk("target=a delay=20")).len(), 2);
        for count in [2, 4] {
            let counter = format!("trigger_counter targetname=c target=a count={count};");
            assert!(steps_through(door, &(sunk("target=c") + &counter))[0].starts_with("press"));
        }
    }
}

#[test]
fn airlock_is_passed_by_its_inner_button_though_an_outer_one_works_it_too() {
    let sides = [-80, -120, -160].map(|x| walls(&[[x, 40], [x, -40]])).concat();
    let inner = "func_button model=*1 origin=-100,36,0 angle=90 lip=28 target=a wait=5;";
    let others = sides + &rising_door(-160, &toggled("a")) + inner + &button(-200, "target=a");
    let steps = steps_through("spawnflags=32 targetname=a", &others);
    assert!(steps.len() == 2 && steps[0].starts_with("press func_button *1, for"), "{steps:?}");
}
