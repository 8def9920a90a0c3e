//! The rules that mark a move. They look only at where a body was and what it was asked to do, so
//! they judge our own ticks and another engine's log alike. `docs/inspector.md` lists them.

use std::collections::VecDeque;

use glam::Vec3;

use super::marks::{Mark, Verdict};
use super::surroundings::{Surroundings, Touch, rounding_error};
use super::{BodyConfig, Mode, State};
use crate::WalkerSize;
use crate::geom::Feature;
use crate::level::Level;

/// How deep a body may end in a triangle, in radii, unless the user says otherwise.
pub const MAX_PENETRATION: f32 = 0.002;

/// How much further than it was asked a body may move in a tick, in radii.
const MAX_OVERSHOOT: f32 = 0.01;

/// A move of under this many radii counts as standing still.
const MIN_MOVE: f32 = 2e-4;

/// A body shakes if it turns back twice within this many moves of the same input.
const SHAKE_MOVES: usize = 8;

/// A body that gets under this share of the way that it asked for is held up.
const HELD_UP: f32 = 0.1;

/// On open ground, a change of velocity by over this share of the asked speed is sudden.
const SUDDEN: f32 = 0.1;

/// Two normals whose dot product is over this, at about 2°, belong to one plane.
const SAME_PLANE: f32 = 0.9994;

/// How much a controller is let off. Each length is in the body's radii.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerances {
    /// How deep the body may sink.
    pub depth: f32,
    /// The gap that the controller keeps from what it touches.
    pub skin: f32,
    /// How far from the body the nearest triangle is looked for.
    pub reach: f32,
    /// How far a logged position may be from the true one.
    pub rounding: f32,
}

impl Tolerances {
    /// Our solver keeps no skin, but a walker's ground may be a little way off.
    pub const OWN: Self = Self { depth: MAX_PENETRATION, skin: 0.01, reach: 0.01, rounding: 0.0 };
}

/// One tick of ours, or the way from one sample of a log to the next.
#[derive(Clone, Debug)]
pub struct Move {
    pub before: State,
    pub after: State,
    pub seconds: f32,
    /// What the player asked for, if that is known.
    pub velocity: Option<Vec3>,
    /// By how much the asked or the real move may differ from what is given here, as in a log with few decimals.
    pub uncertainty: f32,
    /// Whether the player asks for the same as in the move before.
    pub is_same_input: bool,
    /// Whether the body was put at `before`, and did not move there.
    pub was_placed: bool,
    /// A triangle that the body's centre has crossed.
    pub crossed: Option<usize>,
    /// How far the ground has taken the body along.
    pub carried: Vec3,
    /// Whether the level has moved the body in another way, as by a push, a launch or a ladder. Only where it ends is judged.
    pub is_forced: bool,
}

impl Move {
    /// The part of the move that the body has made by itself.
    fn own_displacement(&self) -> Vec3 {
        self.after.position - self.before.position - self.carried
    }
}

/// Judges moves one after another.
pub struct Judge<'a> {
    level: &'a Level,
    tolerances: Tolerances,
    surroundings: Surroundings,
    /// The last few displacements, all made under one input.
    recent: VecDeque<Vec3>,
    previous: Option<Move>,
}

impl<'a> Judge<'a> {
    pub fn new(level: &'a Level, tolerances: Tolerances) -> Self {
        Self { level, tolerances, surroundings: Surroundings::default(), recent: VecDeque::new(), previous: None }
    }

