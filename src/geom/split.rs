use glam::Vec3;
use smallvec::SmallVec;

use super::{Plane, Triangle};

/// Where a triangle lies against a plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Front,
    Back,
    Cut,
}

/// What [`Triangle::split`] leaves on each side of a plane. The pieces keep the triangle's winding.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Split {
    front: SmallVec<[Triangle; 2]>,
    back: SmallVec<[Triangle; 2]>,
}

impl Split {
    /// The pieces in front of the plane: two at most.
    pub fn front(&self) -> &[Triangle] {
        &self.front
    }

    /// The pieces behind the plane: two at most.
    pub fn back(&self) -> &[Triangle] {
        &self.back
    }
}

impl Triangle {
    /// Cuts the triangle by `plane` into two or three pieces.
    ///
    /// A corner within `tolerance` of the plane belongs to both sides, so the triangle is cut only
    /// if it reaches beyond the tolerance on both. Otherwise it stays whole, and one that lies in
    /// the plane counts as in front.
    pub fn split(&self, plane: &Plane, tolerance: f32) -> Split {
        let mut split = Split::default();
        match self.side(plane, tolerance) {
            Side::Front => split.front.push(*self),
            Side::Back => split.back.push(*self),
            Side::Cut => {
                let distances = self.corners.map(|corner| plane.distance(corner));
                split.front = self.part_in_front(distances, tolerance);
                split.back = self.part_in_front(distances.map(|d| -d), tolerance);
            }
        }
        split
    }

    pub(crate) fn side(&self, plane: &Plane, tolerance: f32) -> Side {
        let distances = self.corners.map(|corner| plane.distance(corner));
        let reaches_front = distances.iter().any(|&d| d > tolerance);
        let reaches_back = distances.iter().any(|&d| d < -tolerance);
        match (reaches_front, reaches_back) {
            (true, true) => Side::Cut,
            (false, true) => Side::Back,
            (_, false) => Side::Front,
        }
    }

    fn part_in_front(&self, distances: [f32; 3], tolerance: f32) -> SmallVec<[Triangle; 2]> {
        let mut outline = SmallVec::<[Vec3; 4]>::new();
        for (i, j) in [(0, 1), (1, 2), (2, 0)] {
            let (here, next) = (distances[i], distances[j]);
            if here >= -tolerance {
                outline.push(self.corners[i]);
            }
            if here.min(next) < -tolerance && here.max(next) > tolerance {
                let t = f64::from(here) / (f64::from(here) - f64::from(next));
                outline.push(self.corners[i].as_dvec3().lerp(self.corners[j].as_dvec3(), t).as_vec3());
            }
        }
        outline[1..].windows(2).map(|edge| Triangle::new(outline[0], edge[0], edge[1])).collect()
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    const ROOF: Triangle = Triangle::new(vec3(-2.0, 0.0, 0.0), vec3(2.0, 0.0, 0.0), vec3(0.0, 2.0, 0.0));

    /// The number of pieces and their area, in front and behind.
    fn cut_by(normal: Vec3, offset: f32) -> [(usize, f32); 2] {
        let split = ROOF.split(&Plane { normal, offset }, 0.001);
        [split.front(), split.back()].map(|pieces| {
            assert!(pieces.iter().all(|piece| piece.normal() == ROOF.normal()));
            (pieces.len(), pieces.iter().map(Triangle::area).sum())
        })
    }

    #[test]
    fn cut_across_two_edges_makes_three_pieces() {
        assert_eq!(cut_by(Vec3::Y, 1.0), [(1, 1.0), (2, 3.0)]);
    }

    #[test]
    fn corner_within_the_tolerance_belongs_to_both_sides() {
        let [(front, _), (back, _)] = cut_by(Vec3::X, 0.0005);
        assert_eq!((front, back), (1, 1));
    }

    #[test]
    fn triangle_that_only_touches_the_plane_stays_whole() {
        assert_eq!(cut_by(Vec3::Y, 1.9995), [(0, 0.0), (1, 4.0)]);
        assert_eq!(cut_by(Vec3::Y, 0.0005), [(1, 4.0), (0, 0.0)]);
    }

    #[test]
    fn triangle_in_the_plane_is_in_front() {
        assert_eq!(cut_by(Vec3::NEG_Z, 0.0005), [(1, 4.0), (0, 0.0)]);
    }
}
