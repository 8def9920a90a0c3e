//! The rules for faults that show only over several moves. Each keeps what it needs of the moves before.

use std::collections::VecDeque;

use glam::Vec3;

use super::contacts::{Contacts, slide_along};
use super::marks::Mark;
use crate::WalkerSize;

/// Walls that leave under this share of a move may stop it. Godot slides only from 15° off head-on, which leaves 0.26.
const LEAST_SLIDE: f32 = 0.3;

/// Shares of what the walls leave: a body that makes less than the first stands still, and less than the second, creeps.
const STILL_SHARE: f32 = 0.02;
const CREEP_SHARE: f32 = 0.25;

/// Less than this share is a standstill too, right after a move that was not held up.
const STUMBLE_SHARE: f32 = 0.1;

/// A body creeps once it has kept its speed for this many seconds, to within the next share of the possible one.
const CREEP_SECONDS: f32 = 0.25;
const STEADY_SHARE: f32 = 0.08;

/// A body that gains this many metres a second in each second is getting under way.
const LEAST_ACCELERATION: f32 = 1.0;

/// Standstills that are under this many seconds apart are one stutter, and their losses add up.
const STUTTER_SECONDS: f32 = 0.1;

/// The most moves that a velocity is averaged over.
const MAX_AVERAGED: usize = 256;

/// A body with no input drifts if it goes nearly as far in this many seconds as in as many before: the next share of that.
const DRIFT_SECONDS: f32 = 0.25;
const UNBRAKED_SHARE: f32 = 0.98;

/// A shorter way than this many radii in that time is settling.
const LEAST_DRIFT: f32 = 0.005;

/// A hanging body stays within this many radii of one height.
const HANG_BAND: f32 = 0.06;
/// It stays there this many times as long as a fall through `HANG_BAND` takes.
const HANG_FALLS: f32 = 4.0;

/// An upward speed of this many metres a second is a jump's.
pub const JUMP_SPEED: f32 = 1.0;

/// A jump is lost if the body rises under this share of what was asked.
const LOST_JUMP_SHARE: f32 = 0.25;

/// A rise is put down to a jump for as long as this share of the gravity would let it last. Games ease gravity on the way up.
const LEAST_GRAVITY_SHARE: f32 = 0.5;

/// The fewest changes of `grounded` that count as flicker.
const LEAST_CHANGES: u32 = 4;
/// The longest time between two of those changes.
const FLICKER_SECONDS: f32 = 0.2;

/// One move, as these rules see it. Lengths are in the file's units.
pub struct Facts<'a> {
    /// Above zero.
    pub seconds: f32,
    /// One metre.
    pub metre: f32,
    pub radius: f32,
    pub up: Vec3,
    /// `None` for a sphere.
    pub walker: Option<WalkerSize>,
    /// What the player asked for, if that is known, and that of the move before.
    pub velocity: Option<Vec3>,
    pub earlier_velocity: Option<Vec3>,
    /// The parts of the asked and of the real move that the player steers.
    pub asked: Vec3,
    pub moved: Vec3,
    pub rise: f32,
    /// By how much the asked move may be off, and by how much a position may.
    pub uncertainty: f32,
    pub rounding: f32,
    /// Whether the body has a velocity of its own, which the player only nudges.
    pub is_coasting: bool,
    /// Before the move and after it.
    pub grounded: [bool; 2],
    /// Before the move and after it.
    pub contacts: [&'a Contacts; 2],
}

/// A mark and its size.
type Marked = Option<(Mark, f32)>;

/// It starts afresh wherever the body is placed, or moved by something else.
#[derive(Default)]
pub struct LastingRules {
    recent: RecentMoves,
    last_rise_speed: f32,
    hold_up: Option<HoldUp>,
    /// What the last standstill has lost, and how long ago.
    stutter: (f32, f32),
    drift: Drift,
    hover_seconds: f32,
    /// How far the body has risen since it began to hang, and for how long.
    hang: (f32, f32),
    climb: Climb,
    /// The velocity of a jump that the move before asked for, and did not make.
    pending_jump: Option<Vec3>,
    is_jumping: bool,
    /// How often `grounded` has changed, and how long ago it last did.
    flicker: (u32, f32),
}

