//! What a walker's tick must not do. `docs/performance.md` gives each rule in words.

use std::collections::VecDeque;

use glam::{DVec3, Vec3};
use strum::{IntoStaticStr, VariantArray};

use super::reference::{MovedFacets, Reference, Touch};
use crate::WalkerSize;
use crate::sim::{Input, Report, State};

/// How deep the body may be in a triangle, in radii.
const MAX_DEPTH: f64 = 0.002;

/// A triangle within this many radii of the body's surface touches it. Lengths are also compared to this.
const CONTACT_GAP: f64 = 0.01;

/// A move of under this many radii is no move.
const MIN_MOVE: f64 = 0.001;

/// The body shakes if it turns back twice within this many ticks of one input.
const SHAKE_TICKS: usize = 8;

/// A body in the air hangs if its height has hardly changed for this many seconds.
const HANG_SECONDS: f64 = 0.5;

/// A body may climb one step for each this many radii that it is asked to move.
const MIN_TREAD: f64 = 0.4;

/// The base of a kerb is looked for this many radii in front of its edge.
const KERB_FOOT: f64 = 0.15;

/// Ground that is within this much of the slope limit, as a cosine, may be taken either way.
const SLOPE_MARGIN: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum BrokenRule {
    Sinking,
    Crossing,
    Thrown,
    Shaking,
    LeavingGround,
    Climbing,
    Hanging,
    Wedged,
    Crushed,
}

/// The body between two ticks.
struct Sample {
    state: State,
    /// The centre of the lower ball.
    center: DVec3,
    touches: Vec<Touch>,
}

/// Judges the ticks of one trip, in order.
pub struct Judge<'a> {
    reference: Reference<'a>,
    size: WalkerSize,
    radius: f64,
    up: DVec3,
    seconds: f64,
    last: Sample,
    last_input: Input,
    /// The latest moves, all made with `last_input`.
    moves: VecDeque<DVec3>,
    /// The height at which the body has stayed in the air, and for how many seconds.
    hovering: (f64, f64),
}

impl<'a> Judge<'a> {
    /// `None` if the body does not start clear of the level.
    pub fn new(reference: Reference<'a>, start: State, size: WalkerSize, up: DVec3, tick_rate: f32) -> Option<Self> {
        let mut judge = Self {
            reference,
            size,
            radius: size.radius.into(),
            up,
            seconds: 1.0 / f64::from(tick_rate),
            last: Sample { state: start.clone(), center: DVec3::ZERO, touches: Vec::new() },
            last_input: Input::default(),
            moves: VecDeque::new(),
            hovering: (f64::INFINITY, 0.0),
        };
        judge.last = judge.sample(start);
        (!judge.sinks(&judge.last)).then_some(judge)
    }

    /// The first rule that is broken by the tick in which `input` has led to `state`.
    pub fn tick(&mut self, input: &Input, state: State, report: &Report, movers: &[MovedFacets]) -> Option<BrokenRule> {
        self.reference.set_movers(movers);
        let now = self.sample(state);
        let is_teleported = report.events.iter().any(|event| event.is_a_teleport());
        let always = [
            (BrokenRule::Sinking, !is_teleported && self.sinks(&now)),
            (
                BrokenRule::Crossing,
                !is_teleported && self.reference.is_crossed_in_a_tick(movers, self.last.center, now.center),
            ),
            (BrokenRule::Crushed, report.ride.crushed_by.is_some()),
        ];
        let first_broken =
            |rules: &[(BrokenRule, bool)]| rules.iter().find(|(_, is_broken)| *is_broken).map(|(rule, _)| *rule);
        if report.is_forced() || self.last.state.momentum != Vec3::ZERO || first_broken(&always).is_some() {
            (self.last, self.hovering) = (now, (f64::INFINITY, 0.0));
            self.moves.clear();
            return first_broken(&always);
        }
        // The other rules are about the body's own move, which starts where its ground has taken it.
        let carried = report.ride.carried.as_dvec3();
        self.last.center += carried;
        self.last.touches.iter_mut().for_each(|touch| touch.point += carried);
        let mut velocity = self.horizontal(input.velocity.into());
        if self.last.state.is_coasting() {
            let max_change = f64::from(self.size.air_acceleration) * self.seconds;
            velocity = self.last.state.air_velocity.as_dvec3().move_towards(velocity, max_change);
        }
        let asked = velocity * self.seconds;
        let rules = [
            (BrokenRule::Thrown, self.is_thrown(&now, asked)),
            (BrokenRule::Shaking, self.shakes(&now, input)),
            (BrokenRule::LeavingGround, !input.jump && self.leaves_ground(&now, asked)),
            (BrokenRule::Climbing, self.climbs_too_high(&now, input, asked)),
            (BrokenRule::Hanging, self.hangs(&now)),
            (BrokenRule::Wedged, self.is_wedged(&now, asked)),
        ];
        self.last = now;
        first_broken(&rules)
    }

