//! For a path that hardly touches its level: which anchor, axes and scale would make it fit.

use std::fmt;

use strum::VariantArray;

use super::fit::{Anchor, Axes, PathFit};
use super::settings::PathSettings;
use crate::formats::path::Sample;
use crate::level::{Level, UNITS};
use crate::sim::rules::is_under_kill_plane;
use crate::sim::surroundings::Surroundings;
use crate::sim::{BodyConfig, Mode, State};
use crate::task::yield_now;
use crate::text::length;

/// How many samples a fit is tried on, spread evenly over the path.
const PROBES: usize = 96;

/// A path with under this share of its samples at rest against the level hardly touches it.
const POOR_FIT: f32 = 0.3;

/// A fit is only offered if it has at least this share. A path may well be in the air for the rest.
const GOOD_FIT: f32 = 0.6;

/// Of the fits that are this near to the best one's share, the plainest is offered.
const AS_GOOD: f32 = 0.03;

/// A sample that is deeper than this many radii in a wall does not rest against it.
const MAX_DEPTH: f32 = 0.1;

/// Two heights over the ground that differ by under this many metres are alike.
const SAME_HEIGHT: f32 = 0.05;

/// How fast a player moves, in metres a second. A scale that is far too small shrinks any path onto the floor.
const PLAUSIBLE_SPEED: std::ops::Range<f64> = 0.7..40.0;
const USUAL_SPEED: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Advice {
    /// The share of the samples that rest against the level now.
    share: f32,
    /// A better fit, and its share.
    pub better: Option<(PathFit, f32)>,
    /// How many metres over the ground a walker is, if that is much the same all the way.
    steady_height: Option<f32>,
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.0}% of the samples rest against the level", 100.0 * self.share)?;
        match (self.better, self.steady_height) {
            (Some((fit, share)), _) => write!(f, "; with {fit}, {:.0}% do", 100.0 * share),
            (None, Some(height)) => {
                let side = if height < 0.0 { "under" } else { "over" };
                write!(
                    f,
                    ", and the feet stay {} {side} the ground; check the height, the anchor and the skin",
                    length(height.abs())
                )
            }
            (None, None) => {
                write!(f, ", and no other anchor, axes or scale fits; check the level's --up, its origin and the body")
            }
        }
    }
}

/// `None` if the path fits as it is. A flight need touch nothing, so it fits unless it is mostly outside the level.
pub async fn advise(level: &Level, samples: &[Sample], settings: PathSettings) -> Option<Advice> {
    // A log of several modes is fitted by the one in its middle.
    let (body, own_fit) = (settings.body_of(&samples[samples.len() / 2]), settings.options.fit());
    let probes = probes(level, samples, settings, body);
    if probes.is_empty() || body.mode() == Mode::Noclip {
        return None;
    }
    let states = |fit: PathFit| probes.iter().map(move |sample| fit.state(sample, body, &level.frame));
    let mut surroundings = Surroundings::default();
    let skin = settings.skin(level, body);
    let mut resting_share = |fit: PathFit| {
        let rests = |state: &State| {
            let nearest = surroundings.nearest(level, state, skin);
            let touches = nearest.is_some_and(|touch| touch.gap > -MAX_DEPTH * body.radius());
            // Mirrored, a walk on a floor would hang under it by the head.
            touches && (body.mode() != Mode::Walk || surroundings.is_supported(level, state, skin))
        };
        states(fit).filter(rests).count() as f32 / probes.len() as f32
    };
    let share = resting_share(own_fit);
    let bounds = level.bounds();
    let space = bounds.grown(0.5 * bounds.min.distance(bounds.max));
    let inside = states(own_fit).filter(|state| state.position.clamp(space.min, space.max) == state.position).count();
    if share >= POOR_FIT || (body.mode() != Mode::Walk && 2 * inside >= probes.len()) {
        return None;
    }

    let speed = typical_speed(samples);
    let steady_height = steady_height(level, states(own_fit)).filter(|_| body.mode() == Mode::Walk);
    let mut fits = Vec::new();
    for fit in candidates(level, speed, own_fit, body.mode()) {
        yield_now().await;
        // A path that follows the ground has the right axes and scale, and others could fit only by chance.
        if steady_height.is_none() || (fit.axes, fit.scale) == (own_fit.axes, own_fit.scale) {
            fits.push((fit, resting_share(fit)));
        }
    }
    let best = fits.iter().fold(0.0, |best, (_, share)| share.max(best));
    fits.retain(|(_, share)| *share >= GOOD_FIT.max(best - AS_GOOD));
    let oddness = |fit: &PathFit| {
        let odd_speed = speed.map_or(0.0, |speed| (speed * fit.scale * level.frame.scale / USUAL_SPEED).ln().abs());
        changes(own_fit, *fit) as f64 + 2.0 * odd_speed
    };
    let better = fits.into_iter().min_by(|(a, _), (b, _)| oddness(a).total_cmp(&oddness(b)));
    (better.is_some() || body.mode() == Mode::Walk).then_some(Advice { share, better, steady_height })
}