/// Each with its seconds, the latest first.
#[derive(Default)]
struct RecentMoves(VecDeque<(Vec3, f32)>);

impl RecentMoves {
    /// The mean velocity over at least `span` seconds, and the acceleration from the span before to that one.
    fn motion(&self, span: f32) -> (Vec3, Vec3) {
        let mut moves = self.0.iter();
        let mut next_span = || {
            let (mut way, mut time) = *moves.next()?;
            while time < span
                && let Some((moved, seconds)) = moves.next()
            {
                (way, time) = (way + *moved, time + seconds);
            }
            Some((way / time, time))
        };
        match (next_span().unwrap_or_default(), next_span()) {
            ((velocity, time), Some((earlier, before))) => (velocity, (velocity - earlier) / (0.5 * (time + before))),
            ((velocity, _), None) => (velocity, Vec3::ZERO),
        }
    }
}

struct HoldUp {
    first_velocity: Vec3,
    seconds: f32,
    lost: f32,
    /// Whether the body has stopped all at once, and stood still since.
    is_a_dead_stop: bool,
}

#[derive(Default)]
struct Drift {
    /// The way and the time so far in this span of [`DRIFT_SECONDS`].
    way: Vec3,
    seconds: f32,
    /// In the span before.
    earlier_speed: Option<f32>,
    /// How far it has drifted, if it does.
    distance: Option<f32>,
}

#[derive(Default)]
struct Climb {
    /// The upward speed that a jump still explains.
    jump_speed: f32,
    unexplained: f32,
}

impl Facts<'_> {
    fn upward(&self, velocity: Option<Vec3>) -> f32 {
        velocity.map_or(0.0, |velocity| velocity.dot(self.up))
    }

    fn is_airborne(&self) -> bool {
        self.walker.is_some() && self.grounded != [true; 2]
    }
}

impl LastingRules {
    pub fn judge(&mut self, facts: &Facts) -> impl Iterator<Item = (Mark, f32)> + use<> {
        self.recent.0.truncate(2 * MAX_AVERAGED);
        self.recent.0.push_front((facts.moved, facts.seconds));
        let mut marks = [self.hold_up(facts), self.drift(facts), None, None, None, None, None];
        if let Some(size) = facts.walker {
            marks[2..].copy_from_slice(&[
                self.hover(facts),
                self.hang(facts, size),
                self.climb(facts, size),
                self.lost_jump(facts, size),
                self.flicker(facts),
            ]);
        }
        self.last_rise_speed = facts.rise / facts.seconds;
        marks.into_iter().flatten()
    }

    /// The body gets far less than the walls leave of its move. The size is the way that it has lost.
    fn hold_up(&mut self, facts: &Facts) -> Marked {
        let &Facts { seconds, asked, moved, contacts: [before, after], .. } = facts;
        let earlier = self.hold_up.take();
        self.stutter.1 += seconds;
        // Over this long, the rounding of the positions cannot hide half of the least acceleration.
        let span = (8.0 * facts.rounding / (LEAST_ACCELERATION * facts.metre)).sqrt();
        let (velocity, acceleration) = self.recent.motion(span);
        let made = moved.length().min(velocity.length() * seconds);
        if made >= CREEP_SHARE * asked.length() || facts.is_coasting {
            return None;
        }
        // A jump can carry the body away from what has held it up, so the move's start counts too.
        let walls = [&before.walls[..], &after.walls].concat();
        let possible = slide_along(&walls, asked).length();
        if possible < LEAST_SLIDE * asked.length() || possible <= facts.uncertainty || made >= CREEP_SHARE * possible {
            return None;
        }

        let heading = asked.normalize();
        let (_, acceleration_in_this_move) = self.recent.motion(0.0);
        let sudden_loss = -acceleration_in_this_move.dot(heading) * seconds * seconds;
        let stays_stopped =
            earlier.as_ref().is_some_and(|hold_up| hold_up.is_a_dead_stop) && moved.length() < STILL_SHARE * possible;
        let has_stumbled = stays_stopped
            || (sudden_loss > CREEP_SHARE * possible + 2.0 * facts.rounding
                && moved.length() < STUMBLE_SHARE * possible);
        let is_steady = |hold_up: &HoldUp| {
            stays_stopped
                || velocity.distance(hold_up.first_velocity)
                    <= STEADY_SHARE * possible / seconds + 0.5 * span * facts.metre
        };
        let stuttered = if has_stumbled && self.stutter.1 < STUTTER_SECONDS { self.stutter.0 } else { 0.0 };
        let fresh = HoldUp { first_velocity: velocity, seconds: 0.0, lost: stuttered, is_a_dead_stop: false };
        let hold_up = self.hold_up.insert(earlier.filter(is_steady).unwrap_or(fresh));
        hold_up.is_a_dead_stop = has_stumbled;
        hold_up.seconds += seconds;
        hold_up.lost += possible - made;

        let is_too_soon_to_tell = hold_up.seconds < 2.0 * span;
        let is_getting_under_way = acceleration.dot(heading) > 0.5 * LEAST_ACCELERATION * facts.metre;
        if !has_stumbled && (is_too_soon_to_tell || is_getting_under_way) {
            return None;
        }
        if has_stumbled || made < STILL_SHARE * possible {
            self.stutter = (hold_up.lost, 0.0);
            let faces_a_wall = walls.iter().any(|wall| wall.dot(heading) < -0.001);
            return Some((if faces_a_wall { Mark::Snagged } else { Mark::Stopped }, hold_up.lost));
        }
        (hold_up.seconds >= CREEP_SECONDS && !facts.is_airborne()).then_some((Mark::Creeping, hold_up.lost))
    }

