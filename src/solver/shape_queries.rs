//! The public queries that take the solver: freeing a sphere, and casting or testing a capsule.

use std::cell::RefCell;

use glam::{DVec3, Vec3};

use super::cast::cast;
use super::contact::{Contact, IGNORED_OVERLAP, PreciseContact, Shape};
use super::push::PushSolver;
use crate::{Bsp, SphereHit, WorldView};

/// The outcome of [`Bsp::push_sphere`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Push {
    /// Where the sphere is now.
    pub center: Vec3,
    /// Whether the sphere moved.
    pub pushed: bool,
    /// How many passes the solver made, one for each contact. 0 if nothing overlapped.
    pub iterations: u32,
    /// False if the sphere does not fit. It is then left where it was.
    pub resolved: bool,
}

/// All points within `radius` of a segment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capsule {
    /// The centres of its two caps.
    pub ends: [Vec3; 2],
    /// It must be above zero.
    pub radius: f32,
}

impl Capsule {
    fn start_and_shape(&self) -> Option<(DVec3, Shape)> {
        let [start, end] = self.ends.map(DVec3::from);
        let is_valid = (end - start).is_finite() && self.radius > 0.0 && self.radius.is_finite();
        is_valid.then_some((start, Shape { radius: self.radius.into(), axis: end - start }))
    }
}

/// Runs `query` with this thread's solver, which is kept for its buffers, so that a query allocates nothing.
fn with_solver<T>(query: impl Fn(&mut PushSolver) -> T) -> T {
    thread_local! {
        static SOLVER: RefCell<PushSolver> = RefCell::default();
    }
    // A thread that is ending may have dropped its thread-local solver already.
    SOLVER.try_with(|solver| query(&mut solver.borrow_mut())).unwrap_or_else(|_| query(&mut PushSolver::default()))
}

impl Bsp {
    /// Moves a sphere the shortest way out of the level, never through a triangle.
    ///
    /// Overlap under 0.0001 radii is ignored. The sphere is left where it is, unresolved, if there is
    /// no room within 32 radii, if its centre is not finite, or if its radius is not finite and positive.
    /// To move a sphere from one place to another, use [`Sphere`](crate::Sphere).
    pub fn push_sphere(&self, center: Vec3, radius: f32) -> Push {
        WorldView::from(self).push_sphere(center, radius)
    }
}

impl WorldView<'_> {
    /// Frees a sphere, as in [`Bsp::push_sphere`].
    pub fn push_sphere(&self, center: Vec3, radius: f32) -> Push {
        let Some((start, shape)) = Capsule { ends: [center; 2], radius }.start_and_shape() else {
            return Push { center, pushed: false, iterations: 0, resolved: false };
        };
        with_solver(|solver| {
            solver.begin(self, start, shape, 0.0, &mut ());
            let clear = solver.push(self, start, None, &mut ());
            let end = clear.map_or(center, |position| position.as_vec3());
            Push { center: end, pushed: end != center, iterations: solver.passes, resolved: clear.is_some() }
        })
    }

    /// The deepest contact of a capsule, if it overlaps a triangle by 0.0001 radii or more.
    ///
    /// A tree is only a surface, so a capsule that is wholly inside a closed one overlaps nothing.
    pub fn overlap_capsule(&self, capsule: Capsule) -> Option<Contact> {
        let (start, shape) = capsule.start_and_shape()?;
        with_solver(|solver| {
            solver.begin(self, start, shape, 0.0, &mut ());
            solver.query.deepest(self, start, IGNORED_OVERLAP, &mut ()).map(|contact| contact.rounded())
        })
    }

    /// The first touch of a capsule that moves by `displacement`, on either side of any triangle.
    ///
    /// A capsule that starts [overlapping](Self::overlap_capsule) hits at `t = 0`. One that only rests on something, as a
    /// body does, can move along it or away from it. Nothing is hit if a number is not finite.
    pub fn cast_capsule(&self, capsule: Capsule, displacement: Vec3) -> Option<SphereHit> {
        let (start, shape) = capsule.start_and_shape().filter(|_| displacement.is_finite())?;
        let (direction, length) = displacement.as_dvec3().normalize_and_length();
        let (t, PreciseContact { id, nearest, .. }) = with_solver(|solver| {
            solver.begin(self, start, shape, length, &mut ());
            let deepest = solver.query.deepest(self, start, IGNORED_OVERLAP, &mut ());
            if deepest.is_some() || length == 0.0 {
                return Some((0.0, deepest?));
            }
            let to_leave = self.distance_past_everything(start) + shape.radius + shape.axis.length();
            let distance = cast(&mut solver.query, self, start, direction, length.min(to_leave), &mut ())?;
            let gap = IGNORED_OVERLAP * shape.radius;
            let touching = solver.query.contacts(self, start + direction * distance, gap, &mut ());
            // The capsule may also rest on something there. What has stopped it is what it would sink into first.
            let to_go = |contact: &PreciseContact| {
                let closing_rate = -contact.nearest.normal.dot(direction);
                if closing_rate > 0.0 {
                    (contact.nearest.distance - shape.radius + gap) / closing_rate
                } else {
                    f64::MAX
                }
            };
            Some((distance / length, touching.min_by(|a, b| to_go(a).total_cmp(&to_go(b)))?))
        })?;
        Some(SphereHit::new(t, id.collider, id.index, &nearest))
    }
}
