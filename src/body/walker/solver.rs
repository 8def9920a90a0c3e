//! One tick of walking. A position is the centre of the capsule's lower ball.

use glam::DVec3;

use super::capsule::{CapsuleMover, Limits};
use super::ground::{
    Ground, LANDING_GAP, MIN_UPWARD, RESTING_GAP, Standing, Support, find_support, holds, support_at_rest,
};
use super::observer::{Phase, WalkObserver};
use super::substep::{SubstepEnd, substep};
use super::{WalkState, WalkerSize, Wish};
use crate::solver::{Contact, IGNORED_OVERLAP, MAX_MOVE, MAX_STEP, Ride, Shape, StepLimit, travel_near};

pub(super) struct WalkSolver<'a, O> {
    pub mover: CapsuleMover<'a, O>,
    pub size: &'a WalkerSize,
    /// False only in the lesson that shows why a platform must carry the body.
    pub is_carried: bool,
}

pub(super) struct TickResult {
    pub state: WalkState,
    /// The body's own move, without the ride and the first push out of the level.
    pub moved: DVec3,
    pub ride: Ride,
    pub is_cut_short: bool,
    pub ground: Option<Contact>,
    pub steep_ground: Option<Contact>,
    /// False if the capsule does not fit where it is.
    pub resolved: bool,
}

/// Where a tick's move ends.
struct MoveEnd {
    position: DVec3,
    vertical_speed: f64,
    ground: Option<Ground>,
    steep_ground: Option<Contact>,
}

impl MoveEnd {
    fn on_ground(Standing { position, ground }: Standing) -> Self {
        let steep_ground = matches!(ground.support, Support::Crease | Support::Bank).then_some(ground.contact);
        Self { position, vertical_speed: 0.0, ground: Some(ground), steep_ground }
    }

    fn in_the_air(position: DVec3, vertical_speed: f64) -> Self {
        Self { position, vertical_speed, ground: None, steep_ground: None }
    }
}

