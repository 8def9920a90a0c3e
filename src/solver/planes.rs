//! The planes that a body must stay behind during one push, and the nearest position that does.

use glam::DVec3;

use super::ClimbLimit;
use super::contact::{Contact, IGNORED_OVERLAP, POLISHED_OVERLAP, PreciseContact, Shape};
use super::query::BodyQuery;
use crate::WorldView;
use crate::geom::{HalfSpace, nearest_inside};

/// Longest push, in radii. Between walls that are almost parallel, the way out can be miles off.
const MAX_PUSH: f64 = 32.0;

/// How often one solve may refresh its planes. A slide needs a few rounds, and a deep push between
/// edges needs dozens.
const MAX_REFRESHES: u32 = 32;

/// A plane has converged when a refresh turns it by less than this many radians.
const CONVERGED_TURN: f64 = 1e-5;

/// Two normals that differ by no more than this differ only by rounding.
const SAME_NORMAL: f64 = 1e-12;

/// Rounding error that the plane solver may ignore, in radii.
const SOLVER_SLACK: f64 = 1e-8;

/// The tangent plane of a contact.
#[derive(Clone, Copy, Debug)]
pub(super) struct ContactPlane {
    pub contact: PreciseContact,
    /// Where the body was when the contact was measured.
    pub measured_at: DVec3,
    /// Set for a triangle that the body went through. Refreshing its plane from the new position
    /// would lead the body out on the triangle's far side, so the plane is never refreshed.
    pub is_fixed: bool,
}

impl ContactPlane {
    pub fn new(contact: PreciseContact, measured_at: DVec3) -> Self {
        Self { contact, measured_at, is_fixed: false }
    }

    /// The positions at which the body's axis is at least `clearance` from the plane.
    #[inline]
    fn half_space(&self, clearance: f64, climb_limit: Option<&ClimbLimit>) -> HalfSpace {
        let mut normal = self.contact.nearest.normal;
        let mut depth = clearance - self.contact.nearest.distance;
        if let Some(limit) = climb_limit
            && limit.is_wall(&self.contact.nearest)
        {
            let horizontal = normal.reject_from_normalized(limit.up);
            normal = horizontal.normalize();
            depth /= horizontal.length();
        }
        HalfSpace { normal, offset: normal.dot(self.measured_at) + depth }
    }
}

/// The planes of one push. The buffers are reused by the next.
#[derive(Clone, Debug, Default)]
pub(super) struct PlaneSet {
    shape: Shape,
    climb_limit: Option<ClimbLimit>,
    planes: Vec<ContactPlane>,
    /// One for each plane.
    half_spaces: Vec<HalfSpace>,
}

impl PlaneSet {
    pub fn reset(&mut self, shape: Shape, climb_limit: Option<ClimbLimit>) {
        self.shape = shape;
        self.climb_limit = climb_limit;
        self.planes.clear();
        self.half_spaces.clear();
    }

    /// Keeps the whole body behind `plane` from now on.
    #[inline]
    pub fn add(&mut self, plane: ContactPlane) {
        self.half_spaces.push(plane.half_space(self.shape.radius, self.climb_limit.as_ref()));
        self.planes.push(plane);
    }

    /// Lets the body keep the overlap that it had when each plane was measured, but no more.
    pub fn allow_existing_overlap(&mut self) {
        for (plane, half_space) in self.planes.iter().zip(&mut self.half_spaces) {
            let clearance = plane.contact.nearest.distance.min(self.shape.radius);
            *half_space = plane.half_space(clearance, self.climb_limit.as_ref());
        }
    }

    /// Gives each plane its true slope again, and lets the body keep the overlap that it had.
    pub fn remove_climb_limit(&mut self) {
        self.climb_limit = None;
        self.allow_existing_overlap();
    }

    /// The position nearest to `wish` that is behind every plane, if there is one close enough.
    #[inline]
    pub fn solve(&self, wish: DVec3) -> Option<DVec3> {
        debug_assert_eq!(self.planes.len(), self.half_spaces.len());
        let position = nearest_inside(&self.half_spaces, wish, SOLVER_SLACK * self.shape.radius)?;
        (position.distance_squared(wish) <= (MAX_PUSH * self.shape.radius).powi(2)).then_some(position)
    }

    /// Solves, measures the planes again at the solution, and repeats until they stop turning.
    ///
    /// The tangent plane of an edge or a corner is only right near the position where it was
    /// measured. Stale planes hold the body off, and it shakes in a slot that is a little too narrow.
    pub fn solve_and_refresh(&mut self, query: &mut BodyQuery, world: &WorldView, wish: DVec3) -> Option<DVec3> {
        let mut position = self.solve(wish)?;
        // A lone plane was measured at `wish`. If it pushes along its contact's own normal, it is still exact.
        if let ([plane], [half_space]) = (&self.planes[..], &self.half_spaces[..])
            && half_space.normal.abs_diff_eq(plane.contact.nearest.normal, SAME_NORMAL)
        {
            return Some(position);
        }
        for _ in 0..MAX_REFRESHES {
            if !self.refresh(query, world, position) {
                break;
            }
            let Some(nearer) = self.solve(wish) else { break };
            position = nearer;
        }
        Some(position)
    }

    /// Measures again each plane that the body touches at `position`. Returns whether any moved.
    fn refresh(&mut self, query: &mut BodyQuery, world: &WorldView, position: DVec3) -> bool {
        let radius = self.shape.radius;
        let mut any_moved = false;
        for (plane, half_space) in self.planes.iter_mut().zip(&mut self.half_spaces) {
            if !plane.is_fixed && half_space.margin(position) < IGNORED_OVERLAP * radius {
                plane.contact = query.measure(world, plane.contact.id, position);
                plane.measured_at = position;
                let old = std::mem::replace(half_space, plane.half_space(radius, self.climb_limit.as_ref()));
                let shift = (half_space.margin(position) - old.margin(position)).abs();
                any_moved |= !half_space.normal.abs_diff_eq(old.normal, CONVERGED_TURN);
                any_moved |= shift > POLISHED_OVERLAP * radius;
            }
        }
        any_moved
    }

    /// The contacts whose planes the body touches at `position`.
    pub fn touching(&self, position: DVec3) -> impl Iterator<Item = Contact> {
        let max_gap = IGNORED_OVERLAP * self.shape.radius;
        let pairs = self.planes.iter().zip(&self.half_spaces);
        pairs.filter(move |(_, space)| space.margin(position) < max_gap).map(|(plane, _)| plane.contact.rounded())
    }
}
