//! The latest exact measurement of each triangle near a body.
//!
//! One tick asks about the same few triangles many times, and often at the same position.

use glam::DVec3;

use super::PreciseContact;
use crate::WorldView;
use crate::geom::{Nearest, PreciseTriangle, gap_along};
use crate::world::TriangleId;

/// A triangle's place in the table is its index modulo this, so that neighbours in a mesh seldom share one.
const TABLE_SIZE: usize = 32;

/// An upper bound on the rounding error of a distance in `f64`, as a fraction of the distance.
const PRECISE_ROUNDING: f64 = 1e-8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Measurement {
    id: TriangleId,
    pub triangle: PreciseTriangle,
    /// Where the body was.
    position: DVec3,
    pub nearest: Nearest,
    /// The gap between the triangle and the body along `nearest.normal`, with the body at the table's origin.
    pub gap: f64,
}

impl Measurement {
    #[inline]
    pub fn contact(&self) -> PreciseContact {
        PreciseContact { id: self.id, face_normal: self.triangle.normal, nearest: self.nearest }
    }
}

/// A direct-mapped table. It only saves work: a triangle that is not in it is measured afresh, with the same result.
#[derive(Clone, Debug)]
pub(super) struct Measurements {
    origin: DVec3,
    axis: DVec3,
    table: Box<[Option<Measurement>; TABLE_SIZE]>,
}

impl Default for Measurements {
    fn default() -> Self {
        Self { origin: DVec3::ZERO, axis: DVec3::ZERO, table: Box::new([None; TABLE_SIZE]) }
    }
}

impl Measurements {
    /// Forgets everything. It must be called whenever the body's axis or a collider's pose changes.
    pub fn reset(&mut self, origin: DVec3, axis: DVec3) {
        self.origin = origin;
        self.axis = axis;
        self.table.iter_mut().for_each(|entry| *entry = None);
    }

    pub fn measure(&mut self, world: &WorldView, id: TriangleId, position: DVec3) -> &Measurement {
        let Self { origin, axis, table } = self;
        let measure = |triangle: &PreciseTriangle| {
            let nearest = triangle.nearest_to_segment(position, *axis);
            (nearest, gap_along(triangle.corners, nearest.normal, *origin, *axis))
        };
        let entry = &mut table[id.index as usize % TABLE_SIZE];
        entry.take_if(|known| known.id != id);
        let known = entry.get_or_insert_with(|| {
            let triangle = world.triangle(id);
            let (nearest, gap) = measure(&triangle);
            Measurement { id, triangle, position, nearest, gap }
        });
        if known.position != position {
            known.position = position;
            (known.nearest, known.gap) = measure(&known.triangle);
        }
        known
    }

    /// Whether an earlier measurement proves that the triangle is further than `distance` from the body at `position`.
    ///
    /// The planes in `f32` are too coarse to show that a body which a push has put on a triangle is clear of it.
    #[inline]
    pub fn is_known_beyond(&self, id: TriangleId, position: DVec3, distance: f64) -> bool {
        self.table[id.index as usize % TABLE_SIZE].as_ref().is_some_and(|known| {
            let lower_bound = known.gap + known.nearest.normal.dot(position - self.origin);
            known.id == id && distance > 0.0 && lower_bound > distance * (1.0 + PRECISE_ROUNDING)
        })
    }
}