impl<O: WalkObserver> WalkSolver<'_, O> {
    pub fn tick(mut self, state: WalkState, wish: Wish, seconds: f64) -> TickResult {
        let Limits { up, radius, gravity, .. } = *self.mover.limits;
        let wished = wish.velocity.as_dvec3();
        let steered = self.steer(&state, wished, seconds);
        let momentum = if state.grounded { DVec3::ZERO } else { state.momentum.as_dvec3() };
        let asked =
            if wish.floats { wished * seconds } else { self.mover.limits.horizontal((steered + momentum) * seconds) };
        let delta = asked.clamp_length_max(self.max_move());
        let mut crouched = (wish.crouch || state.crouched) && self.size.can_crouch();
        let fall = f64::from(state.vertical_speed).abs() * seconds;
        // A slope makes the move longer than its horizontal part, and so does a jump or a fall.
        let distance = 1.5 * delta.length() + fall;
        let shape = self.shape(crouched);
        let (start, ride) = self.ride(state.feet.as_dvec3() + up * radius, shape, state.grounded, distance);
        let slide = &mut self.mover.slide;
        slide.solver.begin(slide.world, start, shape, distance, slide.observer);
        slide.observer.phase(Phase::Depenetrate, start, start);
        let Some(mut position) = slide.push_out(start) else {
            let delta = self.mover.limits.horizontal(wished * seconds).clamp_length_max(self.max_move());
            return TickResult { ride, ..self.tick_while_overlapping(start, delta, crouched, seconds) };
        };
        self.mover.accept_contacts();
        if ride.carrier.is_some() {
            // The rounding of many carries would add up, and lift the body off its ground.
            position -= up * self.mover.cast(Phase::Drop, position, -up, RESTING_GAP * radius).unwrap_or(0.0);
        }
        if crouched && !wish.crouch {
            crouched = !self.try_to_stand_up(position);
        }

        let ground = if state.grounded && !wish.floats { support_at_rest(&mut self.mover, position) } else { None };
        let limit = if state.crouched && crouched { self.size.crouch_jump_height } else { f32::INFINITY };
        let jump_speed = (2.0 * gravity * f64::from(self.size.jump_height.min(limit))).sqrt();
        let end = match ground {
            _ if wish.floats => self.float(position, delta),
            Some(_) if wish.jump && jump_speed > 0.0 => self.fly(position, delta, jump_speed, seconds, true),
            Some(ground) => self.walk(Standing { position, ground }, delta, seconds),
            None => self.fly(position, delta, state.vertical_speed.into(), seconds, state.grounded),
        };
        self.mover.accept_contacts();
        let mut next = WalkState {
            vertical_speed: end.vertical_speed as f32,
            grounded: end.ground.is_some(),
            crouched,
            ..WalkState::at((end.position - up * radius).as_vec3())
        };
        let moved = end.position - position;
        if end.ground.is_none() && !wish.floats && seconds > 0.0 {
            let horizontal = |velocity| self.mover.limits.horizontal(velocity);
            let lost = horizontal(steered + momentum - moved / seconds);
            if self.size.has_limited_air_control() {
                next.air_velocity = horizontal(steering_after_walls(steered, lost, wished)).as_vec3();
            }
            // Only a body that has just left its ground has been carried.
            let inherited = ride.carried.as_dvec3() / seconds;
            next.momentum = horizontal(after_walls(momentum, lost) + inherited).as_vec3();
            next.vertical_speed += inherited.dot(up) as f32;
        }
        TickResult {
            state: next,
            moved,
            ride,
            is_cut_short: delta != asked || (!wish.floats && fall > self.max_move()),
            ground: end.ground.map(|ground| ground.contact),
            steep_ground: end.steep_ground,
            resolved: true,
        }
    }

    /// Follows the colliders that move near the body, if there are any.
    fn ride(&mut self, start: DVec3, shape: Shape, is_grounded: bool, own_move: f64) -> (DVec3, Ride) {
        let CapsuleMover { slide, limits, buffers, .. } = &mut self.mover;
        let travel = travel_near(slide.world, start, shape);
        if travel == 0.0 {
            return (start, Ride::default());
        }
        let may_be_carried = is_grounded && self.is_carried;
        let (position, ride) = slide.ride(start, shape, travel, own_move, |slide, position| {
            let contacts = slide.solver.query.contacts(slide.world, position, RESTING_GAP * limits.radius, &mut ());
            buffers.manifold.collect(contacts, limits.up, limits.radius);
            let support = buffers.manifold.contacts().first()?;
            (may_be_carried && support.nearest.normal.dot(limits.up) > MIN_UPWARD).then_some(support.id.collider)
        });
        let turn = ride.carrier.and_then(|id| slide.world.moving(id)).map(|carrier| carrier.turn());
        let turned = turn.map_or(0.0, |turn| 2.0 * turn.xyz().dot(limits.up).atan2(turn.w));
        (position, Ride { turned: turned as f32, ..ride })
    }

    /// Moves in any direction, with no gravity and no steps.
    fn float(&mut self, from: DVec3, delta: DVec3) -> MoveEnd {
        let position = self.mover.slide_freely(from, delta);
        if delta.dot(self.mover.limits.up) > 0.0 {
            MoveEnd::in_the_air(position, 0.0)
        } else {
            self.land(position, 0.0)
        }
    }

    /// The velocity that the body tries to move with.
    fn steer(&self, state: &WalkState, wished: DVec3, seconds: f64) -> DVec3 {
        if state.grounded || !self.size.has_limited_air_control() {
            return wished;
        }
        let max_change = f64::from(self.size.air_acceleration) * seconds;
        state.air_velocity.as_dvec3().move_towards(self.mover.limits.horizontal(wished), max_change)
    }

    /// A body that does not fit can be steered, and sinks at the speed of a fall after a tenth of a second.
    fn tick_while_overlapping(mut self, start: DVec3, delta: DVec3, crouched: bool, seconds: f64) -> TickResult {
        let Limits { up, radius, gravity, .. } = *self.mover.limits;
        let sinking = (0.1 * gravity * seconds).min(self.max_move());
        let aside = self.mover.slide.move_while_overlapping(start, delta);
        let end = self.mover.slide.move_while_overlapping(aside, -up * sinking);
        self.mover.accept_contacts();
        let state = WalkState { crouched, ..WalkState::at((end - up * radius).as_vec3()) };
        let (moved, ride) = (end - start, Ride::default());
        TickResult { state, moved, ride, is_cut_short: false, ground: None, steep_ground: None, resolved: false }
    }

    fn shape(&self, crouched: bool) -> Shape {
        let Limits { up, radius, .. } = *self.mover.limits;
        Shape { radius, axis: up * (f64::from(self.size.height_when(crouched)) - 2.0 * radius) }
    }

    /// Returns whether there was room.
    fn try_to_stand_up(&mut self, position: DVec3) -> bool {
        let Limits { up, radius, .. } = *self.mover.limits;
        let growth = f64::from(self.size.height - self.size.crouch_height());
        let rise = (growth - IGNORED_OVERLAP * radius).max(0.0);
        let has_room = self.mover.cast(Phase::Trial, position, up, rise).is_none();
        if has_room {
            let shape = self.shape(false);
            let slide = &mut self.mover.slide;
            slide.solver.query.set_shape(slide.world, position, shape, slide.observer);
        }
        has_room
    }

    /// Moves in substeps, so that the body meets each stair whatever the speed and the tick rate.
    fn walk(&mut self, mut standing: Standing, delta: DVec3, seconds: f64) -> MoveEnd {
        let count = (delta.length() / (MAX_STEP * self.mover.limits.radius)).ceil();
        let step = delta / count;
        let step_seconds = seconds / count;
        for done in 0..count as u32 {
            let end = substep(&mut self.mover, &standing, step, step_seconds);
            self.mover.accept_contacts();
            match end {
                SubstepEnd::Ground(next) => standing = next,
                SubstepEnd::Air(position) => {
                    // The body goes on downwards as fast as it went, so that its fall does not start with a jolt.
                    let speed = -standing.ground.descent(step, self.mover.limits).max(0.0) / step_seconds;
                    let left = count - f64::from(done);
                    return self.fly(position, step * (left - 1.0), speed, step_seconds * left, true);
                }
            }
        }
        MoveEnd::on_ground(standing)
    }

    /// Moves sideways, and then by the mean vertical speed, which makes a jump as high at any tick rate.
    fn fly(&mut self, from: DVec3, delta: DVec3, speed: f64, seconds: f64, was_grounded: bool) -> MoveEnd {
        let Limits { up, radius, gravity, cosine, .. } = *self.mover.limits;
        // A higher edge is too steep to stand on, though it would seem less steep to a body that has sunk into it.
        let highest_edge = StepLimit { point: from - up * radius * cosine, surface: up };
        let aside = self.mover.slide_along_walls(Phase::Sideways, from, delta, Some(highest_edge));
        let next_speed = speed - gravity * seconds;
        let rise = (speed.midpoint(next_speed) * seconds).clamp(-self.max_move(), self.max_move());
        if rise > 0.0 {
            let position = self.mover.slide_vertically(Phase::Rise, aside, rise);
            let hit_a_ceiling = (position - aside).dot(up) < rise / 2.0;
            return MoveEnd::in_the_air(position, if hit_a_ceiling { next_speed.min(0.0) } else { next_speed });
        }
        // A cast lands on a slope without the skid that a slide would add.
        let Some(fallen) = self.mover.cast(Phase::Fall, aside, -up, -rise) else {
            return MoveEnd::in_the_air(aside + up * rise, next_speed);
        };
        let end = self.land(aside - up * fallen, next_speed);
        // A body that has only just left the ground does not slide yet. It could land again within the tick,
        // further away than it was asked to go.
        if end.ground.is_some() || was_grounded {
            return end;
        }
        let slid = self.mover.slide_vertically(Phase::Fall, end.position, rise + fallen);
        self.land(slid, next_speed)
    }

    /// Stands the body at `position` if something holds it there. Otherwise it goes on falling at `speed`.
    fn land(&mut self, position: DVec3, speed: f64) -> MoveEnd {
        let ground = find_support(&mut self.mover, position, LANDING_GAP);
        // The search for support has left the body's contacts in the manifold.
        let lowest = self.mover.buffers.manifold.contacts().first();
        let steep = lowest.filter(|contact| contact.nearest.normal.dot(self.mover.limits.up) > MIN_UPWARD);
        let steep_ground = steep.map(|contact| contact.rounded());
        match ground.map(|ground| Standing { position, ground }) {
            Some(standing) if holds(&mut self.mover, &standing) => MoveEnd::on_ground(standing),
            _ => MoveEnd { steep_ground, ..MoveEnd::in_the_air(position, speed) },
        }
    }

    fn max_move(&self) -> f64 {
        MAX_MOVE * self.mover.limits.radius
    }
}

/// What is left of `velocity` after a tick in which walls have held back `lost` of it.
fn after_walls(velocity: DVec3, lost: DVec3) -> DVec3 {
    let into_the_wall = lost.normalize_or_zero();
    velocity - into_the_wall * velocity.dot(into_the_wall).clamp(0.0, lost.length())
}

/// A player who presses on keeps all of the steered velocity. That stands in for the run-up that carries a jump over the
/// top of a ledge.
fn steering_after_walls(velocity: DVec3, lost: DVec3, wished: DVec3) -> DVec3 {
    if wished.dot(lost.normalize_or_zero()) > 0.0 { velocity } else { after_walls(velocity, lost) }
}
