//! Turns each sample of a log into a move, and hands it to the judge or keeps it as a history.

use std::collections::BTreeSet;

use glam::Vec3;

use super::settings::PathSettings;
use crate::entity::{LevelState, Phase};
use crate::formats::path::Sample;
use crate::geom::Aabb;
use crate::level::{KnownNames, Level, Nearby};
use crate::names::Named;
use crate::sim::checker::TickStats;
use crate::sim::history::{History, Logged};
use crate::sim::judge::{JUMP_SPEED, Judge, Move, Tolerances};
use crate::sim::marks::{Mark, Marks, Verdict};
use crate::sim::surroundings::{Surroundings, crossed_between};
use crate::sim::{Input, Mode, State};
use crate::task::report_and_yield;
use crate::text::{length, quoted};
use crate::{BuildError, Capsule, Progress};

/// The coarsest rounding of positions that is allowed for, in radii. Rounder numbers are taken to be exact.
const MAX_POSITION_STEP: f32 = 0.03;

/// From this many radii on, the user is told of it.
const COARSE_POSITION_STEP: f32 = 0.01;

/// The coarsest rounding of times that is allowed for, in seconds.
const MAX_TIME_STEP: f64 = 0.01;

/// Two velocities are one input if they differ by under this share, as those of a steady stick do.
const SAME_VELOCITY: f32 = 0.02;

/// Where the log has no velocities, a player is taken to be too slow to turn back within this many seconds.
const QUICKEST_TURN: f32 = 0.04;

/// With more decimals than this, the rounding is too small to matter.
const MAX_DECIMALS: i32 = 6;

/// C# prints a `float` with seven digits, so the last one is between these shares of the number.
const SEVENTH_DIGIT: std::ops::RangeInclusive<f64> = 1e-7..=1e-6;

/// The level without the objects that a log rides on, since they move, and a sentence that names them if there are any.
pub async fn without_platforms(
    level: &Level,
    platforms: &BTreeSet<String>,
) -> Result<(Level, Option<String>), BuildError> {
    const MAX_NAMED: usize = 5;
    let objects = KnownNames::among(level.mesh.objects.iter());
    let names: BTreeSet<String> = platforms.iter().flat_map(|name| objects.best_matches(name)).collect();
    if names.is_subset(&level.excluded) {
        return Ok((level.clone(), None));
    }
    let listed: Vec<String> = names.iter().take(MAX_NAMED).map(|name| quoted(name)).collect();
    let more = if names.len() > MAX_NAMED { ", and more" } else { "" };
    let sentence = format!("Left out of the level, since the log rides on them: {}{more}.", listed.join(", "));
    let without = Level { excluded: &level.excluded | &names, ..level.clone() };
    Ok((without.rebuilt(level.tree.options(), &Progress::new()).await?, Some(sentence)))
}

/// For each sample, the move that ends on it and the verdict on that. The first sample is a move of no length.
pub fn verify<'a>(
    level: &'a Level,
    samples: &'a [Sample],
    settings: PathSettings,
) -> impl Iterator<Item = (Move, Verdict)> + 'a {
    let (options, fit) = (settings.options, settings.options.fit());
    let position_step = (position_step(samples) * fit.scale) as f32;
    let time_step = time_step(samples).min(MAX_TIME_STEP) as f32;
    // A tolerance that the user has given is the line between sound and faulty.
    let is_strict = |mark: &Mark| options.strict || (*mark == Mark::InsideWall && options.tolerance.is_some());
    let strict: Marks = Mark::all().filter(is_strict).collect();
    let mut judge = Judge::new(level, Tolerances::OWN);
    let mut surroundings = Surroundings::default();
    let unknown = if level.entities.is_empty() { LevelState::default() } else { LevelState::in_phase(Phase::Unknown) };
    let mut nearby = Nearby::default();
    let mut previous: Option<(&Sample, State)> = None;
    samples.iter().map(move |sample| {
        let body = settings.body_of(sample);
        let radius = body.radius();
        // Half a step on each of three axes.
        let rounding = 0.87 * position_step.min(MAX_POSITION_STEP * radius);
        let skin = settings.skin(level, body) + rounding;
        let depth = settings.tolerance(level, body) + if options.tolerance.is_none() { rounding } else { 0.0 };
        judge.tolerances = Tolerances {
            depth: depth / radius,
            skin: skin / radius,
            reach: 1.0,
            rounding: rounding / radius,
            has_inertia: true,
        };

        let mut after = fit.state(sample, body, &level.frame).in_level(unknown.clone());
        if sample.grounded.is_none() && body.mode() == Mode::Walk {
            after.grounded = surroundings.is_supported(level, &after, skin);
        }
        let start = previous.take().filter(|(_, before)| !sample.teleport && before.body == body);
        let was_placed = start.is_none();
        let (earlier, before) = start.unwrap_or((sample, after.clone()));
        let seconds = (sample.time - earlier.time) as f32;
        if seconds > 0.0 && !after.grounded {
            after.vertical_speed = (after.position - before.position).dot(level.frame.up.vector()) / seconds;
            if after.is_coasting() {
                after.air_velocity = judge.steerable(&after, after.position - before.position) / seconds;
            }
        }
        previous = Some((sample, after.clone()));

        // A game may log its velocity before the move or after it, so either row's may be the one.
        let velocity = fit.velocity(sample);
        let change =
            velocity.zip(fit.velocity(earlier)).map(|(now, then)| judge.steerable(&after, now - then).length());
        let speed = velocity.map_or(0.0, |velocity| velocity.length());
        // A log does not say where its movers are, or how its game swims and climbs.
        let ends = [&before, &after].into_iter().flat_map(|state| state.capsule(level.frame.up.vector()).ends);
        nearby.find(level, Aabb::around(ends).grown(radius + skin));
        let capsule = Capsule { radius: radius + skin, ..before.capsule(level.frame.up.vector()) };
        let moves_bodies = |id: &u32| {
            let entity = &level.entities[*id as usize];
            entity.mover.is_some()
                || (entity.behavior.effect.moves_bodies()
                    && entity.is_touched(capsule, after.position - before.position))
        };
        let step = Move {
            crossed: crossed_between(level, &before, &after).map(|hit| hit.triangle),
            carried: Vec3::ZERO,
            is_forced: sample.is_forced || earlier.is_forced || nearby.ids.iter().any(moves_bodies),
            before,
            after,
            seconds,
            velocity,
            uncertainty: 2.0 * rounding + speed * time_step + change.unwrap_or(0.0) * seconds,
            is_same_input: !was_placed
                && change.map_or(seconds < QUICKEST_TURN, |change| change <= SAME_VELOCITY * speed),
            was_placed,
        };
        let mut verdict = judge.judge(&step);
        verdict.choose_faults(strict, options.allow);
        (step, verdict)
    })
}

