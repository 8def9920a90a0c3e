//! A body's shape, the places where it touches the level, and which of those a walker cannot climb.

use glam::{DVec3, Vec3};

use crate::geom::{Feature, Nearest};
use crate::world::TriangleId;
use crate::{ColliderId, WorldView};

/// Overlap under this many radii counts as none, so that a body at rest stays at rest.
pub(crate) const IGNORED_OVERLAP: f64 = 1e-4;

/// Once a push has begun, it goes on down to this overlap where it can. A sphere that is pressed
/// hard would otherwise roll off a triangle's edge into its neighbour, and catch on the seam.
pub(super) const POLISHED_OVERLAP: f64 = 1e-7;

/// An edge that is almost straight under the body gives no direction to push it sideways in.
const UNDERFOOT_COSINE: f64 = 0.9999;

/// A capsule: all points within `radius` of the segment from the body's position to that plus `axis`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shape {
    pub radius: f64,
    /// Zero for a sphere.
    pub axis: DVec3,
}

impl Shape {
    pub fn sphere(radius: f64) -> Self {
        Self { radius, axis: DVec3::ZERO }
    }
}

/// A place where a body touches the level.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The point on the triangle.
    pub point: Vec3,
    /// The unit vector from that point towards the body.
    pub normal: Vec3,
    /// The triangle's index in [`Bsp::triangles`](crate::Bsp::triangles).
    pub triangle: usize,
    /// The collider, in a query of a [`World`](crate::World).
    pub collider: ColliderId,
    /// Whether the point is on the triangle's face, an edge or a corner.
    pub feature: Feature,
}

impl Contact {
    pub(crate) fn is_with_the_triangle_of(&self, other: &Self) -> bool {
        (self.triangle, self.collider) == (other.triangle, other.collider)
    }
}

/// A triangle and its nearest point to a body's axis, in `f64`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PreciseContact {
    pub id: TriangleId,
    /// The triangle's own normal.
    pub face_normal: DVec3,
    pub nearest: Nearest,
}

impl PreciseContact {
    /// Measures from a triangle to the segment from `position` to `position + axis`.
    #[inline]
    pub fn measure(world: &WorldView, id: TriangleId, position: DVec3, axis: DVec3) -> Self {
        let triangle = world.triangle(id);
        Self { id, face_normal: triangle.normal, nearest: triangle.nearest_to_segment(position, axis) }
    }

    pub fn rounded(&self) -> Contact {
        let Nearest { point, normal, feature, .. } = self.nearest;
        let TriangleId { collider, index } = self.id;
        Contact { point: point.as_vec3(), normal: normal.as_vec3(), triangle: index as usize, collider, feature }
    }
}

/// Makes each contact that a walker cannot climb act as an upright wall, so that walking into the
/// contact does not lift the body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClimbLimit {
    pub up: DVec3,
    /// The cosine of the steepest walkable angle.
    pub cosine: f64,
    /// With `None`, only the slope counts.
    pub step: Option<StepLimit>,
}

/// The height that a walker can step up to from where it stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StepLimit {
    /// One step height above the ground.
    pub point: DVec3,
    /// The ground's upward normal.
    pub surface: DVec3,
}

impl StepLimit {
    /// Uphill, the limit rises with the ground, since a slope that leads up to a kerb is no part of the kerb.
    pub fn is_below(&self, point: DVec3, up: DVec3) -> bool {
        let offset = point - self.point;
        offset.dot(up) > 0.0 && offset.dot(self.surface) > 0.0
    }
}

impl ClimbLimit {
    pub(super) fn is_wall(&self, contact: &Nearest) -> bool {
        let upward = contact.normal.dot(self.up);
        if upward.abs() < self.cosine {
            return true;
        }
        // A round foot would roll onto a low ledge by itself, even where the step height is lower still.
        let is_ledge = contact.feature != Feature::Face && (0.0..UNDERFOOT_COSINE).contains(&upward);
        is_ledge && self.step.is_some_and(|step| step.is_below(contact.point, self.up))
    }
}