    fn sample(&mut self, state: State) -> Sample {
        let center = state.position.as_dvec3() + self.up * self.radius;
        Sample { touches: self.touches(center, &state, CONTACT_GAP * self.radius), state, center }
    }

    fn touches(&mut self, center: DVec3, state: &State, gap: f64) -> Vec<Touch> {
        let axis = f64::from(self.size.height_when(state.crouched)) - 2.0 * self.radius;
        self.reference.touches(center, center + self.up * axis, self.radius + gap)
    }

    fn horizontal(&self, vector: DVec3) -> DVec3 {
        vector - self.up * vector.dot(self.up)
    }

    /// This many radii, and the rounding of the body's position.
    fn slack(&self, radii: f64) -> f64 {
        radii * self.radius + 2.0 * f64::from(f32::EPSILON) * self.last.center.abs().max_element()
    }

    fn slope_limit(&self) -> f64 {
        f64::from(self.size.max_slope).to_radians()
    }

    /// The most that the body may rise or fall in this tick with nothing in its way.
    fn free_flight(&self) -> f64 {
        (f64::from(self.last.state.vertical_speed).abs() + f64::from(self.size.gravity) * self.seconds) * self.seconds
    }

    fn sinks(&self, now: &Sample) -> bool {
        now.touches.iter().any(|touch| touch.distance < self.radius - self.slack(MAX_DEPTH))
    }

    /// On the ground, a body goes no further sideways than it is asked to. In the air, a slope can also
    /// turn its rise or its fall sideways.
    fn is_thrown(&self, now: &Sample, asked: DVec3) -> bool {
        let jump = (2.0 * f64::from(self.size.gravity * self.size.jump_height)).sqrt() * self.seconds;
        let turned = match (self.last.state.grounded, now.state.grounded) {
            (true, true) => 0.0,
            (true, false) => jump.max(asked.length()) + self.free_flight(),
            (false, _) => self.free_flight(),
        };
        self.horizontal(now.center - self.last.center).length() > asked.length() + turned + self.slack(CONTACT_GAP)
    }

    fn shakes(&mut self, now: &Sample, input: &Input) -> bool {
        // A body that holds the jump key does go up and down.
        if std::mem::replace(&mut self.last_input, *input) != *input || input.jump {
            self.moves.clear();
        }
        if self.moves.len() == SHAKE_TICKS {
            self.moves.pop_front();
        }
        let moved = now.center - self.last.center;
        self.moves.push_back(if moved.length() > self.slack(MIN_MOVE) { moved } else { DVec3::ZERO });
        let pairs = self.moves.iter().zip(self.moves.iter().skip(1));
        pairs.filter(|(a, b)| a.dot(**b) < -0.5 * a.length() * b.length()).count() >= 2
    }

    /// Whether the body has gone into the air, though there is a walkable face under it that is within
    /// a step of where its feet were, and goes on for a radius. Ground that ends sooner is a ledge to run off.
    fn leaves_ground(&mut self, now: &Sample, asked: DVec3) -> bool {
        if !self.last.state.grounded || now.state.grounded {
            return false;
        }
        let depth = (now.center - self.last.center).dot(self.up) + self.radius + f64::from(self.size.step_height);
        let ahead = asked.normalize_or_zero() * self.radius;
        [0.0, 0.5, 1.0].into_iter().all(|fraction| self.has_floor_under(now.center + ahead * fraction, depth))
    }

    fn has_floor_under(&mut self, point: DVec3, depth: f64) -> bool {
        let face = self.reference.first_face(point, point - self.up * depth);
        face.is_some_and(|face| face.dot(self.up) > self.slope_limit().cos() + SLOPE_MARGIN)
    }

