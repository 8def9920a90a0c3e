//! The first part of a body's tick: it follows the colliders that move, before it moves by itself.
//!
//! The colliders go through their moves in short steps. In each, the body goes with the one that it stands on, and is
//! then pushed out of all. So a fast collider cannot pass through it.

use glam::{DVec3, Vec3};

use super::contact::{IGNORED_OVERLAP, Shape};
use super::observer::SolverObserver;
use super::slide::{MAX_STEP, Slide};
use crate::world::bounds_of_segment;
use crate::{Collider, ColliderId, WorldView};

/// A collider that moves further than this many steps in one tick takes longer steps.
const MAX_STEPS: f64 = 1024.0;

/// A push of over this many times a collider's own move would shoot the body out of a narrow wedge. It is crushed instead.
const MAX_SQUEEZE: f64 = 4.0;

/// What moving colliders have done to a body in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Ride {
    /// The moving collider that a walker stood on when the tick began.
    pub carrier: Option<ColliderId>,
    /// How far that collider has carried it.
    pub carried: Vec3,
    /// How far it has turned about the walker's up vector, in radians, counter-clockwise. Turn the camera by this.
    pub turned: f32,
    /// How far the body has been pushed, by a moving collider or by what it was carried into.
    pub pushed: Vec3,
    /// The moving collider that has left the body no room. The body has gone as far as it fits, and that collider now
    /// overlaps it. Hurt the player, or put the collider back and step again from the old state.
    pub crushed_by: Option<ColliderId>,
}

/// The furthest that a collider moves near the body in this tick. Zero if none that moves is near.
#[inline]
pub(crate) fn travel_near(world: &WorldView, position: DVec3, shape: Shape) -> f64 {
    if !world.has_posed_colliders() {
        return 0.0;
    }
    let travel_within = |margin: f64| {
        let reach = shape.radius + margin;
        let movers = world.moving_near(bounds_of_segment(position, position + shape.axis, reach));
        movers.map(|mover| mover.travel_near(position, reach + shape.axis.length())).fold(0.0, f64::max)
    };
    // One collider may take the body into the way of another.
    let first = travel_within(MAX_STEP * shape.radius);
    if first > 0.0 { travel_within(MAX_STEP * shape.radius + MAX_SQUEEZE * first) } else { 0.0 }
}

impl<O: SolverObserver> Slide<'_, O> {
    /// Takes a body through the moves of the colliders, which go up to `travel`. Returns where it then is.
    /// The last gather also serves the body's own move, of about `own_move`.
    ///
    /// `find_carrier` is given the body clear of the colliders as they were when the tick began.
    pub fn ride(
        &mut self,
        start: DVec3,
        shape: Shape,
        travel: f64,
        own_move: f64,
        find_carrier: impl FnOnce(&mut Slide<()>, DVec3) -> Option<ColliderId>,
    ) -> (DVec3, Ride) {
        let world = self.world;
        let before = world.at_time(0.0);
        let unwatched = &mut ();
        self.solver.query.begin(&before, start, shape, 0.0, unwatched);
        let mut slide = self.among(&before, unwatched);
        // A body that does not fit anyway is not the movers' fault.
        let Some(first) = slide.push_out(start) else { return (start, Ride::default()) };
        let carrier = find_carrier(&mut slide, first).and_then(|id| world.moving(id));

        let count = (travel / (MAX_STEP * shape.radius)).ceil().min(MAX_STEPS);
        let max_push = MAX_SQUEEZE * travel / count + 2.0 * IGNORED_OVERLAP * shape.radius;
        let (mut position, mut carried, mut crushed_by) = (first, DVec3::ZERO, None);
        for done in 0..count as u32 {
            let [from, to] = [done, done + 1].map(|steps| f64::from(steps) / count);
            let carry =
                |carrier: &Collider| carrier.transform_at(to).point(carrier.transform_at(from).local_point(position));
            let wish = carrier.map_or(position, carry);
            let now = world.at_time(to);
            self.solver.query.begin(&now, wish, shape, own_move, unwatched);
            let mut slide = self.among(&now, unwatched);
            let clear = slide.solver.push(&now, wish, None, &mut ()).filter(|clear| clear.distance(wish) <= max_push);
            let Some(clear) = clear else {
                crushed_by = slide.deepest_mover(wish).or(carrier.map(Collider::id));
                break;
            };
            slide.keep_contacts(clear);
            carried += wish - position;
            position = clear;
        }
        self.observer.ridden(first, carried, position);
        let pushed = (position - first - carried).as_vec3();
        // Rounding leaves a trace of a push in a plain carry.
        let is_pushed = f64::from(pushed.length()) > IGNORED_OVERLAP * shape.radius;
        let pushed = if is_pushed { pushed } else { Vec3::ZERO };
        (
            position,
            Ride { carrier: carrier.map(Collider::id), carried: carried.as_vec3(), turned: 0.0, pushed, crushed_by },
        )
    }

    /// This slide among other poses of the colliders, and with another observer.
    fn among<'a>(&'a mut self, world: &'a WorldView<'a>, observer: &'a mut ()) -> Slide<'a, ()> {
        Slide { world, solver: self.solver, contacts: self.contacts, observer, climb_limit: None }
    }

    fn deepest_mover(&mut self, position: DVec3) -> Option<ColliderId> {
        let contacts = self.solver.query.contacts(self.world, position, 0.0, self.observer);
        let of_movers = contacts.filter(|contact| self.world.moving(contact.id.collider).is_some());
        of_movers.min_by(|a, b| a.nearest.distance.total_cmp(&b.nearest.distance)).map(|contact| contact.id.collider)
    }
}