    /// The body moves with no input, and friction does not slow it.
    fn drift(&mut self, facts: &Facts) -> Marked {
        let is_idle = facts.velocity.is_some()
            && facts.asked.length() <= 0.1 * facts.moved.length().max(LEAST_DRIFT * facts.radius / 10.0);
        if !is_idle || facts.is_airborne() || (facts.walker.is_some() && !facts.contacts[1].has_foothold) {
            self.drift = Drift::default();
            return None;
        }
        let drift = &mut self.drift;
        drift.way += facts.moved;
        drift.seconds += facts.seconds;
        if drift.seconds >= DRIFT_SECONDS {
            let (way, speed) = (drift.way.length(), drift.way.length() / drift.seconds);
            let earlier = drift
                .earlier_speed
                .filter(|earlier| speed >= UNBRAKED_SHARE * earlier - 2.0 * facts.rounding / drift.seconds);
            let earlier = earlier.filter(|_| way > LEAST_DRIFT * facts.radius + 4.0 * facts.rounding);
            let distance = earlier.map(|earlier| drift.distance.unwrap_or(earlier.min(speed) * drift.seconds) + way);
            *drift = Drift { earlier_speed: Some(speed), distance, ..Drift::default() };
        }
        Some((Mark::Drifting, drift.distance.filter(|_| facts.moved != Vec3::ZERO)? + drift.way.length()))
    }

    /// An engine may learn a frame late that the ground is gone, so one end of the move is not enough.
    fn hover(&mut self, facts: &Facts) -> Marked {
        let hovers = facts.grounded == [true; 2] && facts.contacts.iter().all(|contacts| !contacts.is_supported);
        self.hover_seconds = if hovers { self.hover_seconds + facts.seconds } else { 0.0 };
        hovers.then_some((Mark::Hovering, self.hover_seconds))
    }

    /// Nothing holds the walker up, and it stays at one height for longer than at the top of a jump.
    fn hang(&mut self, facts: &Facts, size: WalkerSize) -> Marked {
        let (after, band) = (facts.contacts[1], HANG_BAND * facts.radius + 2.0 * facts.rounding);
        let asked_rise = facts.upward(facts.velocity) * facts.seconds;
        let is_as_asked = (facts.rise - asked_rise).abs() < 0.25 * asked_rise.abs();
        let (risen, seconds) = (self.hang.0 + facts.rise, self.hang.1 + facts.seconds);
        let hangs = !facts.grounded[1] && !after.is_supported && !is_as_asked && risen.abs() <= band;
        self.hang = if hangs { (risen, seconds) } else { (0.0, 0.0) };
        let mark = if after.walls.is_empty() { Mark::HangingInTheAir } else { Mark::HangingOnAWall };
        // With few samples a second, one move can go over the top of a jump and end at its own height.
        (self.hang.1 > HANG_FALLS * (2.0 * band / size.gravity).sqrt() + facts.seconds).then_some((mark, seconds))
    }

