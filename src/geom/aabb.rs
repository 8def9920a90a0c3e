use glam::{Vec3, Vec3A};

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    /// Contains no point, so a union with this box gives the other box.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    #[inline]
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether `other` lies inside this box. Every box encloses [`EMPTY`](Self::EMPTY).
    #[cfg(feature = "program")]
    #[inline]
    pub fn contains(self, point: Vec3) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }

    pub fn encloses(self, other: Self) -> bool {
        self.min.cmple(other.min).all() && self.max.cmpge(other.max).all()
    }

    /// The squared distance to the box from `min` to `max`.
    #[inline]
    pub fn squared_gap_to(&self, min: Vec3A, max: Vec3A) -> f32 {
        (Vec3A::from(self.min) - max).max(min - Vec3A::from(self.max)).max(Vec3A::ZERO).length_squared()
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && self.max.cmpge(other.min).all()
    }

    #[inline]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn center(self) -> Vec3 {
        (self.min + self.max) / 2.0
    }

    /// The largest absolute coordinate in the box, which sets how coarse `f32` is there.
    pub fn magnitude(self) -> f32 {
        self.max.max(-self.min).max_element().max(0.0)
    }
}