    fn climbs_too_high(&mut self, now: &Sample, input: &Input, asked: DVec3) -> bool {
        let rise = (now.center - self.last.center).dot(self.up);
        if rise <= self.slack(MIN_MOVE) {
            return false;
        }
        let along_a_slope = asked.length() * self.slope_limit().tan() + self.slack(CONTACT_GAP);
        if !(self.last.state.grounded && now.state.grounded) {
            let jump = if input.jump { (2.0 * self.size.gravity * self.size.jump_height).sqrt() } else { 0.0 };
            return rise > f64::from(self.last.state.vertical_speed.max(jump)) * self.seconds + along_a_slope;
        }
        let steps = (asked.length() / (MIN_TREAD * self.radius)).ceil() * f64::from(self.size.step_height);
        let near = self.touches(now.center, &now.state, asked.length() + f64::from(self.size.step_height));
        let has_slope = near.iter().any(|touch| (SLOPE_MARGIN..1.0 - 1e-6).contains(&touch.face.dot(self.up).abs()));
        let allowed = steps + if has_slope { along_a_slope } else { self.slack(CONTACT_GAP) };
        let before: Vec<Touch> = self.supports(&self.last).copied().collect();
        let after: Vec<Touch> = self.supports(now).copied().collect();
        !before.iter().any(|from| after.iter().any(|to| self.is_a_step(from, to, allowed)))
    }

    fn is_a_step(&mut self, from: &Touch, to: &Touch, allowed: f64) -> bool {
        // The round foot touches a slope some way from the lowest point, so the slope between the two counts too.
        let offset = to.point - from.point;
        let slope = self.walkable_gradient(from).max(self.walkable_gradient(to));
        if offset.dot(self.up) > allowed + slope * self.horizontal(offset).length() {
            return false;
        }
        // An edge at the foot of a ramp is as high as it is over that foot.
        let is_from_a_ramp = from.is_on_a_face() && from.face.dot(self.up) > self.slope_limit().cos();
        let is_high_over_it =
            offset.dot(self.up) <= allowed && offset.dot(from.face) > allowed * from.face.dot(self.up);
        let in_front = to.point + self.horizontal(to.normal).normalize_or_zero() * KERB_FOOT * self.radius;
        !is_from_a_ramp
            || to.is_on_a_face()
            || !is_high_over_it
            || self.reference.is_crossed(in_front, in_front - self.up * allowed)
    }

    /// The gradient of the touched triangle. A steeper one counts as at the limit if the body is on its face, in a crease.
    fn walkable_gradient(&self, touch: &Touch) -> f64 {
        let slope = touch.face.dot(self.up).abs().min(1.0).acos();
        if slope <= self.slope_limit() + SLOPE_MARGIN {
            slope.tan()
        } else if touch.is_on_a_face() {
            self.slope_limit().tan()
        } else {
            0.0
        }
    }

    fn supports<'s>(&'s self, sample: &'s Sample) -> impl Iterator<Item = &'s Touch> {
        sample.touches.iter().filter(|touch| touch.normal.dot(self.up) > SLOPE_MARGIN)
    }

    /// Whether the body stands on nothing, or stays in the air at one height.
    fn hangs(&mut self, now: &Sample) -> bool {
        let height = now.center.dot(self.up);
        let (since_height, seconds) = self.hovering;
        let stays = !now.state.grounded && (height - since_height).abs() < self.slack(CONTACT_GAP);
        self.hovering = if stays { (since_height, seconds + self.seconds) } else { (height, 0.0) };
        self.hovering.1 > HANG_SECONDS || (now.state.grounded && self.supports(now).next().is_none())
    }

    /// Whether the body stands still when it is asked to move, though nothing that it touches is against the move.
    fn is_wedged(&self, now: &Sample, asked: DVec3) -> bool {
        let is_against = |touch: &Touch| touch.normal.dot(asked) < -0.001 * asked.length();
        asked.length() > 10.0 * self.slack(0.0)
            && self.horizontal(now.center - self.last.center).length() < 0.01 * asked.length()
            && !self.last.touches.iter().chain(&now.touches).any(is_against)
    }
}
