//! What the user says of a log, by flags, in a setup or in the window.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::fit::{Anchor, Axes, PathFit};
use crate::formats::path::{LoggedMode, Sample};
use crate::level::{Frame, Length, Level};
use crate::names::ByName;
use crate::sim::judge::MAX_PENETRATION;
use crate::sim::marks::Marks;
use crate::sim::{Bodies, BodyConfig, Mode, SphereConfig};

/// In radii. It covers the default skins of Jolt, Rapier, Godot, Unreal and Unity, whose 0.16 radii is the widest.
const DEFAULT_SKIN: f32 = 0.2;

/// A setup's `verify`. `L` is a length, which a setup has in metres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PathOptions<L = f32> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchor: Option<ByName<Anchor>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub axes: Option<Axes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path_scale: Option<f64>,
    /// How deep the body may sink. By default, as deep as ours plus the log's rounding.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<L>,
    /// By default [`DEFAULT_SKIN`] radii.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skin: Option<L>,
    /// The marks that are only ever notes.
    pub allow: Marks,
    /// Whether every other mark is a fault, however small.
    pub strict: bool,
}

impl<L> Default for PathOptions<L> {
    fn default() -> Self {
        Self {
            anchor: None,
            axes: None,
            path_scale: None,
            tolerance: None,
            skin: None,
            allow: Marks::default(),
            strict: false,
        }
    }
}

impl PathOptions<Length> {
    /// A setup's options, with what these flags give in place of or on top of them.
    pub fn over(self, setup: PathOptions, frame: &Frame) -> PathOptions {
        let metres = |length: Option<Length>| length.map(|length| frame.metres(length.units(frame)));
        PathOptions {
            anchor: self.anchor.or(setup.anchor),
            axes: self.axes.or(setup.axes),
            path_scale: self.path_scale.or(setup.path_scale),
            tolerance: metres(self.tolerance).or(setup.tolerance),
            skin: metres(self.skin).or(setup.skin),
            allow: self.allow.union(setup.allow),
            strict: self.strict || setup.strict,
        }
    }
}

impl PathOptions {
    pub fn fit(&self) -> PathFit {
        PathFit {
            anchor: self.anchor.map(|anchor| anchor.0).unwrap_or_default(),
            axes: self.axes.unwrap_or(Axes::SAME),
            scale: self.path_scale.unwrap_or(1.0),
        }
    }

    pub fn set_fit(&mut self, fit: PathFit) {
        if fit != self.fit() {
            (self.anchor, self.axes, self.path_scale) = (Some(ByName(fit.anchor)), Some(fit.axes), Some(fit.scale));
        }
    }

    pub fn validate(&self) -> Result<()> {
        ensure!(PathFit::SCALES.contains(&self.fit().scale), "`path_scale` must be from 1e-9 to 1e9");
        let mut lengths = self.tolerance.into_iter().chain(self.skin);
        ensure!(
            lengths.all(|metres| (0.0..=100.0).contains(&metres)),
            "`tolerance` and `skin` must be from 0 to 100 m"
        );
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathSettings {
    /// Their mode is that of a sample that has none of its own.
    pub bodies: Bodies,
    /// Whether the user has chosen the mode, so that the log's own is passed over.
    pub is_mode_chosen: bool,
    pub options: PathOptions,
}

impl PathSettings {
    pub fn body_of(&self, sample: &Sample) -> BodyConfig {
        let mode = match sample.mode.filter(|_| !self.is_mode_chosen) {
            None => self.bodies.mode,
            Some(LoggedMode::Walk) => Mode::Walk,
            Some(LoggedMode::Fly) => Mode::Fly,
            Some(LoggedMode::Noclip) => Mode::Noclip,
        };
        let radius = sample.sphere_radius.map(|radius| radius * self.options.fit().scale as f32);
        let logged = radius
            .filter(|_| !self.is_mode_chosen)
            .and_then(|radius| SphereConfig::new(radius, self.bodies.sphere.solver).ok());
        Bodies { sphere: logged.unwrap_or(self.bodies.sphere), ..self.bodies }.for_mode(mode)
    }

    /// In the file's units.
    pub fn skin(&self, level: &Level, body: BodyConfig) -> f32 {
        self.options.skin.map_or(DEFAULT_SKIN * body.radius(), |metres| level.frame.units(metres))
    }

    /// In the file's units, and without the log's rounding.
    pub fn tolerance(&self, level: &Level, body: BodyConfig) -> f32 {
        self.options.tolerance.map_or(MAX_PENETRATION * body.radius(), |metres| level.frame.units(metres))
    }
}
