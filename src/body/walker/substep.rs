//! One short move on the ground: slide, drop, and step up if something low is in the way.

use glam::DVec3;

use super::capsule::{CapsuleMover, Limits};
use super::ground::{
    Ground, MIN_UPWARD, RESTING_GAP, Standing, Support, as_step, drop_to_ground, has_ground_under_feet, holds,
    step_down,
};
use super::observer::{Phase, StepUpResult, WalkObserver};
use crate::geom::Feature;
use crate::solver::{IGNORED_OVERLAP, PreciseContact};

/// A move that covers this fraction of its length was not blocked.
const FULL_PROGRESS: f64 = 0.999;

/// A move that covers less than this fraction of its length was stopped.
const NO_PROGRESS: f64 = 0.02;

/// A contact is in the way of a move if the cosine between the move and its inward normal is over this.
const MIN_OPPOSITION: f64 = 0.03;

/// How often one attempt may aim anew. On flat faces the second aim is exact.
const MAX_AIMS: u32 = 4;

#[derive(Clone, Copy)]
pub enum SubstepEnd {
    Ground(Standing),
    Air(DVec3),
}

impl SubstepEnd {
    fn position(&self) -> DVec3 {
        match self {
            Self::Ground(standing) => standing.position,
            Self::Air(position) => *position,
        }
    }
}

/// How an attempt gains height.
#[derive(Clone, Copy)]
enum Climb {
    /// It follows the slope that it stands on.
    AlongGround,
    /// It is lifted first: by enough for any walkable slope, and for this step if there is one.
    Lifted(Option<Ground>),
}

/// Moves a body on the ground by the horizontal `delta`, in `seconds`.
pub fn substep<O: WalkObserver>(
    mover: &mut CapsuleMover<O>,
    from: &Standing,
    delta: DVec3,
    seconds: f64,
) -> SubstepEnd {
    let end = slide_or_step_up(mover, from, delta, seconds);
    // A move can fail as a whole for what lies at its end. A shorter one then takes the body up to that.
    let is_against = |contact: &PreciseContact| contact.nearest.normal.dot(delta) < -MIN_OPPOSITION * delta.length();
    let has_stopped_short = (end.position() - from.position).dot(delta) < NO_PROGRESS * delta.length_squared()
        && matches!(end, SubstepEnd::Ground(_))
        && delta.length() > RESTING_GAP * mover.limits.radius
        && !mover.touch(end.position(), RESTING_GAP).contacts().iter().any(is_against);
    if has_stopped_short { substep(mover, from, delta / 2.0, seconds / 2.0) } else { end }
}

fn slide_or_step_up<O: WalkObserver>(
    mover: &mut CapsuleMover<O>,
    from: &Standing,
    delta: DVec3,
    seconds: f64,
) -> SubstepEnd {
    let progress = |end: &SubstepEnd| (end.position() - from.position).dot(delta) / delta.length_squared();
    // A body whose move is refused stays where it is.
    let plain = attempt(mover, from, delta, Climb::AlongGround).unwrap_or(SubstepEnd::Ground(*from));
    let climb = if progress(&plain) < FULL_PROGRESS { climb_over_obstacles(mover, from, delta) } else { None };
    let Some(climb) = climb else {
        return match plain {
            SubstepEnd::Ground(to) if runs_off_a_ledge(mover, from, &to, seconds) => {
                let up = mover.limits.up;
                let depth = (from.position - to.position).dot(up).max(0.0);
                let headroom = mover.cast(Phase::Trial, to.position, up, depth).unwrap_or(depth);
                SubstepEnd::Air(to.position + up * headroom)
            }
            _ => plain,
        };
    };

    // Only the contacts of the attempt that is taken are reported, so those of the first are set aside.
    let accepted_before = mover.buffers.accepted.len();
    mover.buffers.accepted.append(mover.slide.contacts);
    let lifted = attempt(mover, from, delta, climb);
    let result = match lifted {
        Err(result) => result,
        Ok(SubstepEnd::Air(_)) => StepUpResult::NoGround,
        Ok(end) if progress(&end) <= progress(&plain) + (1.0 - FULL_PROGRESS) => StepUpResult::NoFurther,
        Ok(_) => StepUpResult::Taken,
    };
    mover.slide.observer.step_up(result);
    match lifted {
        Ok(end) if result == StepUpResult::Taken => {
            mover.buffers.accepted.truncate(accepted_before);
            end
        }
        _ => {
            mover.slide.contacts.clear();
            plain
        }
    }
}

/// The lift that may get the body over what has just blocked it. `None` if that was only walls.
fn climb_over_obstacles<O: WalkObserver>(mover: &CapsuleMover<O>, from: &Standing, delta: DVec3) -> Option<Climb> {
    let limits = mover.limits;
    let step_limit = from.ground.step_limit(limits.step, limits.up);
    let mut meets_a_slope = false;
    let mut highest: Option<Ground> = None;
    for contact in mover.slide.contacts.iter().filter(|contact| contact.normal.as_dvec3().dot(delta) < 0.0) {
        let normal = contact.normal.as_dvec3();
        meets_a_slope |= normal.dot(limits.up) > MIN_UPWARD;
        if !limits.is_walkable(normal)
            && !step_limit.is_below(contact.point.as_dvec3(), limits.up)
            && let Some(step) = as_step(mover, *contact)
            && !step.is_too_high_from(&from.ground, mover.slide.world, limits)
            && highest.is_none_or(|highest| (step.point - highest.point).dot(limits.up) > 0.0)
        {
            highest = Some(step);
        }
    }
    (meets_a_slope || highest.is_some()).then_some(Climb::Lifted(highest))
}

