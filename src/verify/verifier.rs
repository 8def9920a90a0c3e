//! Turns each sample of a log into a move, and hands it to the judge.

use super::fit::PathFit;
use super::precision::{position_step, time_step};
use crate::formats::path::Sample;
use crate::level::{Length, Level};
use crate::sim::judge::{Judge, MAX_PENETRATION, Move, Tolerances};
use crate::sim::marks::Verdict;
use crate::sim::surroundings::{Surroundings, crossed_between};
use crate::sim::{BodyConfig, Mode, State};

/// In radii. It covers the default skins of Jolt, Rapier, Godot, Unreal and Unity, whose 0.16 radii is the widest.
const DEFAULT_SKIN: f32 = 0.2;

/// The coarsest rounding of positions that is allowed for, in radii. Rounder numbers are taken to be exact.
const MAX_POSITION_STEP: f32 = 0.03;

/// The same for times, in seconds.
const MAX_TIME_STEP: f64 = 0.01;

/// Two velocities are one input if they differ by under this share, as those of a steady stick do.
const SAME_VELOCITY: f32 = 0.02;

/// Where the log has no velocities, a player is taken to be too slow to turn back within this many seconds.
const QUICKEST_TURN: f32 = 0.04;

/// What the user says of a log.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PathOptions {
    pub fit: PathFit,
    /// How deep the body may sink. By default, as deep as ours plus the log's rounding.
    pub tolerance: Option<Length>,
    /// By default [`DEFAULT_SKIN`] radii.
    pub skin: Option<Length>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathSettings {
    pub body: BodyConfig,
    pub options: PathOptions,
}

impl PathSettings {
    /// In the file's units.
    pub fn skin(&self, level: &Level) -> f32 {
        self.options.skin.map_or(DEFAULT_SKIN * self.body.radius(), |skin| skin.units(&level.frame))
    }

    /// In the file's units, and without the log's rounding.
    pub fn tolerance(&self, level: &Level) -> f32 {
        self.options.tolerance.map_or(MAX_PENETRATION * self.body.radius(), |depth| depth.units(&level.frame))
    }
}

/// For each sample, the move that ends on it and the verdict on that. The first sample is a move of no length.
pub fn verify<'a>(
    level: &'a Level,
    samples: &'a [Sample],
    settings: PathSettings,
) -> impl Iterator<Item = (Move, Verdict)> + 'a {
    let PathSettings { body, options: PathOptions { fit, tolerance, .. } } = settings;
    let radius = body.radius();
    // Half a step on each of three axes.
    let rounding = 0.87 * ((position_step(samples) * fit.scale) as f32).min(MAX_POSITION_STEP * radius);
    let time_step = time_step(samples).min(MAX_TIME_STEP) as f32;
    let skin = settings.skin(level) + rounding;
    let depth = settings.tolerance(level) + if tolerance.is_none() { rounding } else { 0.0 };
    let mut judge = Judge::new(
        level,
        Tolerances { depth: depth / radius, skin: skin / radius, reach: 1.0, rounding: rounding / radius },
    );
    let mut surroundings = Surroundings::default();
    let mut previous: Option<(&Sample, State)> = None;
    samples.iter().map(move |sample| {
        let mut after = fit.state(sample, body, &level.frame);
        if sample.grounded.is_none() && body.mode() == Mode::Walk {
            after.grounded = surroundings.is_supported(level, &after, skin);
        }
        let start = previous.filter(|_| !sample.teleport);
        let (earlier, before) = start.unwrap_or((sample, after));
        let seconds = (sample.time - earlier.time) as f32;
        if seconds > 0.0 && !after.grounded {
            after.vertical_speed = (after.position - before.position).dot(level.frame.up.vector()) / seconds;
        }
        previous = Some((sample, after));

        // A game may log its velocity before the move or after it, so either row's may be the one.
        let velocity = fit.velocity(sample);
        let change =
            velocity.zip(fit.velocity(earlier)).map(|(now, then)| judge.steerable(&after, now - then).length());
        let speed = velocity.map_or(0.0, |velocity| velocity.length());
        let step = Move {
            before,
            after,
            seconds,
            velocity,
            uncertainty: 2.0 * rounding + speed * time_step + change.unwrap_or(0.0) * seconds,
            is_same_input: start.is_some()
                && change.map_or(seconds < QUICKEST_TURN, |change| change <= SAME_VELOCITY * speed),
            was_placed: start.is_none(),
            crossed: crossed_between(level, &before, &after).map(|hit| hit.triangle),
        };
        (step, judge.judge(&step))
    })
}
