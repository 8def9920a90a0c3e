//! A rigid pose, and its form in `f64` that triangles are placed with.

use glam::{DMat3, DQuat, DVec3, Quat, Vec3};

use crate::geom::Aabb;

/// A collider's pose: a rotation about its tree's origin, and then a translation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Isometry {
    /// It need not be normalised.
    pub rotation: Quat,
    /// Where the tree's origin is.
    pub translation: Vec3,
}

impl Isometry {
    /// Leaves a tree where it is.
    pub const IDENTITY: Self = Self::from_translation(Vec3::ZERO);

    /// A pose with no rotation.
    pub const fn from_translation(translation: Vec3) -> Self {
        Self { rotation: Quat::IDENTITY, translation }
    }

    /// Where a point of the tree is in the world.
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        Transform::from(*self).point(point.into()).as_vec3()
    }

    pub(super) fn is_valid(&self) -> bool {
        self.translation.is_finite() && self.precise_rotation().is_finite()
    }

    pub(super) fn precise_rotation(&self) -> DQuat {
        let rotation = self.rotation.as_dquat();
        rotation * rotation.length().recip()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transform {
    pub rotation: DMat3,
    pub translation: DVec3,
}

impl From<Isometry> for Transform {
    fn from(pose: Isometry) -> Self {
        Self { rotation: DMat3::from_quat(pose.precise_rotation()), translation: pose.translation.into() }
    }
}

impl Transform {
    pub const IDENTITY: Self = Self { rotation: DMat3::IDENTITY, translation: DVec3::ZERO };

    #[inline]
    pub fn point(&self, local: DVec3) -> DVec3 {
        self.rotation * local + self.translation
    }

    #[inline]
    pub fn local_point(&self, point: DVec3) -> DVec3 {
        self.local_vector(point - self.translation)
    }

    #[inline]
    pub fn local_vector(&self, vector: DVec3) -> DVec3 {
        self.rotation.transpose() * vector
    }

    /// A box around the placed `local` box, with a margin for its rounding.
    pub fn bounds(&self, local: Aabb) -> Aabb {
        if local == Aabb::EMPTY {
            return local;
        }
        let (min, max) = (local.min.as_dvec3(), local.max.as_dvec3());
        let center = self.point(min.midpoint(max));
        let half_size = self.rotation.abs() * (max - min) / 2.0;
        let bounds = Aabb { min: (center - half_size).as_vec3(), max: (center + half_size).as_vec3() };
        bounds.grown(crate::geom::ROUNDING * bounds.magnitude())
    }
}
