//! The rules of play: how fast the controls move the player, and where a fall kills. The window and the checker
//! both steer through these, so they move the same player.
//!
//! A recording holds the [`Input`] that the rules have given, so a change of the rules changes no recording.

use glam::Vec3;

use super::{Input, Mode, Sim, State};
use crate::level::Level;

const SPRINT_SPEED_FACTOR: f32 = 3.0;
const CROUCH_SPEED_FACTOR: f32 = 0.5;

/// The kill plane lies this many metres under the level's lowest point, and under all its movers' ways and its kill volumes.
const KILL_DEPTH: f32 = 1.1;

/// What the player holds down in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// In the level's axes. Its length is at most 1.
    pub direction: Vec3,
    pub jump: bool,
    pub crouch: bool,
    pub sprint: bool,
}

impl Sim {
    /// The next tick's input. `speed` is the running speed, in the file's units a second.
    pub fn input_for(&self, controls: Controls, speed: f32) -> Input {
        let factor = match (self.state.crouched, controls.sprint) {
            // So every jump and every fall carries as far as the checker's.
            _ if self.is_airborne_with(controls) => 1.0,
            // A walker with momentum would carry a sprint off a ledge.
            (false, true) if !self.state.has_momentum_in_the_air() => SPRINT_SPEED_FACTOR,
            (true, false) => CROUCH_SPEED_FACTOR,
            (false, _) | (true, true) => 1.0,
        };
        let Controls { direction, jump, crouch, .. } = controls;
        Input { velocity: direction * (speed * factor), jump, crouch, ..Input::default() }
    }

    /// Whether the body is a walker that is in the air in the next tick, or takes off in it.
    pub fn is_airborne_with(&self, controls: Controls) -> bool {
        self.state.body.mode() == Mode::Walk && (controls.jump || !self.state.grounded)
    }
}

impl State {
    /// Only a walker can fall out of the level.
    pub fn has_fallen_out(&self, level: &Level) -> bool {
        self.body.mode() == Mode::Walk && is_under_kill_plane(level, self.position)
    }
}

fn height_over_kill_plane(level: &Level, feet: Vec3) -> f32 {
    let lowest = level.entities.reach.map_or(level.bounds(), |reach| reach.union(level.bounds())).min;
    (feet - lowest).dot(level.frame.up.vector()) + level.frame.units(KILL_DEPTH)
}

pub fn is_under_kill_plane(level: &Level, feet: Vec3) -> bool {
    height_over_kill_plane(level, feet) < 0.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::Frame;
    use crate::sim::{Bodies, TICK_RATE};

    #[test]
    fn sprint_and_crouch_change_the_speed_only_on_the_ground() {
        let bodies = Bodies::default_for(&Frame::default());
        let standing = State { grounded: true, ..State::at(Vec3::ZERO, bodies.for_mode(Mode::Walk)) };
        let crouched = State { crouched: true, ..standing.clone() };
        let run = Controls { direction: Vec3::X, ..Controls::default() };
        let sprint = Controls { sprint: true, ..run };
        for (state, controls, expected) in [
            (standing.clone(), run, 4.0),
            (standing.clone(), sprint, 12.0),
            (crouched.clone(), run, 2.0),
            (crouched.clone(), sprint, 4.0),
            (standing.clone(), Controls { jump: true, ..sprint }, 4.0),
            (State { grounded: false, ..standing.clone() }, sprint, 4.0),
            (State { grounded: false, ..crouched }, run, 4.0),
            (State::at(Vec3::ZERO, bodies.for_mode(Mode::Fly)), sprint, 12.0),
        ] {
            let input = Sim::new(state.clone(), TICK_RATE).input_for(controls, 4.0);
            assert_eq!(input.velocity.x, expected, "{controls:?} in {state:?}");
        }
    }
}