    pub fn judge(&mut self, step: &Move) -> Verdict {
        let &Move { ref before, ref after, seconds, .. } = step;
        let asked = self.asked(step);
        let moved = self.steerable(after, step.own_displacement());
        let speed = |displacement: Vec3| if seconds > 0.0 { displacement.length() / seconds } else { 0.0 };
        let mut verdict = Verdict { asked_speed: speed(asked), speed: speed(moved), ..Verdict::default() };
        let shakes = self.shakes(step);
        let previous = self.previous.replace(step.clone());
        if after.body.mode() == Mode::Noclip {
            return verdict;
        }

        let radius = after.body.radius();
        let reach = self.tolerances.reach * radius;
        let nearest = self.surroundings.nearest(self.level, after, reach);
        verdict.gap = nearest.map_or(reach, |touch| touch.gap.min(reach));
        verdict.nearest = nearest.map(|touch| touch.contact.triangle as u32);
        verdict.crossed = step.crossed.map(|triangle| triangle as u32);
        let is_asked = asked.length() > 10.0 * rounding_error(after) + step.uncertainty && !before.is_coasting();
        verdict.is_held_up = is_asked && moved.length() < HELD_UP * asked.length();

        let is_walker = after.body.mode() == Mode::Walk;
        let stands_still = is_asked && moved.length() < 0.01 * asked.length();
        let marks = &mut verdict.marks;
        marks.add_if(Mark::InsideWall, verdict.gap < -self.tolerances.depth * radius - rounding_error(after));
        marks.add_if(Mark::ThroughWall, step.crossed.is_some());
        marks.add_if(Mark::FellOut, after.has_fallen_out(self.level));
        if step.is_forced {
            return verdict;
        }
        marks.add_if(Mark::Thrown, self.is_thrown(step, asked, moved));
        marks.add_if(Mark::Shaking, shakes);
        // A jump can carry the body away from what has held it up, so the move's start counts too.
        marks.add_if(Mark::Stopped, stands_still && !self.is_blocked(after, asked) && !self.is_blocked(before, asked));
        // An engine may learn a frame late that the ground is gone, so one end of the move is not enough.
        marks.add_if(Mark::Hovering, is_walker && self.hovers(after, nearest) && self.hovers(before, None));
        if let Some(mark) = previous
            .filter(|previous| !stands_still && !previous.is_forced)
            .and_then(|previous| self.jolt(&previous, step))
        {
            marks.add_if(mark, true);
        }
        verdict
    }

    /// The part of a vector that the player steers.
    pub fn steerable(&self, state: &State, vector: Vec3) -> Vec3 {
        let is_walker = state.body.mode() == Mode::Walk;
        if is_walker { vector.reject_from_normalized(self.level.frame.up.vector()) } else { vector }
    }

    fn asked(&self, step: &Move) -> Vec3 {
        self.steerable(&step.after, step.velocity.unwrap_or_default()) * step.seconds
    }

    fn is_thrown(&mut self, step: &Move, asked: Vec3, moved: Vec3) -> bool {
        let radius = step.after.body.radius();
        let Some(velocity) = step.velocity else { return false };
        let up = self.level.frame.up.vector();
        let rise = step.own_displacement().dot(up);
        let coasted = if step.before.is_coasting() { step.before.air_velocity.length() * step.seconds } else { 0.0 };
        let mut allowed = asked.length().max(coasted)
            + step.before.momentum.length() * step.seconds
            + MAX_OVERSHOOT * radius
            + rounding_error(&step.after)
            + step.uncertainty;
        let mut max_rise = f32::INFINITY;
        if let BodyConfig::Walk(walker) = step.after.body {
            let WalkerSize { gravity, jump_height, step_height, max_slope, .. } = walker.size();
            // A controller with a skin moves a little further on a step up, to get its foot onto the step.
            if rise > MAX_OVERSHOOT * radius {
                allowed += (self.tolerances.skin - MAX_OVERSHOOT).max(0.0) * radius;
            }
            // A slope or an edge can turn the whole of a fall or a jump sideways.
            let jump_speed = (2.0 * gravity * jump_height).sqrt().max(velocity.dot(up));
            if is_airborne(step) {
                let known_speed = step.before.vertical_speed.abs().max(velocity.dot(up).abs());
                allowed += (known_speed.max(jump_speed) + gravity * step.seconds) * step.seconds + (-rise).max(0.0);
            }
            let climb = step_height + radius + asked.length() * max_slope.to_radians().tan().max(1.0);
            max_rise = climb + step.before.vertical_speed.max(jump_speed) * step.seconds;
        }
        if moved.length() <= allowed && rise <= max_rise {
            return false;
        }
        // A body that was put down inside the level may have to move far to get out.
        !(step.was_placed && self.surroundings.nearest(self.level, &step.before, -MIN_MOVE * radius).is_some())
    }

    fn shakes(&mut self, step: &Move) -> bool {
        if !step.is_same_input || step.is_forced {
            self.recent.clear();
        }
        if self.recent.len() == SHAKE_MOVES {
            self.recent.pop_front();
        }
        let moved = step.own_displacement();
        let least = (MIN_MOVE + 2.0 * self.tolerances.rounding) * step.after.body.radius();
        let has_moved = moved.length() > least + rounding_error(&step.after);
        // A jump turns back too. But a body that jitters on a floor may well believe itself in the air.
        let counts =
            has_moved && (!is_airborne(step) || (self.is_on_floor(&step.before) && self.is_on_floor(&step.after)));
        self.recent.push_back(if counts { moved } else { Vec3::ZERO });
        let pairs = self.recent.iter().zip(self.recent.iter().skip(1));
        pairs.filter(|(a, b)| a.dot(**b) < -0.5 * a.length() * b.length()).count() >= 2
    }

