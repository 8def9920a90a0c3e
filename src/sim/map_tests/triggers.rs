//! Signals, the volumes that act on the body, and the limits.

use super::*;

#[test]
fn door_is_not_shut_for_ever_by_what_is_not_understood() {
    let mut play = Play::new(HalfLife, "func_door model=*1 angle=-1 master=m; game_team_master targetname=m");
    play.visit(vec3(-32.5, 0.0, 0.0));
    play.wait(1.0);
    play.assert_shift(0, Vec3::Z * 56.0);
    assert!(Play::new(Quake, "func_door_rotating model=*1").level.excluded.contains("func_door_rotating"));
}

#[test]
fn signal_to_300_relays_reaches_what_the_last_one_fires() {
    let relays = "trigger_relay targetname=a target=none;".repeat(300);
    let mut play = Play::new(Quake, &format!("{TRIGGER}; {relays} trigger_relay targetname=a message=Last"));
    play.visit(SWITCH);
    play.wait(0.5);
    assert_eq!(play.events, ["said Last"]);
}

#[test]
fn half_life_player_jumps_as_from_a_crouch_where_a_ceiling_is_over_a_corner_of_its_box() {
    for (gap, expected) in [(15.0, 40.2), (17.0, 53.5)] {
        let mut play = Play::new(HalfLife, "func_wall model=*1 origin=0,0,70");
        play.stand_at(vec3(-16.0 - gap, -16.0 - gap, 0.0));
        play.tick(Input { jump: true, ..Input::default() });
        play.wait(0.32);
        assert_abs_diff_eq!(play.feet().z, expected, epsilon = 0.6);
    }
}

#[test]
fn half_life_ladder_is_climbed_at_200_and_left_at_270() {
    let mut play = Play::new(HalfLife, "func_ladder model=*1");
    play.stand_at(vec3(-32.0, 0.0, 0.0));
    play.run(0.2, Vec3::X * 320.0);
    play.assert_feet(vec3(-32.0, 0.0, 40.0), 4.0);
    play.tick(Input { jump: true, ..Input::default() });
    assert_abs_diff_eq!(play.velocity().x, -270.0, epsilon = 0.1);
}

#[test]
fn teleporters_place_and_send_the_player_as_their_games_do() {
    for (game, model, target, feet, speed) in [
        (Quake, 1, "info_teleport_destination", 103.0, 300.0),
        (HalfLife, 1, "info_target", 101.0, 0.0),
        (Quake3, 3, "misc_teleporter_dest", 77.0, 400.0),
    ] {
        let mut play = Play::new(
            game,
            &format!("trigger_teleport model=*{model} target=t; {target} targetname=t origin=80,9,100 angle=90"),
        );
        play.stand_at(Vec3::Z * 2.0);
        play.assert_feet(vec3(80.0, 9.0, feet), 0.01);
        assert_eq!(play.velocity(), Vec3::Y * speed);
    }
}

#[test]
fn named_teleporter_works_only_after_a_signal_and_fetches_its_monster() {
    let closet =
        "trigger_teleport model=*1 origin=0,0,-200 targetname=a target=t; monster_dog origin=0,0,-176 killtarget=w";
    let mut play = Play::new(
        Quake,
        &format!(
            "{TRIGGER}; trigger_teleport model=*1 targetname=a target=t; {closet};
        info_teleport_destination targetname=t origin=-80,-30,0; func_wall model=*1 origin=100,100,0 targetname=w"
        ),
    );
    play.visit(Vec3::ZERO);
    play.wait(1.0);
    assert_eq!(play.moved(0, Vec3::ZERO), Some(Vec3::ZERO), "the monster is under the floor");
    play.visit(SWITCH);
    play.visit(Vec3::ZERO);
    play.wait(0.2);
    play.visit(Vec3::ZERO);
    assert_eq!(play.events, ["teleported"]);
    assert_eq!(play.moved(0, Vec3::ZERO), None);
}

#[test]
fn pushes_and_pads_give_their_games_velocities() {
    for (game, entities, velocity) in [
        (Quake, "trigger_push model=*1 angle=-1 speed=50", Vec3::Z * 500.0),
        (Quake, "trigger_push model=*1 angle=180", Vec3::X * -2000.0),
        (
            Quake3,
            "trigger_push model=*3 target=t; target_position targetname=t origin=50,0,128",
            vec3(100.0, 0.0, 400.0),
        ),
        (Quake3, "trigger_multiple model=*3 target=t; target_push targetname=t angle=-1 speed=300", Vec3::Z * 300.0),
    ] {
        let mut play = Play::new(game, entities);
        play.stand_at(Vec3::Z * 2.0);
        assert!(play.velocity().abs_diff_eq(velocity, 0.01), "{entities}: {}", play.velocity());
    }
    let mut play = Play::new(HalfLife, "trigger_push model=*1 angle=90");
    play.stand_at(Vec3::ZERO);
    play.wait(0.1);
    play.assert_feet(Vec3::Y * 11.0, 1.0);
}