/// Slides and drops. A body that ends on the ground is no further from `from` than it was asked to go, and
/// no further from its wish than it began, so it is not thrown and cannot shake. An error says why the move is refused.
fn attempt<O: WalkObserver>(
    mover: &mut CapsuleMover<O>,
    from: &Standing,
    delta: DVec3,
    climb: Climb,
) -> Result<SubstepEnd, StepUpResult> {
    let limits = mover.limits;
    let max_distance = delta.length() + IGNORED_OVERLAP * limits.radius;
    let reach = limits.step.max(limits.gradient * delta.length()) + RESTING_GAP * limits.radius;
    let mut aim = delta;
    for earlier_aims in 0..MAX_AIMS {
        let aside = lift_and_slide(mover, from, aim, climb);
        let depth = (aside - from.position).dot(limits.up).max(0.0) + reach;
        let mut met_a_high_ledge = false;
        let dropped = drop_to_ground(mover, aside, depth, |mover, landing| {
            let is_ground = holds(mover, landing);
            let is_too_high = landing.ground.is_too_high_from(&from.ground, mover.slide.world, limits);
            met_a_high_ledge |= is_ground && is_too_high;
            is_ground && !is_too_high
        });
        let end = match dropped {
            Some(end) => end,
            // A body that was let go over the ledge would land on it.
            None if met_a_high_ledge => return Err(StepUpResult::TooHigh),
            None if earlier_aims == 0 => return Ok(SubstepEnd::Air(aside)),
            None => break,
        };
        let moved = limits.horizontal(end.position - from.position);
        let is_on_course = moved.length() <= max_distance && moved.distance(delta) <= max_distance;
        // A body that is perched on something steep is not held up by where its drop would slide to.
        let is_perched = matches!(from.ground.support, Support::Step | Support::Bank);
        let is_stopped = moved.dot(delta) < NO_PROGRESS * delta.length_squared();
        if is_perched && is_stopped && (earlier_aims > 0 || !is_on_course) {
            break;
        }
        if is_on_course {
            return Ok(SubstepEnd::Ground(end));
        }
        // The lift or the drop has slid off course, as along the foot of a bank. That shows the
        // direction in which the way is open, so aim along it by the part of the wish that lies that way.
        if moved.dot(delta) <= 0.0 {
            return Err(StepUpResult::NoFurther);
        }
        // A roof that turns a rise sideways also makes the slide longer than its aim.
        let stretch = limits.horizontal(aside - from.position).length() / aim.length();
        aim = delta.project_onto(moved) / stretch.max(1.0);
    }
    // There is ground within a step, but something steep lies between, and the move is too short to clear it.
    // The body passes that at its own height, since rising on it would be climbing.
    let aside = mover.slide_along_walls(
        Phase::Sideways,
        from.position,
        delta,
        Some(from.ground.step_limit(limits.step, limits.up)),
    );
    Ok(step_down(mover, &from.ground, aside, reach).map_or(SubstepEnd::Air(aside), SubstepEnd::Ground))
}

fn lift_and_slide<O: WalkObserver>(mover: &mut CapsuleMover<O>, from: &Standing, delta: DVec3, climb: Climb) -> DVec3 {
    let limits = mover.limits;
    let step_limit = Some(from.ground.step_limit(limits.step, limits.up));
    let wish = from.position + delta;
    match climb {
        Climb::AlongGround => {
            let rise = (-from.ground.descent(delta, limits)).max(0.0);
            mover.slide_along_walls(Phase::Sideways, from.position, delta + limits.up * rise, step_limit)
        }
        Climb::Lifted(step) => {
            // The lift is no higher than it must be, so that the body gets under a lintel.
            let for_the_step = step.map_or(0.0, |step| lift_to_clear(&step, wish, limits));
            let lift = for_the_step.max(limits.gradient * delta.length());
            let lifted = mover.slide_along_walls(Phase::Lift, from.position, limits.up * lift, None);
            mover.slide_along_walls(Phase::Sideways, lifted, limits.horizontal(wish - lifted), step_limit)
        }
    }
}

/// How far a ball at `position` must rise to rest on the edge of `step`.
fn lift_to_clear(step: &Ground, position: DVec3, limits: &Limits) -> f64 {
    let outwards = limits.horizontal(step.normal).normalize_or_zero();
    let overhang = (position - step.contact.point.as_dvec3()).dot(outwards).clamp(0.0, limits.radius);
    (step.point - position).dot(limits.up) + (limits.radius.powi(2) - overhang.powi(2)).sqrt()
}

/// Whether the ground curves away faster than the body would fall, with no more ground beyond it.
/// The drop would otherwise pull a running body down around the edge.
fn runs_off_a_ledge<O: WalkObserver>(
    mover: &mut CapsuleMover<O>,
    from: &Standing,
    to: &Standing,
    seconds: f64,
) -> bool {
    let limits = mover.limits;
    let moved = limits.horizontal(to.position - from.position);
    let descent_in_free_fall = from.ground.descent(moved, limits).max(0.0) + limits.gravity * seconds * seconds;
    to.ground.support == Support::Walkable
        && to.ground.contact.feature != Feature::Face
        && to.ground.descent(moved, limits) > descent_in_free_fall
        && !has_ground_under_feet(mover, to)
}
