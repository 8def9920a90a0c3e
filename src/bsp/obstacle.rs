//! From a triangle near a body to the plane that the body must stay behind.

use glam::DVec3;

use super::Contact;
use super::nearby::Neighbour;
use crate::geom::{HalfSpace, Nearest};

/// All points within `radius` of the segment from the body's position to that plus `axis`.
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

/// Makes each contact that is steeper than a limit act as an upright wall.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Walls {
    pub up: DVec3,
    /// The cosine of the limit.
    pub walkable: f64,
}

/// A triangle that the body must keep clear of, as measured from one position.
#[derive(Clone, Copy, Debug)]
pub(super) struct Obstacle {
    pub neighbour: Neighbour,
    pub nearest: Nearest,
    seen_from: DVec3,
    /// Its plane is never taken again, as that could lead the body around to its far side.
    pub is_fixed: bool,
}

impl Obstacle {
    pub fn new((neighbour, nearest): (Neighbour, Nearest), seen_from: DVec3) -> Self {
        Self { neighbour, nearest, seen_from, is_fixed: false }
    }

    pub fn fixed(self) -> Self {
        Self { is_fixed: true, ..self }
    }

    pub fn measure_again(&mut self, position: DVec3, axis: DVec3) {
        (self.nearest, self.seen_from) = (self.neighbour.facet.nearest_to_segment(position, axis), position);
    }

    /// Positions at which the body is at least `clearance` beyond the tangent plane, and so from the triangle.
    pub fn half_space(&self, clearance: f64, walls: Option<Walls>) -> HalfSpace {
        let (mut normal, mut depth) = (self.nearest.normal, clearance - self.nearest.distance);
        if let Some(Walls { up, .. }) = walls.filter(|walls| normal.dot(walls.up).abs() < walls.walkable) {
            let level = normal.reject_from_normalized(up);
            (normal, depth) = (level.normalize(), depth / level.length());
        }
        HalfSpace { normal, offset: normal.dot(self.seen_from) + depth }
    }

    pub fn contact(&self) -> Contact {
        let Nearest { point, normal, feature, .. } = self.nearest;
        Contact { point: point.as_vec3(), normal: normal.as_vec3(), triangle: self.neighbour.index as usize, feature }
    }
}
