//! A box in a file's own coordinates, before the level has an origin.

use glam::DVec3;

#[derive(Clone, Copy)]
pub struct Bounds(pub DVec3, pub DVec3);

impl Bounds {
    pub const EMPTY: Self = Self(DVec3::MAX, DVec3::MIN);

    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points
            .into_iter()
            .filter(|point| point.is_finite())
            .fold(Self::EMPTY, |all, point| all.union(Self(point, point)))
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    pub fn width(self) -> f64 {
        (self.1 - self.0).max_element()
    }

    /// Whether the two share more than a face, an edge or a corner. A flat box shares its face.
    pub fn overlaps(self, other: Self) -> bool {
        let shared = self.1.min(other.1) - self.0.max(other.0);
        let thinner = (self.1 - self.0).min(other.1 - other.0);
        shared.cmpge(0.1 * thinner).all()
    }
}