    /// The walker rises along a face that is too steep, further than a jump and a step explain.
    fn climb(&mut self, facts: &Facts, size: WalkerSize) -> Marked {
        let (climb, after, rise_speed) = (&mut self.climb, facts.contacts[1], facts.rise / facts.seconds);
        let asked = facts.upward(facts.velocity).max(facts.upward(facts.earlier_velocity));
        // A slide along a steep slope turns the player's push into an upward velocity, which is no jump.
        let is_sliding = facts.contacts.iter().all(|contacts| contacts.has_steep_ground && !contacts.has_foothold);
        let slowed = climb.jump_speed - LEAST_GRAVITY_SHARE * size.gravity * facts.seconds;
        climb.jump_speed = slowed.max(if is_sliding { 0.0 } else { asked }).max(0.0);
        // Where the log does not rule a jump out, a sudden rise is one.
        if asked >= 0.0 && rise_speed - self.last_rise_speed > JUMP_SPEED * facts.metre {
            climb.jump_speed = climb.jump_speed.max(rise_speed);
        }
        if after.has_foothold || !after.has_steep_surface {
            climb.unexplained = 0.0;
            return None;
        }
        let unexplained = facts.rise - (climb.jump_speed * facts.seconds).min(facts.rise.max(0.0));
        climb.unexplained = (climb.unexplained + unexplained).max(0.0);
        let over_a_step = climb.unexplained - size.step_height;
        (over_a_step > 0.0 && unexplained > 0.0).then_some((Mark::Climbing, over_a_step))
    }

    /// The walker is asked to rise under an open sky, and does not. The size is the height that the jump would have given.
    ///
    /// A game may log its velocity before the move or after it, so each sample's is given two moves to show.
    fn lost_jump(&mut self, facts: &Facts, size: WalkerSize) -> Marked {
        let [before, after] = facts.contacts;
        let (pending, was_jumping) = (self.pending_jump.take(), std::mem::take(&mut self.is_jumping));
        if before.has_ceiling || after.has_ceiling {
            return None;
        }
        // Neither a velocity nor a move that only follows a slope is a jump.
        let (up, floor) = (facts.up, before.floor.unwrap_or(facts.up));
        let jump =
            facts.velocity.filter(|velocity| velocity.dot(up).min(velocity.dot(floor)) > JUMP_SPEED * facts.metre);
        let falls_short = |jump: &Vec3, along: Vec3| {
            (facts.moved + up * facts.rise).dot(along)
                < LOST_JUMP_SHARE * jump.dot(along) * facts.seconds - facts.rounding
        };
        let stays_down = |jump: &Vec3| falls_short(jump, up) || falls_short(jump, floor);
        let height = |jump: Vec3| jump.dot(up).powi(2) / (2.0 * size.gravity);
        self.is_jumping = jump.is_some_and(|jump| !stays_down(&jump));
        if was_jumping {
            return jump.filter(|jump| falls_short(jump, up)).map(|jump| (Mark::JumpCutShort, height(jump)));
        }
        self.pending_jump = jump.filter(|jump| facts.grounded[0] && stays_down(jump));
        pending.filter(stays_down).map(|jump| (Mark::JumpSwallowed, height(jump)))
    }

    /// `grounded` comes and goes while the walker stays on a floor.
    fn flicker(&mut self, facts: &Facts) -> Marked {
        let (changes, since) = &mut self.flicker;
        *since += facts.seconds;
        let is_jumping = facts.upward(facts.velocity) > JUMP_SPEED * facts.metre;
        if is_jumping
            || facts.contacts.iter().any(|contacts| !contacts.has_foothold || contacts.has_steep_ground)
            || *since > FLICKER_SECONDS
        {
            (*changes, *since) = (0, 0.0);
        }
        if facts.grounded[0] == facts.grounded[1] || facts.contacts.iter().any(|contacts| contacts.floor.is_none()) {
            return None;
        }
        (*changes, *since) = (*changes + 1, 0.0);
        (*changes >= LEAST_CHANGES).then_some((Mark::Flickering, *changes as f32))
    }
}
