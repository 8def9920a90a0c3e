//! A body's shape, and the places where it touches the level.

use glam::{DVec3, Vec3};

use crate::Bsp;
use crate::geom::{Feature, Nearest};

/// Overlap under this many radii counts as none, so that a body at rest stays at rest.
pub(crate) const IGNORED_OVERLAP: f64 = 1e-4;

/// Once a push has begun, it goes on down to this overlap where it can. A sphere that is pressed
/// hard would otherwise roll off a triangle's edge into its neighbour, and catch on the seam.
pub(super) const POLISHED_OVERLAP: f64 = 1e-7;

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
    /// The triangle's index in [`Bsp::triangles`].
    pub triangle: usize,
    /// Whether the point is on the triangle's face, an edge or a corner.
    pub feature: Feature,
}

/// A triangle and its nearest point to a body's axis, in `f64`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PreciseContact {
    /// The triangle's index in [`Bsp::triangles`].
    pub index: u32,
    /// The triangle's own normal.
    pub face_normal: DVec3,
    pub nearest: Nearest,
}

impl PreciseContact {
    /// Measures from a triangle to the segment from `position` to `position + axis`.
    #[inline]
    pub fn measure(tree: &Bsp, index: u32, position: DVec3, axis: DVec3) -> Self {
        let triangle = tree.triangles()[index as usize].precise();
        Self { index, face_normal: triangle.normal, nearest: triangle.nearest_to_segment(position, axis) }
    }

    pub fn rounded(&self) -> Contact {
        let Nearest { point, normal, feature, .. } = self.nearest;
        Contact { point: point.as_vec3(), normal: normal.as_vec3(), triangle: self.index as usize, feature }
    }
}