#[test]
fn harm_of_50_a_second_kills() {
    for (game, entity, kills) in [
        (Quake, "trigger_hurt model=*1", false),
        (Quake, "trigger_hurt model=*1 dmg=50", true),
        (HalfLife, "trigger_hurt model=*1 dmg=99", true),
        (HalfLife, "trigger_hurt model=*1 dmg=99 spawnflags=2", false),
        (Quake3, "trigger_hurt model=*3", true),
        (Quake3, "trigger_hurt model=*3 spawnflags=16", false),
        (Quake3, "trigger_hurt model=*3 spawnflags=1", false),
        (Quake3, "trigger_multiple model=*3 target=k; target_kill targetname=k", true),
    ] {
        let mut play = Play::new(game, entity);
        play.stand_at(Vec3::Z * 2.0);
        assert_eq!(play.sim.state.level.phase == Phase::Died, kills, "{entity}");
    }
}

#[test]
fn swimmer_is_slowed_and_sinks_and_only_lava_kills() {
    for (game, [water, slime, lava], factor) in
        [(Quake, [-3, -4, -5], 0.7), (HalfLife, [-3, -4, -5], 0.8), (Quake3, [32, 16, 8], 0.5)]
    {
        let in_pool = |contents| {
            let mut play = Play::of(map_of_text(game, &entity_text("worldspawn"), Some(contents)).unwrap());
            play.stand_at(vec3(30.0, -90.0, 50.0));
            play
        };
        for mut play in [water, slime].map(in_pool) {
            play.run(0.25, Vec3::Y * 100.0);
            play.wait(0.5);
            play.assert_feet(vec3(30.0, -90.0 + 25.0 * factor, 19.0), 0.1);
        }
        assert_eq!(in_pool(lava).events, ["died"]);
    }
}

#[test]
fn trigger_waits_must_be_faced_and_an_exit_names_the_next_map() {
    let mut play = Play::new(Quake, "trigger_multiple model=*1 message=a\\nb wait=1; trigger_once model=*1 angle=90 message=North;
        trigger_changelevel model=*1 origin=90,0,0 map=e1m2; item_health origin=-16,-16,30 target=x; trigger_relay targetname=x message=Taken");
    play.tick(Input {
        teleport: Some(play.level.frame.local(Vec3::ZERO.into())),
        look: Some(Vec3::NEG_Y),
        ..Input::default()
    });
    assert_eq!(play.events, ["took item_health #4", "said a b", "said Taken"]);
    play.events.clear();
    (0..70).for_each(|_| play.tick(Input { look: Some(Vec3::Y), ..Input::default() }));
    play.stand_at(Vec3::X * 90.0);
    assert_eq!(play.events, ["said North", "said a b", "exited"]);
    assert_eq!(play.level.next_map(&play.sim.state.level), Some("e1m2"));
}

#[test]
fn map_sets_its_gravity_lists_what_is_not_understood_and_is_saved_whole() {
    let text = entity_text(
        "worldspawn gravity=400; func_bobbing model=*2; shooter_rocket; shooter_rocket; light; trigger_teleport model=*3",
    );
    let level = map_of_text(Quake3, &text, Some(32)).unwrap();
    assert_eq!(Bodies::first_in(&level).walker.size().gravity, 400.0);
    assert_eq!(level.map.describe_unknown_classes().unwrap(), "shooter_rocket (2)");
    assert!(
        level.mesh.warnings.contains(&"trigger_teleport *3 has no destination, and does nothing".into()),
        "{:?}",
        level.mesh.warnings
    );

    let reopened = open_files(&[("a.bspw", &saved(&level, TreeFormat::Bspw))]).unwrap();
    assert_eq!(format!("{:?}", reopened.map.blueprints), format!("{:?}", level.map.blueprints));
    let low = open_files(&[("E1M8.bsp", &quake_1_of(29, &text, None))]).unwrap();
    assert_eq!(Bodies::first_in(&low).walker.size().gravity, 100.0);
}

#[test]
fn loop_of_targets_runs_on_at_a_limited_rate() {
    let relays = "trigger_relay targetname=a target=a message=Again;".repeat(3);
    let mut play = Play::new(Quake, &format!("{TRIGGER}; {relays} func_door model=*1 targetname=a speed=0 angle=-1"));
    play.visit(SWITCH);
    play.wait(1.0);
    assert!((1..=62 * MAX_DELIVERIES).contains(&play.events.len()), "{} messages", play.events.len());
    play.assert_shift(0, Vec3::Z * 50.0);
}

#[test]
fn entities_past_the_limit_do_nothing() {
    let mut play = Play::new(Quake, &format!("{TRIGGER}; {}", "trigger_relay targetname=a target=a;".repeat(100_000)));
    assert_eq!(play.level.entities.len(), MAX_ENTITIES);
    assert!(
        play.level.mesh.warnings.iter().any(|warning| warning.contains("over 4,096")),
        "{:?}",
        play.level.mesh.warnings
    );
    play.visit(SWITCH);
    assert!(!play.sim.state.level.signals().is_empty());
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn damaged_entities_run(game in 0..3usize, damage in damage()) {
        let text = damage.done_to(entity_text(BUSY_ENTITIES).as_bytes());
        let level = map_of_text([Quake, HalfLife, Quake3][game], &String::from_utf8_lossy(&text), None).unwrap();
        let end = run_with_all_set_off(&level, 20);
        prop_assert!(end.position.is_finite(), "{end:?}");
        prop_assert!(level.movers().all(|(id, mover)| mover.motion.pose(id, &end.level).translation.is_finite()));
    }
}