/// A sentence, if the positions are so coarse that faults may hide in their rounding.
pub fn remark_on_rounding(level: &Level, samples: &[Sample], settings: PathSettings) -> Option<String> {
    let step = (position_step(samples) * settings.options.fit().scale) as f32;
    let moves = samples.iter().any(|sample| sample.position != samples[0].position);
    (moves && step > COARSE_POSITION_STEP * settings.body_of(&samples[0]).radius()).then(|| {
        let step = length(level.frame.metres(step));
        format!("The positions are rounded to {step}, which hides small and brief faults. Log more decimals.")
    })
}

/// The step that the coordinates were rounded to, in the log's units.
///
/// One axis with round numbers proves nothing, as on a flat floor, unless seven digits explain them.
pub fn position_step(samples: &[Sample]) -> f64 {
    let along = |axis: usize| samples.iter().map(move |sample| sample.position[axis]);
    let steps = [0, 1, 2].map(|axis| decimal_step(along(axis)));
    let has_seven_digits =
        |axis: &usize| SEVENTH_DIGIT.contains(&(steps[*axis] / along(*axis).map(f64::abs).fold(0.0, f64::max)));
    let finest = steps.into_iter().fold(f64::INFINITY, f64::min);
    (0..3).filter(has_seven_digits).map(|axis| steps[axis]).fold(finest, f64::max)
}

/// The step that every time is a multiple of, or zero if the samples are evenly spaced and so exact.
fn time_step(samples: &[Sample]) -> f64 {
    let mut intervals = samples.windows(2).map(|pair| pair[1].time - pair[0].time);
    let first = intervals.next().unwrap_or_default();
    if intervals.all(|interval| (interval - first).abs() < 1e-6) {
        return 0.0;
    }
    decimal_step(samples.iter().map(|sample| sample.time))
}

fn decimal_step(values: impl Iterator<Item = f64>) -> f64 {
    let mut decimals = 0;
    for value in values {
        while (value * 10f64.powi(decimals) - (value * 10f64.powi(decimals)).round()).abs() > 1e-4 {
            decimals += 1;
            if decimals > MAX_DECIMALS {
                return 0.0;
            }
        }
    }
    10f64.powi(-decimals)
}

/// There is one tick for each sample, of which there must be at least one.
pub async fn history_of(
    level: &Level,
    samples: &[Sample],
    settings: PathSettings,
    progress: &Progress,
) -> (History, Vec<TickStats>) {
    let mut ticks: Vec<(Input, State)> = Vec::with_capacity(samples.len());
    let mut stats = Vec::with_capacity(samples.len());
    for (step, verdict) in verify(level, samples, settings) {
        report_and_yield(progress, ticks.len(), samples.len()).await;
        let body = Some(step.after.body).filter(|body| ticks.last().is_some_and(|(_, last)| last.body != *body));
        let input = Input { body, ..input_of(level, &step, step.was_placed && !ticks.is_empty()) };
        ticks.push((input, step.after));
        stats.push(TickStats { verdict, velocity: step.velocity, ..TickStats::default() });
    }
    let skin = settings.skin(level, settings.body_of(&samples[0]));
    let logged = Logged { times: samples.iter().map(|sample| sample.time).collect(), skin };
    (History::of_log(ticks, logged), stats)
}

/// The input that asks our body for the same move. With no velocity in the log, it asks for the move that was made.
fn input_of(level: &Level, step: &Move, is_teleport: bool) -> Input {
    let &Move { ref before, ref after, seconds, velocity, .. } = step;
    let made = if seconds > 0.0 { (after.position - before.position) / seconds } else { Vec3::ZERO };
    // Going up a slope or a stair lifts a body too, so a log's own velocity is believed first.
    let rise = velocity.map_or(after.vertical_speed, |velocity| velocity.dot(level.frame.up.vector()));
    Input {
        velocity: if seconds > 0.0 { velocity.unwrap_or(made) } else { Vec3::ZERO },
        jump: before.grounded && level.frame.metres(rise) > JUMP_SPEED,
        crouch: after.crouched,
        teleport: is_teleport.then_some(after.position),
        ..Input::default()
    }
}
