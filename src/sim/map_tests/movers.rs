//! Doors, buttons, lifts, trains and all else that moves.

use super::*;

#[test]
fn quake_doors_that_touch_open_together_from_60_units_and_shut_after_3_seconds() {
    let mut play = Play::new(
        Quake,
        "func_door model=*1 angle=-1; func_door model=*1 origin=0,32,0 angle=90; func_door model=*1 origin=0,64,0 spawnflags=4 targetname=b",
    );
    play.visit(vec3(-95.0, 0.0, 0.0));
    play.wait(1.0);
    play.assert_shift(0, Vec3::ZERO);
    play.visit(vec3(-91.0, 0.0, 0.0));
    play.wait(0.25);
    play.assert_shift(0, Vec3::Z * 25.0);
    play.wait(3.2);
    play.assert_shift(0, Vec3::Z * 50.0);
    play.assert_shift(2, Vec3::ZERO);
    play.wait(0.6);
    play.assert_shift(0, Vec3::ZERO);
    play.stand_at(vec3(-91.0, 0.0, 0.0));
    play.wait(9.0);
    play.assert_shift(1, Vec3::Y * 26.0);
}

#[test]
fn named_door_starts_open_or_toggles_and_fires_as_it_sets_out() {
    let doors = "func_door model=*1 angle=-2 targetname=a spawnflags=1 wait=-1 target=b; func_door model=*1 origin=90,0,0 targetname=a spawnflags=32 lip=4";
    let mut play = Play::new(Quake, &format!("{TRIGGER}; {doors}; trigger_relay targetname=b message=Open"));
    play.wait(1.0);
    play.assert_shift(0, Vec3::Z * -50.0);
    play.visit(SWITCH);
    assert_eq!(play.events, ["said Open"]);
    play.wait(9.0);
    play.assert_shift(0, Vec3::ZERO);
    play.assert_shift(1, Vec3::X * 30.0);
    play.visit(SWITCH);
    play.wait(1.0);
    play.assert_shift(1, Vec3::ZERO);
}

#[test]
fn key_is_spent_on_its_door_which_stays_open() {
    let doors = "func_door model=*1 angle=-1 spawnflags=16; func_door model=*1 origin=0,90,0 angle=-1 spawnflags=16";
    let mut play = Play::new(Quake, &format!("{doors}; item_key2 origin=-100,0,24; item_key1 origin=100,-100,24"));
    let touch = |play: &mut Play, y: f32| {
        play.visit(vec3(-32.5, y, 0.0));
        play.wait(9.0);
    };
    play.visit(vec3(-100.0, 0.0, 0.0));
    touch(&mut play, 0.0);
    play.assert_shift(0, Vec3::ZERO);
    play.visit(vec3(100.0, -100.0, 0.0));
    touch(&mut play, 0.0);
    touch(&mut play, 90.0);
    assert_eq!(play.events, ["took gold key", "took silver key"]);
    play.assert_shift(0, Vec3::Z * 50.0);
    play.assert_shift(1, Vec3::ZERO);
}

#[test]
fn secret_door_is_shot_and_goes_aside_pauses_and_goes_on() {
    let mut play = Play::new(Quake, "func_door_secret model=*1 origin=0,0,-40 t_length=50");
    play.aim_at(vec3(0.0, 0.0, 16.0));
    play.wait(1.5);
    play.assert_shift(0, vec3(0.0, -34.0, 0.0));
    play.wait(0.68);
    play.assert_shift(0, vec3(25.0, -34.0, 0.0));
    play.wait(5.4);
    play.assert_shift(0, vec3(50.0, -34.0, 0.0));
    play.wait(2.8);
    play.assert_shift(0, Vec3::ZERO);
}

#[test]
fn secret_door_goes_by_its_pitch_and_roll_too() {
    let mut play = Play::new(
        Quake,
        &format!("{TRIGGER}; func_door_secret model=*1 targetname=a angles=-90,0,90 t_width=8 t_length=80"),
    );
    play.visit(SWITCH);
    play.wait(3.0);
    play.assert_shift(0, vec3(8.0, 0.0, 80.0));
}

