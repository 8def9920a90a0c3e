//! The rules that mark a move. They look only at where a body was and what it was asked to do, so
//! they judge our own ticks and another engine's log alike. `docs/inspector.md` lists them.

use std::collections::VecDeque;

use glam::Vec3;

use super::contacts::Contacts;
pub use super::lasting::JUMP_SPEED;
use super::lasting::{Facts, LastingRules};
use super::marks::{Mark, Verdict};
use super::surroundings::{Surroundings, rounding_error};
use super::{BodyConfig, Mode, State};
use crate::WalkerSize;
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
    /// Whether the body may keep its speed for a while when it is asked for less.
    pub has_inertia: bool,
}

impl Tolerances {
    /// Our solver keeps no skin, but a walker's ground may be a little way off.
    pub const OWN: Self = Self { depth: MAX_PENETRATION, skin: 0.01, reach: 0.01, rounding: 0.0, has_inertia: false };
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
    pub tolerances: Tolerances,
    surroundings: Surroundings,
    /// The last few displacements, all made under one input.
    recent: VecDeque<Vec3>,
    previous: Option<Move>,
    /// Where that move ended.
    contacts: Contacts,
    /// How fast the body was rightly going then.
    sound_speed: f32,
    lasting: LastingRules,
}

impl<'a> Judge<'a> {
    pub fn new(level: &'a Level, tolerances: Tolerances) -> Self {
        let (surroundings, recent, contacts, lasting) = Default::default();
        Self { level, tolerances, surroundings, recent, previous: None, contacts, sound_speed: 0.0, lasting }
    }

    pub fn judge(&mut self, step: &Move) -> Verdict {
        let &Move { ref before, ref after, seconds, .. } = step;
        let asked = self.asked(step);
        let moved = self.steerable(after, step.own_displacement());
        let speed = |displacement: Vec3| if seconds > 0.0 { displacement.length() / seconds } else { 0.0 };
        let mut verdict = Verdict::default();
        verdict.asked_speed = speed(asked);
        verdict.speed = speed(moved);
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
        if verdict.gap < -self.tolerances.depth * radius - rounding_error(after) {
            verdict.add(Mark::InsideWall, -verdict.gap, radius);
        }
        if step.crossed.is_some() {
            verdict.add(Mark::ThroughWall, 0.0, radius);
        }
        if after.has_fallen_out(self.level) {
            verdict.add(Mark::FellOut, 0.0, radius);
        }

        let earlier = previous.filter(|previous| !step.was_placed && !previous.is_forced && previous.after == *before);
        let contacts_before =
            if earlier.is_some() { std::mem::take(&mut self.contacts) } else { self.contacts_of(before) };
        self.contacts = self.contacts_of(after);
        if earlier.is_none() || step.is_forced {
            self.lasting = LastingRules::default();
            self.recent.clear();
        }
        if step.is_forced {
            self.sound_speed = verdict.speed;
            return verdict;
        }
        let sudden = [
            self.overshoot(step, asked, moved).map(|size| (Mark::Thrown, size)),
            self.shake(step, &contacts_before).map(|size| (Mark::Shaking, size)),
            earlier.as_ref().filter(|_| !verdict.is_held_up).and_then(|earlier| self.jolt(earlier, step)),
        ];
        let facts = Facts {
            seconds,
            metre: self.level.frame.units(1.0),
            radius,
            up: self.level.frame.up.vector(),
            walker: if let BodyConfig::Walk(walker) = after.body { Some(walker.size()) } else { None },
            velocity: step.velocity,
            earlier_velocity: earlier.and_then(|earlier| earlier.velocity),
            asked,
            moved,
            rise: step.own_displacement().dot(self.level.frame.up.vector()),
            uncertainty: 10.0 * rounding_error(after) + step.uncertainty,
            rounding: self.tolerances.rounding * radius + rounding_error(after),
            is_coasting: before.is_coasting(),
            grounded: [before.grounded, after.grounded],
            contacts: [&contacts_before, &self.contacts],
        };
        let lasting = (seconds > 0.0).then(|| self.lasting.judge(&facts));
        for (mark, size) in sudden.into_iter().flatten().chain(lasting.into_iter().flatten()) {
            verdict.add(mark, size, radius);
        }
        verdict
    }

    fn contacts_of(&mut self, state: &State) -> Contacts {
        let skin = self.tolerances.skin * state.body.radius() + rounding_error(state);
        Contacts::of(state, self.surroundings.surfaces(self.level, state, skin), self.level.frame.up.vector())
    }

    /// The part of a vector that the player steers.
    pub fn steerable(&self, state: &State, vector: Vec3) -> Vec3 {
        let is_walker = state.body.mode() == Mode::Walk;
        if is_walker { vector.reject_from_normalized(self.level.frame.up.vector()) } else { vector }
    }

    fn asked(&self, step: &Move) -> Vec3 {
        self.steerable(&step.after, step.velocity.unwrap_or_default()) * step.seconds
    }

    /// How much further the body has moved than anything explains, if it has.
    fn overshoot(&mut self, step: &Move, asked: Vec3, moved: Vec3) -> Option<f32> {
        let radius = step.after.body.radius();
        let velocity = step.velocity?;
        let up = self.level.frame.up.vector();
        let rise = step.own_displacement().dot(up);
        let coasted = if step.before.is_coasting() { step.before.air_velocity.length() * step.seconds } else { 0.0 };
        let kept = if self.tolerances.has_inertia { self.sound_speed * step.seconds } else { 0.0 };
        let mut allowed = asked.length().max(coasted).max(kept)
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
        if step.seconds > 0.0 {
            self.sound_speed = moved.length().min(allowed) / step.seconds;
        }
        let overshoot = (moved.length() - allowed).max(rise - max_rise);
        // A body that was put down inside the level may have to move far to get out.
        let mut starts_inside =
            || step.was_placed && self.surroundings.nearest(self.level, &step.before, -MIN_MOVE * radius).is_some();
        (overshoot > 0.0 && !starts_inside()).then_some(overshoot)
    }

    /// How far the body goes to and fro, if it does.
    fn shake(&mut self, step: &Move, contacts_before: &Contacts) -> Option<f32> {
        if !step.is_same_input {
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
            has_moved && (!is_airborne(step) || (contacts_before.floor.is_some() && self.contacts.floor.is_some()));
        self.recent.push_back(if counts { moved } else { Vec3::ZERO });
        let pairs = self.recent.iter().zip(self.recent.iter().skip(1));
        let turns = pairs.filter(|(a, b)| a.dot(**b) < -0.5 * a.length() * b.length());
        // A shake is as large as the shorter move of its second largest turn, so that one bounce does not count.
        let (mut largest, mut second) = (0.0f32, 0.0f32);
        for size in turns.map(|(a, b)| a.length().min(b.length())) {
            second = second.max(size.min(largest));
            largest = largest.max(size);
        }
        (second > 0.0).then_some(second)
    }

    /// A sudden loss of speed or a kick sideways that the player did not ask for, along one plane with nothing else near.
    fn jolt(&mut self, previous: &Move, step: &Move) -> Option<(Mark, f32)> {
        if previous.was_placed || is_airborne(previous) || is_airborne(step) || previous.seconds <= 0.0 {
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
        let (lost, kick) =
            (expected.dot(heading).min(asked.length()) - moved.dot(heading), aside(moved) - aside(expected));
        [(Mark::Slowed, lost), (Mark::Kicked, kick)].into_iter().find(|(_, size)| *size > limit)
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
