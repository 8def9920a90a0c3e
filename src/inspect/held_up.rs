//! Why a body that is asked to move gets nowhere, in words and sizes.
//!
//! An obstacle is measured by the real solver: the size at which a changed body just gets past is the obstacle's.

use glam::Vec3;

use crate::WalkerSize;
use crate::geom::Feature;
use crate::level::Level;
use crate::sim::{BodyConfig, Input, Sim, SphereConfig, State, TICK_RATE, WalkerConfig};

/// A trial asks for this many ticks, each this many radii long.
const TRIAL_TICKS: u32 = 40;
const TICK_LENGTH: f32 = 0.1;

/// A body that has gone this many radii has passed the obstacle.
const PASSED: f32 = 2.0;

/// Between walls that meet, a smaller body gets only a little further. Through an opening it goes on this far.
const WELL_PAST: f32 = 2.75;

/// The smallest body that is tried, as a fraction of the real one's radius.
const SMALLEST_RADIUS: f32 = 0.2;

/// A face that is steeper than this many degrees is a wall.
const WALL_SLOPE: f32 = 80.0;

const BISECTIONS: u32 = 11;

/// `direction` has length 1. There is nothing to say of a floor or a ceiling that a sphere flies into.
pub fn why_held_up(level: &Level, state: State, direction: Vec3) -> Option<String> {
    let trial = Trial { level, state: state.clone(), direction };
    let sized = match state.body {
        BodyConfig::Walk(walker) => trial.walker_obstacle(walker.size()),
        BodyConfig::Fly(sphere) => trial.sphere_obstacle(sphere),
        BodyConfig::Noclip(_) => return None,
    };
    let is_level = direction.dot(level.frame.up.vector()).abs() < 0.5;
    sized.or_else(|| is_level.then(|| "A wall is in the way.".into()))
}

struct Trial<'a> {
    level: &'a Level,
    state: State,
    direction: Vec3,
}

impl Trial<'_> {
    fn sphere_obstacle(&self, sphere: SphereConfig) -> Option<String> {
        let with_radius = |radius| SphereConfig::new(radius, sphere.solver).ok().map(BodyConfig::Fly);
        let radius = self.limit(SMALLEST_RADIUS * sphere.radius(), sphere.radius(), with_radius)?;
        let [opening, body] = self.level.frame.distinct_lengths([2.0 * radius, 2.0 * sphere.radius()]);
        Some(format!("The opening is {opening} across, and you are {body}."))
    }

    fn walker_obstacle(&self, size: WalkerSize) -> Option<String> {
        self.slope(size)
            .or_else(|| self.low_opening(size))
            .or_else(|| self.step(size))
            .or_else(|| self.narrow_opening(size))
    }

    fn slope(&self, size: WalkerSize) -> Option<String> {
        let up = self.level.frame.up.vector();
        let contacts = self.run(self.state.clone(), 1).report.contacts;
        let faces = contacts.iter().filter(|contact| contact.feature == Feature::Face && contact.normal.dot(up) > 0.0);
        let mut slopes = faces.map(|contact| self.level.slope(contact.triangle));
        let slope = slopes.find(|slope| (size.max_slope + 0.05..WALL_SLOPE).contains(slope))?;
        Some(format!("The slope is {slope:.1}°, and you climb {:.1}°.", size.max_slope))
    }

    fn low_opening(&self, size: WalkerSize) -> Option<String> {
        let with_height =
            |height: f32| walker(WalkerSize { height, step_height: size.step_height.min(height / 2.0), ..size });
        let now = size.height_when(self.state.crouched);
        let height = self.limit(2.0 * size.radius, now, with_height)?;
        let [opening, body] = self.level.frame.distinct_lengths([height, now]);
        let advice = if size.can_crouch() && height >= size.crouch_height() { " Crouch to pass." } else { "" };
        Some(format!("The opening is {opening} high, and you are {body}.{advice}"))
    }

    fn narrow_opening(&self, size: WalkerSize) -> Option<String> {
        let height = size.height_when(self.state.crouched);
        let with_radius = |radius| walker(WalkerSize { radius, height, ..size });
        let radius = self.limit(SMALLEST_RADIUS * size.radius, size.radius, with_radius)?;
        let [opening, body] = self.level.frame.distinct_lengths([2.0 * radius, 2.0 * size.radius]);
        Some(format!("The opening is {opening} wide, and you are {body}."))
    }

    fn step(&self, size: WalkerSize) -> Option<String> {
        let height = size.height_when(self.state.crouched);
        let with_step = |step_height| walker(WalkerSize { step_height, height, ..size });
        let rise = self.limit(0.9 * height, size.step_height, with_step)?;
        let [step, body] = self.level.frame.distinct_lengths([rise, size.step_height]);
        let advice = if rise <= size.jump_height { " Jump to get up." } else { "" };
        Some(format!("The step is {step} high, and you step up {body}.{advice}"))
    }

    /// The size nearest to `blocked` at which the body gets past, if it does so at `easiest`.
    fn limit(&self, easiest: f32, mut blocked: f32, body_of: impl Fn(f32) -> Option<BodyConfig>) -> Option<f32> {
        let progress = |size| body_of(size).map_or(0.0, |body| self.progress(body));
        if progress(easiest) < PASSED || progress(blocked) >= PASSED {
            return None;
        }
        let mut passing = easiest;
        for _ in 0..BISECTIONS {
            let middle = passing.midpoint(blocked);
            *(if progress(middle) >= PASSED { &mut passing } else { &mut blocked }) = middle;
        }
        (progress(passing + 0.03 * (easiest - passing)) >= WELL_PAST).then_some(passing)
    }

    /// How far `body` gets in the real one's place, in the real one's radii.
    fn progress(&self, body: BodyConfig) -> f32 {
        let end = self.run(State { body, crouched: false, ..self.state.clone() }, TRIAL_TICKS).state.position;
        (end - self.state.position).dot(self.direction) / self.state.body.radius()
    }

    fn run(&self, start: State, ticks: u32) -> Sim {
        let velocity = self.direction * TICK_LENGTH * self.state.body.radius() * TICK_RATE;
        let mut sim = Sim::new(start.clone().in_level(start.level.paused()), TICK_RATE);
        for _ in 0..ticks {
            sim.tick(self.level, &Input { velocity, crouch: start.crouched, ..Input::default() }, &mut ());
        }
        sim
    }
}