#[test]
fn shooter_presses_a_button_once_the_wall_between_them_is_gone() {
    let gate = "trap_spikeshooter targetname=a origin=0,0,400 angle=-2; func_wall model=*1 origin=0,0,200 targetname=w";
    let button = "func_button model=*1 health=1 message=Hit; trigger_once model=*1 origin=100,0,0 killtarget=w";
    let mut play = Play::new(Quake, &format!("{TRIGGER}; {gate}; {button}"));
    play.visit(SWITCH);
    play.visit(Vec3::X * 100.0);
    play.wait(2.0);
    assert_eq!(play.events, [""; 0]);
    play.visit(SWITCH);
    play.wait(2.0);
    assert_eq!(play.events, ["said Hit"]);
}

#[test]
fn button_fires_on_arrival_and_a_counter_at_its_count() {
    let buttons = "func_button model=*1 target=c; func_button model=*1 origin=0,90,0 health=1 target=c wait=-1";
    let mut play = Play::new(Quake, &format!("{buttons}; trigger_counter targetname=c count=3 message=Done delay=1"));
    play.visit(vec3(-32.5, 0.0, 0.0));
    play.wait(0.7);
    assert_eq!(play.events, ["pressed func_button *1"]);
    play.wait(0.1);
    assert_eq!(play.events[1..], ["said 2 more to go"]);
    play.assert_shift(0, Vec3::X * 30.0);
    play.wait(1.8);
    play.assert_shift(0, Vec3::ZERO);

    play.events.clear();
    play.visit(vec3(-32.5, 90.0, 0.0));
    play.aim_at(vec3(0.0, 0.0, 30.0));
    assert_eq!(play.events, [""; 0], "one must be shot, and the other is too far to press");
    play.aim_at(vec3(0.0, 90.0, 30.0));
    play.visit(vec3(-32.5, 0.0, 0.0));
    play.wait(1.7);
    assert_eq!(play.events.last().unwrap(), "said 1 more to go");
    play.wait(0.1);
    assert_eq!(play.events.last().unwrap(), "said Done");
}

#[test]
fn lifts_start_lowered_and_carry_a_rider_at_their_games_speeds() {
    for (game, model, speed, wait) in [(Quake, 1, 150.0, 3.0), (HalfLife, 1, 150.0, 3.0), (Quake3, 2, 200.0, 1.0)] {
        let mut play = Play::new(game, &format!("func_plat model=*{model} origin=0,0,60 height=100"));
        play.wait(0.1);
        play.assert_shift(0, Vec3::Z * -100.0);
        play.stand_at(Vec3::Z * 16.0);
        play.wait(0.4);
        play.assert_feet(Vec3::Z * (16.0 + 0.4 * speed), 0.5);
        play.wait(5.0);
        play.assert_feet(Vec3::Z * 116.0, 0.1);
        play.stand_at(CORNER);
        play.wait(1.25);
        play.assert_shift(0, Vec3::Z * -0.25 * speed);

        play.wait(1.0);
        play.visit(Vec3::Z * 16.0);
        play.wait(100.0 / speed + wait - 0.05);
        play.assert_shift(0, Vec3::ZERO);
        play.wait(1.0);
        play.assert_shift(0, Vec3::Z * -100.0);
    }
}

#[test]
fn named_lift_stays_up_until_it_is_fired() {
    let mut play = Play::new(Quake, &format!("{TRIGGER}; func_plat model=*1 targetname=a"));
    play.visit(Vec3::Z * 56.0);
    play.wait(5.0);
    play.assert_shift(0, Vec3::ZERO);
    play.visit(SWITCH);
    play.wait(1.0);
    play.assert_shift(0, Vec3::Z * -50.0);
}

#[test]
fn train_puts_its_games_own_point_on_each_corner() {
    let path =
        "path_corner targetname=p target=q origin=0,0,200; path_corner targetname=q target=p origin=100,0,200 wait=2";
    for (game, anchor, lap) in
        [(Quake, vec3(-17.0, -17.0, -1.0), 4.1), (HalfLife, Vec3::Z * 28.0, 4.0), (Quake3, Vec3::ZERO, 4.0)]
    {
        let mut play = Play::new(game, &format!("func_train model=*1 target=p; {path}"));
        for (seconds, x) in [(0.5, 50.0), (2.4, 100.0), (0.6, 50.0), (10.0 * lap, 50.0)] {
            play.wait(seconds);
            play.assert_shift(0, vec3(x, 0.0, 200.0) - anchor);
        }
    }
}

