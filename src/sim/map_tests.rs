//! Each class of the three games at work, in a map that is built for it. Times and lengths are the games' own.
//!
//! Model 1 is a box of 32 by 32 by 56 units on its entity's origin, which Quake and Quake III take as 2 larger.

use approx::assert_abs_diff_eq;
use glam::{Vec3, vec3};
use proptest::prelude::*;

use super::effects::MAX_DELIVERIES;
use super::{Bodies, Input, Mode, Sim, State, TICK_RATE, run_with_all_set_off};
use crate::entity::{MAX_ENTITIES, Phase};
use crate::formats::map_testing::{BUSY_ENTITIES, entity_text, quake_1_of, quake_3_of};
use crate::level::tests::{open_files, saved};
use crate::level::{Level, TreeFormat};
use crate::mesh::Game::{self, HalfLife, Quake, Quake3};
use crate::testing::{damage, seeded};

/// Out of every entity's way.
const CORNER: Vec3 = vec3(-110.0, -110.0, 2.0);

fn map_of_text(game: Game, text: &str, pool: Option<i32>) -> anyhow::Result<Level> {
    let file = match game {
        Quake => quake_1_of(29, text, pool),
        HalfLife => quake_1_of(30, text, pool),
        Quake3 => quake_3_of(false, text, pool.map_or(0, i32::unsigned_abs)),
    };
    open_files(&[("a.bsp", &file)])
}

struct Play {
    level: Level,
    sim: Sim,
    events: Vec<String>,
}

impl Play {
    fn new(game: Game, entities: &str) -> Self {
        Self::of(map_of_text(game, &entity_text(&format!("worldspawn; {entities}")), None).unwrap())
    }

    fn of(level: Level) -> Self {
        let body = Bodies::first_in(&level).for_mode(Mode::Walk);
        let start = State::at(level.frame.local(CORNER.into()), body).in_level(level.first_state());
        Self { level, sim: Sim::new(start, TICK_RATE), events: Vec::new() }
    }

    fn tick(&mut self, input: Input) {
        self.sim.tick(&self.level, &input, &mut ());
        self.events.extend(self.sim.report.events.iter().map(|event| event.describe(&self.level)));
    }

    fn run(&mut self, seconds: f32, velocity: Vec3) {
        (0..(seconds * TICK_RATE).round() as u32).for_each(|_| self.tick(Input { velocity, ..Input::default() }));
    }

    fn wait(&mut self, seconds: f32) {
        self.run(seconds, Vec3::ZERO);
    }

    /// Is there for one tick.
    fn stand_at(&mut self, feet: Vec3) {
        self.tick(Input { teleport: Some(self.level.frame.local(feet.into())), ..Input::default() });
    }

    /// Is there for one tick, and then goes back to the corner, which takes one more.
    fn visit(&mut self, feet: Vec3) {
        self.stand_at(feet);
        self.stand_at(CORNER);
    }

    fn aim_at(&mut self, point: Vec3) {
        let look = self.level.frame.local(point.into()) - self.sim.state.eye(Vec3::Z);
        self.tick(Input { uses: true, look: Some(look), ..Input::default() });
    }

    fn feet(&self) -> Vec3 {
        self.level.frame.in_file(self.sim.state.position).as_vec3()
    }

    fn velocity(&self) -> Vec3 {
        self.sim.state.momentum + Vec3::Z * self.sim.state.vertical_speed
    }

    /// Where a point of a mover now is. Movers count from 0 in the map's order.
    fn moved(&self, mover: usize, point: Vec3) -> Option<Vec3> {
        let (id, _) = self.level.movers().nth(mover).unwrap();
        let pose = self.level.entities[id as usize].pose(id, &self.sim.state.level)?;
        Some(self.level.frame.in_file(pose.transform_point(self.level.frame.local(point.into()))).as_vec3())
    }

    /// It allows for a tick or two at the usual speeds.
    #[track_caller]
    fn assert_shift(&self, mover: usize, expected: Vec3) {
        let shift = self.moved(mover, Vec3::ZERO).unwrap();
        assert!(shift.abs_diff_eq(expected, 3.5), "mover {mover} is shifted by {shift}");
    }

    #[track_caller]
    fn assert_feet(&self, expected: Vec3, tolerance: f32) {
        assert!(self.feet().abs_diff_eq(expected, tolerance), "the feet are at {}", self.feet());
    }
}

/// A trigger at `SWITCH` that fires `a`.
const TRIGGER: &str = "trigger_multiple model=*1 origin=-100,60,0 target=a";
const SWITCH: Vec3 = vec3(-100.0, 60.0, 2.0);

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
