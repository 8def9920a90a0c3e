//! What a gather keeps of the triangles that it finds.

use glam::{Vec3, Vec4};

use crate::geom::{Lanes, Vec3x4};

/// For each of four triangles, a plane between the triangle and a body's axis.
///
/// The body cannot reach a triangle without reaching its plane, and one dot product tests all four planes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SeparatingPlanes {
    /// The triangles' indices.
    pub indices: [u32; 4],
    /// Points from the triangle towards the axis.
    pub normal: Vec3x4,
    /// The distance from the plane to the axis. Infinite in a lane that holds no triangle.
    pub gap: Vec4,
}

impl SeparatingPlanes {
    /// Lower bounds on the distances to the triangles, once the axis has moved by `shift`.
    #[inline]
    pub fn gaps_after(&self, shift: Vec3x4) -> Vec4 {
        self.gap + self.normal.dot(shift)
    }

    #[inline]
    pub fn occupied(&self) -> Lanes {
        Lanes::less_than(self.gap, Vec4::INFINITY)
    }

    /// Empties each lane whose gap is over `reach`.
    #[inline]
    pub fn retain_within(&mut self, reach: f32) {
        self.gap = Vec4::select(self.gap.cmpgt(Vec4::splat(reach)), Vec4::INFINITY, self.gap);
    }

    #[inline]
    pub fn replace(&mut self, lane: usize, normal: Vec3, gap: f32) {
        self.normal.set_lane(lane, normal);
        self.gap.as_mut()[lane] = gap;
    }
}