#[test]
fn half_life_train_waits_at_each_flagged_corner_for_a_signal() {
    let path = "path_corner targetname=p target=q origin=0,0,228 spawnflags=1; path_corner targetname=q target=p origin=100,0,228 wait=-1";
    let mut play = Play::new(HalfLife, &format!("{TRIGGER}; func_train model=*1 target=p targetname=a; {path}"));
    for x in [0.0, 100.0, 0.0, 100.0, 0.0] {
        play.wait(3.0);
        play.assert_shift(0, vec3(x, 0.0, 200.0));
        play.visit(SWITCH);
    }
}

#[test]
fn things_bob_and_turn_about_their_origins() {
    let mut play = Play::new(
        Quake3,
        "func_bobbing model=*2 origin=0,0,200; func_bobbing model=*2 origin=0,0,300 spawnflags=1 phase=0.5 height=9;
        func_rotating model=*2 origin=0,0,400 speed=90; func_rotating model=*2 origin=0,0,500 speed=90 spawnflags=4",
    );
    play.wait(1.0);
    play.assert_shift(0, Vec3::Z * 32.0);
    play.assert_shift(1, Vec3::X * -9.0);
    assert_abs_diff_eq!(
        play.moved(2, vec3(10.0, 0.0, 400.0)).unwrap().distance(vec3(0.0, 10.0, 400.0)),
        0.0,
        epsilon = 0.01
    );
    assert_abs_diff_eq!(
        play.moved(3, vec3(0.0, 10.0, 500.0)).unwrap().distance(vec3(0.0, 0.0, 510.0)),
        0.0,
        epsilon = 0.01
    );
}

#[test]
fn quake_3_team_opens_from_120_units_across_its_thinnest_axis() {
    let mut play = Play::new(
        Quake3,
        "func_door model=*2 origin=60,0,0 angle=-1 team=t; func_door model=*2 origin=60,-40,0 angle=270 team=t lip=0",
    );
    play.visit(vec3(-95.0, 0.0, 2.0));
    play.visit(vec3(60.0, 60.0, 2.0));
    play.assert_shift(0, Vec3::ZERO);
    play.visit(vec3(-90.0, 0.0, 2.0));
    play.wait(2.05);
    play.assert_shift(0, Vec3::Z * 50.0);
    play.assert_shift(1, Vec3::Y * -34.0);
    play.wait(0.25);
    play.assert_shift(0, Vec3::ZERO);
}

#[test]
fn half_life_doors_open_by_contact_or_by_use_and_one_turns() {
    let mut play = Play::new(
        HalfLife,
        "func_door model=*1 angles=-90,0,0 wait=-1; func_door_rotating model=*1 origin=0,-90,-30 distance=90 spawnflags=256 wait=-1",
    );
    play.visit(vec3(-40.0, 0.0, 0.0));
    play.visit(vec3(-32.5, -90.0, 0.0));
    play.wait(1.0);
    play.assert_shift(0, Vec3::ZERO);
    assert_eq!(play.moved(1, Vec3::ZERO), Some(Vec3::ZERO));
    play.visit(vec3(-32.5, 0.0, 0.0));
    play.stand_at(vec3(-60.0, -90.0, 0.0));
    play.aim_at(vec3(0.0, -90.0, 26.0));
    play.wait(1.0);
    play.assert_shift(0, Vec3::Z * 56.0);
    assert_abs_diff_eq!(
        play.moved(1, vec3(10.0, -90.0, 0.0)).unwrap().distance(vec3(0.0, -80.0, 0.0)),
        0.0,
        epsilon = 0.01
    );
}

#[test]
fn half_life_manager_fills_a_master_and_walls_toggle_and_break() {
    let logic =
        "multi_manager targetname=a m=0.5 w=1; multisource targetname=m; func_door model=*1 angle=-1 master=m wait=-1";
    let walls =
        "func_wall_toggle model=*1 origin=90,0,0 targetname=w spawnflags=1; func_breakable model=*1 origin=0,-110,-40";
    let mut play = Play::new(HalfLife, &format!("{TRIGGER}; {logic}; {walls}"));
    play.visit(vec3(-32.5, 0.0, 0.0));
    play.visit(SWITCH);
    play.wait(0.9);
    play.assert_shift(0, Vec3::ZERO);
    assert_eq!(play.moved(1, Vec3::ZERO), None);
    play.visit(vec3(-32.5, 0.0, 0.0));
    play.aim_at(vec3(0.0, -110.0, 16.0));
    play.wait(1.0);
    play.assert_shift(0, Vec3::Z * 56.0);
    assert_eq!([play.moved(1, Vec3::ZERO), play.moved(2, Vec3::ZERO)], [Some(Vec3::ZERO), None]);
}
