//! What goes into a tick, and what comes out.

use glam::Vec3;

use super::BodyConfig;
use crate::Capsule;
use crate::entity::{LevelState, Phase};

/// The height of a walker's eye, as a fraction of the walker's height.
const EYE_HEIGHT: f32 = 0.92;

/// All that the player does in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Input {
    /// In the file's units a second.
    pub velocity: Vec3,
    pub jump: bool,
    pub crouch: bool,
    /// Whether the player presses or shoots what `look` meets.
    pub uses: bool,
    /// The direction of the view. It moves nothing.
    pub look: Option<Vec3>,
    /// Another body, which takes effect before the move. The centre of the lowest ball stays in place.
    pub body: Option<BodyConfig>,
    /// A position to start the move from, which takes effect after `body`.
    pub teleport: Option<Vec3>,
    /// Whether the level starts again, before the move.
    pub restart: bool,
}

impl Input {
    /// The input of the next tick if the same keys stay held: no new body, no teleport and no restart.
    pub fn held(self) -> Self {
        Self { body: None, teleport: None, restart: false, ..self }
    }
}

/// All that one tick hands to the next.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub body: BodyConfig,
    /// A sphere's centre, or a walker's feet.
    pub position: Vec3,
    pub vertical_speed: f32,
    pub air_velocity: Vec3,
    pub momentum: Vec3,
    pub grounded: bool,
    pub crouched: bool,
    pub level: LevelState,
}

impl State {
    /// A body at rest, in a level that stands still as it is modelled.
    pub fn at(position: Vec3, body: BodyConfig) -> Self {
        let (air_velocity, momentum, level) = (Vec3::ZERO, Vec3::ZERO, LevelState::default());
        Self { body, position, vertical_speed: 0.0, air_velocity, momentum, grounded: false, crouched: false, level }
    }

    #[must_use]
    pub fn in_level(self, level: LevelState) -> Self {
        Self { level, ..self }
    }

    /// This state after the input's change of body, its teleport and its restart, and before the move.
    pub fn before_move(&self, input: &Input, up: Vec3) -> Self {
        let mut state = match input.body {
            Some(body) if body.mode() == self.body.mode() => Self { body, ..self.clone() },
            Some(body) => {
                let lift = Self::at(Vec3::ZERO, body).lower_center(up);
                Self::at(self.lower_center(up) - lift, body).in_level(self.level.clone())
            }
            None => self.clone(),
        };
        if let Some(position) = input.teleport {
            state = Self::at(position, state.body).in_level(state.level);
        }
        if input.restart && state.level.phase != Phase::Unknown {
            state.level = LevelState::in_phase(Phase::Running);
        }
        state
    }

    /// Puts the body into the air, with `velocity` in place of any that it had.
    pub fn throw(&mut self, velocity: Vec3, up: Vec3) {
        self.vertical_speed = velocity.dot(up);
        self.momentum = velocity.reject_from_normalized(up);
        self.air_velocity = Vec3::ZERO;
        self.grounded = false;
    }

    pub fn capsule(&self, up: Vec3) -> Capsule {
        Capsule { ends: [self.lower_center(up), self.upper_center(up)], radius: self.body.radius() }
    }

    /// The centre of a sphere, or of a capsule's lower ball.
    pub fn lower_center(&self, up: Vec3) -> Vec3 {
        match self.body {
            BodyConfig::Walk(walker) => self.position + up * walker.size().radius,
            BodyConfig::Fly(_) | BodyConfig::Noclip(_) => self.position,
        }
    }

    /// The centre of a sphere, or of a capsule's upper ball.
    pub fn upper_center(&self, up: Vec3) -> Vec3 {
        match self.body {
            BodyConfig::Walk(walker) => {
                self.position + up * (walker.size().height_when(self.crouched) - walker.size().radius)
            }
            BodyConfig::Fly(_) | BodyConfig::Noclip(_) => self.position,
        }
    }

    /// Whether the body is a walker in the air whose velocity does not simply follow the player's wish.
    pub fn is_coasting(&self) -> bool {
        !self.grounded && (self.has_momentum_in_the_air() || self.momentum != Vec3::ZERO)
    }

    pub fn has_momentum_in_the_air(&self) -> bool {
        matches!(self.body, BodyConfig::Walk(walker) if walker.size().has_limited_air_control())
    }

    pub fn eye(&self, up: Vec3) -> Vec3 {
        self.position + up * self.eye_height()
    }

    /// How far the eye is above the position.
    pub fn eye_height(&self) -> f32 {
        match self.body {
            BodyConfig::Walk(walker) => EYE_HEIGHT * walker.size().height_when(self.crouched),
            BodyConfig::Fly(_) | BodyConfig::Noclip(_) => 0.0,
        }
    }
}
