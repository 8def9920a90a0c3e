//! Each class of the three games at work, in a map that is built for it. Times and lengths are the games' own.
//!
//! Model 1 is a box of 32 by 32 by 56 units on its entity's origin, which Quake and Quake III take as 2 larger.

mod movers;
mod triggers;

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