/// Samples from all along the path. Those of a fall are left out, unless there are no others.
fn probes<'a>(level: &Level, samples: &'a [Sample], settings: PathSettings, body: BodyConfig) -> Vec<&'a Sample> {
    let spread = samples.iter().step_by(samples.len().div_ceil(10 * PROBES));
    let spread: Vec<&Sample> =
        spread.filter(|sample| !sample.is_forced && settings.body_of(sample).mode() == body.mode()).collect();
    let is_falling = |sample: &Sample| {
        let feet = settings.options.fit().state(sample, body, &level.frame).position;
        body.mode() == Mode::Walk && sample.grounded.map_or(is_under_kill_plane(level, feet), |grounded| !grounded)
    };
    let standing: Vec<&Sample> = spread.iter().copied().filter(|sample| !is_falling(sample)).collect();
    let chosen = if standing.is_empty() { spread } else { standing };
    chosen.iter().copied().step_by(chosen.len().div_ceil(PROBES).max(1)).collect()
}

/// In metres, from the ground to the feet, if most of the states have much the same.
fn steady_height(level: &Level, states: impl ExactSizeIterator<Item = State>) -> Option<f32> {
    let (up, count) = (level.frame.up.vector(), states.len());
    let height_of = |state: State| {
        // A ball and not a ray, since on stairs the body rests on an edge. It is thinner, to pass the walls at its side.
        let (top, reach) = (state.upper_center(up), 3.0 * state.eye_height());
        let radius = (1.0 - MAX_DEPTH) * state.body.radius();
        let ground = level.tree.cast_sphere(top, top - up * reach, radius).filter(|hit| hit.t > 0.0)?;
        let resting_drop = (top - state.position).dot(up) - radius;
        Some(level.frame.metres(ground.t * reach - resting_drop))
    };
    let mut heights: Vec<f32> = states.filter_map(height_of).collect();
    heights.sort_by(f32::total_cmp);
    let median = *heights.get(heights.len() / 2)?;
    let alike = heights.iter().filter(|height| (*height - median).abs() < SAME_HEIGHT).count();
    (alike as f32 >= GOOD_FIT * count as f32).then_some(median)
}

/// `speed` is the path's, in its own units.
fn candidates(level: &Level, speed: Option<f64>, own: PathFit, mode: Mode) -> Vec<PathFit> {
    let mut scales = vec![own.scale, 1.0];
    scales.extend(UNITS.map(|(_, metres)| metres / level.frame.scale));
    scales.retain(|scale| speed.is_none_or(|speed| PLAUSIBLE_SPEED.contains(&(speed * scale * level.frame.scale))));
    scales.sort_by(f64::total_cmp);
    scales.dedup();
    let anchors = if mode == Mode::Walk { Anchor::VARIANTS } else { &[own.anchor][..] };
    let with_scale =
        |scale| anchors.iter().flat_map(move |&anchor| Axes::all().map(move |axes| PathFit { anchor, axes, scale }));
    scales.into_iter().flat_map(with_scale).collect()
}

/// The median speed while the body moves, in the log's units.
fn typical_speed(samples: &[Sample]) -> Option<f64> {
    let pairs = samples.windows(2).step_by(samples.len().div_ceil(10 * PROBES));
    let speeds = pairs.map(|pair| pair[0].position.distance(pair[1].position) / (pair[1].time - pair[0].time));
    let mut speeds: Vec<f64> = speeds.filter(|speed| speed.is_normal()).collect();
    speeds.sort_by(f64::total_cmp);
    // A body that leans on a wall creeps, and that says nothing of the unit.
    let fast = *speeds.get(speeds.len() * 9 / 10)?;
    speeds.retain(|speed| *speed > 0.1 * fast);
    Some(speeds[speeds.len() / 2])
}

/// How far a fit is from the user's own.
fn changes(from: PathFit, to: PathFit) -> usize {
    let axes = from
        .axes
        .0
        .iter()
        .zip(to.axes.0)
        .map(|(from, to)| 2 * usize::from(from.0 != to.0) + usize::from(from.1 != to.1));
    usize::from(from.anchor != to.anchor) + 3 * usize::from(from.scale != to.scale) + axes.sum::<usize>()
}