fn walker(size: WalkerSize) -> Option<BodyConfig> {
    WalkerConfig::new(size).ok().map(BodyConfig::Walk)
}

#[cfg(test)]
mod tests {
    use glam::{vec2, vec3};

    use super::*;
    use crate::geom::Triangle;
    use crate::level::tests::level_of;
    use crate::scenes;
    use crate::sim::{Bodies, Mode};
    use crate::testing::cuboid;

    /// Goes along X until `obstacle`, which starts at X = 0, holds the body up.
    fn reason(obstacle: Vec<Triangle>, mode: Mode) -> String {
        let level = level_of(&[scenes::floor(1), obstacle].concat());
        let start = vec3(-2.0, if mode == Mode::Walk { 0.0 } else { 1.0 }, 0.0);
        let body = Bodies::default_for(&level.frame).for_mode(mode);
        let state = State::at(level.frame.local(start.into()), body);
        let held_up = Trial { level: &level, state: state.clone(), direction: Vec3::X }.run(state, 200).state;
        why_held_up(&level, held_up, Vec3::X).unwrap()
    }

    fn door(width: f32, height: f32) -> Vec<Triangle> {
        let part = |bottom, from, to| cuboid(vec3(0.0, bottom, from), vec3(0.2, 4.0, to));
        [part(0.0, -5.0, -width / 2.0), part(height, -width / 2.0, width / 2.0), part(0.0, width / 2.0, 5.0)].concat()
    }

    #[test]
    fn each_obstacle_is_named_with_its_size() {
        let block = |height| cuboid(vec3(0.0, 0.0, -5.0), vec3(4.0, height, 5.0));
        let ramp = scenes::quad(vec3(0.0, 0.0, -5.0), vec3(0.0, 0.0, 5.0), vec3(3.0, 4.0, 5.0), vec3(3.0, 4.0, -5.0));
        for (obstacle, expected) in [
            (door(2.0, 1.75), "The opening is 1.75 m high, and you are 1.80 m. Crouch to pass."),
            (door(2.0, 0.9), "The opening is 0.90 m high, and you are 1.80 m."),
            (door(0.6, 3.0), "The opening is 0.60 m wide, and you are 0.70 m."),
            (block(0.45), "The step is 0.45 m high, and you step up 0.30 m. Jump to get up."),
            (block(1.4), "The step is 1.40 m high, and you step up 0.30 m."),
            (ramp, "The slope is 53.1°, and you climb 45.0°."),
            (block(3.0), "A wall is in the way."),
        ] {
            assert_eq!(reason(obstacle, Mode::Walk), expected);
        }
        assert_eq!(reason(door(0.8, 3.0), Mode::Fly), "The opening is 0.80 m across, and you are 1.00 m.");
    }

    #[test]
    fn walls_that_meet_are_no_opening() {
        let sides = [-1.0, 1.0].map(|side| scenes::wall(vec2(-2.0, side), vec2(4.0, 0.0))).concat();
        assert_eq!(reason(sides, Mode::Walk), "A wall is in the way.");
    }
}