    /// Whether ground that a walker can stand on is within the skin, whatever the walker believes.
    fn is_on_floor(&mut self, state: &State) -> bool {
        let BodyConfig::Walk(walker) = state.body else { return false };
        let nearest = self.surroundings.nearest(self.level, state, self.tolerances.skin * state.body.radius());
        let cosine = nearest.map_or(0.0, |touch| touch.contact.normal.dot(self.level.frame.up.vector()));
        f64::from(cosine) >= walker.size().walkable_cosine()
    }

    /// Whether a surface within the skin faces the asked move. A face that the walker can climb does not count.
    fn is_blocked(&mut self, state: &State, asked: Vec3) -> bool {
        let up = self.level.frame.up.vector();
        let is_climbable = |touch: &Touch| match state.body {
            BodyConfig::Walk(walker) => {
                touch.contact.feature == Feature::Face
                    && f64::from(touch.contact.normal.dot(up)) >= walker.size().walkable_cosine()
                    && state.grounded
            }
            BodyConfig::Fly(_) | BodyConfig::Noclip(_) => false,
        };
        let surfaces = self.surroundings.surfaces(self.level, state, self.tolerances.skin * state.body.radius());
        surfaces.iter().any(|touch| touch.contact.normal.dot(asked.normalize()) < -0.001 && !is_climbable(touch))
    }

    /// `nearest` spares a second search where it is the ground, as it mostly is.
    fn hovers(&mut self, state: &State, nearest: Option<Touch>) -> bool {
        let skin = self.tolerances.skin * state.body.radius() + rounding_error(state);
        let is_ground =
            |touch: Touch| touch.gap <= skin && touch.contact.normal.dot(self.level.frame.up.vector()) > 0.5;
        state.grounded && !nearest.is_some_and(is_ground) && !self.surroundings.is_supported(self.level, state, skin)
    }

    /// A sudden loss of speed or a kick sideways that the player did not ask for, along one plane with nothing else near.
    fn jolt(&mut self, previous: &Move, step: &Move) -> Option<Mark> {
        let is_steady = !step.was_placed && !previous.was_placed;
        if !is_steady || is_airborne(previous) || is_airborne(step) || previous.seconds <= 0.0 {
            return None;
        }
        let displacement = |of: &Move| self.steerable(&of.after, of.own_displacement());
        let moved = displacement(step);
        let asked = self.steerable(&step.after, step.velocity?) * step.seconds;
        let steered = asked - self.steerable(&step.after, previous.velocity?) * step.seconds;
        let expected = displacement(previous) * (step.seconds / previous.seconds) + steered;
        let radius = step.after.body.radius();
        let noise = MAX_OVERSHOOT * radius + 2.0 * (rounding_error(&step.after) + step.uncertainty);
        if moved.distance(expected) <= noise {
            return None;
        }

        let reach = self.tolerances.skin * radius + asked.length().min(radius);
        let normal = self.only_plane([&previous.before, &step.before, &step.after], reach)?;
        // A body that has only just come down on the plane may well be slowed by it.
        if -previous.own_displacement().dot(normal) > (SUDDEN * asked.length()).max(noise) {
            return None;
        }
        let is_walker = step.after.body.mode() == Mode::Walk;
        let [asked, expected, moved] = [asked, expected, moved]
            .map(|vector| if is_walker { vector } else { vector.reject_from_normalized(normal) });
        let heading = asked.try_normalize()?;
        let limit = (SUDDEN * asked.length()).max(noise);
        let aside = |vector: Vec3| vector.reject_from_normalized(heading).length();
        if expected.dot(heading).min(asked.length()) - moved.dot(heading) > limit {
            Some(Mark::Slowed)
        } else {
            (aside(moved) - aside(expected) > limit).then_some(Mark::Kicked)
        }
    }

    /// The normal of the one plane that is within `reach` of the body in all these states, if nothing else is.
    fn only_plane(&mut self, states: [&State; 3], reach: f32) -> Option<Vec3> {
        let mut normal: Option<Vec3> = None;
        for state in states {
            let [touch] = self.surroundings.surfaces(self.level, state, reach) else { return None };
            if normal.get_or_insert(touch.contact.normal).dot(touch.contact.normal) < SAME_PLANE {
                return None;
            }
        }
        normal
    }
}

fn is_airborne(step: &Move) -> bool {
    step.after.body.mode() == Mode::Walk && !(step.before.grounded && step.after.grounded)
}
