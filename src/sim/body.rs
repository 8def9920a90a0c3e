//! What kind of body moves, and its sizes. A value of these types is always a body that can be made.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::presets::Preset;
use crate::level::{Frame, Level};
use crate::{BodyError, Solver, WalkerSize};

/// The sphere's default radius, in metres.
const SPHERE_RADIUS: f32 = 0.5;

/// The radius that the window starts a user's level with. It fits through a door of 0.8 m.
const DOOR_SPHERE_RADIUS: f32 = 0.3;

/// The speeds that a player can have, in metres a second.
pub const SPEED: RangeInclusive<f32> = 0.1..=200.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr, VariantArray)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    /// A sphere that slides along the level
    #[default]
    Fly,
    /// A capsule with gravity
    Walk,
    /// A point that passes through everything
    Noclip,
}

/// A sphere's solver and its radius, in the file's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SphereConfig {
    radius: f32,
    pub solver: Solver,
}

impl SphereConfig {
    pub fn new(radius: f32, solver: Solver) -> Result<Self, BodyError> {
        BodyError::check_radius(radius)?;
        Ok(Self { radius, solver })
    }

    pub fn default_for(frame: &Frame) -> Self {
        Self { radius: SPHERE_RADIUS * frame.units(1.0), solver: Solver::Robust }
    }

    pub fn radius(&self) -> f32 {
        self.radius
    }
}

/// A walker's sizes, in the file's units. A walker always has the robust solver.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WalkerConfig(WalkerSize);

impl WalkerConfig {
    pub fn new(size: WalkerSize) -> Result<Self, BodyError> {
        size.validate()?;
        Ok(Self(size))
    }

    pub fn default_for(frame: &Frame) -> Self {
        Self(WalkerSize::default().scaled(frame.units(1.0)))
    }

    pub fn size(&self) -> WalkerSize {
        self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BodyConfig {
    Fly(SphereConfig),
    Walk(WalkerConfig),
    /// It collides with nothing. The sphere only sizes what is drawn, and the camera's near plane.
    Noclip(SphereConfig),
}

impl BodyConfig {
    pub fn mode(&self) -> Mode {
        match self {
            Self::Fly(_) => Mode::Fly,
            Self::Walk(_) => Mode::Walk,
            Self::Noclip(_) => Mode::Noclip,
        }
    }

    pub fn radius(&self) -> f32 {
        match self {
            Self::Fly(sphere) | Self::Noclip(sphere) => sphere.radius,
            Self::Walk(walker) => walker.0.radius,
        }
    }

    pub fn solver(&self) -> Solver {
        match self {
            Self::Fly(sphere) | Self::Noclip(sphere) => sphere.solver,
            Self::Walk(_) => Solver::Robust,
        }
    }

    /// This body with its sphere changed. A walker stays as it is.
    #[must_use]
    pub fn map_sphere(self, change: impl FnOnce(SphereConfig) -> SphereConfig) -> Self {
        match self {
            Self::Fly(sphere) => Self::Fly(change(sphere)),
            Self::Noclip(sphere) => Self::Noclip(change(sphere)),
            Self::Walk(_) => self,
        }
    }
}

/// All of a body's settings: the mode in use, and each mode's body as the user last sized it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bodies {
    pub mode: Mode,
    pub sphere: SphereConfig,
    pub walker: WalkerConfig,
    /// How fast the player asks to move, in metres a second.
    pub speed: f32,
}

impl Bodies {
    pub fn default_for(frame: &Frame) -> Self {
        Self {
            mode: Mode::Fly,
            sphere: SphereConfig::default_for(frame),
            walker: WalkerConfig::default_for(frame),
            speed: Preset::Default.speed(),
        }
    }

    /// What a level starts with: on foot as the player that it was made for, if its format tells, and on foot if it has roles.
    pub fn first_in(level: &Level) -> Self {
        let mut bodies = Self::default_for(&level.frame);
        // The built-in scenes are made for the default sphere.
        if level.source.file().is_some() {
            bodies.sphere.radius = DOOR_SPHERE_RADIUS * level.frame.units(1.0);
        }
        if let Some(preset) = Preset::of_level(level) {
            bodies = Self { mode: Mode::Walk, ..bodies.with_preset(preset, &level.frame) };
        }
        // A jump keeps its speed, and so goes higher where gravity is weaker.
        if let Some(gravity) = level.mesh.map.as_ref().and_then(|map| map.gravity) {
            let size = bodies.walker.size();
            let size = WalkerSize { gravity, jump_height: size.jump_height * size.gravity / gravity, ..size };
            bodies.walker = WalkerConfig::new(size).unwrap_or(bodies.walker);
        }
        if !level.entities.is_empty() {
            bodies.mode = Mode::Walk;
        }
        bodies
    }

    #[must_use]
    pub fn with_preset(self, preset: Preset, frame: &Frame) -> Self {
        Self { walker: WalkerConfig(preset.size().scaled(frame.units(1.0))), speed: preset.speed(), ..self }
    }

    pub fn current(&self) -> BodyConfig {
        self.for_mode(self.mode)
    }

    pub fn for_mode(&self, mode: Mode) -> BodyConfig {
        match mode {
            Mode::Fly => BodyConfig::Fly(self.sphere),
            Mode::Walk => BodyConfig::Walk(self.walker),
            Mode::Noclip => BodyConfig::Noclip(self.sphere),
        }
    }

    pub fn select(&mut self, body: BodyConfig) {
        self.mode = body.mode();
        match body {
            BodyConfig::Fly(sphere) | BodyConfig::Noclip(sphere) => self.sphere = sphere,
            BodyConfig::Walk(walker) => self.walker = walker,
        }
    }

    /// The same sizes in metres, in the units of `to` instead of `from`. A body that rounding has made
    /// impossible becomes the default one.
    #[must_use]
    pub fn converted(self, from: &Frame, to: &Frame) -> Self {
        let factor = (from.scale / to.scale) as f32;
        let sphere = SphereConfig::new(self.sphere.radius * factor, self.sphere.solver);
        let walker = WalkerConfig::new(self.walker.0.scaled(factor));
        let defaults = Self::default_for(to);
        Self { sphere: sphere.unwrap_or(defaults.sphere), walker: walker.unwrap_or(defaults.walker), ..self }
    }
}
